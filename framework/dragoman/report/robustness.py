"""The report of `experiment=robustness`, from its metrics."""

from dataclasses import replace
from typing import Any

from dragoman.corpus.summary import counted
from dragoman.report.axis import Axis
from dragoman.report.figures import Chart, Line
from dragoman.report.sections import Section, number, share
from dragoman.report.terms import explained_in

RATE_COLUMNS = {
    "accuracy": "accuracy",
    "accuracy_at_4": "4-best",
    "passed": "passed",
}
REFERENCES = {
    "translations": "the reference translations",
    "mt_of_clean_text": "the MT of the clean text, since the corpus has no translations. "
    "So its scores show how far the output moves, not how good it is",
}


def conclusion(levels: list[dict[str, Any]], spoken: int) -> str:
    text, noisiest = levels[0], levels[-1]
    speech = "clean speech" if noisiest["snr"] is None else f"speech at {noisiest['snr']:g} dB"
    return (
        f"On {counted(spoken, 'test utterance')}, from text to {speech}, which has a word error "
        f"rate of {noisiest['wer']:.0%}, concept accuracy goes from {text['accuracy']:.0%} to "
        f"{noisiest['accuracy']:.0%}, and machine translation's BLEU from {text['bleu']:.1f} to "
        f"{noisiest['bleu']:.1f}."
    )


def notes(metrics: dict[str, Any]) -> list[str]:
    source, target = metrics["languages"]
    return [
        f"The speech is synthetic: {metrics['utterances']['spoken']:,} test utterances, in white "
        f"noise, recognised with no LM. Voices: {', '.join(metrics['synthetic_voices'])}.",
        f"MT, {source} to {target}, is scored on {metrics['cases']['bleu']:,} of them, against "
        f"{REFERENCES[metrics['mt_reference']]}.",
    ]


def sections(
    levels: list[dict[str, Any]], spoken: int, concept_sections: list[Section]
) -> list[Section]:
    """Return the results by noise level, followed by the concept translator's own sections."""
    rows = [
        [
            level["input"] if level["snr"] is None else f"{level['snr']:g} dB",
            number(level["wer"], 3),
            *(share(level[key], spoken) for key in RATE_COLUMNS),
            share(level["passed_precision"], level["passed_cases"]),
            f"{level['passed_cases']:,}",
            *(number(level[key], 1) for key in ("bleu", "chrf")),
        ]
        for level in levels
    ]
    caption = (
        "Clean text, clean speech, then by signal-to-noise ratio. Accuracy and 4-best are the "
        "nearest concepts'. 'Passed' is the share that passes the meaning check, and "
        "'precision' the share of those that is right."
    )
    columns = ["input", "WER", *RATE_COLUMNS.values(), "precision", "out of", "BLEU", "chrF"]
    return [
        Section(
            "As noise rises",
            columns,
            rows,
            caption,
            headline=True,
            terms=explained_in("dB", *columns),
        ),
        _curve(levels, "Concept accuracy", "accuracy", 1),
        _curve(levels, "MT's BLEU", "bleu", 100),
        *(replace(section, headline=False) for section in concept_sections),
    ]


def _curve(levels: list[dict[str, Any]], name: str, key: str, best: int) -> Section:
    points = sorted((level["wer"], level[key]) for level in levels if level[key] is not None)
    x = Axis.over([0, 0.1, *(wer for wer, _ in points)], "WER", percent=True)
    chart = Chart(x, Axis.over([0, best], name, percent=best == 1), [Line(name, points)])
    caption = "A point for each row of the table."
    return Section(f"{name} against WER", caption=caption, figure=chart if points else None)
