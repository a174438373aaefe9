"""Splits a text of any language into words, numbers, symbols and punctuation."""

import unicodedata

import regex

COMMA, STOP, QUESTION = ",", ".", "?"
HYPHEN = "--"  # inside a word. Any other dash is a token of its own, as in "HIV-".
MINUS = "−"
STATEMENT = "!"  # never a token: it marks a statement that has the word order of a question

_MARKS = str.maketrans(
    dict.fromkeys("’‘ʼ´`", "'")
    | dict.fromkeys("‐‑–—−", "-")
    | dict.fromkeys("؟", QUESTION)
    | dict.fromkeys("\u00ad\u200b\u200e\u200f\ufeff\ufe0f¡", "")
    | {"⁄": "/"}
)
# NFKC on the whole text would turn 10² into 102 and 1½ into 11/2.
_VARIANT = regex.compile(r"[\uff01-\uffee\ufb00-\ufb06µ℃℉…]+")
_TOKEN = regex.compile(
    r"""(?P<word>
        (?:(?<![\w.])\.)?\d+(?:[.,:/]\d+)*(?:(?:st|nd|rd|th)\b|['"]+)?
      | [\p{L}\p{M}]+(?:'[\p{L}\p{M}]+)*'?
      | [:;]-?[()] | != | \.{3} | (?<=\d)-(?=\d)
    )
    | (?P<hyphen>(?<=\w)-(?=\w)) | (?P<minus>-(?=\.?\d))
    | (?P<comma>[,、،]) | (?P<stop>[.!。।])
    | ['"“”„«»「」] | ^¿(?=.*\?)
    | (?P<word>\S)""",
    regex.VERBOSE,
)
_PUNCTUATION = {"hyphen": HYPHEN, "minus": MINUS, "comma": COMMA, "stop": STOP}


def tokens(text: str) -> list[str]:
    """Tokenise, keeping case. Only quotation marks and invisible characters are dropped."""
    text = unicodedata.normalize("NFC", text.translate(_MARKS))
    text = _VARIANT.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    return [
        _PUNCTUATION.get(found.lastgroup, found[0])
        for found in _TOKEN.finditer(text)
        if found.lastgroup
    ]


def lower(word: str, lang: str) -> str:
    """Lower-case a word. `casefold` would merge Maße with Masse."""
    if lang in ("tr", "az"):
        word = word.replace("I", "ı").replace("İ", "i")
    return word.lower()
