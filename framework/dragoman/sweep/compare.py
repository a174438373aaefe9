"""Jobs into rows, one for each setting, and each row against the one that is best on dev."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean

from dragoman.evaluation.estimate import Estimate, Unit
from dragoman.sweep.pooling import Pooled, difference, holm, pool
from dragoman.sweep.receipt import Receipt


@dataclass
class Row:
    settings: dict[str, str]  # those that the sweep varies, but for seeds
    jobs: dict[tuple[str, ...], Receipt] = field(default_factory=dict)  # by their seeds
    gap: Pooled | None = None  # in the headline figure, from the first row of its table
    adjusted_p: float | None = None

    @property
    def first(self) -> Receipt:
        return next(iter(self.jobs.values()))

    @property
    def dev(self) -> float:
        return fmean(job.dev for job in self.jobs.values())

    def figures(self) -> dict[str, tuple[Pooled, Unit]]:
        """Each over the seeds that have it."""
        found: dict[str, list[Estimate]] = {}
        for job in self.jobs.values():
            for estimate in job.estimates:
                found.setdefault(estimate.name, []).append(estimate)
        return {
            name: (pool(seeds, seeds[0].bounds), seeds[0].unit) for name, seeds in found.items()
        }

    def headlines(self) -> dict[tuple[tuple[str, ...], str], Estimate]:
        """By what must match for two figures to be paired."""
        return {(seeds, e.basis): e for seeds, job in self.jobs.items() for e in job.estimates[:1]}

    def bases(self) -> set[tuple[str, str, str]]:
        """A run with no test figure can be set only beside others of its kind."""
        found = {(self.first.title, e.name, e.basis) for e in self.headlines().values()}
        return found or {(self.first.title, "", "")}


def varied(receipts: Sequence[Receipt]) -> list[str]:
    keys = dict.fromkeys(key for receipt in receipts for key in receipt.overrides)
    return [key for key in keys if len({r.overrides.get(key) for r in receipts}) > 1]


def compare(receipts: Sequence[Receipt]) -> list[list[Row]]:
    """A table for each test set and measure, since figures compare only within one."""
    keys = varied(receipts)
    seeds = [key for key in keys if key.rpartition(".")[2] == "seed"]
    rows: dict[tuple[str, ...], Row] = {}
    for receipt in (r for r in receipts if not r.error):
        settings = {key: receipt.overrides.get(key, "") for key in keys if key not in seeds}
        row = rows.setdefault(tuple(settings.values()), Row(settings))
        # A search may try a setting twice, which is no new evidence.
        row.jobs.setdefault(tuple(receipt.overrides.get(key, "") for key in seeds), receipt)
    tables: list[list[Row]] = []
    for row in rows.values():
        table = next((t for t in tables if any(row.bases() & r.bases() for r in t)), None)
        if table is None:
            tables.append(table := [])
        table.append(row)
    return [_ranked(table) for table in tables]


def _ranked(table: list[Row]) -> list[Row]:
    """A row that lacks a seed goes after those that have it: its mean is over other data."""

    def rank(row: Row) -> tuple[int, float]:
        loss = -row.dev if row.first.maximised else row.dev
        return -len(row.jobs), math.inf if math.isnan(loss) else loss

    best, *others = ranked = sorted(table, key=rank)
    theirs = best.headlines()
    for row in others:
        pairs = [difference(e, theirs[key]) for key, e in row.headlines().items() if key in theirs]
        row.gap = pool(pairs, pairs[0].bounds.of_difference()) if pairs else None
    tested = [(row, row.gap.p) for row in others if row.gap and row.gap.p is not None]
    for (row, _), p in zip(tested, holm([p for _, p in tested]), strict=True):
        row.adjusted_p = p
    return ranked
