"""Text normalisation: turns written text into the spoken form that a recogniser gives."""

import re
from dataclasses import dataclass
from functools import cache

from dragoman.languages import language_of
from dragoman.stored import Stored
from dragoman_plugins.tokenizers.spoken_numbers import spell_english, spell_others
from dragoman_plugins.tokenizers.words import Words

_WORDS = Words()
_O_K = re.compile(r"(?<!\S)o k(?!\S)")
# No replacement holds a key, so that tokenising twice changes nothing.
_VARIANTS = {
    "ok": "okay",
    "pm": "p m",
    "alright": "all right",
    "oclock": "o'clock",
    "mr": "mister",
    "mrs": "missus",
    "dr": "doctor",
    "blvd": "boulevard",
    "etc": "et cetera",
    "vs": "versus",
}


@dataclass
class Spoken(Stored, tag="spoken"):
    """Words as they are said: numbers, times, money and abbreviations are spelt out."""

    fork_safe = True

    lang: str | None = None  # null takes each text's own, and English where that is not known

    def __post_init__(self) -> None:
        if self.lang == "":
            raise ValueError("lang must be a language code, such as en")

    def for_language(self, lang: str) -> "Spoken":
        return self if self.lang or language_of(lang) == "und" else _in_language(lang)

    def __call__(self, text: str) -> list[str]:
        text = text.replace("_", " ")
        if self.lang and language_of(self.lang) != "en":
            return _WORDS(spell_others(text, self.lang))
        said = " ".join([_VARIANTS.get(word, word) for word in _WORDS(spell_english(text))])
        return _O_K.sub("okay", said).split()


@cache
def _in_language(lang: str) -> Spoken:
    return Spoken(lang)
