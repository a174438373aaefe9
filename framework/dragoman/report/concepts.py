"""The report of `experiment=concepts`."""

from typing import Any

from dragoman.concepts.inventory import OUTLIER, Inventory
from dragoman.concepts.trained import Concepts
from dragoman.report.sections import DEMO_NOTE, Curve, Section, number

MEASURES = {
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
        "passed": "that also pass the check of meaning",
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
    live = [concepts.matcher.inventory.concepts[c] for c in concepts.matcher.live.tolist()]
    serving = [concept for concept in live if concept.serves]
    lines = [
        f"Utterances: {sizes}; {metrics['clustering']['outliers']:,} set aside. Concepts: "
        f"{len(live):,}, of which {len(serving):,} have a canonical and "
        f"{sum(concept.approved for concept in serving):,} are approved."
    ]
    if concepts.reviews:
        lines.append(f"{sum(len(r.edits) for r in concepts.reviews)} reviewed edits were kept.")
    if not serving:
        lines.append("Write canonicals in the phrasebook, or add translations or a translator.")
    if metrics["classifier"]["accuracy"] is not None and "test" not in metrics["utterances"]:
        lines.append(
            "With no test file, accuracy is on utterances held out of the classifier only."
        )
    return lines + [DEMO_NOTE] * demo


def sections(metrics: dict[str, Any], inventory: Inventory) -> list[Section]:
    measures = [
        [name, number(metrics[group][key], 3)]
        for group, names in MEASURES.items()
        for key, name in names.items()
        if metrics[group][key] is not None
    ]
    points = [(p["coverage"], p["precision"]) for p in metrics["scope"]["curve"]]
    sizes = {c: texts.total() for c, texts in inventory.members().items() if c != OUTLIER}
    order = sorted(sizes, key=lambda c: -sizes[c])
    concepts = [(c, inventory.concepts[c]) for c in order]
    return [
        Section("Results", ["measure", "value"], measures, headline=True),
        Section(
            "Precision against coverage",
            [],
            [],
            "The nearest concept on test utterances, as the threshold falls; before the check of "
            "meaning. A hit has the same reference label as the concept's representative.",
            figure=Curve("coverage", "precision", points) if points else None,
        ),
        Section(
            "Concepts",
            ["concept", "representative", "canonical", "size"],
            [
                [
                    str(n),
                    c.wording,
                    "(dropped)" if c.dropped else c.canonical or "",
                    f"{sizes[n]:,}",
                ]
                for n, c in concepts
            ],
            headline=True,
            text_columns=(1, 2),
            bars=[sizes[c] for c in order],
        ),
    ]
