"""The conformance suite for the stages of a turn."""

from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from dragoman.data import Audio, Dialog, Hypothesis, Turn
from dragoman.interfaces import TrainingCorpus
from dragoman.registry import flaw, has_method
from dragoman.runtime.engines import NamedStage
from dragoman.runtime.model import Model
from dragoman.runtime.turn.live_turn import LiveTurn
from dragoman.testing import samples
from dragoman.testing.checks import given, same, skip_unless
from dragoman.testing.suite import Suite

# Model-written, with numbers, units, negations and a drug, which no stage may change.
PAIRS = {
    "Take 2 tablets, um, every 8 hours.": "Nehmen Sie 2 Tabletten, äh, alle 8 Stunden.",
    "No, do not take more than 400 mg.": "Nein, nehmen Sie nicht mehr als 400 mg.",
    "Well, I am not allergic to penicillin.": "Nun, ich bin nicht allergisch gegen Penicillin.",
}
_TONE = Audio(np.sin(np.arange(16_000, dtype=np.float32) / 9) / 4, 16_000)


class StageSuite(Suite):
    """The stage meets English turns on their way into German, at each point of a pipeline."""

    kind = "stage"
    corpus: TrainingCorpus | None = None  # for `fit`; by default, one short dialog

    def outputs(self, plugin: Any, seed: int) -> Any:
        return [_apply(plugin, fields) for text in PAIRS for fields in _points(text)]

    def test_copes_with_any_turn(self) -> None:
        for case, text in samples.ODD_TEXTS.items():
            if text.strip() or getattr(self.plugin, "phase", None) != "translating":
                with given(f"a turn with {case}"):
                    for fields in _points(text):
                        _apply(self.plugin, fields)

    def test_is_not_overruled(self) -> None:
        for text in PAIRS:
            for fields in _points(text):
                run = _model().session().start_turn("guest", "en", **fields)
                assert not run.run([NamedStage("tested", self.plugin)]).translation().overruled, (
                    f"The framework took back what it did to {text!r}. An edit must keep numbers, "
                    "units, negations, drugs and names, and a translation must pass the check."
                )

    def test_keeps_nothing_between_turns(self) -> None:
        points = [fields for text in PAIRS for fields in _points(text)]
        expected, fresh = self.sample_outputs, replace(self.plugin)
        assert same([_apply(fresh, fields) for fields in points[::-1]][::-1], expected), (
            "A turn's result depends on the calls before it. All sessions share one stage, so "
            "keep nothing in it, and read the dialog from `context.turns`."
        )

    def test_fit_gives_a_stage_that_survives_saving(self) -> None:
        skip_unless(has_method(self.plugin, "fit"), "it has no `fit`")
        turns = tuple(Turn(text, "guest", "en", german) for text, german in PAIRS.items())
        corpus = self.corpus or TrainingCorpus([Dialog("sample", turns)], [], ["en", "de"], 0)
        with given("a corpus to fit", corpus):
            fitted = replace(self.plugin).fit(corpus)
        skip_unless(fitted is not None, "`fit` gave None. Set `corpus` to one that it learns from")
        problem = flaw(self.kind, type(fitted))
        assert not problem, f"What `fit` gives is no stage: {problem}."
        self.check_saving(fitted, lambda stage: self.outputs(stage, 0))


def _points(text: str) -> list[dict[str, Any]]:
    """Give a turn's fields as it is typed, recorded, recognised and translated."""
    recognised = {"audio": _TONE, "text": text, "hypotheses": (Hypothesis(text, 0.0),)}
    points: list[dict[str, Any]] = [{"text": text}, {"audio": _TONE, "text": text}, recognised]
    if german := PAIRS.get(text):
        points.append({"text": text, "translation": german, "candidates": (Hypothesis(german, 0),)})
    return points


def _apply(plugin: Any, fields: dict[str, Any]) -> LiveTurn:
    session = _model().session()
    session.observe("Wo tut es weh?", "clerk", "de", "Where does it hurt?")
    run = session.start_turn("guest", "en", **fields)
    turn = plugin(run.turn, run.context)
    assert isinstance(turn, LiveTurn) and isinstance(turn.text, str), (
        "It must give the turn, changed by `dataclasses.replace` or as it is, with a text."
    )
    assert (turn.lang, turn.target) == ("en", "de"), "It must leave the turn's languages alone."
    return turn


class _SampleEngine:
    """Hears the first sample in any audio, translates the samples, and speaks a tone."""

    def listen(self, audio: Audio, lang: str) -> list[Hypothesis]:
        return [Hypothesis(next(iter(PAIRS)), 0.0)]

    def nbest(self, texts: list[str], source: str, target: str, n: int) -> list[list[Hypothesis]]:
        return [[Hypothesis(PAIRS[text], 0.0)] if text in PAIRS else [] for text in texts]

    def speak(self, text: str, lang: str) -> Audio:
        return _TONE


@cache
def _model() -> Model:
    model = Model(["en", "de"], {"dialog_lm": {"verifier": {"name": "rules", "encoder": None}}})
    model.engines.built |= {
        k: [_SampleEngine()] for k in ("recognizer", "translator", "synthesizer")
    }
    return model
