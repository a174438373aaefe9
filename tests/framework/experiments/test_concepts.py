import json
from types import SimpleNamespace

import pytest

import dragoman
from dragoman.cli import main
from tests.samples import PHRASES, phrases, planted, write_jsonl

CONCEPTS = ["experiment=concepts", "featurizer=tfidf", "k=5"]

CONTRASTS = {
    "I am not allergic to penicillin": "Ich bin nicht allergisch gegen Penicillin.",
    "I am allergic to aspirin": "Ich bin allergisch gegen Aspirin.",
    "take three tablets daily": "Nehmen Sie drei Tabletten täglich.",
    "take two tablets weekly": "Nehmen Sie zwei Tabletten wöchentlich.",
    "raise your right arm": "Heben Sie den rechten Arm.",
}


@pytest.mark.parametrize("classifier", ["embedding", "lm", "bag_of_words"])
@pytest.mark.parametrize("clusterer", ["graph", "exchange"])
def test_known_concepts_are_served_and_others_are_not(classifier, clusterer, tmp_path):
    stages = [f"classifier={classifier}", f"clusterer={clusterer}", f"out={tmp_path}"]
    result = dragoman.run([*CONCEPTS, *stages], train=phrases(), test=phrases())
    assert result.metrics["clustering"]["acc"] == result.metrics["classifier"]["accuracy"] == 1
    session = dragoman.load(tmp_path / "model").session()
    for number, (canonical, texts) in enumerate(PHRASES.items()):
        found = session.translate(texts[0].capitalize() + ("?" if canonical.endswith("?") else "."))
        found = found if found.in_scope else session.translate(texts[0])
        assert (found.text, found.route, found.source) == (canonical, "concept", texts[0])
        assert found.concept == found.alternatives[0] == result.clusters[5 * number]["cluster"]
        assert not found.approved
    for text in ["quantum bananas orbit jupiter", "", "🙂"]:
        found = session.translate(text)
        assert (found.text, found.route, found.concept, found.in_scope) == (
            None,
            "none",
            None,
            False,
        )
        assert len(found.alternatives) == (4 if text else 0)


@pytest.mark.parametrize("seen", [False, True])
def test_a_canonical_never_stands_for_a_different_meaning(seen):
    extra = [{"text": text, "translation": de} for text, de in CONTRASTS.items()] * seen
    session = dragoman.run([*CONCEPTS, "coverage=1"], train=phrases() + extra).model.session()
    found = [session.translate(text) for text in CONTRASTS]
    assert [(t.route, t.concept) for t in found] == [("none", None)] * len(CONTRASTS)
    assert sum(t.in_scope for t in found) >= 2  # so it was the check of meaning that refused


def test_a_contrast_goes_to_its_own_concept_or_else_to_mt(tmp_path):
    text = "I am not allergic to penicillin"
    train = phrases() + [{"text": text, "translation": CONTRASTS[text], "label": "not"}] * 3
    (tmp_path / "source.txt").write_text("raise your right arm\n")
    (tmp_path / "lists.txt").write_text("0 ||| Rechten Arm heben. ||| lm= -1 ||| -1\n")
    files = [f"translator.path={tmp_path}/lists.txt", f"translator.source={tmp_path}/source.txt"]
    overrides = [*CONCEPTS, "clusterer=reference", "translator=nbest_file", *files]
    session = dragoman.run(overrides, train=train).model.session()
    assert session.translate(text).text == CONTRASTS[text]
    found = session.translate("raise your right arm")
    assert (found.text, found.route, found.concept) == ("Rechten Arm heben.", "mt", None)


def test_labels_change_nothing_that_is_learned():
    unlabelled = [item | {"label": None} for item in phrases()]
    first, second = (dragoman.run(CONCEPTS, train=train) for train in (phrases(), unlabelled))
    assert first.clusters == second.clusters
    assert first.model.session().translate("fever") == second.model.session().translate("fever")
    assert second.metrics["clustering"]["acc"] is None and 0 < second.score <= 1


def test_outliers_are_set_aside_and_awkward_text_just_works(tmp_path):
    odd = ["quantum bananas orbit jupiter", "", "🙂🙂", "=1+1 \x07" + "blah " * 9000]
    result = dragoman.run(
        [*CONCEPTS, f"out={tmp_path}"], train=phrases() + [{"text": t} for t in odd]
    )
    assert [row["outlier"] for row in result.clusters] == [False] * 25 + [True] * 4
    assert all(0 <= row["cluster"] < result.metrics["clustering"]["k"] for row in result.clusters)
    assert result.model.reviewed(tmp_path / "phrasebook.xlsx").concepts.reviews[0].edits == []


@pytest.mark.parametrize("train", [["hello"], ["hello"] * 9, ["yes", "no"], ["?", "!", "…"]])
def test_tiny_corpora_just_work(train):
    result = dragoman.run(["experiment=concepts", "featurizer=tfidf"], train=train)
    assert result.model.session().translate(train[0]).route == "none"  # there is no canonical
    assert len(result.clusters) == len(train)


@pytest.mark.parametrize("row", ["jsd", "kld", "nbest", "text", "reference"])
def test_the_papers_rows_run_on_a_users_lists(row, tmp_path):
    lines = [
        f"{i} ||| {hypothesis} ||| f= 0 ||| {-rank}\n"
        for i, item in enumerate(phrases())
        for rank, hypothesis in enumerate([item["translation"], f"{item['translation']} Nr {i}"])
        if i  # the first list is empty
    ]
    (tmp_path / "lists.txt").write_text("".join(lines))
    lists = ["translator=nbest_file", f"translator.path={tmp_path}/lists.txt"]
    overrides = ["experiment=concepts_paper", f"+row={row}", "k=5", *lists]
    metrics = dragoman.run(overrides, train=phrases(), test=phrases()).metrics
    assert metrics["clustering"]["agreement"] > 0.85 and metrics["classifier"]["accuracy"] >= 0.8


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        (["experiment=concepts_paper", "clusterer=vmf"], "clusterer=exchange"),
        (["experiment=concepts_paper", "distance=cosine"], "distance=kld"),
        (["experiment=concepts_paper", "classifier=embedding"], "classifier=lm"),
        (["experiment=concepts_paper", "~translator"], "translator=neural"),
        ([*CONCEPTS, "clusterer=exchange", "distance=jsd"], "distance=cosine"),
        ([*CONCEPTS, "k=26"], "more than the 25 training utterances"),
        (["featurizer=nbest_lm"], "featurizer=tfidf"),
    ],
)
def test_what_cannot_work_is_refused_with_what_can(overrides, message):
    with pytest.raises(dragoman.DragomanError, match=message):
        dragoman.run(overrides, train=phrases())


def test_a_table_too_large_for_memory_is_refused(monkeypatch):
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=1000))
    with pytest.raises(dragoman.DragomanError, match="clusterer=spkmeans"):
        dragoman.run([*CONCEPTS, "clusterer=exchange"], train=phrases())


def test_one_folder_holds_concepts_and_dialog_lms(tmp_path, capsys):
    train = write_jsonl(tmp_path / "train.jsonl", phrases())
    assert main(["run", *CONCEPTS, f"corpus.train={train}", f"out={tmp_path}"]) == 0
    dragoman.run(["policy=posterior", f"out={tmp_path}"], train=planted(20))
    assert dragoman.load(tmp_path / "model").session().score("fever")
    capsys.readouterr()
    assert main(["translate", str(tmp_path / "model"), "Where does it hurt?"]) == 0
    assert capsys.readouterr().out == "Wo tut es weh?\n"
    assert main(["translate", str(tmp_path / "model"), "--json", "bananas"]) == 0
    assert json.loads(capsys.readouterr().out)["route"] == "none"


def test_without_labels_one_big_concept_is_not_the_best_on_dev():
    unlabelled = [{"text": phrase["text"]} for phrase in phrases()]
    run = ["experiment=concepts", "featurizer=tfidf", "clusterer=spkmeans"]
    one, five = (dragoman.run([*run, f"k={k}"], train=unlabelled) for k in (1, 5))
    assert one.metrics["dev"]["consistency"] == 1
    assert one.score == 0 and five.score > 0.8
