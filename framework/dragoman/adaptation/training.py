"""The training data and folds that a policy is given. Each stage is computed on first use."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeVar

import numpy as np
from propcache.api import cached_property

from dragoman.adaptation.subdomains import DialogClusters, DialogFeatures, turn_texts
from dragoman.arpa.background import Background
from dragoman.arpa.joint import ExtendedVocabularyLM, LinearInterpolation, on_known_words
from dragoman.arrays import Floats, Ints, Mask, Sparse, blocks, hard_labels, one_hot
from dragoman.clustering.pipeline import Pipeline, build_lm
from dragoman.clustering.placement import centroid_placer
from dragoman.corpus.dialogs import HELD_OUT_SHARE, MAX_HELD_OUT
from dragoman.corpus.word_counts import WordCounts
from dragoman.data import Dialog, texts_of
from dragoman.interfaces import LM, HeldOutTurn
from dragoman.live.encoding import TextFrontend, TurnEncoder
from dragoman.live.gloss import MAX_PAIRS, learn_gloss
from dragoman.live.roles import Roles
from dragoman.ngram import UNK, Query, Text, unigram
from dragoman.ngram.em import best_weights

T = TypeVar("T")

TUNING_WORDS = 75_000  # folds are added until this many words are held out, or all have been
SAMPLE = 16_000  # sentences that are clustered; the others join the nearest mean
TABLE_SAMPLE = 4_000  # for a clusterer that needs a table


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
        self.get_k: Callable[[], int] = lambda: 1  # the trainer sets it
        self.given = given or {}  # the user's own background, by language
        self.background_weights: Floats = np.full(2, 0.5)  # of that and the training text's LM
        self.sides = {lang: TrainingSide(self, lang) for lang in languages}
        self._subdomains: dict[int, DialogClusters] = {}

    @cached_property
    def k(self) -> int:
        """The number of sub-domains. It is chosen on first use, so other work need not wait."""
        return self.get_k()

    @cached_property
    def lexicon(self) -> TextFrontend:
        vocabularies = {lang: side.text.vocabulary for lang, side in self.sides.items()}
        tokenizer = self.pipeline.tokenizer
        turns = (turn for d in self.dialogs for turn in d.turns if turn.translation is not None)
        both = [texts_of(turn, self.languages) for turn in islice(turns, MAX_PAIRS)]
        sides = [
            [self.pipeline.tokenizer_for(lang)(texts[lang]) for texts in both]
            for lang in self.languages
        ]
        glosses = {
            lang: learn_gloss(sides[i], sides[1 - i])
            for i, lang in enumerate(self.languages)
            if both
        }
        return TextFrontend(tokenizer, vocabularies, self.roles, glosses)

    @cached_property
    def word_counts(self) -> WordCounts:
        tokenizers = {id(each): each for each in map(self.pipeline.tokenizer_for, self.languages)}
        return WordCounts.of(self.dialogs, *tokenizers.values())

    @cached_property
    def _features(self) -> dict[str, DialogFeatures]:
        return {
            lang: DialogFeatures.fit(self.dialogs, lang, self.languages, self.pipeline)
            for lang in self.languages
        }

    def subdomains(self, k: int | None = None) -> DialogClusters:
        k = k or self.k
        if k not in self._subdomains:
            self._subdomains[k] = DialogClusters.find(
                self.dialogs, self._features, self.languages[0], k, self.pipeline
            )
        return self._subdomains[k]


class TrainingSide:
    """One language's side of a training set. `interfaces.Training` documents it."""

    def __init__(self, whole: TrainingSet, lang: str) -> None:
        self.whole, self.lang = whole, lang
        self.seed, self.order = whole.pipeline.seed, whole.pipeline.lm.order
        self.n_roles = len(whole.roles.keys)
        turns = turn_texts(whole.dialogs, lang, whole.languages)
        tokenizer = whole.pipeline.tokenizer_for(lang)
        self.given = whole.given.get(lang)
        sentences = (tokenizer(text) for texts in turns for text in texts)
        self.text = Text.of(sentences, self.given.vocabulary if self.given else None)
        self.dialog_of: Ints = np.repeat(np.arange(len(turns)), [len(texts) for texts in turns])
        self._memo: dict[Hashable, Any] = {}

    @property
    def k(self) -> int:
        return self.whole.k

    def once(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Call `compute` the first time that `key` is asked for."""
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
            return ExtendedVocabularyLM.of(
                self.given.lm, self.given.vocabulary, self.text.vocabulary
            )
        return self.in_domain

    @cached_property
    def in_domain(self) -> LM:
        """One LM of the whole training text."""
        vocabulary = self.text.vocabulary
        base = unigram(self.baseline.members, vocabulary) if self.given else vocabulary.uniform()
        everything = one_hot(np.zeros(len(self.text), int), 1)
        return build_lm(self.whole.pipeline.lm, self.text, everything, base)

    @cached_property
    def background(self) -> LM:
        """The LM to adapt: the baseline, interpolated with the in-domain LM if they differ."""
        if self.given:
            return LinearInterpolation(
                [self.baseline, self.in_domain], self.whole.background_weights
            )
        return self.baseline

    @cached_property
    def unigram(self) -> Floats:
        return unigram(self.background.members, self.text.vocabulary)

    def bank(self, memberships: Sparse) -> LM:
        """Estimate an LM for each column of memberships [sentences, k]."""
        return build_lm(self.whole.pipeline.lm, self.text, memberships, self.unigram)

    def cluster_sentences(self, vectors: Floats, k: int, seed: int) -> Ints:
        """Cluster a sample of the sentences, and give the rest to the nearest centroid."""
        pipeline, dialogs = self.whole.pipeline, self.whole.dialogs
        size = TABLE_SAMPLE if pipeline.needs_table else SAMPLE
        sample = np.random.default_rng(seed).permutation(len(vectors))[:size]
        references = [dialogs[d].label for d in self.dialog_of[sample].tolist()]
        context = pipeline.context(self.lang, references)
        memberships, _ = pipeline.cluster(vectors[sample], k, context)
        placer = centroid_placer(vectors[sample], memberships)
        labels = np.concatenate(
            [placer.logits(vectors[block]).argmax(axis=1) for block in blocks(len(vectors), k)]
        )
        own = hard_labels(memberships)
        labels[sample] = np.where(own >= 0, own, labels[sample])
        return np.unique_inverse(labels).inverse_indices

    def subdomains(self, k: int | None = None) -> DialogClusters:
        return self.whole.subdomains(k)

    def subdomain_bank(self, k: int | None = None) -> LM:
        memberships = self.whole.subdomains(k).memberships
        return self.once(k or self.whole.k, lambda: self.bank(memberships[self.dialog_of]))


@dataclass
class HeldOutFold:
    """Training data, and held-out dialogs that it does not contain."""

    training: TrainingSide
    held_out: list[Dialog]

    @cached_property
    def dialogs(self) -> list[list[HeldOutTurn]]:
        return [list(self._steps(dialog)) for dialog in self.held_out]

    @cached_property
    def query(self) -> Query:
        """Every word and `</s>` of the held-out turns, in order."""
        sentences = [s.sentence for d in self.dialogs for s in d if s.sentence is not None]
        return Query.sentences(np.concatenate([np.empty(0, np.int32), *sentences]))

    @property
    def known(self) -> Mask:
        """Which of those words are in the training vocabulary."""
        return (self.query.words != UNK) & (self.query.words < len(self.training.text.vocabulary))

    def _steps(self, dialog: Dialog) -> Iterator[HeldOutTurn]:
        lang, lexicon = self.training.lang, self.training.whole.lexicon
        encoder = TurnEncoder(lexicon)
        for turn in dialog.turns:
            text = texts_of(turn, lexicon.vocabularies).get(lang)
            tokens = None if text is None else lexicon.tokenizer_for(lang)(text)
            sentence = None if tokens is None else encoder.sentence(tokens, lang)
            yield HeldOutTurn(sentence, encoder.encode(turn))


def cross_validation_blocks(train: list[Dialog], dev: list[Dialog], seed: int) -> list[Ints]:
    """Return blocks of training dialogs to hold out in turn, if `dev` is too small to tune on."""
    n, missing = len(train), TUNING_WORDS - sum(map(_words, dev))
    order = np.random.default_rng(seed).permutation(n)
    needed = 0
    while missing > 0 and needed < n and n > 1:
        missing -= _words(train[order[needed]])
        needed += 1
    # Each fold trains every LM again, so short dialogs get larger folds, and not more of them.
    size = min(max(1, round(2 * HELD_OUT_SHARE * n)), max(needed, MAX_HELD_OUT))
    return [order[start : start + size] for start in range(0, needed, size)]


def tune_background_weights(folds: Sequence[HeldOutFold]) -> Floats:
    """Estimate the interpolation weights of the user's background and the training text's LM."""
    rows = [on_known_words([f.training.baseline, f.training.in_domain], f.query) for f in folds]
    # A pseudo-count for each, so that neither is ever left out.
    return best_weights(np.concatenate([np.eye(2), *rows]))


def _words(dialog: Dialog) -> int:
    return sum(len(turn.text.split()) + 1 for turn in dialog.turns)
