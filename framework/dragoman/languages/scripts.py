"""What holds for writing in any language: Unicode variants, words, scripts and romanisation."""

import unicodedata
from functools import lru_cache

import regex

# A letter of a script that puts no spaces between words, by its class in Unicode's UAX #14:
# Chinese, Japanese, Thai, Lao, Khmer, Burmese and the like. It needs regex.VERSION1.
UNSPACED = r"[[\p{lb=ID}\p{lb=CJ}\p{lb=NS}\p{lb=SA}]&&[\p{L}\p{N}]--[\p{Latin}\p{Hangul}０-９]]"
# In such a script each letter stands for a word. A word also ends where letters with case meet
# letters without, since Korean and Arabic attach their particles to Latin words. In Cyrillic an
# apostrophe is a letter, as in Ukrainian's word for five.
WORD = (
    rf"{UNSPACED}\p{{M}}*"
    r"|(?:[\p{L}&&\p{Cased}]\p{M}*|(?<=\p{Cyrillic})['’ʼ](?=\p{Cyrillic}))+"
    rf"|(?:[\p{{L}}--\p{{Cased}}--{UNSPACED}]\p{{M}}*)+"
)
ADDRESS = r"(?:\b[\w.+-]{1,64}@|\bhttps?://|\bwww\.)[\w./?=&%#~+-]*\w"
# Emoji that negate what they stand beside, and so are part of the text.
NEGATING_EMOJI = "❌🚫⛔👎🙅🚭✖❎"
EMOJI = (
    rf"(?:[[\p{{Extended_Pictographic}}\p{{Regional_Indicator}}]--[©®™‼⁉↔-↙{NEGATING_EMOJI}]]"
    r"[\p{Emoji_Modifier}\ufe0f\u200d]*)+"
)

_WORD = regex.compile(WORD, regex.VERSION1)
_WORD_OR_NUMBER = regex.compile(rf"{WORD}|\p{{N}}+", regex.VERSION1)
_UNSPACED = regex.compile(UNSPACED, regex.VERSION1)
_APOSTROPHES = str.maketrans("’‘ʼ", "'''", "\u00ad\u200e\u200f\u2060\ufeff")
_MARKS = str.maketrans(
    dict.fromkeys("´`", "'")
    | dict.fromkeys("‐‑−", "-")
    | dict.fromkeys("\u200b\ufe0f\u061c\u202a\u202b\u202c\u2066\u2067\u2068\u2069")
    | {"µ": "μ", "⁄": "/", "≦": "≤", "≧": "≥", "⩽": "≤", "⩾": "≥", "٪": "%"}
)
# NFKC on the whole text would turn 10² into 102 and 1½ into 11/2.
_VARIANT = regex.compile(r"[\uff01-\uffee\ufb00-\ufb06\ufb50-\ufefc\u3380-\u33df℃℉…]+")
_WIDE_MARK = regex.compile(r"(?<=[0-9])[，；](?=[0-9])")  # which is no part of a numeral
_VULGAR = regex.compile(r"(?:(\d+) ?)?([¼-¾⅐-⅞])")
_POWER_OF_TEN = regex.compile(r"(?<!\d|\d[.,])10(⁻?)([⁰¹²³⁴-⁹]{1,2})(?![⁰¹²³⁴-⁹])")
_OTHER_DIGIT = regex.compile(r"[^\D0-9]")
# Arabic script's vowel signs and its letters' variants, and Devanagari's optional dot.
_OPTIONAL_SPELLING = str.maketrans(
    "أإآٱىیکةۀёँ", "ااااييكههеं", "\u064b\u064c\u064d\u064e\u064f\u0650\u0651\u0652\u0640\u093c"
)
_WIDE_SCRIPTS = {
    "Hans": ["Han"],
    "Hant": ["Han"],
    "Jpan": ["Han", "Hiragana", "Katakana"],
    "Kore": ["Hangul", "Han"],
}


def plain(text: str) -> str:
    """Compose a text, with straight apostrophes and without the marks that nobody sees."""
    return unicodedata.normalize("NFC", text.translate(_APOSTROPHES))


def without_variants(text: str) -> str:
    """Give each character one spelling: full-width letters, ligatures, hyphens and signs too."""
    text = _WIDE_MARK.sub(r"\g<0> ", text)
    text = _VARIANT.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    # JSON input can hold lone surrogates.
    return plain(text.translate(_MARKS)).encode(errors="replace").decode()


def normalised(text: str) -> str:
    """Remove variants and extra white space, and write numbers in ASCII: "1½" as "1 1/2"."""
    text = _POWER_OF_TEN.sub(_in_full, text)
    text = _VULGAR.sub(
        lambda found: f"{found[1] or ''} {unicodedata.normalize('NFKC', found[2])} ", text
    )
    text = _OTHER_DIGIT.sub(lambda found: str(unicodedata.digit(found[0])), without_variants(text))
    text = text.replace("<=", "≤").replace(">=", "≥").replace("+/-", "±")
    return " ".join(text.split())


def _in_full(power: regex.Match[str]) -> str:
    """Write 10³ as 1000, and 10⁻³ as 1/1000. A voice would read the first as "ten three"."""
    number = 10 ** int(unicodedata.normalize("NFKC", power[2]))
    return f"1/{number}" if power[1] else str(number)


def words(text: str, numbers: bool = False) -> list[str]:
    """List a text's runs of letters, and if asked, of digits."""
    return (_WORD_OR_NUMBER if numbers else _WORD).findall(text)


def is_unspaced(text: str) -> bool:
    """Tell whether a text begins with a letter of a script that has no spaces."""
    return bool(_UNSPACED.match(text))


def folded(word: str) -> str:
    """Lower-case a word, and remove the differences in spelling that writers are free to make."""
    return word.replace("İ", "i").lower().translate(_OPTIONAL_SPELLING)


@lru_cache(maxsize=65536)
def romanised(word: str) -> str:
    """Write a word of any script in lower-case ASCII."""
    from anyascii import anyascii

    return anyascii(word).lower()


@lru_cache(maxsize=64)
def letter_of(script: str) -> regex.Pattern[str]:
    """Compile the pattern of a letter of a script, which is named by its ISO 15924 code."""
    classes = "".join(rf"\p{{scx={name}}}" for name in _WIDE_SCRIPTS.get(script, [script]))
    try:
        return regex.compile(rf"[[{classes}]&&\p{{L}}]", regex.VERSION1)
    except regex.error:  # Unicode has no script of that code
        return regex.compile(r"\p{L}")
