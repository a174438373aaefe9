"""Scores the outputs of replays from one language. A withheld turn counts as empty."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

from dragoman.evaluation.estimate import Estimate
from dragoman.evaluation.measures import Measure, translation_measures, word_error_rate
from dragoman.evaluation.replay import Inputs
from dragoman.interfaces import Tokenizer

Texts = Sequence[str | None]  # one for each turn


class Direction:
    """The turns that are played in one language, and the measures of their outputs by name.

    Those are "wer" if there is a tokenizer, and "bleu", "chrf" and "ter" if there are references.
    """

    def __init__(
        self,
        inputs: Inputs,
        source: str,
        target: str,
        seed: int,
        tokenizer: Tokenizer | None = None,
    ) -> None:
        self.source, self.target, self.name = source, target, f"{source}-{target}"
        played, self._seed = inputs.turns[source], seed
        self.turns = [each.turn for each in played]
        self.places = [(inputs.dialogs[each.dialog].id, each.position + 1) for each in played]
        self.dialog_of = [each.dialog for each in played]
        self._dialogs = [inputs.dialogs[number] for number in dict.fromkeys(self.dialog_of)]
        self._basis = (self._dialogs, source, tokenizer) if tokenizer else None
        self.measures: dict[str, Measure] = {}
        if tokenizer:
            self.measures["wer"] = word_error_rate([turn.text for turn in self.turns], tokenizer)
        if any(references := [turn.translation for turn in self.turns]):
            self.measures |= translation_measures(references, target)

    def scores(
        self, keys: Sequence[str], outputs: Mapping[str, Texts], baseline: str
    ) -> dict[str, dict[str, Any]]:
        """Give each condition's measures, with intervals, and p against the `baseline` condition.

        A measure that there are no references for is None.
        """
        scores: dict[str, dict[str, Any]] = {name: dict.fromkeys(keys) for name in outputs}
        for key in filter(self.measures.get, keys):
            measure = self.measures[key]
            sums = {name: measure.by_dialog(out, self.dialog_of) for name, out in outputs.items()}
            for name in outputs:
                scores[name] |= measure.summary(key, sums[name], sums[baseline], self._seed)
        return scores

    def gain(self, key: str, ours: Texts, theirs: Texts) -> dict[str, Any] | None:
        """Give our score minus theirs, with its interval; None if there are no references."""
        if key not in self.measures:
            return None
        return self.measures[key].gain(key, ours, theirs, self.dialog_of, self._seed)

    def steps(self, transcripts: Mapping[str, Texts]) -> dict[str, dict[str, Any]]:
        """Give each step's WER, and its change and p against the step before."""
        first = next(iter(transcripts))
        rows = self.scores(["wer"], {first: transcripts[first]}, first)
        for before, after in pairwise(transcripts):
            pair = {name: transcripts[name] for name in (before, after)}
            gain = self.gain("wer", pair[after], pair[before]) or {}
            rows[after] = self.scores(["wer"], pair, before)[after]
            rows[after] |= {"change": gain["change"], "change_interval": gain["interval"]}
        return rows

    def estimate(self, key: str, texts: Texts, name: str) -> Estimate:
        """Give a measure as a figure of this `name`, for a sweep to compare."""
        measure = self.measures[key]
        statistics = measure.by_dialog(texts, self.dialog_of)
        unit: Any = "share" if key == "wer" else "number"
        return Estimate.over(name, unit, self._dialogs, statistics, measure.score, self._basis)


def share_withheld(translations: Texts) -> float | None:
    return sum(not text for text in translations) / len(translations) if translations else None
