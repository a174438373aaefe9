"""Translates a turn: by a concept when one is sure, otherwise by MT, and otherwise not at all."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from operator import methodcaller
from typing import TYPE_CHECKING, Literal

from dragoman.concepts.canonicals import mismatches
from dragoman.concepts.matcher import Suggestion
from dragoman.data import Hypothesis
from dragoman.errors import DragomanError
from dragoman.live.fusion import rescore
from dragoman.runtime.engines import engine_errors
from dragoman.runtime.search import BEAM, Verified, translate_all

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


def translate(
    session: Session, text: str, speaker: str | None, lang: str, concepts: bool
) -> Translation:
    if not text.strip():
        return Translation(None, "none", problem="There is nothing to translate.")
    if len(text) > MAX_CHARACTERS:
        problem = f"The text is longer than {MAX_CHARACTERS:,} characters. Give it in parts."
        return Translation(None, "none", problem=problem)
    try:
        result = _by_concept(session.model, text, lang) if concepts else Translation(None, "none")
    except DragomanError as error:  # MT may still answer
        result = Translation(None, "none", problem=str(error))
    if result.text:
        return result
    try:
        best, found = _by_machine(session, text, speaker, lang)
    except DragomanError as error:
        best, found = None, Verified(problem=str(error))
    if best:
        return replace(result, text=best, route="mt", problem=None)
    problem = " ".join(dict.fromkeys(filter(None, [result.problem, found.problem])))
    return replace(result, draft=found.draft, problem=problem)


def _by_concept(model: Model, text: str, lang: str) -> Translation:
    """Find the matching concept's canonical, and suggestions, where they pass the check."""
    if not model.concepts or model.concepts.matcher.lang != lang:
        return Translation(None, "none")
    matcher, target = model.concepts.matcher, model.other(lang)
    concepts, verifier = matcher.inventory.concepts, model.engines.verifier
    check = partial(mismatches, source=lang, target=target, verifier=verifier)
    with engine_errors("classifier"):
        [match] = matcher.match([text], verifier)
    offered = [s for s in match.suggestions if not check(concepts[s.concept], s.source)]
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
        # The words concerned are left out, since a server may not show the stored text.
        kinds = ", ".join(dict.fromkeys(mismatch.kind for mismatch in found))
        return result(None, "none", problem=f"The stored translation fails the check ({kinds}).")
    return result(c.canonical, "concept", match.concept, c.wording, c.approved)


def _by_machine(
    session: Session, text: str, speaker: str | None, lang: str
) -> tuple[str | None, Verified]:
    """Translate by MT, check the n-best list, and rescore it where weights were tuned."""
    model, target = session.model, session.model.other(lang)
    weights = model.speech.translation.get(target) if model.speech else None
    fusion = session.fusion(weights, speaker, target)
    n = model.configs["dialog_lm"]["nbest"] if fusion else BEAM

    def nbest(texts: Sequence[str], n: int) -> list[list[Hypothesis]]:
        call = methodcaller("nbest", texts, lang, target, n)
        return model.engines.first("translator", call, session.context(speaker))

    [found] = translate_all(nbest, model.engines.verifier, [text], lang, target, n)
    return rescore(found.hypotheses, fusion), found
