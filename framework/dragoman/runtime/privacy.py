"""Applies the rule of privacy for one model, to whatever its sessions take from the corpus."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import TYPE_CHECKING

from propcache.api import cached_property

from dragoman.corpus.word_counts import WordCounts, words_in
from dragoman.data import Hypothesis, Term, Turn
from dragoman.errors import DragomanError
from dragoman.glossary.terms import occurrences
from dragoman.languages import Language
from dragoman.ngram.text import MARKERS, Vocabulary
from dragoman.privacy.accounting import Accounting
from dragoman.privacy.rare_words import RareWords
from dragoman.runtime.search import BEAM
from dragoman.runtime.word_counts import word_counts

if TYPE_CHECKING:
    from dragoman.runtime.model import Model

HIDDEN = "rare word "  # begins a vocabulary entry that no token can equal, since none has a space


class Privacy:
    """Knows a model's rare words, and says when one may leave a session."""

    def __init__(self, model: Model) -> None:
        self._model = replace(model)  # a copy, so that the original is freed with its last session
        self._engines = self._model.engines = model.engines
        # The same stored sentences are suggested again and again.
        self._plainly = lru_cache(maxsize=256)(partial(_plain_translations, self._model))

    @cached_property
    def counts(self) -> WordCounts:
        return word_counts(self._model)

    @cached_property
    def _rare_words(self) -> RareWords:
        return RareWords(self.counts)

    def reveals(self, text: str, said: Collection[str]) -> bool:
        """Tell whether a text has a rare word that is not among the words that were `said`."""
        return any(self.counts.is_rare(word) and word not in said for word in words_in(text))

    def without_leaks(
        self, text: str, hypotheses: Iterable[Hypothesis], lang: str, glossary: Sequence[Term]
    ) -> list[Hypothesis]:
        """Keep the hypotheses of an n-best list that bring in no rare word.

        Those below one that does are mostly its variants, with another name in the same place. So
        there the text must also account for the words that the corpus lacks.
        """
        kept: list[Hypothesis] = []
        for rank, each in enumerate(hypotheses):
            if not self.leaks(text, each.text, lang, glossary, or_unseen=len(kept) < rank):
                kept.append(each)
        return kept

    def leaks(
        self,
        text: str,
        translation: str,
        lang: str,
        glossary: Sequence[Term] = (),
        or_unseen: bool = False,
    ) -> bool:
        """Tell whether a translation has a rare word that its source, in `lang`, cannot explain."""
        target = self._model.other(lang)
        if not self._rare_words.found_in(translation, Language.of(target), or_unseen):
            return False
        accounting = Accounting(
            self._rare_words,
            Language.of(lang),
            Language.of(target),
            self._engines.verifier.encoder_for(lang, target),
            partial(self._plainly, lang),
        )
        terms = [each.required for each in occurrences(text, glossary, lang, target)]
        return bool(accounting.brought_in(text, translation, terms, or_unseen))

    @cached_property
    def without_rare_words(self) -> Model:
        """A copy of the model in whose dialog LMs every rare word is out of vocabulary."""
        lms, lexicon = self._model.lms, self._model.lms.lexicon
        rare = {
            token
            for vocabulary in lexicon.vocabularies.values()
            for token in vocabulary.words[len(MARKERS) :]
            if self.reveals(token, ())
        }
        vocabularies = {
            lang: Vocabulary([f"{HIDDEN}{n}" if w in rare else w for n, w in enumerate(v.words)])
            for lang, v in lexicon.vocabularies.items()
        }
        # A gloss enters a session as if it had been said.
        glosses = {
            lang: {word: gloss for word, gloss in pairs.items() if rare.isdisjoint((word, gloss))}
            for lang, pairs in lexicon.glosses.items()
        }
        lexicon = replace(lexicon, vocabularies=vocabularies, glosses=glosses)
        model = replace(self._model, dialog_lms=replace(lms, lexicon=lexicon))
        model.engines = self._engines
        return model


def words_said(turns: Iterable[Turn], *texts: str) -> set[str]:
    """Give the words of a dialog's turns, of their translations, and of any further texts."""
    said = (text or "" for turn in turns for text in (turn.text, turn.translation))
    return {word for text in (*said, *texts) for word in words_in(text)}


def _plain_translations(model: Model, lang: str, text: str) -> list[str]:
    """Translate by a translator that has not seen the corpus, if the model has one."""
    if model.engines.has_learned("translator"):
        return []
    try:
        [found] = model.engines.first(
            "translator", lambda translator: translator.nbest([text], lang, model.other(lang), BEAM)
        )
    except DragomanError:
        return []
    return [hypothesis.text for hypothesis in found]
