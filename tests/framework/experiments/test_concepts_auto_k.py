import random

import pytest

import dragoman


@pytest.mark.parametrize("k", [4, 15])
def test_a_run_finds_the_number_of_planted_concepts(k):
    """The number of utterances is the same for both, so no rule of thumb on it can pass."""
    rng = random.Random(0)
    words = [[f"{chr(97 + concept)}word{letter}" for letter in "abcdefgh"] for concept in range(k)]
    texts = [" ".join(rng.sample(words[number % k], 4)) for number in range(180)]
    overrides = ["experiment=concepts", "featurizer=tfidf", "clusterer=spkmeans", "k=auto"]
    assert dragoman.run(overrides, train=texts).metrics["clustering"]["k"] == k
