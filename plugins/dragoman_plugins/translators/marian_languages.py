"""Works out which languages a Marian (Opus-MT) model translates."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from dragoman.languages import closest, is_one_language, same_language

_BRAZILIAN = "pob"  # OPUS's own code for Brazilian Portuguese; in ISO 639 it is another language


@dataclass(frozen=True)
class MarianLanguages:
    """A model's source and target languages. A list is empty if its files name none."""

    sources: list[str]
    targets: list[str]
    tagged: bool  # whether the input must start with its target, as in >>cmn_Hans<<

    @classmethod
    def read(
        cls, tokenizer: Mapping[str, Any], metadata: Mapping[str, Any], vocabulary: Sequence[str]
    ) -> MarianLanguages:
        """Read tokenizer_config.json, and for a family of languages metadata.json."""
        tags = [word[2:-2] for word in vocabulary if word.startswith(">>") and word.endswith("<<")]
        sources = _language_codes(tokenizer.get("source_lang"), metadata.get("src_constituents"))
        targets = _language_codes(tokenizer.get("target_lang"), metadata.get("tgt_constituents"))
        return cls(sources, tags or targets, bool(tags))

    def prefix(self, source: str, target: str) -> list[str] | None:
        """Return the target-language token, if one is needed, or None for an unsupported pair."""
        chosen = closest(target, self.targets)
        if _BRAZILIAN in self.targets and target.lower().replace("_", "-") == "pt-br":
            chosen = _BRAZILIAN
        if self.sources and not closest(source, self.sources):
            return None
        if (self.targets and not chosen) or same_language(source, target):
            return None
        return [f">>{chosen}<<"] if self.tagged else []

    def __str__(self) -> str:
        sides = (", ".join(side) or "unnamed languages" for side in (self.sources, self.targets))
        return " to ".join(sides)


def _language_codes(setting: object, constituents: object) -> list[str]:
    """Parse a setting that transformers took from a folder's name: "opus-mt-eng", "fr+es"."""
    name = setting if isinstance(setting, str) else ""
    if name.startswith(("opus", "marian")):
        name = name.rpartition("-")[2]
    if name and all(map(is_one_language, name.split("+"))):
        return name.split("+")
    if not isinstance(constituents, list):
        return []
    nested = (each if isinstance(each, list) else [each] for each in constituents)
    return [code for each in nested for code in each if is_one_language(str(code))]
