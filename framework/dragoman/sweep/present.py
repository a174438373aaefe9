"""Presents a sweep's comparison as a report, for the terminal and the page, and as CSV."""

from __future__ import annotations

import csv
import io
import math
import re
from collections.abc import Callable, Iterable, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import quote

from dragoman.report.figures import Intervals
from dragoman.report.sections import Links, Report, Section, number, percent, signed
from dragoman.report.terms import explained, explained_in
from dragoman.sweep import verdicts
from dragoman.sweep.compare import Row, rows_of, varied
from dragoman.sweep.job_record import JobRecord
from dragoman.sweep.pooling import Pooled
from dragoman.sweep.verdicts import FORMATS, better_way

CAPTION = (
    "Means over the seeds. The winner is the best on dev, where {dev} is better. A setting that "
    "lacks a seed cannot win, and is placed and tested by the seeds that it has."
)
DIFFERENCE = {
    "Δ": "This row's test figure minus the winner's, paired by item and seed. Its interval is of "
    "95%.",
    "p": "The chance of so large a Δ from noise alone: two-sided, and adjusted for this table's "
    "rows by Holm's method. * marks p < 0.05, which is taken as real.",
}
_TERM_OF = {"wer": "WER", "bleu": "BLEU", "chrf": "chrF", "ter": "TER", "acc": "ACC", "nmi": "NMI"}
# What a spreadsheet would run as a formula. A negative number is none.
_FORMULA = re.compile(r"(?!-[\d.]+(e-?\d+)?$)\s*[=+\-@]")


def report(tables: list[list[Row]], records: Sequence[JobRecord]) -> Report:
    settings = rows_of(records)
    notes = [*_corpora(records), f"Jobs: {len(records)}. Settings: {len(settings)}."]
    if failed := [str(record.number) for record in records if record.error]:
        notes.append(f"Failed, and so left out: job {', '.join(failed)}.")
    if len(tables) > 1:
        notes.append("Settings that differ in their test data or measure have separate tables.")
    if any(len(row.jobs) == 1 for table in tables for row in table):
        notes.append("With one seed, an interval leaves out the seed's own effect. Add seed=0,1,2.")
    sections = []
    failures = [row for row in settings if not row.jobs]
    findings = [*map(verdicts.finding, tables)]
    for table, finding in zip(tables, findings, strict=True):
        ranking = _ranking(table, failures if table is tables[0] else [])
        if len(tables) > 1:
            ranking.finding = " ".join([f"{finding}.", *_corpora(row.first for row in table)])
        sections += [ranking, _figures(table)]
    return Report(
        "Comparison",
        notes,
        [*sections, _jobs(records)],
        f"dragoman-{version('dragoman')}",
        conclusion=f"{'; '.join(findings)}.",
    )


def _corpora(records: Iterable[JobRecord]) -> list[str]:
    return [*dict.fromkeys(record.corpus for record in records if record.corpus)]


def _ranking(table: list[Row], failures: list[Row]) -> Section:
    """Rank one table's settings, and list below them those that have no job left."""
    best, headline = table[0], verdicts.headline_of(table[0])
    columns = [*best.settings, "result", "seeds", "dev"]
    results = ["winner" * verdicts.has_winner(table), *map(verdicts.against_winner, table[1:])]
    rows = [
        [*row.settings.values(), result, _seeds(row), number(row.dev, 3)]
        for row, result in zip(table, results, strict=True)
    ]
    title, plot, terms = best.first.title, None, explained("dev", "seeds")
    caption = CAPTION.format(dev="higher" if best.first.maximised else "lower")
    if headline:
        if headline.cases:
            caption = f"Each job was tested on {verdicts.tested(table)}. {caption}"
        way = better_way(headline.name, best.first.maximised)
        title += f": test {headline.name}, where {way} is better"
        columns += ["test", "Δ", "interval of Δ", "p"]
        show = signed if headline.unit == "number" else percent
        for row, cells in zip(table, rows, strict=True):
            cells.append(FORMATS[headline.unit](row.figures()[headline.name][0].value))
            cells += [*_cells(row.gap, show), _p(row.adjusted_p)] if row.gap else ["", "", ""]
        gaps = (row.gap for row in [*table, *failures])
        spans = [
            (g.interval[0], g.value, g.interval[1]) if g and g.interval else None for g in gaps
        ]
        plot = Intervals(spans, percent=show is percent)
        terms |= explained("test") | _terms([headline.name]) | DIFFERENCE
    for row, cells in zip(table, rows, strict=True):
        cells.append(Links([*map(_link, row.jobs.values())]))
    blank = [""] * (len(columns) - len(best.settings) - 1)
    rows += [[*row.settings.values(), "failed", _seeds(row), *blank] for row in failures]
    return Section(
        title,
        [*columns, "reports"],
        rows,
        caption,
        headline=True,
        text_columns=tuple(range(len(best.settings) + 1)),
        figure=plot,
        terms=terms,
        marked=0 if verdicts.has_winner(table) else None,
    )


def _seeds(row: Row) -> str:
    return f"{len(row.jobs)}" + f" ({len(row.failed)} failed)" * bool(row.failed)


def _link(record: JobRecord) -> tuple[str, str]:
    return str(record.number), quote(Path(record.folder, "report.html").as_posix())


def _terms(figures: Sequence[str]) -> dict[str, str]:
    """Explain the measures in figures' names, such as "bleu_en-de"."""
    words = (word for name in figures for word in name.replace("at_4", "4-best").split("_"))
    return explained_in(*(_TERM_OF.get(word, word) for word in words))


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
    text, terms = tuple(range(len(keys) + 1)), _terms(list(figures[0])) | explained("95% interval")
    return Section("Test figures", columns, rows, caption, True, text, terms=terms)


def _jobs(records: Sequence[JobRecord]) -> Section:
    keys = varied(records)
    rows = [
        [_folder(r), *(r.overrides.get(key, "") for key in keys), number(r.dev, 3), _outcome(r)]
        for r in records
    ]
    caption = "Each folder holds that job's model, metrics and report."
    text = (*range(len(keys) + 1), len(keys) + 2)
    return Section("Jobs", ["folder", *keys, "dev", "test"], rows, caption, text_columns=text)


def _folder(record: JobRecord) -> str:
    """Link to a job's report. A job that failed has none, or an earlier sweep's."""
    return record.folder if record.error else Links([(record.folder, _link(record)[1])])


def _outcome(record: JobRecord) -> str:
    figures = (f"{e.name} {FORMATS[e.unit](e.value)}" for e in record.estimates)
    return f"Failed: {record.error}" if record.error else ", ".join(figures)


def _cells(pooled: Pooled, show: Callable[[float], str]) -> list[str]:
    return [show(pooled.value), " to ".join(map(show, pooled.interval or ())) or "–"]


def _p(p: float | None) -> str:
    if p is None:
        return "–"
    return ("<0.001" if p < 0.001 else f"{p:.3f}") + ("*" if p < verdicts.SIGNIFICANT else "")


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
    return line | {
        "p": row.gap and row.gap.p,
        "p_holm": row.adjusted_p,
        "jobs": " ".join(job.folder for job in row.jobs.values()),
        "failed": " ".join(job.folder for job in row.failed),
        "data": row.first.corpus,
    }


def _escape_formula(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell
