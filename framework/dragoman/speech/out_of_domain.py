"""Keeps fusion from rewriting speech that its LM knows nothing about, whatever the weights.

Weights are tuned inside the domain, where a word that the LM lacks is mostly a misspelling. Outside
it such words are right, and the same weights would join them, or swap them for known ones.
"""

from __future__ import annotations

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

from dragoman.data import Hypothesis
from dragoman.fusion import Fusion

# Chosen on BConTrasT's dev turns, and on model-written sentences about other things.
_NATS_A_LETTER = 1.3
_LETTERS_A_WIDE_CHARACTER = 3  # a Han character or a Hangul block is a whole syllable
_DOMAIN_PRIOR = 7.0  # the log odds that a turn is of the domain


def admissible(
    hypotheses: Sequence[Hypothesis], unfused: Hypothesis, fusion: Fusion
) -> list[Hypothesis]:
    """The hypotheses that the LM may prefer to `unfused`, the recogniser's own best, and that one.

    Each has no unknown word that `unfused` lacks, since the LM is no evidence for such a word. And
    with no weights at all it is likelier than `unfused`, whether that is of the domain or not:

        inside(h) = acoustic(h) + prior + ln P_LM(h) + ln P_any(h's unknown words)
        outside(h) = acoustic(h) + ln P_any(h)
    """
    found = [unfused, *(h for h in hypotheses if h.text != unfused.text)]
    turns = [fusion.tokenizer(h.text) for h in found]
    unknown = fusion.scorer.unknown({token for turn in turns for token in turn})
    words = [[token for token in turn if token in unknown] for turn in turns]
    acoustic, lm, *_ = fusion.features(found).T
    inside = acoustic + _DOMAIN_PRIOR + lm + list(map(_log_prob_anywhere, words))
    bar = max(inside[0], acoustic[0] + _log_prob_anywhere(turns[0]))
    allowed = Counter(words[0])
    rivals = (n for n in range(1, len(found)) if inside[n] > bar and Counter(words[n]) <= allowed)
    return [unfused, *(found[n] for n in rivals)]


def _log_prob_anywhere(words: Iterable[str]) -> float:
    """ln P_any, of words in running text of no domain. It falls by a constant for each letter."""
    wide = (unicodedata.east_asian_width(c) == "W" for word in words for c in f"{word} ")
    return -_NATS_A_LETTER * sum(_LETTERS_A_WIDE_CHARACTER if each else 1 for each in wide)
