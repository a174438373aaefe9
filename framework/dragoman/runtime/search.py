"""Looks for machine translations that pass the check."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

from dragoman.data import Hypothesis
from dragoman.interfaces import Verifier
from dragoman.verification.mismatch import explain
from dragoman.verification.preediting import Preedited, preedit

BEAM = 4
WIDE_BEAM = 12
NO_TRANSLATION = "The translator gave no translation. Say it in shorter sentences, or other words."


class NBest(Protocol):
    def __call__(self, texts: Sequence[str], *, n: int) -> list[list[Hypothesis]]: ...


@dataclass
class Verified:
    """The hypotheses that pass, the best first. With none, the best that failed and the reason."""

    hypotheses: list[Hypothesis] = field(default_factory=list)
    draft: str | None = None
    problem: str | None = NO_TRANSLATION

    @property
    def text(self) -> str | None:
        return self.hypotheses[0].text if self.hypotheses else None


def translate_all(
    nbest: NBest, verifier: Verifier, texts: Sequence[str], source: str, target: str, n: int = BEAM
) -> list[Verified]:
    """Translate each text, pre-edited, and keep the hypotheses that pass the check.

    If none does, try again with heavier edits, then with a wider beam, and last with the text as
    it was given, which a translator that looks texts up needs.
    """
    wide = max(n, WIDE_BEAM)
    attempts = [
        (lambda text: preedit(text, source, target), n),
        (lambda text: preedit(text, source, target, aggressive=True), n),
        (lambda text: preedit(text, source, target), wide),
        (Preedited, n),
    ]
    results = {text: Verified() for text in texts}
    tried: set[tuple[str, Preedited, int]] = set()
    for edit, size in attempts:
        waiting = (text for text in results if text.strip() and not results[text].text)
        inputs = {t: e for t in waiting if (t, e := edit(t), size) not in tried}
        tried |= {(text, edited, size) for text, edited in inputs.items()}
        lists = nbest([edited.text for edited in inputs.values()], n=size) if inputs else []
        for (text, edited), found in zip(inputs.items(), lists, strict=True):
            restored = [Hypothesis(edited.restore(h.text), h.score) for h in found]
            checked = [(h, verifier.verify(text, h.text, source, target)) for h in restored]
            if passing := [h for h, mismatches in checked if h.text.strip() and not mismatches]:
                results[text] = Verified(passing, None, None)
            elif checked and checked[0][1] and not results[text].draft:
                results[text] = Verified([], checked[0][0].text, explain(checked[0][1]))
    return [results[text] for text in texts]
