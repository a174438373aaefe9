"""What is known of a language, from its file in `languages/`."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from importlib.resources import files
from itertools import product
from typing import Any


class Lexicon:
    """Word lists and rewriting rules. Without data it is empty, and so equates nothing."""

    def __init__(self, data: dict[str, Any]) -> None:
        self.known = bool(data)
        self.spellings = _to_first(data.get("spellings", []))
        self.units = _to_first(data.get("units", []))
        self.numbers: dict[str, int] = dict(data.get("numbers", {}))
        for tens, ones in product(data.get("numbers", {}).items(), repeat=2):
            if tens[1] in range(20, 100, 10) and 0 < ones[1] < 10:
                self.numbers[f"{tens[0]}-{ones[0]}"] = tens[1] + ones[1]
        self.lists: defaultdict[str, frozenset[str]] = defaultdict(frozenset)
        for name, words in data.get("lists", {}).items():
            self.lists[name] = frozenset(words.split())
        self.lists["unit"] |= {*self.units, *self.units.values()}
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
        """The words after each rule of `stage` in turn."""
        text = " ".join(words)
        for pattern, new in self._rules.get(stage, []):
            if pattern.search(text):
                text = " ".join(pattern.sub(new, text).split())
        return text.split()

    def begins_with(self, pattern: str, words: Iterable[str]) -> bool:
        """Whether the language has a pattern of that name, and the words begin with it."""
        return pattern in self._patterns and bool(self._patterns[pattern].match(" ".join(words)))

    def _compile(self, pattern: str) -> re.Pattern[str]:
        """A pattern of whole tokens."""
        # A leading ^ stays in front, which spares the search every later position.
        start = "^" if pattern.startswith("^") else r"(?<!\S)"
        return re.compile(rf"{start}(?:{self._expand(pattern)})(?!\S)")

    def _expand(self, pattern: str) -> str:
        """`<name>` becomes the pattern of that name, or else any word of that list."""

        def named(found: re.Match[str]) -> str:
            if found[1] in self._sources:
                return f"(?:{self._expand(self._sources[found[1]])})"
            return f"(?:{'|'.join(map(re.escape, sorted(self.lists[found[1]])))})"

        return re.sub(r"<(\w+)>", named, pattern)


def _to_first(rows: list[str]) -> dict[str, str]:
    """From rows of "usual form = other forms", each other form's usual one."""
    pairs = (row.split(" = ") for row in rows)
    return {form: usual for usual, forms in pairs for form in forms.split()}


@lru_cache(maxsize=64)
def lexicon(lang: str) -> Lexicon:
    for file in (files("dragoman.meaning") / "languages").iterdir():
        if file.name == f"{lang}.toml":
            return Lexicon(tomllib.loads(file.read_text(encoding="utf-8")))
    return Lexicon({})
