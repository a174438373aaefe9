"""Language tags and sentence splitting."""

from dragoman.languages.segmentation import sentences
from dragoman.languages.tags import closest, is_one_language, language_of, same_language

__all__ = ["closest", "is_one_language", "language_of", "same_language", "sentences"]
