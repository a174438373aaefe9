"""For text that is tokenised already."""

from dataclasses import dataclass

from dragoman.stored import Stored


@dataclass
class Whitespace(Stored, tag="whitespace"):
    """Splits at white space and changes nothing else."""

    def __call__(self, text: str) -> list[str]:
        return text.split()
