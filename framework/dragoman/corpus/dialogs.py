"""Gathers a run's dialogs: from memory, files or a named corpus, with parts held out if need be."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from dragoman.corpus.alignment import check_aligned
from dragoman.corpus.erasing import without_erased
from dragoman.corpus.formats import CorpusFiles, read_named, reader_for
from dragoman.corpus.languages import (
    languages_in,
    with_file_languages,
    with_target,
    with_turn_languages,
)
from dragoman.corpus.records import from_memory
from dragoman.corpus.summary import summary
from dragoman.corpus.validation import Items
from dragoman.data import Dialog
from dragoman.errors import DragomanError
from dragoman.files.text import corpus_encoding
from dragoman.interfaces import NamedCorpus
from dragoman.registry import build

T = TypeVar("T")
Source = str | Path | Iterable[Any]

PARTS = ("train", "dev", "test", "out_of_scope")
DEMO = Path(__file__).parents[1] / "demo"
HELD_OUT_SHARE = 0.1
MAX_HELD_OUT = 500
SPLIT_SEED = 0  # not the run's seed, so that all runs on a corpus are tested alike


@dataclass
class Corpus:
    """A run's dialogs, with every turn's language set. `given` is the whole training file."""

    given: list[Dialog]
    train: list[Dialog]
    dev: list[Dialog]
    test: list[Dialog]
    dev_is_held_out: bool
    languages: list[str]  # the main one first
    summary: str  # how it was read and divided, in a line

    @property
    def test_is_held_out(self) -> bool:
        """Whether the test dialogs are from the training file."""
        return bool(self.test) and any(d is self.test[0] for d in self.given)


def load_dialogs(config: Mapping[str, Any], sources: Mapping[str, Source]) -> Corpus:
    """Read a run's dialogs, and hold out a dev and a test set where none is given."""
    parts, origin = read_aligned(config, sources, "dialogs")
    if limits := config.get("first_dialogs"):
        if not all(n is None or (type(n) is int and n >= 1) for n in limits.values()):
            raise DragomanError("Each of first_dialogs must be a whole number from 1, or null.")
        parts = {part: items[: limits.get(part)] for part, items in parts.items()}
    languages = languages_in(parts["train"], config["lang"], config["translation_lang"])
    # An interpreter that learns from one language may be tested on both.
    is_two_way = "translation" in config.get("measures", ())
    pair = with_target(languages, config["translation_lang"]) if is_two_way else languages
    parts = {
        part: [with_turn_languages(d, pair if part == "test" else languages, part) for d in items]
        for part, items in parts.items()
    }
    rng = np.random.default_rng(SPLIT_SEED)
    train = parts["train"]
    train, test = (train, parts["test"]) if "test" in parts else hold_out(train, rng)
    train, dev = (train, parts["dev"]) if "dev" in parts else hold_out(train, rng)
    counts = {"train": len(train), "dev": len(dev), "test": len(test)}
    line = summary([*train, *dev, *test], origin, counts)
    return Corpus(parts["train"], train, dev, test, "dev" not in parts, languages, line)


def uses_demo(config: Mapping[str, Any], sources: Mapping[str, Source]) -> bool:
    return not (config["corpus"]["name"] or config["corpus"]["train"] or "train" in sources)


def read_parts(
    config: Mapping[str, Any], sources: Mapping[str, Source], items: Items
) -> dict[str, list[Any]]:
    """Read the parts of the corpus. A part that is given overrides a named corpus's."""
    return _read(config, sources, items)[0]


def read_aligned(
    config: Mapping[str, Any], sources: Mapping[str, Source], items: Items
) -> tuple[dict[str, list[Any]], str]:
    """Read the parts, and name their origin. A part with shifted translations is refused."""
    parts, origin = _read(config, sources, items)
    for part, source in _given(config, sources).items():
        check_aligned(parts[part], source if isinstance(source, str | Path) else part)
    return parts, origin


def _read(
    config: Mapping[str, Any], sources: Mapping[str, Source], items: Items
) -> tuple[dict[str, list[Any]], str]:
    corpus = config["corpus"]
    sources = _given(config, sources)
    named = build("reader", {"name": corpus["name"]}) if corpus["name"] else None
    if named and not hasattr(named, items):
        raise DragomanError(f"corpus={corpus['name']} has no {items}. Choose another experiment.")
    if uses_demo(config, sources):
        if sources or corpus["root"]:
            raise DragomanError("There is no training data. Add corpus.train=FILE or corpus=NAME.")
        return {"train": CorpusFiles().read(DEMO / "dialogs.jsonl", items)}, "the demo"
    parts: dict[str, list[Any]] = {}
    origins = []
    if isinstance(named, NamedCorpus) and (corpus["root"] or "train" not in sources):
        root = Path(corpus["root"]).expanduser() if corpus["root"] else None
        parts = read_named(named, root, items)
        origins.append(f"corpus={corpus['name']}")
    files = CorpusFiles(_chosen(config) or named, corpus.get("speaker_files"))
    with corpus_encoding(corpus.get("encoding")):
        for part, source in sources.items():
            if isinstance(source, str | Path):
                parts[part] = files.read(path := Path(source).expanduser(), items)
                origins.append(path.name or str(path))
            else:
                parts[part] = from_memory(source, items, part)
                origins.append("memory")
    parts = {part: without_erased(each) for part, each in parts.items()}
    readers = f" with reader={', '.join(files.used)}" * bool(files.used)
    return parts, ", ".join(dict.fromkeys(origins)) + readers


def with_stated_languages(
    config: dict[str, Any], sources: Mapping[str, Source], items: Items
) -> dict[str, Any]:
    """Add to the config the languages that the files state, as train.en and train.de do."""
    for part, source in _given(config, sources).items():
        # A turn carries its own language, so dialogs may go either way.
        if isinstance(source, str | Path) and (items == "utterances" or part == "train"):
            path = Path(source).expanduser()
            with corpus_encoding(config["corpus"].get("encoding")):
                reader = _chosen(config) or reader_for(path)
                if not hasattr(reader, "languages_of"):
                    continue
                lang, other = reader.languages_of(path)
            stated = {"lang": items == "utterances" and lang, "translation_lang": other}
            config = with_file_languages(config, path, {k: v for k, v in stated.items() if v})
    return config


def _given(config: Mapping[str, Any], sources: Mapping[str, Source]) -> dict[str, Source]:
    corpus = config["corpus"]
    return {part: str(corpus[part]) for part in PARTS if corpus[part]} | dict(sources)


def _chosen(config: Mapping[str, Any]) -> Any:
    return build("reader", config["reader"]) if config["reader"] else None


def hold_out(items: Sequence[T], rng: np.random.Generator) -> tuple[list[T], list[T]]:
    """Split into the rest and a random tenth. At least one item is left."""
    size = min(max(1, round(HELD_OUT_SHARE * len(items))), MAX_HELD_OUT, len(items) - 1)
    return split(items, rng.permutation(len(items))[:size])


def split(items: Sequence[T], chosen: Iterable[int]) -> tuple[list[T], list[T]]:
    """Split into the other items and the chosen ones, each in their order."""
    taken = set(chosen)
    return [x for i, x in enumerate(items) if i not in taken], [items[i] for i in sorted(taken)]
