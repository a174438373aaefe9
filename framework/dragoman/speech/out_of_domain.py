"""Keeps shallow fusion from rewriting out-of-domain speech, whatever the weights.

Weights are tuned inside the domain, where a word that the LM lacks is mostly a misspelling. Outside
it such words are right, and the same weights would join them, or swap them for known ones.
"""

from __future__ import annotations

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from dragoman.arrays import Floats, Ints
from dragoman.data import Hypothesis
from dragoman.interfaces import LM, Fusion
from dragoman.live.fusion import LMFusion
from dragoman.ngram import BOS, EOS, UNK, Query, Vocabulary

# Chosen on BConTrasT's dev turns, and on model-written sentences about other things.
_NATS_PER_LETTER = 1.3
_LETTERS_PER_WIDE_CHARACTER = 3  # a Han character or a Hangul block is a whole syllable
_EXPECTED_DISCOUNT = 0.5  # of the cost of spelling a word that the dialog or the glossary has


@dataclass
class RescoringOptions:
    """How far rescoring may depart from the recogniser's own best."""

    # The log odds that a turn is of the domain. Lower them where much speech is not.
    domain_prior: float = 7.0
    recent_turns: int = 3  # that tell whether the dialog is of the domain
    near_tie: float = 0.25  # nats within which known words may beat OOV ones, in any domain
    rival_gap: float = 1.5  # nats within which a hypothesis with other critical words is a rival

    def __post_init__(self) -> None:
        if self.recent_turns < 1:
            raise ValueError("recent_turns must be at least 1")


def admissible(
    hypotheses: Sequence[Hypothesis], unfused: Hypothesis, fusion: Fusion, prior: float
) -> list[Hypothesis]:
    """Return `unfused`, the recogniser's own best, and the hypotheses that the LM may prefer.

    Each has no OOV word that `unfused` lacks, since the LM is no evidence for such a word. And
    with no weights at all it is likelier than `unfused`, whether that is of the domain or not:

        inside(h) = acoustic(h) + prior + ln P_LM(h) + ln P_background(h's OOV words)
        outside(h) = acoustic(h) + ln P_background(h)

    The dialog's and the glossary's own words are expected outside the domain too, so a hypothesis
    that has one more of them may win by either score.
    """
    found = [unfused, *(h for h in hypotheses if h.text != unfused.text)]
    turns = [fusion.tokenizer(h.text) for h in found]
    unknown = fusion.scorer.unknown({token for turn in turns for token in turn})
    inside, outside = _log_probs(found, fusion, prior)
    floor, expected = max(inside[0], outside[0]), set(fusion.scorer.words[1]) - unknown
    allowed, kept = Counter(token for token in turns[0] if token in unknown), [unfused]
    for n, turn in enumerate(turns[1:], 1):
        brought = [token for token in turn if token in expected and token not in turns[0]]
        elsewhere = outside[n] - _EXPECTED_DISCOUNT * _background_log_prob(brought)
        is_likelier = inside[n] > floor or (brought and elsewhere > outside[0])
        if is_likelier and Counter(token for token in turn if token in unknown) <= allowed:
            kept.append(found[n])
    return kept


def contenders(
    hypotheses: Sequence[Hypothesis], unfused: Hypothesis, fusion: LMFusion, prior: float
) -> list[Hypothesis]:
    """Return the admissible hypotheses, and those that the external LM prefers to `unfused`.

    That LM is evidence from outside the domain.
    """
    kept = admissible(hypotheses, unfused, fusion, prior)
    if not fusion.external_lm:
        return kept
    others = [h for h in hypotheses if all(h.text != each.text for each in kept)]
    first, *scores = fusion.external([unfused, *others])
    return kept + [h for h, score in zip(others, scores, strict=True) if score > first]


def domain_odds(hypotheses: Sequence[Hypothesis], fusion: Fusion) -> float:
    """Return the best inside(h) of a list less outside(its first), without the prior."""
    inside, outside = _log_probs(hypotheses, fusion, 0.0)
    return float(inside.max() - outside[0])


def text_odds(tokens: Sequence[str], background: LM, vocabulary: Vocabulary) -> float:
    """Return the log odds that a finished turn is of the domain, by the background LM."""
    ids = [vocabulary.ids.get(token, UNK) for token in tokens]
    probabilities = background.members(Query.sentences(np.array([BOS, *ids, EOS], np.int32)))
    known = (token for token, number in zip(tokens, ids, strict=True) if number != UNK)
    return float(np.log(np.maximum(probabilities, 1e-30)).sum()) - _background_log_prob(known)


def open_vocabulary_scores(texts: Sequence[str], fusion: Fusion) -> tuple[Floats, Ints]:
    """Return each text's ln P_LM + ln P_background(its OOV words), and their count."""
    turns = [fusion.tokenizer(text) for text in texts]
    log10_probs, counts = fusion.scorer.totals(turns)
    log_probs = np.log(10) * log10_probs
    for n in np.flatnonzero(counts):
        unknown = fusion.scorer.unknown(turns[n])
        log_probs[n] += _background_log_prob(token for token in turns[n] if token in unknown)
    return log_probs, counts


def _log_probs(
    hypotheses: Sequence[Hypothesis], fusion: Fusion, prior: float
) -> tuple[Floats, Floats]:
    """Return inside(h) and outside(h)."""
    texts, acoustic = [h.text for h in hypotheses], np.array([h.score for h in hypotheses])
    inside = acoustic + prior + open_vocabulary_scores(texts, fusion)[0]
    return inside, acoustic + [_background_log_prob(fusion.tokenizer(text)) for text in texts]


def _background_log_prob(words: Iterable[str]) -> float:
    """Return ln P of words in text of any domain, as a constant cost for each letter."""
    text = "".join([f"{word} " for word in words])
    wide = 0 if text.isascii() else sum(unicodedata.east_asian_width(c) == "W" for c in text)
    return -_NATS_PER_LETTER * (len(text) + (_LETTERS_PER_WIDE_CHARACTER - 1) * wide)
