"""The conformance suite for readers."""

import gzip
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from dragoman.corpus.validation import validated
from dragoman.errors import DragomanError
from dragoman.files.fingerprints import fingerprint
from dragoman.testing.checks import given, skip_unless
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
                found.append(repr(_read(plugin, method, path)).replace(str(path.parent), ""))
        return found

    def test_gives_items(self) -> None:
        for method in self._methods():
            with self._sample(method) as path, given(f"the sample of {method}"):
                before = fingerprint(path)
                _read(self.plugin, method, path)
                assert fingerprint(path) == before, "It changed its input. Only read it."

    def test_suffixes(self) -> None:
        skip_unless(suffixes := getattr(self.plugin, "suffixes", ()), "it has no `suffixes`")
        assert isinstance(suffixes, tuple) and all(
            s[:1] == "." and s.islower() for s in suffixes
        ), f'`suffixes` must be a tuple in lower case, such as (".txt",), not {suffixes!r}.'

    def test_reads_gzipped_files(self) -> None:
        methods = [method for method in self._methods() if _is_plain_file(getattr(self, method))]
        skip_unless(methods, "its sample is a folder, or is gzipped already")
        for method in methods:
            with self._sample(method) as path:
                expected = _read(self.plugin, method, path)
                packed = path.with_name(f"{path.name}.gz")
                packed.write_bytes(gzip.compress(path.read_bytes()))
                path.unlink()
                with given("a gzipped file, as dragoman.files.read_lines reads"):
                    found = _read(self.plugin, method, packed)
                    assert found == expected, "It gives other items than for the plain file."

    def test_bad_input_gets_a_clear_error(self) -> None:
        for method in self._methods():
            for case in "a missing file", "an empty file", "a binary file", "half a file":
                with self._sample(method) as path, given(case):
                    _damage(path, case)
                    try:
                        _read(self.plugin, method, path)
                    except DragomanError as error:
                        problem = f"Its error must name the file: {error}. Use errors.file_error."
                        assert str(path.parent) in str(error), problem
                    except Exception as error:
                        raise AssertionError(
                            f"It raised {error!r}, which users see as a traceback. Raise "
                            "dragoman.errors.file_error(path, line, what to do)."
                        ) from error

    def _methods(self) -> list[str]:
        return [method for method in ("dialogs", "utterances") if hasattr(self.plugin, method)]

    @contextmanager
    def _sample(self, method: str) -> Iterator[Path]:
        """Yield a temporary copy of the sample, with the files beside it that share its stem."""
        sample = getattr(self, method)
        assert sample, f"Set `{method}` in the test class to a sample's Path, or to its text."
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


def _read(plugin: Any, method: Any, path: Path) -> list[Any]:
    return validated(getattr(plugin, method)(path), method, path)


def _is_plain_file(sample: Path | str | None) -> bool:
    return not (isinstance(sample, Path) and (sample.is_dir() or sample.suffix == ".gz"))


def _damage(path: Path, case: str) -> None:
    for file in [file for file in path.rglob("*") if file.is_file()] if path.is_dir() else [path]:
        content = file.read_bytes()
        file.unlink()
        if case != "a missing file":
            half, binary = content[: len(content) // 2], bytes(range(256))[::-1]
            file.write_bytes({"half a file": half, "a binary file": binary}.get(case, b""))
