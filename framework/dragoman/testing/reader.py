"""The conformance suite for readers."""

from __future__ import annotations

import gzip
import shutil
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from dragoman.data import Dialog, Turn, Utterance
from dragoman.errors import DragomanError
from dragoman.fingerprints import fingerprint
from dragoman.testing.checks import given, require
from dragoman.testing.suite import Suite


class ReaderSuite(Suite):
    kind = "reader"

    # For each method that the reader has: the path of a sample file or folder, or a file's text.
    dialogs: Path | str | None = None
    utterances: Path | str | None = None

    def outputs(self, plugin: Any, seed: int) -> Any:
        found = []
        for method in self._methods():
            with self._sample(method) as path:
                found.append(repr(getattr(plugin, method)(path)).replace(str(path.parent), ""))
        return found

    def test_gives_items(self) -> None:
        for method in self._methods():
            with self._sample(method) as path, given(f"the sample of {method}"):
                before = fingerprint(path)
                _check(getattr(self.plugin, method)(path), method)
                require(fingerprint(path) == before, "It changed its input. Only read it.")

    def test_suffixes(self) -> None:
        suffixes = getattr(self.plugin, "suffixes", ())
        require(
            isinstance(suffixes, tuple) and all(s[:1] == "." and s.islower() for s in suffixes),
            f'`suffixes` must be a tuple in lower case, such as (".txt",), not {suffixes!r}.',
        )

    def test_reads_gzipped_files(self) -> None:
        for method in self._methods():
            with self._sample(method) as path:
                if not path.is_file() or path.suffix == ".gz":
                    continue
                expected = getattr(self.plugin, method)(path)
                packed = path.with_name(f"{path.name}.gz")
                packed.write_bytes(gzip.compress(path.read_bytes()))
                path.unlink()
                with given("a gzipped file, as dragoman.files.read_lines reads"):
                    found = getattr(self.plugin, method)(packed)
                    require(found == expected, "It gives other items than for the plain file.")

    def test_bad_input_gets_a_clear_error(self) -> None:
        for method in self._methods():
            for case in "a missing file", "an empty file", "a binary file", "half a file":
                with self._sample(method) as path, given(case):
                    _spoil(path, case)
                    try:
                        found = getattr(self.plugin, method)(path)
                    except DragomanError as error:
                        problem = f"Its error must name the file: {error}. Use errors.file_error."
                        require(str(path.parent) in str(error), problem)
                    except Exception as error:
                        raise AssertionError(
                            f"It raised {error!r}, which users see as a traceback. Raise "
                            "dragoman.errors.file_error(path, line, what to do)."
                        ) from error
                    else:
                        _check(found, method)

    def _methods(self) -> list[str]:
        return [method for method in ("dialogs", "utterances") if hasattr(self.plugin, method)]

    @contextmanager
    def _sample(self, method: str) -> Iterator[Path]:
        """A copy to work on, with the files beside it that share its stem."""
        sample = getattr(self, method)
        require(sample, f"Set `{method}` in the test class to a sample's Path, or to its text.")
        with TemporaryDirectory() as temporary:
            if isinstance(sample, str):
                suffix = next(iter(getattr(self.plugin, "suffixes", ())), "")
                (path := Path(temporary, f"sample{suffix}")).write_text(sample, encoding="utf-8")
            elif sample.is_dir():
                shutil.copytree(sample, path := Path(temporary, sample.name))
            else:
                path = Path(temporary, sample.name)
                for file in sample.parent.iterdir():
                    if file.is_file() and file.stem == sample.stem:
                        shutil.copy(file, temporary)
            yield path


def _spoil(path: Path, case: str) -> None:
    for file in [file for file in path.rglob("*") if file.is_file()] if path.is_dir() else [path]:
        content = file.read_bytes()
        file.unlink()
        spoilt = {
            "an empty file": b"",
            "a binary file": bytes(range(256))[::-1],
            "half a file": content[: len(content) // 2],
        }
        if case in spoilt:
            file.write_bytes(spoilt[case])


def _check(items: Any, method: str) -> None:
    kind = Dialog if method == "dialogs" else Utterance
    require(
        isinstance(items, list) and all(isinstance(item, kind) for item in items),
        f"`{method}` must give a list of dragoman.{kind.__name__}.",
    )
    require(items, "It gave no items. Raise dragoman.errors.file_error, saying what is missing.")
    ids = Counter(item.id for item in items)
    require(
        all(isinstance(name, str) and count == 1 for name, count in ids.items()),
        f"Ids must be strings that differ, not {list(ids.elements())[:10]}. Number the items.",
    )
    if kind is Dialog:
        require(
            all(isinstance(d.turns, tuple) and {*map(type, d.turns)} == {Turn} for d in items),
            "A dialog's `turns` must be a tuple of one dragoman.Turn or more.",
        )
        items = [turn for dialog in items for turn in dialog.turns]
    require(all(isinstance(item.text, str) for item in items), "Every `text` must be a string.")
