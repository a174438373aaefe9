"""Tunes the reranking of translations, for each direction that has references."""

from __future__ import annotations

from dataclasses import replace
from itertools import compress

import numpy as np

from dragoman.evaluation.measures import translation_measures
from dragoman.evaluation.replay import Replay, variant
from dragoman.evaluation.tuning.weights import TuningList, negative_log_bleu, tuned_weights
from dragoman.reranking import Reranker, feature_table
from dragoman.runtime.model import Model
from dragoman.runtime.turn.pipeline import TurnRun


def tune_rerankers(
    replay: Replay, model: Model, n: int, seed: int
) -> tuple[dict[str, Reranker], dict[str, float]]:
    """Give each direction's reranker and its cross-validated BLEU on dev, by target language."""
    features, played = model.engines.tuned_features, replay.inputs.turns
    measures = {
        lang: translation_measures(references, model.other(lang))["bleu"]
        for lang in played
        if any(references := [each.turn.translation for each in played[lang]])
    }
    if not measures:
        return {}, {}
    lists: dict[str, list[TuningList]] = {lang: [] for lang in measures}

    def add(number: int, run: TurnRun) -> None:
        turn, context = run.turn, run.context
        if turn.lang not in measures:
            return
        passing = [bool(h.text) and not context.check(turn.text, h.text) for h in turn.candidates]
        texts = [h.text for h in compress(turn.candidates, passing)]
        if len(texts) > 1 and texts[0] == turn.translation:
            nbest = context.feature_input(turn.text, turn.candidates)
            table = feature_table(nbest, features)[passing]
        else:
            texts, table = [turn.translation or ""], np.zeros((1, 1 + len(features)))
        statistics = np.array([measures[turn.lang].statistics(number, text) for text in texts])
        lists[turn.lang].append(TuningList(played[turn.lang][number].dialog, table, statistics))

    # With weights of 0, MT gives lists of the size that a reranker would get.
    unweighted = {model.other(lang): Reranker(n, dict.fromkeys(features, 0.0)) for lang in played}
    replay = replace(replay, without=(*replay.without, "rerank"))
    replay.play(variant(model, rerankers=unweighted), "Tuning", watch=add)
    rerankers, scores = {}, {}
    for lang, bleu in measures.items():
        weights, statistics = tuned_weights(lists[lang], negative_log_bleu, seed)
        named = {} if weights is None else dict(zip(features, weights.tolist(), strict=True))
        rerankers[model.other(lang)] = Reranker(n, named)
        scores[model.other(lang)] = bleu.score(statistics.sum(axis=0))
    return rerankers, scores
