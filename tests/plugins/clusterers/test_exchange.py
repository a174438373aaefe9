from itertools import pairwise, product

import numpy as np
import pytest

from dragoman.errors import DragomanError
from dragoman_plugins.clusterers.exchange import Exchange
from dragoman_plugins.clusterers.exchange_moves import descend


def distances(n, seed):
    """Not a metric, as KLD is not."""
    upper = np.triu(np.random.default_rng(seed).exponential(size=(n, n)), 1)
    return upper + upper.T


def phi(table, labels):
    labels = np.asarray(labels)
    return ((labels[:, None] == labels) * table / np.bincount(labels)[labels]).sum()


@pytest.mark.parametrize("seed", range(5))
def test_no_move_raises_phi(seed):
    table, labels = distances(40, seed), np.arange(40) % 5
    values = [phi(table, labels)]
    for _ in range(20):
        after, reported = descend(table, labels, 5, 1, 1e-10)
        # A pass visits the items in order, so its moves can be replayed one by one.
        for x in np.flatnonzero(after != labels):
            labels[x] = after[x]
            values.append(phi(table, labels))
        assert reported == pytest.approx(values[-1])
    assert len(values) > 10
    assert all(later < earlier for earlier, later in pairwise(values))


def test_stops_only_when_no_move_helps(context):
    table = distances(30, 0)
    labels = Exchange(restarts=1).cluster(table, 4, context)
    for x, c in product(range(30), range(4)):
        moved = np.where(np.arange(30) == x, c, labels)
        assert phi(table, moved) >= phi(table, labels) - 1e-9


@pytest.mark.parametrize(("n", "k"), [(9, 2), (8, 3), (6, 4)])
@pytest.mark.parametrize("seed", range(4))
def test_finds_the_enumerated_optimum(n, k, seed, context):
    table = distances(n, seed)
    partitions = ((0, *rest) for rest in product(range(k), repeat=n - 1))
    optimum = min(phi(table, labels) for labels in partitions if len(set(labels)) == k)
    assert phi(table, Exchange(restarts=50).cluster(table, k, context)) == pytest.approx(optimum)


@pytest.mark.parametrize("table", [distances(7, 0), np.zeros((7, 7), np.float32)])
@pytest.mark.parametrize("k", [1, 3, 7])
def test_uses_every_cluster(table, k, context):
    assert set(Exchange().cluster(table, k, context)) == set(range(k))


def test_the_seed_fixes_the_result(context):
    first, second = (Exchange(restarts=2).cluster(distances(50, 0), 6, context) for _ in range(2))
    assert (first == second).all()


def test_refuses_distances_that_are_not_numbers(context):
    with pytest.raises(DragomanError, match="not finite"):
        Exchange().cluster(np.array([[0, np.nan], [np.nan, 0]]), 1, context)
