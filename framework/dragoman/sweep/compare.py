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
    failed: list[JobRecord] = field(default_factory=list)
    dev_gap: float = math.nan  # how much worse than the first row on dev, on the seeds of both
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


def rows_of(records: Sequence[JobRecord]) -> list[Row]:
    """Group jobs by their settings. A row has no `jobs` if all of them failed."""
    keys = varied(records)
    seeds = [key for key in keys if key.rpartition(".")[2] == "seed"]
    rows: dict[tuple[str, ...], Row] = {}
    for record in records:
        settings = {key: record.overrides.get(key, "") for key in keys if key not in seeds}
        row = rows.setdefault(tuple(settings.values()), Row(settings))
        if record.error:
            row.failed.append(record)
        else:  # a search may try a setting twice, which is no new evidence
            row.jobs.setdefault(tuple(record.overrides.get(key, "") for key in seeds), record)
    return list(rows.values())


def compare(records: Sequence[JobRecord]) -> list[list[Row]]:
    """Make a ranked table for each test set and measure, since figures compare only within one."""
    rows = [row for row in rows_of(records) if row.jobs]
    tables: list[list[Row]] = []
    for row in rows:
        table = next((t for t in tables if any(row.bases() & r.bases() for r in t)), None)
        if table is None:
            tables.append(table := [])
        table.append(row)
    return [_ranked(table) for table in tables]


def _ranked(table: list[Row]) -> list[Row]:
    """Rank rows by dev score, and test each against the first.

    The first is the best of those with the most seeds. A row that lacks a seed has its mean over
    other data, so the others are ranked by how they do against the first on the seeds they share.
    """
    sign = -1 if table[0].first.maximised else 1

    def last_if_nan(loss: float) -> float:
        return math.inf if math.isnan(loss) else loss

    best = min(table, key=lambda row: (-len(row.jobs), last_if_nan(sign * row.dev)))
    for row in table:
        gaps = [job.dev - best.jobs[s].dev for s, job in row.jobs.items() if s in best.jobs]
        row.dev_gap = sign * fmean(gaps) if gaps else math.nan
    others = sorted((r for r in table if r is not best), key=lambda r: last_if_nan(r.dev_gap))
    theirs = best.headlines()
    for row in others:
        pairs = [difference(e, theirs[key]) for key, e in row.headlines().items() if key in theirs]
        row.gap = pool(pairs, pairs[0].bounds.of_difference()) if pairs else None
    tested = [(row, row.gap.p) for row in others if row.gap and row.gap.p is not None]
    for (row, _), p in zip(tested, holm([p for _, p in tested]), strict=True):
        row.adjusted_p = p
    return [best, *others]
