"""A concept when one is sure, otherwise machine translation, otherwise nothing."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from dragoman.concepts.matcher import Match

if TYPE_CHECKING:
    from dragoman.model import Model

BEAM = 4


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


def translate(model: Model, text: str, lang: str) -> Translation:
    matcher = model.concepts.matcher if model.concepts else None
    match = Match(None, False, 0.0, [])
    if matcher and matcher.lang == lang:
        [match] = matcher.match([text])
    scope = match.in_scope, match.confidence, match.alternatives
    if matcher and match.concept is not None:
        c = matcher.inventory.concepts[match.concept]
        return Translation(c.canonical, "concept", match.concept, c.wording, c.approved, *scope)
    hypotheses = []
    if model.translator and text.strip():
        [hypotheses] = model.translator.nbest([text], lang, model.other(lang), BEAM)
    if hypotheses:
        return Translation(hypotheses[0].text, "mt", None, None, False, *scope)
    return Translation(None, "none", None, None, False, *scope)
