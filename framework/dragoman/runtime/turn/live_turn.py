"""The turn that a pipeline's stages pass on, each adding to it."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from dragoman.concepts.matcher import Suggestion
from dragoman.data import Audio, Hypothesis

Unheard = Literal["no_speech", "unclear", "other_language", "recognizer"]
# Where an n-best list is from, which decides what has been tuned for it: the model's recogniser,
# its search with the LM in it, or a recogniser such as gave the corpus's lists.
ListOrigin = Literal["recognizer", "fusion", "corpus"]


@dataclass(frozen=True)
class PhraseMatch:
    """What the phrasebook has for a text. `Translation` explains the fields that it shares."""

    canonical: str | None = None  # the matching concept's translation, if it passes the check
    concept: int | None = None
    source: str | None = None
    approved: bool = False
    weak: bool = False
    # Whether no person has reviewed the canonical, and the memory may hold a nearer translation.
    provisional: bool = False
    in_scope: bool = False
    confidence: float = 0.0
    alternatives: list[int] = field(default_factory=list)
    suggestions: list[Suggestion] = field(default_factory=list)
    problem: str | None = None


@dataclass(frozen=True)
class LiveTurn:
    """A turn on its way from speaker to listener. Change it with `dataclasses.replace`."""

    lang: str
    target: str  # the listener's language
    speaker: str | None = None
    text: str = ""  # as typed or transcribed, with the edits so far
    problem: str | None = None  # why there is no transcript, or no translation

    # Recognition. A typed turn has none of these.
    audio: Audio | None = None
    hypotheses: tuple[Hypothesis, ...] = ()  # the recogniser's n-best list
    origin: ListOrigin = "corpus"
    ranked: tuple[Hypothesis, ...] = ()  # that list after rescoring, the best first
    lm_used: bool = False  # whether the adapted LM had a part in the transcript
    rivals: tuple[str, ...] = ()  # nearly as likely transcripts that differ in a critical word
    unheard: Unheard | None = None

    # Translation.
    translation: str | None = None  # a stage that follows sees it only if it has passed the check
    provisional: bool = False  # whether it stands only until a later stage has another
    candidates: tuple[Hypothesis, ...] = ()  # translations to choose from, not yet all checked
    stored_sentences: tuple[tuple[str, str], ...] = ()  # of the text, each with its translation
    draft: str | None = None  # the best of those that the check refused
    weak: bool = False  # whether the translator says that it makes fluent errors
    other_language: str | None = None  # the language that the text is in, if not `lang`
    phrases: PhraseMatch = field(default_factory=PhraseMatch)
    use_phrasebook: bool = True  # False if the speaker has turned its suggestions down
    declined: tuple[str, ...] = ()  # the translations of those suggestions

    # Synthesis.
    speech: Audio | None = None
    speech_problem: str | None = None

    @property
    def is_answered(self) -> bool:
        """Whether an earlier stage has translated it for good, so that no other need try."""
        return bool(self.translation) and not self.provisional
