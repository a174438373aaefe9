"""Text as word ids."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import count

import numpy as np
from propcache.api import cached_property

from dragoman.arrays import Floats, Ints
from dragoman.ngram.ids import BOS, EOS
from dragoman.ngram.index import NgramIndex
from dragoman.ngram.query import Query
from dragoman.stored import Stored

MARKERS = ["<unk>", "<s>", "</s>"]
_ESCAPED = {marker: f"&lt;{marker[1:-1]}&gt;" for marker in MARKERS}


def escape(token: str) -> str:
    """Return a token's spelling in a vocabulary, where text like a marker is an ordinary word."""
    return _ESCAPED.get(token, token)


@dataclass
class Vocabulary(Stored, tag="vocabulary"):
    """The words by id: `<unk>`, `<s>` and `</s>`, then the rest."""

    words: list[str]

    def __len__(self) -> int:
        return len(self.words)

    @cached_property
    def ids(self) -> dict[str, int]:
        """Token → id. No token leads to a marker."""
        ids = {word: number for number, word in enumerate(self.words) if number > EOS}
        return ids | {token: ids[word] for token, word in _ESCAPED.items() if word in ids}

    def uniform(self) -> Floats:
        """Return the uniform distribution over all but `<s>`, which is never predicted."""
        probabilities = np.full(len(self), 1 / (len(self) - 1))
        probabilities[BOS] = 0
        return probabilities


@dataclass
class Text:
    """Sentences end to end, each `<s> … </s>`. Sentence i is tokens[starts[i]:starts[i + 1]]."""

    vocabulary: Vocabulary
    tokens: Ints
    starts: Ints
    _indexes: dict[int, tuple[NgramIndex, Ints]] = field(
        default_factory=dict, init=False, repr=False
    )

    @classmethod
    def of(cls, sentences: Iterable[Sequence[str]], known: Vocabulary | None = None) -> Text:
        """Number the words. Those of a `known` vocabulary keep their ids, and new ones follow."""
        known = known or Vocabulary(MARKERS)
        ids: dict[str, int] = defaultdict(count(len(known)).__next__, known.ids)
        number = ids.__getitem__
        flat: list[int] = []
        for sentence in sentences:
            flat.append(BOS)
            flat += map(number, sentence)
            flat.append(EOS)
        tokens = np.fromiter(flat, np.int32, len(flat))
        words = known.words + [escape(word) for word in list(ids)[len(known.ids) :]]
        return cls(Vocabulary(words), tokens, np.append(np.flatnonzero(tokens == BOS), len(tokens)))

    def __len__(self) -> int:
        return len(self.starts) - 1

    def ngrams(self, order: int) -> tuple[NgramIndex, Ints]:
        """Return the index that all banks on this text share, and each token's longest n-gram."""
        if order not in self._indexes:
            self._indexes[order] = NgramIndex.of(
                self.tokens, self.starts, len(self.vocabulary), order
            )
        return self._indexes[order]


def unigram(members: Callable[[Query], Floats], vocabulary: Vocabulary) -> Floats:
    """Return the unigram distribution of the first of an LM's `members`."""
    return members(Query.after([EOS], np.arange(len(vocabulary))))[:, 0].copy()
