"""Protocols for the engines of a live session: ASR, MT, speech synthesis and external LMs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

from dragoman.registry import has_method

if TYPE_CHECKING:
    from pathlib import Path

    from dragoman.arrays import Floats
    from dragoman.data import Audio, Dialog, Hints, Hypothesis, Term, Turn
    from dragoman.interfaces.fusion import Fusion


class Translator(Protocol):
    """An optional `is_weak(source, target)` tells whether speakers should confirm a direction."""

    def nbest(
        self, texts: Sequence[str], source: str, target: str, n: int
    ) -> list[list[Hypothesis]]:
        """Give up to n translations of each text, the best first. A list may be empty.

        Scores are natural logs. Texts may be pre-edited, and one turn may be asked for in several
        forms. A call with no texts asks only whether it has the languages, and loads no weights.
        """


class Recognizer(Protocol):
    """An optional `identify(audio, languages)` gives a dict of any of their probabilities."""

    def listen(self, audio: Audio, lang: str) -> list[Hypothesis] | Floats:
        """Run the acoustic model, with no LM. The result is cached. Audio may be at any rate.

        Gives an n-best list, the best first, for the LM to rescore; or, from a `Decoder`, an
        array for `decode`. The list is empty if nobody speaks. Raises `UnsupportedLanguage` before
        loading anything, and `UnrecognisedSpeech` if it cannot transcribe all that was said.

        It gets at most 30 seconds at a time, unless its class variable `long_form` is true.
        """


class Decoder(Recognizer, Protocol):
    def decode(self, heard: Floats, fusion: Fusion | None) -> list[Hypothesis]:
        """Search with the LM in the first pass. Scores are the acoustic ones alone."""


class Promptable(Recognizer, Protocol):
    def with_hints(self, hints: Hints) -> Recognizer:
        """Give a recogniser for one turn. This one is shared, and must not change."""


class Synthesizer(Protocol):
    def voices(self, lang: str) -> list[str]:
        """List the voices for a language, the default first."""

    def speak(self, text: str, lang: str, voice: str | None = None) -> Audio:
        """Say a text, which a session gives in its spoken form. It sounds the same each time.

        Raises `UnspeakableText` for a sign or a letter that the voice would leave out.
        """


class ExternalLM(Protocol):
    """Any language model, subword or remote, as a feature in n-best rescoring."""

    def log_probs(self, texts: Sequence[str], lang: str) -> Sequence[float] | Floats:
        """Score each whole text: a finite natural log, which need not be normalised."""


@dataclass(frozen=True)
class TrainingCorpus:
    """What an engine may learn from. It never holds test data."""

    train: Sequence[Dialog]  # every turn has its `lang`; an utterance is a dialog of one turn
    dev: Sequence[Dialog]  # to tune on, or to stop early; it may be empty
    languages: Sequence[str]  # a turn's `translation` is in the one that is not its own
    seed: int
    # A private folder that outlives a killed run, and is deleted when one finishes.
    checkpoints: Path | None = None
    earlier: Any = None  # the fitted engine of this kind in the model that the run replaces
    pairs: Sequence[Turn] = ()  # the units of the user's memories, and the approved phrases


class Trainable(Protocol):
    """A recogniser, translator or external LM that learns from the corpus."""

    def fit(self, corpus: TrainingCorpus) -> Any:
        """Give a `Stored` engine of the same kind, to serve in this one's place; or else None.

        A fallback is not fitted. The result should name what it loads as `pin` would.
        """


def is_in_domain(translator: Any) -> bool:
    """Tell whether a fitted translator serves beside its plugin, and not in its place."""
    return has_method(translator, "in_domain")


@dataclass(frozen=True)
class DialogContext:
    """What an engine may know of the turn at hand. Text with no dialog around it gets none."""

    turns: tuple[Turn, ...] = ()  # those before it, as the session observed them
    speaker: str | None = None
    glossary: tuple[Term, ...] = ()  # the model's terms, and then the session's
    # For a translator: the memory's nearest pairs that have no rare word, the nearest first.
    examples: tuple[Turn, ...] = ()


class Contextual(Protocol):
    """A recogniser, translator or external LM that uses the dialog so far."""

    def with_context(self, context: DialogContext) -> Any:
        """Give an engine of the same kind for one turn. This one is shared, and must not change."""


def in_context(engine: Any, context: DialogContext | None) -> Any:
    """Give the engine for one turn: bound to the dialog so far, if it uses that."""
    if context and has_method(engine, "with_context"):
        return engine.with_context(context)
    return engine


class Pinnable(Protocol):
    """An engine or verifier that loads something which could change, such as a model on a hub."""

    def pin(self, languages: Sequence[str]) -> dict[str, Any]:
        """Give the options that fix what it loads for these languages, without using a network."""
