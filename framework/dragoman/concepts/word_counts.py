"""Counts the training dialogs that hold each word, for the server's privacy filter."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from dragoman.corpus.dialogs import PARTS, Source, read_parts, uses_demo
from dragoman.corpus.formats import reader_for
from dragoman.corpus.records import NOT_DIALOGS
from dragoman.corpus.word_counts import WordCounts
from dragoman.data import Dialog, Turn, Utterance
from dragoman.errors import DragomanError
from dragoman.progress import tell
from dragoman.registry import build


def count_words(
    config: Mapping[str, Any], sources: Mapping[str, Source], utterances: Sequence[Utterance]
) -> WordCounts:
    """Count by dialog if the training file has dialogs, and otherwise by row of `utterances`."""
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
    """Group rows by their dialog id. A row without one is a dialog of its own."""
    turns = defaultdict(list)
    for row, u in enumerate(utterances):
        turns[row if u.dialog is None else u.dialog].append(Turn(u.text, translation=u.translation))
    return [Dialog(str(name), tuple(each)) for name, each in turns.items()]


def _training_dialogs(config: Mapping[str, Any], sources: Mapping[str, Source]) -> list[Dialog]:
    """Read the training file again, as dialogs: in most formats, rows have no dialog id."""
    corpus = config["corpus"]
    source = sources.get("train", corpus["train"] and str(corpus["train"]))
    if uses_demo(config, sources):
        return read_parts(config, sources, "dialogs")["train"]
    if not isinstance(source, str | Path):
        return []
    chosen = config["reader"] or (corpus["name"] and {"name": corpus["name"]})
    reader = build("reader", chosen) if chosen else reader_for(Path(source).expanduser())
    if reader and not hasattr(reader, "dialogs"):
        return []
    alone = {"corpus": corpus | dict.fromkeys(["name", "root", *PARTS]), "reader": chosen}
    return read_parts(alone, {"train": source}, "dialogs")["train"]
