"""Scores the conditions' translations in each direction. A refusal counts as empty."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from dragoman.evaluation.estimate import Estimate
from dragoman.evaluation.interpreting.playback import Playback
from dragoman.evaluation.speech.measures import Measure, translation_measures

MEASURES = "bleu", "chrf"

Outputs = Sequence[str | None]


class Direction:
    """The test turns from one language, with the measures of their translations."""

    def __init__(self, test: Playback, source: str, target: str) -> None:
        self.name, self.turns = f"{source}-{target}", test.turns[source]
        self.target = target
        self.places = [  # each turn's dialog, and its number there
            (dialog.id, number)
            for dialog in test.dialogs
            for number, turn in enumerate(dialog.turns, 1)
            if turn.text and turn.lang == source
        ]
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
                    gain, ends = measure.difference(key, sums[n], sums[n - 1], seed)
                    scores[name] |= {f"{key}_gain": gain, f"{key}_gain_interval": ends}
        return scores

    def gain(self, ours: Outputs, theirs: Outputs, seed: int) -> dict[str, Any] | None:
        """Give our BLEU minus theirs, with its interval; None if there are no references."""
        if not (bleu := self.measures.get("bleu")):
            return None
        return bleu.gain("bleu", ours, theirs, self._dialog_of, seed)

    def costs(self, whole: Outputs, lesser: Mapping[str, Outputs], seed: int) -> dict[str, Any]:
        """Give each lesser variant's BLEU, and how far that is below the whole's."""
        return {
            name: {
                "bleu": self.measures["bleu"].overall(texts),
                "cost": gain["change"],
                "cost_interval": gain["interval"],
            }
            for name, texts in lesser.items()
            if (gain := self.gain(whole, texts, seed))
        }

    def estimates(self, texts: Outputs) -> list[Estimate]:
        return [
            Estimate.over(
                f"{key}_{self.name}",
                "number",
                self._dialogs,
                measure.by_dialog(texts, self._dialog_of),
                measure.score,
            )
            for key, measure in self.measures.items()
        ]
