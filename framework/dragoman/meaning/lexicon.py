"""What is known of a language, from its file in `languages/`."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from importlib.resources import files
from typing import Any


class Lexicon:
    """Word lists and rewriting rules. Without data it is empty, and so equates nothing."""

    def __init__(self, data: dict[str, Any]) -> None:
        self.known = bool(data)
        self.spellings = _to_first(data.get("spellings", []))
        self.units = _to_first(data.get("units", []))
        self.numbers: dict[str, int] = data.get("numbers", {})
        self.lists: defaultdict[str, frozenset[str]] = defaultdict(frozenset)
        for name, words in data.get("lists", {}).items():
            self.lists[name] = frozenset(words.split())
        self.lists["unit"] |= {*self.units, *self.units.values()}
        self.opposites = frozenset(
            frozenset(pair.split("/")) for pair in data.get("opposites", "").split()
        )
        self._rules = {
            stage: [(self._compile(old), new) for old, new in rules]
            for stage, rules in data.get("rules", {}).items()
        }
        self._question = self._compile(data.get("question", "(?!)"))

    def rewrite(self, stage: str, words: Iterable[str]) -> list[str]:
        """The words after each rule of `stage` in turn."""
        text = " ".join(words)
        for pattern, new in self._rules.get(stage, []):
            if pattern.search(text):
                text = " ".join(pattern.sub(new, text).split())
        return text.split()

    def asks(self, words: Iterable[str]) -> bool:
        """Whether the words begin as only a question does."""
        return bool(self._question.match(" ".join(words)))

    def _compile(self, pattern: str) -> re.Pattern[str]:
        """A pattern of whole tokens, in which `<name>` is any word of that list."""
        pattern = re.sub(
            r"<(\w+)>",
            lambda found: f"(?:{'|'.join(map(re.escape, sorted(self.lists[found[1]])))})",
            pattern,
        )
        # A leading ^ stays in front, which spares the search every later position.
        start = "^" if pattern.startswith("^") else r"(?<!\S)"
        return re.compile(rf"{start}(?:{pattern})(?!\S)")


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
