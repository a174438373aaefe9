"""The rule-based translation check and meaning check."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from dragoman.languages import language_of
from dragoman.meaning import Difference, differences
from dragoman.verification import Mismatch, verify
from dragoman.word_lists import added_languages


@dataclass
class Rules:
    """Compares numbers, units, names, negation and terms, by each language's word lists."""

    needs: list[str] = field(default_factory=list)  # languages whose lists a package must add

    def __post_init__(self) -> None:
        if missing := [lang for lang in self.needs if lang not in added_languages()]:
            raise ValueError(f"install the package that adds the word lists for '{missing[0]}'")

    def pin(self, languages: Sequence[str]) -> dict[str, Any]:
        """Record the added languages in use: without their lists, the check would be weaker."""
        added = {language_of(lang) for lang in languages}.intersection(added_languages())
        return {"needs": sorted(added.union(self.needs))} if added else {}

    def verify(
        self, source: str, translation: str, source_lang: str, target_lang: str
    ) -> list[Mismatch]:
        return verify(source, translation, source_lang, target_lang)

    def differences(self, text: str, wording: str, lang: str) -> list[Difference]:
        return differences(text, wording, lang)
