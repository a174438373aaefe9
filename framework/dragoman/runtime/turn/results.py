"""What a session gives for a turn."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from propcache.api import cached_property

from dragoman.concepts.matcher import Suggestion
from dragoman.data import Audio
from dragoman.errors import secrets_removed
from dragoman.runtime.turn.live_turn import Unheard
from dragoman.verification import Mismatch


@dataclass(frozen=True)
class Translation:
    text: str | None  # None unless a person approved it or it passed the check
    route: Literal["concept", "mt", "none"]
    concept: int | None = None  # the cluster used
    source: str | None = None  # that concept's wording, for the speaker to confirm
    approved: bool = False  # whether a person reviewed its canonical
    in_scope: bool = False  # whether some concept was close enough, before any meaning check
    confidence: float = 0.0  # the share of held-out training utterances that were no closer
    alternatives: list[int] = field(default_factory=list)  # the nearest clusters, in order
    problem: str | None = None  # why there is no text
    draft: str | None = None  # MT's best, if the check refused it; for a person to read
    suggestions: list[Suggestion] = field(default_factory=list)  # for the speaker to choose from
    mismatches: list[Mismatch] = field(default_factory=list)  # why the check refused `draft`
    checked: list[str] = field(default_factory=list)  # the kinds that could be compared
    confirmable: bool = False  # whether the speaker may release `draft`, after reading `back`
    weak: bool = False  # whether a weak translator made it, so that its speaker should read `back`
    other_language: str | None = None  # the language that the text is in, if not the stated one
    stage: str | None = None  # the stage of the pipeline that gave `text`
    overruled: list[str] = field(default_factory=list)  # the stages whose change failed the check
    timings: dict[str, float] = field(default_factory=dict, compare=False)  # seconds, by stage

    @cached_property
    @secrets_removed()
    def back(self) -> str | None:
        """`text` or a confirmable draft, translated back when first asked for; or None."""
        return vars(self).get("_translate_back", lambda: None)()

    def with_back(self, translate_back: Callable[[], str | None]) -> Translation:
        # Not a field, so that `asdict` gives plain data and comparing costs no translation.
        result = replace(self)
        vars(result)["_translate_back"] = translate_back
        return result

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_translate_back"}


@dataclass(frozen=True)
class Interpretation:
    transcript: str
    translation: Translation
    speech: Audio | None  # the translation, spoken
    problem: str | None = None  # why there is no transcript, or why a translation was not spoken
    lm_used: bool = False  # whether the adapted LM had a part in the transcript
    unheard: Unheard | None = None  # the kind of `problem`, if there is no transcript
    # Transcripts that are nearly as likely, and differ in a critical word. Ask the speaker.
    rivals: list[str] = field(default_factory=list)
