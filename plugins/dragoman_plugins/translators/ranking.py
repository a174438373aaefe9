"""Sorting and deduplicating n-best lists."""

from collections.abc import Iterable

from dragoman.data import Hypothesis


def best(hypotheses: Iterable[Hypothesis], n: int) -> list[Hypothesis]:
    """Return the n best distinct texts that are not blank, each with its highest score."""
    distinct: dict[str, Hypothesis] = {}
    for hypothesis in sorted(hypotheses, key=lambda hypothesis: -hypothesis.score):
        if hypothesis.text:
            distinct.setdefault(hypothesis.text, hypothesis)
    return list(distinct.values())[:n]
