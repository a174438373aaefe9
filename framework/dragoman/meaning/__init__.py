"""The meaning check: tests whether an utterance means the same as a concept's source sentence."""

from dragoman.meaning.compare import Difference, Kind, differences

__all__ = ["Difference", "Kind", "differences"]
