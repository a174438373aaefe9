"""Counts the words of a concept run's training data: by dialog, wherever it has dialogs."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from dragoman.corpus import Source, read_parts, uses_demo
from dragoman.data import Dialog, Turn, Utterance
from dragoman.errors import DragomanError
from dragoman.formats import read_items, reader_for
from dragoman.privacy import WordCounts
from dragoman.progress import tell
from dragoman.records import NOT_DIALOGS
from dragoman.registry import build


def count_words(
    config: Mapping[str, Any], sources: Mapping[str, Source], utterances: Sequence[Utterance]
) -> WordCounts:
    """`utterances` are the training rows. In a file of utterances, each counts as a dialog."""
    try:
        return WordCounts.of(_training_dialogs(config, sources) or _grouped(utterances))
    except DragomanError as error:
        if NOT_DIALOGS in str(error) or all(u.dialog is not None for u in utterances):
            return WordCounts.of(_grouped(utterances))
        # To count rows instead would make a name common that one dialog says three times.
        tell(
            "The training file's dialogs cannot be told apart, so the server will suggest only "
            f"approved concepts. {error}"
        )
        return WordCounts.all_rare(f"{u.text}\n{u.translation or ''}" for u in utterances)


def _grouped(utterances: Sequence[Utterance]) -> list[Dialog]:
    """A dialog for each that the rows name, and one for each other row."""
    turns = defaultdict(list)
    for row, u in enumerate(utterances):
        turns[row if u.dialog is None else u.dialog].append(Turn(u.text, translation=u.translation))
    return [Dialog(str(name), tuple(each)) for name, each in turns.items()]


def _training_dialogs(config: Mapping[str, Any], sources: Mapping[str, Source]) -> list[Dialog]:
    """The training file read again, as dialogs: in most formats, a row does not name its own."""
    if uses_demo(config, sources):
        return read_parts(config, sources, "dialogs")["train"]
    corpus = config["corpus"]
    source = sources.get("train", corpus["train"] and str(corpus["train"]))
    if not isinstance(source, str | Path):
        return []
    path = Path(source).expanduser()
    chosen = config["reader"] or (corpus["name"] and {"name": corpus["name"]})
    reader = build("reader", chosen) if chosen else reader_for(path)
    return read_items(path, "dialogs", reader) if not reader or hasattr(reader, "dialogs") else []
