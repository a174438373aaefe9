"""Writes number words as digits, and gives each unit one spelling."""

from dragoman.languages import Language
from dragoman.meaning.wordlists import WordLists


def with_digits(words: list[str], language: Language, lists: WordLists) -> list[str]:
    """Replace each well-formed run of number words with a numeral: "two three" is "2 3".

    A run stays in words where its end may belong to what follows: "twenty five mg tablets". So
    does an ordinal, an article, and a number whose words may part in another way, as "one hundred
    and two" and "two point five" may.
    """
    result = list(words)
    for number in reversed(language.numbers.find(words) if lists.has_lists else []):
        own, after = words[number.start : number.end], words[number.end : number.end + 2]
        is_plain = all(language.numbers.find([word]) for word in own) and number.digits.isdigit()
        is_other_word = own[0] in language.not_always_numbers or own[0] in language.articles
        ambiguous = len(own) > 1 and lists.begins_with("attribute", after)
        if is_plain and not (number.is_ordinal or (is_other_word and len(own) == 1) or ambiguous):
            result[number.start : number.end] = [number.digits]
    return result


def with_units(words: list[str], lists: WordLists) -> list[str]:
    """Normalise the units that follow a number, and only those: "for days" is not "for day"."""
    return [
        lists.units.get(word, word) if before[-1:].isdigit() else word
        for before, word in zip(["", *words], words, strict=False)
    ]
