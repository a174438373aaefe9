"""Learns word-for-word translations, by which an untranslated turn adapts both languages' LMs."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from dragoman.arrays import Ints
from dragoman.ngram.text import Text, Vocabulary

MAX_PAIRS = 20_000
MAX_TOKENS = 40  # tokens; longer turns say little about which word goes with which
ITERATIONS = 6


def learn_gloss(sources: Sequence[list[str]], targets: Sequence[list[str]]) -> dict[str, str]:
    """Find each source word's likeliest target word, by IBM Model 1 (Brown et al., 1993):

    t(e | f) ∝ Σ_pairs Σ_{e, f in the pair} t(e | f) / Σ_{f′ in the pair} t(e | f′)

    A word that maps to itself, as names do, is left out.
    """
    pairs = [
        p for p in zip(sources, targets, strict=True) if all(0 < len(s) <= MAX_TOKENS for s in p)
    ]
    if not pairs:
        return {}
    source, target = (Text.of(side) for side in zip(*pairs, strict=True))
    links, slots = [], []
    for i in range(len(pairs)):
        # The source's `<s>` is the empty word, which explains what nothing else does.
        f = source.tokens[source.starts[i] : source.starts[i + 1] - 1].astype(np.int64)
        at = np.arange(target.starts[i] + 1, target.starts[i + 1] - 1)
        links.append(((f << 32)[None, :] | target.tokens[at, None]).ravel())
        slots.append(np.repeat(at, len(f)))
    keys, link = np.unique_inverse(np.concatenate(links))
    slot, f, e = np.concatenate(slots), keys >> 32, keys & 0xFFFFFFFF
    t = np.where(_identical(source.vocabulary, target.vocabulary)[f] == e, 2.0, 1.0)
    for _ in range(ITERATIONS):
        counts = np.bincount(link, t[link] / np.bincount(slot, t[link])[slot])
        t = counts / np.bincount(f, counts)[f]
    best = {source.vocabulary.words[f[i]]: target.vocabulary.words[e[i]] for i in np.argsort(t)}
    return {word: gloss for word, gloss in best.items() if word not in (gloss, "<s>")}


def _identical(source: Vocabulary, target: Vocabulary) -> Ints:
    """Return, for each source word, the target word that is spelled alike, or −1."""
    return np.array([target.ids.get(word, -1) for word in source.words])
