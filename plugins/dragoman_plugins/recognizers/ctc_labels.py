"""Reads a CTC model's labels, which are letters or subwords, from its tokenizer's files."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from propcache.api import cached_property

from dragoman.arrays import Floats
from dragoman.data import Hypothesis
from dragoman.hub import fetch
from dragoman.languages import closest
from dragoman_plugins.model_loading import loading, read_model_json
from dragoman_plugins.translators.ranking import best

NEEDS = (
    "Name a model that transformers' AutoModelForCTC loads, saved with its feature extractor and "
    "its tokenizer."
)
_MARKER = re.compile(r"<.+>|\[.+\]")
_PRIVATE_USE = 0xF0000  # where the code points start that stand for subwords


@dataclass
class Labels:
    """Each output's text. "" is the blank, " " ends a word, and a marker is None."""

    texts: list[str | None]

    @classmethod
    def of(cls, model: str, lang: str) -> Labels:
        with loading(model, NEEDS):
            folder = fetch(model, ["*.json"], "speech")
            config = read_model_json(folder / "config.json")
            settings = read_model_json(folder / "tokenizer_config.json")
            ids, size = _vocabulary(folder), config["vocab_size"]
            if adapter := adapter_of(model, lang):
                ids, size = ids[adapter], len(ids[adapter])
            blank: Any = ids.get(_token(settings, "pad_token"), config.get("pad_token_id"))
            space = _token(settings, "word_delimiter_token") or "|"
            texts: list[str | None] = [None] * size
            for name, n in ids.items():
                if n < size and not _MARKER.fullmatch(name):
                    texts[n] = " " if name == space else name.replace("▁", " ")
            texts[blank] = ""
            return cls(texts)

    @cached_property
    def are_letters(self) -> bool:
        """Whether each is one character, of one case, so that the search can spell words."""
        lower = [text.lower() for text in self.texts if text]
        return " " in lower and len(set(lower)) == len(lower) == len("".join(lower))

    @cached_property
    def alphabet(self) -> list[str]:
        """The search's labels: lower-case letters, or else a code point for each, and a space."""
        if self.are_letters:
            return ["<unk>" if text is None else text.lower() for text in self.texts]
        codes = (text and chr(_PRIVATE_USE + n) for n, text in enumerate(self.texts))
        return [*("<unk>" if code is None else code for code in codes), " "]

    def columns(self, log_probs: Floats) -> Floats:
        """Give the frames a column for each label of `alphabet`."""
        if self.are_letters:
            return log_probs
        return np.pad(log_probs, ((0, 0), (0, 1)), constant_values=-np.inf)

    def written(self, found: list[Hypothesis]) -> list[Hypothesis]:
        """Turn what the search spelled in `alphabet` into text."""
        if self.are_letters:
            return found
        table = {_PRIVATE_USE + n: text for n, text in enumerate(self.texts)}
        texts = (Hypothesis(" ".join(h.text.translate(table).split()), h.score) for h in found)
        return best(texts, len(found)) if found and found[0].text else []


def adapter_of(model: str, lang: str) -> str | None:
    """Find the language's code in a model that has an adapter and a vocabulary for each."""
    vocabulary = _vocabulary(fetch(model, ["*.json"], "speech"))
    if not (codes := [code for code, ids in vocabulary.items() if isinstance(ids, dict)]):
        return None
    # MMS's codes, such as cmn-script_simplified, are not all language tags.
    code = lang if lang in codes else closest(lang, [c for c in codes if c.isalpha()])
    if not code:
        raise ValueError(
            f"it has no adapter for '{lang}'; set recognizer.lang to a key of its vocab.json"
        )
    return code


def _vocabulary(folder: Path) -> dict[str, Any]:
    if ids := read_model_json(folder / "vocab.json"):
        return ids
    if not (ids := read_model_json(folder / "tokenizer.json").get("model", {}).get("vocab")):
        raise ValueError("it has neither vocab.json nor tokenizer.json")
    return ids if isinstance(ids, dict) else {name: n for n, (name, _) in enumerate(ids)}


def _token(settings: dict[str, Any], key: str) -> Any:
    token = settings.get(key)
    return token["content"] if isinstance(token, dict) else token
