"""Trains the gate on held-out dialogs, and mixes the experts with it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from dragoman.arrays import Floats, Ints, softmax
from dragoman.interfaces import ExpertOutput, Fold, Speaker
from dragoman.live import replay
from dragoman.ngram import BOS, EOS, UNK, Query, best_weights
from dragoman.parallel import parallel_map
from dragoman_plugins.policies.gating.experts import ExpertSet, side_by_side
from dragoman_plugins.policies.gating.network import MixtureLoss, Network, train

FLOOR = 0.002  # the background's least weight, so that no known word is impossible
PSEUDO_COUNT = 5  # of words that only the background predicts, to smooth constant weights
EM_STEPS = 60
HIDDEN = 64
MAX_ROWS = 3_000_000
EXPORT_WORDS = 20_000  # that the weights for an exported LM are tuned on


@dataclass
class HeldOutOutputs:
    """Each part's probabilities and signals for held-out words, with a row for each word."""

    parts: list[ExpertOutput]
    words: Ints
    dialog_of: Ints

    @classmethod
    def concatenate(cls, pieces: Sequence[HeldOutOutputs | None]) -> HeldOutOutputs | None:
        if not (kept := [piece for piece in pieces if piece]):
            return None
        parts = [_stacked(outputs) for outputs in zip(*(p.parts for p in kept), strict=True)]
        words, dialogs = zip(*((piece.words, piece.dialog_of) for piece in kept), strict=True)
        return cls(parts, np.concatenate(words), np.concatenate(dialogs))

    def without(self, part: int) -> HeldOutOutputs:
        parts = self.parts[:part] + self.parts[part + 1 :]
        return HeldOutOutputs(parts, self.words, self.dialog_of)

    def examples(self) -> tuple[Floats, Floats, Ints]:
        """Return what the gate trains on: the experts' relative likelihoods, signals and dialogs.

        `<unk>` is left out, as perplexity leaves it out. A new word that a cache knows stays in.
        """
        probabilities, signals = side_by_side(self.parts)
        total = probabilities.sum(axis=1, keepdims=True)
        kept = (total[:, 0] > 0) & (self.words != UNK)
        return probabilities[kept] / total[kept], signals[kept], self.dialog_of[kept]


def _stacked(outputs: Sequence[ExpertOutput]) -> ExpertOutput:
    columns = zip(*outputs, strict=True)
    return ExpertOutput(*(np.concatenate(rows, dtype=np.float32) for rows in columns))


def _score(
    experts: ExpertSet, turns: Sequence[tuple[Any, Speaker, Query]], dialog: int
) -> HeldOutOutputs | None:
    """Score one dialog's turns. Part by part, since that keeps each in the processor's cache."""
    if not turns:
        return None
    queries, parts = [query for _, _, query in turns], []
    for i, part in enumerate(experts.parts):
        scorers = [part.expert_scorer(state[i], speaker) for state, speaker, _ in turns]
        outputs = [(scorer(q), q.at) for scorer, q in zip(scorers, queries, strict=True)]
        parts.append(_stacked([ExpertOutput(p, signals[at]) for (p, signals), at in outputs]))
    words = np.concatenate([query.words for query in queries])
    return HeldOutOutputs(parts, words, np.full(len(words), dialog))


def score_next_turns(experts: ExpertSet, fold: Fold, first: int = 0) -> HeldOutOutputs | None:
    """Score each turn as a live session would. Dialogs are numbered from `first`."""
    dialogs = fold.dialogs

    def score(number: int) -> HeldOutOutputs | None:
        return _score(experts, list(replay(experts, dialogs[number])), first + number)

    pieces = parallel_map(score, range(len(dialogs)), "Scoring the experts")
    return HeldOutOutputs.concatenate(pieces)


def score_as_exported(experts: ExpertSet, fold: Fold, max_words: int) -> HeldOutOutputs | None:
    """Score the rest of each dialog from a random turn on, as an exported n-gram LM would.

    The state stays as it is at that turn, and contexts are cut to the LM's order.
    """
    rng, dialogs, starts = np.random.default_rng(fold.training.seed), fold.dialogs, {}
    for number, steps in enumerate(dialogs):
        lengths = [len(step.sentence) - 1 for step in steps if step.sentence is not None]
        if lengths and max_words > 0:
            starts[number] = rng.integers(len(lengths))
            max_words -= sum(lengths[starts[number] :])

    def score(number: int) -> HeldOutOutputs | None:
        rest = list(replay(experts, dialogs[number]))[starts[number] :]
        turns = [(rest[0][0], who, _as_ngrams(q, fold.training.order)) for _, who, q in rest]
        return _score(experts, turns, number)

    return HeldOutOutputs.concatenate(parallel_map(score, list(starts), "Scoring for export"))


def _as_ngrams(query: Query, order: int) -> Query:
    contexts = [query.tokens[max(t + 2 - order, 0) : t + 1].tolist() for t in query.at]
    contexts = [c if c[:1] == [BOS] else [EOS, *c] for c in contexts]
    at = np.cumsum([len(context) for context in contexts]) - 1
    return Query(np.concatenate(contexts, dtype=np.int32), at, query.words)


def constant_weights(likelihoods: Floats) -> Floats:
    """Estimate weights that ignore the context, from [words, experts] with the background first."""
    smoothing = np.eye(1, likelihoods.shape[1]).repeat(PSEUDO_COUNT, axis=0)
    return best_weights(np.vstack([likelihoods, smoothing]), EM_STEPS)


def train_gate(outputs: HeldOutOutputs, seed: int) -> Network:
    """Train the gate, starting from the best constant weights."""
    likelihoods, signals, dialogs = outputs.examples()
    bias = np.log(constant_weights(likelihoods) + 1e-3)
    return train(signals, MixtureLoss(likelihoods), bias, dialogs, seed, HIDDEN, MAX_ROWS)


def mix(gate: Network, outputs: Sequence[ExpertOutput], at: Ints | slice = slice(None)) -> Floats:
    """Return Σ_e weight_e(context)·P_e(word | context). `at` picks each word's row of signals.

    The weights never see the word, so the mixture sums to one.
    """
    probabilities, signals = side_by_side(outputs)
    weights = softmax(gate.logits(signals).astype(float))[at]
    return (1 - FLOOR) * (weights * probabilities).sum(axis=1) + FLOOR * probabilities[:, 0]
