"""Shows an interpreter's test turns to a lay reader: a summary, the worst, and a workbook."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from dragoman.corpus.summary import counted
from dragoman.evaluation.outcomes import Outcome, Verdict
from dragoman.languages.tags import name_of
from dragoman.report.examples import quoted, without_preamble
from dragoman.report.sections import Section
from dragoman.review.phrasebook import workbook

FILE = "test_turns.xlsx"
MAX_LISTED, SHOWN = 200, 10  # on the page, and before it is unfolded
FEW_DIALOGS = 30  # fewer can miss what happens in a tenth of all conversations

LABELS: dict[Verdict, str] = {
    "suspect": "suspect",
    "withheld": "withheld",
    "different": "differs from the reference",
    "unscored": "no reference",
    "same": "says the same",
}
MEANINGS: dict[Verdict, str] = {
    "suspect": "It was passed on to the listener, though it seems to depart from the reference.",
    "withheld": "The listener got no translation, and the speaker would have to try again.",
    "different": "It was passed on in other words than the reference's. It may be right or wrong.",
    "unscored": "It was passed on, and the corpus has no translation to compare it with.",
}
COLUMNS = {
    "dialog": 14,
    "turn": 7,
    "speaker": 12,
    "language": 11,
    "said": 42,
    "translation": 42,
    "reference": 42,
    "needs a look": 14,
    "verdict": 22,
    "reason": 36,
    "chrF": 8,
    "withheld draft": 42,
    "before adapting": 42,
}


def opening(metrics: dict[str, Any], outcomes: Sequence[Outcome]) -> str:
    """Say what was tested, how little that may be, and what needs a look: a paragraph each."""
    if not outcomes:
        return "Nothing was tested, as there is no test turn. Give more dialogs, or corpus.test."
    dialogs, verdicts = metrics["tested"]["dialogs"], metrics["tested"]["verdicts"]
    by_language = Counter(name_of(str(each.turn.lang)) for each in outcomes)
    tested = (
        f"Only text was tested, and no speech: {counted(len(outcomes), 'turn')} of "
        f"{counted(dialogs, 'dialog')}, "
        f"{' and '.join(f'{n:,} from {name}' for name, n in by_language.items())}."
    )
    # With a chance of 5%, none of n dialogs has what a share of 1 − 0.05^(1/n) of all have.
    size = "That is very little: it" if dialogs < FEW_DIALOGS else "A test of this size"
    limits = (
        f"{size} can miss a mistake that comes up in {100 * (1 - 0.05 ** (1 / dialogs)):.2g}% of "
        "such conversations, and it says nothing of other topics."
    )
    if known := metrics["tested"]["in_training"]:
        limits += f" The training dialogs have {known:,} of these turns word for word."
    kinds = {
        "suspect": "seemed to say something other than the corpus's own translation",
        "withheld": "got no translation",
        "different": "differed in wording, and may be right or wrong",
        "unscored": "had no translation in the corpus to compare with",
    }
    parts = "; ".join(f"{verdicts[v]:,} {words}" for v, words in kinds.items() if verdicts[v])
    count = metrics["tested"]["need_a_look"]
    look = (
        f"{count:,} of the {counted(len(outcomes), 'turn')} need{'s' * (count == 1)} a look from a "
        f"person who knows both languages: {parts}. The worst are below, and {FILE} has every turn."
        if count
        else f"No turn needs a person's look: each says the same as the corpus's own translation. "
        f"{FILE} has every turn."
    )
    return "\n".join([tested, limits, look])


def worst_turns(outcomes: Sequence[Outcome]) -> Section:
    """List the turns that need a look, in their order. Repeats of one share a row."""
    repeats: dict[tuple[str | None, ...], list[Outcome]] = {}
    for each in outcomes:
        if each.verdict != "same":
            texts = each.turn.text, each.translation, each.turn.translation
            repeats.setdefault(texts, []).append(each)
    rows = [
        [
            *map(quoted, texts),
            ": ".join(filter(None, [LABELS[first.verdict], without_preamble(first.reason)])),
            f"{first.dialog}, turn {first.number}" + f", and {len(more):,} more" * bool(more),
        ]
        for texts, (first, *more) in list(repeats.items())[:MAX_LISTED]
    ]
    present = {each.verdict for each in outcomes}
    return Section(
        "The worst turns",
        ["said", "the listener got", "reference", "why look", "dialog"],
        rows,
        "The final model's, with the likeliest errors first. A wrong turn can be far down the list."
        + f" These are the first {MAX_LISTED}; {FILE} has all." * (len(repeats) > MAX_LISTED),
        text_columns=(0, 1, 2, 3, 4),
        if_empty="No turn needs a look." * bool(outcomes),
        terms={"reference": "The corpus's own translation of the turn."}
        | {LABELS[verdict]: text for verdict, text in MEANINGS.items() if verdict in present},
        shown=SHOWN,
    )


def as_workbook(outcomes: Sequence[Outcome]) -> bytes:
    """Make a workbook with a row for every turn, whole and in their order."""
    rows: list[list[str | int]] = [
        [
            each.dialog,
            each.number,
            each.turn.speaker or "",
            str(each.turn.lang),
            each.turn.text,
            each.translation or "",
            each.turn.translation or "",
            "no" if each.verdict == "same" else "yes",
            LABELS[each.verdict],
            without_preamble(each.reason),
            "" if each.chrf is None else round(each.chrf),
            each.draft or "",
            each.before or "",
        ]
        for each in outcomes
    ]
    return workbook(turns=(COLUMNS, rows))
