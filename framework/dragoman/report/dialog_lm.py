"""The report of `experiment=dialog_lm`, from its metrics and models."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np

from dragoman.data import Dialog
from dragoman.report import gain
from dragoman.report.clusters import cards, cards_caption, heat_section, map_section
from dragoman.report.figures import Intervals
from dragoman.report.items import Items
from dragoman.report.replay import replay_section
from dragoman.report.sections import DEMO_NOTE, Section, change, change_interval, number
from dragoman.runtime.model import Model

CHANGE_COLUMNS = ["change", "95% interval"]


def notes(metrics: dict[str, Any], demo: bool) -> list[str]:
    sizes = ", ".join(f"{size:,} {part}" for part, size in metrics["dialogs"].items())
    lines = [f"Dialogs: {sizes}. Sub-domains: {metrics['clustering']['k']}."]
    if demo:
        lines.append(DEMO_NOTE)
    if not metrics["dialogs"]["test"]:
        lines.append("One dialog leaves none to test on. Give corpus.test for figures.")
    return lines


def sections(
    metrics: dict[str, Any], items: Items, baseline: Model, adapted: Model, test: Sequence[Dialog]
) -> list[Section]:
    languages = metrics["languages"]
    return [
        _perplexity(languages, "conditions", "Test perplexity", headline=True),
        _perplexity(languages, "spoken", "Only the turns spoken in each language"),
        _ablation(next(iter(languages.values()))),
        _by_turn(languages),
        replay_section(items, baseline, adapted, test),
        map_section(items),
        subdomains(items, headline=True),
        heat_section(items),
        _quality(metrics),
    ]


def subdomains(items: Items, headline: bool = False) -> Section:
    terms = items.featurizer_terms
    counts = np.bincount(items.cluster_of[items.cluster_of >= 0], minlength=len(terms)).tolist()
    sizes = dict(sorted(enumerate(counts), key=lambda pair: -pair[1]))
    return Section(
        "Sub-domains",
        ["cluster", "top terms", "dialogs"],
        [[str(h), ", ".join(terms[h]), f"{size:,}"] for h, size in sizes.items()],
        cards_caption(items, len(sizes)),
        headline,
        text_columns=(1,),
        figure=partial(cards, items, sizes, {}),
    )


def _perplexity(languages: dict[str, Any], key: str, title: str, headline: bool = False) -> Section:
    summaries = [
        (lang, name, summary)
        for lang, results in languages.items()
        for name, summary in results.get(key, {}).items()
    ]
    rows = [
        [lang, name, number(s["perplexity"])]
        + (["", ""] if name == "baseline" else change(s))
        + [f"{s['tokens']:,}", f"{s['oov']:,}"]
        for lang, name, s in summaries
    ]
    columns = ["lang", "condition", "perplexity", *CHANGE_COLUMNS, "tokens", "oov"]
    caption = "Ends of turns count, and unknown words do not. Intervals resample whole dialogs."
    figure = _intervals({} if name == "baseline" else s for _, name, s in summaries)
    return Section(title, columns, rows, caption, headline, (0, 1), figure)


def _ablation(results: dict[str, Any]) -> Section:
    variants = results.get("ablation")
    rows = {"the whole policy": results["conditions"]["adapted"]} | variants if variants else {}
    return Section(
        "Ablation",
        ["", "perplexity", *CHANGE_COLUMNS, "oov recovered"],
        [
            [name, number(s["perplexity"]), *change(s), number(s.get("oov_recovered"))]
            for name, s in rows.items()
        ],
        "Against the background, with the weights tuned afresh for each row. 'oov recovered' is "
        "the share of unknown words that had a probability of their own.",
        headline=True,
        figure=_intervals(rows.values()),
    )


def _by_turn(languages: dict[str, Any]) -> Section:
    groups = [(lang, group) for lang, results in languages.items() for group in results["by_turn"]]
    return Section(
        gain.TITLE,
        ["lang", "turns", "tokens", *CHANGE_COLUMNS],
        [[lang, gain.turns(g), f"{g['tokens']:,}", *change(g)] for lang, g in groups],
        gain.CAPTION,
        figure=gain.gain_chart({lang: results["by_turn"] for lang, results in languages.items()}),
    )


def _quality(metrics: dict[str, Any]) -> Section:
    clustering, convergence = metrics["clustering"], metrics["convergence"]
    rows = [
        ["coherence H (higher is better)", number(clustering["coherence"], 3)],
        ["similarity S (lower is better)", number(clustering["similarity"], 3)],
        ["H/S", number(clustering["ratio"], 1)],
        ["dialogs set aside", number(clustering["set_aside"], 0)],
        ["cosine to the dialog's final classification", number(convergence["cosine"])],
        ["opening turns without evidence", number(convergence["zero_turns"], 1)],
    ]
    return Section("Cluster quality", ["measure", "value"], rows, headline=True)


def _intervals(summaries: Iterable[dict[str, Any]]) -> Intervals | None:
    rows = list(map(change_interval, summaries))
    return Intervals(rows, percent=True) if any(rows) else None
