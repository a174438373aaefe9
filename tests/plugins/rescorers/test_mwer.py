from collections import Counter

import numpy as np
import pytest

from dragoman_plugins.rescorers.corrections import RewriteCounts, estimate
from dragoman_plugins.rescorers.features import FeatureTable, _sparse
from dragoman_plugins.rescorers.mwer import Mwer
from dragoman_plugins.rescorers.training import CROSS_ENTROPY, SHARPNESS, train


def learned(*dialogs):
    counts = RewriteCounts()
    for turns in dialogs:
        counts.add(([tuple(heard.split())], tuple(said.split())) for heard, said in turns)
    return estimate([counts])


def test_a_rewrites_probability_is_its_share_of_the_lists_with_its_phrase():
    wrong, right = [("my purse", "my nurse")], [("a purse", "a purse")]
    support = learned(*[wrong] * 4, *[right] * 2).support({("the", "purse"): 0.5})
    assert support == {("the", "nurse"): pytest.approx(0.5 * 4 / (6 + 2))}


def test_a_mistake_of_fewer_than_three_dialogs_is_not_learned():
    often = [("call me sebulon", "call me zebulon")] * 9
    assert not learned(often, often).rewrites and learned(often, often, often).rewrites


def test_words_are_added_and_dropped_at_a_turns_ends_and_two_rewrites_combine():
    turns = [("uh yes", "yes"), ("thank", "thank you")]
    once, either = learned(turns, turns, turns).apply({("uh", "thank"): 1.0})
    assert {("thank",), ("uh", "thank", "you")} <= once.keys()
    assert ("thank", "you") in either.keys() - once.keys()


def test_the_factored_features_are_the_ngram_counts_less_the_firsts():
    texts, context = [("a", "b", "a"), ("a", "c"), ()], {"after x": 0.5}

    def ngrams(words):
        marked = "<", *words, ">"
        found = Counter(marked[i : i + n] for n in (1, 2, 3) for i in range(len(marked) - n + 1))
        return found + Counter({("after x", word): 0.5 * words.count(word) for word in words})

    counts, keys, units, values = _sparse(texts, context)
    assert len(set(keys.tolist())) == len(keys)
    for row, words in zip(counts, texts, strict=True):
        (expected := ngrams(words)).subtract(ngrams(texts[0]))
        assert sorted(filter(None, row[units] * values)) == sorted(filter(None, expected.values()))


def test_training_reaches_a_stationary_point_of_the_stated_loss():
    rng, none = np.random.default_rng(0), np.empty(0, int)
    tables = rng.normal(size=(60, 4, 2))
    errors = [np.round(np.abs(table @ [1, -1] + rng.normal(size=4))) for table in tables]
    lists = [
        FeatureTable([()] * 4, table, np.empty((4, 0)), none, none, np.empty(0)) for table in tables
    ]
    weights, *_ = train(lists, errors, range(60), 1.0)
    spread, cost = tables.reshape(-1, 2).std(axis=0), np.array(errors)

    def loss(w):
        p, q = (
            np.exp(x) / np.exp(x).sum(1, keepdims=True) for x in (tables @ w, -SHARPNESS * cost)
        )
        return (p * cost - CROSS_ENTROPY * q * np.log(p)).sum() + np.square(w * spread).sum() / 2

    assert all(loss(weights) < loss(weights + step) for step in [*np.eye(2) / 50, *np.eye(2) / -50])


@pytest.mark.parametrize("options", [{"corrections": -1}, {"penalty": 0}])
def test_bad_options(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        Mwer(**options)
