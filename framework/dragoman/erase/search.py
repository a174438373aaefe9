"""Finds the files that name a person, or hold a sentence that only they said."""

import json
from collections.abc import Iterator
from contextlib import suppress
from html import unescape
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile, is_zipfile

import regex

from dragoman.corpus.erasing import Person

MIN_SENTENCE = 16  # characters; a shorter one may be part of anyone's
_JSON_ESCAPES = regex.compile(r"(?:\\u[0-9a-f]{4}|\\[nrt])+")


def files_with(person: Person, folder: Path) -> list[Path]:
    """Search a folder's text files, workbooks and models. Arrays hold no text to be read."""
    sentences = [each for each in person.sentences if len(each) >= MIN_SENTENCE]

    def holds(text: str) -> bool:
        return person.is_named(text) or any(sentence in text for sentence in sentences)

    files = (path for path in sorted(folder.rglob("*")) if path.is_file() and path.suffix != ".npy")
    return [path for path in files if any(map(holds, _texts(path)))]


def _texts(path: Path) -> Iterator[str]:
    with suppress(BadZipFile):
        if is_zipfile(path):
            with ZipFile(path) as archive:
                parts = (archive.read(name) for name in archive.namelist() if name.endswith(".xml"))
                yield from (_between_tags(part.decode(errors="replace")) for part in parts)
            return
    text = path.read_bytes().decode(errors="replace")
    with suppress(ValueError):
        yield "\n".join(_strings(json.loads(text)))
        return
    text = _JSON_ESCAPES.sub(lambda found: json.loads(f'"{found[0]}"'), text)
    yield unescape(text)


def _between_tags(xml: str) -> str:
    return unescape(regex.sub(r"<[^>]*>", "\n", xml))


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in [*value, *value.values()] if isinstance(value, dict) else value:
            yield from _strings(item)
