"""Tells whether two languages spell the same name, in one script or in two."""

from functools import lru_cache
from itertools import pairwise

import regex
from rapidfuzz import fuzz, process

from dragoman.languages.scripts import romanised
from dragoman.verification.analysis import Analysis

MIN_SKELETON = 3  # consonants; fewer are found in any text
MIN_SKELETON_MATCH = 80  # percent
_EQUIVALENT_LETTERS = (
    ("ph", "f"), ("th", "t"), ("ts", "k"), ("y", "i"), ("c", "k"), ("z", "k"), ("x", "ks"),
)  # fmt: skip
_ONE_LETTER = regex.compile(r"(.)\1+")
# Consonants that transcriptions into another script do not keep apart.
_SOUND_CLASSES = str.maketrans("pfvdckqgjzxr", "bbbtsssssssl", "aeiouywh")


@lru_cache(maxsize=65536)
def spelling_key(word: str) -> str:
    """Return a key that is the same for "penicillin", "Penizillin" and "пенициллин"."""
    word = regex.sub(r"[^a-z\d]", "", romanised(word))
    for old, new in _EQUIVALENT_LETTERS:
        word = word.replace(old, new)
    return regex.sub(r"(?:e?s|[aeo])$", "", _ONE_LETTER.sub(r"\1", word))


@lru_cache(maxsize=65536)
def skeleton(text: str) -> str:
    """Return the classes of a text's consonants, as Soundex does."""
    letters = regex.sub(r"[^a-z]", "", romanised(text))
    return _ONE_LETTER.sub(r"\1", letters.translate(_SOUND_CLASSES))


def is_transcribed(word: str, other: Analysis) -> bool:
    """Tell whether a text in another language has something that sounds like the word."""
    sounds, theirs = skeleton(word), _skeletons(other)
    is_loose = len(sounds) > MIN_SKELETON and not other.language.has_capitals
    cutoff = MIN_SKELETON_MATCH if is_loose else 100
    if other.language.script in ("Hans", "Hant", "Jpan"):  # which show no word's ends
        whole = _ONE_LETTER.sub(r"\1", "".join(map(skeleton, (w.text for _, w in other.words))))
        return len(sounds) <= len(whole) and bool(
            fuzz.partial_ratio(sounds, whole, score_cutoff=cutoff)
        )
    return bool(process.extractOne(sounds, theirs, scorer=fuzz.ratio, score_cutoff=cutoff))


@lru_cache(maxsize=1024)
def _skeletons(text: Analysis) -> set[str]:
    """Give those of each word's stems, and of each two words, which may be parts of one."""
    words = [w.text for _, w in text.words if not (text.language.has_capitals and w.text.islower())]
    stems = {stem for word in words for stem in text.language.stems(word)}
    pairs = {a + b for a, b in pairwise(words)}
    return set(map(skeleton, stems | pairs))
