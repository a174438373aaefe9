from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics.pairwise import cosine_similarity

from dragoman.arrays import dense, unit_rows
from dragoman.interfaces import Context, Examples
from dragoman.stored import store
from dragoman_plugins.classifiers.embedding import NearestMembers
from dragoman_plugins.featurizers.tfidf import Tfidf
from dragoman_plugins.tokenizers.words import Words

TEXTS = ["my head hurts", "a table tonight", "my knee hurts badly", "reserve a table", "cold water"]
QUERIES = ["my head hurts badly", "a table and water", "", "zebra"]


@pytest.fixture
def examples():
    encoder = Tfidf().fit(TEXTS, Context(0, "en", Words()))
    vectors = unit_rows(encoder.encode(TEXTS))
    return Examples(TEXTS, np.array([3, 0, 3, 0, 2]), 5, vectors, encoder, Words(), None)


def test_scores_blend_the_mean_and_the_nearest_example(examples):
    queries, members = dense(examples.encoder.encode(QUERIES)), dense(examples.vectors)
    expected = np.full((4, 5), -1.0)
    for concept in 0, 2, 3:
        own = members[examples.concepts == concept]
        central = cosine_similarity(queries, own.mean(axis=0, keepdims=True))[:, 0]
        expected[:, concept] = 0.3 * central + 0.7 * cosine_similarity(queries, own).max(axis=1)
    for form in examples, replace(examples, vectors=members):
        scores = NearestMembers(0.3, shrinkage=None).fit(form).scores(QUERIES)
        assert scores == pytest.approx(expected, abs=1e-6)


def test_it_learns_from_a_merge_what_makes_no_difference():
    """The first two axes are topics, and the others are two styles of phrasing."""

    class Axes:
        def encode(self, texts):
            return unit_rows(np.array([[*map(float, text.split())] for text in texts]))

    def nearest(concepts, **options):
        examples = Examples(texts, np.array(concepts), 3, Axes().encode(texts), Axes(), None, None)
        return NearestMembers(**options).fit(examples).scores(["1 0 0 2"]).argmax()

    texts = ["1 0 2 0", "0 1 2 0", "0 1 0 2"]
    assert nearest([0, 1, 2], shrinkage=0.1) == 2
    assert nearest([0, 1, 1], shrinkage=None) == 1
    assert nearest([0, 1, 1], shrinkage=0.1) == 0


def test_no_texts_and_no_examples(examples):
    assert NearestMembers().fit(examples).scores([]).shape == (0, 5)
    ranker = NearestMembers().fit(examples.where(np.zeros(5, bool)))
    assert ranker.scores(["head"]).tolist() == [[-1] * 5]


def test_a_stored_ranker_scores_the_same(examples, tmp_path):
    ranker = NearestMembers().fit(examples)
    store.save(ranker, {}, tmp_path / "model")
    assert np.array_equal(store.load(tmp_path / "model").scores(QUERIES), ranker.scores(QUERIES))


def test_a_weight_out_of_range_is_refused():
    with pytest.raises(ValueError, match="mean_weight"):
        NearestMembers(1.5)
