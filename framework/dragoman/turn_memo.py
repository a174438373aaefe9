"""Lets an engine reuse its work while one live turn is interpreted again and again, as it grows."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

__all__ = ["once_per_turn"]

K = TypeVar("K", bound=Hashable)
T = TypeVar("T")

_memo: ContextVar[dict[Any, Any] | None] = ContextVar("memo", default=None)


@contextmanager
def using_memo(memo: dict[Any, Any] | None = None) -> Iterator[None]:
    """Keep results in `memo` inside this block. It is the turn's, and so is forgotten with it.

    By default it is the enclosing block's, or else a new one.
    """
    token = _memo.set(next(each for each in (memo, _memo.get(), {}) if each is not None))
    try:
        yield
    finally:
        _memo.reset(token)


def once_per_turn(
    job: Hashable, inputs: Sequence[K], compute: Callable[[Sequence[K]], Sequence[T]]
) -> list[T]:
    """Give `compute(inputs)`, but compute only those that this job has not had in this turn."""
    if (memo := _memo.get()) is None:
        return list(compute(inputs))
    known = memo.setdefault(job, {})
    if new := [each for each in dict.fromkeys(inputs) if each not in known]:
        known.update(zip(new, compute(new), strict=True))
    return [known[each] for each in inputs]
