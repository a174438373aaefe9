"""Writes numbers, times and prices in digits: inverse text normalisation, by text2num and rules."""

from __future__ import annotations

import unicodedata
from dataclasses import dataclass

import regex
from text_to_num import Token, find_numbers

from dragoman.verification.wordlists import WordLists

LANGUAGES = frozenset({"da", "de", "en", "es", "fr", "it", "nl", "pt"})  # text2num's
_WORDS = regex.compile(r"\p{L}+|\S")
_VULGAR = regex.compile(r"(?:(\d+) ?)?([¼-¾⅐-⅞])")
_CLOCK_OFFSET = regex.compile(r"\b(\d\d?):([-+]\d\d?)\b")
_MARKS = str.maketrans(
    dict.fromkeys("’‘ʼ´`", "'")
    | dict.fromkeys("‐‑−", "-")
    | dict.fromkeys("\u00ad\u200b\u200e\u200f\ufeff\ufe0f")
    | {"µ": "μ", "⁄": "/", "≦": "≤", "≧": "≥", "⩽": "≤", "⩾": "≥"}
)
# NFKC on the whole text would turn 10² into 102 and 1½ into 11/2.
_VARIANT = regex.compile(r"[\uff01-\uffee\ufb00-\ufb06\u3380-\u33df℃℉]+")


def normalised(text: str) -> str:
    """Normalise Unicode variants and whitespace, and write vulgar fractions as "1 1/2"."""
    text = _VARIANT.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    text = _VULGAR.sub(
        lambda found: f"{found[1] or ''} {unicodedata.normalize('NFKC', found[2])} ", text
    )
    text = unicodedata.normalize("NFC", text.translate(_MARKS))
    text = text.replace("<=", "≤").replace(">=", "≥").replace("+/-", "±")
    return " ".join(text.encode(errors="replace").decode().split())


def with_digits(text: str, lists: WordLists, minimum: int = 0) -> str:
    """Write numbers in digits. One-word numbers below `minimum` are left as words."""
    text = lists.rewrite("numbers", _from_words(text, lists, minimum))
    return _CLOCK_OFFSET.sub(_clock, text)


def has_compound_number(text: str, lists: WordLists) -> bool:
    """Return whether several words form a time, price or fraction, as in "half past eight"."""
    return with_digits(text, lists) != _from_words(text, lists, 0)


@dataclass
class _Word(Token):
    """A token as text2num takes it."""

    spelling: str

    def text(self) -> str:
        return self.spelling


def _from_words(text: str, lists: WordLists, minimum: int) -> str:
    if lists.lang not in LANGUAGES:
        return text
    words = list(_WORDS.finditer(text))
    for number in reversed(find_numbers([_Word(word[0]) for word in words], lists.lang, 0)):
        start, end = words[number.start].start(), words[number.end - 1].end()
        alone = text[start:end].isalpha()
        # The words for one, first and second are articles, pronouns and adverbs too.
        ambiguous = number.value == 1 or (number.is_ordinal and number.value == 2)
        if lists.not_always_numbers.issuperset(text[start:end].lower().split()):
            continue
        before = words[number.start - 1][0] if number.start else ""
        if alone and number.value >= 1000 and before[-1:].isdigit():
            continue  # the scale of "5 million"
        if not (alone and (ambiguous or number.value < minimum)):
            text = text[:start] + number.text + text[end:]
    return text


def _clock(found: regex.Match[str]) -> str:
    """Resolve an offset time such as 5:-15, which is how the rules write "a quarter to five"."""
    hour, minute = divmod(int(found[1]) * 60 + int(found[2]), 60)
    return f"{hour or 12}:{minute:02}"
