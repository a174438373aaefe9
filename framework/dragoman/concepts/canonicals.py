"""Decides how much of the check of translations applies to a concept's canonical."""

from __future__ import annotations

from dragoman.concepts.inventory import Concept, Inventory
from dragoman.meaning import differences
from dragoman.verification import Mismatch, explain, verify

_MATTERS_OF_WORDING = "term", "invented", "cut"


def mismatches(concept: Concept, text: str, source: str, target: str) -> list[Mismatch]:
    """Why the canonical may not be said for `text`, its wording or one of its paraphrases.

    A reviewer may translate freely, so what they wrote but did not approve must only not
    contradict the text. An approval covers the wording, and not a paraphrase with another drug.
    """
    canonical = concept.canonical or ""
    found = verify(text, canonical, source, target)
    is_paraphrase = bool(found and differences(text, concept.wording, source))
    if not (concept.approved or concept.translated):
        if is_paraphrase and not verify(concept.wording, canonical, source, target):
            return [m for m in found if m.kind not in _MATTERS_OF_WORDING or _contradicts(m)]
        return found
    refused = [] if concept.approved else [m for m in found if _contradicts(m)]
    if is_paraphrase:
        own = verify(concept.wording, canonical, source, target)
        new = (m for m in found if m not in own and m not in refused)
        refused += [m for m in new if m.kind == "name" or (m.kind == "term" and _contradicts(m))]
    return refused


def refused_edits(inventory: Inventory, source: str, target: str) -> list[str]:
    """A note for each canonical that a reviewer wrote, and that the check keeps from serving."""
    return [
        f"{c.canonical!r} will not serve for {c.wording!r} until it is approved. {explain(found)}"
        for c in inventory.live().values()
        if c.translated and c.serves and not c.approved
        if (found := mismatches(c, c.wording, source, target))
    ]


def _contradicts(mismatch: Mismatch) -> bool:
    return mismatch.kind in ("negation", "order") or bool(mismatch.source and mismatch.translation)
