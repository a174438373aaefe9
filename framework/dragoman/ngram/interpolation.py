"""Makes a bank of interpolated LMs from discounted counts."""

import numpy as np
from scipy.sparse import csr_array

from dragoman.arrays import Floats
from dragoman.ngram.bank import Bank
from dragoman.ngram.counting import Counts

__all__ = ["interpolate"]


def interpolate(counts: Counts, kept: Floats, freed: Floats, base: Floats) -> Bank:
    """Normalise discounted counts, and interpolate each order with the one below.

    P(w | u) = (kept(uw) + Σ_v freed(uv) · P(w | shorter u)) / Σ_v (kept(uv) + freed(uv)), where
    `kept` and `freed` are [entries]. The unigrams back off to `base` [vocabulary].
    """
    spare = np.bincount(counts.group, freed)
    total = np.bincount(counts.group, kept) + spare
    sample = np.empty(len(total), np.int64)  # one entry of each group
    sample[counts.group] = np.arange(len(counts.group))
    contexts = (counts.index.keys[counts.node[sample]] >> 32).astype(np.int32)
    shape = len(counts.index), counts.size
    probabilities = (kept / total[counts.group]).astype(np.float32)
    backoffs = (spare / total).astype(np.float32)
    return Bank(
        counts.index,
        csr_array((probabilities, (counts.node, counts.member)), shape),
        csr_array((backoffs, (contexts, counts.member[sample])), shape),
        base,
    )
