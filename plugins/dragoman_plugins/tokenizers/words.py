"""The default tokenizer."""

import re
from dataclasses import dataclass

import regex

from dragoman.languages import UNSPACED, plain
from dragoman.stored import Stored

_ASCII = re.compile(r"\w+(?:'\w+)*")

# Scripts written without spaces give a token for each character, with its marks.
# Unlike re's \w, a run keeps its combining marks, and joiners may stand inside a word.
_RUN = rf"(?:[[\p{{L}}\p{{N}}_]--{UNSPACED}]\p{{M}}*)+"
_ANY = regex.compile(
    rf"[{UNSPACED}&&[\p{{L}}\p{{N}}]]\p{{M}}*|{_RUN}(?:['\u200c\u200d]{_RUN})*", regex.VERSION1
)


@dataclass
class Words(Stored, tag="words"):
    """Lower-cased words without punctuation; single characters where a script has no spaces."""

    fork_safe = True

    lowercase: bool = True  # false keeps capitals

    def __call__(self, text: str) -> list[str]:
        if self.lowercase:
            text = text.lower()
        if text.isascii():
            return _ASCII.findall(text)
        return _ANY.findall(plain(text))
