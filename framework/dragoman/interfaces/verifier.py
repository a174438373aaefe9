"""The protocol of the checks that every translation must pass."""

from __future__ import annotations

from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from dragoman.meaning import Difference
    from dragoman.verification import Mismatch


class Verifier(Protocol):
    """Decides what may be said. If it raises an exception, nothing is."""

    def verify(
        self, source: str, translation: str, source_lang: str, target_lang: str
    ) -> list[Mismatch]:
        """List how a translation departs from its source. If there is nothing, it may be said."""

    def differences(self, text: str, wording: str, lang: str) -> list[Difference]:
        """List how two texts of one language differ. If they do not, they share a translation."""
