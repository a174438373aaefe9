"""Splits a text of any language into words, numbers, symbols and punctuation."""

import regex

from dragoman.languages.scripts import without_variants

COMMA, STOP, QUESTION = ",", ".", "?"
HYPHEN = "--"  # inside a word. Any other dash is a token of its own, as in "HIV-".
MINUS = "−"
STATEMENT = "!"  # never a token: it marks a statement that has the word order of a question

_MARKS = str.maketrans("–—؟", f"--{QUESTION}", "¡")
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
    text = without_variants(text).translate(_MARKS)
    return [
        _PUNCTUATION.get(found.lastgroup, found[0])
        for found in _TOKEN.finditer(text)
        if found.lastgroup
    ]
