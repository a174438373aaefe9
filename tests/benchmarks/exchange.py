"""The JSD table on generated n-best lists, and Exchange, each beside plain NumPy."""

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import rel_entr

from dragoman.clustering.item_lms import ItemLMs
from dragoman.interfaces import Context
from dragoman.ngram import Query
from dragoman_plugins.clusterers.exchange import Exchange
from dragoman_plugins.distances.between_lms import Jsd, Kld
from dragoman_plugins.lms.witten_bell import WittenBell
from dragoman_plugins.tokenizers.words import Words
from tests.benchmarks.measure import best_time, row

UTTERANCES, HYPOTHESES, ITEMS, K = 500, 100, 2000, 97
PEER_ROWS = 2  # the peer is too slow for a whole table, so its time is scaled from a few rows


def generated_list(rng):
    """Ten slots of Zipfian words, each with alternatives. That gives about 60 distinct words a
    list; t5-small's 50-best lists have about 40, and its 200-best lists about 85."""
    zipf = 1 / np.arange(1, 8001)
    slots = rng.choice(len(zipf), (10, 12), p=zipf / zipf.sum())
    picks = np.minimum(rng.geometric(0.45, (HYPOTHESES, 10)), 12) - 1
    return slots[np.arange(10), picks].astype(str).tolist()


def plain_jsd_row(lms, i):
    """D(P‖M) from one item to all, summed over the whole vocabulary."""
    words, histories, total = np.arange(len(lms.vocabulary)), lms.histories[[i]], 0
    for node, share in zip(histories.indices, histories.data, strict=True):
        q = lms.bank.members(Query.after([node - 1], words))
        total += share * rel_entr(q[:, [i]], (q[:, [i]] + q) / 2).sum(axis=0)
    return total


def plain_exchange(table, labels):
    """The same moves, with each item's sums to the clusters made afresh."""
    sizes = np.bincount(labels)
    within = np.array([table[np.ix_(labels == c, labels == c)].sum() for c in range(K)])
    moved = True
    while moved:
        moved = False
        for x, old in enumerate(labels):
            if sizes[old] == 1:
                continue
            sums = 2 * np.bincount(labels, table[x], K)
            steps = np.where(np.arange(K) == old, -1, 1)
            changes = (within + steps * sums) / (sizes + steps) - within / sizes
            new = np.where(steps < 0, np.inf, changes).argmin()
            if changes[old] + changes[new] < -1e-9:
                within[[old, new]] += -sums[old], sums[new]
                sizes[[old, new]] += -1, 1
                labels[x], moved = new, True
    return labels


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    lists = [generated_list(rng) for _ in range(UTTERANCES)]
    lms = ItemLMs.of(lists, WittenBell(2))
    name = f"{UTTERANCES} generated {HYPOTHESES}-best lists"
    row(f"LMs of {name}", best_time(lambda: ItemLMs.of(lists, WittenBell(2))))
    peer = best_time(lambda: [plain_jsd_row(lms, i) for i in range(PEER_ROWS)], 1)
    peer *= UTTERANCES / PEER_ROWS
    row(f"JSD table, {name}", best_time(lambda: Jsd().table(lms), 2), "NumPy (scaled)", peer)
    row(f"KLD table, {name}", best_time(lambda: Kld().table(lms), 2))

    points = rng.normal(size=(K, 16))[rng.integers(K, size=ITEMS)] + rng.normal(size=(ITEMS, 16))
    table, context = cdist(points, points), Context(0, "en", Words())
    ours = best_time(lambda: Exchange(restarts=1).cluster(table, K, context))
    peer = best_time(lambda: plain_exchange(table, np.random.default_rng(0).permutation(ITEMS) % K))
    row(f"Exchange, one restart, {ITEMS} generated items, k={K}", ours, "NumPy", peer)
