"""Measures the quality of dialog clusters, as Stallard, Tsakalidis and Saleem do."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from dragoman.adaptation.subdomains import DialogClusters
from dragoman.arrays import Floats, dense, unit_rows
from dragoman.data import Dialog
from dragoman.interfaces import TermEncoder
from dragoman.parallel import parallel_map
from dragoman.runtime.model import Model

TOP_TERMS = 10
MIN_COSINE = 1e-6  # less is single precision's rounding error


def quality(found: DialogClusters) -> dict[str, Any]:
    """Measure coherence and similarity, over the n dialogs that were clustered:

    coherence   H = (1/n) Σ_h Σ_x P(h|x) · μ_h·x
    similarity  S = 1/(n(K−1)) Σ_h Σ_{x not in h} μ_h·x, by hard assignments
    ratio       H/S, where S is positive
    """
    rows = np.flatnonzero(np.diff(found.memberships.indptr))
    memberships = dense(found.memberships[rows])
    cosines = found.centroids[found.lang].logits(found.features[found.lang].vectors[rows])
    n, k = memberships.shape
    coherence = _mean_cosine((memberships * cosines).sum(axis=1))
    similarity = _mean_cosine(cosines[memberships.argmax(axis=1)[:, None] != np.arange(k)])
    ratio = coherence / similarity if coherence and similarity and similarity > 0 else None
    return {
        "k": k,
        "coherence": coherence,
        "similarity": similarity,
        "ratio": ratio,
        "set_aside": found.memberships.shape[0] - n,
        "sizes": np.bincount(memberships.argmax(axis=1), minlength=k).tolist(),
        "top_terms": top_terms(found),
    }


def top_terms(found: DialogClusters) -> list[list[str]]:
    """Rank each cluster's terms by their weight in its centroid, if the features are terms.

    An encoder whose terms are not words, such as stems, may offer `spellings`: a word for each.
    """
    encoder, means = found.features[found.lang].encoder, found.centroids[found.lang].directions.T
    if not isinstance(encoder, TermEncoder):
        return [[] for _ in means]
    best = np.argsort(-means, axis=1, kind="stable")[:, :TOP_TERMS]
    words = getattr(encoder, "spellings", encoder.terms)
    return [[words[t] for t in top if means[h, t] > 0] for h, top in enumerate(best)]


def convergence(model: Model, means: Floats, dialogs: Sequence[Dialog]) -> dict[str, float | None]:
    """Measure how early the classification vector Σ_h P(h|x)·μ_h settles. `means` is [k, d].

    Gives its mean cosine to the dialog's final one, where it is not zero, and the mean number of
    opening turns in which it is zero.
    """

    def follow(dialog: Dialog) -> tuple[list[float], int]:
        session = model.session()
        history = [model.lms.weights(session.states)]
        for turn in dialog.turns:
            session.observe(turn.text, turn.speaker, turn.lang, turn.translation)
            history.append(model.lms.weights(session.states))
        opening = sum(weights is None for weights in history[:-1])
        if not (known := [weights for weights in history if weights is not None]):
            return [], opening
        vectors = unit_rows(np.array(known, means.dtype) @ means)
        return (vectors[:-1] @ vectors[-1]).tolist(), opening

    followed = parallel_map(follow, dialogs, "Following the weights")
    return {
        "cosine": _mean_cosine(np.array([c for cosines, _ in followed for c in cosines])),
        "zero_turns": float(np.mean([opening for _, opening in followed])) if followed else None,
    }


def _mean_cosine(cosines: Floats) -> float | None:
    """Return the mean, which rounding may neither take past ±1 nor move off zero."""
    if not cosines.size:
        return None
    mean = float(np.clip(cosines.mean(dtype=np.float64), -1, 1))
    return mean if abs(mean) >= MIN_COSINE else 0.0
