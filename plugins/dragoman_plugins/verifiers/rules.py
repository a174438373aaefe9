"""The rule-based translation check and meaning check."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from dragoman.languages import language_of
from dragoman.meaning import Difference, differences
from dragoman.verification import MAX_RISK, Encoder, Mismatch, checked, verify
from dragoman.word_lists import added_languages
from dragoman_plugins.featurizers.embedding_model import MULTILINGUAL
from dragoman_plugins.model_loading import pinned_option
from dragoman_plugins.verifiers import encoder as encoders


@dataclass
class Rules:
    """Compares numbers, units, names, negation and terms by rules, and meaning by an encoder."""

    needs: list[str] = field(default_factory=list)  # languages whose lists a package must add
    # A name on huggingface.co, or a folder. It is used if the `embed` extra is there; null never.
    encoder: str | None = MULTILINGUAL
    # The risk score above which the encoder doubts a translation. Lower withholds more of them.
    max_risk: float = MAX_RISK

    def __post_init__(self) -> None:
        if missing := [lang for lang in self.needs if lang not in added_languages()]:
            raise ValueError(f"install the package that adds the word lists for '{missing[0]}'")

    def pin(self, languages: Sequence[str]) -> dict[str, Any]:
        """Record the added languages in use: without their lists, the check would be weaker."""
        added = {language_of(lang) for lang in languages}.intersection(added_languages())
        pins: dict[str, Any] = {"needs": sorted(added.union(self.needs))} if added else {}
        return pins | (pinned_option("encoder", self.encoder) if self.encoder else {})

    def verify(
        self, source: str, translation: str, source_lang: str, target_lang: str
    ) -> list[Mismatch]:
        languages = source_lang, target_lang
        return verify(source, translation, *languages, self.encoder_for(*languages), self.max_risk)

    def for_people(self) -> "Rules":
        """Give a verifier of people's translations, which saves the time of the risk score."""
        return replace(self, max_risk=math.inf)

    def checked(self, source_lang: str, target_lang: str) -> list[str]:
        return checked(source_lang, target_lang, bool(self.encoder_for(source_lang, target_lang)))

    def differences(self, text: str, wording: str, lang: str) -> list[Difference]:
        return differences(text, wording, lang)

    def encoder_for(self, *languages: str) -> Encoder | None:
        return encoders.encoder_for(self.encoder, *languages) if self.encoder else None
