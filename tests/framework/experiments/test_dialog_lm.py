import json
import math
import random

import pytest

import dragoman
from tests.samples import dialog, planted

pytestmark = pytest.mark.usefixtures("nothing_downloaded")


def change(result):
    return result.metrics["conditions"]["adapted"]["change"]


@pytest.mark.parametrize("stage", ["clusterer=spkmeans", "clusterer=vmf", "lm=witten_bell"])
def test_planted_subdomains_are_found_and_help_both_languages(stage):
    train = planted(bilingual=True)
    result = dragoman.run(["policy=posterior", "k=3", stage], train=train)
    assert [row["id"] for row in result.clusters] == [d["id"] for d in train]
    pairs = {(d["label"], row["cluster"]) for d, row in zip(train, result.clusters, strict=True)}
    assert len(pairs) == 3
    for language in result.metrics["languages"].values():
        assert language["conditions"]["adapted"]["change"] < -0.08
        assert language["spoken"]["adapted"]["tokens"] < language["conditions"]["adapted"]["tokens"]


def test_the_reported_perplexity_is_the_stored_sessions(tmp_path):
    test = planted(6, seed=1)
    test[0]["turns"][1]["text"] += " zyzzyva"
    result = dragoman.run([f"out={tmp_path}"], train=planted(), test=test)
    model, scores = dragoman.load(tmp_path / "model"), []
    for turns in (d["turns"] for d in test):
        session = model.session()
        for turn in turns:
            scores += [score.log10_prob for score in session.score(**turn) if not score.oov]
            session.observe(**turn)
    adapted = json.loads((tmp_path / "metrics.json").read_text())["conditions"]["adapted"]
    assert adapted["perplexity"] == pytest.approx(10 ** (-sum(scores) / len(scores)))
    assert (adapted["tokens"], adapted["oov"]) == (len(scores), 1)
    assert result.score == result.metrics["dev"]["perplexity"]


def test_test_data_and_given_dev_data_are_not_trained_on():
    dev = [*planted(5, seed=2), dialog("quokka")]
    results = [
        dragoman.run(train=planted(), dev=dev, test=test)
        for test in (planted(5, seed=3), [dialog("zyzzyva fever", "ticket")])
    ]
    first, second = (result.model.session().next_words("the") for result in results)
    assert first == second and results[0].score == results[1].score
    assert not {"quokka", "zyzzyva"} & second.keys()


def test_held_out_dev_dialogs_go_back_in_and_test_dialogs_do_not():
    result = dragoman.run(train=[dialog(f"hello word{i}", "bye") for i in range(20)])
    assert result.metrics["dialogs"] == {"train": 18, "dev": 2, "test": 2}
    assert sum(word.startswith("word") for word in result.model.session().next_words()) == 18


def test_the_same_seed_gives_the_same_model(tmp_path):
    for name, seed in [("a", 1), ("b", 1), ("c", 2)]:
        dragoman.run([f"out={tmp_path / name}", f"seed={seed}"], train=planted())
    # The manifest names the arrays' folder by the hash of its content.
    a, b, c = (json.loads((tmp_path / name / "model/manifest.json").read_text()) for name in "abc")
    assert a == b and a["arrays"] != c["arrays"]


def test_it_falls_back_to_the_background_where_clusters_tell_nothing():
    rng = random.Random(0)
    words = [f"w{i}" for i in range(200)]
    noise = [dialog(*(" ".join(rng.choices(words, k=5)) for _ in range(4))) for _ in range(150)]
    assert change(dragoman.run(["policy=posterior", "k=20"], train=noise)) < 0.005


def test_the_papers_preset_reports_its_four_conditions():
    overrides = ["experiment=dialog_lm_paper", "k=3", "featurizer.min_terms=12"]
    result = dragoman.run([*overrides, "featurizer.max_df=0.5"], train=planted(90))
    perplexity = {name: c["perplexity"] for name, c in result.metrics["conditions"].items()}
    assert perplexity["cheating"] < perplexity["adapted"] < perplexity["baseline"]
    assert perplexity["adapted"] < perplexity["prior"]
    clustering, convergence = result.metrics["clustering"], result.metrics["convergence"]
    assert clustering["coherence"] > 0.7 and clustering["similarity"] == pytest.approx(0, abs=1e-3)
    assert clustering["set_aside"] == sum(row["outlier"] for row in result.clusters) > 0
    assert convergence["cosine"] > 0.95 and 1 <= convergence["zero_turns"] < 2


AWKWARD = {
    "one dialog": [dialog("hello")],
    "two dialogs": [dialog("hello"), dialog("goodbye", "...")],
    "three dialogs": [dialog("a b"), dialog("b c"), dialog("c d", "e")],
    "identical": [dialog("fever fever fever", "fever")] * 12,
    "stop words": [dialog("the and of", "it is"), dialog("is it", "of the")] * 6,
    "markers": [dialog("<s> a </s> <unk>", "</s> b"), dialog("<s>", "b <s>")] * 4,
    "no words": [dialog("?!", "…")] * 5,
}


@pytest.mark.parametrize("train", AWKWARD.values(), ids=AWKWARD)
@pytest.mark.parametrize(
    "overrides", [[], ["experiment=dialog_lm_paper", "k=1"], ["tokenizer=whitespace", "lm.order=6"]]
)
def test_awkward_corpora_just_work(train, overrides, tmp_path):
    result = dragoman.run([*overrides, f"out={tmp_path}"], train=train)
    session = dragoman.load(tmp_path / "model").session()
    session.observe("<s> fever </s>")
    assert sum(session.next_words("</s>").values()) == pytest.approx(1, abs=1e-6)
    assert all(math.isfinite(score.log10_prob) for score in session.score("<s> b </s> new"))
    assert len(result.clusters) == len(train)
    assert "NaN" not in (tmp_path / "metrics.json").read_text()


def test_k_may_be_as_large_as_the_training_file():
    assert dragoman.run(["k=10"], train=planted(10)).metrics["clustering"]["k"] == 9


@pytest.mark.slow
def test_bcontrast_gains_from_clusters_alone(shared_data):
    overrides = ["corpus=bcontrast", f"corpus.root={shared_data}", "policy=posterior", "k=30"]
    languages = dragoman.run([*overrides, "lang=de"]).metrics["languages"]
    assert list(languages) == ["de", "en"]
    assert all(side["conditions"]["adapted"]["change"] < -0.04 for side in languages.values())


@pytest.mark.parametrize("policy", ["mixture", "posterior"])
def test_the_dev_perplexity_is_that_of_sessions_on_the_dev_dialogs(policy):
    dev = [*planted(6, seed=1), dialog("zyzzyva fever", "zyzzyva")]
    result = dragoman.run(
        [f"policy={policy}", "ablation=false"], train=planted(), dev=dev, test=dev
    )
    assert result.score == pytest.approx(result.metrics["conditions"]["adapted"]["perplexity"])
