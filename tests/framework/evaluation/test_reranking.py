import numpy as np
import pytest
from scipy.stats import binomtest

from dragoman.data import Hypothesis
from dragoman.errors import DragomanError
from dragoman.evaluation.measures import translation_measures
from dragoman.evaluation.tuning.weights import (
    TuningList,
    fit_weights,
    is_gain,
    log_errors,
    negative_log_bleu,
    tuned_weights,
)
from dragoman.reranking import FeatureInput, reranked_scores
from dragoman_plugins.features.overlap import Consensus, Fuzzy

RIGHT, WRONG = "one two three four five", "one six seven eight nine"
TWO = [Hypothesis("a b", -1), Hypothesis("a c", -1)]


def test_consensus_and_fuzzy_by_their_formulas():
    nbest = FeatureInput(TWO, "en", similar=[("a c", 0.6), ("a", 0.9)])
    assert Consensus()(nbest) == pytest.approx([(3 + 1) / 2 / 4] * 2)
    assert Fuzzy()(nbest) == pytest.approx([0.9 / 4, (0.9 + 0.6 + 0.6) / 4])


def test_only_a_feature_with_a_weight_is_called():
    features = {"length": lambda nbest: [1, 3], "broken": lambda nbest: [np.nan]}
    nbest = FeatureInput(TWO, "en")
    assert reranked_scores(nbest, features, {"length": 2, "broken": 0}) == [1, 5]
    with pytest.raises(DragomanError, match="'broken' must give a finite number"):
        reranked_scores(nbest, features, {"broken": 1})


def tune(n, helps):
    """Lists in which the first feature knows the right text, or else misleads."""
    lists, rng = [], np.random.default_rng(0)
    bleu = translation_measures([RIGHT] * n, "en")["bleu"]
    for turn in range(n):
        texts = [RIGHT, WRONG][:: 1 if rng.random() < 0.6 else -1]
        known = [(text == RIGHT) == helps(turn) for text in texts]
        statistics = np.array([bleu.statistics(turn, text) for text in texts])
        lists.append(TuningList(turn, np.column_stack([[0, -0.2], known, [0, 0]]), statistics))
    weights, statistics = tuned_weights(lists, negative_log_bleu, 0)
    return weights, bleu.score(statistics.sum(axis=0))


def test_a_feature_that_helps_gets_a_weight_and_one_that_never_varies_gets_none():
    weights, bleu = tune(150, lambda turn: True)
    assert weights[0] > 0.2 and weights[1] == 0 and bleu == pytest.approx(100)


def test_reranking_stays_off_if_its_gain_does_not_carry_over_or_dev_is_small():
    assert tune(150, lambda turn: turn % 4 < 2)[0] is None
    assert tune(8, lambda turn: True)[0] is None


def noisy_lists(rng, truth, turns):
    """Errors fall with the system's score plus `truth` · features, and with chance."""
    for turn in range(turns):
        table = rng.normal(size=(6, 3)) * [5, 100, 0.1]
        table = table[np.argsort(-table[:, 0])]
        merit = table @ np.r_[1, truth] + rng.normal(size=6) * 3
        yield TuningList(turn // 5, table, np.argsort(np.argsort(-merit))[:, None].astype(float))


def test_the_weights_are_found_on_any_scale():
    lists = list(noisy_lists(np.random.default_rng(0), [0.04, -30], 1000))
    assert fit_weights(lists, log_errors) == pytest.approx([0.04, -30], rel=0.2)


def test_features_that_are_noise_are_seldom_kept():
    draws = (list(noisy_lists(np.random.default_rng(seed), [0, 0], 150)) for seed in range(20))
    assert sum(tuned_weights(lists, log_errors, 0)[0] is not None for lists in draws) <= 1


@pytest.mark.parametrize(("wins", "losses"), [(5, 0), (8, 0), (30, 10), (30, 22), (10, 30), (0, 0)])
def test_the_paired_test_agrees_with_the_sign_test(wins, losses):
    before = np.ones(300)
    after = before + np.repeat([-1, 1, 0], [wins, losses, 300 - wins - losses])
    expected = wins > losses and binomtest(wins, wins + losses).pvalue < 0.05
    assert is_gain(before, after, range(300), 0) == expected


def test_a_gain_in_one_dialog_of_many_is_none():
    before, after = np.ones(300), np.repeat([0, 1], [10, 290])
    assert is_gain(before, after, np.arange(300) % 30, 0)
    assert not is_gain(before, after, np.arange(300) // 10, 0)
