"""Parallel text as Moses keeps it: train.en and train.de, line for line."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from html import unescape
from itertools import groupby
from pathlib import Path
from typing import Any, ClassVar

from dragoman.corpus import dialogs_from_records, not_dialogs, utterances_from_records
from dragoman.data import Dialog, Utterance
from dragoman.errors import file_error
from dragoman.files import read_lines, stem_of, suffix_of
from dragoman_plugins.readers.common.languages import is_language_code

_SIDES = {"src", "tgt", "trg", "source", "target"}
_ESCAPE = re.compile(r"&(?:amp|apos|quot|lt|gt|#91|#93|#124);")  # those of Moses's tokenizer


@dataclass
class Moses:
    """Line-aligned parallel text. Name the source file, as train.en; train.de lies beside it."""

    suffixes: ClassVar[tuple[str, ...]] = ()

    target: str | None = None  # the other file's suffix, where there are several

    @staticmethod
    def recognises(path: Path) -> bool:
        if not path.exists():  # perhaps the prefix, which is what Moses itself is given
            return len(_sides(path.parent, path.name)) > 1
        return _is_side(_side(path)) and len(_sides(path.parent, stem_of(path))) > 1

    def languages_of(self, path: Path) -> tuple[str | None, str | None]:
        if not path.is_file():  # reading it will say what is wrong
            return None, None
        source, target = _lang(path), _lang(self._other(path))
        return source, None if target == source else target  # as for en_US and en_GB

    def dialogs(self, path: Path) -> list[Dialog]:
        """Read dialogs, each ended by a line that is blank in both files."""
        groups = groupby(self._pairs(path), lambda pair: pair[1] is not None)
        dialogs = [list(pairs) for filled, pairs in groups if filled]
        if len(dialogs) < 2:
            problem = "no line is blank in both files, so this holds utterances, not dialogs."
            raise not_dialogs(path, problem)
        records = ((pairs[0][0], {"turns": [turn for _, turn in pairs]}) for pairs in dialogs)
        return dialogs_from_records(path, records)

    def utterances(self, path: Path) -> list[Utterance]:
        return utterances_from_records(path, (pair for pair in self._pairs(path) if pair[1]))

    def _pairs(self, path: Path) -> Iterator[tuple[int, dict[str, Any] | None]]:
        if not path.exists() and (sides := _sides(path.parent, path.name)):
            names = " or ".join(file.name for file in sides.values())
            raise file_error(path, None, f"name the file of the source language: {names}.")
        source = _lines(path)
        target = _lines(other := self._other(path))
        # Blank lines at the very end are an editor's.
        if any(source[len(target) :]) or any(target[len(source) :]):
            problem = f"it has {len(source):,} lines, and {other.name} has {len(target):,}."
            raise file_error(path, None, f"{problem} Align them line for line.")
        lang = _lang(path)
        for line, (text, translation) in enumerate(zip(source, target, strict=False), 1):
            pair = {"text": text, "translation": translation, "lang": lang}
            yield line, pair if text or translation else None

    def _other(self, path: Path) -> Path:
        sides = _sides(path.parent, stem_of(path), self.target)
        others = [file for side, file in sides.items() if side != _side(path)]
        if len(others) != 1:
            found = ", ".join(file.name for file in others) or "there is none"
            raise file_error(
                path,
                None,
                f"it needs one file of translations beside it ({found}). "
                "Give that file's suffix, with reader=moses reader.target=SUFFIX.",
            )
        return others[0]


def _lines(path: Path) -> list[str]:
    return [_ESCAPE.sub(lambda m: unescape(m[0]), line).strip() for _, line in read_lines(path)]


def _side(path: Path) -> str:
    return suffix_of(path).removeprefix(".")


def _lang(path: Path) -> str | None:
    return _side(path)[:2] if is_language_code(_side(path)) else None


def _is_side(suffix: str) -> bool:
    return suffix in _SIDES or is_language_code(suffix)


def _sides(folder: Path, stem: str, only: str | None = None) -> dict[str, Path]:
    files = {_side(file): file for file in sorted(folder.glob("*.*")) if stem_of(file) == stem}
    return {s: file for s, file in files.items() if (s == only.lower() if only else _is_side(s))}
