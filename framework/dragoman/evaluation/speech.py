"""WER by jiwer, and BLEU, chrF and TER by sacreBLEU, as statistics that add up over turns."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import jiwer
import numpy as np
import sacrebleu

from dragoman.arrays import Floats
from dragoman.evaluation.bootstrap import interval, resampled_sums
from dragoman.interfaces import Tokenizer


@dataclass
class Measure:
    statistics: Callable[[int, str], Floats]  # of one turn's output
    score: Callable[[Floats], float]  # of their sum

    def overall(self, texts: Sequence[str | None]) -> float:
        return self.score(self.by_dialog(texts, [0] * len(texts))[0])

    def by_dialog(self, texts: Sequence[str | None], dialog_of: Sequence[int]) -> Floats:
        rows = np.array([self.statistics(turn, text or "") for turn, text in enumerate(texts)])
        dialogs = np.unique_inverse(dialog_of).inverse_indices
        return np.column_stack([np.bincount(dialogs, column) for column in rows.T])

    def summary(self, name: str, ours: Floats, baseline: Floats, seed: int) -> dict[str, Any]:
        """The score, its 95% interval, and a two-sided paired bootstrap test against `baseline`."""
        mine, theirs = (
            np.array([self.score(row) for row in resampled_sums(each, seed)])
            for each in (ours, baseline)
        )
        score = self.score(ours.sum(axis=0))
        summary = {name: score, f"{name}_interval": interval(mine)}
        if ours is baseline:
            return summary
        difference = score - self.score(baseline.sum(axis=0))
        as_large = np.abs(mine - theirs - difference) >= abs(difference)
        return summary | {f"{name}_p": float((as_large.sum() + 1) / (len(as_large) + 1))}


def word_error_rate(references: Sequence[str], tokenizer: Tokenizer) -> Measure:
    """Both sides go through the speech LM's own normaliser."""

    @cache
    def statistics(turn: int, text: str) -> Floats:
        reference, words = tokenizer(references[turn]), tokenizer(text)
        if not reference:
            return np.array([len(words), 0.0])
        found = jiwer.process_words(" ".join(reference), " ".join(words))
        errors = found.substitutions + found.deletions + found.insertions
        return np.array([errors, len(reference)], float)

    return Measure(statistics, lambda total: float(total[0] / max(total[1], 1)))


def translation_measures(references: Sequence[str | None], lang: str) -> dict[str, Measure]:
    """Cased and detokenised. A turn with no reference counts for nothing."""
    bleu = sacrebleu.BLEU(trg_lang=lang if lang == "zh" else "")
    metrics = {"bleu": bleu, "chrf": sacrebleu.CHRF(), "ter": sacrebleu.TER(case_sensitive=True)}
    return {name: _measure(metric, references) for name, metric in metrics.items()}


def _measure(metric: Any, references: Sequence[str | None]) -> Measure:
    """Through the two methods that sacreBLEU's own significance tests use."""

    @cache
    def statistics(turn: int, text: str) -> Floats:
        reference = references[turn]
        [row] = metric._extract_corpus_statistics([text], [[reference or "-"]])
        return np.array(row, float) * (reference is not None)

    return Measure(statistics, lambda total: metric._compute_score_from_stats(total.tolist()).score)
