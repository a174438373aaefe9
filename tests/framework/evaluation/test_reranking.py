import numpy as np
import pytest

from dragoman.data import Hypothesis
from dragoman.evaluation.measures import translation_measures
from dragoman.evaluation.tuning.rerankers import tuned_weights
from dragoman.memory.memory import Match
from dragoman.runtime.reranking import FEATURES, features

RIGHT, WRONG = "one two three four five", "one six seven eight nine"


def test_consensus_and_fuzzy_by_their_formulas():
    hypotheses = [Hypothesis("a b", -1), Hypothesis("a c", -1)]
    matches = [Match("x", "a c", 0.6), Match("y", "a", 0.9), Match("z", None, 1)]
    table = dict(zip(FEATURES, features(hypotheses, matches, None).T[1:], strict=True))
    assert table["consensus"] == pytest.approx([(3 + 1) / 2 / 4] * 2)
    assert table["fuzzy"] == pytest.approx([0.9 / 4, (0.9 + 0.6 + 0.6) / 4])


def tune(n, helps):
    """Lists in which the LM knows the right text, or else misleads in one fold of three."""
    lists, rng = [], np.random.default_rng(0)
    for turn in range(n):
        texts = [RIGHT, WRONG][:: 1 if rng.random() < 0.6 else -1]
        table = np.zeros((2, 1 + len(FEATURES)))
        table[:, 0] = 0, -0.2
        table[:, 1] = [(text == RIGHT) == helps(turn) for text in texts]
        lists.append((texts, table))
    bleu = translation_measures([RIGHT] * n, "en")["bleu"]
    return tuned_weights(lists, np.arange(n), bleu)


def test_a_feature_that_helps_gets_a_weight():
    weights, bleu = tune(150, lambda turn: True)
    assert weights[0] > 0.2 and bleu == pytest.approx(100)


def test_reranking_stays_off_if_its_gain_does_not_carry_over_or_dev_is_small():
    assert tune(150, lambda turn: turn % 3 == 0 or turn % 6 == 1)[0] is None
    assert tune(50, lambda turn: True)[0] is None
