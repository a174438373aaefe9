"""N-best lists, kept on disk so that no text is translated twice and an interrupted run resumes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from dragoman.cache.entries import ResultCache
from dragoman.data import Hypothesis
from dragoman.interfaces import DialogContext, Translator
from dragoman.interfaces.engines import in_context
from dragoman.progress import track
from dragoman.registry import has_method

_BATCH = 512  # hypotheses between writes: the most work that an interruption loses


def settled(translator: Any, source: str, target: str) -> Any:
    """Give a translator whose options name what it loads, which they may have left to it."""
    if not has_method(translator, "pin"):
        return translator
    translator.nbest([], source, target, 1)  # which makes it choose
    options = translator.pin([source, target])
    return replace(translator, **options) if options else translator


def cached_nbest(
    translator: Translator,
    texts: Sequence[str],
    source: str,
    target: str,
    n: int,
    context: DialogContext | None = None,
) -> list[list[Hypothesis]]:
    """Give the translator's lists for these texts, in order, from the disk where they are there.

    A `context` is for a translator that has `with_context`. One whose answers depend on more than
    that and its options sets `cacheable = False`.
    """
    bound = in_context(translator, context)
    if not getattr(translator, "cacheable", True):
        return bound.nbest(texts, source, target, n)
    setting = [source, target, n, repr(context)]
    cache = ResultCache.of_engine("nbest", settled(translator, source, target), setting)
    lists = {text: cache.get(text) for text in texts}
    # Texts of like length make a batch with little padding.
    missing = sorted((text for text in lists if lists[text] is None), key=len)
    size = max(_BATCH // n, 1)
    starts = range(0, len(missing), size)
    for start in starts if context else track(starts, f"Translating, {n}-best"):
        batch = missing[start : start + size]
        for text, found in zip(batch, bound.nbest(batch, source, target, n), strict=True):
            cache[text] = lists[text] = [(each.text, float(each.score)) for each in found]
    return [[Hypothesis(*entry) for entry in lists[text]] for text in texts]
