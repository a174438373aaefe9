"""Gathers a run's dialogs: from memory, files or a named corpus, with parts held out if need be."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from dragoman.data import Dialog, Utterance
from dragoman.errors import DragomanError, unknown
from dragoman.formats import Items, read_items
from dragoman.interfaces import NamedCorpus
from dragoman.records import dialog_from_record, utterance_from_record
from dragoman.registry import build

T = TypeVar("T")
Source = str | Path | Iterable[Any]

PARTS = ("train", "dev", "test", "out_of_scope")
DEMO = Path(__file__).parent / "demo"
HELD_OUT_SHARE = 0.1
MOST_HELD_OUT = 500


@dataclass
class Corpus:
    """Every turn has its language set. `given` is all that the training file holds, in order."""

    given: list[Dialog]
    train: list[Dialog]
    dev: list[Dialog]
    test: list[Dialog]
    dev_is_held_out: bool
    languages: list[str]  # the main one first


def load_dialogs(config: Mapping[str, Any], sources: Mapping[str, Source]) -> Corpus:
    parts = read_parts(config, sources, "dialogs")
    languages = _languages(parts["train"], config["lang"], config["translation_lang"])
    parts = {part: [_tagged(d, languages, part) for d in items] for part, items in parts.items()}
    rng = np.random.default_rng(config["seed"])
    train = parts["train"]
    train, test = (train, parts["test"]) if "test" in parts else hold_out(train, rng)
    train, dev = (train, parts["dev"]) if "dev" in parts else hold_out(train, rng)
    return Corpus(parts["train"], train, dev, test, "dev" not in parts, languages)


def uses_demo(config: Mapping[str, Any], sources: Mapping[str, Source]) -> bool:
    return not (config["corpus"]["name"] or config["corpus"]["train"] or "train" in sources)


def read_parts(
    config: Mapping[str, Any],
    sources: Mapping[str, Source],
    items: Items,
) -> dict[str, list[Any]]:
    """The parts that the user gave or named. What is given takes the place of what is named."""
    corpus = config["corpus"]
    sources = {part: str(corpus[part]) for part in PARTS if corpus[part]} | dict(sources)
    named = build("reader", {"name": corpus["name"]}) if corpus["name"] else None
    if named and not hasattr(named, items):
        raise DragomanError(f"corpus={corpus['name']} has no {items}. Choose another experiment.")
    if uses_demo(config, sources):
        if sources or corpus["root"]:
            raise DragomanError("There is no training data. Add corpus.train=FILE or corpus=NAME.")
        sources = {"train": DEMO / "dialogs.jsonl"}
    parts: dict[str, list[Any]] = {}
    if isinstance(named, NamedCorpus) and (corpus["root"] or "train" not in sources):
        parts = named.parts(Path(corpus["root"]).expanduser() if corpus["root"] else None)
    for part, source in sources.items():
        if isinstance(source, str | Path):
            reader = build("reader", config["reader"]) if config["reader"] else named
            parts[part] = read_items(Path(source).expanduser(), items, reader, config.get("lang"))
        else:
            parts[part] = _from_memory(source, part, items == "dialogs")
    return parts


def _from_memory(records: Iterable[Any], part: str, dialogs: bool) -> list[Any]:
    kind, parse = (Dialog, dialog_from_record) if dialogs else (Utterance, utterance_from_record)
    items = []
    for number, record in enumerate(records, 1):
        try:
            items.append(record if isinstance(record, kind) else parse(record, str(number)))
        except DragomanError as error:
            raise DragomanError(f"{part}, item {number}: {error}") from error
    if not items:
        raise DragomanError(f"{part} is empty. Give it at least one item.")
    return items


def hold_out(items: Sequence[T], rng: np.random.Generator) -> tuple[list[T], list[T]]:
    """What is left, and a random tenth. The last item is never taken."""
    size = min(max(1, round(HELD_OUT_SHARE * len(items))), MOST_HELD_OUT, len(items) - 1)
    return split(items, rng.permutation(len(items))[:size])


def split(items: Sequence[T], chosen: Iterable[int]) -> tuple[list[T], list[T]]:
    """The other items and the chosen ones, each in their order."""
    taken = set(chosen)
    return [x for i, x in enumerate(items) if i not in taken], [items[i] for i in sorted(taken)]


def _languages(train: list[Dialog], lang: str | None, translation_lang: str) -> list[str]:
    turns = [turn for dialog in train for turn in dialog.turns]
    tags = Counter(turn.lang for turn in turns if turn.lang)
    translated = any(turn.translation is not None for turn in turns)
    # Where only one side's turns are tagged, the rest are in the default language.
    if not tags or (len(tags) == 1 and tags.total() < len(turns)):
        tags[lang or "en"] += len(turns)
    languages = [tag for tag, _ in tags.most_common()]
    if translated and len(languages) == 1:
        languages.append(translation_lang)
    if translated and len(set(languages)) != 2:
        raise DragomanError(
            f"A corpus with translations needs two languages, and this has {', '.join(languages)}. "
            "Check the turns' 'lang', or set translation_lang."
        )
    return languages


def _tagged(dialog: Dialog, languages: list[str], part: str) -> Dialog:
    for turn in dialog.turns:
        if turn.lang and turn.lang not in languages:
            raise unknown(f"language in {part} dialog {dialog.id}:", turn.lang, languages)
    turns = (turn if turn.lang else replace(turn, lang=languages[0]) for turn in dialog.turns)
    return replace(dialog, turns=tuple(turns))
