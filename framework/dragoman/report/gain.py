"""The chart of perplexity change against position in the dialog."""

from collections.abc import Mapping
from typing import Any

from dragoman.evaluation.by_turn import POSITIONS
from dragoman.report.axis import Axis
from dragoman.report.figures import Chart, Line
from dragoman.report.sections import change_interval

TITLE = "Gain by turn"
CAPTION = (
    "The adapted model's change in perplexity from the baseline, early and late in a dialog; "
    "lower is better. Bars are 95% intervals, which resample whole dialogs. A point needs two."
)


def turns(group: dict[str, Any]) -> str:
    """Return the label of a `by_turn` group, such as "5–8"."""
    first = group["from_turn"]
    last = next((position for position in POSITIONS if position >= first), None)
    return f"{first}+" if last is None else str(first) if last == first else f"{first}–{last}"


def gain_chart(languages: Mapping[str, list[dict[str, Any]]]) -> Chart | None:
    """Chart each language's groups of turns, but for those that only one dialog reaches."""
    languages = {k: [g for g in each if g.get("dialogs") != 1] for k, each in languages.items()}
    groups = sorted((g for each in languages.values() for g in each), key=lambda g: g["from_turn"])
    if not (names := list(dict.fromkeys(map(turns, groups)))):
        return None
    lines = []
    for number, (lang, each) in enumerate(languages.items()):
        shift = 0.12 * (number - (len(languages) - 1) / 2)  # so that bars do not hide each other
        intervals = {names.index(turns(g)) + shift: i for g in each if (i := change_interval(g))}
        points = [(x, value) for x, (_, value, _) in intervals.items()]
        lines.append(Line(lang, points, [(low, high) for low, _, high in intervals.values()]))
    values = [0, *(value for group in groups for value in change_interval(group) or ())]
    y = Axis.over(values, "change in perplexity", percent=True)
    return Chart(Axis.of_groups(names, "turn"), y, lines)
