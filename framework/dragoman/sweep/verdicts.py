"""Says in words which setting won a comparison, and whether by more than noise."""

import math
import re
from collections.abc import Callable

from dragoman.corpus.summary import counted
from dragoman.evaluation.bootstrap import MIN_CASES
from dragoman.evaluation.estimate import Estimate, Unit
from dragoman.report.sections import number, percent
from dragoman.sweep.compare import Row

SIGNIFICANT = 0.05
MAX_NAMED = 3  # settings, in a sentence
FORMATS: dict[Unit, Callable[[float], str]] = {
    "number": number,
    "share": "{:.1%}".format,
    "change": percent,
}
WORSE, BETTER, NOISE, UNTESTED = "worse", "better on test", "within noise", "not tested"
TOO_FEW = "too few to tell"

_LOWER = re.compile(r"perplexity(_change)?|wer|ter")
_HIGHER = re.compile(r"(bleu|chrf|clustering)(_.*)?|.*accuracy.*")


def headline_of(row: Row) -> Estimate | None:
    return next(iter(row.headlines().values()), None)


def better_way(figure: str, maximised: bool) -> str:
    """Say "higher" or "lower". A plugin's own figure goes the way of its dev score."""
    is_higher = not _LOWER.fullmatch(figure) and (maximised or _HIGHER.fullmatch(figure))
    return "higher" if is_higher else "lower"


def has_winner(table: list[Row]) -> bool:
    return len(table) > 1 and not math.isnan(table[0].dev)


def tested(table: list[Row]) -> str:
    """Say how many cases each job's headline figure has, as in "5 dialogs"."""
    counts = [estimate.cases for row in table for estimate in row.headlines().values()]
    fewest = f"{min(counts):,} to " * (min(counts) < max(counts))
    return fewest + counted(max(counts), table[0].first.items.removesuffix("s"))


def against_winner(row: Row) -> str:
    """Give a row's result on test against the first of its table."""
    if not (row.gap and (headline := headline_of(row))):
        return UNTESTED
    if 0 < headline.items < MIN_CASES:
        return TOO_FEW
    if row.adjusted_p is None:
        return UNTESTED
    if row.adjusted_p >= SIGNIFICANT:
        return NOISE
    is_higher_better = better_way(headline.name, row.first.maximised) == "higher"
    return BETTER if (row.gap.value > 0) == is_higher_better else WORSE


def finding(table: list[Row]) -> str:
    """Conclude from one table, in a sentence without its full stop."""
    best, *others = table
    score = ""
    if headline := headline_of(best):
        value = FORMATS[headline.unit](best.figures()[headline.name][0].value)
        way = better_way(headline.name, best.first.maximised)
        score = f"test {headline.name} is {value} ({way} is better)"
    if not others:
        return f"{_named([best])} has nothing to be compared with{'; its ' * bool(score)}{score}"
    if not has_winner(table):
        return "No setting wins, since the corpus is too small to give a dev score"
    if not score:
        return f"{_named([best])} wins on dev, and no test figure tells whether that beats noise"
    groups = {
        verdict: [row for row in others if against_winner(row) == verdict]
        for verdict in (BETTER, TOO_FEW, NOISE, UNTESTED)
    }

    def rivals(rows: list[Row]) -> str:
        return (
            "every other setting's" if len(rows) == len(others) > 1 else f"that of {_named(rows)}"
        )

    outcome = f"beats {rivals(others)} by more than noise"
    if groups[BETTER]:
        outcome = f"is worse than {rivals(groups[BETTER])}, by more than noise"
    elif groups[TOO_FEW]:
        outcome = f"rests on {tested(table)}, too few to tell it from {rivals(groups[TOO_FEW])}"
    elif groups[NOISE]:
        outcome = f"is within noise of {rivals(groups[NOISE])}"
    elif groups[UNTESTED]:
        outcome = f"could not be tested against {rivals(groups[UNTESTED])}"
    sentence = f"{_named([best])} wins on dev; its {score}, which {outcome}"
    if ahead := [row for row in others if row.dev_gap < 0]:
        sentence += f", though {_named(ahead)} did better on dev in the seeds that did not fail"
    return sentence


def _named(rows: list[Row]) -> str:
    names = [" ".join(f"{k}={v}" for k, v in row.settings.items()) for row in rows[:MAX_NAMED]]
    more = f" and {len(rows) - MAX_NAMED} more" * (len(rows) > MAX_NAMED)
    return (" and " if len(rows) == 2 else ", ").join(names) + more or "The one setting"
