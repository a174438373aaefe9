"""Writes number words as digits, and gives each unit one spelling."""

from functools import lru_cache, partial
from itertools import groupby

from dragoman.languages import Language
from dragoman.meaning.wordlists import WordLists


def with_digits(words: list[str], language: Language, lists: WordLists) -> list[str]:
    """Replace each well-formed run of number words with a numeral: "two three" is "2 3".

    A run stays in words where its end may belong to what follows: "twenty five mg tablets". So
    does an ordinal, and an article. The rules deal with the words between runs, such as "point".
    """
    if not lists.has_lists:
        return words
    result, end = [], 0
    for is_number, group in groupby(words, partial(_is_cardinal, language)):
        run, start = list(group), end
        end += len(run)
        for number in reversed(language.numbers.find(run) if is_number else []):
            own, after = run[number.start : number.end], start + number.end
            if len(own) > 1:
                stays = lists.begins_with("attribute", words[after : after + 2])
            else:
                stays = own[0] in language.not_always_numbers | language.articles
            if not stays:
                run[number.start : number.end] = [number.digits]
        result += run
    return result


@lru_cache(maxsize=65536)
def _is_cardinal(language: Language, word: str) -> bool:
    return any(number.digits.isdigit() for number in language.numbers.find([word]))


def with_units(words: list[str], lists: WordLists) -> list[str]:
    """Normalise the units that follow a number, and only those: "for days" is not "for day"."""
    return [
        lists.units.get(word, word) if before[-1:].isdigit() else word
        for before, word in zip(["", *words], words, strict=False)
    ]
