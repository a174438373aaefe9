"""N-best lists, kept on disk so that no text is translated twice and an interrupted run resumes."""

import json
from collections.abc import Sequence

from dragoman.data import Hypothesis
from dragoman.interfaces import Translator
from dragoman.progress import track
from dragoman.shelf import Shelf

_BATCH = 512  # hypotheses between writes: the most work that an interruption loses


def cached_nbest(
    translator: Translator, texts: Sequence[str], source: str, target: str, n: int
) -> list[list[Hypothesis]]:
    """The translator's lists for these texts, in order.

    A translator whose answers depend on more than its options sets `cacheable = False`.
    """
    if not getattr(translator, "cacheable", True):
        return translator.nbest(texts, source, target, n)
    with Shelf("nbest", [translator], [source, target, n]) as shelf:
        stored = {text: shelf.get(text) for text in texts}
        # Texts of like length make a batch with little padding.
        missing = sorted((text for text in stored if stored[text] is None), key=len)
        size = max(_BATCH // n, 1)
        for start in track(range(0, len(missing), size), f"Translating, {n}-best"):
            batch = missing[start : start + size]
            for text, found in zip(batch, translator.nbest(batch, source, target, n), strict=True):
                stored[text] = packed = pack_list(found)
                shelf.put(text, packed)
    return [unpack_list(stored[text] or b"[]") for text in texts]


def pack_list(hypotheses: list[Hypothesis]) -> bytes:
    return json.dumps([(h.text, float(h.score)) for h in hypotheses]).encode()


def unpack_list(packed: bytes) -> list[Hypothesis]:
    return [Hypothesis(*entry) for entry in json.loads(packed)]
