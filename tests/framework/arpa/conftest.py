import numpy as np
import pytest

import dragoman
from dragoman.arpa.read import read_arpa
from tests.samples import planted


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def train():
    def run(*overrides, **options):
        fixed = ["k=3", "ablation=false", "out=out"]
        result = dragoman.run([*fixed, *overrides], train=planted(30, **options))
        return result, dragoman.load("out/model")

    return run


@pytest.fixture
def kenlm():
    return pytest.importorskip("kenlm", reason="kenlm does not build on Python 3.13 or later")


@pytest.fixture
def sums_in_kenlm(kenlm):
    """The sum over the vocabulary, after each prefix of a sentence."""

    def sums(path, sentence):
        model, state, totals = kenlm.Model(str(path)), kenlm.State(), []
        words = [word for word in read_arpa(path)[0].words if word != "<s>"]
        model.BeginSentenceWrite(state)
        for word in sentence.split():
            totals.append(sum(10 ** model.BaseScore(state, w, kenlm.State()) for w in words))
            model.BaseScore(state, word, following := kenlm.State())
            state = following
        return np.array(totals)

    return sums
