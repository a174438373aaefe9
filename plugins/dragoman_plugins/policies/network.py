"""A small neural network whose output is mixture weights."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from dragoman.arrays import Floats, Ints, softmax
from dragoman.stage_cache import stage
from dragoman.stored import Stored

REACH = 5.0  # inputs are clipped to this many standard deviations, so that nothing extrapolates
VALIDATION = 0.12
MOST_VALIDATION = 12_000
PATIENCE = 3
RATE, WEIGHT_DECAY = 3e-3, 0.1


@dataclass
class Network(Stored, tag="network"):
    """logits = relu(z·W₁ + b₁)·W₂ + b₂, for standardised inputs z."""

    centre: Floats
    scale: Floats
    layers: list[Floats]  # W₁, b₁, W₂, b₂

    def standard(self, inputs: Floats) -> Floats:
        z = (inputs.astype(np.float32, copy=False) - self.centre) * self.scale
        return np.maximum(np.minimum(z, REACH, out=z), -REACH, out=z)

    def logits(self, inputs: Floats) -> Floats:
        return _forward(self.layers, self.standard(inputs))[1]


@dataclass
class Choice:
    """The loss −log Σ_c softmax(logits)_c · likelihoods_c, of weights over experts."""

    likelihoods: Floats  # [n, experts]

    def __call__(self, logits: Floats, rows: Ints) -> tuple[float, Floats]:
        weights = softmax(logits)
        joint = weights * self.likelihoods[rows]
        total = joint.sum(axis=1, keepdims=True) + 1e-30
        return -float(np.log(total).mean()), weights - joint / total


@dataclass
class Labels:
    """The summed cross-entropy of several softmaxes, side by side in the logits."""

    labels: Ints  # [n, heads]
    ends: Ints  # [heads + 1]

    def __call__(self, logits: Floats, rows: Ints) -> tuple[float, Floats]:
        for start, end in zip(self.ends, self.ends[1:], strict=False):
            logits[:, start:end] = softmax(logits[:, start:end])
        right = np.arange(len(rows))[:, None], self.labels[rows] + self.ends[:-1]
        loss = -float(np.log(logits[right] + 1e-30).sum(axis=1).mean())
        logits[right] -= 1
        return loss, logits


@stage
def train(
    inputs: Floats,
    loss: Choice | Labels,
    bias: Floats,
    groups: Ints,
    seed: int,
    hidden: int,
    most_rows: int,
) -> Network:
    """AdamW from the constant logits `bias`, over at most `most_rows` rows, repeats counted.

    Some `groups` are held out, and the running average of the parameters that does best on them is
    returned. That may be the start, so too little data gives constant weights, not noise.
    """
    rng = np.random.default_rng(seed)
    spread = inputs.std(axis=0)
    scale = np.divide(1, spread, out=np.zeros_like(spread), where=spread > 1e-4)
    first = rng.normal(0, inputs.shape[1] ** -0.5, (inputs.shape[1], hidden))
    start = [first, np.zeros(hidden), np.zeros((hidden, len(bias))), bias]
    layers = [layer.astype(np.float32) for layer in start]
    network = Network(inputs.mean(axis=0), scale, [layer.copy() for layer in layers])
    distinct = rng.permutation(np.unique(groups))
    share = min(VALIDATION, MOST_VALIDATION / len(groups))
    held = np.isin(groups, distinct[: max(1, round(share * len(distinct)))])
    fitting, checking = np.flatnonzero(~held), np.flatnonzero(held)
    if not len(fitting):
        return network

    z = network.standard(inputs)
    batch = int(np.clip(len(fitting) // 100, 32, 256))
    period = min(max(len(fitting) // batch, 20), 400)  # steps between checks
    average, means, squares = ([layer * factor for layer in layers] for factor in (1, 0, 0))
    least, waited = loss(_forward(average, z[checking])[1], checking)[0], 0
    order = np.empty(0, int)
    for step in range(1, most_rows // batch + 1):
        order = rng.permutation(fitting) if len(order) < batch else order
        rows, order = order[:batch], order[batch:]
        x = z[rows]
        h, logits = _forward(layers, x)
        upper = loss(logits, rows)[1]
        lower = (upper @ layers[2].T) * (h > 0)
        gradients = x.T @ lower, lower.sum(axis=0), h.T @ upper, upper.sum(axis=0)
        size = RATE * (1 - 0.99**step) ** 0.5 / (1 - 0.9**step)
        for layer, g, m, v, a in zip(layers, gradients, means, squares, average, strict=True):
            m += 0.1 * (g - m)
            v += 0.01 * (g * g - v)
            layer *= 1 - RATE * WEIGHT_DECAY * (layer.ndim > 1)
            layer -= size * m / (np.sqrt(v) + 1e-4)
            a += (layer - a) * (2 / period)
        if step % period == 0:
            checked, waited = loss(_forward(average, z[checking])[1], checking)[0], waited + 1
            if checked < least - 1e-4:
                least, waited, network.layers = checked, 0, [layer.copy() for layer in average]
            if waited == PATIENCE:
                break
    return network


def _forward(layers: list[Floats], z: Floats) -> tuple[Floats, Floats]:
    hidden = np.maximum(z @ layers[0] + layers[1], 0)
    return hidden, hidden @ layers[2] + layers[3]
