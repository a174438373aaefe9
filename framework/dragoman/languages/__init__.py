"""Languages: their tags, words, numbers and sentences, and how their text is said."""

from dragoman.languages.files import languages_with_files
from dragoman.languages.fillers import is_filler, is_phatic, split_phatic
from dragoman.languages.identification import has_words_of, is_in
from dragoman.languages.language import Language
from dragoman.languages.scripts import UNSPACED, plain, romanised, words
from dragoman.languages.segmentation import sentence_pairs, sentences
from dragoman.languages.tags import closest, is_one_language, language_of, name_of, same_language
from dragoman.languages.verbalisation import spoken

__all__ = [
    "UNSPACED",
    "Language",
    "closest",
    "has_words_of",
    "is_filler",
    "is_in",
    "is_one_language",
    "is_phatic",
    "language_of",
    "languages_with_files",
    "name_of",
    "plain",
    "romanised",
    "same_language",
    "sentence_pairs",
    "sentences",
    "split_phatic",
    "spoken",
    "words",
]
