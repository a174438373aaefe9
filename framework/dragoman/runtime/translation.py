"""Translates a turn: by a concept when one is sure, otherwise by MT, and otherwise not at all."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import TYPE_CHECKING, Any, Literal

from propcache.api import cached_property

from dragoman.concepts.canonicals import mismatches
from dragoman.concepts.inventory import Concept, sentence_key
from dragoman.concepts.matcher import Suggestion
from dragoman.errors import DragomanError, secrets_removed
from dragoman.glossary.terms import missing_terms, occurrences
from dragoman.runtime.engines import engine_errors
from dragoman.runtime.machine import Candidates, has_weak_translator, translate_back
from dragoman.runtime.privacy import words_said
from dragoman.runtime.search import Verified
from dragoman.verification import Mismatch

if TYPE_CHECKING:
    from dragoman.runtime.model import Model
    from dragoman.runtime.session import Session

MAX_CHARACTERS = 10_000


@dataclass(frozen=True)
class Translation:
    text: str | None  # None unless a person approved it or it passed the check
    route: Literal["concept", "mt", "none"]
    concept: int | None = None  # the cluster used
    source: str | None = None  # that concept's wording, for the speaker to confirm
    approved: bool = False  # whether a person reviewed its canonical
    in_scope: bool = False  # whether some concept was close enough, before any meaning check
    confidence: float = 0.0  # the share of held-out training utterances that were no closer
    alternatives: list[int] = field(default_factory=list)  # the nearest clusters, in order
    problem: str | None = None  # why there is no text
    draft: str | None = None  # MT's best, if the check refused it; for a person to read
    suggestions: list[Suggestion] = field(default_factory=list)  # for the speaker to choose from
    mismatches: list[Mismatch] = field(default_factory=list)  # why the check refused `draft`
    checked: list[str] = field(default_factory=list)  # the kinds that could be compared
    confirmable: bool = False  # whether the speaker may release `draft`, after reading `back`
    weak: bool = False  # whether a weak translator made it, so that its speaker should read `back`
    other_language: str | None = None  # the language that the text is in, if not the stated one

    @cached_property
    @secrets_removed()
    def back(self) -> str | None:
        """`text` or a confirmable draft, translated back when first asked for; or None."""
        return vars(self).get("_translate_back", lambda: None)()

    def with_back(self, translate_back: Callable[[], str | None]) -> Translation:
        # Not a field, so that `asdict` gives plain data and comparing costs no translation.
        result = replace(self)
        vars(result)["_translate_back"] = translate_back
        return result

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_translate_back"}


def translate(
    session: Session, text: str, speaker: str | None, lang: str, concepts: bool
) -> Translation:
    if not text.strip():
        return Translation(None, "none", problem="There is nothing to translate.")
    if len(text) > MAX_CHARACTERS:
        problem = f"The text is longer than {MAX_CHARACTERS:,} characters. Give it in parts."
        return Translation(None, "none", problem=problem)
    model, result = session.model, Translation(None, "none")
    try:
        result = _by_concept(session, text, lang)
    except DragomanError as error:  # MT may still answer
        result = Translation(None, "none", problem=str(error))
    declined: set[str] = set()
    if not concepts:
        # The matching concept is what the speaker said, so its translation is not theirs to refuse.
        others = (s for s in result.suggestions if s.concept != result.concept)
        declined = {sentence_key(s.text) for s in others} - {sentence_key(result.text or "")}
        result = Translation(None, "none")
    # Until it is reviewed, a canonical is the corpus's or MT's, and the memory has the nearer ones.
    if not result.text or (model.memory and not _is_reviewed(model, lang, result)):
        result = _by_machine(Candidates(session, text, speaker, lang, declined), result)
    with suppress(DragomanError):  # a verifier that cannot be built has refused everything
        result = replace(result, checked=model.engines.verifier.checked(lang, model.other(lang)))
    if not (said := result.draft if result.confirmable else result.text):
        return result
    return result.with_back(partial(translate_back, model, said, model.other(lang)))


def _by_concept(session: Session, text: str, lang: str) -> Translation:
    """Find the matching concept's canonical, and suggestions, where they pass the check."""
    model, glossary = session.model, session.terms
    if not (phrasebook := model.concepts_in(lang)):
        return Translation(None, "none")
    matcher, target = phrasebook.matcher, model.other(lang)
    concepts, verifier = matcher.inventory.concepts, model.engines.verifier

    def check(c: Concept, source: str) -> list[Mismatch]:
        canonical = c.canonical or ""
        found = mismatches(c, source, lang, target, verifier)
        found += missing_terms(occurrences(source, glossary, lang, target), canonical, target)
        is_unreviewed = not (found or c.approved or c.translated)
        if is_unreviewed and model.privacy.leaks(source, canonical, lang, glossary):
            found.append(Mismatch("name"))
        return found

    said = cache(partial(words_said, session.turns, text))

    def may_show_wording(c: Concept) -> bool:
        is_private = not c.approved and model.privacy.reveals(c.wording, ())
        return not (is_private and model.privacy.reveals(c.wording, said()))

    def is_weak(c: Concept) -> bool:
        """Tell whether a weak translator may have made the canonical: no person, nor the corpus."""
        known = model.memory.entries.get(lang, {}) if model.memory else {}
        is_human = c.approved or c.translated or known.get(c.wording) == c.canonical
        return not is_human and has_weak_translator(model, lang)

    with engine_errors("classifier"):
        [match] = matcher.match([text], verifier)
    offered = []
    for suggestion in match.suggestions:
        c = concepts[suggestion.concept]
        if not may_show_wording(c):
            if suggestion.concept != match.concept:
                continue
            # The matching concept means what was said, so the speaker's words stand for its own.
            suggestion = replace(suggestion, source=text, differences=[])
        if not check(c, suggestion.source):
            offered.append(replace(suggestion, weak=is_weak(c)))
    result = partial(
        Translation,
        in_scope=match.in_scope,
        confidence=match.confidence,
        alternatives=match.alternatives,
        suggestions=offered,
    )
    if match.concept is None:
        return result(None, "none")
    c = concepts[match.concept]
    if found := check(c, text):
        # The words concerned are left out, since they may be rare.
        kinds = ", ".join(dict.fromkeys(mismatch.kind for mismatch in found))
        return result(None, "none", problem=f"The stored translation fails the check ({kinds}).")
    source = c.wording if may_show_wording(c) else text
    return result(c.canonical, "concept", match.concept, source, c.approved, weak=is_weak(c))


def _is_reviewed(model: Model, lang: str, result: Translation) -> bool:
    phrasebook = model.concepts_in(lang)
    assert phrasebook and result.concept is not None
    return result.approved or phrasebook.matcher.inventory.concepts[result.concept].translated


def _by_machine(candidates: Candidates, by_concept: Translation) -> Translation:
    """Give the best of the memory and MT, or else the concept's canonical, or else the reasons."""
    try:
        best, found = candidates.best(), candidates.verified
    except DragomanError as error:
        best, found = None, Verified(problem=str(error))
    other_language = candidates.target if candidates.is_in_other_language else None
    if best and best != by_concept.text:
        by_mt = replace(by_concept, text=best, route="mt", concept=None, source=None, problem=None)
        return replace(by_mt, weak=candidates.is_weak(best), other_language=other_language)
    if by_concept.text:
        return by_concept
    problem = " ".join(dict.fromkeys(filter(None, [by_concept.problem, found.problem])))
    return replace(
        by_concept,
        draft=found.draft,
        problem=problem,
        mismatches=found.mismatches,
        confirmable=found.is_confirmable,
        other_language=other_language,
    )
