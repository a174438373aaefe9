import numpy as np
import pytest

from dragoman.arrays import one_hot
from dragoman.ngram import BOS, EOS, Query, Text
from dragoman.registry import build
from dragoman_plugins.lms.kneser_ney import KneserNey
from dragoman_plugins.tokenizers.words import Words
from tests.peers import lmplz, needs_lmplz, write_sentences


@needs_lmplz
@pytest.mark.parametrize(("corpus", "order"), [("sgd", 3), ("bcontrast", 3), ("bcontrast", 5)])
def test_background_perplexity_is_lmplzs(shared_data, tmp_path, corpus, order):
    kenlm = pytest.importorskip("kenlm")
    parts = build("reader", {"name": corpus}).parts(shared_data)
    train, test = (
        [Words()(turn.text) for dialog in parts[part] for turn in dialog.turns]
        for part in ("train", "test")
    )
    arpa = lmplz(write_sentences(tmp_path / "train.txt", train), order, tmp_path / "lm.arpa")
    peer = kenlm.Model(str(arpa))
    theirs = [p for words in test for p, _, oov in peer.full_scores(" ".join(words)) if not oov]

    text = Text.of(train)
    everything = one_hot(np.zeros(len(train), int), 1)
    lm = KneserNey(order).build(text, everything, text.vocabulary.uniform())
    ids = [i for s in test for i in (BOS, *(text.vocabulary.ids.get(w, 0) for w in s), EOS)]
    query = Query.sentences(np.array(ids, np.int32))
    ours = np.log10(lm.members(query)[query.words > 0, 0])

    assert len(ours) == len(theirs)
    assert 10 ** -ours.mean() == pytest.approx(10 ** -np.mean(theirs), rel=1e-4)
