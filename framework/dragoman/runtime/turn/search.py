"""Looks for machine translations that pass the check."""

from __future__ import annotations

import logging
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache

from dragoman.cancellation import stop_if_cancelled
from dragoman.data import Hypothesis, Term
from dragoman.errors import UnsupportedLanguage
from dragoman.glossary.terms import GlossaryVerifier
from dragoman.interfaces import Verifier
from dragoman.languages import sentences
from dragoman.runtime.turn.attempts import ATTEMPTS, SearchOptions
from dragoman.runtime.turn.check import are_doubts
from dragoman.runtime.turn.fine_tuned import FineTuned, NBest
from dragoman.turn_memo import using_memo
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


def joined(parts: Sequence[Verified]) -> Verified:
    """Join the results for a text's parts. Each further candidate differs in one of them."""
    if len(parts) == 1:
        return parts[0]
    texts = [part.text or part.draft for part in parts]
    if not all(texts):
        return Verified()
    if not all(part.text for part in parts):
        found = [each for part in parts for each in part.mismatches]
        return Verified([], " ".join(map(str, texts)), explain(found), found, lambda _: found)
    best = [part.candidates[0] for part in parts]
    others = [[*best[:n], h, *best[n + 1 :]] for n, p in enumerate(parts) for h in p.candidates[1:]]
    others.sort(key=lambda choice: -sum(h.score for h in choice))
    longest = max(len(part.candidates) for part in parts)
    choices = {" ".join(h.text for h in choice): choice for choice in [best, *others][:longest]}

    def check(translation: str) -> list[Mismatch]:
        pairs = zip(parts, choices[translation], strict=True)
        return [each for part, hypothesis in pairs for each in part.check(hypothesis.text)]

    scored = [Hypothesis(text, sum(h.score for h in choice)) for text, choice in choices.items()]
    return Verified(scored, None, None, [], check)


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

    A text that fails at the first attempt goes on sentence by sentence, so that only the sentences
    that fail are tried again.
    """
    texts = [as_meant(text, source) for text in texts]
    checker = GlossaryVerifier(verifier, glossary)
    search = Search(checker, source, target, options or SearchOptions(), nbest, fine_tuned)
    with using_memo():  # so that a sentence is not translated again when it stands alone
        whole = search.run(texts, retries=False)
        parts = {text: sentences(text, source) for text in texts if not whole[text].text}
        found = search.run([part for each in parts.values() for part in each], retries=True)
    for text, each in parts.items():
        result = joined([found[part] for part in each]) if each else Verified()
        if result.text or result.draft:
            whole[text] = result
    return [whole[text] for text in texts]


@dataclass
class Search:
    """Makes one attempt after another, until each text has a hypothesis that passes."""

    verifier: GlossaryVerifier
    source: str
    target: str
    options: SearchOptions
    general: NBest
    fine_tuned: FineTuned | None
    results: dict[str, Verified] = field(default_factory=lambda: defaultdict(Verified))  # by text
    _tried: set[tuple[bool, str, Preedited, int]] = field(default_factory=set)

    def run(self, texts: list[str], retries: bool) -> dict[str, Verified]:
        """Give the results so far. Without `retries`, each text gets one attempt.

        A fine-tuned translator is asked first for the texts in its domain, and last for the others.
        """
        tuned, texts = self.fine_tuned, list(dict.fromkeys(texts))
        inside = {text: None for text in texts if tuned and tuned.in_domain(text)}
        outside = [text for text in texts if text not in inside]
        if tuned:
            self._attempt([*inside], tuned, retries)
        self._attempt(texts if retries else outside, None, retries)
        if tuned and retries:
            with suppress(UnsupportedLanguage):
                self._attempt(outside, tuned, retries)
        return self.results

    def _attempt(self, texts: list[str], tuned: FineTuned | None, retries: bool) -> None:
        """Make the first attempt, then the other narrow ones in one batch, and then the wide."""
        options = self.options
        first, *others = options.fine_tuned_attempts if tuned else options.attempts
        batches = [[first]]
        if retries:
            batches += [[n for n in others if ATTEMPTS[n].wide == wide] for wide in (False, True)]
        for names in filter(None, batches):
            stop_if_cancelled()
            beam = max(options.beam, options.wide_beam) if ATTEMPTS[names[0]].wide else options.beam
            if not (inputs := self._new_inputs(texts, names, beam, bool(tuned))):
                continue
            _log.debug("Attempts %s, with a beam of %d, for %d inputs", names, beam, len(inputs))
            nbest = tuned.nbest if tuned else self.general
            lists = nbest([edited.text for _, edited in inputs], n=beam)
            for (text, edited), found in zip(inputs, lists, strict=True):
                if not self.results[text].text:
                    restored = [Hypothesis(edited.restore(h.text), h.score) for h in found]
                    self._keep_better(text, self._verified(text, restored, tuned))

    def _new_inputs(
        self, texts: list[str], names: list[str], beam: int, is_tuned: bool
    ) -> list[tuple[str, Preedited]]:
        """List each text that has no translation, with each edit that has not been tried."""
        inputs = []
        for text in (text for text in texts if text.strip() and not self.results[text].text):
            for name in names:
                terms = self.verifier.terms
                edited = ATTEMPTS[name].input_for(text, self.source, self.target, terms)
                if (key := (is_tuned, text, edited, beam)) not in self._tried:
                    self._tried.add(key)
                    inputs.append((text, edited))
        return inputs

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
