"""The report of `experiment=interpreter`, from its metrics."""

from collections.abc import Sequence
from typing import Any

from dragoman.corpus.dialogs import Corpus
from dragoman.languages.tags import name_of
from dragoman.report.clusters import map_section
from dragoman.report.dialog_lm import subdomains
from dragoman.report.figures import Intervals
from dragoman.report.items import Items
from dragoman.report.sections import (
    DEMO_NOTE,
    SKIPPED,
    Section,
    against_noise,
    change_interval,
    number,
    signed,
)
from dragoman.report.terms import explained, explained_in

CONDITIONS = {
    "alone": "the plain translator",
    "finetuned": "+ fine-tuning",
    "memory": "+ translation memory",
    "reranked": "+ reranking",
    "adapted": "+ the dialog",
}
WITHOUT = {
    "finetuning": "without fine-tuning, and its reranking",
    "memory": "without the translation memory",
    "reranking": "without reranking",
    "dialog": "without the dialog",
}
CAPTION = (
    "A refused turn counts as empty. The gain is in BLEU over the row above, with its 95% "
    "interval by a paired bootstrap over dialogs."
)


def notes(metrics: dict[str, Any], corpus: Corpus, demo: bool) -> list[str]:
    lines = [DEMO_NOTE] * demo
    spoken = {turn.lang for dialog in corpus.test for turn in dialog.turns}
    if len(spoken) == 1 and all(metrics["turns"].values()):
        lines.append(
            f"The test dialogs are all in {name_of(str(*spoken))}, so the other direction was "
            "tested on their translations."
        )
    if corpus.test_is_held_out:
        lines.append("The phrasebooks were not tested, since they hold the test dialogs.")
    return [*lines, _gain(metrics)]


def _gain(metrics: dict[str, Any]) -> str:
    clauses = []
    for direction, scores in metrics["directions"].items():
        if gain := metrics["gain"][direction]:
            before, after = (f"{scores[name]['bleu']:.1f}" for name in ("alone", "adapted"))
            noise = against_noise(gain["interval"], gain["dialogs"])
            verdict = noise if gain["change"] else "no change"
            clauses.append(f"from {before} to {after} for {direction} ({verdict})")
    if not clauses:
        return "No test turn has a reference translation, so the gain from adapting is unknown."
    return f"Adapting takes BLEU, where higher is better, {', and '.join(clauses)}."


def sections(metrics: dict[str, Any], quoting: list[Section], items: Items) -> list[Section]:
    features = list(dict.fromkeys(name for each in metrics["weights"].values() for name in each))
    weights = [
        [direction, *(number(values.get(name)) for name in features)]
        for direction, values in metrics["weights"].items()
    ]
    return [
        *(
            _table(name, scores, metrics["turns"][name])
            for name, scores in metrics["directions"].items()
        ),
        _ablation(metrics),
        *quoting,
        Section(
            "Reranking weights",
            ["direction", *features],
            weights,
            "Tuned on dev dialogs. A direction has none where reranking did not gain there.",
            terms=explained("reranking", "dev"),
        ),
        map_section(items),
        subdomains(items),
    ]


def _table(direction: str, conditions: dict[str, Any], turns: int) -> Section:
    rows = []
    for name, scores in conditions.items():
        gain, ends = scores.get("bleu_gain"), scores.get("bleu_gain_interval")
        whole = name == "adapted" and len(conditions) < len(CONDITIONS)
        rows.append(
            [
                "adapted" if whole else CONDITIONS[name],
                number(scores["bleu"], 1),
                "" if gain is None else signed(gain, 1),
                _span(ends),
                number(scores["chrf"], 1),
                "–"
                if scores["refused"] is None
                else f"{round(scores['refused'] * turns):,} of {turns:,}",
            ]
        )
    columns = ["condition", "BLEU", "gain", "95% interval", "chrF", "refused"]
    terms = explained_in(*columns, *(row[0] for row in rows))
    return Section(f"Translation, {direction}", columns, rows, CAPTION, headline=True, terms=terms)


def _ablation(metrics: dict[str, Any]) -> Section:
    costs = [(d, part, c) for d, parts in metrics["ablation"].items() for part, c in parts.items()]
    has_references = any(metrics["gain"].values())
    rows = [
        [
            d,
            WITHOUT[part],
            number(c["bleu"], 1),
            signed(c["cost"], 1),
            _span(c["cost_interval"]) or "–",
        ]
        for d, part, c in costs
    ]
    spans = [
        change_interval({"change": c["cost"], "interval": c["cost_interval"]}) for _, _, c in costs
    ]
    return Section(
        "Ablation",
        ["direction", "", "BLEU", "cost", "95% interval"],
        rows,
        "The cost is the BLEU that the whole interpreter loses without that one part.",
        text_columns=(0, 1),
        figure=Intervals(spans) if rows else None,
        if_empty=SKIPPED
        if has_references
        else "The ablation was skipped: there are no references.",
    )


def _span(ends: Sequence[float] | None) -> str:
    return " to ".join(signed(end, 1) for end in ends or ())
