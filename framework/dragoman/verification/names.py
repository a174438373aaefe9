"""Compares the names, codes and addresses of two texts."""

from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache
from itertools import zip_longest
from typing import NamedTuple

import regex
from rapidfuzz import fuzz, process
from rapidfuzz.distance import Hamming, Prefix

from dragoman.languages.patterns import NUMBER, WORD, Strength
from dragoman.languages.scripts import romanised
from dragoman.verification.analysis import Analysis
from dragoman.verification.drugs import drugs
from dragoman.verification.mismatch import Mismatch, paired, substituted
from dragoman.verification.similarity import Encoder, support
from dragoman.verification.spelling import is_transcribed, spelling_key

MAX_JOINED_WORDS = 4  # words that a translation may write as one, as in "Uber XL" and "UberXL"
MIN_STEM, MAX_ENDING = 3, 3  # letters of a name that its inflected forms share, and that they add
MIN_LETTERS_TO_RESPELL, MIN_SPELLING_MATCH = 6, 75  # the second in percent
MIN_SUPPORT = 0.55  # the match of a name's tokens at which the encoder takes it as translated
_UNSPECIFIC = "idioms", "compounds", "before_name", "word", "name", "person", "negation"
_CAPITALISED = r"\p{Lu}\p{Ll}[\p{Ll}']*"
# Capitalised words inside a sentence, perhaps with short ones between them.
_TITLE = regex.compile(
    rf"(?<=[\w,] [\"„“«]?){_CAPITALISED}(?:(?: \p{{Ll}}{{1,4}}){{0,2}} {_CAPITALISED}){{1,7}}"
)


class Rank(IntEnum):
    """What it means that a word has no counterpart."""

    ACRONYM = 0  # little, since most are translated, as WHO is by OMS
    POSSIBLE = 1  # it may be what a sure name was changed into
    SURE = 2  # it is a name
    NEEDED = 3  # it is a name that a translation would show


class Name(NamedTuple):
    rank: Rank
    earliness: int
    text: str


def compare_names(
    source: Analysis, target: Analysis, encoder: Encoder | None
) -> Iterator[Mismatch]:
    """Compare addresses and codes, and names as far as both scripts show them.

    A name in place of another is a contradiction. One that only one text has is a doubt, since the
    other may translate it.
    """
    ours, theirs = (
        sorted(source.addresses - target.addresses),
        sorted(target.addresses - source.addresses),
    )
    yield from (Mismatch("name", a, b) for a, b in zip_longest(ours, theirs, fillvalue=""))
    missing, added = _unmatched(source, target, encoder), _unmatched(target, source, encoder)
    ours, theirs = (
        [name.text for name in side if name.rank >= Rank.POSSIBLE] for side in (missing, added)
    )
    if ours and theirs and max(name.rank for name in missing + added) >= Rank.SURE:
        yield from substituted("name", ours, theirs)
    else:
        yield from paired(
            "name", *([n.text for n in side if n.rank == Rank.NEEDED] for side in (missing, added))
        )
    if source.language.script == target.language.script:
        for a, b in zip(
            *([n.text for n in side if _is_acronym(n.text)] for side in (missing, added)),
            strict=False,
        ):
            if len(a) == len(b) and Hamming.distance(a, b) == 1:  # ECG and EEG
                yield Mismatch("name", a, b, doubt=True)


@lru_cache(maxsize=8192)
def names(text: Analysis) -> dict[int, bool]:
    """Map the position of each word that may be a name to whether it surely is one."""
    language, all_caps = text.language, text.text.isupper()
    titles = text.positions("before_name")
    places = {m.at[0] for m in text.of("name", Strength.REQUIRED)}
    listed = {at for m in text.mentions if m.section not in _UNSPECIFIC for at in m.at}
    found: dict[int, bool] = {}
    for at, word in text.words:
        before = at - 1 - (at - 2 in titles and text.tokens[at - 1].text == ".")
        capital = word.text[0].isupper() and not (all_caps or word.text.endswith("'"))
        initial = text.tokens[before].text in ".!?:¿¡-("
        is_stop_word = word.lower in language.stop_words
        if language.has_foreign_letter(word.text) or _is_code(word.text):
            found[at] = True
        elif at in titles:
            continue
        elif before in titles or (capital and found.get(before) and before - 1 in titles):
            if not is_stop_word and (capital or not (at in listed or language.knows(word.text))):
                found[at] = True
        elif at in places and (
            capital if language.capitals_mark_names else not language.has_capitals
        ):
            found[at] = True
        elif not capital or at in listed or (is_stop_word and (initial or word.text.istitle())):
            continue
        elif len(word.text) == 1:
            if not initial and _is_label(word.text, text):
                found[at] = True
        elif _is_acronym(word.text):
            found[at] = at in places
        elif language.is_proper_noun(word.text):
            found[at] = True
        elif not initial or language.lemma(word.text)[0].isupper():
            found[at] = False
    return found


def without_titles(a: str, b: str) -> tuple[str, str]:
    """Replace each title that both texts have, such as a film's, with one placeholder word.

    A title's own numbers and negations belong to neither language.
    """
    for title in sorted({found[0] for text in (a, b) for found in _TITLE.finditer(text)}):
        words = title.split()
        for part in (" ".join(words[start:]) for start in range(min(len(words) - 1, 3))):
            if part[0].isupper() and part.lower() in a.lower() and part.lower() in b.lower():
                anywhere = regex.compile(rf"(?<!\w){regex.escape(part)}(?!\w)", regex.IGNORECASE)
                if anywhere.search(a) and anywhere.search(b):
                    a, b = anywhere.sub("Xq", a), anywhere.sub("Xq", b)
                    break
    return a, b


def _unmatched(text: Analysis, other: Analysis, encoder: Encoder | None) -> list[Name]:
    """List a text's names that have no counterpart in the other, the surest first."""
    is_shown = text.language.has_capitals and other.language.has_capitals
    listed = {m.at[0]: m for m in text.of("name", Strength.REQUIRED)}
    same_sense = (m for s in ("name", "word") for m in text.of(s) if m.entry in other.senses)
    translated, of_drugs = {at for m in same_sense for at in m.at}, {at for _, at in drugs(text)}
    titles, found = text.positions("before_name"), set()
    for at, is_sure in names(text).items():
        word = text.tokens[at].text
        is_personal = word.istitle() and not titles.isdisjoint((at - 1, at - 2))
        is_label = _is_code(word) or (len(word) == 1 and word.isascii())
        is_exact = is_label or (is_personal and text.language.script == other.language.script)
        if at in of_drugs or not (is_shown or is_exact or at in listed):
            continue
        if _has_counterpart(at, text, other, is_exact):
            continue
        if not is_exact and at in translated:
            continue
        if (
            not is_exact
            and encoder
            and support(encoder, word, text.text, other.text) >= MIN_SUPPORT
        ):
            continue
        if is_exact or (at in listed and other.language.lists(*listed[at].entry)):
            rank = Rank.NEEDED if is_shown and is_sure else Rank.SURE
        else:
            rank = _rank(at, text, other, is_sure, encoder is not None)
        found.add(Name(rank, -at, text.quote(listed[at].at) if at in listed else word))
    return list({name.text: name for name in sorted(found, reverse=True)}.values())


def _rank(at: int, text: Analysis, other: Analysis, is_sure: bool, has_encoder: bool) -> Rank:
    """Rank a capitalised word that has no counterpart."""
    word, ours, theirs = text.tokens[at].text, text.language, other.language
    if _is_acronym(word):
        return Rank.ACRONYM
    # Dictionaries share their names, and not their common words.
    if not (
        is_sure
        or (theirs.capitals_mark_names and theirs.knows(word) and theirs.is_proper_noun(word))
    ):
        return Rank.POSSIBLE
    # A sentence's first capital says little, unless the word is a clause of its own.
    is_marked = text.tokens[at - 1].text not in ".!?:" or text.tokens[at + 1].text in ",.!?"
    is_marked = is_marked and ours.capitals_mark_names and theirs.has_capitals
    # Only an encoder can tell that a name which a dictionary has was not translated.
    return Rank.NEEDED if is_marked and (has_encoder or not ours.knows(word)) else Rank.SURE


def _has_counterpart(at: int, text: Analysis, other: Analysis, is_exact: bool) -> bool:
    """Tell whether the other text has a word: split, inflected or, unless `is_exact`, respelled."""
    word, spellings = text.tokens[at], _spellings(other)
    is_unit = NUMBER in text.tokens[at - 1].forms and 1 < len(word.text) <= 3
    if is_unit and (same := spellings.get(word.lower, set()) - {word.text.lower()}):
        return word.text in same  # mU is not MU
    if not _concatenations(text)[at].isdisjoint(_joined_words(other)):
        return True
    if _is_acronym(word.text) and _in_any_order(word.text) in _acronyms(other):
        return True
    if is_exact:
        return not _is_code(word.text) and any(_share_stem(word.lower, each) for each in spellings)
    key, keys = spelling_key(word.text), _keys(other)
    if any(_share_stem(key, each) or (len(key) > MIN_STEM + 1 and key in each) for each in keys):
        return True
    if len(word.text) < MIN_LETTERS_TO_RESPELL and text.language.script == other.language.script:
        return False
    is_near = process.extractOne(key, keys, scorer=fuzz.ratio, score_cutoff=MIN_SPELLING_MATCH)
    return bool(is_near) or is_transcribed(word.text, other)


def _share_stem(a: str, b: str) -> bool:
    """Tell whether two words differ only in their endings, as "Anna" and "Annie" do not."""
    stem = Prefix.similarity(a, b)
    shorter, longer = sorted((len(a), len(b)))
    return a == b or (
        stem >= max(MIN_STEM, shorter - (shorter > 3)) and longer - stem <= MAX_ENDING + (stem > 4)
    )


@lru_cache(maxsize=1024)
def _spellings(text: Analysis) -> dict[str, set[str]]:
    found: dict[str, set[str]] = {}
    for _, word in text.words:
        found.setdefault(word.lower, set()).add(word.text)
    return found


@lru_cache(maxsize=1024)
def _keys(text: Analysis) -> list[str]:
    long = (
        word.text for _, word in text.words if len(word.text) > MIN_STEM or word.text[0].isupper()
    )
    return sorted(
        {spelling_key(stem) for word in long for stem in text.language.stems(word)} - {""}
    )


@lru_cache(maxsize=1024)
def _acronyms(text: Analysis) -> set[str]:
    return {_in_any_order(word.text) for _, word in text.words if _is_acronym(word.text)}


def _in_any_order(acronym: str) -> str:
    """Sort an acronym's letters, since languages order its words differently: ARN is RNA."""
    letters = regex.sub(r"\d|s$", "", acronym)
    ordered = romanised(letters) if len(letters) < MIN_STEM else "".join(sorted(romanised(letters)))
    return ordered + regex.sub(r"\D", "", acronym)


@lru_cache(maxsize=1024)
def _concatenations(text: Analysis) -> dict[int, set[str]]:
    """Write each short n-gram as one word, and list it under each position that it covers."""
    kept = [(at, t.lower) for at, t in enumerate(text.tokens) if {WORD, NUMBER} & {*t.forms}]
    found: dict[int, set[str]] = {at: set() for at, _ in kept}
    for start in range(len(kept)):
        for end in range(start + 1, min(start + MAX_JOINED_WORDS, len(kept)) + 1):
            joined = "".join(word for _, word in kept[start:end]).replace("'", "")
            for at, _ in kept[start:end]:
                found[at].add(joined)
    return found


@lru_cache(maxsize=1024)
def _joined_words(text: Analysis) -> set[str]:
    return set().union(*_concatenations(text).values())


def _is_label(letter: str, text: Analysis) -> bool:
    """Return whether a capital is a label, as in "vitamin C", and not a word or an initial."""
    is_part = regex.search(
        rf"\b{letter}(?:[-']\p{{L}}|\. ?\p{{Lu}})|\p{{Lu}}\.{letter}\b", text.text
    )
    return letter != "I" and not is_part


def _is_acronym(word: str) -> bool:
    return bool(regex.match(r"\p{Lu}{2}", word))


def _is_code(word: str) -> bool:
    return any(map(str.isdigit, word)) or bool(regex.fullmatch(r"\p{Ll}\p{Lu}\w?", word))
