"""Scores words and whole turns under the next turn's adapted LM."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from dragoman.arrays import Floats, Ints, offsets
from dragoman.interfaces import Scorer, State
from dragoman.live.encoding import TurnEncoder
from dragoman.ngram import BOS, EOS, MARKERS, UNK, Query
from dragoman.ngram.bigrams import Bigrams
from dragoman.ngram.text import escape


class Score(NamedTuple):
    token: str
    log10_prob: float
    oov: bool  # not in the background's vocabulary


class TurnScorer:
    """The next turn's LM for a decoder: state in, word, state out. Words are tokens.

    A state is hashable and never changes. It is the whole turn so far, since the weights follow
    every word of it. The scorer stays as it is when its session moves on.
    """

    start: State = (BOS,)

    def __init__(
        self, scorer: Scorer, encoder: TurnEncoder, lang: str, bigrams: Callable[[], Bigrams]
    ) -> None:
        self._scorer, self._encoder, self._lang = scorer, encoder, lang
        self._bigrams = bigrams
        self._totals: dict[tuple[str, ...], tuple[float, int]] = {}
        self._known = encoder.lexicon.vocabularies[lang].words

    def step(self, state: State, word: str | None) -> tuple[float, State]:
        """Return log10 P(word | state), and the state after it. None is the end of the turn."""
        return self.steps([(state, word)])[0]

    def after(self, state: State, word: str | None) -> State:
        """Return the state after a word, without scoring it."""
        return (*state, EOS if word is None else self._encoder.ids([word], self._lang)[0])

    def steps(self, requests: Sequence[tuple[State, str | None]]) -> list[tuple[float, State]]:
        """Take many steps at once, which costs far less than each on its own."""
        if not requests:
            return []
        ends: dict[State, int] = {}
        tokens: list[int] = []
        for state in sorted(dict.fromkeys(state for state, _ in requests), key=len, reverse=True):
            if state not in ends:  # or else it is the start of a longer one
                ends |= {state[: n + 1]: len(tokens) + n for n in range(len(state))}
                tokens += state
        words = [EOS if w is None else self._encoder.ids([w], self._lang)[0] for _, w in requests]
        at = np.array([ends[state] for state, _ in requests])
        query = Query(np.array(tokens, np.int32), at, np.array(words, np.int32))
        scores = np.log10(self._score_or_unk(query)[0]).tolist()
        return [(s, (*state, w)) for s, (state, _), w in zip(scores, requests, words, strict=True)]

    def sentence(self, tokens: Sequence[str]) -> list[Score]:
        """Score each token of a whole turn, and then `</s>`."""
        query = Query.sentences(self._encoder.sentence(tokens, self._lang))
        scores = np.log10(self._score_or_unk(query)[0]).tolist()
        oov = (query.words == UNK) | (query.words >= len(self._known))
        return list(map(Score, [*map(escape, tokens), MARKERS[EOS]], scores, oov.tolist()))

    def totals(self, turns: Sequence[Sequence[str]]) -> tuple[Floats, Ints]:
        """Return each whole turn's log10 probability, and how many words scored as `<unk>`."""
        keys = [*map(tuple, turns)]
        if new := [key for key in dict.fromkeys(keys) if key not in self._totals]:
            ids = [i for key in new for i in (BOS, *self._encoder.ids(key, self._lang), EOS)]
            probabilities, words = self._score_or_unk(Query.sentences(np.array(ids, np.int32)))
            starts = offsets([len(key) + 1 for key in new])[:-1]
            totals = np.add.reduceat(np.log10(probabilities), starts).tolist()
            counts = np.add.reduceat(words == UNK, starts, dtype=int).tolist()
            self._totals |= zip(new, zip(totals, counts, strict=True), strict=True)
        found = np.array([self._totals[key] for key in keys]).reshape(-1, 2)
        return found[:, 0], found[:, 1].astype(int)

    @property
    def words(self) -> tuple[list[str], list[str]]:
        """The vocabulary, markers first, and the words that only this dialog or a glossary has."""
        return self._known, list(self._encoder.new_words[self._lang])

    def bigrams(self) -> Bigrams:
        """Return the background's bigrams, for a decoder's look-ahead."""
        return self._bigrams()

    def recovered(self, tokens: Sequence[str]) -> int:
        """Count a turn's out-of-vocabulary words that have a probability of their own."""
        query = Query.sentences(self._encoder.sentence(tokens, self._lang))
        if query.words.max() < len(self._known):
            return 0
        return int((self._score_or_unk(query)[1] >= len(self._known)).sum())

    def unknown(self, tokens: Collection[str]) -> set[str]:
        """Return those of the tokens that are scored as `<unk>`."""
        ids = dict(zip(tokens, self._encoder.ids([*tokens], self._lang), strict=True))
        new = [token for token, number in ids.items() if number >= len(self._known)]
        counts = self.totals([[token] for token in new])[1].tolist() if new else []
        return {*compress(new, counts), *(token for token, number in ids.items() if number == UNK)}

    def distribution(self, prefix: Sequence[str]) -> dict[str, float]:
        """Return the distribution of the word after `prefix`, with `</s>` and `<unk>`."""
        words = self._known + [escape(word) for word in self._encoder.new_words[self._lang]]
        context = [BOS, *self._encoder.ids(prefix, self._lang)]
        probabilities = self._scorer(Query.after(context, np.arange(len(words)))).tolist()
        return {word: p for word, p in zip(words, probabilities, strict=True) if p > 0}

    def _score_or_unk(self, query: Query) -> tuple[Floats, Ints]:
        """Return probabilities, and the ids scored: `<unk>` for a new word that has none."""
        probabilities = self._scorer(query)
        if probabilities.all():
            return probabilities, query.words
        words = np.where(probabilities > 0, query.words, UNK).astype(np.int32)
        return self._scorer(Query(query.tokens, query.at, words)), words
