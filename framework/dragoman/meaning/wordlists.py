"""Loads a language's word lists and rewriting rules for the meaning check."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from dragoman.languages.files import read_file


class WordLists:
    """Word lists and rewriting rules. Without data it is empty, and so equates nothing."""

    def __init__(self, data: dict[str, Any]) -> None:
        self.has_lists = bool(data)
        self.spellings = _to_usual_form(data.get("spellings", []))
        self.units = _to_usual_form(data.get("units", []))
        self.classes: defaultdict[str, frozenset[str]] = defaultdict(frozenset)
        for name, words in data.get("lists", {}).items():
            self.classes[name] = frozenset(words.split())
        self.classes["unit"] |= {*self.units, *self.units.values()}
        self.opposites = frozenset(
            frozenset(pair.split("/")) for pair in data.get("opposites", "").split()
        )
        self._sources: dict[str, str] = data.get("patterns", {})
        self._patterns = {name: self._compile(source) for name, source in self._sources.items()}
        self._rules = {
            stage: [(self._compile(old), new) for old, new in rules]
            for stage, rules in data.get("rules", {}).items()
        }

    def rewrite(self, stage: str, words: Iterable[str]) -> list[str]:
        """Apply each of a stage's rewriting rules in turn."""
        text = " ".join(words)
        for pattern, new in self._rules.get(stage, []):
            if pattern.search(text):
                text = " ".join(pattern.sub(new, text).split())
        return text.split()

    def begins_with(self, pattern: str, words: Iterable[str]) -> bool:
        """Return whether the language has a pattern of that name, and the words begin with it."""
        return pattern in self._patterns and bool(self._patterns[pattern].match(" ".join(words)))

    def _compile(self, pattern: str) -> re.Pattern[str]:
        """Compile a pattern that matches only whole tokens."""
        # A leading ^ stays in front, which spares the search every later position.
        start = "^" if pattern.startswith("^") else r"(?<!\S)"
        return re.compile(rf"{start}(?:{self._expand(pattern)})(?!\S)")

    def _expand(self, pattern: str) -> str:
        """Replace each `<name>` with the pattern of that name, or else any word of that list."""

        def named(found: re.Match[str]) -> str:
            if found[1] in self._sources:
                return f"(?:{self._expand(self._sources[found[1]])})"
            return f"(?:{'|'.join(map(re.escape, sorted(self.classes[found[1]])))})"

        return re.sub(r"<(\w+)>", named, pattern)


def _to_usual_form(rows: list[str]) -> dict[str, str]:
    """Map each variant to its usual form, from rows of "usual form = other forms"."""
    pairs = (row.split(" = ") for row in rows)
    return {form: usual for usual, forms in pairs for form in forms.split()}


@lru_cache(maxsize=64)
def wordlists(lang: str) -> WordLists:
    return WordLists(read_file("meaning", lang))
