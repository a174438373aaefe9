"""Tokenises one side of a translation, and finds the listed words in it."""

import html
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from itertools import accumulate

import regex
from propcache.api import cached_property

from dragoman.languages import Language, scripts
from dragoman.languages.numerals import (
    MINUS,
    NUMERAL,
    is_number,
    with_ascii_marks,
    with_counts_apart,
    with_digits,
)
from dragoman.languages.patterns import NUMBER, PUNCTUATION, WORD, Mention, Strength, Token
from dragoman.languages.segmentation import in_one_line

_TOKEN = regex.compile(
    rf"""(?P<number> (?:{MINUS})?{NUMERAL} (?:(?:st|nd|rd|th|er|re|ère|e|ème|º|ª)s?\b)? )
    | (?P<word>
        \b[cdjlmnst]'(?=\p{{L}}) | \b\p{{L}}*qu'(?=\p{{L}})
      | (?!x\d)\p{{Latin}}{{1,4}}\d[\p{{Latin}}\d]* | {scripts.WORD} )
    | (?<=\w)-(?=\p{{L}}) | ['"“”„«»‹›「」\u200c\u200d]
    | (?P<mark>\S)""",
    regex.VERBOSE | regex.IGNORECASE | regex.VERSION1,
)
_ADDRESS = regex.compile(scripts.ADDRESS, regex.ASCII)
_MARKS = str.maketrans("。।۔、؛", "...,;")


class Analysis:
    """A tokenised text, with numbers in digits, and its mentions of word list entries.

    The last token is always a full stop. Web and e-mail addresses are kept apart from the tokens.
    """

    def __init__(self, text: str, language: Language) -> None:
        self.language = language
        self.text = scripts.normalised(in_one_line(html.unescape(text), language))
        self.addresses = set(_ADDRESS.findall(self.text.lower()))
        text = with_ascii_marks(_ADDRESS.sub("§", self.text)).translate(_MARKS)
        text = with_digits(language.rewrite("spelling", text), language)
        text = with_counts_apart(language.rewrite("equivalents", text), language, "  ")
        self.tokens = [
            _token(f[0], f.lastgroup, language) for f in _TOKEN.finditer(text) if f.lastgroup
        ]
        self.tokens.append(_token(".", "mark", language))
        mentions = language.patterns.find(self.tokens)
        self._sections: dict[str, list[Mention]] = defaultdict(list)
        self.mentions = _in_context(mentions)
        for mention in self.mentions:
            self._sections[mention.section].append(mention)

    def of(self, section: str, minimum: Strength = Strength.LOOSE) -> list[Mention]:
        return [m for m in self._sections.get(section, ()) if m.strength >= minimum]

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
        breaks = PUNCTUATION | self.language.conjunctions
        return list(accumulate(int(token.lower in breaks) for token in self.tokens))

    def quote(self, positions: Iterable[int]) -> str:
        words = [self.tokens[at].text for at in positions]
        return ("" if words and scripts.is_unspaced(words[-1]) else " ").join(words).rstrip(" .,")


@lru_cache(maxsize=8192)
def analyse(text: str, lang: str) -> Analysis:
    return Analysis(text, Language.of(lang))


def _in_context(mentions: list[Mention]) -> list[Mention]:
    """Make the words of an idiom need no counterpart, and the parts of a compound need one."""
    idioms, compounds = (
        {at for m in mentions if m.section == section for at in m.at}
        for section in ("idioms", "compounds")
    )

    def weighed(m: Mention) -> Mention:
        if idioms.issuperset(m.at[:1] if m.section == "negation" else m.at):
            return replace(m, strength=Strength.LOOSE)
        is_part = m.section == "term" and m.strength == Strength.OPTIONAL and m.at[0] in compounds
        return replace(m, strength=Strength.REQUIRED) if is_part else m

    return list(map(weighed, mentions))


@lru_cache(maxsize=65536)
def _token(text: str, kind: str, language: Language) -> Token:
    lower = text.lower()
    if kind == "word":
        # What is left of number words may be other words too, and counts only before a unit.
        counts = [NUMBER] if is_number(text, language) and not regex.search(r"\d", text) else []
        negation = filter(None, [language.negation_in(text)])
        return Token(text, (*language.stems(text), WORD, *counts, *negation))
    if kind == "number":
        return Token(text, (lower, NUMBER))
    return Token(text, (lower if lower not in (NUMBER, WORD, "¬") else "",))
