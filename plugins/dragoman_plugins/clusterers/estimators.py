"""Finds a scikit-learn estimator by its name, and makes one."""

from __future__ import annotations

from collections.abc import Mapping
from importlib import import_module
from inspect import isclass, signature
from typing import Any

from dragoman.errors import DragomanError, unknown

_HOMES = "sklearn.cluster", "sklearn.mixture"


def find(name: str) -> type:
    """Find a class: by a bare name among scikit-learn's clusterers and mixtures, or by import."""
    home, _, short = name.rpartition(".")
    members: dict[str, Any] = {}
    for module in [home] if home else _HOMES:
        try:
            imported = import_module(module)
        except Exception as error:  # third-party code may raise anything
            raise DragomanError(
                f"clusterer.estimator: '{module}' cannot be imported ({error}). "
                "Check the name, and that its package is installed."
            ) from error
        members |= vars(imported) | {short: getattr(imported, short, members.get(short))}
    if _clusters(found := members[short]):
        return found
    if found is not None:
        raise DragomanError(
            f"clusterer.estimator: '{name}' is not a clusterer. "
            "Name a class that has fit_predict, such as KMeans."
        )
    prefix = name.removesuffix(short)
    choices = [prefix + key for key, value in members.items() if _clusters(value)]
    raise unknown("clusterer.estimator", name, choices)


def _clusters(candidate: Any) -> bool:
    from sklearn.base import BiclusterMixin, ClusterMixin

    return isclass(candidate) and (
        hasattr(candidate, "fit_predict") or issubclass(candidate, ClusterMixin | BiclusterMixin)
    )


def size_parameter(cls: type, params: Mapping[str, Any]) -> str | None:
    """Name the parameter that takes k. None if the estimator chooses, or `params` say how many."""
    # SpectralClustering has both, and its n_components are eigenvectors.
    name = next((n for n in ("n_clusters", "n_components") if n in signature(cls).parameters), None)
    return None if name in params or params.get("distance_threshold") is not None else name


def make(cls: type, params: Mapping[str, Any], k: int, seed: int) -> Any:
    """Make an estimator with the user's `params`, which prevail over k and the seed."""
    accepted = signature(cls).parameters
    if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in accepted.values()):
        for name in params:
            if name not in accepted:
                raise unknown(f"parameter of {cls.__name__}:", name, accepted)
    # HDBSCAN warns unless it is told whether to copy; a threshold excludes a number of clusters.
    usual = {"random_state": seed, "copy": True, "n_clusters": None}
    given = {name: value for name, value in usual.items() if name in accepted}
    if size := size_parameter(cls, params):
        given[size] = k
    try:
        estimator = cls(**given | dict(params))
        # scikit-learn would check the values only in `fit`, after the features are made.
        if hasattr(estimator, "_parameter_constraints"):
            estimator._validate_params()
    except (TypeError, ValueError) as error:
        raise DragomanError(f"clusterer.params: {error}") from error
    return estimator
