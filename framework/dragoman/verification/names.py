"""Compares the names and codes of two texts."""

from __future__ import annotations

from collections.abc import Iterator

import regex

from dragoman.verification.analysis import Analysis
from dragoman.verification.drugs import drugs, skeleton
from dragoman.verification.mismatch import Mismatch, paired
from dragoman.verification.patterns import NUMBER, WORD
from dragoman.verification.wordlists import WordLists

MAX_PARTS = 4  # words that a translation may write as one, as in "Uber XL" and "UberXL"
_UNSPECIFIC = "idioms", "before_name", "word"
_CAPITALISED = r"\p{Lu}\p{Ll}[\p{Ll}']*"
_ADDRESS = regex.compile(r"(?:\b[\w.+-]{1,64}@|https?://|www\.)[\w./-]*\w")
# Capitalised words inside a sentence, perhaps with short ones between them.
_TITLE = regex.compile(
    rf"(?<=[\w,] [\"„“«]?){_CAPITALISED}(?:(?: \p{{Ll}}{{1,4}}){{0,2}} {_CAPITALISED}){{1,7}}"
)


def compare_names(source: Analysis, target: Analysis, strict: bool) -> Iterator[Mismatch]:
    """Without `strict`, names may be transcribed, so only one code for another counts."""
    unmatched = _unmatched_names if strict else _unmatched_codes
    lost, added = unmatched(source, target), unmatched(target, source)
    yield from paired("name", lost, added, strict)
    if strict and not (lost or added):
        yield from paired("name", _possible(source, target), _possible(target, source), False)
    ours, theirs = (set(_ADDRESS.findall(text.text.lower())) for text in (source, target))
    yield from paired("name", sorted(ours - theirs), sorted(theirs - ours), strict)


def names(text: Analysis, other: WordLists) -> list[int]:
    """The positions of the words that a translation into the other language must keep."""
    titles, common = text.positions("before_name"), text.positions("word")
    listed = {at for m in text.mentions if m.section not in _UNSPECIFIC for at in m.at}
    lists, shouted = text.lists, text.text.isupper()
    found: list[int] = []
    for at, word in text.words:
        before = at - 1 - (at - 2 in titles and text.tokens[at - 1].text == ".")
        capital = word.text[0].isupper() and not (shouted or word.text.endswith("'"))
        starts = text.tokens[before].text in ".!?:"
        plain = word.lower in lists.stop_words
        unlisted = at not in listed and (at not in common or len(word.text) == 1)
        if is_foreign(word.text, lists) or _is_code(word.text):
            is_name = True
        elif at in titles:
            is_name = False
        elif before in titles or (capital and before in found and before - 1 in titles):
            is_name = not plain and (capital or unlisted)
        elif not (capital and unlisted):
            is_name = False
        elif len(word.text) == 1:
            is_name = not starts and _is_label(word.text, text)
        elif word.text.isupper():
            is_name = not (plain and starts)
        else:
            # Dictionaries share their names, and not their common words.
            proper = not starts and other.knows(word.text) and lists.lemma(word.text) == word.text
            unknown = not lists.knows(word.text)
            is_name = lists.capitals_mark_names and not plain and (proper or unknown)
        if is_name:
            found.append(at)
    return found


def without_titles(a: str, b: str) -> tuple[str, str]:
    """Both texts, with one word for each title that they share, such as a film's.

    A title's own numbers and negations belong to neither language.
    """
    for title in {found[0] for text in (a, b) for found in _TITLE.finditer(text)}:
        words = title.split()
        for part in (" ".join(words[start:]) for start in range(min(len(words) - 1, 3))):
            anywhere = regex.compile(rf"(?<!\w){regex.escape(part)}(?!\w)", regex.IGNORECASE)
            if part[0].isupper() and anywhere.search(a) and anywhere.search(b):
                a, b = anywhere.sub("Nn", a), anywhere.sub("Nn", b)
                break
    return a, b


def is_foreign(word: str, lists: WordLists) -> bool:
    """Whether the word has a letter that the language does not use, such as ñ in English."""
    return any(letter.isalpha() and letter not in lists.alphabet for letter in word.lower()) and (
        not word.startswith("μ")
    )


def _possible(text: Analysis, other: Analysis) -> list[str]:
    """Words that a dictionary has as names, and that the other text lacks.

    At the start of a sentence, or in German, a capital says too little to require a counterpart.
    """
    marking = text.lists if text.lists.capitals_mark_names else other.lists
    listed = {at for m in text.mentions for at in m.at}
    return [
        word.text
        for at, word in text.words
        if word.text.istitle()
        and at not in listed
        and word.lower not in text.lists.stop_words
        and marking.knows(word.text)
        and marking.lemma(word.text) == word.text
        and not _holds(other, text, at)
    ]


def _unmatched_codes(text: Analysis, other: Analysis) -> list[str]:
    codes = (at for at, word in text.words if _is_code(word.text))
    return [text.tokens[at].text for at in codes if not _holds(other, text, at)]


def _unmatched_names(text: Analysis, other: Analysis) -> list[str]:
    found = [at for at in names(text, other.lists) if not _holds(other, text, at)]
    translatable = (m for m in text.of("name") if text.tokens[m.at[0]].text[0].isupper())
    senses: dict[int, set[str]] = {}
    for m in translatable:
        senses.setdefault(m.at[0], set()).add(m.sense)
    found += [
        at
        for at, named in senses.items()
        if text.lists.capitals_mark_names
        and not any(("name", sense) in other.senses for sense in named)
        and not _holds(other, text, at)
    ]
    known = {name for name, _ in drugs(text)}
    kept = (text.tokens[at] for at in sorted(set(found)))
    return list(dict.fromkeys(word.text for word in kept if skeleton(word.lower) not in known))


def _holds(other: Analysis, text: Analysis, at: int) -> bool:
    """Whether the other text has the word, if only split, in a compound or as an adjective."""
    word = text.tokens[at]
    is_unit = NUMBER in text.tokens[at - 1].forms and 1 < len(word.text) <= 3
    if is_unit and any(t.lower == word.lower and not t.text.islower() for t in other.tokens):
        return any(t.text == word.text for t in other.tokens)  # mU is not MU
    ours, theirs = _joined(text, at), _joined(other)
    if ours & theirs or {word.lower + "s", word.lower.removesuffix("s")} & theirs:
        return True
    stem = skeleton(word.lower)[:5]
    derived = (t for _, t in other.words if skeleton(t.lower)[:5] == stem)
    adjectives = (t for t in derived if t.text.islower() or _is_adjective(t.lower, word.lower))
    if len(stem) == 5 and any(other.lists.knows(t.text) for t in adjectives):
        return True
    return len(word.text) > 3 and any(
        len(rest := t.lower.removeprefix(word.lower)) in range(4, len(t.lower))
        and other.lists.knows(rest)
        for _, t in other.words
    )


def _is_adjective(a: str, b: str) -> bool:
    """Whether one word is the other's English adjective, as "Hawaiian" is."""
    short, long = sorted((a, b), key=len)
    return long.endswith("an") and long.removeprefix(short) in ("n", "an", "ian")


def _joined(text: Analysis, around: int | None = None) -> set[str]:
    """Every few neighbouring words written as one; with `around`, those that include that word."""
    kept = [(at, t.lower) for at, t in enumerate(text.tokens) if {WORD, NUMBER} & {*t.forms}]
    runs = (kept[n : n + size] for n in range(len(kept)) for size in range(1, MAX_PARTS + 1))
    return {
        "".join(word for _, word in run).replace("'", "")
        for run in runs
        if around is None or run[0][0] <= around <= run[-1][0]
    }


def _is_label(letter: str, text: Analysis) -> bool:
    """Whether a capital letter is like that of "vitamin C", and neither a word nor a prefix."""
    return letter != "I" and not regex.search(rf"\b{letter}[-']\p{{L}}", text.text)


def _is_code(word: str) -> bool:
    return any(map(str.isdigit, word)) or bool(regex.fullmatch(r"\p{Ll}\p{Lu}\w?", word))
