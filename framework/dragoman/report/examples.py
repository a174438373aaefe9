"""Report sections that quote test turns: before and after adapting, and those refused."""

import re
from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher
from functools import partial
from typing import NamedTuple

from dragoman.evaluation.refusals import Refusal
from dragoman.evaluation.speech.measures import Measure
from dragoman.report.figures import Example, Examples
from dragoman.report.sections import Section, excerpt
from dragoman.report.terms import explained

MAX_EXAMPLES = 3  # in each group
MAX_REFUSALS = 200
SHOWN_REFUSALS = 8
MAX_CHARACTERS = 400

Texts = Sequence[str | None]


class Change(NamedTuple):
    turn: int
    gain: float  # above 0 if it got better


def before_and_after(
    title: str, name: str, measure: Measure, given: Mapping[str, Texts], before: Texts, after: Texts
) -> Section:
    """Quote turns that adapting changed. `name` is "WER" or "chrF", and `given` is by label."""
    changes = []
    for turn, (old, new) in enumerate(zip(before, after, strict=True)):
        if old != new:
            was, now = (measure.of_turn(turn, text) for text in (old, new))
            if was is not None and now is not None and was != now:
                changes.append(Change(turn, was - now if name == "WER" else now - was))
    better = sum(change.gain > 0 for change in changes)
    finding = (
        f"Of {len(after):,} test turns, by {name}, {better:,} got better, "
        f"{len(changes) - better:,} worse, and {len(after) - len(changes):,} neither."
    )
    return Section(
        title,
        caption="Typical changes are from the middle of the ranking. Changed words are marked.",
        figure=partial(_examples, changes, given, before, after),
        if_empty="Adapting changed no turn's score.",
        finding=finding,
        terms=explained(name),
    )


def _examples(
    changes: list[Change], given: Mapping[str, Texts], before: Texts, after: Texts
) -> Examples | None:
    distinct = {(before[change.turn], after[change.turn]): change for change in changes}
    ranked = sorted(distinct.values(), key=lambda change: -change.gain)
    best = [change for change in ranked[:MAX_EXAMPLES] if change.gain > 0]
    worst = [change for change in ranked[::-1][:MAX_EXAMPLES] if change.gain < 0]
    rest = ranked[len(best) : len(ranked) - len(worst)]
    typical = rest[max(len(rest) - MAX_EXAMPLES, 0) // 2 :][:MAX_EXAMPLES]
    found = []
    for group, each in (
        ("Typical", typical),
        ("The most improved", best),
        ("The most harmed", worst),
    ):
        for turn, _ in each:
            lines = [(k, [(_quoted(texts[turn]), False)]) for k, texts in given.items()]
            old, new = _marked(_quoted(before[turn]), _quoted(after[turn]))
            found.append(Example(group, [lines[0], ("before", old), ("after", new), *lines[1:]]))
    return Examples(found) if found else None


def _quoted(text: str | None) -> str:
    return excerpt(text or "(nothing)", MAX_CHARACTERS)


def _marked(old: str, new: str) -> list[list[tuple[str, bool]]]:
    """Split two texts into runs of words, each with whether the other text lacks it."""
    a, b = (re.findall(r"\s*\S+", f" {text}") for text in (old, new))
    runs = SequenceMatcher(None, a, b, autojunk=False).get_opcodes()
    return [
        [("".join(a[i:j]), kind != "equal") for kind, i, j, _, _ in runs if j > i],
        [("".join(b[i:j]), kind != "equal") for kind, _, _, i, j in runs if j > i],
    ]


def refused(title: str, refusals: Mapping[str, Sequence[Refusal]], turns: int) -> Section:
    """List the test turns that got no translation, by condition."""
    rows = [
        [
            condition,
            _quoted(refusal.source),
            _quoted(refusal.draft),
            refusal.problem.removeprefix("The translation was refused: "),
        ]
        for condition, each in refusals.items()
        for refusal in each[:MAX_REFUSALS]
    ]
    counts = " and ".join(f"{len(each):,} {condition}" for condition, each in refusals.items())
    cut = f" These are the first {MAX_REFUSALS} of each." * (
        sum(map(len, refusals.values())) > len(rows)
    )
    return Section(
        title,
        ["when", "said", "the draft", "why"],
        rows,
        f"The listener hears none of these drafts. The check may refuse a right one too.{cut}",
        text_columns=(0, 1, 2, 3),
        if_empty="Every turn had a translation that passed the check.",
        finding=f"Of {turns:,} test turns, there was no translation for {counts}.",
        terms=explained("refused"),
        shown=SHOWN_REFUSALS,
    )
