"""The stage that looks a turn up in the phrasebook: whole, and then part by part."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from dragoman.errors import DragomanError
from dragoman.languages import is_filler, is_phatic, sentences, split_phatic
from dragoman.pipeline import LiveTurn, PhraseMatch
from dragoman_plugins.stages.translating import MAX_SENTENCES

if TYPE_CHECKING:
    from dragoman.pipeline import StageContext

Parts = list[tuple[str, PhraseMatch]]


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
            parts = [] if match.canonical else list(_parts(turn, match, context))
        except DragomanError as error:  # MT may still answer
            match, parts = PhraseMatch(problem=str(error)), []
        if len(parts) > 1:
            match = _with_suggestions(match, parts, turn.lang, context)
        if not turn.use_phrasebook:
            # The matching concept is what the speaker said, so they have not declined that one.
            declined = (s.text for s in match.suggestions if s.text != match.canonical)
            return replace(turn, declined=tuple(declined))
        if not match.canonical:
            return _by_parts(replace(turn, phrases=match), parts, context)
        if turn.translation and match.provisional:
            return replace(turn, phrases=match)
        return replace(
            turn, phrases=match, translation=match.canonical, provisional=match.provisional
        )


def _parts(
    turn: LiveTurn, whole: PhraseMatch, context: StageContext
) -> Iterator[tuple[str, PhraseMatch]]:
    """Look up each sentence. One with no match is looked up again without its phatic words."""
    texts = sentences(turn.text, turn.lang)
    for sentence in texts if len(texts) <= MAX_SENTENCES else ():
        match = context.match_phrasebook(sentence) if len(texts) > 1 else whole
        if _is_served(match) or len(pieces := split_phatic(sentence, turn.lang)) == 1:
            yield sentence, match
        else:
            yield from ((piece, context.match_phrasebook(piece)) for piece in pieces)


def _is_served(match: PhraseMatch) -> bool:
    return bool(match.canonical) and not (match.provisional or match.weak)


def _with_suggestions(
    whole: PhraseMatch, parts: Parts, lang: str, context: StageContext
) -> PhraseMatch:
    """Offer the whole turn, with each suggestion for its one sentence that has no match.

    Where several have none, the suggestions stay those for the whole text.
    """
    said = [(text, match) for text, match in parts if not is_phatic(text, lang)]
    lacking = [match for _, match in said if not _is_served(match)]
    if not said or len(lacking) > 1:
        return whole
    suggestions = []
    for each in lacking[0].suggestions if lacking else ():
        pairs = [
            (text, str(match.canonical)) if _is_served(match) else (each.source, each.text)
            for text, match in said
        ]
        if joined := context.concatenate(pairs):
            approved = each.approved and all(m.approved for _, m in said if _is_served(m))
            suggestions.append(replace(each, source=joined[0], text=joined[1], approved=approved))
    return replace(whole, suggestions=suggestions)


def _by_parts(turn: LiveTurn, parts: Parts, context: StageContext) -> LiveTurn:
    """Note the parts that have a canonical, and answer if all but the phatic ones do.

    Fillers are then left out. So are greetings and forms of address, unless MT can translate them.
    """
    found = {text: match for text, match in parts if _is_served(match)}
    if not found:
        return turn
    stored = {text: str(match.canonical) for text, match in found.items()}
    turn = replace(turn, stored_sentences=(*turn.stored_sentences, *stored.items()))
    rest = [text for text, _ in parts if text not in found]
    if rest and (_follows_question(turn, context) or all(is_phatic(t, turn.lang) for t in found)):
        return turn
    if not (whole := context.join(turn.text, stored | dict.fromkeys(rest, ""))):
        return turn
    match = replace(
        next((m for text, m in found.items() if not is_phatic(text, turn.lang)), parts[0][1]),
        canonical=whole,
        source=" ".join(str(found[text].source) for text, _ in parts if text in found),
        approved=all(each.approved for each in found.values()),
        suggestions=[],
    )
    is_final = all(is_filler(text, turn.lang) for text in rest)
    return replace(turn, phrases=match, translation=whole, provisional=not is_final)


def _follows_question(turn: LiveTurn, context: StageContext) -> bool:
    """Tell whether the other side has just asked something, which "OK" or a name may answer."""
    last = context.turns[-1] if context.turns else None
    if not last or last.lang == turn.lang:
        return False
    return any(mark in f"{last.text}{last.translation}" for mark in "?؟？")
