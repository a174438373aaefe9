"""Writes number words as digits, and gives each unit one spelling."""

from dragoman.meaning.wordlists import WordLists


def with_digits(words: list[str], lists: WordLists) -> list[str]:
    """Replace each well-formed run of number words with a numeral: "two three" is "2 3".

    A run stays in words where its end may belong to what follows: "twenty five mg tablets".
    """
    result = []
    at = 0
    while at < len(words):
        if words[at] in lists.numbers:
            value, end = _number(words, at, lists.numbers, 10**12)
            ambiguous = end - at > 1 and lists.begins_with("attribute", words[end : end + 2])
            result += words[at:end] if ambiguous else [str(value)]
            at = end
        else:
            result.append(words[at])
            at += 1
    return result


def _number(words: list[str], at: int, numbers: dict[str, int], below: int) -> tuple[int, int]:
    """Parse the longest number under `below` that starts at `at`. Return it and its end."""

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


def with_units(words: list[str], lists: WordLists) -> list[str]:
    """Normalise the units that follow a number, and only those: "for days" is not "for day"."""
    return [
        lists.units.get(word, word) if before[-1:].isdigit() else word
        for before, word in zip(["", *words], words, strict=False)
    ]
