"""Applies the translation check to a concept's canonical, more leniently once it is reviewed."""

from dragoman.concepts.inventory import Concept, Inventory
from dragoman.interfaces import Verifier
from dragoman.verification import Mismatch, explain
from dragoman.verification.mismatch import as_for_a_person

_PARAPHRASE_TOLERATES = "term", "invented", "cut", "meaning"


def mismatches(
    concept: Concept, text: str, source: str, target: str, verifier: Verifier
) -> list[Mismatch]:
    """Return why the canonical may not be used for `text`, its wording or a paraphrase.

    A reviewer may translate freely, so a canonical that they wrote but did not approve fails only
    if it contradicts the text. An approval covers the wording, but not a paraphrase that names
    another drug.
    """
    canonical = concept.canonical or ""

    def check(sentence: str) -> list[Mismatch]:
        # A canonical of MT's has been past the encoder, when it was made.
        return as_for_a_person(verifier.verify(sentence, canonical, source, target))

    found = check(text)
    is_paraphrase = bool(found and verifier.differences(text, concept.wording, source))
    if not concept.is_reviewed:
        if is_paraphrase and not check(concept.wording):
            return [m for m in found if m.kind not in _PARAPHRASE_TOLERATES or _contradicts(m)]
        return found
    refused = [] if concept.approved else [m for m in found if _contradicts(m)]
    if is_paraphrase:
        of_wording = check(concept.wording)
        new = (m for m in found if m not in of_wording and m not in refused)
        refused += [m for m in new if m.kind == "name" or (m.kind == "term" and _contradicts(m))]
    return refused


def refused_edits(inventory: Inventory, source: str, target: str, verifier: Verifier) -> list[str]:
    """Return a note for each unapproved canonical of a reviewer's that fails the check."""
    return [
        f"{c.canonical!r} will not be used for {c.wording!r} until it is approved. "
        + explain(found)
        for c in inventory.nonempty().values()
        if c.translated and c.is_usable and not c.approved
        if (found := mismatches(c, c.wording, source, target, verifier))
    ]


def _contradicts(mismatch: Mismatch) -> bool:
    is_substitution = bool(mismatch.source and mismatch.translation) and not mismatch.doubt
    return mismatch.kind in ("negation", "order") or is_substitution
