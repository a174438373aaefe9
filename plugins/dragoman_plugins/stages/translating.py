"""The stages that give a translation. Each passes on a turn that an earlier one has answered."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from dragoman.data import Hypothesis
from dragoman.errors import DragomanError
from dragoman.pipeline import LiveTurn, PhraseMatch, SearchOptions

if TYPE_CHECKING:
    from dragoman.pipeline import StageContext


@dataclass
class Phrasebook:
    """Answers with the canonical of a concept that means the same, and suggests near ones."""

    phase = "translating"
    fork_safe = True

    def __call__(self, turn: LiveTurn, context: StageContext) -> LiveTurn:
        if turn.is_answered:
            return turn
        try:
            match = context.match_phrasebook(turn.text)
        except DragomanError as error:  # MT may still answer
            match = PhraseMatch(problem=str(error))
        if not turn.use_phrasebook:
            # The matching concept is what the speaker said, so they have not declined that one.
            declined = (s.text for s in match.suggestions if s.text != match.canonical)
            return replace(turn, declined=tuple(declined))
        if not match.canonical or (turn.translation and match.provisional):
            return replace(turn, phrases=match)
        return replace(
            turn, phrases=match, translation=match.canonical, provisional=match.provisional
        )


@dataclass
class Memory:
    """Answers with the translation memory's exact match, or offers a near one to reranking."""

    phase = "translating"
    fork_safe = True
    min_lead: float = 2.0  # the matches for a translation that each one against it calls for

    def __call__(self, turn: LiveTurn, context: StageContext) -> LiveTurn:
        if turn.is_answered:
            return turn
        if not (found := context.match_memory(turn.text, self.min_lead, turn.declined)):
            return turn
        translation, is_exact = found
        candidates = () if is_exact else (*turn.candidates, Hypothesis(translation, 0.0))
        return replace(
            turn, translation=translation, provisional=not is_exact, candidates=candidates
        )


@dataclass
class MT(SearchOptions):
    """Asks the translators, in one attempt after another, until a hypothesis passes the check."""

    phase = "translating"
    fork_safe = True

    def __call__(self, turn: LiveTurn, context: StageContext) -> LiveTurn:
        if turn.is_answered or turn.other_language:
            return turn
        try:
            found = context.translate(turn.text, self, turn.declined)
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
