"""Clusters dialogs into sub-domains. They are found in one language, and serve every language."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from propcache.api import cached_property

from dragoman.arrays import Floats, Mask, Sparse, Vectors, one_hot, unit_rows
from dragoman.clustering.pipeline import Pipeline, cluster_shares, encode, fit_encoder
from dragoman.clustering.placement import LinearPlacer, centroid_placer
from dragoman.data import Dialog, texts_of
from dragoman.interfaces import Encoder, Placer, TermEncoder


@dataclass
class DialogFeatures:
    """One language's encoder, and the training dialogs' unit vectors."""

    encoder: Encoder
    vectors: Vectors
    documents: list[str]

    @classmethod
    def fit(
        cls, dialogs: Sequence[Dialog], lang: str, languages: list[str], pipeline: Pipeline
    ) -> DialogFeatures:
        turns = turn_texts(dialogs, lang, languages)
        documents = ["\n".join(texts) for texts in turns]
        encoder = fit_encoder(pipeline.featurizer, documents, pipeline.context(lang))
        return cls(encoder, dialog_vectors(encoder, turns), documents)

    @cached_property
    def clusterable(self) -> Mask | None:
        encoder = self.encoder
        return encoder.clusterable(self.documents) if isinstance(encoder, TermEncoder) else None


def turn_texts(dialogs: Sequence[Dialog], lang: str, languages: list[str]) -> list[list[str]]:
    """Return each dialog's originals and translations in one language."""
    everything = ([texts_of(turn, languages) for turn in dialog.turns] for dialog in dialogs)
    return [[texts[lang] for texts in dialog if lang in texts] for dialog in everything]


def dialog_vectors(encoder: Encoder, dialogs: list[list[str]]) -> Vectors:
    """Return the normalised sum of each dialog's turn vectors, as a live session adds them up."""
    owners = np.repeat(np.arange(len(dialogs)), [len(turns) for turns in dialogs])
    rows = encode(encoder, [text for turns in dialogs for text in turns])
    return unit_rows(one_hot(owners, len(dialogs)).T.tocsr() @ rows)


@dataclass
class DialogClusters:
    """Sub-domains, with their centroids in every language."""

    lang: str  # the language that was clustered
    memberships: Sparse  # [dialogs, k]; empty for a dialog that was set aside
    prior: Floats  # [k]
    features: dict[str, DialogFeatures]
    centroids: dict[str, LinearPlacer]
    placer: Placer | None  # the clusterer's own, for vectors in `lang`

    @property
    def encoders(self) -> dict[str, Encoder]:
        return {lang: features.encoder for lang, features in self.features.items()}

    @classmethod
    def find(
        cls,
        dialogs: Sequence[Dialog],
        features: dict[str, DialogFeatures],
        lang: str,
        k: int,
        pipeline: Pipeline,
    ) -> DialogClusters:
        main = features[lang]
        context = pipeline.context(lang, [dialog.label for dialog in dialogs])
        memberships, placer = pipeline.cluster(main.vectors, k, context, main.clusterable)
        centroids = {name: centroid_placer(f.vectors, memberships) for name, f in features.items()}
        return cls(lang, memberships, cluster_shares(memberships), features, centroids, placer)
