"""What a stream gives. `turn` counts its turns from 1."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import ClassVar, TypeAlias

from dragoman.data import Audio, Turn
from dragoman.runtime.turn.live_turn import Unheard
from dragoman.runtime.turn.results import Translation


@dataclass(frozen=True)
class PartialEvent:
    """A caption for the speaker, which may still change. An empty one takes the caption away."""

    type: ClassVar[str] = "partial"
    turn: int
    lang: str
    text: str


@dataclass(frozen=True)
class TranscriptEvent:
    """A finished turn. Its text is empty if it could not be understood."""

    type: ClassVar[str] = "transcript"
    turn: int
    lang: str
    text: str
    speaker: str
    rivals: list[str] = field(default_factory=list)  # as in `Interpretation`
    unheard: Unheard | None = None


@dataclass(frozen=True)
class TranslationEvent:
    """Follows every transcript, in the listener's language."""

    type: ClassVar[str] = "translation"
    turn: int
    lang: str
    text: str | None  # None if it is withheld
    waits: bool  # for its speaker's `confirm` or `discard`; until then, show the listener nothing
    result: Translation  # its `back` is for that speaker to read


@dataclass(frozen=True)
class SettledEvent:
    """A turn stands, and joins the dialog. The listener may see its translation."""

    type: ClassVar[str] = "settled"
    turn: int
    said: Turn


@dataclass(frozen=True)
class SpeechEvent:
    """One sentence, to be played after those before it."""

    type: ClassVar[str] = "speech"
    turn: int | None  # or the one that was given to `say`
    lang: str
    text: str
    audio: Audio | None  # at the stream's rate
    problem: str | None = None  # why there is no audio


@dataclass(frozen=True)
class InterruptedEvent:
    """Someone speaks. Stop the voice, and drop the speech that has not been played."""

    type: ClassVar[str] = "interrupted"


Event: TypeAlias = (
    PartialEvent
    | TranscriptEvent
    | TranslationEvent
    | SettledEvent
    | SpeechEvent
    | InterruptedEvent
)
