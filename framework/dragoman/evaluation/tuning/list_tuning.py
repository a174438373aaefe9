"""Learns from a recogniser's n-best lists: fusion weights, and a rescorer if it does better."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from propcache.api import cached_property
from rapidfuzz.distance import Levenshtein

from dragoman.arrays import Floats
from dragoman.corpus.word_counts import MIN_DIALOGS
from dragoman.data import Hypothesis
from dragoman.errors import DragomanError, engine_errors
from dragoman.evaluation.tuning.weights import (
    FOLDS,
    TuningList,
    folds,
    is_gain,
    log_errors,
    tuned_weights,
)
from dragoman.interfaces import DialogContext, Rescorer, RescoringExample
from dragoman.progress import track
from dragoman.registry import has_method
from dragoman.reranking import Feature, feature_table
from dragoman.speech.nbest_list import TurnList
from dragoman.speech.settings import AsrSettings
from dragoman.stored import Stored

MIN_DEV = 300  # lists; fewer are pooled with the training lists


@dataclass(frozen=True)
class ScoredList(RescoringExample):
    nbest: TurnList
    turn: int  # its number among the spoken turns

    def errors(self, text: str) -> int:
        return Levenshtein.distance(self.nbest.tokens(text), self.nbest.tokens(self.reference))

    def critical_errors(self, text: str) -> int:
        return Levenshtein.distance(self.nbest.critical(text), self.nbest.critical(self.reference))

    def chosen(self, settings: AsrSettings) -> str:
        with engine_errors("rescorer"):
            ranked = self.nbest.ranked(settings) if settings.uses_lm else self.nbest.hypotheses
        return ranked[0].text

    def for_tuning(self, features: Mapping[str, Feature]) -> TuningList:
        """Give the hypotheses that weights may choose from, with their features and errors."""
        nbest, texts = self.nbest, [h.text for h in self.nbest.contenders]
        table = feature_table(nbest.feature_input, features)
        rows = dict(zip((h.text for h in nbest.distinct), table, strict=True))
        errors = np.array([[self.errors(text)] for text in texts], float)
        return TuningList(self.dialog, np.array([rows[text] for text in texts]), errors)


@dataclass
class WithoutDialog:
    """A rescorer, fitted or not, that is shown no earlier turn. It is the baseline's."""

    rescorer: Any

    def fit(self, examples: Sequence[ScoredList], seed: int) -> WithoutDialog | None:
        alone = [replace(each, nbest=self._alone(each.nbest)) for each in examples]
        fitted = self.rescorer.fit(alone, seed)
        return None if fitted is None else WithoutDialog(fitted)

    def rescore(self, nbest: TurnList) -> list[Hypothesis]:
        return self.rescorer.rescore(self._alone(nbest))

    def _alone(self, nbest: TurnList) -> TurnList:
        return replace(nbest, context=DialogContext((), nbest.context.speaker))


@dataclass
class Tuned:
    settings: AsrSettings
    errors: Floats  # of each list that it was checked on


@dataclass
class ListTuning:
    """Each step is kept only if it makes fewer errors on lists that it did not learn from.

    Those are the dev lists. Where they are few, or outnumber the training lists, it is all lists,
    by cross-validation over dialogs.
    """

    train: list[ScoredList]
    dev: list[ScoredList]
    features: Mapping[str, Feature]
    seed: int

    def __post_init__(self) -> None:
        self._holds_out = MIN_DEV <= len(self.dev) <= len(self.train)
        self.checked = self.dev if self._holds_out else [*self.train, *self.dev]
        self._dialog_of = [each.dialog for each in self.checked]
        self._folds = folds(self._dialog_of)

    @cached_property
    def alone(self) -> Tuned:
        return self._check(AsrSettings())

    @cached_property
    def fusion(self) -> Tuned:
        """The best fusion weights, or none unless they gain."""
        if not self.checked:
            return self.alone
        lists = [each.for_tuning(self.features) for each in track(self.checked, "Tuning")]
        weights, _ = tuned_weights(lists, log_errors, self.seed)
        if weights is None:
            return self.alone
        named = dict(zip(self.features, weights.tolist(), strict=True))
        tuned = self._check(AsrSettings.weighing(named))  # which may now keep critical words
        return tuned if self._is_gain(self.alone.errors, tuned.errors) else self.alone

    def best(self, rescorer: Rescorer | WithoutDialog | None) -> Tuned:
        """Add the rescorer to the fusion weights, if it does better than they do."""
        fusion = self.fusion
        if rescorer is None or len({each.dialog for each in self.checked}) < FOLDS:
            return fusion
        if self._holds_out:
            tuned = self._check(self._with(self._fit(rescorer, self.train)))
        else:
            tuned = self._check(*self._cross_validated(rescorer))
        if not self._is_gain(fusion.errors, tuned.errors):
            return fusion
        if self._holds_out:
            return tuned
        settings = self._with(self._fit(rescorer, self.checked))
        earned = tuned.settings.changes_critical_words
        return Tuned(replace(settings, changes_critical_words=earned), tuned.errors)

    def _with(self, fitted: Any) -> AsrSettings:
        words = [] if fitted is None else self._usual_words
        return replace(self.fusion.settings, rescorer=fitted, usual_words=words)

    @cached_property
    def _usual_words(self) -> list[str]:
        """The OOV words that the recogniser gave in several dialogs, which no one's name is."""
        dialogs = defaultdict(set)
        for each in self.train if self._holds_out else self.checked:
            nbest = each.nbest
            words = {word for h in nbest.distinct for word in nbest.tokens(h.text)}
            for word in nbest.fusion.scorer.unknown(words):
                dialogs[word].add(each.dialog)
        return sorted(word for word, held in dialogs.items() if len(held) >= MIN_DIALOGS)

    def _is_gain(self, before: Floats, after: Floats) -> bool:
        return is_gain(before, after, self._dialog_of, self.seed)

    def _cross_validated(self, rescorer: Rescorer | WithoutDialog) -> list[AsrSettings]:
        """Give for each fold the settings with a rescorer that learned from the others."""
        examples = list(zip(self.checked, self._folds, strict=True))
        others = ([each for each, own in examples if own != fold] for fold in range(FOLDS))
        return [self._with(self._fit(rescorer, each)) for each in others]

    def _fit(self, rescorer: Rescorer | WithoutDialog, examples: Sequence[ScoredList]) -> Any:
        with engine_errors("rescorer"):
            fitted = rescorer.fit(examples, self.seed)
        own = fitted.rescorer if isinstance(fitted, WithoutDialog) else fitted
        if own is not None and not (isinstance(own, Stored) and has_method(own, "rescore")):
            raise DragomanError("A rescorer's `fit` must give a Stored object that has `rescore`.")
        return fitted

    def _check(self, *by_fold: AsrSettings) -> Tuned:
        """Count each list's errors, under the same settings or under those of its fold.

        They may change critical words only if that makes fewer errors in those words.
        """
        examples = [
            (each, fold % len(by_fold))
            for each, fold in zip(self.checked, self._folds, strict=True)
        ]
        free = [replace(settings, changes_critical_words=True) for settings in by_fold]
        texts = [each.chosen(free[fold]) for each, fold in track(examples, "Checking")]
        firsts = [each.nbest.hypotheses[0].text for each in self.checked]
        before, after = (
            np.array([*map(ScoredList.critical_errors, self.checked, t)]) for t in (firsts, texts)
        )
        if self._is_gain(before, after):
            return Tuned(free[0], np.array([*map(ScoredList.errors, self.checked, texts)], float))
        guarded = [replace(settings, changes_critical_words=False) for settings in by_fold]
        for n, (each, fold) in enumerate(examples):
            if each.nbest.critical(texts[n]) != each.nbest.critical(firsts[n]):
                texts[n] = each.chosen(guarded[fold])
        return Tuned(guarded[0], np.array([*map(ScoredList.errors, self.checked, texts)], float))
