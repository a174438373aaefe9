"""Tunes each direction's reranker for expected BLEU, and keeps it only if it gains."""

from __future__ import annotations

from dataclasses import replace
from itertools import compress

import numpy as np
import scipy

from dragoman.arrays import Floats
from dragoman.evaluation.measures import Measure, translation_measures
from dragoman.evaluation.replay import Replay, variant
from dragoman.runtime.model import Model
from dragoman.runtime.reranking import FEATURES, Reranker
from dragoman.runtime.turn.pipeline import TurnRun

MIN_LISTS = 100  # dev turns that have a choice and a reference
FOLDS = 3
SHARPNESS = 2.0  # of the distribution over a list
_ABSENT = -1e4  # the score of a list's padding

NBestList = tuple[list[str], Floats]  # texts, and their scores and features


def tune_rerankers(
    replay: Replay, model: Model, n: int
) -> tuple[dict[str, Reranker], dict[str, float]]:
    """Give the rerankers that gain, and each direction's BLEU on dev, by target language.

    That BLEU, and the gain, are cross-validated over the dev dialogs.
    """
    lists: dict[str, list[NBestList]] = {lang: [] for lang in replay.inputs.languages}

    def add(number: int, run: TurnRun) -> None:
        turn, context = run.turn, run.context
        passing = [bool(h.text) and not context.check(turn.text, h.text) for h in turn.candidates]
        texts = [h.text for h in compress(turn.candidates, passing)]
        if texts[1:]:
            lists[turn.lang].append((texts, context.features(turn.text, turn.candidates)[passing]))
        else:
            lists[turn.lang].append(([turn.translation or ""], np.zeros((1, 1 + len(FEATURES)))))

    off = {model.other(lang): Reranker(n, {}) for lang in lists}
    replace(replay, without=(*replay.without, "rerank")).play(
        variant(model, rerankers=off), "Tuning", watch=add
    )
    rerankers, scores = {}, {}
    for lang, played in replay.inputs.turns.items():
        if any(references := [each.turn.translation for each in played]):
            target = model.other(lang)
            bleu = translation_measures(references, target)["bleu"]
            dialog_of = np.array([each.dialog for each in played])
            weights, scores[target] = tuned_weights(lists[lang], dialog_of, bleu)
            if weights is not None:
                rerankers[target] = Reranker(n, dict(zip(FEATURES, weights.tolist(), strict=True)))
    return rerankers, scores


def tuned_weights(
    lists: list[NBestList], dialog_of: Floats, bleu: Measure
) -> tuple[Floats | None, float]:
    """Give the weights, or None if cross-validation shows no gain; and the better BLEU."""
    width = max(len(texts) for texts, _ in lists)
    features = np.zeros((len(lists), width, 1 + len(FEATURES)))
    features[..., 0] = _ABSENT
    statistics = np.zeros((len(lists), width, len(bleu.statistics(0, ""))))
    for turn, (texts, table) in enumerate(lists):
        features[turn, : len(texts)] = table - table[0]
        statistics[turn, : len(texts)] = [bleu.statistics(turn, text) for text in texts]
    untuned = bleu.score(statistics[:, 0].sum(axis=0))
    fold_of = np.unique_inverse(dialog_of).inverse_indices % FOLDS
    if statistics[:, 1:].any(axis=(1, 2)).sum() < MIN_LISTS or fold_of.max() < FOLDS - 1:
        return None, untuned
    chosen = np.zeros(len(lists), int)
    for held in (fold_of == fold for fold in range(FOLDS)):
        weights = fit_weights(features[~held], statistics[~held])
        chosen[held] = np.argmax(features[held] @ np.r_[1, weights], axis=1)
    tuned = bleu.score(statistics[np.arange(len(lists)), chosen].sum(axis=0))
    return (fit_weights(features, statistics), tuned) if tuned > untuned else (None, untuned)


def fit_weights(features: Floats, statistics: Floats) -> Floats:
    """Maximise the log BLEU of the expected statistics (Rosti et al., 2011), less |w|² / turns.

    `features` are [turns, hypotheses, 1 + weights], and the first has weight 1. `statistics` are
    sacreBLEU's [turns, hypotheses, 10]: the two lengths, then matches and totals for each order.
    """

    def loss(weights: Floats) -> float:
        posterior = scipy.special.softmax(SHARPNESS * (features @ np.r_[1, weights]), axis=1)
        (length, reference), matches, totals = np.split(
            np.einsum("th,ths->s", posterior, statistics) + 1, [2, 6]
        )
        log_bleu = np.log(matches / totals).mean() + min(0, 1 - reference / length)
        return weights @ weights / len(features) - log_bleu

    return scipy.optimize.minimize(loss, np.zeros(features.shape[2] - 1), method="L-BFGS-B").x
