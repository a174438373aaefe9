"""Assertions and comparisons that the suites share."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import fields, is_dataclass
from typing import Any
from unittest import SkipTest

import numpy as np
import scipy

from dragoman.data import Hypothesis

__tracebackhide__ = True  # pytest then shows the check that failed, and not these helpers


def skip_unless(applies: object, reason: str) -> None:
    """Report the check as skipped unless it applies. pytest knows unittest's exception."""
    if not applies:
        raise SkipTest(f"Does not apply: {reason}.")


def same(a: Any, b: Any) -> bool:
    """Return whether two values are equal in content, up to float32's rounding."""
    a, b = _plain(a), _plain(b)
    if isinstance(a, list) and isinstance(b, list):
        return len(a) == len(b) and all(map(same, a, b))
    if isinstance(a, np.ndarray | float) or isinstance(b, np.ndarray | float):
        if a is None or b is None or np.shape(a) != np.shape(b):
            return False
        return bool(np.allclose(a, b, rtol=1e-4, atol=1e-6, equal_nan=True))
    return bool(a == b)


def _plain(value: Any) -> Any:
    if scipy.sparse.issparse(value):
        return value.toarray()
    if is_dataclass(value):
        return [getattr(value, field.name) for field in fields(value) if field.repr]
    if isinstance(value, Mapping):
        return list(value.items())
    if isinstance(value, np.generic):
        return value.item()
    return list(value) if isinstance(value, tuple) else value


@contextmanager
def given(case: str, *inputs: object) -> Iterator[None]:
    """Check that the block raises nothing and leaves `inputs` unchanged. Failures name `case`."""
    before = deepcopy(inputs)
    try:
        yield
    except AssertionError as error:
        raise AssertionError(f"Given {case}: {error}") from error.__cause__
    except Exception as error:
        raise AssertionError(
            f"Given {case}: it raised {type(error).__name__}: {error}. "
            "Real data leads to this case, so handle it."
        ) from error
    assert same(inputs, before), (
        f"Given {case}: it changed its input, which other stages share. Work on a copy."
    )


def check_array(value: Any, shape: tuple[int, ...], what: str) -> None:
    assert isinstance(value, np.ndarray) and value.shape == shape, (
        f"{what} must be a NumPy array of shape {shape}, and is a {type(value).__name__} of "
        f"shape {getattr(value, 'shape', None)}."
    )
    assert np.isfinite(value).all(), (
        f"{what} must be finite, and holds NaN or infinity. Look for a division by zero or log(0)."
    )


def check_distributions(rows: Any, what: str) -> None:
    """Check that each row of `rows` [..., n] is a probability distribution."""
    totals = np.atleast_1d(rows.sum(axis=-1, dtype=np.float64))
    worst = totals[np.abs(totals - 1).argmax()]
    assert abs(worst - 1) < 1e-4, (
        f"{what} must be normalised: they sum to {worst:.5g}, not 1. Divide by their sum, or "
        "make the weights of a mixture add up to 1."
    )
    assert rows.min() >= 0, f"{what} must not be negative, and one is {rows.min():.3g}."


def check_hypotheses(found: Any, ranked: bool = True) -> None:
    assert isinstance(found, list) and all(
        isinstance(h, Hypothesis) and isinstance(h.text, str) for h in found
    ), f"An n-best list must be a list of dragoman.data.Hypothesis(text, score), not {found!r}."
    scores = [h.score for h in found]
    assert np.isfinite(scores).all(), f"Scores must be finite, not {scores}."
    assert not ranked or scores == sorted(scores, reverse=True), (
        f"The best must come first, with the highest score, and the scores are {scores}. "
        "Sort the list, or negate a cost."
    )
