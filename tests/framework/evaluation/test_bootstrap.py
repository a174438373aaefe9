import json

import numpy as np
import pytest

import dragoman
from dragoman.evaluation.bootstrap import RESAMPLES, interval, p_value
from dragoman.evaluation.bounds import CHANGE, SHARE


def means(values, rng):
    return rng.choice(values, (RESAMPLES, len(values))).mean(axis=1)


@pytest.mark.parametrize("dialogs", [2, 3, 5, 10, 40])
def test_intervals_and_tests_keep_their_level_on_few_dialogs(dialogs):
    rng, held, rejected = np.random.default_rng(0), 0, 0
    for _ in range(500):
        logs = rng.normal(0, 0.2, dialogs)
        samples = means(logs, rng)
        low, high = interval(np.expm1(logs.mean()), np.expm1(samples), dialogs, CHANGE)
        assert low > -1
        held += low < 0 < high
        rejected += p_value(logs.mean(), samples, dialogs) < 0.05
    assert 0.9 < held / 500 < 0.98 and rejected / 500 < 0.08


def test_an_interval_that_touches_a_bound_stays_within_it():
    shares = np.array([0.0, 0.0, 0.9])
    low, high = interval(0.3, means(shares, np.random.default_rng(0)), 3, SHARE)
    assert low == 0 and 0.9 < high < 1


def test_dialogs_that_score_alike_give_no_interval():
    assert interval(0.1, means(np.full(9, 0.1), np.random.default_rng(0)), 9, SHARE) is None


def dialog(*texts):
    return {"turns": [{"speaker": "ab"[n % 2], "text": text} for n, text in enumerate(texts)]}


def test_a_run_shows_no_impossible_figure(tmp_path):
    """Three topics with no word in common, so S is 0; and one test dialog."""
    rng = np.random.default_rng(0)
    topics = [[f"{stem}{end}" for end in "bcdfghjk"] for stem in ("zor", "qui", "vam")]
    dialogs = [dialog(*(" ".join(rng.choice(words, 6)) for _ in range(4))) for words in topics * 12]
    overrides = ["k=3", "policy=posterior", f"out={tmp_path}"]
    dragoman.run(overrides, train=dialogs[1:], test=dialogs[:1])
    metrics = json.loads((tmp_path / "metrics.json").read_text())
    assert (metrics["clustering"]["similarity"], metrics["clustering"]["ratio"]) == (0, None)
    [results] = metrics["languages"].values()
    assert results["conditions"]["adapted"]["change"] < 0
    for summary in (*results["conditions"].values(), *results["by_turn"]):
        assert summary["interval"] is None
    assert "% to " not in (tmp_path / "report.html").read_text()
