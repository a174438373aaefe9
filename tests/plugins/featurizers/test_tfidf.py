import json
import subprocess
import sys

import numpy as np
import pytest

from dragoman.interfaces import Context, TermEncoder
from dragoman.stored.packing import Packer
from dragoman_plugins.featurizers.tfidf import Tfidf
from dragoman_plugins.tokenizers.words import Words

TEXTS = ["The doctor's knees, the knee!", "A doctor isn't coughing", "It is"]


def fit(texts, **options):
    paper = {"min_df": 0.002, "max_df": 0.15, "stop_words": True}
    return Tfidf(**paper | options).fit(texts, Context(0, "en", Words()))


def test_weights():
    encoder = fit(TEXTS)
    rows = encoder.encode(TEXTS)
    assert isinstance(encoder, TermEncoder)
    assert encoder.terms == ["cough", "doctor", "knee"]
    assert (rows.format, rows.dtype) == ("csr", np.float32)
    expected = np.array([[0, 1, 2], [1, 1, 0], [0, 0, 0]]) * np.log([4 / 1, 4 / 2, 4 / 1])
    np.testing.assert_allclose(rows.toarray(), expected, rtol=1e-6)


def test_turns_add_up_to_their_dialog():
    encoder = fit(TEXTS)
    whole = encoder.encode([" ".join(TEXTS)]).toarray()[0]
    np.testing.assert_allclose(encoder.encode(TEXTS).sum(axis=0), whole, rtol=1e-6)


def test_new_words_reach_known_stems():
    assert fit(TEXTS).encode(["coughed zebras"]).indices.tolist() == [0]


def test_limits_are_inclusive():
    spans = {"ant": range(6), "bee": range(7), "cat": range(42, 100), "dog": range(59)}
    texts = [" ".join(word for word in spans if i in spans[word]) for i in range(100)]
    assert fit(texts, min_df=0.07, max_df=0.58).terms == ["bee", "cat"]


def test_limits_spare_a_repetitive_corpus():
    texts = ["knee", "cough"] * 500 + ["zebra"]
    assert fit(texts).terms == ["cough", "knee"]


def test_limits_spare_a_corpus_of_rare_terms():
    assert len(fit([f"x{i}" for i in range(1000)]).terms) == 1000


@pytest.mark.parametrize("texts", [[], [""], ["it is", "the"]])
def test_empty_vocabulary(texts):
    encoder = fit(texts)
    assert encoder.encode(["knee", "the"]).toarray().tolist() == [[0], [0]]
    assert encoder.encode([]).shape == (0, 1)


@pytest.mark.parametrize(("least", "mask"), [(0, [1, 1, 0]), (2, [1, 1, 0]), (3, [1, 0, 0])])
def test_clusterable_counts_remaining_tokens(least, mask):
    assert fit(TEXTS, min_terms=least).clusterable(TEXTS).tolist() == mask


def test_a_stored_encoder_needs_no_stemmer_for_training_words(tmp_path):
    encoder, packer = fit(TEXTS), Packer(lambda name, array: np.save(tmp_path / name, array))
    stored = json.dumps([packer.pack(encoder), packer.objects])
    script = f"""
import json, numpy, sys
import dragoman_plugins.featurizers, dragoman_plugins.tokenizers
from dragoman.stored.packing import unpack
encoder = unpack(*json.load(sys.stdin), lambda name: numpy.load(sys.argv[1] + "/" + name))
print(encoder.encode({TEXTS}).toarray().tolist())
assert "nltk" not in sys.modules
"""
    output = subprocess.check_output(
        [sys.executable, "-c", script, tmp_path], input=stored, text=True
    )
    assert json.loads(output) == encoder.encode(TEXTS).toarray().tolist()


@pytest.mark.parametrize("options", [{"min_df": 0.5}, {"max_df": 2}, {"min_terms": -1}])
def test_bad_options(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        Tfidf(**{"max_df": 0.15} | options)


def test_by_default_stop_words_count_in_utterances_and_not_in_dialogs():
    short, long = ["where is the fever", "a cough"], ["where is the fever " * 9, "a cough " * 20]
    found = [Tfidf().fit(texts, Context(0, "en", Words())).terms for texts in (short, long)]
    assert found == [["a", "cough", "fever", "is", "the", "where"], ["cough", "fever"]]


def test_a_word_is_known_in_any_form():
    shares = fit(TEXTS).known_share(["the doctors", "knee Peru", "Peru", ""])
    assert shares == pytest.approx([1, 0.5, 0, 1])
