import random
import subprocess
import sys

import numpy as np
import pytest

import dragoman
from dragoman_plugins.policies.recurrent import Recurrent
from dragoman_plugins.policies.recurrent.lstm import Lstm

pytestmark = pytest.mark.slow  # they need models

torch = pytest.importorskip("torch")

ANSWERS = {"red": "stop", "green": "go", "amber": "wait"}


def dialogs(n, seed):
    """The last word follows from the first turn's colour, and is beyond any n-gram's reach."""
    colours = random.Random(seed).choices(list(ANSWERS), k=n)
    texts = ([f"it is {c}", f"so now you must {ANSWERS[c]}"] for c in colours)
    return [{"turns": [{"text": text} for text in each]} for each in texts]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    out = tmp_path_factory.mktemp("recurrent")
    options = ["policy=recurrent", "policy.size=32", "policy.passes=80", "policy.dropout=0"]
    parts = {"train": dialogs(200, 0), "dev": dialogs(40, 1), "test": dialogs(9, 2)}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("dragoman.adaptation.training.TUNING_WORDS", 0)  # so that it trains once
        dragoman.run([*options, "k=1", "ablation=false", f"out={out}"], **parts)
    return out / "model"


def test_it_predicts_from_an_earlier_turn_and_sums_to_one(folder):
    model = dragoman.load(folder)
    for colour, answer in ANSWERS.items():
        session = model.session()
        session.observe(f"it is {colour}")
        words = session.next_words("so now you must")
        assert words[answer] > 0.7 and sum(words.values()) == pytest.approx(1)


def test_texts_that_share_their_start_score_as_they_do_alone(folder):
    session = dragoman.load(folder).session()
    session.observe("it is red quokka")
    turns = [text.split() for text in ["so now you must go", "so now", "", "so quokka you must"]]
    together = session.scorer().totals(turns)[0]
    assert together == pytest.approx([session.scorer().totals([t])[0][0] for t in turns], abs=1e-4)


def test_a_session_does_not_import_pytorch(folder):
    code = f"""
import sys, dragoman
session = dragoman.load({str(folder)!r}).session()
session.observe("it is red")
session.rescore([("so now", 0), ("so how", 0)])
assert "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_steps_are_pytorchs():
    torch.manual_seed(0)
    theirs, words = torch.nn.LSTM(4, 4).requires_grad_(False), torch.randn(5, 4)
    weights = [w.numpy() for w in (theirs.weight_ih_l0.T, theirs.weight_hh_l0.T)]
    bias = (theirs.bias_ih_l0 + theirs.bias_hh_l0).numpy()
    ours = Lstm(words.numpy(), np.zeros(5), roles := np.full((1, 4), 0.3, "f4"), *weights, bias)
    state, inputs = np.zeros((1, 8), "f4"), [3, 0, 4]
    for word in inputs:
        state = ours.step(state, np.array([word]), ours.role_input(np.ones(1)))
    expected = theirs(words[inputs] + torch.tensor(roles))[0][-1] @ words.T
    assert ours.logits(state)[0] == pytest.approx(expected.numpy(), abs=1e-5)


@pytest.mark.parametrize("options", [{"size": 0}, {"dropout": 1}])
def test_bad_options(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        Recurrent(**options)
