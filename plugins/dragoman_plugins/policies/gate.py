"""Learns how far to trust each expert in each context, from held-out dialogs."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from dragoman.arpa.joint import best_weights
from dragoman.arrays import Floats, Ints, softmax
from dragoman.live import replay
from dragoman.ngram.text import BOS, EOS, UNK, Query
from dragoman.progress import track
from dragoman.roles import Speaker
from dragoman_plugins.policies.experts import Advice, joined
from dragoman_plugins.policies.network import Choice, Network, train
from dragoman_plugins.policies.panel import Panel

if TYPE_CHECKING:
    from dragoman.training import Fold

FLOOR = 0.002  # the background's least weight, so that no known word is impossible
CAUTION = 5  # imagined words that only the background predicted
EM_STEPS = 60
HIDDEN = 64
MOST_ROWS = 3_000_000
OUTLOOK_WORDS = 20_000

Question = tuple[int, Any, Speaker, Query]  # a dialog's number, a state, who speaks, what is asked


@dataclass
class Record:
    """What each part said about each held-out word. Signals have a row for each word here."""

    parts: list[Advice]
    words: Ints
    dialog_of: Ints

    @classmethod
    def of(cls, asked: Iterable[tuple[Panel, Iterable[Question]]]) -> Record | None:
        rows, words, dialogs = [], [], []
        for fold, (panel, questions) in enumerate(asked):
            for dialog, state, speaker, query in questions:
                said = (advise(query) for advise in panel.advisers(state, speaker))
                rows.append([(p.astype("f4"), s[query.at].astype("f4")) for p, s in said])
                words.append(query.words)
                dialogs.append(np.full(len(query), fold << 32 | dialog))
        if not rows:
            return None
        by_part = zip(*rows, strict=True)
        parts = [Advice(*map(np.concatenate, zip(*turns, strict=True))) for turns in by_part]
        return cls(parts, np.concatenate(words), np.concatenate(dialogs))

    def without(self, part: int) -> Record:
        return Record(self.parts[:part] + self.parts[part + 1 :], self.words, self.dialog_of)

    def learnable(self) -> tuple[Floats, Floats, Ints]:
        """Each expert's share of the probability, the signals and the dialogs.

        `<unk>` is left out, as perplexity leaves it out. A new word that a cache knows stays in.
        """
        probabilities, signals = joined(self.parts)
        total = probabilities.sum(axis=1, keepdims=True)
        kept = (total[:, 0] > 0) & (self.words != UNK)
        return probabilities[kept] / total[kept], signals[kept], self.dialog_of[kept]


def next_turns(panel: Panel, fold: Fold) -> Iterator[Question]:
    """Each turn, just as a live session meets it."""
    for number, steps in enumerate(track(fold.dialogs, "Asking the experts")):
        for state, speaker, query in replay(panel, steps):
            yield number, state, speaker, query


def later_turns(panel: Panel, fold: Fold, most_words: int) -> Iterator[Question]:
    """The rest of each dialog from a random turn on, as an exported n-gram model meets it.

    The state stands still, and each word has only the last few words for its context.
    """
    whole = fold.training.whole
    rng, reach = np.random.default_rng(whole.pipeline.seed), whole.pipeline.lm.order - 1
    for number, steps in enumerate(fold.dialogs):
        turns = list(replay(panel, steps))
        if not turns or most_words <= 0:
            continue
        start = rng.integers(len(turns))
        for _, speaker, query in turns[start:]:
            contexts = [query.tokens[max(t + 1 - reach, 0) : t + 1].tolist() for t in query.at]
            contexts = [c if c[:1] == [BOS] else [EOS, *c] for c in contexts]
            at = np.cumsum([len(context) for context in contexts]) - 1
            fragments = Query(np.concatenate(contexts, dtype=np.int32), at, query.words)
            yield number, turns[start][0], speaker, fragments
            most_words -= len(query)


def constant_weights(record: Record) -> Floats:
    """The background comes first."""
    likelihoods = record.learnable()[0]
    imagined = np.eye(1, likelihoods.shape[1]).repeat(CAUTION, axis=0)
    return best_weights(np.vstack([likelihoods, imagined]), EM_STEPS)


def learn(record: Record, seed: int) -> Network:
    """Starts from the best constant weights, and keeps only what helps on unseen dialogs."""
    likelihoods, signals, dialogs = record.learnable()
    bias = np.log(constant_weights(record) + 1e-3)
    return train(signals, Choice(likelihoods), bias, dialogs, seed, HIDDEN, MOST_ROWS)


def mix(gate: Network, advice: Sequence[Advice], at: Ints | slice) -> Floats:
    """Σ_e weight_e(context)·P_e(word | context). Weights never see the word, so it sums to one."""
    probabilities, signals = joined(advice)
    weights = softmax(gate.logits(signals).astype(float))[at]
    return (1 - FLOOR) * (weights * probabilities).sum(axis=1) + FLOOR * probabilities[:, 0]
