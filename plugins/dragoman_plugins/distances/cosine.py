"""The cosine distance."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np

from dragoman.arrays import Floats, Vectors, blocks, dense, unit_rows

_BLOCK = 512  # rows


@dataclass
class Cosine:
    """One minus the cosine of the angle between two vectors."""

    takes: ClassVar[Literal["vectors", "lms"]] = "vectors"
    cacheable: ClassVar[bool] = False  # the table is large, and quick to make again
    fork_safe = True

    def table(self, features: Vectors) -> Floats:
        """Return 1 − x·y/(‖x‖‖y‖): [n, d] → [n, n]. A zero row is at 1 from every other row."""
        rows = unit_rows(features.astype(np.float32))
        n = rows.shape[0]
        table = np.zeros((n, n), np.float32)
        # Mirroring one triangle is exactly symmetric, and blocks need no second table's memory.
        for block in blocks(n, 1, _BLOCK):
            onward = slice(block.start, None)
            cosines = dense(rows[block] @ rows[onward].T)
            upper = np.triu(np.clip(1 - cosines, 0, 2), 1)
            table[block, onward] = upper
            table[onward, block] += upper.T
        return table
