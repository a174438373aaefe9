"""Collects the sentence pairs that a translator is fine-tuned on: real ones, and synthetic ones."""

from __future__ import annotations

import random
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from dragoman.data import Dialog
from dragoman.errors import UnsupportedLanguage
from dragoman.interfaces import Translator
from dragoman.languages import sentence_pairs, sentences
from dragoman.progress import track
from dragoman.verification import verify

Direction = tuple[str, str]
BEAM, BATCH = 4, 256  # of the translations of monolingual text


class Origin(IntEnum):
    """Where a pair is from. Training takes the lower ones first."""

    SPOKEN = 0  # its source was said, and a person translated it
    REVERSED = 1  # its target was said, and a person translated it
    BACK_TRANSLATED = 2  # its target was said, and MT gave its source (Sennrich et al., 2016)
    SELF_TRAINED = 3  # its source was said, and MT gave its target


class Pair(NamedTuple):
    source: str
    target: str
    origin: Origin

    def reversed(self) -> Pair:
        return Pair(self.target, self.source, Origin(self.origin ^ 1))


def real_pairs(dialogs: Sequence[Dialog], direction: Direction) -> list[Pair]:
    """List the distinct parallel sentences in one direction, whichever way each was spoken.

    A turn stays whole if its translation has another number of sentences.
    """
    origins: dict[tuple[str, str], Origin] = {}
    for turn in (turn for dialog in dialogs for turn in dialog.turns):
        if not (turn.text and turn.translation):
            continue
        origin = Origin.SPOKEN if turn.lang == direction[0] else Origin.REVERSED
        texts = (turn.translation, turn.text) if origin else (turn.text, turn.translation)
        for key in sentence_pairs(*texts, *direction):
            origins[key] = min(origin, origins.get(key, origin))
    return [Pair(*key, origin) for key, origin in origins.items()]


def untranslated(dialogs: Sequence[Dialog], lang: str, seed: int) -> list[str]:
    """List the distinct sentences in `lang` that have no translation, in a random order."""
    turns = (turn for dialog in dialogs for turn in dialog.turns)
    texts = (turn.text for turn in turns if turn.lang == lang and not turn.translation)
    found = sorted({sentence for text in texts for sentence in sentences(text, lang)})
    random.Random(seed).shuffle(found)
    return found


def synthetic_pairs(translator: Translator, texts: list[str], direction: Direction) -> list[Pair]:
    """Pair each text with its best translation that passes the check's rules, if one does."""
    texts, pairs = sorted(texts, key=len), []
    for start in track(range(0, len(texts), BATCH), f"Translating the corpus's {direction[0]}"):
        batch = texts[start : start + BATCH]
        try:
            lists = translator.nbest(batch, *direction, BEAM)
        except UnsupportedLanguage:
            return []
        for text, found in zip(batch, lists, strict=True):
            passing = (h.text for h in found if not verify(text, h.text, *direction))
            if translation := next(passing, None):
                pairs.append(Pair(text, translation, Origin.SELF_TRAINED))
    return pairs
