"""Looks a text up in the phrasebook and in the translation memory, and checks what they hold."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from propcache.api import cached_property

from dragoman.arrays import Floats
from dragoman.concepts.canonicals import mismatches
from dragoman.concepts.inventory import Concept, sentence_key
from dragoman.concepts.matcher import MAX_SUGGESTIONS, Matcher, Odds, Suggestion
from dragoman.data import Term
from dragoman.errors import engine_errors
from dragoman.glossary.terms import GlossaryVerifier, missing_terms, occurrences
from dragoman.interfaces import DialogContext
from dragoman.memory.memory import Match, equivalents
from dragoman.memory.repair import repaired
from dragoman.ngram import BOS, EOS, Query
from dragoman.runtime.components import Components
from dragoman.runtime.dialog import DialogState
from dragoman.runtime.privacy import words_said
from dragoman.runtime.turn.check import LEAK
from dragoman.runtime.turn.live_turn import PhraseMatch
from dragoman.runtime.turn.machine import has_weak_translator
from dragoman.verification.mismatch import Mismatch, as_for_a_person


def match_phrasebooks(
    dialog: DialogState, text: str, speaker: str | None, lang: str
) -> PhraseMatch:
    """Look a text up in the other direction's approved pairs, and then in its own phrasebook."""
    context, odds = dialog.context(speaker), partial(dialog_odds, dialog, speaker, lang)
    found = PhraseMatch()
    for matcher in dialog.model.matchers_in(lang):
        match = PhrasebookLookup(dialog.model, matcher, context, text, lang).run(odds)
        # An approved pair is offered beside its own phrasebook's, but after any match.
        first = bool(match.canonical)
        offered = [*match.suggestions[:first], *found.suggestions, *match.suggestions[first:]]
        distinct: dict[tuple[str, str], Suggestion] = {}
        for each in offered:
            distinct.setdefault((each.source, each.text), each)
        found = replace(match, suggestions=[*distinct.values()][:MAX_SUGGESTIONS])
        if match.canonical:
            break
    return found


def dialog_odds(
    dialog: DialogState, speaker: str | None, lang: str, texts: Sequence[str]
) -> Floats:
    """Give ln P_adapted(text) − ln P_background(text), for each text as the next turn.

    The adapted LM knows what was just asked, and the sub-domain. With no dialog LMs, give zeros.
    """
    if lang not in dialog.states or not texts:
        return np.zeros(len(texts))
    lms, scorer = dialog.model.lms, dialog.scorer(speaker, lang)
    ids = lms.lexicon.vocabularies[lang].ids
    turns = [[word for word in dialog.tokenizer(lang)(text) if word in ids] for text in texts]
    queries = (np.array([BOS, *(ids[word] for word in turn), EOS], np.int32) for turn in turns)
    background = [np.log(lms.backgrounds[lang].members(Query.sentences(q))).sum() for q in queries]
    return np.log(10) * scorer.totals(turns)[0] - background


@dataclass
class PhrasebookLookup:
    """Finds the concept that means the same as a text, and those that come near it."""

    model: Components
    matcher: Matcher
    dialog: DialogContext
    text: str
    lang: str

    def run(self, odds: Odds | None = None) -> PhraseMatch:
        """Look the text up. `odds` tells how much likelier the dialog makes each wording."""
        with engine_errors("classifier"):
            [match] = self.matcher.match([self.text], self.model.engines.verifier, odds=odds)
        offered = (self.offered(each, match.concept) for each in match.suggestions)
        result = PhraseMatch(
            in_scope=match.in_scope,
            confidence=match.confidence,
            alternatives=match.alternatives,
            suggestions=[each for each in offered if each],
        )
        if match.concept is None:
            return result
        concept = self.matcher.inventory.concepts[match.concept]
        if found := self._mismatches(concept, self.text):
            # The words concerned are left out, since they may be rare.
            kinds = ", ".join(dict.fromkeys(mismatch.kind for mismatch in found))
            return replace(result, problem=f"The stored translation fails the check ({kinds}).")
        return replace(
            result,
            canonical=concept.canonical,
            concept=match.concept,
            source=concept.wording if self._may_show_wording(concept) else self.text,
            approved=concept.approved,
            weak=self._is_weak(concept),
            provisional=bool(self.model.memory) and not concept.is_reviewed,
        )

    def offered(self, suggestion: Suggestion, matching: int | None) -> Suggestion | None:
        """Give a suggestion as the speaker may see it, or None if they may not."""
        concept = self.matcher.inventory.concepts[suggestion.concept]
        if not self._may_show_wording(concept):
            if suggestion.concept != matching:
                return None
            # The matching concept means what was said, so the speaker's words stand for its own.
            suggestion = replace(suggestion, source=self.text, differences=[])
        if self._mismatches(concept, suggestion.source):
            return None
        return replace(suggestion, weak=self._is_weak(concept))

    def _mismatches(self, concept: Concept, source: str) -> list[Mismatch]:
        model, lang, glossary = self.model, self.lang, self.dialog.glossary
        canonical, target = concept.canonical or "", model.other(lang)
        found = mismatches(concept, source, lang, target, model.engines.verifier.for_people())
        found += missing_terms(occurrences(source, glossary, lang, target), canonical, target)
        if found or concept.is_reviewed:
            return found
        return [LEAK] if model.privacy.leaks(source, canonical, lang, glossary) else []

    def _may_show_wording(self, concept: Concept) -> bool:
        reveals = self.model.privacy.reveals
        is_private = not concept.approved and reveals(concept.wording, ())
        return not (is_private and reveals(concept.wording, self._said))

    @cached_property
    def _said(self) -> set[str]:
        return words_said(self.dialog.turns, self.text)

    def _is_weak(self, concept: Concept) -> bool:
        """Tell whether a weak translator may have made the canonical: no person, nor the corpus."""
        known = self.model.memory.entries.get(self.lang, {}) if self.model.memory else {}
        is_human = concept.is_reviewed or known.get(concept.wording) == concept.canonical
        return not is_human and has_weak_translator(self.model, self.lang)


@dataclass
class MemoryLookup:
    """Finds a text's translation in the memory, or repairs that of a near match."""

    model: Components
    text: str
    lang: str
    glossary: Sequence[Term]
    min_lead: float  # the votes that a translation needs for each that is against it
    declined: Collection[str]

    def __post_init__(self) -> None:
        self._target = self.model.other(self.lang)
        self._verifier = GlossaryVerifier(self.model.engines.verifier.for_people(), self.glossary)

    def run(self) -> tuple[str, bool] | None:
        """Give the translation, and whether it is exact. A reviewer's goes before the corpus's."""
        for reviewed in self._repairs(self.model.reviewed_pairs.matches(self.text, self.lang)):
            if not self._is_refused(str(reviewed.translation)):
                return str(reviewed.translation), True
        matches = self.model.memory.matches(self.text, self.lang) if self.model.memory else []
        same = equivalents(self.text, self.lang, matches, self._verifier)
        is_exact = not same or same[0].similarity == 1
        if not same and all(match.similarity < 1 for match in matches):
            same = self._repairs(match for match in matches if not self._is_overruled(match))
        if not (match := self._winner(same)) or self._is_overruled(match):
            return None
        translation = str(match.translation)
        leaks = self.model.privacy.leaks
        if self._is_refused(translation) or leaks(self.text, translation, self.lang, self.glossary):
            return None
        return translation, is_exact

    def _repairs(self, matches: Iterable[Match]) -> list[Match]:
        """Keep the matches that can be repaired, each with its new translation."""
        rest = self.lang, self._target, self.glossary
        return [
            match._replace(translation=new)
            for match in matches
            if match.translation
            if (new := repaired(self.text, match.source, match.translation, *rest))
        ]

    def _winner(self, matches: list[Match]) -> Match | None:
        votes = Counter(sentence_key(str(match.translation)) for match in matches)
        for key, count in votes.most_common(1):
            if count > self.min_lead * (len(matches) - count):
                return next(m for m in matches if sentence_key(str(m.translation)) == key)
        return None

    def _is_overruled(self, match: Match) -> bool:
        phrasebook = self.model.concepts_in(self.lang)
        return bool(phrasebook and phrasebook.overrules(match.source, str(match.translation)))

    def _is_refused(self, translation: str) -> bool:
        if sentence_key(translation) in map(sentence_key, self.declined):
            return True
        found = self._verifier.verify(self.text, translation, self.lang, self._target)
        return bool(as_for_a_person(found))
