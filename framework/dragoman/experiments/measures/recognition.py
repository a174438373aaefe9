"""Measures the whole chain, on those test turns that have n-best lists or recordings."""

from __future__ import annotations

from typing import Any

from dragoman.errors import DragomanError
from dragoman.evaluation.direction import Direction, share_withheld
from dragoman.evaluation.replay import Inputs, Replay
from dragoman.evaluation.tuning.search import hearing
from dragoman.experiments.components.recognition import transcribing
from dragoman.experiments.languages import has_lists
from dragoman.experiments.measures.translation import untested
from dragoman.experiments.run import DialogRun, Findings, Part
from dragoman.experiments.speech_inputs import recorded
from dragoman.languages import name_of
from dragoman.progress import tell
from dragoman.report.speech import parts_section
from dragoman.runtime.turn.rescoring import settings_for
from dragoman.speech.settings import AsrSettings


class FromSpeech(Part):
    needs = ("recognition",)

    def __init__(self, run: DialogRun) -> None:
        self.run = run

    def measure(self) -> Findings:
        run, scores = self.run, {}
        for lang in run.model.lms.adapters:
            try:
                if has_lists(run.corpus.test, lang):
                    scores[lang] = self._scores(Inputs.of_lists(run.corpus.test, lang))
                elif inputs := recorded(run.corpus.test, lang):
                    scores[lang] = self._scores(inputs)
            except DragomanError as error:  # the model is of use all the same
                tell(f"Recognition was not tested for '{lang}'. {error}")
        tables = [parts_section(rows, f"Recognition, {lang}") for lang, rows in scores.items()]
        notes = [
            f"From speech in '{lang}', BLEU is {row['bleu']:.1f}, and {row['refused']:.1%} of the "
            "turns are withheld."
            for lang, rows in scores.items()
            if (row := rows["adapted"]).get("bleu") is not None
        ]
        heard = " and ".join(map(name_of, scores))
        conclusion = heard and f"The corpus's {heard} transcripts by a recogniser were scored too."
        return Findings("Speech recognition", conclusion, notes, tables, scores)

    def _scores(self, inputs: Inputs) -> dict[str, dict[str, Any]]:
        """Give the WER with and without rescoring; and with it, the BLEU and the share withheld."""
        run, [lang] = self.run, inputs.languages
        model = run.condition(**untested(run))
        test = Direction(
            inputs, lang, model.other(lang), run.seed, run.pipeline.tokenizer_for(lang)
        )
        tuned = settings_for(model, lang, "corpus" if inputs.form == "lists" else "recognizer")
        steps = {"alone": hearing(model, inputs, AsrSettings(scale=tuned.scale)), "adapted": model}
        replay = transcribing(inputs, model)
        rows = test.steps(
            {k: replay.play(m, "Testing")[lang].transcripts for k, m in steps.items()}
        )
        if "bleu" in test.measures:
            replay = Replay.of(inputs, model.engines)
            translations = replay.play(model, "Testing")[lang].translations
            quality = test.scores(["bleu"], {"adapted": translations}, "adapted")
            rows["adapted"] |= quality["adapted"]
            rows["adapted"]["refused"] = share_withheld(translations)
            run.time(replay, **untested(run))
        return rows
