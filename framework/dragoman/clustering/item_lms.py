"""One small language model for each item: what some featurizers give and distances take."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np
import scipy

from dragoman.arrays import Sparse, one_hot
from dragoman.interfaces import LMBuilder
from dragoman.ngram import BOS, Text, Vocabulary

if TYPE_CHECKING:
    from dragoman.ngram.bank import Bank


@dataclass
class ItemLMs:
    """An LM bank whose member i is item i's LM.

    `histories` [items, nodes of the bank's index] holds the share of an item's tokens that follow
    each history: the order − 1 tokens before, or fewer if they start with `<s>`.
    """

    vocabulary: Vocabulary
    bank: Bank
    histories: Sparse

    @classmethod
    def of(cls, items: Sequence[Sequence[Sequence[str]]], builder: LMBuilder) -> ItemLMs:
        """Estimate the LMs from each item's tokenized sentences, of which there is at least one."""
        from dragoman.ngram.bank import Bank

        text = Text.of(chain.from_iterable(items))
        owners = np.repeat(np.arange(len(items)), [len(item) for item in items])
        bank = builder.build(text, one_hot(owners, len(items)), text.vocabulary.uniform())
        if not isinstance(bank, Bank):
            raise TypeError(f"{type(builder).__name__} does not build back-off n-gram models")
        index, leaves = text.ngrams(builder.order)
        predicted = text.tokens != BOS
        rows = np.repeat(owners, np.diff(text.starts))[predicted]
        contexts = index.keys[leaves[predicted]] >> 32
        shares = 1 / np.bincount(rows)[rows]
        histories = scipy.sparse.csr_array((shares, (rows, contexts)), (len(items), len(index)))
        return cls(text.vocabulary, bank, histories)

    def __len__(self) -> int:
        return self.bank.size
