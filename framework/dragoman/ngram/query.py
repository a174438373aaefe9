"""The one form of request that every LM answers."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from dragoman.arrays import Ints
from dragoman.ngram.ids import BOS


@dataclass
class Query:
    """A request, for each i, for P(words[i] | the context that ends at tokens[at[i]]).

    One form serves a sentence, every possible next word, and a decoder's beam. A context reaches
    back to the nearest `<s>`, or `</s>` if it is a mere fragment; `tokens` starts with one of the
    two. Ids past the vocabulary's end are words that only this dialog has used.
    """

    tokens: Ints
    at: Ints
    words: Ints
    memo: dict[Any, Any] = field(default_factory=dict, repr=False)  # lookups shared by scorers

    def __len__(self) -> int:
        return len(self.words)

    @property
    def own(self) -> Query:
        """The query for the contexts' own words, which weights that change word by word need."""
        if "own" not in self.memo:
            self.memo["own"] = Query.sentences(self.tokens)
        return self.memo["own"] or self

    @classmethod
    def sentences(cls, tokens: Ints) -> Query:
        """Ask for every word and `</s>` of sentences laid end to end."""
        at = np.flatnonzero(tokens[1:] != BOS)
        return cls(tokens, at, tokens[at + 1], {"own": None})

    @classmethod
    def after(cls, context: Sequence[int], words: Ints | Sequence[int]) -> Query:
        """Ask for several words after one context."""
        at = np.full(len(words), len(context) - 1)
        return cls(np.array(context, np.int32), at, np.asarray(words, np.int32))
