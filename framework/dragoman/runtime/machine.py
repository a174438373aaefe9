"""Translates a turn by the translation memory and by MT."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from operator import methodcaller
from typing import TYPE_CHECKING

from dragoman.arrays import Floats
from dragoman.concepts.inventory import sentence_key
from dragoman.concepts.translations import MIN_LEAD
from dragoman.corpus.word_counts import words_in
from dragoman.data import Hypothesis, Term
from dragoman.errors import DragomanError
from dragoman.glossary.terms import GlossaryVerifier
from dragoman.interfaces import DialogContext, Weights
from dragoman.interfaces.engines import in_context
from dragoman.live.fusion import rescore
from dragoman.memory.memory import Match, equivalents
from dragoman.registry import has_method
from dragoman.runtime.engines import engine_errors
from dragoman.runtime.reranking import features
from dragoman.runtime.search import BEAM, Fitted, Verified, translate_all

if TYPE_CHECKING:
    from dragoman.runtime.model import Model
    from dragoman.runtime.session import Session

Lists = list[list[Hypothesis]]


def machine_translations(
    model: Model,
    texts: Sequence[str],
    lang: str,
    n: int,
    glossary: Sequence[Term] = (),
    context: DialogContext | None = None,
    general_only: bool = False,
) -> list[Verified]:
    """Translate by the model's translators, with the check.

    One that has seen the corpus, by training or in its prompt, may bring in none of its names.
    """
    engines, target = model.engines, model.other(lang)

    def without_leaks(texts: Sequence[str], lists: Lists) -> Lists:
        pairs = zip(texts, lists, strict=True)
        return [[h for h in found if not model.leaks(text, h.text)] for text, found in pairs]

    def general(texts: Sequence[str], n: int) -> Lists:
        lists = engines.first("translator", methodcaller("nbest", texts, lang, target, n), context)
        is_fitted = not engines.in_domain and any("translator" in e for e in model.fitted.values())
        has_examples = context and context.examples
        return without_leaks(texts, lists) if is_fitted or has_examples else lists

    def learned(texts: Sequence[str], n: int) -> Lists:
        translator = in_context(engines.in_domain, context)
        return without_leaks(texts, translator.nbest(texts, lang, target, n))

    fitted = (
        None if general_only else engines.in_domain and Fitted(learned, engines.in_domain.in_domain)
    )
    with engine_errors("translator"):
        return translate_all(general, engines.verifier, texts, lang, target, n, fitted, glossary)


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

    def __post_init__(self) -> None:
        self.model = model = self.session.model
        self.target = model.other(self.lang)
        self._reranker = model.rerankers.get(self.target)
        weights = model.speech.translation.get(self.target) if model.speech else None
        self._fusion = self.session.fusion(weights, self.speaker, self.target)

    def best(self) -> str | None:
        hypotheses = self.verified.hypotheses
        if self._reranker and len(hypotheses) > 1:
            return self._reranker.best(hypotheses, self.features())
        return rescore(hypotheses, self._fusion)

    def features(self) -> Floats:
        """Compute what a reranker weighs, for each hypothesis."""
        has_external = any(self.model.engines.chosen("external_lm"))
        fusion = None
        if self.target in self.session.states:
            fusion = self.session.fusion(Weights(1, 0, 0, has_external), self.speaker, self.target)
        return features(self.verified.hypotheses, self._matches, fusion)

    @cached_property
    def verified(self) -> Verified:
        """An exact match alone; or else MT's hypotheses, and the near match that means the same."""
        remembered, is_exact = self._remembered()
        if remembered and is_exact:
            return Verified([Hypothesis(remembered, 0.0)], None, None)
        n = self._reranker.n if self._reranker else BEAM
        n = self.model.configs["dialog_lm"]["nbest"] if self._fusion else n
        try:
            context = self._context()
            [found] = machine_translations(
                self.model, [self.text], self.lang, n, context.glossary, context
            )
        except DragomanError as error:
            found = Verified(problem=str(error))
        if not remembered or any(h.text == remembered for h in found.hypotheses):
            return found
        last = min((h.score for h in found.hypotheses), default=0.0)
        return Verified([*found.hypotheses, Hypothesis(remembered, last)], None, None)

    @cached_property
    def _matches(self) -> list[Match]:
        return self.model.memory.matches(self.text, self.lang) if self.model.memory else []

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
            or self.model.leaks(self.text, translation)
            or verifier.verify(self.text, translation, self.lang, self.target)
        ):
            return None, False
        return translation, match.similarity == 1

    def _context(self) -> DialogContext:
        context = self.session.context(self.speaker)
        if not (self.model.memory and sees_dialog(self.model)):
            return context
        texts = (text or "" for turn in context.turns for text in (turn.text, turn.translation))
        said = set(words_in("\n".join([self.text, *texts])))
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
