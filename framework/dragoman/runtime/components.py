"""The trained components of a model, and what a turn reads from them."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from propcache.api import cached_property

from dragoman.adaptation.dialog_lms import DialogLMs
from dragoman.concepts.matcher import Matcher
from dragoman.concepts.mirrored import mirrored
from dragoman.concepts.trained import Concepts
from dragoman.corpus.word_counts import WordCounts
from dragoman.data import term_in
from dragoman.errors import DragomanError
from dragoman.glossary.terms import Glossary
from dragoman.languages import same_language
from dragoman.memory.memory import TranslationMemory
from dragoman.reranking import Reranker
from dragoman.review.merge import Preference
from dragoman.review.phrasebook_reader import EditedPhrasebook
from dragoman.runtime.engines import Engines
from dragoman.runtime.privacy import Privacy
from dragoman.runtime.revisions import Revisions
from dragoman.speech.settings import SpeechSettings
from dragoman.stored import store


@dataclass(frozen=True)
class ModelFolder:
    """The folder that a model came from, and the reviews applied to it since."""

    folder: Path
    stamp: tuple[int, ...] | None
    unsaved: tuple[tuple[EditedPhrasebook, Preference], ...] = ()

    @classmethod
    def of(cls, folder: Path) -> ModelFolder:
        return cls(folder, store.stamp(folder / store.MANIFEST))

    def is_replaced(self) -> bool:
        return ModelFolder.of(self.folder).stamp not in (self.stamp, None)


@dataclass
class Components:
    """What a model holds. It never changes, so any number of sessions may share it."""

    languages: list[str]  # the default language of a session's calls comes first
    configs: dict[str, dict[str, Any]] = field(repr=False)  # of each run, the latest last
    dialog_lms: DialogLMs | None = field(default=None, repr=False)
    concepts: Concepts | None = field(default=None, repr=False)
    speech: SpeechSettings | None = field(default=None, repr=False)
    # For the dialog LMs and for the concepts: the hash of each input, such as the training "file".
    inputs: dict[str, dict[str, str]] = field(default_factory=dict, repr=False)
    # By run and kind: the engines that learned from the corpus.
    fitted: dict[str, dict[str, Any]] = field(default_factory=dict, repr=False)
    # The phrasebook of the language that `concepts` translates into.
    reverse_concepts: Concepts | None = field(default=None, repr=False)
    memory: TranslationMemory | None = field(default=None, repr=False)
    glossary: Glossary | None = field(default=None, repr=False)
    rerankers: dict[str, Reranker] = field(default_factory=dict, repr=False)  # by target language
    home: ModelFolder | None = field(default=None, init=False, repr=False, compare=False)

    @property
    def lang(self) -> str:
        return self.languages[0]

    @property
    def lms(self) -> DialogLMs:
        if not self.dialog_lms:
            raise DragomanError("This model has no dialog LMs. experiment=dialog_lm trains them.")
        return self.dialog_lms

    @cached_property
    def engines(self) -> Engines:
        folder = self.home.folder if self.home else None
        return Engines(self.configs, self.fitted, Revisions(self.pair, folder))

    @cached_property
    def privacy(self) -> Privacy:
        copy = replace(self)  # with no reference to itself, a model is freed with its last session
        copy.engines = self.engines
        return Privacy(copy.word_counts, self.engines, copy.other, lambda: copy.without_rare_words)

    @cached_property
    def without_rare_words(self) -> Self:
        """A copy in whose dialog LMs every rare word is out of vocabulary."""
        copy = replace(self, dialog_lms=self.privacy.with_rare_words_hidden(self.lms))
        copy.engines = self.engines
        return copy

    @cached_property
    def reviewed_pairs(self) -> TranslationMemory:
        """The sentences that a reviewer has translated or approved, as a memory."""
        entries: dict[str, dict[str, str | None]] = {lang: {} for lang in self.pair}
        for matcher in (each for lang in self.pair for each in self.matchers_in(lang)):
            concepts = matcher.inventory.nonempty().values()
            reviewed = (c for c in concepts if c.is_usable and c.is_reviewed)
            entries[matcher.lang] |= {each.wording: each.canonical for each in reviewed}
        return TranslationMemory(entries, WordCounts({}, {}))

    @cached_property
    def mirrored(self) -> dict[str, Matcher]:
        """By language: the pairs that a reviewer has approved in the other direction."""
        targets = {self.other(book.found.lang): book for book in self.phrasebooks}
        found = {k: mirrored(book, k, self.concepts_in(k)) for k, book in targets.items()}
        return {lang: matcher for lang, matcher in found.items() if matcher}

    def matchers_in(self, lang: str) -> list[Matcher]:
        """List the phrasebooks of a language: the other direction's approved pairs, and its own."""
        own = self.concepts_in(lang)
        return [each for each in (self.mirrored.get(lang), own and own.matcher) if each]

    @cached_property
    def glossary_words(self) -> dict[str, list[str]]:
        """The distinct tokens of the glossary's terms, in each language of the dialog LMs."""
        terms = self.glossary.terms if self.glossary else []
        tokenizer = self.lms.lexicon.tokenizer_for
        return {
            lang: [
                *dict.fromkeys(w for term in terms for w in tokenizer(lang)(term_in(term, lang)))
            ]
            for lang in self.lms.adapters
        }

    @property
    def pair(self) -> list[str]:
        """The model's languages, with any that it only translates into."""
        return [*dict.fromkeys([*self.languages, self.other(self.lang)])]

    @property
    def phrasebooks(self) -> list[Concepts]:
        return [each for each in (self.concepts, self.reverse_concepts) if each]

    def concepts_in(self, lang: str) -> Concepts | None:
        return next((each for each in self.phrasebooks if each.found.lang == lang), None)

    def phrasebook_for(self, source: str, target: str) -> Concepts | None:
        return self.concepts_in(source) if self.other(source) == target else None

    def file_of(self, component: str) -> str:
        """Give the hash of a component's training file; empty if it had none."""
        return self.inputs.get(component, {}).get("file", "")

    def word_counts(self) -> WordCounts:
        """Return each word's count in the training data: in the corpus that has it most often.

        A word that only the translation memory's files have counts once for each of their segments.
        """
        parts = [each.found.word_counts for each in self.phrasebooks]
        parts += [self.dialog_lms.word_counts] if self.dialog_lms else []
        counts: dict[str, int] = {}
        for part in parts:
            counts |= {word: max(n, counts.get(word, 0)) for word, n in part.words.items()}
        of_memory = self.memory.word_counts.words if self.memory else {}
        return WordCounts(of_memory | counts, {}, any(part.are_lower_bounds for part in parts))

    def other(self, lang: str) -> str:
        """Give the language that `lang` is translated into."""
        runs = sorted(self.configs, key=lambda run: run != "concepts")
        unnamed = [self.configs[run].get("translation_lang", "und") for run in runs]
        # Dialog LMs without translations may be in more languages than the concepts' two.
        paired = unnamed[:1] if self.concepts and self.concepts.found.lang == lang else []
        known = [tag for tag in paired if tag in self.languages] + self.languages + unnamed
        others = [other for other in known if other not in (lang, "und")]
        return min(others, key=lambda other: same_language(other, lang), default="und")
