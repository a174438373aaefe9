"""Finds out where a plugin's random numbers come from."""

from __future__ import annotations

import pickle
import random
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any
from unittest.mock import patch

import numpy as np

_OTHER_SEED = 987_654_321


def global_state() -> bytes:
    return pickle.dumps((random.getstate(), np.random.get_state()))


def advance_global_state() -> None:
    """Or a plugin that seeds it would leave it just as its last run did."""
    random.random()
    np.random.random()


@contextmanager
def other_generators(module: str) -> Iterator[None]:
    """Every new generator gets another seed than it asks for, also under a name in `module`.

    A result that then changes is random, wherever its generator was made.
    """
    default_rng, legacy, seed = np.random.default_rng, np.random.RandomState, random.Random.seed

    def generator(seed: Any = None) -> np.random.Generator:
        # `distinct` hashes rows with a fixed generator, which makes nothing random.
        hashing = sys._getframe(1).f_globals["__name__"] == "dragoman.arrays"
        return default_rng(seed if hashing else _OTHER_SEED)

    class Disguise(type):  # libraries ask whether a seed is a RandomState already
        def __instancecheck__(cls, instance: Any) -> bool:
            return isinstance(instance, legacy)

    class RandomState(np.random.RandomState, metaclass=Disguise):
        def __init__(self, seed: Any = None) -> None:
            super().__init__(_OTHER_SEED)

    swaps: dict[int, Callable[..., Any]] = {id(default_rng): generator, id(legacy): RandomState}
    with ExitStack() as stack:
        reseed = patch.object(random.Random, "seed", lambda self, *_, **__: seed(self, _OTHER_SEED))
        stack.enter_context(reseed)
        for home in np.random, sys.modules[module]:
            for name, value in list(vars(home).items()):
                if id(value) in swaps:
                    stack.enter_context(patch.object(home, name, swaps[id(value)]))
        yield
