"""Third parties' stages and features: what they can do to a turn, and what they cannot."""

import json
from dataclasses import dataclass, replace

import pytest

import dragoman
from dragoman import hookimpl
from dragoman.data import Hypothesis
from dragoman.errors import DragomanError
from dragoman.registry import plugins_in
from dragoman.runtime.engines import DEFAULT_FEATURES, DEFAULT_STAGES, speech_config
from dragoman.runtime.model import Model
from dragoman.stored import Stored
from tests.samples import planted
from tests.third_party import installed

DOSE, GERMAN = "Take 2 tablets.", "Nehmen Sie 2 Tabletten."
SMALL = ["policy=static", "k=2", "lm.order=2", "ablation=false"]


@dataclass
class Dictionary:
    """Knows one sentence."""

    def nbest(self, texts, source, target, n):
        return [[Hypothesis(GERMAN, 0.0)] if text == DOSE else [] for text in texts]


@dataclass
class Edit:
    """Replaces a string in the text, or in the translation."""

    old: str = "um, "
    new: str = ""
    side: str = "text"

    def __call__(self, turn, context):
        text = getattr(turn, self.side)
        return replace(turn, **{self.side: text and text.replace(self.old, self.new)})


@dataclass
class Broken:
    """Raises."""

    def __call__(self, turn, context):
        raise KeyError("oops")


@dataclass
class Counted(Stored, tag="tests.counted"):
    dialogs: int

    def __call__(self, turn, context):
        return replace(turn, problem=f"{self.dialogs} dialogs")


@dataclass
class Counting:
    """Learns how many dialogs there were."""

    def fit(self, corpus):
        return Counted(len(corpus.train))

    def __call__(self, turn, context):
        return turn


@dataclass
class Marked:
    """Counts a word."""

    word: str = "zz"

    def __call__(self, nbest):
        return [h.text.split().count(self.word) for h in nbest.hypotheses]


class Hooks:
    @hookimpl
    def register_translator(self, register):
        register("dictionary", Dictionary)

    @hookimpl
    def register_stage(self, register):
        register("edit", Edit)
        register("broken", Broken)
        register("counting", Counting)

    @hookimpl
    def register_feature(self, register):
        register("marked", Marked)


@pytest.fixture(scope="module")
def model():
    config = {"translator": {"name": "dictionary"}, "verifier": {"name": "rules", "encoder": None}}
    with installed(Hooks()):
        yield Model(["en", "de"], {"dialog_lm": config})


def translate(model, text, stages, **edit):
    options = [f"stage.edit.{key}='{value}'" for key, value in edit.items()]
    return model.using([f"pipeline.stages=[{stages}]", *options]).session().translate(text)


def test_a_model_with_no_lists_of_its_own_has_the_configs(model):
    config = speech_config()
    assert tuple(config["pipeline"]["stages"]) == DEFAULT_STAGES
    assert tuple(config["reranker"]["features"]) == DEFAULT_FEATURES


def test_a_stage_works_where_it_is_listed(model):
    result = translate(model, "Take um, 2 tablets.", "recognize,edit,mt")
    assert (result.text, result.stage, list(result.timings)) == (GERMAN, "mt", ["edit", "mt"])
    assert translate(model, "Take um, 2 tablets.", "edit,recognize,mt").text is None
    assert translate(model, DOSE, "recognize,edit").text is None


@pytest.mark.parametrize("side", ["text", "translation"])
def test_no_stage_can_change_a_dose(model, side):
    stages = "edit,mt" if side == "text" else "mt,edit"
    result = translate(model, DOSE, stages, old="2", new="3", side=side)
    assert (result.text, result.stage, result.overruled) == (GERMAN, "mt", ["edit"])


def test_a_safe_edit_of_the_translation_stands(model):
    result = translate(model, DOSE, "mt,edit", old="Sie", new="Sie bitte", side="translation")
    assert (result.text, result.stage) == ("Nehmen Sie bitte 2 Tabletten.", "edit")


def test_a_failing_stage_withholds_the_turn(model):
    result = translate(model, DOSE, "mt,broken")
    assert result.text is None and "stage 'broken' failed (KeyError" in result.problem


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("pipeline.stages=[recognise]", "Did you mean 'recognize'"),
        ("pipeline.stages=[mt,mt]", "each once"),
        ("pipeline.stages=mt", "must list names"),
        ("stage.edit.old=x", "pipeline.stages lacks 'edit'"),
        ("stage.mt.attempts=[harder]", "attempts must be some of"),
        ("reranker.features=[lenght]", "Unknown feature"),
    ],
)
def test_a_wrong_list_is_refused(model, override, message):
    with pytest.raises(DragomanError, match=message):
        dragoman.run([*SMALL, override], train=planted(9))


def test_what_a_stage_learns_is_stored(model, tmp_path):
    result = dragoman.run(
        [*SMALL, "pipeline.stages=[counting]"],
        train=planted(9),
        dev=planted(3, 1),
        test=planted(3, 2),
    )
    result.model.save(tmp_path / "model")
    problem = dragoman.load(tmp_path / "model").session().translate("Hello.").problem
    assert problem == "9 dialogs"


def test_a_feature_is_tuned_for_recognition_and_stored(model, tmp_path):
    def with_lists(dialog):
        def nbest(turn):  # only the feature can tell these apart, since no LM feature is listed
            return [{"text": f"{turn['text']} zz", "score": 0}, {"text": turn["text"], "score": -1}]

        return {"turns": [turn | {"nbest": nbest(turn)} for turn in dialog["turns"]]}

    corpus = tmp_path / "calls.jsonl"
    corpus.write_text("".join(json.dumps(with_lists(each)) + "\n" for each in planted(30)))
    options = ["~translator", "~rescorer", "reranker.features=[marked]", f"corpus.train={corpus}"]
    result = dragoman.run(["experiment=speech", *SMALL, "compare=none", *options])
    assert result.metrics["weights"]["adapted"]["recognition"]["marked"] < 0
    conditions = result.metrics["conditions"]
    assert conditions["adapted"]["wer"] < conditions["none"]["wer"] / 2
    assert result.latency["input"] == "lists" and "rescore" in result.latency["stages"]
    result.model.save(tmp_path / "model")
    text = planted(1)[0]["turns"][0]["text"]
    ranked = dragoman.load(tmp_path / "model").session().rescore([(text, 0), (f"{text} zz", 0)])
    assert ranked[0].score > ranked[1].score


def test_a_feature_may_have_the_name_of_a_kind():
    found = plugins_in({"feature": {"lm": {"name": "lm"}}})
    assert [(plugin.kind, plugin.name) for plugin in found] == [("feature", "lm")]
