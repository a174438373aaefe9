"""Applies the rule of privacy for one model, to whatever its sessions take from the corpus."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

from propcache.api import cached_property

from dragoman.adaptation.dialog_lms import DialogLMs
from dragoman.corpus.word_counts import WordCounts, words_in
from dragoman.data import Hypothesis, Term, Turn
from dragoman.errors import DragomanError
from dragoman.glossary.terms import occurrences
from dragoman.languages import Language
from dragoman.ngram.text import MARKERS, Vocabulary
from dragoman.privacy.accounting import Accounting
from dragoman.privacy.rare_words import RareWords
from dragoman.runtime.engines import Engines

BEAM = 4  # how many plain translations of a text may account for a rare word
HIDDEN = "rare word "  # begins a vocabulary entry that no token can equal, since none has a space


class Privacy:
    """Knows a model's rare words, and says when one may leave a session."""

    def __init__(
        self,
        count: Callable[[], WordCounts],
        engines: Engines,
        target_of: Callable[[str], str],
        hide: Callable[[], Any],
    ) -> None:
        """`count` is called when first needed. `target_of` gives a language's target language."""
        self._count, self._engines, self._target_of = count, engines, target_of
        self._hide = hide
        # The same stored sentences are suggested again and again.
        self._plainly = lru_cache(maxsize=256)(partial(_plain_translations, engines))

    @cached_property
    def counts(self) -> WordCounts:
        return self._count()

    @property
    def without_rare_words(self) -> Any:
        return self._hide()

    @cached_property
    def _rare_words(self) -> RareWords:
        return RareWords(self.counts)

    def reveals(self, text: str, said: Collection[str]) -> bool:
        """Tell whether a text has a rare word that is not among the words that were `said`."""
        return self.counts.reveals(text, said)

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
        target = self._target_of(lang)
        if not self._rare_words.found_in(translation, Language.of(target), or_unseen):
            return False
        accounting = Accounting(
            self._rare_words,
            Language.of(lang),
            Language.of(target),
            self._engines.verifier.encoder_for(lang, target),
            partial(self._plainly, lang, target),
        )
        terms = [each.required for each in occurrences(text, glossary, lang, target)]
        return bool(accounting.brought_in(text, translation, terms, or_unseen))

    def with_rare_words_hidden(self, lms: DialogLMs) -> DialogLMs:
        """Return a copy of the dialog LMs in which every rare word is out of vocabulary."""
        lexicon = lms.lexicon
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
        return replace(lms, lexicon=lexicon)


def words_said(turns: Iterable[Turn], *texts: str) -> set[str]:
    """Give the words of a dialog's turns, of their translations, and of any further texts."""
    said = (text or "" for turn in turns for text in (turn.text, turn.translation))
    return {word for text in (*said, *texts) for word in words_in(text)}


def _plain_translations(engines: Engines, lang: str, target: str, text: str) -> list[str]:
    """Translate by a translator that has not seen the corpus, if the model has one."""
    if engines.has_learned("translator"):
        return []
    try:
        [found] = engines.first(
            "translator", lambda translator: translator.nbest([text], lang, target, BEAM)
        )
    except DragomanError:
        return []
    return [hypothesis.text for hypothesis in found]
