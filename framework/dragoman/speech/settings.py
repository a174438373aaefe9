"""What `experiment=speech` adds to a model."""

from dataclasses import dataclass

from dragoman.interfaces import Weights
from dragoman.speech.itn.restorer import TextRestorer
from dragoman.stored import Stored


@dataclass
class SpeechSettings(Stored, tag="speech"):
    """Tuned weights and text restorers, by language. For any other language, fusion is off."""

    recognition: dict[str, Weights]
    translation: dict[str, Weights]
    writing: dict[str, TextRestorer]  # inverse text normalisation
