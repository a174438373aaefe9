from collections import Counter

import numpy as np
import pytest
from scipy.special import rel_entr

from dragoman.clustering.item_lms import ItemLMs
from dragoman.ngram import BOS, EOS, Query
from dragoman_plugins.distances.between_lms import Jsd, Kld
from dragoman_plugins.lms.kneser_ney import KneserNey
from dragoman_plugins.lms.witten_bell import WittenBell


def lists():
    """Overlapping and disjoint lists, a repeated one, and one that is an empty sentence."""
    rng = np.random.default_rng(0)
    items = [
        [
            [f"w{w}" for w in rng.integers(first, first + 9, rng.integers(1, 8))]
            for _ in range(rng.integers(1, 30))
        ]
        for first in (0, 0, 2, 5, 8, 30)
    ]
    return [*items, items[0], [[]]]


def brute_force(items, lms, order, skew):
    """Every history, counted afresh from the text, and every word of the vocabulary."""
    everything = np.arange(len(lms.vocabulary))
    table = np.zeros((len(items), len(items)))
    for i, sentences in enumerate(items):
        histories = Counter()
        for sentence in sentences:
            ids = [BOS, *(lms.vocabulary.ids[word] for word in sentence)]
            histories.update(tuple(ids[max(t - order + 2, 0) : t + 1]) for t in range(len(ids)))
        for history, count in histories.items():
            context = history if history[:1] == (BOS,) else (EOS, *history)
            q = lms.bank.members(Query.after(context, everything))
            assert np.allclose(q.sum(axis=0), 1)
            p = q[:, [i]]
            table[i] += count / histories.total() * rel_entr(p, skew * p + (1 - skew) * q).sum(0)
    return (table + table.T) / 2


@pytest.mark.parametrize("builder", [WittenBell, KneserNey])
@pytest.mark.parametrize("order", [1, 2, 3, 4, 6])
@pytest.mark.parametrize(("distance", "skew"), [(Kld, 0), (Jsd, 0.5)])
def test_matches_sums_over_the_whole_vocabulary(distance, skew, order, builder):
    items = lists()
    lms = ItemLMs.of(items, builder(order))
    table = distance().table(lms)
    np.testing.assert_allclose(table, brute_force(items, lms, order, skew), rtol=0, atol=1e-9)
    assert (table == table.T).all()
    assert not table.diagonal().any()
    assert table[0, 6] < 1e-12 < table[0, 1] < table[0, 5]


@pytest.mark.parametrize("distance", [Kld, Jsd])
def test_one_item(distance):
    assert distance().table(ItemLMs.of([[["a"]]], WittenBell(2))).tolist() == [[0]]
