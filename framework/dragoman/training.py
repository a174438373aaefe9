"""What a policy learns from. Every stage is computed on first use, and only once."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any, TypeVar

import numpy as np

from dragoman.arpa.background import Background
from dragoman.arpa.joint import Blend, Widened, best_weights, on_known_words
from dragoman.arrays import Floats, Ints, Sparse, one_hot
from dragoman.corpus import HELD_OUT_SHARE, MOST_HELD_OUT, split
from dragoman.data import Dialog
from dragoman.gloss import MOST_PAIRS, learn_gloss
from dragoman.interfaces import LM
from dragoman.live import Lexicon, Listener, Step, texts_of
from dragoman.ngram.text import Query, Text, unigram
from dragoman.pipeline import Pipeline, build_lm
from dragoman.privacy import WordCounts
from dragoman.roles import Roles
from dragoman.subdomains import DialogFeatures, Subdomains, turn_texts

T = TypeVar("T")

TUNING_WORDS = 75_000  # folds are added until this many words are held out, or all have been


class TrainingSet:
    """Training dialogs, in all their languages. The first language is the one clustered."""

    def __init__(
        self,
        dialogs: list[Dialog],
        languages: list[str],
        pipeline: Pipeline,
        roles: Roles,
        given: dict[str, Background] | None = None,
    ) -> None:
        self.dialogs, self.languages, self.pipeline = dialogs, languages, pipeline
        self.roles = roles  # the same in every fold, so that what is tuned on one fits the others
        self.k = 1  # how many sub-domains; the experiment sets it, having tuned it if asked to
        self.given = given or {}  # the user's own background, by language
        self.blend: Floats = np.full(2, 0.5)  # its weight and the training text's; set as k is
        self.sides = {lang: Training(self, lang) for lang in languages}
        self._subdomains: dict[int, Subdomains] = {}

    @cached_property
    def lexicon(self) -> Lexicon:
        vocabularies = {lang: side.text.vocabulary for lang, side in self.sides.items()}
        tokenizer = self.pipeline.tokenizer
        turns = (turn for d in self.dialogs for turn in d.turns if turn.translation is not None)
        both = [texts_of(turn, self.languages) for turn in islice(turns, MOST_PAIRS)]
        sides = [[tokenizer(texts[lang]) for texts in both] for lang in self.languages]
        glosses = {
            lang: learn_gloss(sides[i], sides[1 - i])
            for i, lang in enumerate(self.languages)
            if both
        }
        return Lexicon(tokenizer, vocabularies, self.roles, glosses)

    @cached_property
    def word_counts(self) -> WordCounts:
        return WordCounts.of(self.dialogs, self.pipeline.tokenizer)

    @cached_property
    def _features(self) -> dict[str, DialogFeatures]:
        return {
            lang: DialogFeatures.fit(self.dialogs, lang, self.languages, self.pipeline)
            for lang in self.languages
        }

    def subdomains(self, k: int | None = None) -> Subdomains:
        k = k or self.k
        if k not in self._subdomains:
            self._subdomains[k] = Subdomains.find(
                self.dialogs, self._features, self.languages[0], k, self.pipeline
            )
        return self._subdomains[k]


class Training:
    """One language's side of a training set. Each turn that has this language is a sentence."""

    def __init__(self, whole: TrainingSet, lang: str) -> None:
        self.whole, self.lang = whole, lang
        turns = turn_texts(whole.dialogs, lang, whole.languages)
        tokenizer = whole.pipeline.tokenizer
        self.given = whole.given.get(lang)
        sentences = (tokenizer(text) for texts in turns for text in texts)
        self.text = Text.of(sentences, self.given.vocabulary if self.given else None)
        self.dialog_of: Ints = np.repeat(np.arange(len(turns)), [len(texts) for texts in turns])
        self._memo: dict[Hashable, Any] = {}

    def once(self, key: Hashable, compute: Callable[[], T]) -> T:
        """For what a policy fits in `tune`, and would otherwise fit again in `fit`."""
        if key not in self._memo:
            self._memo[key] = compute()
        return self._memo[key]

    @cached_property
    def role_of(self) -> Ints:
        """Each sentence's role, or −1."""
        whole = self.whole
        return np.array(
            [
                role
                for dialog in whole.dialogs
                for turn, role in zip(dialog.turns, whole.roles.of(dialog), strict=True)
                if self.lang in texts_of(turn, whole.languages)
            ],
            int,
        )

    @cached_property
    def baseline(self) -> LM:
        """The user's LM over the joint vocabulary, or else the training text's."""
        if self.given:
            return Widened.of(self.given.lm, self.given.vocabulary, self.text.vocabulary)
        return self.in_domain

    @cached_property
    def in_domain(self) -> LM:
        """One LM of the whole training text."""
        vocabulary = self.text.vocabulary
        base = unigram(self.baseline, vocabulary) if self.given else vocabulary.uniform()
        everything = one_hot(np.zeros(len(self.text), int), 1)
        return build_lm(self.whole.pipeline.lm, self.text, everything, base)

    @cached_property
    def background(self) -> LM:
        """What policies adapt: the baseline, with the training text's LM if that is another."""
        if self.given:
            return Blend([self.baseline, self.in_domain], self.whole.blend)
        return self.baseline

    @cached_property
    def unigram(self) -> Floats:
        return unigram(self.background, self.text.vocabulary)

    def bank(self, memberships: Sparse) -> LM:
        """An LM for each column of memberships [sentences, k], by the configured builder."""
        return build_lm(self.whole.pipeline.lm, self.text, memberships, self.unigram)

    def subdomain_bank(self, k: int | None = None) -> LM:
        memberships = self.whole.subdomains(k).memberships
        return self.once(k or self.whole.k, lambda: self.bank(memberships[self.dialog_of]))


@dataclass
class Fold:
    """Training data, and dialogs that it does not contain."""

    training: Training
    held_out: list[Dialog]

    @cached_property
    def dialogs(self) -> list[list[Step]]:
        return [list(self._steps(dialog)) for dialog in self.held_out]

    def _steps(self, dialog: Dialog) -> Iterator[Step]:
        lang, lexicon = self.training.lang, self.training.whole.lexicon
        listener = Listener(lexicon)
        for turn in dialog.turns:
            text = texts_of(turn, lexicon.vocabularies).get(lang)
            tokens = None if text is None else lexicon.tokenizer(text)
            sentence = None if tokens is None else listener.sentence(tokens, lang)
            yield Step(sentence, listener.hear(turn))


def make_folds(first: TrainingSet, dev: list[Dialog]) -> dict[str, list[Fold]]:
    """By language: the dev dialogs and, where they are too few to tune on, cross-validation."""
    pairs = [(first, dev)] if dev else []
    n = len(first.dialogs)
    order = np.random.default_rng(first.pipeline.seed).permutation(n)
    size = min(max(1, round(2 * HELD_OUT_SHARE * n)), MOST_HELD_OUT)
    for start in range(0, n if n > 1 else 0, size):
        if sum(_words(held_out) for _, held_out in pairs) >= TUNING_WORDS:
            break
        rest, held_out = split(first.dialogs, order[start : start + size])
        whole = TrainingSet(rest, first.languages, first.pipeline, first.roles, first.given)
        pairs.append((whole, held_out))
    return {
        lang: [Fold(whole.sides[lang], held_out) for whole, held_out in pairs]
        for lang in first.languages
    }


def tune_blend(folds: Sequence[Fold]) -> Floats:
    """The weights of the user's background and of the training text's LM."""
    rows: list[Floats] = [np.eye(2)]  # an imagined word for each, so that neither is ever left out
    for fold in folds:
        lms = [fold.training.baseline, fold.training.in_domain]
        sentences = (step.sentence for steps in fold.dialogs for step in steps)
        rows += [on_known_words(lms, Query.sentences(s)) for s in sentences if s is not None]
    return best_weights(np.concatenate(rows))


def _words(dialogs: Sequence[Dialog]) -> int:
    return sum(len(turn.text.split()) + 1 for dialog in dialogs for turn in dialog.turns)
