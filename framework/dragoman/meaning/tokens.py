"""Splitting a text of any language into words, numbers, symbols and pauses."""

import unicodedata

import regex

PAUSE = ","
QUESTION = "?"

_MARKS = str.maketrans(
    dict.fromkeys("’‘ʼ´`", "'")
    | dict.fromkeys("‐‑–—−", "-")
    | dict.fromkeys("؟", QUESTION)
    | dict.fromkeys("\u00ad\u200b\u200e\u200f\ufeff\ufe0f¡", "")
    | {"⁄": "/"}
)
# NFKC on the whole text would turn 10² into 102 and 1½ into 11/2.
_VARIANT = regex.compile(r"[\uff01-\uffee\ufb00-\ufb06µ℃℉]+")
_TOKEN = regex.compile(
    r"""(?P<word>
        (?:(?<![\w.])\.)?\d+(?:[.,:/]\d+)*(?:(?:st|nd|rd|th)\b|['"]+)?
      | [\p{L}\p{M}]+(?:'[\p{L}\p{M}]+)*'?
      | [:;]-?[()] | != | (?<=\p{Greek}\s*);
      | -(?=\.?\d)(?<!\p{L}-) | (?<=\d\s*)-(?=\s*\d) | (?<=\b\p{L}{1,2}\ ?)-(?!\w)
    )
    | (?<=\w)-(?=\w) | ['"“”„«»「」] | ^¿(?=.*\?)
    | (?P<pause>[-.,;:!()…。、،؛।])
    | (?P<word>\S)""",
    regex.VERBOSE,
)


def tokens(text: str) -> list[str]:
    """The tokens, in their case. Whatever is not known to be mere punctuation is kept."""
    text = unicodedata.normalize("NFC", text.translate(_MARKS))
    text = _VARIANT.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    return [found["word"] or PAUSE for found in _TOKEN.finditer(text) if found.lastgroup]


def lower(word: str, lang: str) -> str:
    """Lower case. Not `casefold`, which merges Maße with Masse."""
    if lang in ("tr", "az"):
        word = word.replace("I", "ı").replace("İ", "i")
    return word.lower()
