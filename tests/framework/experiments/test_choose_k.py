import random

import pytest

import dragoman
from dragoman.adaptation import training
from tests.samples import dialog


def on_topics(topics, n, turns=3):
    """Each dialog draws on one topic's six words, which no other topic has."""
    rng = random.Random(0)
    words = [[f"t{topic}w{i}" for i in range(6)] for topic in range(topics)]
    return [
        dialog(*(" ".join(rng.choices(words[number % topics], k=5)) for _ in range(turns)))
        for number in range(n)
    ]


# The search starts from 8 for this many dialogs, so it has to halve, to stay and to double.
@pytest.mark.parametrize("topics", [2, 4, 8, 16])
def test_auto_finds_the_number_of_planted_topics(topics):
    # A unigram, since any word of context would give the topic away.
    result = dragoman.run(["policy=static", "lm.order=1"], train=on_topics(topics, 240))
    assert result.metrics["clustering"]["k"] == topics


def test_short_dialogs_get_a_larger_fold_and_not_more_folds(monkeypatch):
    monkeypatch.setattr(training, "TUNING_WORDS", 6 * 70)
    monkeypatch.setattr(training, "MAX_HELD_OUT", 10)
    sizes = []
    monkeypatch.setattr(
        "dragoman_plugins.policies.static.Static.tune",
        lambda self, folds: sizes.extend(len(fold.held_out) for fold in folds),
    )
    dialogs = on_topics(2, 420, turns=1)
    dragoman.run(
        ["policy=static", "k=2"], train=dialogs[20:], dev=dialogs[:10], test=dialogs[10:20]
    )
    assert sizes == [10, 60]
