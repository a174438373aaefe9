"""The linear reranker of n-best lists, from ASR or MT, and the `feature` kind of plugin."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np
from propcache.api import cached_property

from dragoman.arrays import Floats
from dragoman.data import Hypothesis
from dragoman.errors import DragomanError, engine_errors
from dragoman.interfaces import DialogContext
from dragoman.live.fusion import LMFusion
from dragoman.stored import Stored

__all__ = ["Feature", "FeatureInput"]


@dataclass
class FeatureInput:
    """One turn's n-best list, of transcripts or of translations, and what is known beside it."""

    hypotheses: Sequence[Hypothesis]
    lang: str  # of the hypotheses
    context: DialogContext = field(default_factory=DialogContext)
    lms: LMFusion | None = None  # the dialog's adapted LM and the external one, if there are any
    source: str | None = None  # the text that they translate; None for transcripts
    # The translations of similar texts in the memory, each with that similarity from 0 to 1.
    similar: Sequence[tuple[str, float]] = ()

    @cached_property
    def lm_scores(self) -> Floats:
        """The adapted LM's ln P, the words and the OOV words of each: [hypotheses, 3]."""
        if not self.lms:
            return np.zeros((len(self.hypotheses), 3))
        return self.lms.features(self.hypotheses)[:, 1:]


class Feature(Protocol):
    """One column of the reranker's table. Tuning finds its weight, so its scale is free."""

    def __call__(self, nbest: FeatureInput) -> Sequence[float] | Floats:
        """Give a finite number for each hypothesis; zeros where the feature does not apply."""


@dataclass
class Reranker(Stored, tag="reranker"):
    """What was tuned for translations into one language."""

    n: int  # the size of the lists that it was tuned on
    weights: dict[str, float]  # by the feature's name; empty if tuning found no gain


def feature_table(nbest: FeatureInput, features: Mapping[str, Feature]) -> Floats:
    """Compute the system's own score and then each feature: [hypotheses, 1 + features]."""
    columns = [np.array([h.score for h in nbest.hypotheses], float)]
    for name, feature in features.items():
        with engine_errors(f"feature '{name}'"):
            column = np.asarray(feature(nbest), float)
        if column.shape != columns[0].shape or not np.isfinite(column).all():
            raise DragomanError(f"The feature '{name}' must give a finite number for each text.")
        columns.append(column)
    return np.column_stack(columns)


def reranked_scores(
    nbest: FeatureInput, features: Mapping[str, Feature], weights: Mapping[str, float]
) -> list[float]:
    """Compute the system's own score + Σ weight · feature. A feature of weight 0 is not called."""
    used = {name: features[name] for name, weight in weights.items() if weight}
    return (feature_table(nbest, used) @ [1, *(weights[name] for name in used)]).tolist()
