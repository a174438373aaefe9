"""Translates a turn by the translation memory and by MT."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

from propcache.api import cached_property

from dragoman.arrays import Floats
from dragoman.concepts.inventory import sentence_key
from dragoman.concepts.translations import MIN_LEAD
from dragoman.data import Hypothesis, Term
from dragoman.errors import DragomanError
from dragoman.glossary.terms import GlossaryVerifier
from dragoman.interfaces import DialogContext, Weights
from dragoman.interfaces.engines import in_context
from dragoman.languages import Language, name_of, sentences
from dragoman.languages.identification import has_words_of, is_in
from dragoman.memory.memory import Match, equivalents
from dragoman.registry import has_method
from dragoman.runtime.engines import engine_errors
from dragoman.runtime.fine_tuned import FineTuned
from dragoman.runtime.privacy import words_said
from dragoman.runtime.reranking import features
from dragoman.runtime.search import BEAM, Verified, translate_all
from dragoman.verification.mismatch import as_for_a_person

if TYPE_CHECKING:
    from dragoman.runtime.model import Model
    from dragoman.runtime.session import Session

Lists = list[list[Hypothesis]]

MIN_WORDS = 4  # of a sentence that is judged apart from the rest of its turn
OTHER_LANGUAGE = (
    "This seems to be {other}, not {stated}. Give it as {other}, or say it in {stated}."
)


def machine_translations(
    model: Model,
    texts: Sequence[str],
    lang: str,
    n: int,
    glossary: Sequence[Term] = (),
    context: DialogContext | None = None,
    general_only: bool = False,
    declined: Collection[str] = (),
) -> list[Verified]:
    """Translate by the model's translators, with the check.

    One that has seen the corpus, by training or in its prompt, may bring in no rare word of it.
    None may give a translation that has been `declined`, which are keys of `sentence_key`.
    """
    engines, target = model.engines, model.other(lang)

    def without_leaks(texts: Sequence[str], lists: Lists) -> Lists:
        pairs = zip(texts, lists, strict=True)
        return [model.privacy.without_leaks(text, found, lang, glossary) for text, found in pairs]

    def nbest(translator: Any, texts: Sequence[str], n: int) -> Lists:
        lists = translator.nbest(texts, lang, target, n)
        return [[h for h in found if sentence_key(h.text) not in declined] for found in lists]

    def general(texts: Sequence[str], n: int) -> Lists:
        lists = engines.first("translator", partial(nbest, texts=texts, n=n), context)
        knows_corpus = engines.has_learned("translator") or (context and context.examples)
        return without_leaks(texts, lists) if knows_corpus else lists

    def learned(texts: Sequence[str], n: int) -> Lists:
        return without_leaks(texts, nbest(in_context(engines.in_domain, context), texts, n))

    fitted = None
    if engines.in_domain and not general_only:
        fitted = FineTuned(model, lang, engines.in_domain, learned, general)
    with engine_errors("translator"):
        return translate_all(general, engines.verifier, texts, lang, target, n, fitted, glossary)


def has_weak_translator(model: Model, lang: str) -> bool:
    """Tell whether the translator from a language says that it makes fluent errors."""

    def is_weak(translator: Any) -> bool:
        return has_method(translator, "is_weak") and translator.is_weak(lang, model.other(lang))

    try:
        return model.engines.first("translator", is_weak)
    except DragomanError:
        return False


def sees_dialog(model: Model) -> bool:
    """Tell whether one of the model's translators uses the dialog so far."""
    translators = *model.engines.of("translator"), model.engines.in_domain
    return any(has_method(translator, "with_context") for translator in translators)


@dataclass
class Candidates:
    """The translations of a session's next turn that pass the check, and the choice among them."""

    session: Session
    text: str
    speaker: str | None
    lang: str
    declined: Collection[str] = ()  # as in `machine_translations`

    def __post_init__(self) -> None:
        self.model = model = self.session.model
        self.target = model.other(self.lang)
        self._reranker = model.rerankers.get(self.target)
        weights = model.speech.translation.get(self.target) if model.speech else None
        self._fusion = self.session.fusion(weights, self.speaker, self.target)

    def best(self) -> str | None:
        found, fusion = self.verified, self._fusion
        if len(found.candidates) > 1 and self._reranker:
            return found.best(self._reranker.scores(self.features()))
        if len(found.candidates) > 1 and fusion:
            return found.best(fusion.scores(found.candidates, fusion.weights).tolist())
        return found.text

    def is_weak(self, translation: str) -> bool:
        """Tell whether a translation is that of a weak translator."""
        is_by_mt = translation != self._remembered[0] and not self.is_in_other_language
        return is_by_mt and has_weak_translator(self.model, self.lang)

    @cached_property
    def is_in_other_language(self) -> bool:
        """Whether the text, or a sentence of it, is in the language that it should be put into."""
        stated, other = Language.of(self.lang), Language.of(self.target)
        parts = (part for part in sentences(self.text, self.lang) if len(part.split()) >= MIN_WORDS)
        return any(is_in(text, other, stated) for text in [self.text, *parts])

    def features(self) -> Floats:
        """Compute what a reranker weighs, for each candidate."""
        has_external = any(self.model.engines.chosen("external_lm"))
        fusion = None
        if self.target in self.session.states:
            fusion = self.session.fusion(Weights(1, 0, 0, has_external), self.speaker, self.target)
        return features(self.verified.candidates, self._matches, fusion)

    @cached_property
    def verified(self) -> Verified:
        """An exact match alone; or else MT's hypotheses, and the near match that means the same.

        A text that is wholly in the listener's language needs no translation, and stays as it is.
        """
        remembered, is_exact = self._remembered
        if remembered and is_exact:
            return Verified([Hypothesis(remembered, 0.0)], None, None)
        if self.is_in_other_language:
            if not has_words_of(self.text, Language.of(self.lang), Language.of(self.target)):
                return Verified([Hypothesis(self.text, 0.0)], None, None)
            names = {"other": name_of(self.target), "stated": name_of(self.lang)}
            return Verified(problem=OTHER_LANGUAGE.format(**names))
        n = self._reranker.n if self._reranker else BEAM
        n = self.model.configs["dialog_lm"]["nbest"] if self._fusion else n
        try:
            context = self._context()
            [found] = machine_translations(
                self.model,
                [self.text],
                self.lang,
                n,
                context.glossary,
                context,
                declined=self.declined,
            )
        except DragomanError as error:
            found = Verified(problem=str(error))
        if not remembered:
            return found
        last = min((h.score for h in found.candidates), default=0.0)
        added = [Hypothesis(remembered, last)] * all(h.text != remembered for h in found.candidates)
        return Verified(
            found.candidates + added,
            None,
            None,
            [],
            lambda text: text == remembered or found.passes(text),
        )

    @cached_property
    def _matches(self) -> list[Match]:
        return self.model.memory.matches(self.text, self.lang) if self.model.memory else []

    @cached_property
    def _remembered(self) -> tuple[str | None, bool]:
        """Find the memory's translation, and whether the match is exact. It needs a majority."""
        if not self._matches:
            return None, False
        verifier = GlossaryVerifier(self.model.engines.verifier, self.session.terms)
        if not (same := equivalents(self.text, self.lang, self._matches, verifier)):
            return None, False
        votes = Counter(sentence_key(str(match.translation)) for match in same)
        [(key, top)] = votes.most_common(1)
        match = next(each for each in same if sentence_key(str(each.translation)) == key)
        translation, phrasebook = str(match.translation), self.model.concepts_in(self.lang)
        if (
            top <= MIN_LEAD * (len(same) - top)
            or (phrasebook and phrasebook.overrules(match.source, translation))
            or key in self.declined
            or as_for_a_person(verifier.verify(self.text, translation, self.lang, self.target))
            or self.model.privacy.leaks(self.text, translation, self.lang, self.session.terms)
        ):
            return None, False
        return translation, match.similarity == 1

    def _context(self) -> DialogContext:
        context = self.session.context(self.speaker)
        if not (self.model.memory and sees_dialog(self.model)):
            return context
        said = words_said(context.turns, self.text)
        phrasebook = self.model.concepts_in(self.lang)
        examples = (
            example
            for example in self.model.memory.examples(self.text, self.lang, said)
            if not (phrasebook and phrasebook.overrules(example.text, str(example.translation)))
        )
        return replace(context, examples=tuple(examples))


def translate_back(model: Model, text: str, lang: str) -> str | None:
    """Translate a translation, which is in `lang`, back by the general translator.

    The memory and a fine-tuned model would restore the sentence that they learned, and so hide an
    error that the corpus has. What fails the check is given too, as it may show the error.
    """
    try:
        [found] = machine_translations(model, [text], lang, BEAM, general_only=True)
    except DragomanError:
        return None
    return found.text or found.draft
