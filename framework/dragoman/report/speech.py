"""The report of `experiment=speech`, from its metrics."""

from typing import Any

from dragoman.report.sections import DEMO_NOTE, Section, number

NAMES = {"wer": "WER %", "bleu": "BLEU", "chrf": "chrF", "ter": "TER"}
CAPTION = "p is against the baseline, by a paired bootstrap over dialogs."


def notes(metrics: dict[str, Any], demo: bool) -> list[str]:
    source, target = metrics["languages"]
    lines = [
        f"{metrics['turns']:,} turns of {metrics['dialogs']['test']:,} test dialogs, "
        f"{source} to {target}."
    ]
    if voices := metrics["synthetic_voices"]["test"]:
        lines.append(
            f"The speech is synthetic, in voices not used for tuning: {', '.join(voices)}."
        )
    return lines + [DEMO_NOTE] * demo


def sections(metrics: dict[str, Any]) -> list[Section]:
    weights = [
        [condition, stage, *(number(value) for value in values.values())]
        for condition, stages in metrics["weights"].items()
        for stage, values in stages.items()
    ]
    return [
        _table("From recognised speech", metrics["conditions"]),
        _table("From reference text", metrics["from_text"]),
        Section(
            "Weights",
            ["condition", "stage", "LM", "each word", "each unknown word"],
            weights,
            "Tuned on dev dialogs. All zero means that the LM did not help.",
            text_columns=(0, 1),
        ),
    ]


def _table(title: str, conditions: dict[str, Any]) -> Section:
    keys = [key for key in NAMES if conditions.get("baseline", {}).get(key) is not None]
    rows = []
    for name, scores in conditions.items():
        rows.append([name])
        for key in keys:
            p = scores.get(f"{key}_p")
            rows[-1] += [
                number(scores[key] * (100 if key == "wer" else 1)),
                number(p, 3) if p else "",
            ]
    columns = [column for key in keys for column in (NAMES[key], "p")]
    return Section(title, ["condition", *columns], rows, CAPTION, headline=True)
