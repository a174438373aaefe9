"""The stages of the memory and of MT. Each passes on a turn that an earlier one has answered."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from dragoman.data import Hypothesis
from dragoman.errors import DragomanError
from dragoman.languages import sentences
from dragoman.pipeline import LiveTurn, SearchOptions

if TYPE_CHECKING:
    from dragoman.pipeline import StageContext

MAX_SENTENCES = 20  # that are looked up one by one; a longer text is a document, and goes to MT


@dataclass
class Memory:
    """Answers with the memory's exact or repaired match, or offers a near one to reranking."""

    phase = "translating"
    fork_safe = True
    min_lead: float = 2.0  # the matches for a translation that each one against it calls for

    def __call__(self, turn: LiveTurn, context: StageContext) -> LiveTurn:
        if turn.is_answered:
            return turn
        if not (found := context.match_memory(turn.text, self.min_lead, turn.declined)):
            return self._by_sentence(turn, context)
        translation, is_exact = found
        candidates = () if is_exact else (*turn.candidates, Hypothesis(translation, 0.0))
        return replace(
            turn, translation=translation, provisional=not is_exact, candidates=candidates
        )

    def _by_sentence(self, turn: LiveTurn, context: StageContext) -> LiveTurn:
        lookup = partial(context.match_memory, min_lead=self.min_lead, declined=turn.declined)
        found = {sentence: lookup(sentence) for sentence in _open_sentences(turn)}
        return _with_stored(turn, {k: m[0] for k, m in found.items() if m and m[1]}, context)


def _open_sentences(turn: LiveTurn) -> list[str]:
    """List the sentences that have no stored translation yet, if the text has several."""
    parts, stored = sentences(turn.text, turn.lang), dict(turn.stored_sentences)
    if not 1 < len(parts) <= MAX_SENTENCES:
        return []
    return [part for part in parts if part not in stored]


def _with_stored(turn: LiveTurn, found: dict[str, str], context: StageContext) -> LiveTurn:
    """Add translations of sentences to a turn. It is answered once every sentence has one."""
    if not found:
        return turn
    turn = replace(turn, stored_sentences=(*turn.stored_sentences, *found.items()))
    whole = context.join(turn.text, dict(turn.stored_sentences))
    return replace(turn, translation=whole, provisional=False) if whole else turn


@dataclass
class MT(SearchOptions):
    """Asks the translators, in one attempt after another, until a hypothesis passes the check."""

    phase = "translating"
    fork_safe = True

    def __call__(self, turn: LiveTurn, context: StageContext) -> LiveTurn:
        if turn.is_answered or turn.other_language:
            return turn
        try:
            found = context.translate(turn.text, self, turn.declined, dict(turn.stored_sentences))
        except DragomanError as error:  # a provisional translation may still stand
            return replace(turn, problem=str(error))
        if not found.candidates:
            return replace(turn, draft=found.draft, problem=found.problem)
        # Earlier stages' candidates have no score of this translator's, and get its lowest.
        texts, lowest = {h.text for h in found.candidates}, min(h.score for h in found.candidates)
        earlier = (Hypothesis(h.text, lowest) for h in turn.candidates if h.text not in texts)
        return replace(
            turn,
            translation=found.text,
            provisional=False,
            candidates=(*found.candidates, *earlier),
            weak=context.has_weak_translator(),
        )


@dataclass
class Rerank:
    """Chooses among the candidates that pass the check, by the reranker that was tuned on dev."""

    phase = "translating"
    fork_safe = True

    def __call__(self, turn: LiveTurn, context: StageContext) -> LiveTurn:
        # A translation that is not the first candidate is some stage's own choice, or its edit.
        if len(turn.candidates) < 2 or turn.translation != turn.candidates[0].text:
            return turn
        if not (scores := context.rerank(turn.text, turn.candidates)):
            return turn
        ranked = sorted(zip(scores, turn.candidates, strict=True), key=lambda each: -each[0])
        texts = (candidate.text for _, candidate in ranked if candidate.text.strip())
        return replace(turn, translation=next(t for t in texts if not context.check(turn.text, t)))
