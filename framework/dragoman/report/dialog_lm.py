"""The report of `experiment=dialog_lm`, from its metrics."""

from typing import Any

from dragoman.report.sections import DEMO_NOTE, Section, change, number

CHANGE = ["change", "95% interval"]


def notes(metrics: dict[str, Any], demo: bool) -> list[str]:
    sizes = ", ".join(f"{size:,} {part}" for part, size in metrics["dialogs"].items())
    lines = [f"Dialogs: {sizes}. Sub-domains: {metrics['clustering']['k']}."]
    if demo:
        lines.append(DEMO_NOTE)
    if not metrics["dialogs"]["test"]:
        lines.append("One dialog leaves none to test on. Give corpus.test for figures.")
    return lines


def sections(metrics: dict[str, Any]) -> list[Section]:
    languages = metrics["languages"]
    return [
        _perplexity(languages, "conditions", "Test perplexity", headline=True),
        _perplexity(languages, "spoken", "Only the turns spoken in each language"),
        _ablation(next(iter(languages.values()))),
        _by_turn(languages),
        _quality(metrics),
        _clusters(metrics["clustering"]),
    ]


def _perplexity(languages: dict[str, Any], key: str, title: str, headline: bool = False) -> Section:
    rows = [
        [lang, name, number(s["perplexity"])]
        + (["", ""] if name == "baseline" else change(s))
        + [f"{s['tokens']:,}", f"{s['oov']:,}"]
        for lang, results in languages.items()
        for name, s in results.get(key, {}).items()
    ]
    columns = ["lang", "condition", "perplexity", *CHANGE, "tokens", "oov"]
    caption = "Ends of turns count, and unknown words do not. Intervals resample whole dialogs."
    return Section(title, columns, rows, caption, headline, text_columns=(0, 1))


def _ablation(results: dict[str, Any]) -> Section:
    variants = results.get("ablation")
    rows = {"the whole policy": results["conditions"]["adapted"]} | variants if variants else {}
    return Section(
        "Ablation",
        ["", "perplexity", *CHANGE, "oov recovered"],
        [
            [name, number(s["perplexity"]), *change(s), number(s.get("oov_recovered"))]
            for name, s in rows.items()
        ],
        "Against the background, with the weights tuned afresh for each row. The last column is "
        "the share of unknown words that had a probability of their own.",
        headline=True,
    )


def _by_turn(languages: dict[str, Any]) -> Section:
    groups = [(lang, group) for lang, results in languages.items() for group in results["by_turn"]]
    return Section(
        "Gain by turn",
        ["lang", "from turn", "tokens", *CHANGE],
        [[lang, str(g["from_turn"]), f"{g['tokens']:,}", *change(g)] for lang, g in groups],
        "The change in perplexity, early and late in a dialog.",
        bars=[max(-group["change"], 0) for _, group in groups],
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
    return Section("Clusters", ["measure", "value"], rows, headline=True)


def _clusters(clustering: dict[str, Any]) -> Section:
    sizes, terms = clustering["sizes"], clustering["top_terms"]
    order = sorted(range(len(sizes)), key=lambda h: -sizes[h])
    return Section(
        "Sub-domains",
        ["cluster", "top terms", "dialogs"],
        [[str(h), ", ".join(terms[h]), f"{sizes[h]:,}"] for h in order],
        headline=True,
        text_columns=(1,),
        bars=[sizes[h] for h in order],
    )
