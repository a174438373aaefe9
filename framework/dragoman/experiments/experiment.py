"""The one built-in experiment: it trains the config's `components`, and takes its `measures`."""

from __future__ import annotations

import json
import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from dragoman.config.compose import compose_config, resolve
from dragoman.corpus.dialogs import Source
from dragoman.errors import DragomanError, unknown
from dragoman.experiments.components.concepts import ConceptTraining, UtteranceRun
from dragoman.experiments.components.engines import EngineTraining
from dragoman.experiments.components.recognition import RecognitionTuning
from dragoman.experiments.components.translation import (
    GlossaryReading,
    MemoryBuilding,
    PhrasebookTraining,
    RerankerTuning,
)
from dragoman.experiments.measures.concepts import ConceptAccuracy
from dragoman.experiments.measures.noise import NoiseLevels
from dragoman.experiments.measures.perplexity import Perplexity
from dragoman.experiments.measures.recognition import FromSpeech
from dragoman.experiments.measures.speech import SpeechConditions
from dragoman.experiments.measures.translation import TranslationConditions
from dragoman.experiments.result import Result, signature
from dragoman.experiments.run import DialogRun, Findings, Part, Run, check_count
from dragoman.progress import tell
from dragoman.runtime.model import Model

LATENCY_FILE = "latency.json"  # apart from metrics.json, which is the same in every run

# By the kind of item, and then by name. Components are trained in this order.
COMPONENTS: dict[str, dict[str, type[Part]]] = {
    "dialogs": {
        "glossary": GlossaryReading,
        "phrasebooks": PhrasebookTraining,
        "engines": EngineTraining,
        "memory": MemoryBuilding,
        "recognition": RecognitionTuning,
        "reranking": RerankerTuning,
    },
    "utterances": {"engines": EngineTraining, "concepts": ConceptTraining},
}
MEASURES: dict[str, dict[str, type[Part]]] = {
    "dialogs": {
        "perplexity": Perplexity,
        "speech": SpeechConditions,
        "translation": TranslationConditions,
        "recognition": FromSpeech,
    },
    "utterances": {"concepts": ConceptAccuracy, "noise": NoiseLevels},
}


def run(
    config: dict[str, Any], sources: Mapping[str, Source], earlier: Model | None, items: str
) -> Result:
    if "measures" not in config:  # such as a stored model's, which is trained again
        config = resolve(compose_config([f"experiment={config['task']}"])) | config
    components = _chosen("components", COMPONENTS[items], config)
    chosen = _chosen("measures", MEASURES[items], config)
    if not chosen:
        raise DragomanError(f"measures must name some of {', '.join(MEASURES[items])}.")
    for key, least in ("nbest", 1), ("timed_turns", 0):
        if key in config:
            check_count(config, key, least)
    run: Any = (DialogRun if items == "dialogs" else UtteranceRun)(config, sources, earlier)
    run.parts |= {name: cls(run) for name, cls in components.items()}
    measures = {name: chosen[name](run) for name in config["measures"]}

    if items == "dialogs":
        run.model.dialog_lms = run.adapted_lms(run.trainer.final)
    for component in run.parts.values():
        component.train()
    findings = {name: measure.measure() for name, measure in measures.items()}
    if memory := run.parts.get("memory"):
        memory.add_held_out()
    return _result(run, findings)


def _chosen(key: str, known: Mapping[str, Any], config: Mapping[str, Any]) -> dict[str, Any]:
    """Give the parts that a key of the config lists, if the config has all that they need."""
    if not isinstance(names := config[key], list):
        raise DragomanError(f"{key} must be a list, as in '{key}=[{next(iter(known))}]'.")
    for name in names:
        if not isinstance(name, str) or name not in known:
            raise unknown(key.removesuffix("s"), str(name), known)
        if missing := [each for each in known[name].needs if each not in config["components"]]:
            raise DragomanError(f"'{name}' needs '{missing[0]}'. Add that to components.")
        if not config.keys() >= set(known[name].keys):
            raise DragomanError(
                f"experiment={config['task']} has no settings for '{name}'. Take it out of {key}."
            )
    return {name: cls for name, cls in known.items() if name in names}


def _result(run: Run, findings: dict[str, Findings]) -> Result:
    """Join what was found. The first measure leads; the others' metrics go under their names."""
    first, *others = findings.values()
    metrics: dict[str, Any] = first.metrics | {
        name: findings[name].metrics for name in list(findings)[1:]
    }
    metrics["signature"] = signature(run.config, run.data)
    if latency := run.latency:
        run.extras[LATENCY_FILE] = lambda: json.dumps(latency, indent=2).encode() + b"\n"
        tell(
            f"From {latency['input']}, a turn takes {1000 * latency['median']:,.0f} ms "
            f"(the median of {latency['turns']})."
        )
    added = [line for each in others for line in (each.conclusion, *each.notes) if line]
    return Result(
        first.title,
        list(dict.fromkeys([*first.notes, *added, *run.notes])),
        [section for each in findings.values() for section in each.sections],
        metrics["signature"],
        conclusion=first.conclusion,
        corpus=run.summary,
        model=replace(run.model),
        score=math.nan if first.score is None else first.score,
        metrics=metrics,
        estimates=lambda: [estimate for each in findings.values() for estimate in each.estimates()],
        clusters=run.clusters(),
        extras=run.extras,
        latency=latency,
    )
