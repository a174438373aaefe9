"""Works out which languages a Marian (Opus-MT) model translates."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from dragoman.language_tags import closest, is_one_language, same_language


@dataclass(frozen=True)
class MarianLanguages:
    """An empty list stands for languages that the model's files do not name."""

    sources: list[str]
    targets: list[str]
    tagged: bool  # whether the input must start with its target, as in >>cmn_Hans<<

    @classmethod
    def read(
        cls, tokenizer: Mapping[str, Any], metadata: Mapping[str, Any], vocabulary: Sequence[str]
    ) -> MarianLanguages:
        """From tokenizer_config.json, and for a family of languages from metadata.json."""
        tags = [word[2:-2] for word in vocabulary if word.startswith(">>") and word.endswith("<<")]
        sources = _named(tokenizer.get("source_lang"), metadata.get("src_constituents"))
        targets = _named(tokenizer.get("target_lang"), metadata.get("tgt_constituents"))
        return cls(sources, tags or targets, bool(tags))

    def prefix(self, source: str, target: str) -> list[str] | None:
        """The pieces that ask for this direction, or None if the model does not translate it."""
        chosen = closest(target, self.targets)
        if self.sources and not closest(source, self.sources):
            return None
        if (self.targets and not chosen) or same_language(source, target):
            return None
        return [f">>{chosen}<<"] if self.tagged else []

    def __str__(self) -> str:
        sides = (", ".join(side) or "unnamed languages" for side in (self.sources, self.targets))
        return " to ".join(sides)


def _named(setting: object, constituents: object) -> list[str]:
    """transformers' converter takes the setting from a folder's name: "opus-mt-eng", "fr+es"."""
    name = setting if isinstance(setting, str) else ""
    if name.startswith(("opus", "marian")):
        name = name.rpartition("-")[2]
    if name and all(map(is_one_language, name.split("+"))):
        return name.split("+")
    if not isinstance(constituents, list):
        return []
    nested = (each if isinstance(each, list) else [each] for each in constituents)
    return [code for each in nested for code in each if is_one_language(str(code))]
