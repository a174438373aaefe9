"""One turn's n-best list with its LMs, and how settings rank it."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import pairwise

import numpy as np
from propcache.api import cached_property

from dragoman.arrays import Floats
from dragoman.corpus.word_counts import WordCounts, words_in
from dragoman.data import Hypothesis
from dragoman.errors import DragomanError
from dragoman.interfaces import DialogContext, FittedRescorer
from dragoman.live.fusion import LMFusion
from dragoman.ngram import BOS, EOS
from dragoman.reranking import Feature, FeatureInput, reranked_scores
from dragoman.speech.critical_words import critical_words, keeps
from dragoman.speech.itn.editing import written_like
from dragoman.speech.out_of_domain import (
    RescoringOptions,
    contenders,
    domain_odds,
    open_vocabulary_scores,
)
from dragoman.speech.settings import AsrSettings

MAX_CORRECTIONS = 3  # that are returned, of those that beat the whole list
MIN_LETTERS_KEPT = 0.8
_START, _END = "\t", "\n"  # no token has white space


@dataclass
class TurnList:
    """See `interfaces.NBestList`. The fusion's own weights play no part."""

    hypotheses: Sequence[Hypothesis]
    lang: str
    context: DialogContext
    fusion: LMFusion
    ids: Mapping[str, int]  # the vocabulary's
    counts: WordCounts
    dialog_odds: Callable[[], float]  # that the latest turns are of the domain; 0 if there are none
    is_given: bool = False  # whether it is from a recogniser that the guard was not tuned on
    options: RescoringOptions = field(default_factory=RescoringOptions)
    features: Mapping[str, Feature] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.fusion = replace(self.fusion, tokenizer=cache(self.fusion.tokenizer))

    def tokens(self, text: str) -> tuple[str, ...]:
        return tuple(self.fusion.tokenizer(text))

    def critical(self, text: str) -> tuple[str, ...]:
        return critical_words(self.tokens(text), self.lang)

    def lm_scores(self, texts: Sequence[str]) -> Floats:
        external = self.fusion.external([Hypothesis(text, 0.0) for text in texts])
        return np.column_stack([*open_vocabulary_scores(texts, self.fusion), external])

    def may_add(self, tokens: Sequence[str]) -> bool:
        """Allow one hypothesis's critical words, no rare word, and no bigram new to training."""
        if not tokens:
            return False
        for pair in pairwise([_START, *tokens, _END]):
            if (is_safe := self._bigrams.get(pair)) is None:
                is_safe = self._bigrams[pair] = self._is_safe(*pair)
            if not is_safe:
                return False
        return critical_words(tokens, self.lang) in self._critical

    def _is_safe(self, first: str, second: str) -> bool:
        before = BOS if first == _START else self.ids.get(first, -1)
        word = EOS if second == _END else self.ids.get(second, -1)
        if min(before, word) < 0 or not self.fusion.scorer.bigrams().has(before, word):
            return False
        return second in self._words or not any(map(self.counts.is_rare, words_in(second)))

    @cached_property
    def distinct(self) -> list[Hypothesis]:
        return distinct(self.hypotheses)

    @cached_property
    def feature_input(self) -> FeatureInput:
        return FeatureInput(self.distinct, self.lang, self.context, self.fusion)

    @cached_property
    def contenders(self) -> list[Hypothesis]:
        """The hypotheses that fusion may put first, by the guard on speech outside the domain."""
        own = self.distinct
        kept = contenders(own, own[0], self.fusion, self.options.domain_prior)
        if not self.is_given:
            return kept
        first, dialog = self.tokens(own[0].text), self.dialog_odds()
        if dialog < 0 or (dialog == 0 and self.fusion.scorer.unknown(first)):
            kept = [h for h in kept if not _drops_words(first, self.tokens(h.text))]
        close = (h for h in own if own[0].score - h.score < self.options.near_tie)
        return kept + [h for h in close if h not in kept and self._is_better_known(h.text)]

    def _is_better_known(self, text: str) -> bool:
        """Tell whether a text has all of the first hypothesis's length, and less of it is OOV."""
        turns = self.tokens(self.distinct[0].text), self.tokens(text)
        first, other = (sum(map(len, self.fusion.scorer.unknown(turn))) for turn in turns)
        return other < first and len(turns[1]) == len(turns[0]) and not _drops_words(*turns)

    def ranked(self, settings: AsrSettings) -> list[Hypothesis]:
        """Rescore the list. What the guard keeps from winning follows the recogniser's own best."""
        own, corrections = self.distinct, []
        if settings.rescorer is None:
            totals = reranked_scores(self.feature_input, self.features, settings.all_weights)
            scores = dict(zip((h.text for h in own), totals, strict=True))
            allowed = [h.text for h in self.contenders]
        else:
            scores = self._scores(settings.rescorer)
            allowed = self._allowed(scores, settings.usual_words)
        if not settings.changes_critical_words:
            heard = self.tokens(own[0].text)
            allowed = [text for text in allowed if keeps(heard, self.tokens(text), self.lang)]
        first, may_win = scores[own[0].text], set(allowed)
        ranked = [
            Hypothesis(h.text, scores[h.text] if h.text in may_win else min(scores[h.text], first))
            for h in own
        ]
        ranked.sort(key=lambda h: -h.score)
        if better := [text for text in allowed if scores[text] > ranked[0].score]:
            corrections = self._corrections(sorted(better, key=lambda text: -scores[text]), scores)
        return [*corrections, *ranked]

    def _allowed(self, texts: Collection[str], usual_words: Collection[str]) -> list[str]:
        """List the texts that a rescorer may put first, by how surely the turn is of the domain.

        A rescorer deletes or replaces words that are rare in its training data. Outside that
        domain such words are often correct, so it is restricted there.
        """
        own, first = self.distinct, self.tokens(self.distinct[0].text)
        unknown = self.fusion.scorer.unknown(first)
        has_no_new_word = all(word in usual_words for word in unknown)
        list_odds, dialog_odds = domain_odds(own, self.fusion), self.dialog_odds()
        is_in_domain = dialog_odds > 0 and list_odds + self.options.domain_prior > 0
        has_choice = any(self.tokens(h.text) != first for h in own)
        if has_no_new_word and is_in_domain and has_choice:
            return list(texts)
        may_correct = has_no_new_word and dialog_odds >= 0 and list_odds > 0
        allowed = texts if may_correct else (h.text for h in self.contenders)
        needed = set(critical_words([word for word in first if word not in unknown], self.lang))
        needed &= set(self.critical(own[0].text))
        kept = (text for text in allowed if needed.issubset(self.critical(text)))
        return [text for text in kept if not _drops_words(first, self.tokens(text))]

    def _scores(self, rescorer: FittedRescorer) -> dict[str, float]:
        found = {h.text: float(h.score) for h in rescorer.rescore(self)}
        is_complete = all(h.text in found for h in self.distinct)
        if not (is_complete and all(map(math.isfinite, found.values()))):
            raise DragomanError("The rescorer must give a finite score for each hypothesis.")
        return found

    def _corrections(self, texts: Sequence[str], scores: dict[str, float]) -> list[Hypothesis]:
        """Write the first few safe corrections as the list's own hypotheses are written."""
        own, found = [h.text for h in self.distinct], []
        for text in texts[:MAX_CORRECTIONS]:
            if (tokens := self.tokens(text)) in map(self.tokens, own) or not self.may_add(tokens):
                continue
            if (written := written_like(tokens, own, self.fusion.tokenizer)) is not None:
                found.append(Hypothesis(written, scores[text]))
        return found

    @cached_property
    def _critical(self) -> set[tuple[str, ...]]:
        return {self.critical(h.text) for h in self.distinct}

    @cached_property
    def _bigrams(self) -> dict[tuple[str, str], bool]:
        """Whether each bigram is safe, as far as that is known. The list's own are."""
        turns = ([_START, *self.tokens(h.text), _END] for h in self.distinct)
        return {pair: True for turn in turns for pair in pairwise(turn)}

    @cached_property
    def _words(self) -> set[str]:
        return {token for h in self.distinct for token in self.tokens(h.text)}


def _drops_words(first: Sequence[str], other: Sequence[str]) -> bool:
    """Tell a loss of words from another spelling of them, or another place for a space."""
    kept = len("".join(other)) / max(len("".join(first)), 1)
    return bool(first) and kept < (1 if len(other) < len(first) else MIN_LETTERS_KEPT)


def distinct(hypotheses: Sequence[Hypothesis]) -> list[Hypothesis]:
    """Keep the first hypothesis of each text."""
    found: dict[str, Hypothesis] = {}
    for hypothesis in hypotheses:
        found.setdefault(hypothesis.text, hypothesis)
    return list(found.values())
