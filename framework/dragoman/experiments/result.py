"""What an experiment returns."""

import dataclasses
import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import version
from typing import Any

from dragoman.config.compose import compose_config, resolve
from dragoman.evaluation.estimate import Estimate
from dragoman.registry import KINDS, LISTED_KINDS, plugins_in, registry
from dragoman.report.sections import Report, Section
from dragoman.runtime.model import Model

__all__ = ["Result", "Section"]


@dataclass(kw_only=True)
class Result(Report):
    """A run's model, metrics and report."""

    model: Model
    score: float  # on dev data, for sweepers; NaN where a corpus is too small to have any
    metrics: dict[str, Any]
    clusters: list[dict[str, Any]]
    estimates: Callable[[], list[Estimate]]  # the test figures that a sweep compares
    extras: dict[str, Callable[[], bytes]] = field(default_factory=dict)  # by file name
    latency: dict[str, Any] = field(default_factory=dict)  # of a turn, as in latency.json

    def __repr__(self) -> str:
        return f"Result(model={self.model!r}, score={self.score!r})"


def signature(config: Mapping[str, Any], parts: Mapping[str, Sequence[object]]) -> str:
    """Make one line that lets others repeat a run: versions, settings and a hash of each part."""
    fields = {key: config[key] for key in ("task", "k", "seed", "threads", "lang", "cluster_lang")}
    fields |= {key: config.get(key) for key in ("nbest", "coverage", "outliers", "dev_dialogs")}
    fields |= {key: config.get(key) for key in ("noise", "snr") if config.get("snr") is not None}
    fields |= {kind: _spell(config[kind]) for kind in KINDS if config.get(kind)}
    for kind in filter(config.get, LISTED_KINDS):
        if fields[kind] == _spell(_default_config()[kind]):
            del fields[kind]  # the version says what these are
    task = registry().get("experiment", config["task"])
    fields |= {option.name: config.get(option.name) for option in dataclasses.fields(task.cls)}
    for part, items in parts.items():
        digest = hashlib.sha256()
        for item in items:
            digest.update(ascii(item).encode())
        fields[part] = digest.hexdigest()[:10]
    origins = {
        f"dragoman {version('dragoman')}",
        task.origin,
        *(p.origin for p in plugins_in(config)),
    }
    fields["version"] = ",".join(sorted(origin.replace(" ", "-") for origin in origins))
    return "|".join(f"{key}:{value}" for key, value in fields.items() if value is not None)


@cache
def _default_config() -> dict[str, Any]:
    return resolve(compose_config([]))


def _spell(value: Any) -> str:
    if not isinstance(value, Mapping):
        return str(value)
    options = ",".join(f"{key}={_spell(item)}" for key, item in value.items() if key != "name")
    return value.get("name", "") + (f"({options})" if options else "")
