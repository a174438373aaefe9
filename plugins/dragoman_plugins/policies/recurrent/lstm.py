"""An LSTM language model (Sundermeyer et al., 2012), for inference."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from propcache.api import cached_property

from dragoman.arrays import Floats, Ints
from dragoman.stored import Stored


@dataclass
class Lstm(Stored, tag="lstm"):
    """One layer with tied embeddings. A state is h and c, side by side: [..., 2·size].

    i, f, g, o = (embeddings[x] + role) · input_weights + h · recurrent_weights + gate_bias
    c′ = σ(f)·c + σ(i)·tanh(g)      h′ = σ(o)·tanh(c′)      logits = embeddings · h′ + output_bias
    """

    embeddings: Floats  # [classes, size]
    output_bias: Floats  # [classes]
    roles: Floats  # [roles, size]
    input_weights: Floats  # [size, 4·size]
    recurrent_weights: Floats  # [size, 4·size]
    gate_bias: Floats  # [4·size]

    @property
    def size(self) -> int:
        return self.embeddings.shape[1]

    @cached_property
    def _inputs(self) -> Floats:
        # In double precision, so that the rounding is the same with any number of threads.
        table = self.embeddings.astype(float) @ self.input_weights + self.gate_bias
        return table.astype(np.float32)

    def role_input(self, roles: Floats) -> Floats:
        """Give what a speaker with these probabilities of each role adds to the gates."""
        return (roles @ self.roles).astype(np.float32) @ self.input_weights

    def step(self, states: Floats, inputs: Ints, role_input: Floats) -> Floats:
        """Advance `states` [n, 2·size], each by one of `inputs` [n]."""
        size = self.size
        gates = self._inputs[inputs] + role_input + states[:, :size] @ self.recurrent_weights
        opened = 0.5 + 0.5 * np.tanh(0.5 * gates)  # σ, which cannot overflow in this form
        cell = opened[:, size : 2 * size] * states[:, size:]
        cell += opened[:, :size] * np.tanh(gates[:, 2 * size : 3 * size])
        return np.hstack([opened[:, 3 * size :] * np.tanh(cell), cell])

    def logits(self, states: Floats) -> Floats:
        """Score every class after each state: [n, classes]."""
        return states[:, : self.size] @ self.embeddings.T + self.output_bias
