"""Keeps shallow fusion from rewriting out-of-domain speech, whatever the weights.

Weights are tuned inside the domain, where a word that the LM lacks is mostly a misspelling. Outside
it such words are right, and the same weights would join them, or swap them for known ones.
"""

from __future__ import annotations

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

from dragoman.data import Hypothesis
from dragoman.interfaces import Fusion

# Chosen on BConTrasT's dev turns, and on model-written sentences about other things.
_NATS_PER_LETTER = 1.3
_LETTERS_PER_WIDE_CHARACTER = 3  # a Han character or a Hangul block is a whole syllable
_DOMAIN_PRIOR = 7.0  # the log odds that a turn is of the domain


def admissible(
    hypotheses: Sequence[Hypothesis], unfused: Hypothesis, fusion: Fusion
) -> list[Hypothesis]:
    """Return `unfused`, the recogniser's own best, and the hypotheses that the LM may prefer.

    Each has no OOV word that `unfused` lacks, since the LM is no evidence for such a word. And
    with no weights at all it is likelier than `unfused`, whether that is of the domain or not:

        inside(h) = acoustic(h) + prior + ln P_LM(h) + ln P_background(h's OOV words)
        outside(h) = acoustic(h) + ln P_background(h)
    """
    found = [unfused, *(h for h in hypotheses if h.text != unfused.text)]
    turns = [fusion.tokenizer(h.text) for h in found]
    unknown = fusion.scorer.unknown({token for turn in turns for token in turn})
    words = [[token for token in turn if token in unknown] for turn in turns]
    acoustic, lm, *_ = fusion.features(found).T
    inside = acoustic + _DOMAIN_PRIOR + lm + list(map(_background_log_prob, words))
    floor = max(inside[0], acoustic[0] + _background_log_prob(turns[0]))
    allowed = Counter(words[0])
    kept = (n for n in range(1, len(found)) if inside[n] > floor and Counter(words[n]) <= allowed)
    return [unfused, *(found[n] for n in kept)]


def _background_log_prob(words: Iterable[str]) -> float:
    """Return ln P of words in text of any domain, as a constant cost for each letter."""
    wide = (unicodedata.east_asian_width(c) == "W" for word in words for c in f"{word} ")
    return -_NATS_PER_LETTER * sum(_LETTERS_PER_WIDE_CHARACTER if each else 1 for each in wide)
