"""The page's texts, of which each language has one file."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from dragoman.errors import file_error, unknown
from dragoman.files.text import read_json
from dragoman.languages import closest

BUILT_IN = Path(__file__).parent / "messages"

_PLACEHOLDER = re.compile(r"\{\w+\}")


class Messages:
    """The built-in languages, and the operator's `files`, which are named like `es.json`."""

    def __init__(self, files: Sequence[str | Path] = ()) -> None:
        self._languages = {path.stem: _read(path) for path in sorted(BUILT_IN.glob("*.json"))}
        english = self._languages["en"]
        for path in (Path(file).expanduser() for file in files):
            if not re.fullmatch(r"[a-z]{2,3}(-\w{2,8})*", lang := path.stem.lower()):
                raise file_error(path, None, "name it for its language, as in es.json.")
            for key, text in (texts := _read(path)).items():
                if key not in english:
                    raise file_error(path, None, str(unknown("message", key, english)))
                if set(_PLACEHOLDER.findall(text)) != set(_PLACEHOLDER.findall(english[key])):
                    problem = f"{key!r} needs the same words in braces as {english[key]!r}."
                    raise file_error(path, None, problem)
            self._languages[lang] = self._languages.get(lang, english) | texts

    def of(self, lang: str) -> dict[str, Any]:
        """Give a language's texts, or else the English ones, and which language they are in."""
        found = closest(lang, self._languages) or "en"
        return {"lang": found, "messages": self._languages[found]}


def _read(path: Path) -> dict[str, str]:
    match [value for _, value in read_json(path)]:
        case [dict(texts)] if all(isinstance(text, str) for text in texts.values()):
            return texts
    problem = f"this is not one JSON object of texts. Translate a copy of {BUILT_IN / 'en.json'}."
    raise file_error(path, None, problem)
