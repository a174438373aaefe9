"""The ways to ask a translator for a text, which are tried in turn until one passes the check."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

from dragoman.data import Term
from dragoman.glossary.terms import Occurrence, coded, inlined, masked, occurrences
from dragoman.verification.preediting import Preedited, preedit, simplified

BEAM = 4


def _unedited(text: str, source: str, target: str) -> Preedited:
    return Preedited(text)


@dataclass(frozen=True)
class Attempt:
    """An edit of the source text, and a beam to search with."""

    edit: Callable[[str, str, str], Preedited] = preedit  # of a text, from and into a language
    # How the glossary's terms are forced, before that edit. A text that has none is left alone.
    force: Callable[[str, Sequence[Occurrence]], Preedited] | None = None
    wide: bool = False

    def input_for(self, text: str, source: str, target: str, glossary: Sequence[Term]) -> Preedited:
        forced = Preedited(text)
        if self.force:
            forced = self.force(text, occurrences(text, glossary, source, target))
        edited = self.edit(forced.text, source, target)
        return Preedited(edited.text, edited.masked + forced.masked)


_names_masked = partial(preedit, aggressive=True)
ATTEMPTS = {
    "as_written": Attempt(_unedited),
    "as_written_wide": Attempt(_unedited, wide=True),
    "preedited": Attempt(),
    "terms_inlined": Attempt(force=inlined),
    "terms_masked": Attempt(force=masked),
    "terms_masked_wide": Attempt(force=masked, wide=True),
    "terms_coded": Attempt(force=coded),
    "names_masked": Attempt(_names_masked),
    "all_masked": Attempt(_names_masked, force=masked),
    "simplified_wide": Attempt(simplified, wide=True),
}
_FOR_TERMS = "terms_inlined", "terms_masked", "terms_coded", "all_masked"
# A pretrained model does best with pre-edited text, and one that looks texts up needs them as
# written. One that learned from the corpus knows text as people write it.
_GENERAL = "preedited", *_FOR_TERMS, "terms_masked_wide", "names_masked", "simplified_wide"
_FINE_TUNED = "as_written", *_FOR_TERMS, "as_written_wide"


@dataclass
class SearchOptions:
    """How to search for a translation that passes the check."""

    # What to try, in order. Fewer attempts withhold more turns, and sooner.
    attempts: list[str] = field(default_factory=lambda: [*_GENERAL, "as_written"])
    fine_tuned_attempts: list[str] = field(default_factory=lambda: [*_FINE_TUNED])
    beam: int = BEAM  # where a reranker was tuned, at least the size of its lists
    wide_beam: int = 12
    # The similarity of a fine-tuned model's back-translation to the text, from 0 to 1, that
    # settles the encoder's doubt. Above 1 nothing does.
    min_round_trip: float = 0.8

    def __post_init__(self) -> None:
        for names in self.attempts, self.fine_tuned_attempts:
            if not names or not ATTEMPTS.keys() >= set(names):
                raise ValueError(f"attempts must be some of {', '.join(ATTEMPTS)}, not {names}")
        if min(self.beam, self.wide_beam) < 1:
            raise ValueError("beam and wide_beam must be at least 1")
