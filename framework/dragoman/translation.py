"""A concept when one is sure, otherwise machine translation, otherwise nothing."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from dragoman.concepts.matcher import Match
from dragoman.data import Hypothesis
from dragoman.errors import UnsupportedLanguage
from dragoman.fusion import choose

if TYPE_CHECKING:
    from dragoman.session import Session

BEAM = 4
LONGEST_NAME = 4  # words


@dataclass(frozen=True)
class Translation:
    text: str | None
    route: Literal["concept", "mt", "none"]
    concept: int | None = None  # the cluster used
    source: str | None = None  # that concept's wording, for the speaker to confirm
    approved: bool = False  # whether a person reviewed its canonical
    in_scope: bool = False  # whether some concept was close enough, before any check of meaning
    confidence: float = 0.0  # the share of held-out training utterances that were no closer
    alternatives: list[int] = field(default_factory=list)  # the nearest clusters, in order
    problem: str | None = None  # why MT could not be asked


def translate(
    session: Session, text: str, speaker: str | None, lang: str, concepts: bool
) -> Translation:
    model = session.model
    matcher = model.concepts.matcher if model.concepts and concepts else None
    match = Match(None, False, 0.0, [])
    if matcher and matcher.lang == lang:
        [match] = matcher.match([text])
    scope = match.in_scope, match.confidence, match.alternatives
    if matcher and match.concept is not None:
        c = matcher.inventory.concepts[match.concept]
        return Translation(c.canonical, "concept", match.concept, c.wording, c.approved, *scope)
    try:
        best = _by_machine(session, text, speaker, lang) if text.strip() else None
    except UnsupportedLanguage as error:
        return Translation(None, "none", None, None, False, *scope, problem=str(error))
    return Translation(best, "mt" if best else "none", None, None, False, *scope)


def _by_machine(session: Session, text: str, speaker: str | None, lang: str) -> str | None:
    """The translator's best, as rescored by the target language's LM where weights were tuned."""
    model, target = session.model, session.model.other(lang)
    weights = model.speech.translation.get(target) if model.speech else None
    fusion = session.fusion(weights, speaker, target)
    n = model.configs["dialog_lm"]["nbest"] if fusion else BEAM
    [found] = model.engines.first("translator", lambda mt: mt.nbest([text], lang, target, n))
    return choose(without_copies(text, found), fusion)


def without_copies(text: str, found: list[Hypothesis]) -> list[Hypothesis]:
    """Small models sometimes hand a sentence back untranslated. A short name may stay as it is."""
    words = _words(text)
    return found if len(words) <= LONGEST_NAME else [h for h in found if _words(h.text) != words]


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W\d]+", text.casefold())
