"""Report sections that quote test turns: before and after adapting, and those refused."""

import re
from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher
from functools import partial
from heapq import nlargest
from typing import NamedTuple

from dragoman.corpus.summary import counted
from dragoman.evaluation.direction import Direction, Texts
from dragoman.evaluation.measures import Measure
from dragoman.evaluation.replay import Outputs, Refusal
from dragoman.report.figures import Example, Examples
from dragoman.report.sections import Section, excerpt
from dragoman.report.terms import explained

MAX_EXAMPLES = 3  # in each group
MAX_REFUSALS = 200
SHOWN_REFUSALS = 8
MAX_CHARACTERS = 400


class Change(NamedTuple):
    turn: int
    gain: float  # above 0 if it got better
    error: float  # how far its score now is from a perfect one


def transcripts(test: Direction, before: Outputs, after: Outputs) -> Section:
    said, wer = {"said": [turn.text for turn in test.turns]}, test.measures["wer"]
    title = "Transcripts, before and after"
    return before_and_after(title, "WER", wer, said, before.transcripts, after.transcripts)


def translations(
    test: Direction, before: Outputs, after: Outputs, titles: tuple[str, str]
) -> list[Section]:
    """Quote translations before and after adapting, and then those refused, under two titles."""
    turns, found = test.turns, []
    if chrf := test.measures.get("chrf"):
        given = {
            "said": [t.text or None for t in turns],
            "reference": [t.translation for t in turns],
        }
        texts = before.translations, after.translations
        found.append(before_and_after(titles[0], "chrF", chrf, given, *texts))
    if turns:
        refusals = {"after adapting": after.withheld, "before": before.withheld}
        found.append(refused(titles[1], refusals, len(turns)))
    return found


def before_and_after(
    title: str, name: str, measure: Measure, given: Mapping[str, Texts], before: Texts, after: Texts
) -> Section:
    """Quote the worst and the changed turns. `name` is "WER" or "chrF"; `given` is by label."""
    sign, perfect = (-1, 0) if name == "WER" else (1, 100)
    changes = []
    for turn, (old, new) in enumerate(zip(before, after, strict=True)):
        was, now = (measure.of_turn(turn, text) for text in (old, new))
        if was is not None and now is not None:
            changes.append(Change(turn, sign * (now - was), abs(now - perfect)))
    better, worse = sum(c.gain > 0 for c in changes), sum(c.gain < 0 for c in changes)
    scored = " with a reference" * (len(changes) < len(after))
    finding = (
        f"Of {counted(len(changes), 'test turn')}{scored}, by {name}, {better:,} got better, "
        f"{worse:,} worse, and {len(changes) - better - worse:,} neither."
    )
    return Section(
        title,
        caption="The most improved are of those that now match their reference. Typical changes "
        "are from the middle of the ranking. Changed words are marked.",
        figure=partial(_examples, changes, given, before, after),
        if_empty="Adapting changed no turn's score.",
        finding=finding,
        terms=explained(name),
    )


def _examples(
    changes: list[Change], given: Mapping[str, Texts], before: Texts, after: Texts
) -> Examples | None:
    distinct = {(before[change.turn], after[change.turn]): change for change in changes}.values()
    worst = nlargest(MAX_EXAMPLES, (c for c in distinct if c.error), key=lambda c: c.error)
    ranked = sorted((c for c in distinct if c.gain and c not in worst), key=lambda c: -c.gain)
    harmed = [change for change in ranked[::-1][:MAX_EXAMPLES] if change.gain < 0]
    best = [change for change in ranked if not change.error][:MAX_EXAMPLES]
    rest = [change for change in ranked if change not in best + harmed]
    typical = rest[max(len(rest) - MAX_EXAMPLES, 0) // 2 :][:MAX_EXAMPLES]
    found = []
    for group, each in (
        ("The furthest from the reference, after adapting", worst),
        ("The most harmed of the rest", harmed),
        ("Typical", typical),
        ("The most improved", best),
    ):
        for turn, *_ in each:
            lines = [(k, [(quoted(texts[turn]), False)]) for k, texts in given.items()]
            old, new = _marked(quoted(before[turn]), quoted(after[turn]))
            found.append(Example(group, [lines[0], ("before", old), ("after", new), *lines[1:]]))
    return Examples(found) if found else None


def quoted(text: str | None) -> str:
    return excerpt(text or "(nothing)", MAX_CHARACTERS)


def without_preamble(problem: str) -> str:
    return problem.removeprefix("The translation was refused: ")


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
            quoted(refusal.source),
            quoted(refusal.draft),
            without_preamble(refusal.problem),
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
