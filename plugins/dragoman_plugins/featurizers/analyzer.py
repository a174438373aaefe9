"""Turns words into index terms."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from dragoman.languages import language_of
from dragoman.stored import Stored
from dragoman_plugins.featurizers.contractions import expand

_SNOWBALL = {
    "ar": "arabic",
    "da": "danish",
    "de": "german",
    "es": "spanish",
    "fi": "finnish",
    "fr": "french",
    "hu": "hungarian",
    "it": "italian",
    "nb": "norwegian",
    "nl": "dutch",
    "pt": "portuguese",
    "ro": "romanian",
    "ru": "russian",
    "sv": "swedish",
}


@dataclass(frozen=True)
class Analyzer(Stored, tag="tfidf.analyzer"):
    """Expands contractions, drops stop words and stems, as far as `lang` has the means."""

    lang: str
    stem: bool
    stop_words: bool

    def __call__(self, word: str) -> list[str]:
        lang, word = _language(self.lang), word.lower()
        words = list(expand(word)) if lang == "en" else [word]
        if self.stop_words:
            words = [part for part in words if part not in _stop_list(lang)]
        if self.stem and words and (stemmer := _stemmer(lang)):
            words = [stemmer(part) or part for part in words]
        return words


@cache
def _language(code: str) -> str:
    """Return the code of the tag's stop list and stemmer: "en" for "en-US" and "eng"."""
    lang = language_of(code)
    return "nb" if lang == "no" else lang


@cache
def _stop_list(lang: str) -> frozenset[str]:
    from stop_words import safe_get_stop_words

    return frozenset(word.lower() for word in safe_get_stop_words(lang))


@cache
def _stemmer(lang: str) -> Callable[[str], str] | None:
    if lang != "en" and lang not in _SNOWBALL:
        return None
    from nltk.stem import PorterStemmer, SnowballStemmer

    return (PorterStemmer() if lang == "en" else SnowballStemmer(_SNOWBALL[lang])).stem
