"""One turn's n-best list with its LMs, and how settings rank it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np

from dragoman.arrays import Floats
from dragoman.corpus.word_counts import WordCounts, words_in
from dragoman.data import Hypothesis
from dragoman.errors import DragomanError
from dragoman.interfaces import DialogContext, FittedRescorer
from dragoman.live.fusion import LMFusion
from dragoman.speech.critical_words import critical_words
from dragoman.speech.itn.editing import written_like
from dragoman.speech.out_of_domain import contenders, is_in_domain, open_vocabulary_scores
from dragoman.speech.settings import AsrSettings

MAX_CORRECTIONS = 3  # that are returned, of those that beat the whole list


@dataclass
class TurnList:
    """See `interfaces.NBestList`. The fusion's own weights play no part."""

    hypotheses: Sequence[Hypothesis]
    lang: str
    context: DialogContext
    fusion: LMFusion
    counts: WordCounts | None = None

    def __post_init__(self) -> None:
        self.fusion = replace(self.fusion, tokenizer=cache(self.fusion.tokenizer))

    def tokens(self, text: str) -> tuple[str, ...]:
        return tuple(self.fusion.tokenizer(text))

    def lm_scores(self, texts: Sequence[str]) -> Floats:
        external = self.fusion.external([Hypothesis(text, 0.0) for text in texts])
        return np.column_stack([*open_vocabulary_scores(texts, self.fusion), external])

    def may_add(self, tokens: Sequence[str]) -> bool:
        """Allow the critical words of one of the hypotheses, and no new word that is rare."""
        if critical_words(tokens, self.lang) not in self._critical:
            return False
        if not (new := [token for token in tokens if token not in self._words]):
            return True
        is_rare = self.counts and any(map(self.counts.is_rare, words_in(" ".join(new))))
        return not (is_rare or self.fusion.scorer.unknown(new))

    @cached_property
    def distinct(self) -> list[Hypothesis]:
        return distinct(self.hypotheses)

    @cached_property
    def contenders(self) -> list[Hypothesis]:
        """The hypotheses that fusion may put first, by the guard on speech outside the domain."""
        return contenders(self.distinct, self.distinct[0], self.fusion)

    def ranked(self, settings: AsrSettings) -> list[Hypothesis]:
        """Rescore the list. What may not come first follows the recogniser's own best."""
        own = self.distinct
        if settings.rescorer is None:
            scores = self.fusion.features(own) @ settings.weights.vector
            if settings.weights.external:
                scores += settings.weights.external * self.fusion.external(own)
            found, free = dict(zip((h.text for h in own), scores.tolist(), strict=True)), False
        else:
            found, free = self._scores(settings.rescorer), is_in_domain(own, self.fusion)
        may_win, first = {h.text for h in (own if free else self.contenders)}, found[own[0].text]
        ranked = [
            Hypothesis(h.text, found[h.text] if h.text in may_win else min(found[h.text], first))
            for h in own
        ]
        ranked.sort(key=lambda h: -h.score)
        return [*self._corrections(found, ranked[0].score), *ranked] if free else ranked

    def _scores(self, rescorer: FittedRescorer) -> dict[str, float]:
        found = {h.text: float(h.score) for h in rescorer.rescore(self)}
        if not all(
            map(
                math.isfinite,
                [*found.values(), *(found.get(h.text, math.nan) for h in self.distinct)],
            )
        ):
            raise DragomanError("The rescorer must give a finite score for each hypothesis.")
        return found

    def _corrections(self, scores: dict[str, float], best: float) -> list[Hypothesis]:
        """List the safe corrections that beat the list, written as its hypotheses are."""
        own = {self.tokens(h.text): h.text for h in reversed(self.distinct)}
        found = []
        for text, score in sorted(scores.items(), key=lambda each: -each[1])[:MAX_CORRECTIONS]:
            if score > best and (tokens := self.tokens(text)) not in own and self.may_add(tokens):
                like = [h.text for h in self.distinct]
                if (written := written_like(tokens, like, self.fusion.tokenizer)) is not None:
                    found.append(Hypothesis(written, score))
        return found

    @cached_property
    def _critical(self) -> set[tuple[str, ...]]:
        return {critical_words(self.tokens(h.text), self.lang) for h in self.distinct}

    @cached_property
    def _words(self) -> set[str]:
        return {token for h in self.distinct for token in self.tokens(h.text)}


def distinct(hypotheses: Sequence[Hypothesis]) -> list[Hypothesis]:
    """Keep the first hypothesis of each text."""
    found: dict[str, Hypothesis] = {}
    for hypothesis in hypotheses:
        found.setdefault(hypothesis.text, hypothesis)
    return list(found.values())
