"""Groups jobs into a row for each setting, and tests each row against the best on dev."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean

from dragoman.evaluation.estimate import Estimate, Unit
from dragoman.sweep.job_record import JobRecord
from dragoman.sweep.pooling import Pooled, difference, holm, pool


@dataclass
class Row:
    """The jobs of one setting, which differ only in their seeds."""

    settings: dict[str, str]  # those that the sweep varies, but for seeds
    jobs: dict[tuple[str, ...], JobRecord] = field(default_factory=dict)  # by their seeds
    gap: Pooled | None = None  # in the headline figure, from the first row of its table
    adjusted_p: float | None = None

    @property
    def first(self) -> JobRecord:
        return next(iter(self.jobs.values()))

    @property
    def dev(self) -> float:
        return fmean(job.dev for job in self.jobs.values())

    def figures(self) -> dict[str, tuple[Pooled, Unit]]:
        """Pool each figure over the seeds that have it."""
        found: dict[str, list[Estimate]] = {}
        for job in self.jobs.values():
            for estimate in job.estimates:
                found.setdefault(estimate.name, []).append(estimate)
        return {
            name: (pool(seeds, seeds[0].bounds), seeds[0].unit) for name, seeds in found.items()
        }

    def headlines(self) -> dict[tuple[tuple[str, ...], str], Estimate]:
        """Return the headline figures by seeds and basis, which must match for two to be paired."""
        return {(seeds, e.basis): e for seeds, job in self.jobs.items() for e in job.estimates[:1]}

    def bases(self) -> set[tuple[str, str, str]]:
        """Return what another row must share to be in its table: the task, figure and test set."""
        found = {(self.first.title, e.name, e.basis) for e in self.headlines().values()}
        return found or {(self.first.title, "", "")}


def varied(records: Sequence[JobRecord]) -> list[str]:
    keys = dict.fromkeys(key for record in records for key in record.overrides)
    return [key for key in keys if len({r.overrides.get(key) for r in records}) > 1]


def compare(records: Sequence[JobRecord]) -> list[list[Row]]:
    """Make a ranked table for each test set and measure, since figures compare only within one."""
    keys = varied(records)
    seeds = [key for key in keys if key.rpartition(".")[2] == "seed"]
    rows: dict[tuple[str, ...], Row] = {}
    for record in (r for r in records if not r.error):
        settings = {key: record.overrides.get(key, "") for key in keys if key not in seeds}
        row = rows.setdefault(tuple(settings.values()), Row(settings))
        # A search may try a setting twice, which is no new evidence.
        row.jobs.setdefault(tuple(record.overrides.get(key, "") for key in seeds), record)
    tables: list[list[Row]] = []
    for row in rows.values():
        table = next((t for t in tables if any(row.bases() & r.bases() for r in t)), None)
        if table is None:
            tables.append(table := [])
        table.append(row)
    return [_ranked(table) for table in tables]


def _ranked(table: list[Row]) -> list[Row]:
    """Rank rows by dev score, and test each against the first.

    A row that lacks a seed goes after those that have it, since its mean is over other data.
    """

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
