"""Clusters of turns as hidden states, predicted from the turns before."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from dragoman.arrays import (
    Floats,
    Ints,
    blocks,
    dense,
    offsets,
    one_hot,
    softmax,
    strongest,
    unit_rows,
)
from dragoman.interfaces import LM
from dragoman.live import Said
from dragoman.placement import centroid_placer
from dragoman.roles import Speaker
from dragoman.stored import Stored
from dragoman_plugins.policies.bayes import advise
from dragoman_plugins.policies.experts import Adviser, joined
from dragoman_plugins.policies.gated import Part
from dragoman_plugins.policies.network import Labels, Network, train
from dragoman_plugins.policies.turn_vectors import TurnVectors

if TYPE_CHECKING:
    from dragoman.training import Training

FADE = 0.8  # what is left of the dialog's running vector after each turn
SAMPLE = 16_000  # turns that are clustered; the others join the nearest mean
TABLE_SAMPLE = 4_000  # for a clusterer that needs a table
HIDDEN, MOST_ROWS = 128, 500_000  # of the network that predicts the next turn's clusters


class Past(NamedTuple):
    """Each field is one turn's, or has a row for each of many."""

    last: Floats
    before_last: Floats
    dialog: Floats
    last_roles: Floats
    turns: Floats

    def then(self, vector: Floats, roles: Floats) -> Past:
        return Past(vector, self.last, FADE * self.dialog + vector, roles, self.turns + 1)

    def inputs(self, roles: Floats) -> Floats:
        return np.concatenate([*self[:-1], np.log1p(self.turns), roles], -1, dtype=np.float32)


def _opening(dimensions: int, roles: int, *rows: int) -> Past:
    widths = dimensions, dimensions, dimensions, roles, 1
    return Past(*(np.zeros((*rows, width), np.float32) for width in widths))


@dataclass
class Turns(Part):
    """An LM for each kind of turn. The turns before predict the kind, and each word refines it."""

    # A bank each: its members as a multiple of √turns, and how much the dialog so far counts
    # beside a turn's own words when they are clustered.
    sizes: list[float] = field(default_factory=lambda: [1.5, 1.5])
    contexts: list[float] = field(default_factory=lambda: [0.0, 0.8])

    def __post_init__(self) -> None:
        if not self.sizes or len(self.sizes) != len(self.contexts) or min(self.sizes) <= 0:
            raise ValueError("sizes and contexts need one entry for each bank, and sizes above 0")

    def experts(self, training: Training) -> TurnExperts:
        seed = training.whole.pipeline.seed
        encoder, vectors = TurnVectors.fit(training.text, seed)
        roles = dense(one_hot(training.role_of, len(training.whole.roles.keys)))
        past = _pasts(vectors, roles, training.dialog_of)
        labels = []
        for number, (size, context) in enumerate(zip(self.sizes, self.contexts, strict=True)):
            view = [vectors, 0.5 * roles]
            if context:
                view += [context * unit_rows(past.dialog + past.last)]
            k = max(2, round(size * len(vectors) ** 0.5))
            labels.append(_cluster(unit_rows(np.hstack(view)), k, training, seed + number))
        sizes = [np.bincount(each) for each in labels]
        ends = offsets([len(each) for each in sizes])
        predictor = train(
            past.inputs(roles),
            Labels(np.column_stack(labels), ends),
            np.log(np.concatenate(sizes)),
            training.dialog_of,
            seed,
            HIDDEN,
            MOST_ROWS,
        )
        banks = [training.bank(one_hot(each, each.max() + 1)) for each in labels]
        return TurnExperts(
            training.lang, training.background, encoder, roles.shape[1], predictor, banks
        )


def _pasts(vectors: Floats, roles: Floats, dialog_of: Ints) -> Past:
    """What came before each sentence, by the same steps as in a live dialog."""
    pasts = _opening(vectors.shape[1], roles.shape[1], len(vectors))
    continues = np.append(dialog_of[1:] == dialog_of[:-1], False)
    rows = np.flatnonzero(~np.roll(continues, 1))
    while len(rows := rows[continues[rows]]):
        following = Past(*(each[rows] for each in pasts)).then(vectors[rows], roles[rows])
        rows = rows + 1
        for each, values in zip(pasts, following, strict=True):
            each[rows] = values
    return pasts


def _cluster(vectors: Floats, k: int, training: Training, seed: int) -> Ints:
    """Labels from 0 with no gaps, by the configured clusterer."""
    pipeline, dialogs = training.whole.pipeline, training.whole.dialogs
    size = TABLE_SAMPLE if pipeline.needs_table else SAMPLE
    sample = np.random.default_rng(seed).permutation(len(vectors))[:size]
    references = [dialogs[d].label for d in training.dialog_of[sample].tolist()]
    memberships, _ = pipeline.cluster(
        vectors[sample], k, pipeline.context(training.lang, references)
    )
    placer = centroid_placer(vectors[sample], memberships)
    labels = np.concatenate(
        [placer.logits(vectors[block]).argmax(axis=1) for block in blocks(len(vectors), k)]
    )
    own = strongest(memberships)
    labels[sample] = np.where(own >= 0, own, labels[sample])
    return np.unique_inverse(labels).inverse_indices


@dataclass
class TurnExperts(Stored, tag="turn_experts"):
    lang: str
    background: LM
    encoder: TurnVectors
    roles: int
    predictor: Network
    banks: list[LM]

    def start(self) -> Past:
        return _opening(self.encoder.directions.shape[1], self.roles)

    def observe(self, state: Past, said: Said) -> Past:
        if self.lang not in said.sentences:
            return state
        return state.then(self.encoder.encode(said.sentences[self.lang]), said.speaker.roles)

    def adviser(self, state: Past, speaker: Speaker) -> Adviser:
        logits = self.predictor.logits(state.inputs(speaker.roles)).astype(float)
        banks, start = [], 0
        for bank in self.banks:
            banks.append((bank, softmax(logits[start : start + bank.size])))
            start += bank.size
        return lambda query: joined([advise(b, self.background, w, query) for b, w in banks])

    def weights(self, state: Past) -> None:
        return None
