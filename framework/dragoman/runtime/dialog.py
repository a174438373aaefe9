"""A dialog so far: its turns, its terms, and the LMs that have adapted to them."""

from __future__ import annotations

from collections.abc import Collection
from functools import partial
from typing import Any, Self

from propcache.api import cached_property

from dragoman.corpus.validation import normalise_text
from dragoman.data import Term, Turn, term_in
from dragoman.errors import DragomanError, secrets_removed
from dragoman.glossary.quantities import contradiction
from dragoman.interfaces import DialogContext, Tokenizer, Weights
from dragoman.languages.tags import require_closest
from dragoman.live.added_words import with_words
from dragoman.live.encoding import TurnEncoder
from dragoman.live.fusion import OFF, LMFusion
from dragoman.live.turn_scorer import Score, TurnScorer
from dragoman.runtime.components import Components


class DialogState:
    """The turns that have been observed, and the next turn's language models."""

    def __init__(self, model: Components) -> None:
        self.model = model
        self.turns: list[Turn] = []
        self.glossary: list[Term] = []
        self._adapters = model.dialog_lms.adapters if model.dialog_lms else {}
        self.states = {lang: adapter.start() for lang, adapter in self._adapters.items()}
        self._without_rare_words: Self | None = None

    @cached_property
    def encoder(self) -> TurnEncoder:
        return TurnEncoder(self.model.lms.lexicon)

    @secrets_removed()
    def score(self, text: str, speaker: str | None = None, lang: str | None = None) -> list[Score]:
        """Score each token of `text` as the next turn, and then `</s>`."""
        return self.scorer(speaker, lang).sentence(self.tokenizer(lang)(text))

    @secrets_removed()
    def next_words(
        self, prefix: str = "", speaker: str | None = None, lang: str | None = None
    ) -> dict[str, float]:
        """Give the distribution of the word after `prefix`, with `</s>` and `<unk>`."""
        return self.scorer(speaker, lang).distribution(self.tokenizer(lang)(prefix))

    def tokenizer(self, lang: str | None = None) -> Tokenizer:
        return self.model.lms.lexicon.tokenizer_for(self._lang(lang))

    def scorer(self, speaker: str | None = None, lang: str | None = None) -> TurnScorer:
        """Give the next turn's language model, for use inside a decoder."""
        lang = self._lang(lang)
        scorer = self._adapters[lang].scorer(self.states[lang], self.encoder.speaker(speaker))
        encoder = self.encoder.copy()
        scorer = with_words(scorer, encoder, self.glossary_words(lang), lang)
        return TurnScorer(scorer, encoder, lang, partial(self.model.lms.bigrams, lang))

    def glossary_words(self, lang: str) -> list[str]:
        """List the tokens that the model's glossary and this session's have in a language."""
        tokenizer = self.tokenizer(lang)
        own = (token for term in self.glossary for token in tokenizer(term_in(term, lang)))
        return [*self.model.glossary_words[lang], *own]

    def without_rare_words(self) -> Self:
        """Give this dialog under LMs to which the corpus's rare words are out of vocabulary.

        A search under them cannot bring in such a word, nor can their scores show that it exists.
        It catches up with this session when it is asked for, so that only its users pay for it.
        """
        if not self.model.dialog_lms:
            return self
        kept = self._without_rare_words  # which a copy shares, and so is never changed
        other = kept.copy() if kept else type(self)(self.model.without_rare_words)
        for turn in self.turns[len(other.turns) :]:
            other.observe(turn.text, turn.speaker, turn.lang, turn.translation)
        other.glossary, self._without_rare_words = self.glossary, other
        return other

    def fusion(self, weights: Weights | None, speaker: str | None, lang: str) -> LMFusion | None:
        """Give the next turn's LMs at these weights, or None if they turn fusion off."""
        if weights is None or weights == OFF:
            return None
        return self.lms(speaker, lang, weights, bool(weights.external))

    def lms(
        self, speaker: str | None, lang: str, weights: Weights = OFF, external: bool = True
    ) -> LMFusion:
        """Give the next turn's adapted LM, and the external one if the model has one."""
        fusion = LMFusion(self.scorer(speaker, lang), self.tokenizer(lang), weights)
        if external and any(config.get("external_lm") for config in self.model.configs.values()):
            engines, context = self.model.engines, self.context(speaker)
            fusion.external_lm = lambda texts: engines.first(
                "external_lm", lambda lm: lm.log_probs(texts, lang), context
            )
        return fusion

    def context(self, speaker: str | None = None) -> DialogContext:
        """Give what engines may know of the next turn."""
        return DialogContext(tuple(self.turns), speaker, self.terms)

    @property
    def terms(self) -> tuple[Term, ...]:
        """The model's glossary and then this session's, whose entries win."""
        return (*(self.model.glossary.terms if self.model.glossary else ()), *self.glossary)

    def add_term(self, text: str, translation: str | None = None, lang: str | None = None) -> None:
        """Add a term in `lang` to this dialog's glossary. With no translation it is left alone."""
        if not (text := normalise_text(text)):
            raise DragomanError("A glossary's term cannot be empty.")
        translation = normalise_text(translation or "") or None
        term = Term(text, self._lang(lang, self.model.pair), translation)
        target = self.model.other(term.lang)
        if translation and (slip := contradiction(text, translation, term.lang, target)):
            raise DragomanError(f"{translation!r} cannot translate {text!r}: {slip}.")
        self._add(term)

    def _add(self, term: Term) -> None:
        others = (
            each for each in self.glossary if (each.text, each.lang) != (term.text, term.lang)
        )
        self.glossary = [*others, term]

    @secrets_removed()
    def observe(
        self,
        text: str,
        speaker: str | None = None,
        lang: str | None = None,
        translation: str | None = None,
    ) -> None:
        """Add a finished turn. `translation` is in the model's other language."""
        turn = Turn(text, speaker, self._lang(lang, self.model.languages), translation)
        if turn.lang in self.states:
            said = self.encoder.encode(turn)
            self.states = {k: self._adapters[k].observe(s, said) for k, s in self.states.items()}
        self.turns.append(turn)

    def withdraw(self, turn: int = -1) -> None:
        """Take a turn out, by its index in `turns`, as if it had never been observed."""
        if not -len(self.turns) <= turn < len(self.turns):
            raise DragomanError(f"There is no turn {turn}: the session has {len(self.turns)}.")
        rest, replayed = list(self.turns), type(self)(self.model)
        del rest[turn]
        for each in rest:
            replayed.observe(each.text, each.speaker, each.lang, each.translation)
        self.turns, self.states = replayed.turns, replayed.states
        self._without_rare_words = None
        if self.states:
            self.encoder = replayed.encoder

    @property
    def weights(self) -> list[float]:
        """The sub-domains' weights now. Until the dialog says something, their prior shares."""
        weights = self.model.lms.weights(self.states)
        return (self.model.lms.prior if weights is None else weights).tolist()

    def copy(self) -> Self:
        """Make an independent session at the same point of the dialog, on the same model."""
        other = type(self)(self.model)
        other.turns, other.glossary = list(self.turns), list(self.glossary)
        other.states, other._without_rare_words = self.states, self._without_rare_words
        if self.states:
            other.encoder = self.encoder.copy()
        return other

    def __copy__(self) -> Self:
        return self.copy()

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self.copy()

    def _lang(self, lang: str | None, valid: Collection[str] | None = None) -> str:
        return require_closest((lang or self.model.lang).lower(), valid or self.model.lms.adapters)
