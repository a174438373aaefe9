"""What the framework checks of a turn, whichever stages its pipeline has."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache, partial

from dragoman.data import Term
from dragoman.glossary.terms import GlossaryVerifier
from dragoman.languages import Language
from dragoman.languages.identification import has_words_of
from dragoman.runtime.components import Components
from dragoman.verification import Mismatch, verify
from dragoman.verification.source_text import as_meant

LEAK = Mismatch("name")  # a rare word of the corpus, which the mismatch must not quote
_CRITICAL = "number", "unit", "currency", "comparison", "negation", "opposite", "term", "order"


class TurnCheck:
    """Checks one turn's translations: by the verifier, the glossary and the rule of privacy.

    The framework knows more of a translation that it has fetched itself. A person approved it, say,
    or its translator has never seen the corpus. Such a one has a verdict of its own.
    """

    def __init__(self, model: Components, glossary: Sequence[Term], lang: str) -> None:
        self._model, self._glossary, self._lang = model, glossary, lang
        self._verdicts: dict[tuple[str, str], Callable[[], list[Mismatch]]] = {}
        self.stored: set[str] = set()  # the translations that the phrasebook or the memory gave

    def __call__(self, text: str, translation: str) -> list[Mismatch]:
        """List why a translation may not be said. It is empty if it may."""
        self.add_verdict(text, translation, partial(self._in_full, text, translation))
        return self._verdicts[text, translation]()

    def add_verdict(
        self, text: str, translation: str, verdict: Callable[[], list[Mismatch]]
    ) -> None:
        """Say how a translation is to be judged, if it is ever asked about. The first way holds."""
        self._verdicts.setdefault((text, translation), cache(verdict))

    def add_stored(self, text: str, translation: str) -> None:
        """Accept a stored translation, which has passed the check for its kind."""
        self._verdicts[text, translation] = list
        self.stored.add(translation)

    def _in_full(self, text: str, translation: str) -> list[Mismatch]:
        model, lang, target = self._model, self._lang, self._model.other(self._lang)
        if translation == text and not has_words_of(text, Language.of(lang), Language.of(target)):
            return []  # the listener gets the speaker's own words
        if model.privacy.leaks(text, translation, lang, self._glossary):
            return [LEAK]
        verifier = GlossaryVerifier(model.engines.verifier, self._glossary)
        return verifier.verify(as_meant(text, lang), translation, lang, target)


def are_doubts(mismatches: Sequence[Mismatch]) -> bool:
    """Tell whether a translation fails for doubts alone, which its speaker may overrule."""
    return bool(mismatches) and all(mismatch.doubt for mismatch in mismatches)


def changes_critical_words(text: str, edited: str, lang: str) -> bool:
    """Tell whether an edit changes a number, a unit, a negation, a name or the like.

    It may seem to add a name, since that is what restoring capitals does.
    """
    return any(
        each.kind in _CRITICAL or (each.kind == "name" and each.source)
        for each in verify(text, edited, lang, lang)
    )
