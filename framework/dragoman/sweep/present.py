"""Presents a sweep's comparison as a report, for the terminal and the page, and as CSV."""

from __future__ import annotations

import csv
import io
import math
import re
from collections.abc import Callable, Sequence
from importlib.metadata import version
from typing import Any

from dragoman.evaluation.estimate import Unit
from dragoman.report.figures import Intervals
from dragoman.report.sections import Report, Section, number, percent
from dragoman.sweep.compare import Row, varied
from dragoman.sweep.job_record import JobRecord
from dragoman.sweep.pooling import Pooled

CAPTION = (
    "Means over the seeds, the best on dev first. Δ is the difference from that row on the test "
    "data, paired by item and seed. Its p is two-sided, and adjusted for this table's rows by "
    "Holm's method; * marks p < 0.05. Intervals are of 95%, and are not adjusted."
)
FORMATS: dict[Unit, Callable[[float], str]] = {
    "number": number,
    "share": "{:.1%}".format,
    "change": percent,
}
# What a spreadsheet would run as a formula. A negative number is none.
_FORMULA = re.compile(r"(?!-[\d.]+(e-?\d+)?$)\s*[=+\-@]")


def report(tables: list[list[Row]], records: Sequence[JobRecord]) -> Report:
    notes = [f"Jobs: {len(records)}. Settings: {sum(map(len, tables))}."]
    if failed := [str(record.number) for record in records if record.error]:
        notes.append(f"Failed, and so left out: job {', '.join(failed)}.")
    if len(tables) > 1:
        notes.append("Settings that differ in their test data or measure have separate tables.")
    if any(len(row.jobs) == 1 for table in tables for row in table):
        notes.append("With one seed, an interval leaves out the seed's own effect. Add seed=0,1,2.")
    sections = [section for table in tables for section in (_ranking(table), _figures(table))]
    return Report(
        "Comparison", notes, [*sections, _jobs(records)], f"dragoman-{version('dragoman')}"
    )


def _ranking(table: list[Row]) -> Section:
    best = table[0]
    headline = next(iter(best.headlines().values()), None)
    columns = [*best.settings, "seeds", "dev"]
    rows = [[*row.settings.values(), str(len(row.jobs)), number(row.dev, 3)] for row in table]
    title, plot = best.first.title, None
    if headline:
        title += f": test {headline.name}"
        columns += ["test", "Δ", "interval of Δ", "p"]
        signed = _signed if headline.unit == "number" else percent
        for row, cells in zip(table, rows, strict=True):
            cells.append(FORMATS[headline.unit](row.figures()[headline.name][0].value))
            cells += [*_cells(row.gap, signed), _p(row.adjusted_p)] if row.gap else ["", "", ""]
        gaps = (row.gap for row in table)
        spans = [
            (g.interval[0], g.value, g.interval[1]) if g and g.interval else None for g in gaps
        ]
        plot = Intervals(spans, percent=signed is percent)
    text = tuple(range(len(best.settings)))
    return Section(title, columns, rows, CAPTION, True, text, figure=plot)


def _figures(table: list[Row]) -> Section:
    keys = list(table[0].settings)
    figures = [row.figures() for row in table]
    rows = [
        [name, *row.settings.values(), *_cells(its[name][0], FORMATS[unit])]
        for name, (_, unit) in figures[0].items()
        for row, its in zip(table, figures, strict=True)
        if name in its
    ]
    caption = "Each figure on its own. Two intervals can overlap where the paired Δ is clear."
    columns = ["figure", *keys, "test", "95% interval"]
    return Section("Test figures", columns, rows, caption, True, tuple(range(len(keys) + 1)))


def _jobs(records: Sequence[JobRecord]) -> Section:
    keys = varied(records)
    rows = [
        [r.folder, *(r.overrides.get(key, "") for key in keys), number(r.dev, 3), _outcome(r)]
        for r in records
    ]
    caption = "Each folder holds that job's model, metrics and report."
    text = (*range(len(keys) + 1), len(keys) + 2)
    return Section("Jobs", ["folder", *keys, "dev", "test"], rows, caption, text_columns=text)


def _outcome(record: JobRecord) -> str:
    figures = (f"{e.name} {FORMATS[e.unit](e.value)}" for e in record.estimates)
    return record.error or ", ".join(figures)


def _cells(pooled: Pooled, show: Callable[[float], str]) -> list[str]:
    return [show(pooled.value), " to ".join(map(show, pooled.interval or ())) or "–"]


def _signed(value: float) -> str:
    return f"{value:+,.2f}".replace("-", "−")


def _p(p: float | None) -> str:
    if p is None:
        return "–"
    return ("<0.001" if p < 0.001 else f"{p:.3f}") + ("*" if p < 0.05 else "")


def as_csv(tables: list[list[Row]]) -> str:
    """Format a line for each setting, with shares as fractions."""
    lines = [_line(row, number) for number, table in enumerate(tables, 1) for row in table]
    columns = list(dict.fromkeys(key for line in lines for key in line))
    text = io.StringIO()
    rows: list[list[Any]] = [columns, *([line.get(column) for column in columns] for line in lines)]
    csv.writer(text).writerows(map(_escape_formula, row) for row in rows)
    return text.getvalue()


def _line(row: Row, table: int) -> dict[str, Any]:
    line: dict[str, Any] = {"table": table, **row.settings, "seeds": len(row.jobs)}
    line["dev"] = None if math.isnan(row.dev) else row.dev
    figures: dict[str, Pooled | None] = {name: p for name, (p, _) in row.figures().items()}
    for name, pooled in (figures | {"difference": row.gap}).items():
        low, high = (pooled and pooled.interval) or (None, None)
        line |= {name: pooled and pooled.value, f"{name}_low": low, f"{name}_high": high}
    folders = " ".join(job.folder for job in row.jobs.values())
    return line | {"p": row.gap and row.gap.p, "p_holm": row.adjusted_p, "jobs": folders}


def _escape_formula(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell
