"""Gathers a run's utterances."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from dragoman.corpus.dialogs import Source, read_aligned, read_parts, split, uses_demo
from dragoman.corpus.languages import in_source_language
from dragoman.data import Dialog, Utterance, texts_of
from dragoman.errors import DragomanError

DEMO_LANGUAGES = ["en", "de"]


def load_utterances(
    config: Mapping[str, Any], sources: Mapping[str, Source]
) -> tuple[dict[str, list[Utterance]], list[str]]:
    """Read a run's parts, and its source and target languages. Nothing is held out."""
    if uses_demo(config, sources):
        languages = sorted(DEMO_LANGUAGES, key=lambda lang: lang != config["lang"])
        dialogs = read_parts(config, sources, "dialogs")["train"]
        return {"train": utterances_in(dialogs, *languages)}, languages
    parts = read_aligned(config, sources, "utterances")
    if not any(utterance.text for utterance in parts["train"]):
        raise DragomanError("Every training utterance is empty. Check the file's text column.")
    return in_source_language(parts, config["lang"], config["translation_lang"])


def utterances_in(dialogs: Sequence[Dialog], source: str, target: str) -> list[Utterance]:
    """List every turn that has a text in `source`, whether it was spoken or translated."""
    pairs = (texts_of(turn, (source, target)) for dialog in dialogs for turn in dialog.turns)
    numbered = enumerate((pair for pair in pairs if pair.get(source)), 1)
    return [Utterance(str(n), pair[source], None, pair.get(target)) for n, pair in numbered]


def sample(
    parts: dict[str, list[Utterance]], seed: int, labels: int | None, **sizes: int | None
) -> dict[str, list[Utterance]]:
    """Subsample the labels, and then each part's utterances, for small-scale studies."""
    rng = np.random.default_rng(seed)
    if labels:
        names = sorted({u.label for u in parts["train"] if u.label is not None})
        if labels > len(names):
            raise DragomanError(f"sample.labels is {labels}, but the corpus has {len(names)}.")
        chosen = set(split(names, rng.permutation(len(names))[:labels])[1])
        for part in parts.keys() - {"out_of_scope"}:
            parts[part] = [u for u in parts[part] if u.label in chosen]
    for part, size in sizes.items():
        if size and part in parts:
            parts[part] = split(parts[part], rng.permutation(len(parts[part]))[:size])[1]
    return parts
