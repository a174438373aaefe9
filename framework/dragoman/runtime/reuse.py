"""Names a model's components, and keeps those of an earlier model whose inputs are unchanged."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from copy import copy
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

from dragoman.languages.tags import UNDETERMINED
from dragoman.runtime.components import Components
from dragoman.runtime.overrides import is_same_engine

M = TypeVar("M", bound=Components)

# The components that have a run of their own, and the fields that hold each. The name is also that
# run's key in a model's `configs`, `fitted` and `inputs`.
TRAINED = {
    "dialog_lm": ("dialog_lms", "speech", "rerankers"),
    "concepts": ("concepts", "reverse_concepts"),
}
# The engines that a component may be tuned for: each one's kind, and its place in `Engines.chosen`.
ENGINE_INPUTS = {
    "recognizer": ("recognizer", 0),
    "fallback": ("recognizer", 1),
    "translator": ("translator", 0),
}


class Component(NamedTuple):
    """Something that a model has learned, and that a later run may keep."""

    value: Any
    inputs: tuple[str, ...] = ()  # "text", or keys of `ENGINE_INPUTS`; it is valid only for these


def with_kept(model: M, earlier: Components, dropped: Collection[str] = ()) -> M:
    """Return `model` with each component of `earlier` that it lacks, if its inputs are unchanged.

    Those that are named in `dropped` are left out anyway.
    """
    own = components(model)
    for name, component in components(earlier).items():
        if name in own or name in dropped:
            continue
        if all(_is_unchanged(each, model, earlier) for each in component.inputs):
            put = _with_trained if name in TRAINED else _with_tuned
            model = put(model, name, component.value)
        if name == "dialog_lm":  # which brings along all that was tuned for it
            own = components(model)
    return model


def components(model: Components) -> dict[str, Component]:
    """List a model's components by name, such as "concepts" or "recognition.en.rescorer"."""
    trained = {name: Component(model) for name in TRAINED if name in model.configs}
    return trained | dict(_tuned(model))


def _tuned(model: Components) -> Iterator[tuple[str, Component]]:
    """Yield what was tuned for each language, named by the field that holds it.

    Weights need the engine that they were tuned for. Rescorers and restorers hold the corpus's
    words, and someone may have been erased from it, so they need the same text.
    """
    if not (speech := model.speech):
        return
    for kind, by_language in ("recognition", speech.recognition), ("lists", speech.lists):
        for lang, settings in by_language.items():
            engines: tuple[str, ...] = ()
            if kind == "recognition":
                engines = ("recognizer", "fallback") if settings.fallback else ("recognizer",)
            weights_alone = replace(settings, rescorer=None, usual_words=[])
            yield f"{kind}.{lang}", Component(weights_alone, engines)
            yield f"{kind}.{lang}.rescorer", Component(settings, (*engines, "text"))
    for lang, reranker in model.rerankers.items():
        yield f"rerankers.{lang}", Component(reranker, ("translator",))
    for lang, restorer in speech.writing.items():
        yield f"writing.{lang}", Component(restorer, ("text",))


def _is_unchanged(name: str, model: Components, earlier: Components) -> bool:
    """Tell whether two models have the same input: text by its hash, an engine by its config."""
    if name == "text":
        new, old = (each.speech.corpus if each.speech else "" for each in (model, earlier))
        return bool(new) and new == old
    kind, place = ENGINE_INPUTS[name]
    old_engine, new_engine = (each.engines.chosen(kind)[place] for each in (earlier, model))
    return is_same_engine(kind, old_engine, new_engine)


def _with_trained(model: M, name: str, earlier: Components) -> M:
    """Add the dialog LMs or the concepts of `earlier`, with the record of their run."""
    languages = dict.fromkeys(model.languages + earlier.languages)
    # Later configs win, so the earlier model's go first.
    configs = {key: config for key, config in earlier.configs.items() if key not in model.configs}
    return replace(
        model,
        languages=sorted(languages, key=lambda lang: lang == UNDETERMINED),
        configs=configs | model.configs,
        fitted={name: earlier.fitted.get(name, {})} | model.fitted,
        inputs={name: earlier.inputs.get(name, {})} | model.inputs,
        **{field: getattr(earlier, field) for field in TRAINED[name]},
    )


def _with_tuned(model: M, name: str, value: Any) -> M:
    """Add one language's settings, unless the model has no use for them."""
    kind, lang = name.split(".")[:2]
    if not (model.speech and model.dialog_lms and lang in model.lms.adapters):
        return model
    if kind == "rerankers":
        return replace(model, rerankers=model.rerankers | {lang: value})
    speech = copy(model.speech)
    setattr(speech, kind, getattr(speech, kind) | {lang: value})
    return replace(model, speech=speech)
