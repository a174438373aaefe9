"""Compares the drugs that two texts name."""

from collections.abc import Iterable, Iterator
from functools import cache, lru_cache

import regex
from rapidfuzz.distance import Levenshtein

from dragoman.languages import Language
from dragoman.verification.analysis import Analysis
from dragoman.verification.mismatch import Mismatch, paired
from dragoman.verification.spelling import is_transcribed, spelling_key

MIN_LETTERS = 6
MIN_LETTERS_FOR_AN_EDIT = 7  # of a key, as in Turkish "penisilin"
_ENDS_LIKE_A_DRUG = regex.compile(r"\w{5,}(?:[aio]n|[aio]l|[io]d|[ai]m|at|ir|[ae]ks)(?<![st]ion)")


def compare_drugs(source: Analysis, target: Analysis) -> Iterator[Mismatch]:
    """Require a counterpart for a known drug. Of words that end like one, flag a swap."""
    missing = _without_counterpart(drugs(source), source, target)
    added = _without_counterpart(drugs(target), target, source)
    yield from paired("name", missing, added)
    ours, theirs = source.language, target.language
    are_alike = ours.has_dictionary and theirs.has_dictionary and ours.script == theirs.script
    if are_alike and not (missing and added):
        for a, b in zip(_candidates(source, target), _candidates(target, source), strict=False):
            is_native = ours.knows(a) and theirs.knows(b) and not ours.knows(b)
            if not is_native and (look_alike(a, b) or a in missing or b in added):
                yield Mismatch("name", a, b)


@lru_cache(maxsize=8192)
def drugs(text: Analysis) -> list[tuple[str, int]]:
    """Return the `spelling_key` and position of each drug that is listed, or has a listed stem."""
    listed = {m.at[0]: spelling_key(m.sense) for m in text.of("drug")}
    words = ((spelling_key(w.text), at) for at, w in text.words if _is_spelled_out(w.text))
    found = {at: key for key, at in words if _stems().fullmatch(key)} | listed
    return [(key, at) for at, key in sorted(found.items())]


def look_alike(a: str, b: str) -> bool:
    """Tell whether two names begin alike, as drugs that are mistaken for each other do."""
    return spelling_key(a)[:2] == spelling_key(b)[:2]


def may_be_drug(word: str) -> bool:
    key = spelling_key(word)
    return _is_spelled_out(word) and bool(
        _stems().fullmatch(key) or _ENDS_LIKE_A_DRUG.fullmatch(key)
    )


def _is_spelled_out(word: str) -> bool:
    """Tell whether a word is long, and in an alphabet whose romanisation shows a drug's stem."""
    return len(word) >= MIN_LETTERS and word.lower() != word.upper()


@cache
def _stems() -> regex.Pattern[str]:
    return regex.compile(Language.of("und").shared["drug_stems"], regex.VERBOSE)


def _candidates(text: Analysis, other: Analysis) -> list[str]:
    """Return the unlisted words that may be drugs, and have no counterpart."""
    listed = {at for m in text.mentions if m.section != "negation" for at in m.at}
    words = ((at, w.text) for at, w in text.words if at not in listed and may_be_drug(w.text))
    return _without_counterpart(((spelling_key(word), at) for at, word in words), text, other)


def _without_counterpart(
    found: Iterable[tuple[str, int]], text: Analysis, other: Analysis
) -> list[str]:
    """Return the drugs that begin no word of `other`. A prefix allows for endings and compounds."""
    if not (positions := dict(found)):
        return []
    theirs = {spelling_key(word.text) for _, word in other.words} | {k for k, _ in drugs(other)}

    def has_counterpart(key: str, word: str) -> bool:
        edits = int(len(key) >= MIN_LETTERS_FOR_AN_EDIT)
        if any(Levenshtein.distance(key, each[: len(key)]) <= edits for each in theirs):
            return True
        if any(key.startswith(each) and len(key) - len(each) <= 2 for each, _ in drugs(other)):
            return True
        return not other.language.has_capitals and is_transcribed(word, other)

    words = ((key, text.tokens[at].text) for key, at in positions.items())
    return [word for key, word in words if not has_counterpart(key, word)]
