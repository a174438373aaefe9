"""A small neural network whose output is mixture weights."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from dragoman.arrays import Floats, Ints, softmax
from dragoman.stage_cache import stage
from dragoman.stored import Stored

MAX_DEVIATIONS = 5.0  # standardised inputs are clipped to this, so that nothing extrapolates
VALIDATION = 0.12
MAX_VALIDATION = 12_000
PATIENCE = 3
RATE, WEIGHT_DECAY = 3e-3, 0.1


@dataclass
class Network(Stored, tag="network"):
    """A perceptron with one hidden layer: relu(z·W₁ + b₁)·W₂ + b₂, for standardised inputs z."""

    centre: Floats
    scale: Floats
    layers: list[Floats]  # W₁, b₁, W₂, b₂

    def standardise(self, inputs: Floats) -> Floats:
        z = (inputs.astype(np.float32, copy=False) - self.centre) * self.scale
        return np.maximum(np.minimum(z, MAX_DEVIATIONS, out=z), -MAX_DEVIATIONS, out=z)

    def logits(self, inputs: Floats) -> Floats:
        return _forward(self.layers, self.standardise(inputs))[1]


@dataclass
class MixtureLoss:
    """The loss −log Σ_e softmax(logits)_e · likelihoods_e. A call gives it and its gradient."""

    likelihoods: Floats  # [n, experts]

    def __call__(self, logits: Floats, rows: Ints) -> tuple[float, Floats]:
        weights = softmax(logits)
        joint = weights * self.likelihoods[rows]
        total = joint.sum(axis=1, keepdims=True) + 1e-30
        return -float(np.log(total).mean()), weights - joint / total


@dataclass
class CrossEntropy:
    """The summed cross-entropy of several softmaxes, side by side in the logits."""

    labels: Ints  # [n, heads]
    ends: Ints  # [heads + 1]

    def __call__(self, logits: Floats, rows: Ints) -> tuple[float, Floats]:
        for start, end in zip(self.ends, self.ends[1:], strict=False):
            head = logits[:, start:end]  # a softmax in place, as it is wide
            head -= head.max(axis=1, keepdims=True)
            np.exp(head, out=head)
            head /= head.sum(axis=1, keepdims=True)
        right = np.arange(len(rows))[:, None], self.labels[rows] + self.ends[:-1]
        loss = -float(np.log(logits[right] + 1e-30).sum(axis=1).mean())
        logits[right] -= 1
        return loss, logits


@stage
def train(
    inputs: Floats,
    loss: MixtureLoss | CrossEntropy,
    bias: Floats,
    groups: Ints,
    seed: int,
    hidden: int,
    max_rows: int,
) -> Network:
    """Train by AdamW from the constant logits `bias`, on at most `max_rows` rows, with repeats.

    Some `groups` are held out, and the running average of the parameters that does best on them is
    returned. That may be the start, so too little data gives constant weights, not noise.
    """
    from dragoman_plugins.policies.gating.network_kernels import adamw_step

    rng = np.random.default_rng(seed)
    spread = inputs.std(axis=0)
    scale = np.divide(1, spread, out=np.zeros_like(spread), where=spread > 1e-4)
    first = rng.normal(0, inputs.shape[1] ** -0.5, (inputs.shape[1], hidden))
    start = [first, np.zeros(hidden), np.zeros((hidden, len(bias))), bias]
    layers = [layer.astype(np.float32) for layer in start]
    network = Network(inputs.mean(axis=0), scale, [layer.copy() for layer in layers])
    distinct = rng.permutation(np.unique(groups))
    share = min(VALIDATION, MAX_VALIDATION / len(groups))
    is_held_out = np.isin(groups, distinct[: max(1, round(share * len(distinct)))])
    train_rows, validation_rows = np.flatnonzero(~is_held_out), np.flatnonzero(is_held_out)
    if not len(train_rows):
        return network

    z = network.standardise(inputs)
    batch = int(np.clip(len(train_rows) // 100, 32, 256))
    period = min(max(len(train_rows) // batch, 20), 400)  # steps between checks
    states = [np.stack([layer, layer, *np.zeros((2, *layer.shape), "f4")]) for layer in layers]
    layers, average = ([state[row] for state in states] for row in (0, 1))
    best, waited = loss(_forward(average, z[validation_rows])[1], validation_rows)[0], 0
    order = np.empty(0, int)
    for step in range(1, max_rows // batch + 1):
        order = rng.permutation(train_rows) if len(order) < batch else order
        rows, order = order[:batch], order[batch:]
        x = z[rows]
        h, logits = _forward(layers, x)
        d_logits = loss(logits, rows)[1]
        d_hidden = (d_logits @ layers[2].T) * (h > 0)
        gradients = x.T @ d_hidden, d_hidden.sum(axis=0), h.T @ d_logits, d_logits.sum(axis=0)
        rate = RATE * (1 - 0.99**step) ** 0.5 / (1 - 0.9**step)
        for state, gradient in zip(states, gradients, strict=True):
            kept = 1 - RATE * WEIGHT_DECAY * (gradient.ndim > 1)
            adamw_step(state.reshape(4, -1), gradient.ravel(), rate, kept, 2 / period)
        if step % period == 0:
            current = loss(_forward(average, z[validation_rows])[1], validation_rows)[0]
            waited += 1
            if current < best - 1e-4:
                best, waited, network.layers = current, 0, [layer.copy() for layer in average]
            if waited == PATIENCE:
                break
    return network


def _forward(layers: list[Floats], z: Floats) -> tuple[Floats, Floats]:
    hidden = np.maximum(z @ layers[0] + layers[1], 0)
    logits = hidden @ layers[2]
    logits += layers[3]
    return hidden, logits
