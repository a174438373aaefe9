"""The check that stands between a speaker and a stored translation."""

from dragoman.meaning.compare import Difference, Kind, differences

__all__ = ["Difference", "Kind", "differences"]
