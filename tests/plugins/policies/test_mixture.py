import math
import random

import numpy as np
import pytest

import dragoman
from dragoman.arrays import softmax
from dragoman_plugins.policies.gating.network import MixtureLoss, train
from tests.samples import dialog, planted

SCRIPT = ["good morning", "what is your name", "my name is {}", "thank you {}", "take a seat"]


def scripted(n, seed, speakers=lambda number: ("clerk", "guest")):
    """The turns come in a fixed order, and each dialog has a name of its own, said twice."""
    rng = random.Random(seed)
    dialogs = []
    for number in range(n):
        name, cast = f"name{rng.randrange(10**6)}", speakers(f"{seed}-{number}")
        turns = [{"text": t.format(name), "speaker": cast[i % 2]} for i, t in enumerate(SCRIPT)]
        dialogs.append({"turns": turns})
    return dialogs


def adapted(*overrides, **data):
    return dragoman.run(["ablation=false", *overrides], **data).metrics["conditions"]["adapted"]


@pytest.mark.parametrize(
    "speakers",
    [lambda n: ("clerk", "guest"), lambda n: (None, None), lambda n: (f"a{n}", f"b{n}")],
    ids=["roles", "no speakers", "names that never recur"],
)
def test_roles_are_found_however_speakers_are_named(speakers):
    found = adapted(
        "policy=speaker", train=scripted(40, 0, speakers), test=scripted(9, 1, speakers)
    )
    assert found["change"] < -0.1


def test_turn_clusters_learn_what_comes_next():
    model = dragoman.run(["policy=turns"], train=scripted(60, 0)).model
    session = model.session()
    for text, following in [("good morning", "what"), ("what is your name", "my")]:
        session.observe(text)
        assert session.next_words()[following] > 0.7


def test_the_cache_lets_in_a_name_that_training_never_saw():
    result = dragoman.run(["policy=cache"], train=scripted(60, 0), test=scripted(9, 1))
    assert result.metrics["conditions"]["adapted"]["oov_recovered"] == 0.5
    session = result.model.session()
    assert "zyzzyva" not in session.next_words("thank you")
    for text in SCRIPT[:3]:
        session.observe(text.format("zyzzyva"))
    assert session.next_words("thank you")["zyzzyva"] > 0.3
    assert [score.oov for score in session.score("thank you zyzzyva")] == [0, 0, 1, 0]


def test_the_state_stays_bounded_and_normalised_in_a_long_dialog():
    session = dragoman.run(["policy.parts.cache.size=50"], train=planted(20)).model.session()
    for number in range(300):
        session.observe(f"the fever word{number}")
    assert len(session.states["en"][-1].tokens) == 50
    following = session.next_words("the " * 200)
    assert math.fsum(following.values()) == pytest.approx(1, abs=1e-6)
    assert "word299" in following and "word0" not in following
    assert math.isfinite(session.score("word0")[0].log10_prob)


def test_parts_can_be_added_and_left_out_and_each_is_ablated():
    overrides = [
        "+policy.parts.near.name=posterior",
        "policy.parts.turns=null",
        "~policy.parts.speaker",
    ]
    result = dragoman.run([*overrides, "policy.parts.likelihood=null", "k=3"], train=planted())
    ablation = result.metrics["languages"]["en"]["ablation"]
    assert ablation.keys() == {"constant weights", "without cache", "without near"}
    whole = result.metrics["conditions"]["adapted"]
    assert whole["interval"][0] < whole["change"] < whole["interval"][1] < 0
    assert whole["change"] < ablation["without near"]["change"] < 0
    assert ablation["without near"]["tokens"] == whole["tokens"]


def test_it_is_no_worse_than_the_background_on_noise():
    rng = random.Random(0)
    words = [f"w{i}" for i in range(200)]
    noise = [dialog(*(" ".join(rng.choices(words, k=5)) for _ in range(4))) for _ in range(150)]
    assert adapted(train=noise)["change"] < 0.005


@pytest.mark.parametrize(
    "stage",
    ["clusterer=exchange", "clusterer=vmf", "clusterer=graph", "lm=witten_bell", "lm.order=1"],
)
def test_the_configured_stages_serve_every_part(stage):
    assert adapted(stage, "k=3", train=planted(45))["change"] < -0.1


def test_the_papers_open_questions_are_rows_of_the_report():
    result = dragoman.run(["compare=open_questions", "policy=static", "k=3"], train=planted())
    for name in ("clusters", "soft", "coclusters"):
        assert result.metrics["conditions"][name]["change"] < -0.08


def test_the_gate_learns_which_expert_suits_which_context():
    rng = np.random.default_rng(0)
    signals = rng.normal(size=(4000, 3)).astype(np.float32)
    likelihoods = np.where((signals[:, :1] * signals[:, 1:2] > 0) == [True, False], 0.9, 0.1)
    network = train(
        signals, MixtureLoss(likelihoods.astype("f4")), np.zeros(2), np.arange(4000), 0, 32, 10**5
    )
    weights = softmax(network.logits(np.array([[1, 1, 0], [-1, -1, 0], [1, -1, 0], [-1, 1, 0]])))
    np.testing.assert_allclose(weights[:, 0], [1, 1, 0, 0], atol=0.05)
