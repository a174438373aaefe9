"""The report of `experiment=robustness`, from its metrics."""

from typing import Any

from dragoman.report.sections import Curve, Section, number

SHARES = {
    "wer": "WER",
    "accuracy": "accuracy",
    "accuracy_at_4": "4-best",
    "passed": "passed",
    "passed_precision": "precision",
}
REFERENCES = {
    "translations": "the reference translations",
    "mt_of_clean_text": "the MT of the clean text, since the corpus has no translations. "
    "So its scores show how far the output moves, not how good it is",
}


def notes(metrics: dict[str, Any]) -> list[str]:
    source, target = metrics["languages"]
    return [
        f"The speech is synthetic: {metrics['utterances']['spoken']:,} test utterances, in white "
        f"noise, recognised with no LM. Voices: {', '.join(metrics['synthetic_voices'])}.",
        f"MT, {source} to {target}, is scored against {REFERENCES[metrics['mt_reference']]}.",
    ]


def sections(levels: list[dict[str, Any]]) -> list[Section]:
    rows = [
        [
            level["input"] if level["snr"] is None else f"{level['snr']:g} dB",
            *(number(level[key], 3) for key in SHARES),
            *(number(level[key], 1) for key in ("bleu", "chrf")),
        ]
        for level in levels
    ]
    caption = (
        "Clean text, clean speech, then by signal-to-noise ratio. Accuracy and 4-best are the "
        "nearest concepts'. 'Passed' is the share that passes the check of meaning, and "
        "'precision' the share of those that is right."
    )
    columns = ["input", *SHARES.values(), "BLEU", "chrF"]
    return [
        Section("As noise rises", columns, rows, caption, headline=True),
        _curve(levels, "Concept accuracy", "accuracy", 1),
        _curve(levels, "MT's BLEU / 100", "bleu", 100),
    ]


def _curve(levels: list[dict[str, Any]], name: str, key: str, scale: int) -> Section:
    points = sorted((min(v["wer"], 1), v[key] / scale) for v in levels if v[key] is not None)
    caption = "A point for each row of the table. A WER over 1 is drawn at 1."
    return Section(f"{name} against WER", [], [], caption, figure=Curve("WER", name, points))
