"""Tokenises one side of a translation, and finds the listed words in it."""

import html
import unicodedata
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import accumulate

import regex

from dragoman.verification.numerals import normalised, with_digits
from dragoman.verification.patterns import (
    NUMBER,
    PUNCTUATION,
    WORD,
    WORDS,
    Mention,
    Strength,
    Token,
)
from dragoman.verification.wordlists import WordLists, wordlists

_TOKEN = regex.compile(
    r"""(?P<number>
        (?:(?<![\w)%°.-]|[\d)]\ )-)?
        (?: [1-9]\d{0,2}(?:\ \d{3})+(?:,\d+)?(?![\d-]|\ \d)(?<!\d[\ -][\d\ ,]{5,}+\b)
          | (?:\d+\ )?\d/\d(?![\d/])
          | (?:(?<![\w.])\.)?\d+(?:[.,:/]\d+)* )
        (?:(?:st|nd|rd|th|er|re|ère|e|ème)s?\b)? )
    | (?P<word>
        \b[cdjlmnst]'(?=\p{L}) | \b\p{L}*qu'(?=\p{L})
      | (?!x\d)[\p{Latin}]{1,4}\d[\p{Latin}\d]* | WORDS )
    | (?<=\w)[-–](?=\p{L}) | ['"“”„«»‹›]
    | (?P<mark>\S)""".replace("WORDS", WORDS),
    regex.VERBOSE | regex.IGNORECASE | regex.VERSION1,
)
_SEPARATORS = str.maketrans({"٫": ".", "٬": ",", "؟": "?", "–": "-", "—": "-"})


class Analysis:
    """A tokenised text, with numbers in digits, and its mentions of word list entries.

    The last token is always a full stop.
    """

    def __init__(self, text: str, lists: WordLists) -> None:
        self.text, self.lists = normalised(html.unescape(text)), lists
        text = regex.sub(r"\d", lambda found: str(unicodedata.digit(found[0])), self.text)
        text = with_digits(lists.rewrite("spelling", text.translate(_SEPARATORS)), lists)
        found = _TOKEN.finditer(lists.rewrite("equivalents", text))
        self.tokens = [_token(f[0], f.lastgroup, lists) for f in found if f.lastgroup]
        self.tokens.append(_token(".", "mark", lists))
        mentions = lists.patterns.find(self.tokens)
        idiomatic = {at for m in mentions if m.section == "idioms" for at in m.at}
        self.mentions = [
            replace(m, strength=Strength.LOOSE) if idiomatic.issuperset(m.at) else m
            for m in mentions
        ]

    def of(self, section: str, minimum: Strength = Strength.LOOSE) -> list[Mention]:
        return [m for m in self.mentions if m.section == section and m.strength >= minimum]

    def positions(self, section: str) -> set[int]:
        return {at for m in self.of(section) for at in m.at}

    @cached_property
    def senses(self) -> frozenset[tuple[str, str]]:
        return frozenset((m.section, m.sense) for m in self.mentions)

    @cached_property
    def words(self) -> list[tuple[int, Token]]:
        return [(at, token) for at, token in enumerate(self.tokens) if WORD in token.forms]

    @cached_property
    def clause_of(self) -> list[int]:
        """Each token's clause, as far as punctuation and conjunctions show."""
        breaks = PUNCTUATION | self.lists.conjunctions
        return list(accumulate(int(token.lower in breaks) for token in self.tokens))

    def quote(self, positions: Iterable[int]) -> str:
        return " ".join(self.tokens[at].text for at in positions).rstrip(" .,")


@lru_cache(maxsize=8192)
def analyse(text: str, lang: str) -> Analysis:
    return Analysis(text, wordlists(lang))


@lru_cache(maxsize=65536)
def _token(text: str, kind: str, lists: WordLists) -> Token:
    lower = text.lower()
    if kind == "word":
        counts = (NUMBER,) if lower in lists.one else ()
        return Token(text, (lower, lists.lemma(text).lower(), WORD, *counts))
    if kind == "number":
        return Token(text, (lower, NUMBER))
    return Token(text, (lower if lower not in (NUMBER, WORD) else "",))
