"""The report of `experiment=speech`, from its metrics and models."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from dragoman.corpus.dialogs import SPLIT_SEED
from dragoman.data import Dialog
from dragoman.evaluation.by_turn import by_turn
from dragoman.evaluation.perplexity import score_dialogs
from dragoman.report import gain
from dragoman.report.clusters import heat_section, map_section
from dragoman.report.dialog_lm import subdomains
from dragoman.report.figures import Chart
from dragoman.report.items import Items
from dragoman.report.replay import replay_section
from dragoman.report.sections import DEMO_NOTE, SKIPPED, Section, against_noise, number, signed
from dragoman.report.terms import explained, explained_in
from dragoman.runtime.model import Model

NAMES = {"wer": "WER %", "bleu": "BLEU", "chrf": "chrF", "ter": "TER"}
USES = {"lm": "the adapted LM", "rescorer": "the rescorer", "hints": "hints"}
NOISES = {"babble": "babble", "white": "white noise"}
CAPTION = "p is against the baseline, by a paired bootstrap over dialogs."
DIALOG_SAMPLE = 30  # test dialogs, for the gain by turn

_FEATURES = {
    "lm": "LM",
    "word": "each word",
    "unknown": "each unknown word",
    "external": "external LM",
}


def conclusion(metrics: dict[str, Any]) -> str:
    before, after = (metrics["conditions"][name] for name in ("none", "adapted"))
    clauses = []
    for key, gained in metrics["gain"].items():
        name, scale, unit = ("the word error rate", 100, "%") if key == "wer" else ("BLEU", 1, "")
        old, new = (f"{scale * scores[key]:.1f}{unit}" for scores in (before, after))
        verb = "improves" if (gained["change"] < 0) == (key == "wer") else "worsens"
        noise = against_noise(gained["interval"], gained["dialogs"])
        clauses.append(
            f"{verb} {name} from {old} to {new} ({noise})"
            if old != new
            else f"leaves {name} at {new}"
        )
    return f"Adapting {', and '.join(clauses)}."


def notes(metrics: dict[str, Any], demo: bool) -> list[str]:
    source, target = metrics["languages"]
    turns = f"{metrics['turns']:,} turns of {metrics['dialogs']['test']:,} test dialogs"
    lines = [
        f"{turns}, {source} to {target}." if metrics["from_text"] else f"{turns}, in {source}."
    ]
    if not (hears := "wer" in metrics["gain"]):
        lines.append("Only text was tested, and no speech: there is no recogniser.")
    if metrics["lists"]:
        lines.append("The n-best lists are the corpus's own.")
    if voices := metrics["synthetic_voices"]["test"]:
        lines.append(
            f"The speech is synthetic, in voices not used for tuning: {', '.join(voices)}."
        )
    if noise := metrics["noise"]:
        lines.append(f"It is in {NOISES[noise['kind']]} at {noise['snr']:g} dB.")
    if hears:
        used = [USES[name] for name, is_on in metrics["used"]["adapted"].items() if is_on]
        lines.append(
            f"Turned on for recognition, by their gain on dev: {', '.join(used)}."
            if used
            else "The recogniser's output is left as it is, since nothing had a clear gain on dev."
        )
    return lines + [DEMO_NOTE] * demo


def sections(
    metrics: dict[str, Any],
    quoting: list[Section],
    items: Items,
    baseline: Model,
    adapted: Model,
    test: Sequence[Dialog],
) -> list[Section]:
    tuned = (values for stages in metrics["weights"].values() for values in stages.values())
    features = list(dict.fromkeys(name for values in tuned for name in values))
    weights = [
        [condition, stage, *(number(values.get(name, 0)) for name in features)]
        for condition, stages in metrics["weights"].items()
        for stage, values in stages.items()
    ]
    recognised = [
        _table("From recognised speech", metrics["conditions"]),
        parts_section(metrics["parts"], "Each part's share"),
    ]
    sampled = len(test) > DIALOG_SAMPLE
    scored = f"{DIALOG_SAMPLE} test dialogs, drawn at random" if sampled else "the test set"
    return [
        *(recognised if "wer" in metrics["gain"] else []),
        _table("From reference text", metrics["from_text"]),
        *quoting,
        Section(
            "Weights",
            ["condition", "stage", *(_FEATURES.get(name, name) for name in features)],
            weights,
            "Tuned on dev dialogs. All zero means that the LM did not help.",
            text_columns=(0, 1),
            terms=explained("dev"),
        ),
        Section(
            gain.TITLE,
            caption=f"{gain.CAPTION} On the reference text of {scored}.",
            figure=partial(_gain, baseline, adapted, test, items.pipeline.seed),
            terms=explained("perplexity"),
        ),
        replay_section(items, baseline, adapted, test),
        map_section(items),
        subdomains(items),
        heat_section(items),
    ]


def parts_section(parts: dict[str, Any], title: str) -> Section:
    rows = [
        [
            f"+ {name}" if "change" in row else name,
            number(100 * row["wer"]),
            signed(100 * row["change"]) if "change" in row else "",
            " to ".join(signed(100 * end) for end in row.get("change_interval") or ()),
            number(row["wer_p"], 3) if "change" in row else "",
        ]
        for name, row in parts.items()
    ]
    caption = "Each row adds a part to the row above. p is by a paired bootstrap over dialogs."
    columns = ["part", "WER %", "change", "95% interval", "p"]
    terms = explained_in(*columns, *parts) if parts else {}
    return Section(title, columns, rows, caption * bool(rows), True, if_empty=SKIPPED, terms=terms)


def _gain(baseline: Model, adapted: Model, test: Sequence[Dialog], seed: int) -> Chart | None:
    order = np.random.default_rng(SPLIT_SEED).permutation(len(test))
    dialogs = [test[i] for i in order[:DIALOG_SAMPLE]]
    before, after = (score_dialogs(m, dialogs, "Scoring by turn") for m in (baseline, adapted))
    return gain.gain_chart({lang: by_turn(after[lang], before[lang], seed) for lang in after})


def _table(title: str, conditions: dict[str, Any]) -> Section:
    keys = [key for key in NAMES if conditions.get("baseline", {}).get(key) is not None]
    rows = []
    for name, scores in conditions.items():
        rows.append([name])
        for key in keys:
            p = scores.get(f"{key}_p")
            rows[-1] += [
                number(scores[key] * (100 if key == "wer" else 1)),
                "" if name == "baseline" else number(p, 3),
            ]
    columns = [column for key in keys for column in (NAMES[key], "p")]
    terms = explained_in(*conditions, *columns)
    return Section(title, ["condition", *columns], rows, CAPTION, headline=True, terms=terms)
