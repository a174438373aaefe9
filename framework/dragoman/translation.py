"""Translates a turn: by a concept when one is sure, otherwise by MT, and otherwise not at all."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Literal

from dragoman.concepts.inventory import Concept
from dragoman.concepts.suggestions import Suggestion
from dragoman.data import Hypothesis
from dragoman.engines import engine_errors
from dragoman.errors import DragomanError
from dragoman.fusion import choose
from dragoman.meaning import differences
from dragoman.verification import verify
from dragoman.verification.search import BEAM, Verified, translate_all

if TYPE_CHECKING:
    from dragoman.model import Model
    from dragoman.session import Session

MAX_CHARACTERS = 10_000


@dataclass(frozen=True)
class Translation:
    text: str | None  # None unless a person approved it or it passed the check
    route: Literal["concept", "mt", "none"]
    concept: int | None = None  # the cluster used
    source: str | None = None  # that concept's wording, for the speaker to confirm
    approved: bool = False  # whether a person reviewed its canonical
    in_scope: bool = False  # whether some concept was close enough, before any check of meaning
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
    result, problems = Translation(None, "none"), []
    try:
        if concepts:
            result = _by_concept(session.model, text, lang)
    except DragomanError as error:  # MT may still answer
        problems.append(str(error))
    if result.text:
        return result
    try:
        best, found = _by_machine(session, text, speaker, lang)
    except DragomanError as error:
        best, found = None, Verified(problem=str(error))
    if best:
        return replace(result, text=best, route="mt")
    return replace(result, draft=found.draft, problem=" ".join([*problems, found.problem or ""]))


def _by_concept(model: Model, text: str, lang: str) -> Translation:
    """What no person has approved is checked now, against the speaker's own words."""
    if not model.concepts or model.concepts.matcher.lang != lang:
        return Translation(None, "none")
    matcher, target = model.concepts.matcher, model.other(lang)
    with engine_errors("classifier"):
        [match] = matcher.match([text])
    offered = [
        s for s in match.suggestions if s.approved or not verify(s.source, s.text, lang, target)
    ]
    result = partial(
        Translation,
        in_scope=match.in_scope,
        confidence=match.confidence,
        alternatives=match.alternatives,
        suggestions=offered,
    )
    if match.concept is not None:
        c = matcher.inventory.concepts[match.concept]
        if _may_say(c, text, lang, target):
            return result(c.canonical, "concept", match.concept, c.wording, c.approved)
    return result(None, "none")


def _may_say(concept: Concept, text: str, lang: str, target: str) -> bool:
    """An approval covers the wording, and not a paraphrase that names another drug or limb."""
    found = verify(text, concept.canonical or "", lang, target)
    if not (concept.approved and found):
        return not found
    if not differences(text, concept.wording, lang):
        return True
    approved = verify(concept.wording, concept.canonical or "", lang, target)
    return all(m in approved or m.kind not in ("name", "term") for m in found)


def _by_machine(
    session: Session, text: str, speaker: str | None, lang: str
) -> tuple[str | None, Verified]:
    """The best that passes, as rescored by the target language's LM where weights were tuned."""
    model, target = session.model, session.model.other(lang)
    weights = model.speech.translation.get(target) if model.speech else None
    fusion = session.fusion(weights, speaker, target)
    n = model.configs["dialog_lm"]["nbest"] if fusion else BEAM
    [found] = translate_all(partial(_nbest, model, lang, target), [text], lang, target, n)
    return choose(found.hypotheses, fusion), found


def _nbest(
    model: Model, source: str, target: str, texts: Sequence[str], n: int
) -> list[list[Hypothesis]]:
    return model.engines.first("translator", lambda mt: mt.nbest(texts, source, target, n))
