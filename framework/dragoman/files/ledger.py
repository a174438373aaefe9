"""Writes a run's outputs, and keeps their hashes so as never to overwrite an edited one."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from dragoman.files.outputs import (
    drafting,
    flush,
    make_private,
    make_private_folder,
    open_private,
    write_whole,
)
from dragoman.progress import tell

LEDGER = ".dragoman.json"  # the hashes of what runs have written here
MAX_VERSIONS = 50  # of one file, that the ledger remembers


def is_edited(path: Path) -> bool:
    """Whether `path` holds something that no run wrote."""
    written = _ledger(path.parent).get(path.name, [])
    return path.exists() and _digest(path.read_bytes()) not in written


def was_written(digest: str, folder: Path) -> bool:
    """Whether a run wrote a file with this SHA-256 into `folder`, under any name."""
    return any(digest in versions for versions in _ledger(folder).values())


def make_outputs_private(folder: Path) -> None:
    """Restrict the files that runs have written here, since 0.2.0 left their modes to the umask."""
    for name in [LEDGER, *_ledger(folder)]:
        if (folder / name).is_file():
            make_private(folder / name)


def write_output(path: Path, content: bytes) -> Path:
    """Write to `path` or, if a person has edited that, beside it. Return where it went."""
    with writing_outputs({path: content}) as [written]:
        return written


@contextmanager
def writing_outputs(files: Mapping[Path, bytes]) -> Iterator[list[Path]]:
    """Write several outputs to temporary files on entry, and rename them on a clean exit.

    So if the disk is too full for one of them, or for what the block writes, none is replaced.
    """
    with ExitStack() as drafts:
        paths = [_unedited(path) for path in files]
        for path, content in zip(paths, files.values(), strict=True):
            make_private_folder(path.parent)
            with open_private(draft := drafts.enter_context(drafting(path))) as file:
                file.write(content)
            flush(draft)  # some file systems report only now that they are full
            # Older hashes stay, so that a run that stops here is not taken for a person.
            ledger, present = _ledger(path.parent), [path.read_bytes()] if path.exists() else []
            versions = [*map(_digest, [content, *present]), *ledger.get(path.name, [])]
            ledger[path.name] = [*dict.fromkeys(versions)][:MAX_VERSIONS]
            write_whole(path.with_name(LEDGER), json.dumps(ledger).encode())
        yield paths
    for asked, path in zip(files, paths, strict=True):
        _remove_superseded(asked, path)
    for folder in {path.parent for path in paths}:
        make_outputs_private(folder)


def _remove_superseded(asked: Path, written: Path) -> None:
    """Delete an earlier run's NAME.new.EXT, which may hold text that the corpus has since lost."""
    for name in _ledger(asked.parent):
        other = asked.with_name(name)
        if other != written and name.replace(".new", "") == asked.name and not is_edited(other):
            other.unlink(missing_ok=True)


def _unedited(asked: Path) -> Path:
    path = asked
    while is_edited(path):
        path = path.with_suffix(f".new{path.suffix}")
    if path != asked:
        tell(f"{asked} has been edited, so it stays as it is. This run's is {path}.")
    return path


def _ledger(folder: Path) -> dict[str, list[str]]:
    """Read the hashes by file name. A damaged ledger is empty, so no file is overwritten."""
    try:
        ledger = json.loads((folder / LEDGER).read_bytes())
    except (FileNotFoundError, ValueError):
        return {}
    entries = ledger.items() if isinstance(ledger, dict) else ()
    return {n: v for n, v in entries if n and Path(n).name == n and isinstance(v, list)}


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
