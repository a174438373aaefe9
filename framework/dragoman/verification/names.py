"""Compares the names and codes of two texts."""

from collections.abc import Iterator

import regex

from dragoman.verification.analysis import Analysis
from dragoman.verification.drugs import drugs, spelling_key
from dragoman.verification.mismatch import Mismatch, paired
from dragoman.verification.patterns import NUMBER, WORD, Strength
from dragoman.verification.wordlists import WordLists

MAX_JOINED_WORDS = 4  # words that a translation may write as one, as in "Uber XL" and "UberXL"
_UNSPECIFIC = "idioms", "before_name", "word"
_CAPITALISED = r"\p{Lu}\p{Ll}[\p{Ll}']*"
_ADDRESS = regex.compile(r"(?:\b[\w.+-]{1,64}@|https?://|www\.)[\w./-]*\w")
# Capitalised words inside a sentence, perhaps with short ones between them.
_TITLE = regex.compile(
    rf"(?<=[\w,] [\"„“«]?){_CAPITALISED}(?:(?: \p{{Ll}}{{1,4}}){{0,2}} {_CAPITALISED}){{1,7}}"
)


def compare_names(source: Analysis, target: Analysis, strict: bool) -> Iterator[Mismatch]:
    """Compare names. Without `strict` they may be transliterated, so only changed codes count."""
    unmatched = _unmatched_names if strict else _unmatched_codes
    missing, added = unmatched(source, target), unmatched(target, source)
    yield from paired("name", missing, added, strict)
    if strict and not (missing or added):
        yield from paired("name", _candidates(source, target), _candidates(target, source), False)
    ours, theirs = (set(_ADDRESS.findall(text.text.lower())) for text in (source, target))
    yield from paired("name", sorted(ours - theirs), sorted(theirs - ours), strict)


def names(text: Analysis, other: WordLists) -> list[int]:
    """Return the positions of the names that a translation into the other language must keep."""
    titles, common = text.positions("before_name"), text.positions("word")
    listed = {at for m in text.mentions if m.section not in _UNSPECIFIC for at in m.at}
    lists, all_caps = text.lists, text.text.isupper()
    positions: list[int] = []
    for at, word in text.words:
        before = at - 1 - (at - 2 in titles and text.tokens[at - 1].text == ".")
        capital = word.text[0].isupper() and not (all_caps or word.text.endswith("'"))
        initial = text.tokens[before].text in ".!?:"
        is_stop_word = word.lower in lists.stop_words
        unlisted = at not in listed and (at not in common or len(word.text) == 1)
        if has_foreign_letter(word.text, lists) or _is_code(word.text):
            is_name = True
        elif at in titles:
            is_name = False
        elif before in titles or (capital and before in positions and before - 1 in titles):
            is_name = not is_stop_word and (capital or unlisted)
        elif not (capital and unlisted):
            is_name = False
        elif len(word.text) == 1:
            is_name = not initial and _is_label(word.text, text)
        elif word.text.isupper():
            is_name = not (is_stop_word and initial)
        else:
            # Dictionaries share their names, and not their common words.
            proper = not initial and other.knows(word.text) and lists.lemma(word.text) == word.text
            unknown = not lists.knows(word.text)
            is_name = lists.capitals_mark_names and not is_stop_word and (proper or unknown)
        if is_name:
            positions.append(at)
    return positions


def without_titles(a: str, b: str) -> tuple[str, str]:
    """Replace each title that both texts have, such as a film's, with one placeholder word.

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


def has_foreign_letter(word: str, lists: WordLists) -> bool:
    """Return whether a word has a letter that the language lacks, such as ñ in English."""
    foreign = any(letter.isalpha() and letter not in lists.alphabet for letter in word.lower())
    return foreign and not word.startswith("μ")


def _candidates(text: Analysis, other: Analysis) -> list[str]:
    """Return the words that a dictionary has as names, and that the other text lacks.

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
        and not _contains(other, text, at)
    ]


def _unmatched_codes(text: Analysis, other: Analysis) -> list[str]:
    codes = (at for at, word in text.words if _is_code(word.text))
    return [text.tokens[at].text for at in codes if not _contains(other, text, at)]


def _unmatched_names(text: Analysis, other: Analysis) -> list[str]:
    found = [at for at in names(text, other.lists) if not _contains(other, text, at)]
    required = text.of("name", Strength.REQUIRED)
    translatable = (m for m in required if text.tokens[m.at[0]].text[0].isupper())
    senses: dict[int, set[str]] = {}
    for m in translatable:
        senses.setdefault(m.at[0], set()).add(m.sense)
    found += [
        at
        for at, named in senses.items()
        if text.lists.capitals_mark_names
        and not any(("name", sense) in other.senses for sense in named)
        and not _contains(other, text, at)
    ]
    known = {name for name, _ in drugs(text)}
    kept = (text.tokens[at] for at in sorted(set(found)))
    return list(dict.fromkeys(word.text for word in kept if spelling_key(word.lower) not in known))


def _contains(other: Analysis, text: Analysis, at: int) -> bool:
    """Return whether `other` has the word at `at`, even split, compounded or as an adjective."""
    word = text.tokens[at]
    is_unit = NUMBER in text.tokens[at - 1].forms and 1 < len(word.text) <= 3
    if is_unit and any(t.lower == word.lower and not t.text.islower() for t in other.tokens):
        return any(t.text == word.text for t in other.tokens)  # mU is not MU
    ours, theirs = _concatenations(text, at), _concatenations(other)
    if ours & theirs or {word.lower + "s", word.lower.removesuffix("s")} & theirs:
        return True
    stem = spelling_key(word.lower)[:5]
    derived = (t for _, t in other.words if spelling_key(t.lower)[:5] == stem)
    adjectives = (t for t in derived if t.text.islower() or _is_adjective(t.lower, word.lower))
    if len(stem) == 5 and any(other.lists.knows(t.text) for t in adjectives):
        return True
    return len(word.text) > 3 and any(
        len(rest := t.lower.removeprefix(word.lower)) in range(4, len(t.lower))
        and other.lists.knows(rest)
        for _, t in other.words
    )


def _is_adjective(a: str, b: str) -> bool:
    """Return whether one word is the other's English adjective, as "Hawaiian" is."""
    short, long = sorted((a, b), key=len)
    return long.endswith("an") and long.removeprefix(short) in ("n", "an", "ian")


def _concatenations(text: Analysis, around: int | None = None) -> set[str]:
    """Return each short n-gram written as one word; with `around`, those that cover that word."""
    kept = [(at, t.lower) for at, t in enumerate(text.tokens) if {WORD, NUMBER} & {*t.forms}]
    runs = (kept[n : n + size] for n in range(len(kept)) for size in range(1, MAX_JOINED_WORDS + 1))
    return {
        "".join(word for _, word in run).replace("'", "")
        for run in runs
        if around is None or run[0][0] <= around <= run[-1][0]
    }


def _is_label(letter: str, text: Analysis) -> bool:
    """Return whether a capital is a label, as in "vitamin C", and not a word or a prefix."""
    return letter != "I" and not regex.search(rf"\b{letter}[-']\p{{L}}", text.text)


def _is_code(word: str) -> bool:
    return any(map(str.isdigit, word)) or bool(regex.fullmatch(r"\p{Ll}\p{Lu}\w?", word))
