"""How each family of translation models is told its source and target languages."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dragoman.errors import UnsupportedLanguage
from dragoman.languages import closest, language_of, name_of, same_language
from dragoman_plugins.translators.marian_languages import MarianLanguages

MODEL_TYPES = "marian", "m2m_100", "t5"  # NLLB is an m2m_100, and MADLAD a t5
SETTINGS = "*.json", "*.model", "*.spm", "*.txt"

# A family's language tokens, as its tokenizer's files and CTranslate2's vocabularies list them.
_LANGUAGE_TOKENS = {
    "madlad": rb"<2([a-z]{2,3}(?:_[A-Za-z]{2,4})?)>",
    "m2m": rb'(?<=["\n])__([a-z]{2,3})__(?=["\n])',
    "nllb": rb'(?<=["\n])([a-z]{3}_[A-Z][a-z]{3})(?=["\n])',
}
_MARIAN_TOKEN = rb">>\w+<<"
_T5_TARGETS = "de", "fr", "ro"  # from English. T5's vocabulary was made for these four
_MAX_LISTED = 8


@dataclass(frozen=True)
class Prompt:
    """What goes before a source text, and what its translation must start with."""

    text: str = ""  # to be tokenized
    source: tuple[str, ...] = ()
    target: tuple[str, ...] = ()


def read_settings(folder: Path) -> dict[str, bytes]:
    """Read all of a model's files but its weights."""
    return {file.name: file.read_bytes() for pattern in SETTINGS for file in folder.glob(pattern)}


def parsed(files: Mapping[str, bytes], name: str) -> dict[str, Any]:
    return json.loads(files.get(name, b"{}"))


class Conventions:
    """A model's family and languages, by its files. A CTranslate2 folder names neither."""

    def __init__(self, name: str, files: Mapping[str, bytes]) -> None:
        self.name, self.config = name, parsed(files, "config.json")
        listings = b"\n".join(
            content
            for file, content in files.items()
            if re.search("vocab|token|spiece", file) and not file.startswith("source_")
        )
        self.family, self._codes = "t5", []
        if "source.spm" in files:
            self.family = "marian"
            listings += files.get("source_vocabulary.json", b"")
            self._marian = MarianLanguages.read(
                parsed(files, "tokenizer_config.json"),
                parsed(files, "metadata.json"),
                [*dict.fromkeys(map(bytes.decode, re.findall(_MARIAN_TOKEN, listings)))],
            )
            return
        for family, pattern in _LANGUAGE_TOKENS.items():
            if codes := sorted(set(re.findall(pattern, listings))):
                self.family, self._codes = family, [code.decode() for code in codes]
                return
        if self.config.get("model_type") == "m2m_100" or "sentencepiece.bpe.model" in files:
            raise ValueError("its tokenizer's files list no language tokens")

    def prompt(self, source: str, target: str) -> Prompt:
        """Give the prompt for a pair of languages, or raise `UnsupportedLanguage`."""
        if not same_language(source, target) and (prompt := self._prompt(source, target)):
            return prompt
        raise UnsupportedLanguage(
            f"The model '{self.name}' does not translate {source} to {target}; it translates "
            f"{self._offered()}. Choose other languages, or set translator.model to a model for "
            "these."
        )

    def is_control(self, token: str) -> bool:
        """Tell whether a token steers the model, and so may be in no text."""
        if re.fullmatch(r"</?s>|<pad>|<mask>|<extra_id_\d+>|>>\w+<<|madeupword\d+", token):
            return True
        pattern = _LANGUAGE_TOKENS.get(self.family)
        return bool(pattern and re.search(pattern, f'"{token}"'.encode()))

    def _prompt(self, source: str, target: str) -> Prompt | None:
        if self.family == "marian":
            tokens = self._marian.prefix(source, target)
            return None if tokens is None else Prompt(source=tuple(tokens))
        if self.family == "t5":
            prefix = self._t5_prefixes().get((language_of(source), language_of(target)))
            return None if prefix is None else Prompt(prefix)
        ours, theirs = closest(source, self._codes), closest(target, self._codes)
        if not (ours and theirs):
            return None
        if self.family == "madlad":
            return Prompt(f"<2{theirs}>")
        spelling = "__{}__" if self.family == "m2m" else "{}"
        return Prompt(source=(spelling.format(ours),), target=(spelling.format(theirs),))

    def _t5_prefixes(self) -> dict[tuple[str, str], str]:
        def usual(source: str, target: str) -> str:
            return f"translate {name_of(source)} to {name_of(target)}: "

        if "model_type" not in self.config:
            return {("en", target): usual("en", target) for target in _T5_TARGETS}
        prefixes = {
            (pair[1], pair[2]): settings["prefix"]
            for task, settings in (self.config.get("task_specific_params") or {}).items()
            if (pair := re.fullmatch(r"translation_(\w+)_to_(\w+)", task))
        }
        # FLAN-T5 has T5's tasks in its config, and has learned their reverse too.
        is_flan = self.config.get("feed_forward_proj") == "gated-gelu"
        return {(b, a): usual(b, a) for a, b in prefixes if is_flan} | prefixes

    def _offered(self) -> str:
        if self.family == "marian":
            return str(self._marian)
        if self.family == "t5":
            pairs = (" to ".join(pair) for pair in self._t5_prefixes())
            return ", ".join(pairs) or "no pair that its config names"
        listed = ", ".join(self._codes[:_MAX_LISTED])
        return f"between {listed}" + " and others" * (len(self._codes) > _MAX_LISTED)
