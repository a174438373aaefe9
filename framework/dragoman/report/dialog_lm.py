"""The report of `experiment=dialog_lm`, from its metrics and models."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np

from dragoman.corpus.summary import counted
from dragoman.data import Dialog
from dragoman.evaluation.bootstrap import MIN_CASES
from dragoman.report import gain
from dragoman.report.clusters import cards, cards_caption, heat_section, map_section
from dragoman.report.figures import Intervals
from dragoman.report.items import Items
from dragoman.report.replay import replay_section
from dragoman.report.sections import (
    DEMO_NOTE,
    SKIPPED,
    Section,
    against_noise,
    change,
    change_interval,
    number,
    share,
)
from dragoman.report.terms import explained, explained_in
from dragoman.runtime.model import Model

CHANGE_COLUMNS = ["change", "95% interval"]
PARTS = {
    "constant weights": "All the parts, mixed at fixed weights that ignore the context.",
    "likelihood": "The sub-domains' LMs, weighted by how well each fits the dialog so far.",
    "turns": "LMs for kinds of turn, weighted by which kind is likely to come next.",
    "speaker": "An LM for each speaker's role.",
    "cache": "The words and phrases that this dialog has used.",
    "recurrent": "A neural LM over the whole dialog.",
}


def conclusion(metrics: dict[str, Any]) -> str:
    lang, conditions = next(iter(metrics["languages"])), metrics["conditions"]
    before, after = conditions["baseline"], conditions["adapted"]
    if (relative := after.get("change")) is None:
        return "There is no test dialog, so the gain from adapting was not measured."
    if abs(relative) < 0.0005:
        return f"Adapting leaves test perplexity in {lang} at {number(after['perplexity'], 1)}."
    return (
        f"Adapting makes the next word {'easier' if relative < 0 else 'harder'} to predict: test "
        f"perplexity in {lang} {'falls' if relative < 0 else 'rises'} by {abs(relative):.1%}, from "
        f"{number(before['perplexity'], 1)} to {number(after['perplexity'], 1)} "
        f"({against_noise(after['interval'], after['dialogs'])})."
    )


def notes(metrics: dict[str, Any], demo: bool) -> list[str]:
    lines = [f"Sub-domains: {metrics['clustering']['k']}."]
    if dialogs := metrics["conditions"]["adapted"].get("dialogs"):
        lines.insert(0, f"Only text was tested: {counted(dialogs, 'dialog')}.")
    if demo:
        lines.append(DEMO_NOTE)
    if not metrics["dialogs"]["test"]:
        lines.append("One dialog leaves none to test on. Give corpus.test for figures.")
    return lines


def sections(
    metrics: dict[str, Any], items: Items, baseline: Model, adapted: Model, test: Sequence[Dialog]
) -> list[Section]:
    is_asked = adapted.configs["dialog_lm"]["ablation"]
    languages = metrics["languages"]
    return [
        _perplexity(languages, "conditions", "Test perplexity", headline=True),
        _perplexity(languages, "spoken", "Only the turns spoken in each language"),
        _ablation(next(iter(languages.values())), is_asked),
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
        terms=explained("sub-domain"),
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
    terms = explained_in(*columns, *(name for _, name, _ in summaries)) if headline else {}
    return Section(title, columns, rows, caption, headline, (0, 1), figure, terms=terms)


def _ablation(results: dict[str, Any], is_asked: bool) -> Section:
    whole = results["conditions"]["adapted"]
    if not (variants := results.get("ablation")):
        why = "the policy has no parts to leave out, or there were too few dialogs to tune and test"
        return Section(
            "Ablation", if_empty=f"The ablation was skipped: {why}." if is_asked else SKIPPED
        )
    costs = {
        name: {"change": s["cost"], "interval": s["cost_interval"]} for name, s in variants.items()
    }
    rows = [["the whole policy", number(whole["perplexity"]), "", "", _recovered(whole)]]
    rows += [
        [name, number(s["perplexity"]), *change(costs[name]), _recovered(s)]
        for name, s in variants.items()
    ]
    clear = [name for name, cost in costs.items() if cost["interval"] and cost["interval"][0] > 0]
    finding = f"Rows that cost more than noise: {', '.join(clear) or 'none'}."
    if (dialogs := whole.get("dialogs", 0)) < MIN_CASES:
        finding = f"The costs rest {against_noise(None, dialogs)}."
    columns = ["", "perplexity", "cost", "95% interval", "oov recovered"]
    parts = {
        part: meaning for part, meaning in PARTS.items() if {part, f"without {part}"} & {*variants}
    }
    return Section(
        "Ablation",
        columns,
        rows,
        "The cost is how much perplexity rises over the whole policy's, with the weights tuned "
        "afresh for each row. A part that costs nothing is one that the others make up for.",
        headline=True,
        figure=_intervals([{}, *costs.values()]),
        finding=finding,
        terms=parts | explained("95% interval", "oov recovered"),
    )


def _recovered(summary: dict[str, Any]) -> str:
    return share(summary.get("oov_recovered"), summary["oov"], 2)


def _by_turn(languages: dict[str, Any]) -> Section:
    groups = [(lang, group) for lang, results in languages.items() for group in results["by_turn"]]
    return Section(
        gain.TITLE,
        ["lang", "turns", "dialogs", "tokens", *CHANGE_COLUMNS],
        [
            [lang, gain.turns(g), number(g.get("dialogs"), 0), f"{g['tokens']:,}", *change(g)]
            for lang, g in groups
        ],
        gain.CAPTION,
        figure=gain.gain_chart({lang: results["by_turn"] for lang, results in languages.items()}),
        terms=explained("perplexity"),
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
    terms = explained_in(*(name for name, _ in rows))
    return Section("Cluster quality", ["measure", "value"], rows, headline=True, terms=terms)


def _intervals(summaries: Iterable[dict[str, Any]]) -> Intervals | None:
    rows = list(map(change_interval, summaries))
    return Intervals(rows, percent=True) if any(rows) else None
