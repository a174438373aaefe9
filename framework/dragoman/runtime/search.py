"""Looks for machine translations that pass the check."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Protocol

from dragoman.cancellation import stop_if_cancelled
from dragoman.data import Hypothesis, Term
from dragoman.errors import UnsupportedLanguage
from dragoman.glossary.terms import (
    GlossaryVerifier,
    Occurrence,
    coded,
    inlined,
    masked,
    occurrences,
)
from dragoman.interfaces import Verifier
from dragoman.runtime.fine_tuned import FineTuned
from dragoman.verification.mismatch import Mismatch, explain
from dragoman.verification.preediting import Preedited, preedit, simplified
from dragoman.verification.source_text import as_meant

BEAM = 4
WIDE_BEAM = 12
NO_TRANSLATION = "The translator gave no translation. Say it in shorter sentences, or other words."

Edit = Callable[[str], Preedited]


class NBest(Protocol):
    def __call__(self, texts: Sequence[str], *, n: int) -> list[list[Hypothesis]]: ...


@dataclass
class Verified:
    """An n-best list of which at least one passes the check; or else a draft, and why it fails.

    Only the first that passes has been checked. The others are checked when they are needed.
    """

    candidates: list[Hypothesis] = field(default_factory=list)  # from the first that passes
    draft: str | None = None
    problem: str | None = NO_TRANSLATION
    mismatches: list[Mismatch] = field(default_factory=list)  # of the draft
    passes: Callable[[str], bool] = bool

    @property
    def text(self) -> str | None:
        return self.candidates[0].text if self.candidates else None

    @property
    def hypotheses(self) -> list[Hypothesis]:
        """All those that pass, the best first."""
        return [h for h in self.candidates if self.passes(h.text)]

    @property
    def is_confirmable(self) -> bool:
        """Whether nothing speaks against the draft but doubts."""
        return bool(self.mismatches) and all(mismatch.doubt for mismatch in self.mismatches)

    def best(self, scores: Sequence[float]) -> str | None:
        """Give the candidate with the highest of these scores that passes."""
        ranked = sorted(zip(scores, self.candidates, strict=True), key=lambda each: -each[0])
        return next((h.text for _, h in ranked if self.passes(h.text)), None)


def translate_all(
    nbest: NBest,
    verifier: Verifier,
    texts: Sequence[str],
    source: str,
    target: str,
    n: int = BEAM,
    fitted: FineTuned | None = None,
    glossary: Sequence[Term] = (),
) -> list[Verified]:
    """Translate each text, and keep the hypotheses that pass the check.

    A `fitted` translator is asked first for the texts in its domain, and last for the others.
    """
    search = Search(GlossaryVerifier(verifier, glossary), source, target, n)
    texts = [as_meant(text, source) for text in texts]
    results = {text: Verified() for text in texts}
    ours = [text for text in results if fitted and fitted.in_domain(text)]
    if fitted:
        search.run(fitted.nbest, ours, results, fitted)
    search.run(nbest, list(results), results)
    if fitted:
        with suppress(UnsupportedLanguage):
            others = sorted(results.keys() - set(ours))
            search.run(fitted.nbest, others, results, fitted)
    return [results[text] for text in texts]


@dataclass
class Search:
    """Asks a translator again, with other edits or a wider beam, until a hypothesis passes."""

    verifier: GlossaryVerifier
    source: str
    target: str
    n: int

    def run(
        self,
        nbest: NBest,
        texts: list[str],
        results: dict[str, Verified],
        fitted: FineTuned | None = None,
    ) -> None:
        """Fill in the results of those of the texts that have no translation yet."""
        tried: set[tuple[str, Preedited, int]] = set()
        for edit, size in self._attempts(bool(fitted)):
            stop_if_cancelled()
            waiting = (text for text in texts if text.strip() and not results[text].text)
            inputs = {t: e for t in waiting if (t, e := edit(t), size) not in tried}
            tried |= {(text, edited, size) for text, edited in inputs.items()}
            lists = nbest([edited.text for edited in inputs.values()], n=size) if inputs else []
            for (text, edited), found in zip(inputs.items(), lists, strict=True):
                restored = [Hypothesis(edited.restore(h.text), h.score) for h in found]
                verified = self._verified(text, restored, fitted)
                is_better = verified.is_confirmable > results[text].is_confirmable
                if verified.text or is_better or not results[text].draft:
                    results[text] = verified

    def _attempts(self, is_fitted: bool) -> list[tuple[Edit, int]]:
        """List the edits and beam widths to try, in order.

        A pretrained model does best with pre-edited text, and one that looks texts up needs them as
        given. One that learned from the corpus knows text as people write it.
        """
        n, wide = self.n, max(self.n, WIDE_BEAM)
        light, heavy = self._edit(), self._edit(aggressive=True)
        forced = [(self._edit(force), n) for force in (inlined, masked, coded)]
        if is_fitted:
            return [(Preedited, n), *forced, (self._edit(masked, True), n), (Preedited, wide)]
        rest = [(self._edit(masked, True), n), (self._edit(masked), wide), (heavy, n)]
        simple = partial(simplified, source=self.source, target=self.target)
        return [(light, n), *forced, *rest, (simple, wide), (Preedited, n)]

    def _edit(
        self,
        force: Callable[[str, Sequence[Occurrence]], Preedited] | None = None,
        aggressive: bool = False,
    ) -> Edit:
        """Make an edit that forces the glossary's terms, if the text has any, and pre-edits."""

        def edit(text: str) -> Preedited:
            found = occurrences(text, self.verifier.terms, self.source, self.target)
            forced = force(text, found) if force else Preedited(text)
            edited = preedit(forced.text, self.source, self.target, aggressive)
            return Preedited(edited.text, edited.masked + forced.masked)

        return edit

    def _verified(
        self, text: str, hypotheses: list[Hypothesis], fitted: FineTuned | None
    ) -> Verified:
        @cache
        def check(translation: str) -> list[Mismatch]:
            found = self.verifier.verify(text, translation, self.source, self.target)
            return (
                fitted.reviewed(text, translation, hypotheses[0].text, found) if fitted else found
            )

        def passes(translation: str) -> bool:
            return bool(translation.strip()) and not check(translation)

        for n, hypothesis in enumerate(hypotheses):
            if passes(hypothesis.text):
                return Verified(hypotheses[n:], None, None, [], passes)
        failed = [
            Verified([], h.text, explain(found), found)
            for h in hypotheses
            if (found := check(h.text))
        ]
        return max(failed, key=lambda each: each.is_confirmable, default=Verified())
