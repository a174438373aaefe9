"""Gathers a run's utterances."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from dragoman.corpus.dialogs import Source, read_aligned, split, uses_demo
from dragoman.corpus.languages import in_source_language
from dragoman.corpus.selection import in_sentences, of_speakers
from dragoman.corpus.summary import counted, divided, summary
from dragoman.data import Dialog, Utterance, texts_of
from dragoman.errors import DragomanError

DEMO_LANGUAGES = ["en", "de"]


@dataclass
class UtteranceCorpus:
    """A run's utterances, in the source language. `given` is the whole training file."""

    given: list[Utterance]
    parts: dict[str, list[Utterance]]  # after the settings `speaker` and `sentences`
    sampled: dict[str, list[Utterance]]  # after `sample` too: what the run uses
    languages: list[str]  # the source and the target
    summary: str  # how it was read and divided, in a line


def load_utterances(config: Mapping[str, Any], sources: Mapping[str, Source]) -> UtteranceCorpus:
    """Read a run's utterances. Nothing is held out."""
    if uses_demo(config, sources):
        languages = sorted(DEMO_LANGUAGES, key=lambda lang: lang != config["lang"])
        dialogs, origin = read_aligned(config, sources, "dialogs")
        given = {"train": utterances_in(dialogs["train"], *languages)}
    else:
        given, origin = read_aligned(config, sources, "utterances")
        if not any(utterance.text for utterance in given["train"]):
            raise DragomanError("Every training utterance is empty. Check the file's text column.")
        given, languages = in_source_language(given, config["lang"], config["translation_lang"])
    parts = of_speakers(given, config.get("speaker"))
    everything = [utterance for each in given.values() for utterance in each]
    counts = {part: len(each) for part, each in parts.items()}
    if others := len(everything) - sum(counts.values()):
        counts["of other speakers"] = others
    if config.get("sentences"):
        parts["train"] = in_sentences(parts["train"], *languages)
    sampled = sample(parts, **config["sample"]) if config.get("sample") else parts
    if sampled == parts:
        line = summary(everything, origin, counts)
    else:
        sizes = divided({part: len(each) for part, each in sampled.items()})
        line = f"{summary(everything, origin)} The run uses a sample: {sizes}."
    if config.get("sentences"):
        line += f" Training has them as {counted(len(sampled['train']), 'sentence')}."
    return UtteranceCorpus(given["train"], parts, sampled, languages, line)


def utterances_in(dialogs: Sequence[Dialog], source: str, target: str) -> list[Utterance]:
    """List every turn that has a text in `source`, whether it was spoken or translated."""
    pairs = ((t.speaker, texts_of(t, (source, target))) for d in dialogs for t in d.turns)
    numbered = enumerate(((who, pair) for who, pair in pairs if pair.get(source)), 1)
    return [
        Utterance(str(n), pair[source], None, pair.get(target), speaker=who)
        for n, (who, pair) in numbered
    ]


def sample(
    parts: dict[str, list[Utterance]], seed: int, labels: int | None, **sizes: int | None
) -> dict[str, list[Utterance]]:
    """Subsample the labels, and then each part's utterances, for small-scale studies."""
    rng, parts = np.random.default_rng(seed), dict(parts)
    if labels:
        names = sorted({u.label for u in parts["train"] if u.label is not None})
        if labels > len(names):
            raise DragomanError(f"sample.labels is {labels}, but the corpus has {len(names)}.")
        chosen = set(split(names, rng.permutation(len(names))[:labels])[1])
        for part in parts.keys() - {"out_of_scope"}:
            parts[part] = [u for u in parts[part] if u.label in chosen]
    for part, size in sizes.items():
        # A whole part is shuffled too, so that its size does not change the next part's sample.
        order = rng.permutation(len(parts.get(part, ())))
        if size and part in parts:
            parts[part] = split(parts[part], order[:size])[1]
    return parts
