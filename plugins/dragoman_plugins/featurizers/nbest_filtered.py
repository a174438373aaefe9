"""N-best lists, filtered down to the words that tell items apart.

Ettelaie et al. left such filtering open. A list's mass is mostly on function words, which all lists
share, and on MT's one-off errors, which none do.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np
import scipy

from dragoman.arrays import Floats, Sparse, unit_rows
from dragoman.interfaces import Context
from dragoman_plugins.featurizers.nbest import translations
from dragoman_plugins.options import check_at_least


@dataclass
class NbestFiltered:
    """The words of each item's n-best list, weighted by their information."""

    gives: ClassVar[Literal["vectors", "lms"]] = "vectors"
    needs_translator: ClassVar[bool] = True
    fork_safe = True

    letters: int = 5  # that are kept of a word, as a stem in any language
    min_items: int = 2  # that must have a word
    source_weight: float = 1.0  # of the item's own words, beside its list's; 0 leaves them out

    def __post_init__(self) -> None:
        check_at_least(1, letters=self.letters, min_items=self.min_items)
        check_at_least(0, source_weight=self.source_weight)

    def fit(self, texts: Sequence[str], context: Context) -> NbestFilteredEncoder:
        encoder = NbestFilteredEncoder(self, context, {}, np.zeros(0))
        for side, lists in enumerate(encoder.sides(texts)):
            stems = sorted({stem for each in lists for hypothesis in each for stem in hypothesis})
            encoder.columns |= {(side, s): n for n, s in enumerate(stems, len(encoder.columns))}
        of_lists, of_sources = encoder.shares(texts)
        shares = of_lists + of_sources
        is_kept = (shares > 0).sum(axis=0) >= min(self.min_items, len(texts))
        encoder.information = is_kept * -np.log(shares.sum(axis=0) / (len(texts) + 1))
        return encoder


@dataclass
class NbestFilteredEncoder:
    options: NbestFiltered
    context: Context
    columns: dict[tuple[int, str], int]  # by side (the list, or the source) and stem
    information: Floats  # [columns]: −ln of the stem's mean share, or 0 if it is filtered out

    def encode(self, texts: Sequence[str]) -> Sparse:
        """Give √share · information: [texts, columns].

        A stem's share is that of the hypotheses which have it. The cosine of such roots is the
        Bhattacharyya coefficient, and 1 − that is close to the Jensen-Shannon divergence.
        """
        weights = scipy.sparse.diags_array(self.information)
        of_lists, of_sources = (unit_rows(each.sqrt() @ weights) for each in self.shares(texts))
        return (of_lists + self.options.source_weight * of_sources).astype(np.float32)

    def sides(self, texts: Sequence[str]) -> list[list[list[set[str]]]]:
        """Give the stems of each text's hypotheses, and then those of each text itself."""

        def stems(text: str) -> set[str]:
            return {word[: self.options.letters] for word in self.context.tokenizer(text)}

        lists = [[stems(each) for each in found] for found in translations(texts, self.context)]
        return [lists, [[stems(text)] for text in texts]]

    def shares(self, texts: Sequence[str]) -> list[Sparse]:
        tables = []
        for side, lists in enumerate(self.sides(texts)):
            cells = [
                (1 / len(hypotheses), row, self.columns[side, stem])
                for row, hypotheses in enumerate(lists)
                for each in hypotheses
                for stem in sorted(each)
                if (side, stem) in self.columns
            ]
            values, *places = np.array(cells).reshape(-1, 3).T
            shape = len(texts), len(self.columns)
            tables.append(scipy.sparse.csr_array((values, np.array(places, int)), shape))
        return tables
