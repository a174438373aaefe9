"""The report of `experiment=concepts`."""

from collections import defaultdict
from functools import partial
from typing import Any

from scipy.stats import binomtest

from dragoman.concepts.calibration import HeldOut
from dragoman.concepts.inventory import OUTLIER, Inventory
from dragoman.concepts.trained import Concepts
from dragoman.corpus.summary import counted
from dragoman.evaluation.bootstrap import MIN_CASES
from dragoman.evaluation.concepts import confusions, held_out_curve
from dragoman.report.axis import Axis
from dragoman.report.clusters import cards, cards_caption, heat_section, map_section
from dragoman.report.figures import Bars, Cards, Chart, Confusion, Line
from dragoman.report.items import Items
from dragoman.report.sections import DEMO_NOTE, Section, excerpt, number, share, to_card
from dragoman.report.terms import explained, explained_in

SHOWN_PAIRS = 12
MAX_WORDINGS = 200_000  # in the whole page, or a browser would not open it
METRIC_LABELS = {
    "clustering": {
        "acc": "clustering accuracy (ACC)",
        "nmi": "normalised mutual information (NMI)",
        "agreement": "agreement on pairs",
        "entropy": "average entropy, bits",
        "mutual_information": "mutual information, bits",
    },
    "classifier": {"accuracy": "classifier accuracy", "accuracy_at_4": "4-best accuracy"},
    "scope": {
        "in_scope": "test utterances in scope",
        "in_scope_precision": "  their precision",
        "passed": "that also pass the meaning check",
        "passed_precision": "  their precision",
        "out_of_scope_rejected": "out-of-scope utterances rejected",
        "out_of_scope_passed": "out-of-scope utterances that pass (lower is better)",
    },
    "dev": {"consistency": "held-out utterances that return to their concept"},
}

Confused = dict[tuple[int, int], list[str]]  # by their own concept, and the one that was given


def conclusion(metrics: dict[str, Any], concepts: Concepts) -> str:
    found, cases = concepts.matcher.inventory.nonempty().values(), metrics["cases"]
    sentence = (
        f"The {counted(metrics['utterances']['train'], 'training utterance')} make "
        f"{counted(len(found), 'concept')}, {sum(c.is_usable for c in found):,} with a translation"
    )
    if (accuracy := metrics["classifier"]["accuracy"]) is None:
        found_again = _share_of(metrics["dev"]["consistency"], cases["consistency"], "held-out")
        return (
            f"{sentence}; {found_again} return to their own concept, and only labels could tell "
            "whether that is the right one."
        )
    part = "test" if metrics["utterances"].get("test") else "held-out"
    right = _share_of(accuracy, cases["accuracy"], part)
    return f"{sentence}, and the nearest concept is right for {right}."


def _share_of(value: float, cases: int, part: str) -> str:
    """Word a share with its base, as in "78% of 707 test utterances", or "2 of 3 …" if few."""
    amount = round(value * cases) if cases < MIN_CASES else f"{value:.0%}"
    return f"{amount} of {counted(cases, f'{part} utterance')}"


def notes(metrics: dict[str, Any], concepts: Concepts, demo: bool) -> list[str]:
    inventory = concepts.matcher.inventory
    usable = [concept for concept in inventory.nonempty().values() if concept.is_usable]
    lines = [
        f"Approved concepts: {sum(concept.approved for concept in usable):,}. Utterances set "
        f"aside, as far from every concept: {metrics['clustering']['outliers']:,}."
    ]
    edits = {e.identity: e for review in concepts.reviews for e in review.edits}.values()
    conflicts = sum(edit.conflict for edit in edits)
    if edits:
        lines.append(f"{len(edits) - conflicts:,} reviewed edits were kept.")
    problems = {
        "Edits that conflict with another review": conflicts,
        "Sentences whose translations conflict": len(inventory.disputed),
        "Sentences with no translation that passes the check": (
            len(inventory.problems) - len(inventory.disputed)
        ),
    }
    if named := [f"{name}: {count:,}." for name, count in problems.items() if count]:
        lines.append(" ".join([*named, "The phrasebook shows each under 'problem'."]))
    if not usable:
        lines.append("Write canonicals in the phrasebook, or add translations or a translator.")
    if metrics["classifier"]["accuracy"] is not None and not metrics["utterances"].get("test"):
        lines.append(
            "With no test file, accuracy is on utterances held out of the classifier only."
        )
    return lines + [DEMO_NOTE] * demo


def sections(
    metrics: dict[str, Any], items: Items, inventory: Inventory, held_out: HeldOut
) -> list[Section]:
    measures = [
        [name, *_cells(metrics[group][key], metrics["cases"][key], group != "clustering")]
        for group, names in METRIC_LABELS.items()
        for key, name in names.items()
        if metrics[group][key] is not None
    ]
    confused = _confused(inventory, held_out)
    terms = explained_in(*(name.replace("accuracy (ACC)", "ACC") for name, *_ in measures))
    caption = (
        "Shares are from 0 to 1, and higher is better unless it says otherwise. Each figure is of "
        f"the utterances counted beside it; under {MIN_CASES} of them give only a count."
    )
    columns = ["measure", "value", "utterances", "95% interval"]
    return [
        Section("Results", columns, measures, caption, headline=True, terms=terms),
        _precision(metrics["scope"]["curve"], inventory, held_out),
        map_section(items),
        _concepts(items, inventory, confused),
        _confusable(inventory, confused, len(held_out.rows)),
        heat_section(items),
    ]


def _cells(value: float, cases: int, is_share: bool) -> list[str]:
    """Format a figure and its base. A share has Clopper and Pearson's interval too."""
    if not is_share:
        return [number(value, 3), f"{cases:,}", ""]
    ends = binomtest(round(value * cases), cases).proportion_ci()
    return [share(value, cases), f"{cases:,}", " to ".join(number(end, 3) for end in ends)]


def _precision(curve: list[dict[str, Any]], inventory: Inventory, held_out: HeldOut) -> Section:
    if curve:
        caption = (
            f"The nearest concept on {counted(curve[-1]['cases'], 'test utterance')}, as the "
            "threshold falls; before the meaning check. A hit has the same reference label as the "
            "concept's representative."
        )
    else:
        curve = held_out_curve(held_out, inventory.concept_of)
        caption = (
            f"With no labelled test set, this is on {len(held_out.rows):,} training utterances "
            "held out of the classifier, as the threshold falls. A hit returns to its own cluster, "
            "so this shows how consistent the concepts are, and not whether they are right."
        )
    points = [(p["coverage"], p["precision"]) for p in curve if p["cases"] >= MIN_CASES]
    y = Axis.over([0.9, 1, *(precision for _, precision in points)], "precision", percent=True)
    chart = Chart(Axis.over([0, 1], "coverage", percent=True), y, [Line("precision", points)])
    terms = explained("precision", "coverage")
    figure, empty = chart if points else None, "There are too few utterances for a curve."
    title = "Precision against coverage"
    return Section(title, caption=caption, figure=figure, if_empty=empty, terms=terms)


def _concepts(items: Items, inventory: Inventory, confused: Confused) -> Section:
    counts = {c: texts.total() for c, texts in inventory.members().items() if c != OUTLIER}
    sizes = dict(sorted(counts.items(), key=lambda pair: -pair[1]))
    headings = {
        n: [c.wording, "(dropped)" if c.dropped else c.canonical or ""]
        for n, c in enumerate(inventory.concepts)
    }
    return Section(
        "Concepts",
        ["concept", "representative", "canonical", "size"],
        [[str(n), *headings[n], f"{size:,}"] for n, size in sizes.items()],
        f"Each has its representative, then any canonical. {cards_caption(items, len(sizes))}",
        headline=True,
        text_columns=(1, 2),
        figure=partial(_cards, items, inventory, sizes, headings, confused),
        terms=explained("concept", "representative", "canonical"),
    )


def _cards(
    items: Items,
    inventory: Inventory,
    sizes: dict[int, int],
    headings: dict[int, list[str]],
    confused: Confused,
) -> Cards:
    """Make each concept's card, with its wordings and its confusions in both directions."""
    lost: dict[int, list[Confusion]] = defaultdict(list)
    gained: dict[int, list[Confusion]] = defaultdict(list)
    members = inventory.members()
    for (own, given), texts in confused.items():
        for found, concept, other in (lost, own, given), (gained, given, own):
            name = excerpt(inventory.concepts[other].wording, 60)
            found[concept].append(Confusion(other, name, len(texts)))
    limit = MAX_WORDINGS // len(sizes) if sum(map(len, members.values())) > MAX_WORDINGS else None
    plain = cards(items, sizes, headings)
    return Cards(
        plain.noun,
        [
            card._replace(
                wordings=members[card.cluster].most_common(limit),
                lost=lost[card.cluster],
                gained=gained[card.cluster],
            )
            for card in plain.cards
        ],
    )


def _confused(inventory: Inventory, held_out: HeldOut) -> Confused:
    """List the mistaken utterances in each direction, the commonest direction first."""
    found: Confused = defaultdict(list)
    for (a, b), rows in confusions(held_out, inventory.concept_of).items():
        for row in rows:
            pair = (a, b) if inventory.concept_of[row] == a else (b, a)
            found[pair].append(excerpt(inventory.texts[row]))
    return dict(sorted(found.items(), key=lambda entry: -len(entry[1])))


def _confusable(inventory: Inventory, confused: Confused, held_out: int) -> Section:
    def named(concept: int) -> str:
        return to_card(concept, f"{concept}: {excerpt(inventory.concepts[concept].wording)}")

    rows = [[*map(named, pair), texts[0], str(len(texts))] for pair, texts in confused.items()]
    return Section(
        "Confusable concepts",
        ["an utterance of", "was taken for", "for example", "times"],
        rows,
        f"{held_out:,} training utterances, drawn at random, were held out of the classifier. "
        "These are all the pairs that it confused. Two that are confused both ways may be one.",
        text_columns=(0, 1, 2),
        figure=Bars([len(texts) for texts in confused.values()]) if confused else None,
        if_empty="No pair was mixed up.",
        shown=SHOWN_PAIRS,
    )
