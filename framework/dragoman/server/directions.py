"""Finds out what a model can do in each direction, so that the page can say so at the start."""

from contextlib import suppress
from operator import methodcaller
from typing import Literal

from dragoman.errors import DragomanError, UnsupportedLanguage
from dragoman.languages import spoken
from dragoman.runtime.model import Model
from dragoman.runtime.turn.machine import has_weak_translator
from dragoman.server.schemas import Direction


def directions(model: Model) -> list[Direction]:
    """Try each direction's translator, check and voice. This loads their models."""
    found = []
    for lang in (lang for lang in model.languages if lang != "und"):
        into, problems = model.other(lang), list[str]()
        translation = _translation(model, lang, problems)
        voice = _voice(model, into, problems) if translation != "none" else "none"
        try:
            checked = model.engines.verifier.checked(lang, into)
        except DragomanError as error:
            checked = []
            problems.append(str(error))
        found.append(
            Direction(
                lang=lang,
                into=into,
                translation=translation,
                voice=voice,
                checked=checked,
                weak=translation == "any" and has_weak_translator(model, lang),
                problems=problems,
            )
        )
    return found


def _translation(model: Model, lang: str, problems: list[str]) -> Literal["any", "stored", "none"]:
    probe = methodcaller("nbest", [], lang, model.other(lang), 1)
    try:
        model.engines.first("translator", probe)
    except DragomanError as error:
        problems.append(str(error))
    else:
        return "any"
    with suppress(DragomanError):
        if model.engines.in_domain:
            probe(model.engines.in_domain)
            return "any"
    concepts = (c for matcher in model.matchers_in(lang) for c in matcher.inventory.concepts)
    return "stored" if model.memory or any(c.is_usable for c in concepts) else "none"


def _voice(model: Model, lang: str, problems: list[str]) -> Literal["ready", "failed", "none"]:
    try:
        model.engines.first("synthesizer", methodcaller("speak", spoken("1", lang), lang))
    except DragomanError as error:
        problems.append(str(error))
        return "none" if isinstance(error, UnsupportedLanguage) else "failed"
    return "ready"
