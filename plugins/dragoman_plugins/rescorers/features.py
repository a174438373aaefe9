"""A list's candidates, and their features for a linear model."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from hashlib import blake2b
from itertools import islice, pairwise

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from dragoman.arrays import Floats, Ints
from dragoman.interfaces import NBestList
from dragoman_plugins.rescorers.corrections import END, START, Corrections, Phrase

MAX_HYPOTHESES = 50  # distinct ones that compete
MAX_GAP = 30.0  # nats behind the best, beyond which scores are alike
TEMPERATURE = 2.0  # of the posterior over the list
MIN_POSTERIOR = 0.05  # of a word, for it to be paired with the candidates'
MAX_CONTEXT = 40  # words of the list, and of each of two turns before, that are paired
_MIX = np.uint64(0x9E3779B97F4A7C15)  # odd, so that multiplying by it loses no bits


@dataclass
class FeatureTable:
    """A list's distinct hypotheses and then its corrections. Features are relative to the first.

    The sparse ones are factored: candidate c has feature keys[j] with the value
    counts[c, ngrams[j]] · values[j].
    """

    words: list[Phrase]
    dense: Floats  # [candidates, features]
    counts: Floats  # [candidates, n-grams]
    keys: Ints
    ngrams: Ints
    values: Floats

    @classmethod
    def of(cls, nbest: NBestList, corrections: Corrections, most: int) -> FeatureTable:
        texts, gaps, posteriors = ranked(nbest)
        once, either = corrections.apply(posteriors)
        best = sorted(either.keys() - posteriors)
        best.sort(key=either.__getitem__, reverse=True)
        added = list(islice(filter(nbest.may_add, best), most))
        words, n = [*posteriors, *added], len(posteriors)
        heard = defaultdict[str, float](float)  # each word's posterior
        for each, posterior in posteriors.items():
            for word in dict.fromkeys(each):
                heard[word] += posterior
        turns = nbest.context.turns
        previous = dict.fromkeys(nbest.tokens(turns[-1].text) if turns else ())

        weights = np.array([*posteriors.values()])
        distances = cdist(words, words[:n], scorer=Levenshtein.distance)
        own = np.zeros((len(words), 4))
        own[:n, :3], own[0, 3] = np.column_stack([gaps, np.log1p(gaps), np.log(weights)]), 1
        counted = [
            (
                len(each),
                not each,
                sum([heard.get(word, 0.0) for word in each]),
                sum([word not in heard for word in each]),
                sum([word in previous for word in each]),
                once.get(each, 0.0),
                either.get(each, 0.0),
            )
            for each in words
        ]
        *columns, direct, support = np.array(counted).T
        is_new = np.arange(len(words)) >= n
        dense = np.column_stack(
            [
                own,
                nbest.lm_scores([*texts, *map(" ".join, added)]),
                *columns,
                distances @ weights,  # the expected errors, if the list is right
                distances.min(axis=1),
                is_new,
                is_new * (direct == 0),
                is_new * np.log(support + 1e-3),
                ~is_new * np.log(direct + 1e-2),
            ]
        )
        likely = sorted(heard, key=lambda word: -heard[word])[:MAX_CONTEXT]
        context = {f"heard {word}": heard[word] for word in likely if heard[word] > MIN_POSTERIOR}
        context |= _named("after", previous)
        context |= _named("earlier", nbest.tokens(turns[-2].text) if len(turns) > 1 else ())
        context |= _named("first", map(" ".join, pairwise((START, *words[0], END))))
        return cls(words, dense - dense[0], *_sparse(words, context))


def _named(name: str, items: Iterable[str]) -> dict[str, float]:
    """Make features of the last few distinct items, with unit length together."""
    kept = [*dict.fromkeys(items)][-MAX_CONTEXT:]
    return {f"{name} {item}": len(kept) ** -0.5 for item in kept}


def ranked(nbest: NBestList) -> tuple[list[str], Floats, dict[Phrase, float]]:
    """Give each distinct hypothesis's text, its gap to the best, and its posterior by its words.

    A recogniser may list the same words more than once, and their probabilities then add up.
    """
    first: dict[Phrase, tuple[str, float]] = {}
    odds = defaultdict[Phrase, float](float)
    for h in nbest.hypotheses:
        if (words := nbest.tokens(h.text)) in first or len(first) < MAX_HYPOTHESES:
            gap = min(max(nbest.hypotheses[0].score - h.score, 0), MAX_GAP)
            first.setdefault(words, (h.text, gap))
            odds[words] += np.e ** (-gap / TEMPERATURE)
    texts, gaps = zip(*first.values(), strict=True)
    total = sum(odds.values())
    return list(texts), np.array(gaps, float), {words: odds[words] / total for words in first}


def _sparse(
    candidates: Sequence[Phrase], context: Mapping[str, float]
) -> tuple[Floats, Ints, Ints, Floats]:
    """Hash the n-grams up to trigrams, and each unigram with each word of the context."""
    tokens = np.array([_hash(w) for each in candidates for w in (START, *each, END)], np.uint64)
    owners = np.repeat(np.arange(len(candidates)), [len(each) + 2 for each in candidates])
    bigrams = tokens[:-1] * _MIX + tokens[1:]
    trigrams = bigrams[:-1] * _MIX + tokens[2:]
    in_two, in_three = owners[:-1] == owners[1:], owners[:-2] == owners[2:]
    hashes = np.concatenate([tokens, bigrams[in_two], trigrams[in_three]])
    rows = np.concatenate([owners, owners[1:][in_two], owners[2:][in_three]])
    keys, first, columns = np.unique(hashes, return_index=True, return_inverse=True)
    counts = np.bincount(rows * len(keys) + columns, minlength=len(candidates) * len(keys))
    counts = counts.reshape(len(candidates), -1)
    counts = counts - counts[0]
    differs = counts.any(axis=0)
    keys, unigrams = keys[differs], np.flatnonzero(first[differs] < len(tokens))
    others = np.array([*map(_hash, context)], np.uint64)
    return (
        counts[:, differs].astype(np.float32),
        np.concatenate([keys, (keys[unigrams, None] * _MIX + others).ravel()]),
        np.concatenate([np.arange(len(keys)), np.repeat(unigrams, len(others))], dtype=np.int32),
        np.concatenate(
            [np.ones(len(keys)), np.tile([*context.values()], len(unigrams))], dtype="f4"
        ),
    )


@lru_cache(maxsize=1 << 16)
def _hash(word: str) -> int:
    return int.from_bytes(blake2b(word.encode(errors="replace"), digest_size=8).digest())
