"""Trains a stored model again, with its own settings, on its corpus without a person."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from dragoman.corpus.dialogs import PARTS, read_parts, uses_demo
from dragoman.corpus.erasing import Person, erasing
from dragoman.data import Dialog, Turn, Utterance
from dragoman.errors import DragomanError
from dragoman.experiments import task_of
from dragoman.experiments.model_update import trained_by
from dragoman.experiments.runner import execute
from dragoman.runtime.model import Model
from dragoman.runtime.reuse import TRAINED
from dragoman.stored.hashes import DEMO_FILE

Config = dict[str, Any]


def runs_of(model: Model, out: Path, train: str | None) -> list[Config]:
    """Give the configs of the runs that made a model, in order. `train` replaces their corpus."""
    runs = []
    for name, config in model.configs.items():
        # A run that trained both components has a config under each name.
        if name not in TRAINED or name != trained_by(config)[0]:
            continue
        if train:
            config = config | {"corpus": config["corpus"] | {"train": train}}
        elif uses_demo(config, {}) and model.file_of(name) != DEMO_FILE:
            raise DragomanError("The model does not name its corpus. Give the file as --train.")
        runs.append(
            config | {"out": str(out), "phrasebook": None, "cache": None, "workers": "auto"}
        )
    return runs


def places_in_corpus(config: Config, person: Person) -> Iterator[str]:
    """Name each part of a run's corpus that has the person, with the dialogs or the rows."""
    items = task_of(config).items
    parts = read_parts(config, {}, items)
    if items == "utterances":
        with suppress(DragomanError):  # its rows may belong to no dialogs
            parts, items = read_parts(config, {}, "dialogs"), "dialogs"
    for part in filter(parts.get, PARTS):
        found = []
        for item in parts[part]:
            if items == "utterances":
                item = Dialog(item.dialog or "", (_as_turn(item),), line=item.line)
            found += [item] if (is_theirs := person.is_in(item)) else []
            person.note((turn.text for turn in item.turns), is_theirs)
        if found:
            places = (f"line {item.line}" if item.line else repr(item.id) for item in found)
            where = config["corpus"][part] or f"The {part} part of the corpus"
            yield f"{where}: the {items} at {', '.join(places)}"


def _as_turn(row: Utterance) -> Turn:
    return Turn(row.text, row.speaker, translation=row.translation)


def retrain(runs: list[Config], person: Person) -> None:
    with erasing(person):
        for config in runs:
            execute(config, {})
