"""The report of `experiment=concepts`."""

from functools import partial
from typing import Any

from dragoman.concepts.calibration import HeldOut
from dragoman.concepts.inventory import OUTLIER, Inventory
from dragoman.concepts.trained import Concepts
from dragoman.evaluation.concepts import confusions, held_out_curve
from dragoman.report.axis import Axis
from dragoman.report.clusters import cards, cards_caption, heat_section, map_section
from dragoman.report.figures import Bars, Chart, Line
from dragoman.report.items import Items
from dragoman.report.sections import DEMO_NOTE, Section, excerpt, number

MAX_PAIRS = 12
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
        "out_of_scope_passed": "out-of-scope utterances that pass",
    },
    "dev": {"consistency": "held-out utterances that return to their concept"},
}


def notes(metrics: dict[str, Any], concepts: Concepts, demo: bool) -> list[str]:
    sizes = ", ".join(
        f"{n:,} {part.replace('_', ' ')}" for part, n in metrics["utterances"].items()
    )
    inventory = concepts.matcher.inventory
    nonempty = inventory.nonempty().values()
    usable = [concept for concept in nonempty if concept.is_usable]
    lines = [
        f"Utterances: {sizes}; {metrics['clustering']['outliers']:,} set aside. Concepts: "
        f"{len(nonempty):,}, of which {len(usable):,} have a canonical and "
        f"{sum(concept.approved for concept in usable):,} are approved."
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
    if counted := [f"{name}: {count:,}." for name, count in problems.items() if count]:
        lines.append(" ".join([*counted, "The phrasebook shows each under 'problem'."]))
    if not usable:
        lines.append("Write canonicals in the phrasebook, or add translations or a translator.")
    if metrics["classifier"]["accuracy"] is not None and "test" not in metrics["utterances"]:
        lines.append(
            "With no test file, accuracy is on utterances held out of the classifier only."
        )
    return lines + [DEMO_NOTE] * demo


def sections(
    metrics: dict[str, Any], items: Items, inventory: Inventory, held_out: HeldOut
) -> list[Section]:
    measures = [
        [name, number(metrics[group][key], 3)]
        for group, names in METRIC_LABELS.items()
        for key, name in names.items()
        if metrics[group][key] is not None
    ]
    return [
        Section("Results", ["measure", "value"], measures, headline=True),
        _precision(metrics["scope"]["curve"], inventory, held_out),
        map_section(items),
        _concepts(items, inventory),
        _confusable(inventory, held_out),
        heat_section(items),
    ]


def _precision(curve: list[dict[str, Any]], inventory: Inventory, held_out: HeldOut) -> Section:
    caption = (
        "The nearest concept on test utterances, as the threshold falls; before the meaning "
        "check. A hit has the same reference label as the concept's representative."
    )
    if not curve:
        curve = held_out_curve(held_out, inventory.concept_of)
        caption = (
            f"With no labelled test set, this is on {len(held_out.rows):,} training utterances "
            "held out of the classifier, as the threshold falls. A hit returns to its own cluster, "
            "so this shows how consistent the concepts are, and not whether they are right."
        )
    points = [(point["coverage"], point["precision"]) for point in curve]
    y = Axis.over([0.9, 1, *(precision for _, precision in points)], "precision", percent=True)
    chart = Chart(Axis.over([0, 1], "coverage", percent=True), y, [Line("precision", points)])
    return Section("Precision against coverage", caption=caption, figure=chart)


def _concepts(items: Items, inventory: Inventory) -> Section:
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
        figure=partial(cards, items, sizes, headings),
    )


def _confusable(inventory: Inventory, held_out: HeldOut) -> Section:
    pairs = list(confusions(held_out, inventory.concept_of).items())
    shown = pairs[:MAX_PAIRS]
    rows = [
        [
            *(cell for c in pair for cell in (str(c), excerpt(inventory.concepts[c].wording))),
            excerpt(inventory.texts[mistaken[0]]),
            str(len(mistaken)),
        ]
        for pair, mistaken in shown
    ]
    cut = f" These are the commonest {MAX_PAIRS} of {len(pairs):,} pairs." * (pairs != shown)
    return Section(
        "Confusable concepts",
        ["", "concept", "", "mixed up with", "for example", "times"],
        rows,
        f"{len(held_out.rows):,} training utterances, drawn at random, were held out of the "
        f"classifier. A mix-up put one in the other concept of the pair, either way round.{cut}",
        text_columns=(1, 3, 4),
        figure=Bars([len(mistaken) for _, mistaken in shown]) if shown else None,
        if_empty="No pair was mixed up.",
    )
