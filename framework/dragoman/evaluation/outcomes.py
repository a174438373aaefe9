"""Compares each test turn's translation with its reference, to find those that need a look."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal, get_args

from dragoman.concepts.inventory import sentence_key
from dragoman.data import Dialog, Turn
from dragoman.errors import DragomanError
from dragoman.evaluation.direction import Direction
from dragoman.evaluation.replay import Outputs
from dragoman.interfaces import Verifier

Verdict = Literal["suspect", "withheld", "different", "unscored", "same"]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)  # the worst first


@dataclass(frozen=True)
class Outcome:
    """What the final model made of one test turn. It needs a look unless its verdict is "same"."""

    dialog: str  # its id
    number: int  # in that dialog, from 1
    turn: Turn
    translation: str | None
    before: str | None  # the plain translator's
    draft: str | None  # if it was withheld
    chrf: float | None
    verdict: Verdict
    reason: str  # why it is suspect, or was withheld


def outcomes(
    direction: Direction,
    before: Outputs,
    after: Outputs,
    verifier: Verifier,
) -> list[Outcome]:
    """Judge a direction's turns, by what the final model made of them `after` adapting."""
    found, refused, chrf = [], iter(after.withheld), direction.measures.get("chrf")
    for n, (turn, text) in enumerate(zip(direction.turns, after.translations, strict=True)):
        verdict: Verdict = "withheld"
        draft, reason = None, "There is nothing to translate."
        if text:
            verdict, reason = _judged(text, turn.translation, direction.target, verifier)
        elif after.transcripts[n]:
            _, draft, reason = next(refused)
        score = chrf.of_turn(n, text) if chrf else None
        place = direction.places[n]
        found.append(
            Outcome(*place, turn, text, before.translations[n], draft, score, verdict, reason)
        )
    return found


def _judged(text: str, reference: str | None, lang: str, verifier: Verifier) -> tuple[Verdict, str]:
    """Compare by the meaning check, and then by the translation check within one language.

    No score shows that other words say the same, so only the meaning check can clear a turn.
    """
    if not reference:
        return "unscored", ""
    with suppress(DragomanError):  # a plugin may know only pairs of different languages
        if text == reference or not verifier.differences(text, reference, lang):
            return "same", ""
        if mismatches := verifier.verify(reference, text, lang, lang):
            return "suspect", "; ".join(map(str, mismatches))
    return "different", ""


def worst_first(found: Iterable[Outcome]) -> list[Outcome]:
    """Sort by verdict, and then by chrF. What a listener heard wrongly comes first."""
    return sorted(found, key=lambda each: (VERDICTS.index(each.verdict), each.chrf or 0))


def tally(
    found: Sequence[Outcome], test: Sequence[Dialog], train: Sequence[Dialog]
) -> dict[str, Any]:
    """Count the turns by verdict, and those whose text training had in either language."""
    turns = (turn for dialog in train for turn in dialog.turns)
    known = {sentence_key(text) for t in turns for text in (t.text, t.translation) if text}
    return {
        "dialogs": sum(any(turn.text for turn in dialog.turns) for dialog in test),
        "turns": len(found),
        "in_training": sum(sentence_key(each.turn.text) in known for each in found),
        "need_a_look": sum(each.verdict != "same" for each in found),
        "verdicts": {name: sum(each.verdict == name for each in found) for name in VERDICTS},
    }
