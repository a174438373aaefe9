"""The page's texts, of which each language has one file."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from dragoman.errors import file_error, unknown
from dragoman.files.text import read_json
from dragoman.languages import closest

BUILT_IN = Path(__file__).parent / "messages"
# The one text that is spoken, for languages that have no file. It is model-written.
WITHDRAWALS = BUILT_IN / "other" / "withdrawal.json"

_PLACEHOLDER = re.compile(r"\{\w+\}")


class Messages:
    """The built-in languages, and the operator's `files`, which are named like `es.json`."""

    def __init__(self, files: Sequence[str | Path] = ()) -> None:
        self._languages = {path.stem: _read(path) for path in sorted(BUILT_IN.glob("*.json"))}
        english = self._languages["en"]
        self._withdrawals = _read(WITHDRAWALS)
        self._withdrawals |= {lang: texts["withdrawal"] for lang, texts in self._languages.items()}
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
            if "withdrawal" in texts:
                self._withdrawals[lang] = texts["withdrawal"]
            elif "withdrawn" in texts and not closest(lang, self._withdrawals):
                self._withdrawals[lang] = texts["withdrawn"]  # the same, without the quotation

    def of(self, lang: str) -> dict[str, Any]:
        """Give a language's texts, or else the English ones, and which language they are in.

        `withdrawal` is that notice in the language itself, which more languages have.
        """
        found = closest(lang, self._languages) or "en"
        reply = {"lang": found, "messages": self._languages[found]}
        if spoken := closest(lang, self._withdrawals):
            reply["withdrawal"] = self._withdrawals[spoken]
        return reply


def _read(path: Path) -> dict[str, str]:
    match [value for _, value in read_json(path)]:
        case [dict(texts)] if all(isinstance(text, str) for text in texts.values()):
            return texts
    problem = f"this is not one JSON object of texts. Translate a copy of {BUILT_IN / 'en.json'}."
    raise file_error(path, None, problem)
