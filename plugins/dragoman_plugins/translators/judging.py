"""Finds on dev turns how unlike its training a text may be, for fine-tuning to gain on it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from dragoman.interfaces import Translator
from dragoman.progress import tell
from dragoman_plugins.translators.domain import Domain
from dragoman_plugins.translators.training_pairs import Direction, Pair

MIN_DEV_PAIRS, MAX_DEV_PAIRS = 20, 200  # in a direction, to compare with the plain model
MIN_WITNESSES = 10  # dev pairs that are at least as novel as any text that the model gets


def unseen(dev: Sequence[Pair], train: Sequence[Pair], domain: Domain) -> list[Pair]:
    """Draw dev pairs that training lacks, in the domain and outside it, by the best origin."""
    seen = {text for pair in train for text in (pair.source, pair.target)}
    new = [pair for pair in dev if pair.source not in seen]
    order = np.random.default_rng(0).permutation(len(new))
    new = sorted((new[n] for n in order), key=lambda pair: pair.origin)
    inside, outside = ([p for p in new if (p.source in domain) == side] for side in (True, False))
    return inside[:MAX_DEV_PAIRS] + outside[: MAX_DEV_PAIRS // 2]


def judged(
    tuned: Translator, plain: Translator, direction: Direction, dev: list[Pair], domain: Domain
) -> Domain | None:
    """Give the domain in which `tuned` beats `plain`, or None if there is none.

    Dev turns that are near the training turns hide what fine-tuning has broken. So it is judged on
    the more novel half of those in the domain. If it loses there, it may still get text like the
    other half. If it wins there, and outside the domain too, it gets any text.
    """

    def wins(pairs: list[Pair], kind: str) -> bool:
        is_gain, before, after = _compared(tuned, plain, direction, pairs)
        tell(
            f"From {' to '.join(direction)}, fine-tuning takes chrF from {before:.1f} to "
            f"{after:.1f}, on {len(pairs)} dev sentences {kind}."
        )
        return is_gain

    inside = sorted((p for p in dev if p.source in domain), key=lambda p: -domain.novelty(p.source))
    outside = [pair for pair in dev if pair.source not in domain]
    size = max(len(inside) // 2, MIN_DEV_PAIRS)
    if wins(won := inside[:size], "with many new bigrams"):
        if len(outside) >= MIN_DEV_PAIRS and wins(outside, "with many new words"):
            tell(f"From {' to '.join(direction)} the fine-tuned model is kept, for any text.")
            return Domain([], max_oov_rate=1.0)
    elif size == len(inside) or not wins(won := inside[-size:], "like its training"):
        tell(f"From {' to '.join(direction)} the plain model stays.")
        return None
    tell(f"From {' to '.join(direction)} the fine-tuned model is kept, for text of the domain.")
    return replace(domain, max_novelty=domain.novelty(won[MIN_WITNESSES - 1].source))


def _compared(
    tuned: Translator, plain: Translator, direction: Direction, pairs: list[Pair]
) -> tuple[bool, float, float]:
    """Tell whether BLEU is as high, and mean chrF higher by a standard error. Give both chrFs."""
    from sacrebleu import BLEU, CHRF

    sources, references = [p.source for p in pairs], [p.target for p in pairs]
    bleu, chrf = [], []
    for translator in plain, tuned:
        lists = translator.nbest(sources, *direction, 1)
        texts = [found[0].text if found else "" for found in lists]
        scored = zip(texts, references, strict=True)
        chrf.append(np.array([CHRF().sentence_score(t, [r]).score for t, r in scored]))
        bleu.append(BLEU(tokenize="intl").corpus_score(texts, [references]).score)
    gain = chrf[1] - chrf[0]
    is_gain = bleu[1] >= bleu[0] and gain.mean() > gain.std(ddof=1) / np.sqrt(len(gain))
    return bool(is_gain), chrf[0].mean(), chrf[1].mean()
