"""Classification by language model, as in Ettelaie, Georgiou and Narayanan."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dragoman.arrays import Floats, one_hot
from dragoman.interfaces import LM, Examples, LMBuilder, Tokenizer
from dragoman.ngram import BOS, EOS, UNK, Query, Text, Vocabulary, unigram
from dragoman.stored import Stored
from dragoman_plugins.lms.witten_bell import WittenBell


@dataclass
class ConceptLMs:
    """Picks the concept whose LM, from the configured builder, finds the input likeliest."""

    def fit(self, examples: Examples) -> LikelihoodRanker:
        return LikelihoodRanker.of(examples, examples.lm)


@dataclass
class BagOfWords:
    """Naive Bayes: a smoothed unigram model for each concept."""

    def fit(self, examples: Examples) -> LikelihoodRanker:
        return LikelihoodRanker.of(examples, WittenBell(order=1))


@dataclass
class LikelihoodRanker(Stored, tag="likelihood_ranker"):
    """An LM for each concept, scoring by the mean of ln P_concept(w | h) − ln P_unigram(w).

    That ranks concepts as their likelihoods do, and compares across long and short inputs.
    """

    tokenizer: Tokenizer
    vocabulary: Vocabulary
    bank: LM
    base: Floats

    @classmethod
    def of(cls, examples: Examples, builder: LMBuilder) -> LikelihoodRanker:
        text = Text.of(map(examples.tokenizer, examples.texts))
        everything = one_hot(np.zeros(len(text), int), 1)
        base = unigram(
            builder.build(text, everything, text.vocabulary.uniform()).members, text.vocabulary
        )
        bank = builder.build(text, one_hot(examples.concepts, examples.k), base)
        return cls(examples.tokenizer, text.vocabulary, bank, base)

    def scores(self, texts: Sequence[str]) -> Floats:
        rows = np.empty((len(texts), self.bank.size))
        for row, text in zip(rows, texts, strict=True):
            ids = [self.vocabulary.ids.get(token, UNK) for token in self.tokenizer(text)]
            query = Query.sentences(np.array([BOS, *ids, EOS], np.int32))
            row[:] = np.log(self.bank.members(query) / self.base[query.words, None]).mean(axis=0)
        return rows
