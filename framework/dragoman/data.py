"""The data model that every reader produces."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dragoman.arrays import Floats

__all__ = ["Audio", "Clip", "Dialog", "Hints", "Hypothesis", "Term", "Turn", "Utterance"]


@dataclass(frozen=True, slots=True)
class Clip:
    """A part of a recording, in seconds. None stands for its end, and for a mix of its channels."""

    path: str
    start: float
    end: float | None = None
    channel: int | None = None  # from 0


@dataclass(frozen=True, slots=True)
class Turn:
    """What one speaker said. `translation` is in the corpus's other language.

    `nbest` is what a recogniser made of it: empty if it heard nothing, and None if there was none.
    """

    text: str
    speaker: str | None = None
    lang: str | None = None
    translation: str | None = None
    audio: str | Clip | None = None
    nbest: tuple[Hypothesis, ...] | None = None

    def __repr__(self) -> str:
        """Leave out an `nbest` of None. Signatures hash the repr."""
        nbest = "" if self.nbest is None else f", nbest={self.nbest!r}"
        return (
            f"Turn(text={self.text!r}, speaker={self.speaker!r}, lang={self.lang!r}, "
            f"translation={self.translation!r}, audio={self.audio!r}{nbest})"
        )


@dataclass(frozen=True, slots=True)
class Dialog:
    """A conversation. `label` is a reference sub-domain, used only for evaluation."""

    id: str
    turns: tuple[Turn, ...]
    label: str | None = None
    line: int | None = field(default=None, repr=False, compare=False)  # where it starts in a file
    # Each turn's start and end in seconds, by which the files of two speakers are merged.
    times: tuple[tuple[float, float], ...] = field(default=(), repr=False, compare=False)


@dataclass(frozen=True, slots=True)
class Utterance:
    """Something said, on its own. `label` is a reference concept, used only for evaluation."""

    id: str
    text: str
    label: str | None = None
    translation: str | None = None
    # What a file says of it, if anything. Signatures hash the repr, so these stay out of it.
    lang: str | None = field(default=None, repr=False, compare=False)
    dialog: str | None = field(default=None, repr=False, compare=False)
    line: int | None = field(default=None, repr=False, compare=False)
    speaker: str | None = field(default=None, repr=False, compare=False)


@dataclass(frozen=True, slots=True)
class Hypothesis:
    """One entry of an n-best list. `score` is its system's natural-log score; higher is better."""

    text: str
    score: float


@dataclass(frozen=True, slots=True)
class Hints:
    """What to tell a recogniser of the next turn."""

    words: list[str]  # hot words and phrases, the best first
    prompt: str  # as the text before the audio, for Whisper and its like


@dataclass(frozen=True, slots=True, eq=False)
class Audio:
    """Mono samples from −1 to 1, and the sample rate in Hz."""

    samples: Floats
    rate: int


def texts_of(turn: Turn, languages: Iterable[str]) -> dict[str, str]:
    """Give a turn's text by language. Its own language must be set."""
    texts = {str(turn.lang): turn.text}
    if turn.translation is not None:
        texts |= {lang: turn.translation for lang in languages if lang != turn.lang}
    return texts


@dataclass(frozen=True, slots=True)
class Term:
    """A glossary's entry: words in `lang`, and their translation, or None to leave them alone."""

    text: str
    lang: str
    translation: str | None = None


def term_in(term: Term, lang: str) -> str:
    """Give a term as it is said in either language of its pair."""
    return term.text if term.lang == lang else term.translation or term.text
