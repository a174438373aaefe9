"""`dragoman inspect`: shows how a corpus is read."""

import argparse
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from typing import Any

from dragoman.errors import DragomanError

SHOWN_TURNS = 10
SHOWN_SPEAKERS = 10


def main(argv: list[str]) -> None:
    parser = argparse.ArgumentParser(
        "dragoman inspect",
        description="Show how `dragoman run corpus.train=PATH` reads a file or folder.",
    )
    parser.add_argument("path", help="a corpus's file or folder")
    parser.add_argument(
        "settings",
        nargs="*",
        metavar="KEY=VALUE",
        help="as for `dragoman run`, such as reader=table reader.text=Utterance",
    )
    args = parser.parse_args(argv)

    from dragoman.report.sections import Report, Section, excerpt
    from dragoman.report.terminal import show

    items, notes = _read(args.path, args.settings)
    turns = [(item.id, turn) for item in items for turn in getattr(item, "turns", [item])]
    for name, key in ("Speakers", "speaker"), ("Languages", "lang"):
        if (counts := Counter(getattr(turn, key) for _, turn in turns)).keys() - {None}:
            notes.append(f"{name}: {_tally(counts)}.")
    if translated := sum(bool(turn.translation) for _, turn in turns):
        notes.append(f"With a translation: {translated:,} of {len(turns):,}.")
    noun = "dialog" if hasattr(items[0], "turns") else "utterance"
    columns = [noun, "speaker", "text", *["translation"] * bool(translated)]
    cells = ([name, t.speaker, t.text, t.translation] for name, t in islice(turns, SHOWN_TURNS))
    rows = [[excerpt(cell or "") for cell in row[: len(columns)]] for row in cells]
    first = Section("The first turns", columns, rows, headline=True, text_columns=(0, 1, 2, 3))
    show(Report("", notes, [first], ""))


def _read(path: str, settings: Sequence[str]) -> tuple[list[Any], list[str]]:
    """Read dialogs, or utterances if the experiment wants those or the file has no others."""
    from dragoman.config.compose import compose_config, resolve
    from dragoman.corpus.dialogs import read_aligned, with_stated_languages
    from dragoman.corpus.records import NOT_DIALOGS
    from dragoman.corpus.summary import summary
    from dragoman.corpus.utterances import load_utterances
    from dragoman.experiments import task_of

    config, sources, notes = resolve(compose_config(settings)), {"train": path}, []
    if task_of(config).items == "dialogs":
        try:
            parts, origin = read_aligned(config, sources, "dialogs")
            return parts["train"], [summary(parts["train"], origin)]
        except DragomanError as error:
            if NOT_DIALOGS not in str(error):
                raise
            notes = [f"It cannot be read as dialogs. {error}"]
    corpus = load_utterances(with_stated_languages(config, sources, "utterances"), sources)
    return corpus.parts["train"], [corpus.summary, *notes]


def _tally(counts: Counter[str | None]) -> str:
    """List the commonest values with their counts, and the rest as one, so that they add up."""
    shown = counts.most_common(SHOWN_SPEAKERS)
    parts = [f"{name or 'not given'} ({count:,})" for name, count in shown]
    if rest := counts.total() - sum(count for _, count in shown):
        parts.append(f"{len(counts) - len(shown):,} others ({rest:,})")
    return "; ".join(parts)
