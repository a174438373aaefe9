"""Scores the conditions' translations in each direction. A refusal counts as empty."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from dragoman.arrays import Floats
from dragoman.data import Dialog
from dragoman.evaluation.bootstrap import interval, resampled_sums
from dragoman.evaluation.bounds import Bounds
from dragoman.evaluation.estimate import Estimate
from dragoman.evaluation.interpreting.playback import Playback
from dragoman.evaluation.speech.measures import Measure, translation_measures

MEASURES = "bleu", "chrf"

Outputs = Sequence[str | None]


class Direction:
    """The test turns from one language, with the measures of their translations."""

    def __init__(self, test: Playback, source: str, target: str) -> None:
        self.name, self.turns = f"{source}-{target}", test.turns[source]
        self._dialog_of = test.dialog_of[source]
        self._dialogs = [test.dialogs[number] for number in dict.fromkeys(self._dialog_of)]
        self.measures: dict[str, Measure] = {}
        if any(references := [turn.translation for turn in self.turns]):
            measures = translation_measures(references, target)
            self.measures = {name: measures[name] for name in MEASURES}

    def scores(self, outputs: Mapping[str, Outputs], seed: int) -> dict[str, dict[str, Any]]:
        """Score each condition. Its p is against the first, and its gain over the one before."""
        scores: dict[str, dict[str, Any]] = {
            name: dict.fromkeys(MEASURES)
            | {"refused": sum(not text for text in texts) / len(texts) if texts else None}
            for name, texts in outputs.items()
        }
        for key, measure in self.measures.items():
            sums = [measure.by_dialog(texts, self._dialog_of) for texts in outputs.values()]
            for n, name in enumerate(outputs):
                scores[name] |= measure.summary(key, sums[n], sums[0], seed)
                if n:
                    gain, ends = _gain(measure, sums[n], sums[n - 1], seed)
                    scores[name] |= {f"{key}_gain": gain, f"{key}_gain_interval": ends}
        return scores

    def estimates(self, texts: Outputs, population: Sequence[Dialog]) -> list[Estimate]:
        return [
            Estimate.over(
                f"{key}_{self.name}",
                "number",
                self._dialogs,
                measure.by_dialog(texts, self._dialog_of),
                measure.score,
                population=population,
            )
            for key, measure in self.measures.items()
        ]


def _gain(
    measure: Measure, ours: Floats, theirs: Floats, seed: int
) -> tuple[float, list[float] | None]:
    """Compute a difference, and its 95% interval by a paired bootstrap over dialogs."""
    scored = ours.any(axis=1) | theirs.any(axis=1)
    mine, others = (
        np.array([measure.score(row) for row in resampled_sums(each[scored], seed)])
        for each in (ours, theirs)
    )
    gain = measure.score(ours.sum(axis=0)) - measure.score(theirs.sum(axis=0))
    return gain, interval(gain, mine - others, int(scored.sum()), Bounds(-100, 100))
