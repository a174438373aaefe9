"""WER by jiwer, and BLEU, chrF and TER by sacreBLEU, as statistics that add up over turns."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import jiwer
import numpy as np
import regex
import sacrebleu

from dragoman.arrays import Floats, Mask
from dragoman.evaluation.bootstrap import interval, p_value, resampled_sums
from dragoman.evaluation.bounds import OF_FIGURE, Bounds
from dragoman.interfaces import Tokenizer
from dragoman.languages import language_of
from dragoman.languages.scripts import UNSPACED

_WIDE = Bounds(-1e4, 1e4)  # for a difference of error rates, which has no bounds
# Letters of the scripts whose spaces, if they have any, do not part words. Korean's part phrases.
_UNSPACED = regex.compile(
    rf"[[{UNSPACED}\p{{Hangul}}\p{{Tibetan}}\p{{Javanese}}\p{{Balinese}}]&&\p{{L}}]", regex.VERSION1
)


@dataclass
class Measure:
    statistics: Callable[[int, str], Floats]  # of one turn's output
    score: Callable[[Floats], float]  # of their sum
    signature: str = ""  # sacreBLEU's

    def overall(self, texts: Sequence[str | None]) -> float:
        return self.score(self.by_dialog(texts, [0] * len(texts))[0])

    def by_dialog(self, texts: Sequence[str | None], dialog_of: Sequence[int]) -> Floats:
        rows = np.array([self.statistics(turn, text or "") for turn, text in enumerate(texts)])
        dialogs = np.unique_inverse(dialog_of).inverse_indices
        return np.column_stack([np.bincount(dialogs, column) for column in rows.T])

    def summary(self, name: str, ours: Floats, baseline: Floats, seed: int) -> dict[str, Any]:
        """Give the score, its 95% interval, and a paired bootstrap test against `baseline`."""
        mine, theirs, dialogs = self._resampled(ours, baseline, seed)
        score = self.score(ours.sum(axis=0))
        summary = {name: score, f"{name}_interval": interval(score, mine, dialogs, OF_FIGURE[name])}
        if ours is baseline:
            return summary
        difference = score - self.score(baseline.sum(axis=0))
        return summary | {f"{name}_p": p_value(difference, mine - theirs, dialogs)}

    def difference(
        self, name: str, ours: Floats, theirs: Floats, seed: int
    ) -> tuple[float, list[float] | None]:
        """Give our score minus theirs, and its 95% interval by a paired bootstrap over dialogs."""
        mine, others, dialogs = self._resampled(ours, theirs, seed)
        value = self.score(ours.sum(axis=0)) - self.score(theirs.sum(axis=0))
        bounds = OF_FIGURE[name].of_difference() or _WIDE
        return value, interval(value, mine - others, dialogs, bounds)

    def gain(
        self,
        name: str,
        ours: Sequence[str | None],
        theirs: Sequence[str | None],
        dialog_of: Sequence[int],
        seed: int,
    ) -> dict[str, Any]:
        """Give the `difference` between two systems' outputs, and how many dialogs had a score."""
        mine, others = (self.by_dialog(texts, dialog_of) for texts in (ours, theirs))
        change, ends = self.difference(name, mine, others, seed)
        return {"change": change, "interval": ends, "dialogs": int(_scored(mine, others).sum())}

    def of_turn(self, turn: int, text: str | None) -> float | None:
        """Score one turn's output; None if it has no reference."""
        row = self.statistics(turn, text or "")
        return self.score(row) if row.any() else None

    def _resampled(self, ours: Floats, theirs: Floats, seed: int) -> tuple[Floats, Floats, int]:
        scored = _scored(ours, theirs)
        mine, others = (
            np.array([self.score(row) for row in resampled_sums(each[scored], seed)])
            for each in (ours, theirs)
        )
        return mine, others, int(scored.sum())


def _scored(ours: Floats, theirs: Floats) -> Mask:
    """Mark the dialogs with references. Others are no evidence, and a resample of them scores 0."""
    return np.logical_or(ours.any(axis=1), theirs.any(axis=1))


def word_error_rate(references: Sequence[str], tokenizer: Tokenizer) -> Measure:
    """Make the WER measure. Both sides go through the LM's own tokenizer."""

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
    """Make BLEU, chrF and TER, cased and detokenised. A turn with no reference is left out."""
    texts = [text for text in references if text]
    tokens = _tokenization(" ".join(texts), lang)
    bleu = sacrebleu.BLEU(tokenize=tokens)
    # Without one 4-gram in the references, even they would score 0.
    if all(len(bleu.tokenizer(text).split()) < bleu.max_ngram_order for text in texts):
        bleu = sacrebleu.BLEU(tokenize=tokens, effective_order=True)
    chinese = tokens == "zh"
    ter = sacrebleu.TER(normalized=chinese, asian_support=chinese, case_sensitive=True)
    return {
        "bleu": _measure(bleu, references),
        "chrf": _measure(sacrebleu.CHRF(), references),
        # TER's Asian support splits Han characters, but neither kana nor any other script.
        "ter": _measure(ter, references, by_character=tokens == "char"),
    }


def signatures(measures: Mapping[str, Measure]) -> dict[str, str]:
    """Give sacreBLEU's signature of each measure, with which others can repeat it."""
    return {name: measure.signature for name, measure in measures.items()}


def _tokenization(text: str, lang: str) -> str:
    """Choose sacreBLEU's tokenizer for this text. Those with a dictionary need a download.

    The script decides, since a corpus's language may be unnamed, or romanised.
    """
    letters, rest = _UNSPACED.findall(text), _UNSPACED.sub(" ", text)
    if len(letters) <= len(regex.findall(r"\p{L}[\p{L}\p{M}]*", rest)):
        return "13a"
    only_han = regex.fullmatch(r"\p{Han}+", "".join(letters))
    language = language_of(lang)
    return "zh" if language == "zh" or (only_han and language != "ja") else "char"


def _measure(metric: Any, references: Sequence[str | None], by_character: bool = False) -> Measure:
    """Wrap a sacreBLEU metric, by the two methods that its own significance tests use."""

    @cache
    def statistics(turn: int, text: str) -> Floats:
        reference = references[turn] or "-"
        if by_character:
            text, reference = " ".join(text), " ".join(reference)
        [row] = metric._extract_corpus_statistics([text], [[reference]])
        return np.array(row, float) * bool(references[turn])

    def score(total: Floats) -> float:
        found = metric._compute_score_from_stats(total.tolist()).score
        # BLEU goes through logarithms, which make a perfect score 100.00000000000004.
        return found if isinstance(metric, sacrebleu.TER) else min(found, 100.0)

    metric.corpus_score(["-"], [["-"]])  # it has no signature until it has counted references
    signature = metric.get_signature()
    if by_character:
        signature.update("tok", "char")
    return Measure(statistics, score, str(signature))
