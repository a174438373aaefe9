"""Number words as digits, and one spelling for each unit."""

from dragoman.meaning.lexicon import Lexicon


def with_digits(words: list[str], lexicon: Lexicon) -> list[str]:
    """Each well-formed run of number words as one numeral: "two three" stays two numerals.

    A run stays in words where its end may belong to what follows: "twenty five mg tablets".
    """
    result = []
    at = 0
    while at < len(words):
        if words[at] in lexicon.numbers:
            value, end = _number(words, at, lexicon.numbers, 10**12)
            ambiguous = end - at > 1 and lexicon.begins_with("attribute", words[end : end + 2])
            result += words[at:end] if ambiguous else [str(value)]
            at = end
        else:
            result.append(words[at])
            at += 1
    return result


def _number(words: list[str], at: int, numbers: dict[str, int], below: int) -> tuple[int, int]:
    """The longest number under `below` that starts at `at`, and where it ends."""

    def value_at(index: int) -> int:
        return numbers.get(words[index], 0) if index < len(words) else 0

    value, at = value_at(at), at + 1
    if 20 <= value < 100 and value % 10 == 0 and 0 < value_at(at) < 10:
        value, at = value + value_at(at), at + 1
    while (scale := value_at(at)) >= 100 and 0 < value < scale and value * scale < below:
        value, at = value * scale, at + 1
        if 0 < value_at(at) < 100:
            rest, end = _number(words, at, numbers, scale)
            # In "one hundred two hundred" the two starts a number of its own.
            if value_at(end) != scale:
                value, at = value + rest, end
    return value, at


def with_units(words: list[str], lexicon: Lexicon) -> list[str]:
    """Units are respelled only after a number: "for days" is not "for the day"."""
    return [
        lexicon.units.get(word, word) if before[-1:].isdigit() else word
        for before, word in zip(["", *words], words, strict=False)
    ]
