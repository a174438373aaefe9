"""Clusters of turns as hidden states, predicted from the turns before."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from dragoman.arrays import (
    Floats,
    Ints,
    dense,
    offsets,
    one_hot,
    softmax,
    unit_rows,
)
from dragoman.interfaces import LM, EncodedTurn, ExpertScorer, Speaker, Training
from dragoman.live import Unadapted
from dragoman.parallel import parallel_map
from dragoman_plugins.policies.bayes import bayes_scorer
from dragoman_plugins.policies.gating.gated import Part
from dragoman_plugins.policies.gating.network import CrossEntropy, Network, train
from dragoman_plugins.policies.turn_vectors import TurnVectors

DECAY = 0.8  # what is left of the dialog's running vector after each turn
HIDDEN, MAX_ROWS = 128, 500_000  # of the network that predicts the next turn's clusters


class History(NamedTuple):
    """Features of the turns so far: for one turn, or with a row for each of many."""

    last: Floats
    before_last: Floats
    dialog: Floats
    last_roles: Floats
    turns: Floats

    def after(self, vector: Floats, roles: Floats) -> History:
        return History(vector, self.last, DECAY * self.dialog + vector, roles, self.turns + 1)

    def inputs(self, roles: Floats) -> Floats:
        return np.concatenate([*self[:-1], np.log1p(self.turns), roles], -1, dtype=np.float32)


def _empty_history(dimensions: int, roles: int, *rows: int) -> History:
    widths = dimensions, dimensions, dimensions, roles, 1
    return History(*(np.zeros((*rows, width), np.float32) for width in widths))


@dataclass
class Turns(Part):
    """An LM for each kind of turn. The turns before predict the kind, and each word refines it."""

    fork_safe = True

    # For each bank of LMs, its number of members as a multiple of √turns.
    sizes: list[float] = field(default_factory=lambda: [1.5, 1.5])
    # For each bank, how much the dialog so far counts beside a turn's own words in clustering.
    contexts: list[float] = field(default_factory=lambda: [0.0, 0.8])

    def __post_init__(self) -> None:
        if not self.sizes or len(self.sizes) != len(self.contexts) or min(self.sizes) <= 0:
            raise ValueError("sizes and contexts need one entry for each bank, and sizes above 0")

    def prefit(self, training: Training) -> tuple[TurnVectors, list[Ints], Network]:
        """Fit the turns' encoder, each bank's clusters, and the network that predicts them."""
        seed = training.seed
        encoder, vectors = TurnVectors.fit(training.text, seed)
        roles = dense(one_hot(training.role_of, training.n_roles))
        history = _histories(vectors, roles, training.dialog_of)

        def cluster(bank: int) -> Ints:
            features = [vectors, 0.5 * roles]
            if self.contexts[bank]:
                features += [self.contexts[bank] * unit_rows(history.dialog + history.last)]
            k = max(2, round(self.sizes[bank] * len(vectors) ** 0.5))
            return training.cluster_sentences(unit_rows(np.hstack(features)), k, seed + bank)

        labels = parallel_map(cluster, range(len(self.sizes)), "Clustering turns")
        sizes = [np.bincount(each) for each in labels]
        ends = offsets([len(each) for each in sizes])
        predictor = train(
            history.inputs(roles),
            CrossEntropy(np.column_stack(labels), ends),
            np.log(np.concatenate(sizes)),
            training.dialog_of,
            seed,
            HIDDEN,
            MAX_ROWS,
        )
        return encoder, labels, predictor

    def experts(self, training: Training) -> TurnExperts:
        encoder, labels, predictor = self.prefitted(training)
        banks = [training.bank(one_hot(each, each.max() + 1)) for each in labels]
        return TurnExperts(
            training.background, training.lang, encoder, training.n_roles, predictor, banks
        )


def _histories(vectors: Floats, roles: Floats, dialog_of: Ints) -> History:
    """Return each sentence's history, by the same steps as in a live dialog."""
    histories = _empty_history(vectors.shape[1], roles.shape[1], len(vectors))
    continues = np.append(dialog_of[1:] == dialog_of[:-1], False)
    rows = np.flatnonzero(~np.roll(continues, 1))
    while len(rows := rows[continues[rows]]):
        following = History(*(each[rows] for each in histories)).after(vectors[rows], roles[rows])
        rows = rows + 1
        for each, values in zip(histories, following, strict=True):
            each[rows] = values
    return histories


@dataclass
class TurnExperts(Unadapted, tag="turn_experts"):
    lang: str
    encoder: TurnVectors
    roles: int
    predictor: Network
    banks: list[LM]

    def start(self) -> History:
        return _empty_history(self.encoder.directions.shape[1], self.roles)

    def observe(self, state: History, said: EncodedTurn) -> History:
        if self.lang not in said.sentences:
            return state
        return state.after(self.encoder.encode(said.sentences[self.lang]), said.speaker.roles)

    def expert_scorer(self, state: History, speaker: Speaker) -> ExpertScorer:
        logits = self.predictor.logits(state.inputs(speaker.roles)).astype(float)
        ends = np.cumsum([bank.size for bank in self.banks])
        priors = [softmax(of_bank) for of_bank in np.split(logits, ends[:-1])]
        return bayes_scorer(self.banks, self.background, priors)
