"""Translates by a model's translators, under the check and the rule of privacy."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from dragoman.concepts.inventory import sentence_key
from dragoman.data import Hypothesis
from dragoman.errors import DragomanError, engine_errors
from dragoman.interfaces import DialogContext
from dragoman.interfaces.engines import in_context
from dragoman.registry import has_method
from dragoman.runtime.components import Components
from dragoman.runtime.privacy import words_said
from dragoman.runtime.turn.attempts import SearchOptions
from dragoman.runtime.turn.fine_tuned import FineTuned
from dragoman.runtime.turn.search import Verified, translate_all

Lists = list[list[Hypothesis]]


def machine_translations(
    model: Components,
    texts: Sequence[str],
    lang: str,
    options: SearchOptions,
    context: DialogContext | None = None,
    declined: Collection[str] = (),
    general_only: bool = False,
) -> list[Verified]:
    """Translate by the model's translators, with the check. None may give what was `declined`.

    One that has seen the corpus, by training or in its prompt, may bring in no rare word of it.
    """
    engines, target = model.engines, model.other(lang)
    glossary, refused = context.glossary if context else (), set(map(sentence_key, declined))

    def without_leaks(texts: Sequence[str], lists: Lists) -> Lists:
        pairs = zip(texts, lists, strict=True)
        return [model.privacy.without_leaks(text, found, lang, glossary) for text, found in pairs]

    def nbest(translator: Any, texts: Sequence[str], n: int) -> Lists:
        lists = translator.nbest(texts, lang, target, n)
        return [[h for h in found if sentence_key(h.text) not in refused] for found in lists]

    def general(texts: Sequence[str], n: int) -> Lists:
        lists = engines.first("translator", partial(nbest, texts=texts, n=n), context)
        knows_corpus = engines.has_learned("translator") or (context and context.examples)
        return without_leaks(texts, lists) if knows_corpus else lists

    def learned(texts: Sequence[str], n: int) -> Lists:
        return without_leaks(texts, nbest(in_context(engines.in_domain, context), texts, n))

    fine_tuned = None
    if engines.in_domain and not general_only:
        fine_tuned = FineTuned(model, lang, learned, general, options.min_round_trip)
    if not general_only and (reranker := model.rerankers.get(target)) and reranker.weights:
        options = replace(options, beam=max(options.beam, reranker.n))
    with engine_errors("translator"):
        verifier = engines.verifier
        return translate_all(general, verifier, texts, lang, target, options, fine_tuned, glossary)


def with_examples(model: Components, context: DialogContext, text: str, lang: str) -> DialogContext:
    """Add the memory's nearest pairs to a turn's context, if a translator would read them."""
    if not (model.memory and sees_dialog(model)):
        return context
    phrasebook = model.concepts_in(lang)
    examples = (
        example
        for example in model.memory.examples(text, lang, words_said(context.turns, text))
        if not (phrasebook and phrasebook.overrules(example.text, str(example.translation)))
    )
    return replace(context, examples=tuple(examples))


def has_weak_translator(model: Components, lang: str) -> bool:
    """Tell whether the translator from a language says that it makes fluent errors."""

    def is_weak(translator: Any) -> bool:
        return has_method(translator, "is_weak") and translator.is_weak(lang, model.other(lang))

    try:
        return model.engines.first("translator", is_weak)
    except DragomanError:
        return False


def sees_dialog(model: Components) -> bool:
    """Tell whether one of the model's translators uses the dialog so far."""
    translators = *model.engines.of("translator"), model.engines.in_domain
    return any(has_method(translator, "with_context") for translator in translators)


def translate_back(model: Components, text: str, lang: str) -> str | None:
    """Translate a translation, which is in `lang`, back by the general translator.

    The memory and a fine-tuned model would restore the sentence that they learned, and so hide an
    error that the corpus has. What fails the check is given too, as it may show the error.
    """
    try:
        [found] = machine_translations(model, [text], lang, SearchOptions(), general_only=True)
    except DragomanError:
        return None
    return found.text or found.draft
