"""Learning from the n-best lists that a corpus's turns carry."""

import json
import math
import subprocess
import sys

import jiwer
import pytest

import dragoman
from dragoman import DragomanError
from dragoman.interfaces import Weights
from dragoman.runtime.session import Session
from tests.lists import calls
from tests.samples import write_jsonl

QUICK = ["experiment=speech", "~translator", "policy=speaker", "k=2", "compare=none"]
QUICK += ["cheating=false"]
PARTS = {"train": (60, 0), "dev": (20, 1), "test": (20, 2)}


def run(*overrides, scale=float, **sizes):
    parts = {k: calls(sizes.get(k, n), seed, scale) for k, (n, seed) in PARTS.items()}
    return dragoman.run([*QUICK, *overrides], **parts)


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    return run(f"out={tmp_path_factory.mktemp('lists')}")


@pytest.fixture(scope="module")
def model(result):
    return dragoman.load(result.files[0])


def played(model, dialogs):
    """The references, the recogniser's firsts, and what live sessions make of the lists."""
    rows = []
    for dialog in dialogs:
        session = model.session()
        for turn in dialog["turns"]:
            text = turn["text"]
            if "nbest" in turn:
                text = session.rescore(turn["nbest"], turn["speaker"], turn["lang"])[0].text
                rows.append((turn["text"], turn["nbest"][0]["text"], text))
            session.observe(text, turn["speaker"], turn["lang"])
    return [list(column) for column in zip(*rows, strict=True)]


def test_the_reported_rates_are_those_of_live_sessions_on_the_stored_model(result, model):
    said, first, chosen = played(model, calls(*PARTS["test"]))
    conditions = result.metrics["conditions"]
    assert conditions["none"]["wer"] == pytest.approx(jiwer.wer(said, first))
    assert conditions["adapted"]["wer"] == pytest.approx(jiwer.wer(said, chosen))
    assert conditions["adapted"]["wer"] < 0.3 * conditions["none"]["wer"]
    assert result.metrics["turns"] == len(said) and result.metrics["used"]["adapted"]["rescorer"]


def test_the_parts_add_up_from_the_recogniser_to_the_adapted_system(result):
    parts, conditions = result.metrics["parts"], result.metrics["conditions"]
    assert list(parts) == ["recogniser", "background LM", "rescorer", "corrections", "dialog"]
    changes = sum(row.get("change", 0) for row in parts.values())
    assert changes == pytest.approx(conditions["adapted"]["wer"] - conditions["none"]["wer"])
    assert parts["corrections"]["change"] < 0 and parts["corrections"]["wer_p"] < 0.05
    assert parts["dialog"]["wer_p"] == conditions["adapted"]["wer_p"]


def test_a_correction_mends_a_word_but_never_a_number_or_a_negation(model):
    said, _, chosen = played(model, calls(30, 3))
    found = dict(zip(said, chosen, strict=True))
    assert found["thank you nurse"] == "thank you nurse"
    assert "two" not in found["i take two tablets"] and "not" not in found["it does not hurt"]


def test_a_correction_keeps_the_case_and_marks_of_the_list(model):
    session = model.session()
    session.observe("please wait here", "nurse")
    ranked = session.rescore([("Thank you, purse?", -2), ("Thank you, purse, uh?", -3)], "patient")
    assert [h.text for h in ranked][:2] == ["Thank you, nurse?", "Thank you, purse?"]
    assert [h.score for h in ranked] == sorted((h.score for h in ranked), reverse=True)


@pytest.mark.parametrize("before", [[], ["please wait here"], ["Where did you last see your bag?"]])
@pytest.mark.parametrize(
    "texts",
    [
        ["somebody stole my purse", "somebody stole my", "somebody stole my nurse uh"],
        ["the window pane is cracked", "the window is cracked"],
        ["we play chess on sundays"],
    ],
)
def test_speech_from_outside_the_domain_stays_as_it_was_heard(model, before, texts):
    session = model.session()
    for text in before:
        session.observe(text, "nurse")
    assert session.rescore([(t, -2.0 - n) for n, t in enumerate(texts)])[0].text == texts[0]


@pytest.mark.parametrize(
    "scale",
    [lambda s: 1000 * s - 7e5, lambda s: s / 1000, lambda s: math.exp(s - 3), lambda s: -40 * s],
    ids=["large", "small", "probabilities", "costs"],
)
def test_scores_on_any_scale_give_the_same_rates(result, scale):
    scaled = run("ablation=false", scale=scale).metrics["conditions"]
    for name in "none", "adapted":
        assert scaled[name]["wer"] == pytest.approx(result.metrics["conditions"][name]["wer"])


def test_with_too_few_lists_the_recogniser_is_left_alone():
    result = run("k=1", train=1, dev=1)
    conditions = result.metrics["conditions"]
    assert conditions["adapted"]["wer"] == conditions["none"]["wer"]
    ranked = result.model.session().rescore([("chess pane", -1.0), ("chest pain", -1.05)])
    assert ranked[0].text == "chess pane" and not ranked.lm_used


def test_odd_lists_train_and_rescore():
    parts = {part: calls(*size) for part, size in PARTS.items()}
    for dialogs in parts.values():
        dialogs[0]["turns"][1]["nbest"] = []
        dialogs[1]["turns"][1]["nbest"] = [{"text": "", "score": -1}]
        dialogs[2]["turns"][1]["nbest"] *= 3
        dialogs[3]["turns"][1]["text"] = ""
        dialogs[4]["turns"][1]["nbest"][-1]["score"] = -1e300
    result = dragoman.run([*QUICK, "ablation=false"], **parts)
    assert result.metrics["turns"] == 4 * len(parts["test"])
    assert result.metrics["conditions"]["adapted"]["wer"] < 0.15
    session = result.model.session()
    assert session.rescore([]) == [] and [h.text for h in session.rescore([("", 0)])] == [""]
    ranked = session.rescore([("i have back pain", -2)] * 2 + [("", -1e300)])
    assert [h.text for h in ranked] == ["i have back pain", ""]


def test_no_reference_of_a_listed_turn_enters_the_history(monkeypatch):
    test, observed, observe = calls(5, 2), [], Session.observe
    for turn in (turn for dialog in test for turn in dialog["turns"] if "nbest" in turn):
        turn["text"] = "secret"
    monkeypatch.setattr(Session, "observe", lambda *a: observed.append(a[1]) or observe(*a))
    dragoman.run([*QUICK, "workers=1"], train=calls(20, 0), dev=calls(9, 1), test=test)
    assert "i have chest pain" in observed and "secret" not in observed


def test_no_recogniser_is_loaded(tmp_path):
    path = write_jsonl(tmp_path / "calls.jsonl", calls(30, 0))
    code = f"""
import sys, dragoman
dragoman.run({[*QUICK, f"corpus.train={path}", f"out={tmp_path}/out"]!r})
assert not {{"ctranslate2", "onnxruntime", "piper", "torch"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", code], check=True)
    assert json.loads((tmp_path / "out/metrics.json").read_text())["lists"]


def test_a_test_set_without_lists_is_refused():
    test = [{"turns": [{"text": "i have back pain"}]}]
    with pytest.raises(DragomanError, match="no test turn has"):
        dragoman.run(QUICK, train=calls(9, 0), test=test)


def moses(dialogs, lang, path):
    """Move a language's lists to a Moses file."""
    turns = [turn for dialog in dialogs for turn in dialog["turns"] if turn["lang"] == lang]
    lists = [turn.get("nbest") or [{"text": turn["text"], "score": 0}] for turn in turns]
    rows = ((n, h["text"], h["score"]) for n, found in enumerate(lists) for h in found)
    lines = (f"{n} ||| {text} ||| f= 0 ||| {score}\n" for n, text, score in rows)
    path.write_text("".join(lines))


def test_each_languages_weights_stay_in_the_model(tmp_path):
    both = {k: calls(n, seed) + calls(n, seed, lang="de") for k, (n, seed) in PARTS.items()}
    assert set(dragoman.run(QUICK, **both).model.speech.lists) == {"en", "de"}

    for lang, part in [(lang, part) for lang in ("en", "de") for part in ("dev", "test")]:
        moses(both[part], lang, tmp_path / f"{part}.{lang}")
    for turn in (turn for dialogs in both.values() for d in dialogs for turn in d["turns"]):
        turn.pop("nbest", None)

    def train(lang, **changed):
        files = [f"lists.{part}={tmp_path}/{part}.{lang}" for part in ("dev", "test")]
        overrides = [*QUICK, *files, f"lang={lang}", f"out={tmp_path}/out", "ablation=false"]
        notes = dragoman.run(overrides, **both | changed).notes
        return dragoman.load(tmp_path / "out/model"), " ".join(notes)

    english = train("en")[0].speech.lists["en"]
    model, notes = train("de")
    assert english.rescorer and english.weights != Weights() and "not all kept" not in notes
    assert model.speech.lists["en"].rescorer and model.speech.lists["en"].weights == english.weights
    for lang in "en", "de":
        ranked = model.session().rescore(
            [("i have chess pane", -2), ("i have chest pain", -3)], lang=lang
        )
        assert ranked[0].text == "i have chest pain" and ranked.lm_used

    # A rescorer holds the corpus's words, and someone may have been erased from it.
    model, notes = train("de", train=both["train"][1:])
    assert model.speech.lists["en"].rescorer is None and "'en' was not all kept" in notes
    assert model.speech.lists["en"].weights == english.weights


def test_an_interpreter_learns_from_the_lists_too():
    parts = {part: calls(*size) for part, size in PARTS.items()}
    for turn in (turn for dialogs in parts.values() for d in dialogs for turn in d["turns"]):
        turn["translation"] = turn["text"][::-1]
    overrides = ["experiment=interpreter", "~translator", "translation_lang=de", "policy=speaker"]
    overrides += ["k=2", "concepts.k=5", "ablation=false"]
    result = dragoman.run(overrides, **parts)
    said, _, chosen = played(result.model, parts["test"])
    rates = result.metrics["recognition"]["en"]
    assert rates["adapted"]["wer"] == pytest.approx(jiwer.wer(said, chosen))
    assert rates["adapted"]["wer"] < 0.3 * rates["alone"]["wer"]
