"""The default tokenizer."""

import re
import unicodedata
from dataclasses import dataclass

import regex

from dragoman.stored import Stored

_ASCII = re.compile(r"\w+(?:'\w+)*")

# Scripts written without spaces give a token for each character, with its marks.
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー]"
# Unlike re's \w, a run keeps its combining marks, and joiners may stand inside a word.
_RUN = rf"(?:[[\p{{L}}\p{{N}}_]--{_UNSPACED}]\p{{M}}*)+"
_ANY = regex.compile(
    rf"[{_UNSPACED}&&[\p{{L}}\p{{N}}]]\p{{M}}*|{_RUN}(?:['\u200c\u200d]{_RUN})*", regex.VERSION1
)
# Word processors' apostrophes; and soft hyphens and direction marks, which nobody sees or says.
_PLAIN = str.maketrans("’‘ʼ", "'''", "\u00ad\u200e\u200f\u2060\ufeff")


@dataclass
class Words(Stored, tag="words"):
    """Lower-cased words without punctuation; single characters where a script has no spaces."""

    lowercase: bool = True

    def __call__(self, text: str) -> list[str]:
        if self.lowercase:
            text = text.lower()
        if text.isascii():
            return _ASCII.findall(text)
        return _ANY.findall(unicodedata.normalize("NFC", text.translate(_PLAIN)))
