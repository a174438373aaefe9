"""Reads an ARPA file as a bank of one member."""

from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from dragoman.arpa.listing import build_index, nodes_of_order
from dragoman.arpa.parse import parse
from dragoman.arrays import Floats, Ints
from dragoman.errors import file_error
from dragoman.ngram import BOS, EOS, UNK, Vocabulary
from dragoman.ngram.bank import Bank
from dragoman.ngram.index import NgramIndex

# A file may call things impossible, with -99 or -inf. No word of a vocabulary may be.
MIN_WORD = 1e-12
MIN_FACTOR = 1e-7  # of a back-off weight, and of an n-gram against what backing off would give
UNKNOWN = 1e-6  # P(<unk>), where the file gives it none


def read_arpa(path: Path) -> tuple[Vocabulary, Bank]:
    """Read an ARPA file, restore the contexts and suffixes that pruning took, and normalise."""
    vocabulary, sections = parse(path)
    blocks = [np.asarray(s.words, np.int32).reshape(-1, n) for n, s in enumerate(sections, 1)]
    index, nodes = build_index(vocabulary, blocks, len(blocks))
    # <unk> may be there twice, once as <UNK>.
    named = np.concatenate([(block != UNK).all(axis=1) for block in blocks])
    lines = np.concatenate([section.lines for section in sections])
    _refuse_repeats(path, nodes[named], lines[named])

    listed, backoffs = np.full(len(index), np.nan), np.ones(len(index))
    listed[nodes] = 10 ** np.concatenate([section.log_probabilities for section in sections])
    backoffs[nodes] = 10 ** np.concatenate([section.log_backoffs for section in sections])
    unigrams = listed[1 : index.ends[1]]
    if not unigrams[UNK] > MIN_WORD:
        unigrams[UNK] = UNKNOWN
    unigrams[:] = np.fmax(unigrams, MIN_WORD)
    return vocabulary, _normalised(index, listed, np.maximum(backoffs, MIN_FACTOR))


def _refuse_repeats(path: Path, nodes: Ints, lines: Ints) -> None:
    repeats = np.delete(lines, np.unique(nodes, return_index=True)[1])
    if len(repeats):
        raise file_error(path, int(repeats[0]), "this n-gram is listed twice. Remove one of them.")


def _normalised(index: NgramIndex, listed: Floats, backoffs: Floats) -> Bank:
    """Make a normalised bank from P(uw), NaN where it is not listed, and b(u), both [nodes].

    With u′ for u without its first word, a bank holds p(uw) = P(uw) − b(u)·P(w | u′). That may be
    negative, so it is kept in double precision. A context sums to Z(u) = Σ_w p(uw) + b(u)·Z(u′),
    and p(uw)/Z(u) with b(u)·Z(u′)/Z(u) gives P(w | u)/Z(u).
    """
    full, own, totals = np.zeros((3, len(index)))
    scaled = np.ones(len(index))
    # Nothing predicts <s>, and no context reaches back past </s>.
    last = index.keys & 0xFFFFFFFF
    crosses = last == EOS
    backoffs[crosses] = 1
    for n in range(1, len(index.ends)):
        nodes, contexts = nodes_of_order(index, n), nodes_of_order(index, n - 1)
        parents = index.keys[nodes] >> 32
        crosses[nodes] |= crosses[parents]
        backed = backoffs[parents] * full[index.suffixes[nodes]]
        unlisted = np.isnan(listed[nodes]) | crosses[parents] | (last[nodes] == BOS)
        full[nodes] = np.where(unlisted, backed, np.fmax(listed[nodes], MIN_FACTOR * backed))
        own[nodes] = full[nodes] - backed
        below = backoffs[contexts] * totals[index.suffixes[contexts]]
        totals[contexts] = np.bincount(parents, own[nodes], len(index))[contexts] + below
        own[nodes] /= totals[parents]
        if n > 1:
            scaled[contexts] = below / totals[contexts]
    weighted = np.flatnonzero(scaled != 1).astype(np.int32)
    weights = csr_array((scaled[weighted], (weighted, np.zeros_like(weighted))), (len(index), 1))
    return Bank(index, csr_array(own[:, None]), weights, np.zeros(index.ends[1] - 1))
