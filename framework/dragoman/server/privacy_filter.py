"""Keeps rare words of the training data, such as a patient's name, out of the server's replies."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar
from weakref import finalize

from dragoman.concepts.matcher import Suggestion
from dragoman.corpus.word_counts import MIN_DIALOGS, WordCounts, unfinished_word, words_in
from dragoman.live.turn_scorer import Score
from dragoman.ngram.text import MARKERS, UNK, Vocabulary
from dragoman.runtime.model import Model
from dragoman.runtime.rescoring import Rescored
from dragoman.runtime.session import Session
from dragoman.runtime.translation import Translation
from dragoman.server.word_counts import concept_counts, dialog_counts

_HIDDEN = "rare word "  # begins a vocabulary entry that no token can equal, since none has a space


def common_roles(model: Model) -> list[str]:
    """Return the speakers' names that are roles, and that are in enough dialogs to be shown."""
    lms = model.dialog_lms
    if not (lms and lms.word_counts):
        return []
    names = (key.removeprefix("name ") for key in lms.lexicon.roles.keys if key.startswith("name "))
    return [name for name in names if lms.word_counts.speakers.get(name, 0) >= MIN_DIALOGS]


class FilteredModel:
    """The parts of a model that any caller may see, computed on demand and shared by sessions."""

    _instances: ClassVar[dict[int, FilteredModel]] = {}

    def __init__(self, model: Model) -> None:
        self._model = replace(model)  # a copy, so that the original can be freed, and this with it

    @classmethod
    def of(cls, model: Model) -> FilteredModel:
        if id(model) not in cls._instances:
            cls._instances[id(model)] = cls(model)
            finalize(model, cls._instances.pop, id(model))
        return cls._instances[id(model)]

    @cached_property
    def concept_counts(self) -> WordCounts:
        concepts = self._model.concepts
        return concept_counts(concepts) if concepts else WordCounts({}, {})

    @cached_property
    def dialog_counts(self) -> WordCounts:
        return dialog_counts(self._model)

    @cached_property
    def terms(self) -> list[list[str]]:
        """Each sub-domain's top terms that are common words. Stems and subwords have no count."""
        is_common = self.dialog_counts.is_common
        return [
            [term for term in terms if all(map(is_common, words_in(term)))]
            for terms in self._model.lms.terms
        ]

    @cached_property
    def without_rare_words(self) -> Model:
        """A copy of the model in which every rare word is out of vocabulary."""
        lms, lexicon = self._model.lms, self._model.lms.lexicon
        rare = {
            token
            for vocabulary in lexicon.vocabularies.values()
            for token in vocabulary.words[len(MARKERS) :]
            if any(map(self.dialog_counts.is_rare, words_in(token)))
        }
        vocabularies = {
            lang: Vocabulary([f"{_HIDDEN}{n}" if w in rare else w for n, w in enumerate(v.words)])
            for lang, v in lexicon.vocabularies.items()
        }
        # A gloss enters a session as if it had been said.
        glosses = {
            lang: {word: gloss for word, gloss in pairs.items() if rare.isdisjoint((word, gloss))}
            for lang, pairs in lexicon.glosses.items()
        }
        lexicon = replace(lexicon, vocabularies=vocabularies, glosses=glosses)
        return replace(self._model, dialog_lms=replace(lms, lexicon=lexicon))


class PrivacyFilter:
    """Removes rare words from one session's replies, unless they were approved or said in it.

    Scores and next words come from a second session, on a model without the rare words. Hiding
    only their spellings would let a caller find a name by scoring a list of names.
    """

    def __init__(self, session: Session) -> None:
        self._session, self.model = session, FilteredModel.of(session.model)
        self._words: set[str] = set()
        self._turns_read = 0

    def translation(self, result: Translation, text: str) -> Translation:
        """Return the translation of `text` without the suggestions that would reveal a rare word.

        The matched concept means what the caller said, so its translation stays. If its source
        sentence has a rare word, `text` replaces it.
        """
        counts, own_words = self.model.concept_counts, self._session_words() | set(words_in(text))

        def may_show_source(source: str) -> bool:
            return all(counts.is_common(word) or word in own_words for word in words_in(source))

        def may_show_translation(translation: str) -> bool:
            """Check only for rare words: MT or a reviewer may use words that no dialog holds."""
            return not any(counts.is_rare(w) and w not in own_words for w in words_in(translation))

        source = result.source
        if source and not (result.approved or may_show_source(source)):
            source = text
        shown: list[Suggestion] = []
        for each in result.suggestions:
            if each.concept == result.concept:
                shown.append(
                    each if each.source == source else replace(each, source=text, differences=[])
                )
            elif each.approved or (
                may_show_source(each.source) and may_show_translation(each.text)
            ):
                shown.append(each)
        return replace(result, source=source, suggestions=shown)

    def score(self, text: str, speaker: str | None, lang: str | None) -> list[Score]:
        return self._synced_session().score(text, speaker, lang)

    def rescore(self, hypotheses: Iterable[Any], speaker: str | None, lang: str | None) -> Rescored:
        session = self._synced_session() if self._session.model.dialog_lms else self._session
        return session.rescore(hypotheses, speaker, lang)

    def next_words(self, prefix: str, speaker: str | None, lang: str | None) -> dict[str, float]:
        """Return the next-word distribution, with the mass of hidden words moved to `<unk>`."""
        probabilities = self._synced_session().next_words(prefix, speaker, lang)
        hidden = [word for word in probabilities if word.startswith(_HIDDEN)]
        hidden += self._rare_terms().intersection(probabilities)
        tokens = self._session.tokenizer(lang)(prefix)
        # Without spaces, a name could be spelled out in common letters, one call for each.
        if start := unfinished_word("".join(tokens)):
            is_common, known = (
                self.model.dialog_counts.is_common,
                {*self._session_words(), *words_in(start)},
            )
            for word in probabilities:
                joined = set(words_in(start + word)) - set(words_in(word)) - known
                if not all(map(is_common, joined)):
                    hidden.append(word)
        if hidden:
            mass = sum(map(probabilities.pop, dict.fromkeys(hidden)))
            probabilities[MARKERS[UNK]] = probabilities.get(MARKERS[UNK], 0) + mass
        return probabilities

    def _rare_terms(self) -> set[str]:
        """Return the glossary's tokens that are rare in the corpus, and new to this session."""
        session, is_rare = self._session, self.model.dialog_counts.is_rare
        added = " ".join(f"{term.text} {term.translation or ''}" for term in session.glossary)
        own = self._session_words() | set(words_in(added))
        tokens = (token for each in session.model.glossary_words.values() for token in each)
        return {t for t in tokens if any(is_rare(w) and w not in own for w in words_in(t))}

    def _session_words(self) -> set[str]:
        """Return the words of the observed turns and of their translations."""
        for turn in self._session.turns[self._turns_read :]:
            self._words.update(words_in(turn.text), words_in(turn.translation or ""))
        self._turns_read = len(self._session.turns)
        return self._words

    @cached_property
    def _filtered_session(self) -> Session:
        return self.model.without_rare_words.session()

    def _synced_session(self) -> Session:
        """Return the filtered session, updated lazily so that only scoring pays for it."""
        for turn in self._session.turns[len(self._filtered_session.turns) :]:
            self._filtered_session.observe(turn.text, turn.speaker, turn.lang, turn.translation)
        self._filtered_session.glossary = self._session.glossary
        return self._filtered_session
