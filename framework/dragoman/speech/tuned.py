"""What `experiment=speech` adds to a model."""

from dataclasses import dataclass

from dragoman.fusion import Weights
from dragoman.speech.writing import Writing
from dragoman.stored import Stored


@dataclass
class Tuned(Stored, tag="speech"):
    """Weights are by the language of the LM. For any other language, fusion is off."""

    recognition: dict[str, Weights]
    translation: dict[str, Weights]
    writing: dict[str, Writing]  # puts a recogniser's bare words as they would be written
