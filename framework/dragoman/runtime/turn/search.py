"""Looks for machine translations that pass the check."""

from __future__ import annotations

import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache

from dragoman.cancellation import stop_if_cancelled
from dragoman.data import Hypothesis, Term
from dragoman.errors import UnsupportedLanguage
from dragoman.glossary.terms import GlossaryVerifier
from dragoman.interfaces import Verifier
from dragoman.runtime.turn.attempts import ATTEMPTS, SearchOptions
from dragoman.runtime.turn.check import are_doubts
from dragoman.runtime.turn.fine_tuned import FineTuned, NBest
from dragoman.verification.mismatch import Mismatch, explain
from dragoman.verification.preediting import Preedited
from dragoman.verification.source_text import as_meant

NO_TRANSLATION = "The translator gave no translation. Say it in shorter sentences, or other words."

_log = logging.getLogger("dragoman.mt")


@dataclass
class Verified:
    """An n-best list of which at least one passes the check; or else a draft, and why it fails.

    Only the first that passes has been checked. `check` is for the others, when they are needed.
    """

    candidates: list[Hypothesis] = field(default_factory=list)  # from the first that passes
    draft: str | None = None
    problem: str | None = NO_TRANSLATION
    mismatches: list[Mismatch] = field(default_factory=list)  # of the draft
    check: Callable[[str], list[Mismatch]] = lambda translation: []

    @property
    def text(self) -> str | None:
        return self.candidates[0].text if self.candidates else None


def translate_all(
    nbest: NBest,
    verifier: Verifier,
    texts: Sequence[str],
    source: str,
    target: str,
    options: SearchOptions | None = None,
    fine_tuned: FineTuned | None = None,
    glossary: Sequence[Term] = (),
) -> list[Verified]:
    """Translate each text, and keep the hypotheses that pass the check.

    A `fine_tuned` translator is asked first for the texts in its domain, and last for the others.
    """
    texts = [as_meant(text, source) for text in texts]
    results = {text: Verified() for text in texts}
    checker = GlossaryVerifier(verifier, glossary)
    search = Search(checker, source, target, options or SearchOptions(), results)
    inside = [text for text in results if fine_tuned and fine_tuned.in_domain(text)]
    if fine_tuned:
        search.run(fine_tuned.nbest, inside, fine_tuned)
    search.run(nbest, list(results))
    if fine_tuned:
        with suppress(UnsupportedLanguage):
            search.run(fine_tuned.nbest, sorted(results.keys() - set(inside)), fine_tuned)
    return [results[text] for text in texts]


@dataclass
class Search:
    """Makes one attempt after another, until each text has a hypothesis that passes."""

    verifier: GlossaryVerifier
    source: str
    target: str
    options: SearchOptions
    results: dict[str, Verified]  # by text

    def run(self, nbest: NBest, texts: list[str], fine_tuned: FineTuned | None = None) -> None:
        """Fill in the results of those of the texts that have no translation yet."""
        options, tried = self.options, set[tuple[str, Preedited, int]]()
        for name in options.fine_tuned_attempts if fine_tuned else options.attempts:
            stop_if_cancelled()
            attempt = ATTEMPTS[name]
            beam = max(options.beam, options.wide_beam) if attempt.wide else options.beam
            inputs = {}
            for text in texts:
                if text.strip() and not self.results[text].text:
                    edited = attempt.input_for(text, self.source, self.target, self.verifier.terms)
                    if (text, edited, beam) not in tried:
                        tried.add((text, edited, beam))
                        inputs[text] = edited
            if not inputs:
                continue
            _log.debug("Attempt %s, with a beam of %d, for %d texts", name, beam, len(inputs))
            lists = nbest([edited.text for edited in inputs.values()], n=beam)
            for (text, edited), found in zip(inputs.items(), lists, strict=True):
                restored = [Hypothesis(edited.restore(h.text), h.score) for h in found]
                self._keep_better(text, self._verified(text, restored, fine_tuned))

    def _keep_better(self, text: str, new: Verified) -> None:
        """Keep what passes; or else the first draft, unless only the new one can be confirmed."""
        old = self.results[text]
        if new.text or not old.draft or are_doubts(new.mismatches) > are_doubts(old.mismatches):
            self.results[text] = new

    def _verified(
        self, text: str, hypotheses: list[Hypothesis], fine_tuned: FineTuned | None
    ) -> Verified:
        @cache
        def check(translation: str) -> list[Mismatch]:
            found = self.verifier.verify(text, translation, self.source, self.target)
            if fine_tuned:
                return fine_tuned.reviewed(text, translation, hypotheses[0].text, found)
            return found

        for rank, hypothesis in enumerate(hypotheses):
            if hypothesis.text.strip() and not check(hypothesis.text):
                return Verified(hypotheses[rank:], None, None, [], check)
        failed = [
            Verified([], h.text, explain(found), found, check)
            for h in hypotheses
            if (found := check(h.text))
        ]
        return max(failed, key=lambda each: are_doubts(each.mismatches), default=Verified())
