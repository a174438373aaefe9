"""Counts the training dialogs that hold each word, to tell the words that may identify someone."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import regex

from dragoman.data import Dialog, Turn
from dragoman.interfaces import Tokenizer
from dragoman.languages.scripts import UNSPACED, plain
from dragoman.stored import Stored

MIN_DIALOGS = 3  # that hold a word, for it to be common
MAX_CHARACTERS = 3  # in what stands for a word, in a script without spaces

_UNSPACED = rf"[{UNSPACED}&&\p{{L}}]\p{{M}}*"
_LETTER = regex.compile(_UNSPACED, regex.VERSION1)
_RUN = regex.compile(rf"((?:{_UNSPACED}\s*)+)", regex.VERSION1)
_EDGES = regex.compile(r"^\p{P}+|\p{P}+$")


def words_in(text: str) -> list[str]:
    """Split a text at spaces into lower-case words, without the punctuation around them.

    So a date, a phone number or an e-mail address is one word, however common its parts. A script
    without spaces gives every sequence of up to `MAX_CHARACTERS` letters.
    """
    if text.isascii():
        return list(filter(None, map(_bare, text.lower().split())))
    text = plain(text.lower())
    parts = _RUN.split(text)
    words = list(filter(None, map(_bare, " ".join(parts[::2]).split())))
    for letters in map(_LETTER.findall, parts[1::2]):
        for n in range(1, MAX_CHARACTERS + 1):
            words += ("".join(letters[at : at + n]) for at in range(len(letters) - n + 1))
    return words


@lru_cache(maxsize=1 << 16)
def _bare(word: str) -> str:
    return _EDGES.sub("", word)


def unfinished_word(text: str) -> str:
    """Return the last letters of a script without spaces, which the next may join in a word."""
    *before, rest = _RUN.split(text)
    return "" if rest or not before else "".join(_LETTER.findall(before[-1])[1 - MAX_CHARACTERS :])


@dataclass
class WordCounts(Stored, tag="word_counts"):
    """How many distinct dialogs hold each word, in either language, and each speaker's name."""

    words: dict[str, int]
    speakers: dict[str, int]  # case-folded, as roles are
    are_lower_bounds: bool = False  # if they were derived from a model, and not from its corpus

    @classmethod
    def of(cls, dialogs: Iterable[Dialog], *tokenizers: Tokenizer) -> WordCounts:
        """Count the dialogs that hold each word. Those with the same words count once.

        With `tokenizers` their tokens count too, such as "fourteen" where the text has "14".
        """
        copies: dict[tuple[str, ...], list[Turn]] = {}
        for dialog in dialogs:
            said = (" ".join(words_in(turn.text)) for turn in dialog.turns)
            copies.setdefault(tuple(filter(None, said)), []).extend(dialog.turns)
        words: Counter[str] = Counter()
        speakers: Counter[str] = Counter()
        for turns in copies.values():
            words.update(_held(turns, tokenizers))
            speakers.update({turn.speaker.strip().casefold() for turn in turns if turn.speaker})
        return cls(dict(sorted(words.items())), dict(sorted(speakers.items())))

    @classmethod
    def all_rare(cls, texts: Iterable[str]) -> WordCounts:
        """Count texts as one dialog, where their dialogs are unknown and may be one person's."""
        return cls.of([Dialog("", tuple(map(Turn, texts)))])

    def is_common(self, word: str) -> bool:
        return self.words.get(word, 0) >= MIN_DIALOGS

    def is_rare(self, word: str) -> bool:
        """Whether some training dialogs hold the word, but too few for it to be common."""
        return 0 < self.words.get(word, 0) < MIN_DIALOGS

    def reveals(self, text: str, said: Collection[str] = ()) -> bool:
        """Tell whether a text has a rare word that is not among the words that were `said`."""
        return any(self.is_rare(word) and word not in said for word in words_in(text))


def _held(turns: Sequence[Turn], tokenizers: Sequence[Tokenizer]) -> set[str]:
    texts = {text for turn in turns for text in (turn.text, turn.translation) if text}
    tokens = {token for each in tokenizers for text in texts for token in each(text)}
    return {word for text in texts | tokens for word in words_in(text)}
