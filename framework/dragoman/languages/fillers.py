"""Finds the fillers, greetings and forms of address around what a sentence says."""

from functools import lru_cache

import regex

from dragoman.languages.language import Language

_NOTHING = "(?!)"


def is_filler(text: str, lang: str) -> bool:
    """Tell whether a text has only fillers, as "Um, okay." does."""
    return bool(_patterns(lang)["fillers"].fullmatch(text.strip()))


def is_phatic(text: str, lang: str) -> bool:
    """Tell whether a text has only fillers, greetings and forms of address."""
    return bool(_patterns(lang)["phatic"].fullmatch(text.strip()))


def split_phatic(sentence: str, lang: str) -> list[str]:
    """Split off the phatic words that a comma sets apart, at either end of a sentence.

    "Hello, do you smoke, sir?" gives "Hello,", "do you smoke?" and "sir". Without the comma they
    may be part of what is said, as in "Great pain".
    """
    patterns = _patterns(lang)
    if is_phatic(sentence, lang):
        return [sentence]
    opening = found[0] if (found := patterns["opening"].match(sentence)) else ""
    rest, closing = sentence[len(opening) :], ""
    if found := patterns["closing"].search(rest):
        rest, closing = rest[: found.start()] + found["stop"], found["address"]
    return [part.strip() for part in (opening, rest, closing) if part.strip()]


@lru_cache(maxsize=64)
def _patterns(lang: str) -> dict[str, regex.Pattern[str]]:
    language = Language.of(lang)
    filler, greeting, address, titled = (
        language.file.get(key, _NOTHING) for key in ("fillers", "greetings", "vocatives", "titles")
    )
    name = rf"(?:{titled})\.? \p{{L}}+"
    phatic = rf"(?:{filler}|{greeting}|{address}|{name})\b"
    gap = r"[\s,.!…]*+"
    patterns = {
        "fillers": rf"(?:(?:{filler})\b{gap}){{1,8}}",
        "phatic": rf"(?:{phatic}{gap}){{1,8}}",
        "opening": rf"(?:{phatic}{gap}){{1,8}}(?<=[,.!…] )",
        # In a statement a name may be an apposition: "This is my colleague, Mr Brown."
        "closing": rf", (?P<address>{address}|{name}(?= ?\?))(?P<stop> ?[.?!]?)$",
    }
    return {key: language.compile(pattern) for key, pattern in patterns.items()}
