"""The report of `experiment=interpreter`, from its metrics."""

from typing import Any

from dragoman.report.clusters import map_section
from dragoman.report.dialog_lm import subdomains
from dragoman.report.items import Items
from dragoman.report.sections import DEMO_NOTE, Section, number
from dragoman.report.speech import parts_section
from dragoman.runtime.reranking import FEATURES

CONDITIONS = {
    "alone": "the plain translator",
    "finetuned": "+ fine-tuning",
    "memory": "+ translation memory",
    "reranked": "+ reranking",
    "adapted": "+ the dialog",
}
CAPTION = (
    "A refused turn counts as empty. The gain is in BLEU over the row above, with its 95% "
    "interval by a paired bootstrap over dialogs."
)


def notes(metrics: dict[str, Any], demo: bool) -> list[str]:
    lines = []
    for direction, turns in metrics["turns"].items():
        scores = metrics["directions"][direction]
        before, after = (scores[name]["bleu"] for name in ("alone", "adapted"))
        line = f"{direction}: {turns:,} test turns"
        if after is None:
            lines.append(f"{line}, and no reference translation to score them by.")
        else:
            lines.append(f"{line}, on which adapting takes BLEU from {before:.1f} to {after:.1f}.")
    return lines + [DEMO_NOTE] * demo


def sections(metrics: dict[str, Any], items: Items) -> list[Section]:
    weights = [
        [direction, *(number(values.get(name)) for name in FEATURES)]
        for direction, values in metrics["weights"].items()
    ]
    return [
        *(_table(direction, scores) for direction, scores in metrics["directions"].items()),
        *(
            parts_section(rows, f"Recognition, {lang}")
            for lang, rows in metrics["recognition"].items()
        ),
        Section(
            "Reranking weights",
            ["direction", *FEATURES],
            weights,
            "Tuned on dev dialogs. A direction has none where reranking did not gain there.",
        ),
        map_section(items),
        subdomains(items),
    ]


def _table(direction: str, conditions: dict[str, Any]) -> Section:
    rows = []
    for name, scores in conditions.items():
        gain, ends = scores.get("bleu_gain"), scores.get("bleu_gain_interval")
        whole = name == "adapted" and len(conditions) < len(CONDITIONS)
        rows.append(
            [
                "adapted" if whole else CONDITIONS[name],
                number(scores["bleu"], 1),
                "" if gain is None else _signed(gain),
                " to ".join(map(_signed, ends or ())),
                number(scores["chrf"], 1),
                "–" if scores["refused"] is None else f"{scores['refused']:.1%}",
            ]
        )
    columns = ["condition", "BLEU", "gain", "95% interval", "chrF", "refused"]
    return Section(f"Translation, {direction}", columns, rows, CAPTION, headline=True)


def _signed(value: float) -> str:
    return f"{value:+z.1f}".replace("-", "−")
