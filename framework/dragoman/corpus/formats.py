"""Chooses a reader for a file or folder, runs it, and validates what it gives."""

import os
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from dragoman.corpus.records import NOT_DIALOGS
from dragoman.corpus.speaker_files import merge_speaker_files
from dragoman.corpus.validation import Items, validated, with_usual_spellings
from dragoman.data import Dialog, Utterance
from dragoman.errors import DragomanError, file_error
from dragoman.files.text import stem_of, suffix_of
from dragoman.registry import build, registry

_ABOUT = {"readme", "license", "licence"}  # files that describe a corpus
_HELD_OUT = {"dev", "valid", "validation", "test"}
_NO_CORPUS = {
    (".tbx",): "this is a glossary. Give it as glossary=FILE, with experiment=interpreter.",
    (".tmx", ".xlf", ".xliff", ".sdlxliff", ".mqxliff", ".mxliff"): (
        "this is a translation memory. Give it as memory=FILE, with experiment=interpreter."
    ),
    (".zip", ".tar", ".tgz", ".7z"): "this is an archive. Unpack it, and name what was in it.",
    (".pdf", ".doc", ".odt", ".rtf"): "documents of this kind are not read. Save it as plain text.",
    (".xls", ".ods", ".numbers"): "workbooks of this kind are not read. Save it as .xlsx or CSV.",
}


@dataclass
class CorpusFiles:
    """Reads files and folders. By default, each one's content or name chooses its reader."""

    reader: Any = None
    speaker_files: bool | None = None  # as in `merge_speaker_files`
    used: dict[str, None] = field(default_factory=dict)  # the readers' names, in order

    def read(self, path: Path, items: Items) -> list[Any]:
        """Read and validate a file or folder."""
        reader = self.reader or reader_for(path)
        if os.path.isdir(path) and not _recognises(type(reader), path):
            return self._from_folder(path, items)
        if reader is None:
            raise file_error(path, None, _why_unread(path))
        if not hasattr(reader, items):
            advice = NOT_DIALOGS if items == "dialogs" else ""
            problem = f"its reader gives no {items}. Choose another reader. {advice}"
            raise file_error(path, None, problem.rstrip())
        self.used[name := _name_of(reader)] = None
        return validated(getattr(reader, items)(path), items, f"{path} (reader={name})")

    def _from_folder(self, folder: Path, items: Items) -> list[Any]:
        """Read each file. An item's id is its file's name, and its own too if there are several."""
        paths = _files(folder, self.reader)
        names = [path.relative_to(folder).with_name(stem_of(path)).as_posix() for path in paths]
        if twice := [name for name, count in Counter(names).items() if count > 1]:
            raise file_error(folder, None, f"two files are named {twice[0]!r}. Keep one of them.")
        files = dict(zip(names, paths, strict=True))

        def read_all(items: Items) -> list[Any]:
            found = ((name, self.read(path, items)) for name, path in files.items())
            return [
                replace(x, id=f"{name}/{x.id}" if len(inside) > 1 else name)
                for name, inside in found
                for x in inside
            ]

        if items == "dialogs" or self._has_times(paths[0]):
            dialogs = read_all("dialogs")
            if merged := merge_speaker_files(folder, dialogs, self.speaker_files):
                return validated(merged if items == "dialogs" else _turns(merged), items, folder)
            if items == "dialogs":
                return with_usual_spellings(dialogs, items)
        return with_usual_spellings(read_all(items), items)

    def _has_times(self, path: Path) -> bool:
        with suppress(DragomanError):  # it may hold only utterances
            [dialog, *others] = self.read(path, "dialogs")
            return bool(dialog.times) and not others
        return False


def read_items(path: Path, items: Items, reader: Any = None) -> list[Any]:
    """Read and validate a file or folder, with the default settings."""
    return CorpusFiles(reader).read(path, items)


def _turns(dialogs: list[Dialog]) -> list[Utterance]:
    return [
        Utterance(f"{d.id}/{n}", t.text, None, t.translation, t.lang, d.id, speaker=t.speaker)
        for d in dialogs
        for n, t in enumerate(d.turns, 1)
    ]


def _why_unread(path: Path) -> str:
    if not os.path.isfile(path):
        return "there is no such file. Check the path."
    choices = ", ".join(f"reader={name}" for name in registry().plugins["reader"])
    known = (advice for suffixes, advice in _NO_CORPUS.items() if suffix_of(path) in suffixes)
    return next(known, f"its name does not tell its format. Add one of: {choices}.")


def read_named(reader: Any, root: Path | None, items: Items) -> dict[str, list[Any]]:
    """Read and validate the parts of a `NamedCorpus`. Only "train" must have items."""
    source = f"{root or 'the download'} (corpus={_name_of(reader)})"
    if not isinstance(parts := reader.parts(root), Mapping) or "train" not in parts:
        raise file_error(source, None, 'its reader must give a dict of parts, with a "train".')
    return {
        part: validated(found, items, f"{source}, {part}") if found or part == "train" else []
        for part, found in parts.items()
    }


def _name_of(reader: Any) -> str:
    plugins = registry().plugins["reader"].values()
    return next((p.name for p in plugins if p.cls is type(reader)), type(reader).__name__)


def reader_for(path: Path) -> Any:
    """Build the reader that recognises the path, or else has its suffix; None if there is none."""
    plugins = registry().plugins["reader"].values()
    recognised = (plugin.name for plugin in plugins if _recognises(plugin.cls, path))
    name = next(recognised, None) or (None if os.path.isdir(path) else _by_suffix(path))
    return build("reader", {"name": name}) if name else None


def _by_suffix(path: Path) -> str | None:
    plugins = registry().plugins["reader"].values()
    return next(
        (p.name for p in plugins if suffix_of(path) in getattr(p.cls, "suffixes", ())), None
    )


def _recognises(reader: Any, path: Path) -> bool:
    # Every reader is asked, and a broken one must fail only the runs that use it.
    with suppress(Exception):
        return hasattr(reader, "recognises") and bool(reader.recognises(path))
    return False


def _files(folder: Path, reader: Any) -> list[Path]:
    """List the files, at any depth, that are for the reader, or else for any one reader."""
    suffixes = getattr(reader, "suffixes", None)
    files = [
        path
        for path in sorted(folder.rglob("*"))
        # A spreadsheet keeps a lock file, ~$NAME, beside an open workbook.
        if not any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts)
        and stem_of(path).lower() not in _ABOUT
        and not os.path.isdir(path)
    ]
    paths = [p for p in files if (_by_suffix(p) if suffixes is None else suffix_of(p) in suffixes)]
    if suffixes and not paths:  # such as tables that were saved as .txt
        paths = [path for path in files if _recognises(type(reader), path)]
    if not paths:
        problem = "this folder has no file with a suffix that the reader knows. Name a file in it."
        raise file_error(folder, None, problem)
    # Files of two kinds may be two copies of one transcript, as recognisers write them.
    if suffixes is None and len({_by_suffix(path) for path in paths}) > 1:
        formats = sorted({f"reader={_reader_in_folder(path)}" for path in paths})
        if len(formats) > 1:
            problem = "this folder holds files of several formats."
            raise file_error(folder, None, f"{problem} Choose one, with {' or '.join(formats)}.")
    tops = {path.relative_to(folder).parts[0].lower().partition(".")[0] for path in paths}
    if "train" in tops and tops & _HELD_OUT:
        problem = "this folder holds both training and held-out data."
        raise file_error(folder, None, f"{problem} Give each as corpus.train, .dev or .test.")
    return paths


def _reader_in_folder(path: Path) -> str | None:
    """Name the reader that would take this file if it were chosen for the whole folder."""
    reader = reader_for(path)
    is_own = suffix_of(path) in getattr(reader, "suffixes", ())
    return _name_of(reader) if is_own else _by_suffix(path)
