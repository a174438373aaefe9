"""Saves and loads a model's folder: `manifest.json`, and the folder of arrays that it names."""

import errno
import hashlib
import json
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from dragoman.errors import DamagedModel, DragomanError, file_error, gist
from dragoman.files.fingerprints import fingerprint
from dragoman.files.outputs import PRIVATE_FILE, drafting, make_private, make_private_folder
from dragoman.registry import plugins_in, registry
from dragoman.stored.packing import NUMPY_LOAD_LOCK, Packer, Record, UnknownTag, unpack

Upgrade: TypeAlias = Callable[[int, list[Record]], None]  # from the format of this number

FORMAT = 9
MANIFEST = "manifest.json"
_MISSING = errno.ENOENT, errno.ENOTDIR, errno.EISDIR


def check_place(folder: Path) -> None:
    """Refuse to put a model where something else is."""
    if folder.is_file() or (folder.exists() and any(folder.iterdir()) and not _is_model(folder)):
        raise file_error(folder, None, "this is not a Dragoman model. Move it, or change `out`.")


def _is_model(folder: Path) -> bool:
    return (folder / MANIFEST).is_file() and any(folder.glob("arrays-*"))


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Hold the model's lock, so as to read, change and save it as one step. It is reentrant."""
    from filelock import FileLock

    folder = folder.resolve()
    make_private_folder(folder.parent)
    make_private(lock := folder.with_name(f".{folder.name}.lock"))  # if 0.2.0 made it
    with FileLock(lock, mode=PRIVATE_FILE, is_singleton=True):
        yield


def save(model: object, config: Mapping[str, Any], folder: Path) -> None:
    """Store a model. The arrays move in before the manifest, so a whole model is always there."""
    check_place(folder)
    with locked(folder):
        _remove_old_arrays(folder)  # first too, since what a killed run left may fill the disk
        try:
            with drafting(folder, locked=True) as draft:
                _write(model, config, draft)
                if _is_model(folder):
                    make_private(folder)  # 0.2.0 left its modes to the umask
        finally:
            _remove_old_arrays(folder)


def _remove_old_arrays(folder: Path) -> None:
    """Remove the folders of arrays that the manifest does not name."""
    if len(present := set(folder.glob("arrays-*"))) < 2:
        return
    with suppress(OSError, ValueError, LookupError, TypeError):  # no sound manifest to go by
        present.remove(folder / json.loads((folder / MANIFEST).read_bytes())["arrays"])
        for arrays in present:
            shutil.rmtree(arrays, ignore_errors=True)


def _write(model: object, config: Mapping[str, Any], draft: Path) -> None:
    make_private_folder(arrays := draft / "arrays")
    packed = _pack(model, arrays)
    arrays = arrays.rename(draft / _name_for(arrays))
    plugins = [{"kind": p.kind, "name": p.name, "origin": p.origin} for p in plugins_in(config)]
    manifest = {"format": FORMAT, "plugins": plugins, "arrays": arrays.name}
    (draft / MANIFEST).write_text(json.dumps(manifest | packed))
    make_private(draft)


def _pack(model: object, arrays: Path) -> dict[str, Any]:
    """Pack a model, and check that the disk took all of its arrays.

    On a full disk `np.save` loses the cause, and says nothing if only its last buffer fails.
    """
    cut_short = OSError(errno.ENOSPC, "A file was cut short, so the disk seems to be full")
    packer = Packer(lambda name, array: np.save(arrays / name, array, allow_pickle=False))
    try:
        root = packer.pack(model)
    except OSError as error:
        if error.errno:
            raise
        raise cut_short from error
    try:
        with NUMPY_LOAD_LOCK:
            for path in arrays.iterdir():
                np.load(path, mmap_mode="r")  # which checks the file's length against its header
    except (ValueError, EOFError) as error:
        raise cut_short from error
    return {"root": root, "objects": packer.objects}


def _name_for(arrays: Path) -> str:
    return "arrays-" + fingerprint(arrays, "[0-9]*.npy")[:12]


def load(folder: Path) -> Any:
    return read(folder)[0]


def read(folder: Path, verify: bool = False, upgrade: Upgrade | None = None) -> tuple[Any, str]:
    """Load a model, and an id that changes with it.

    With `verify`, every byte of the arrays is checked, and they are read into memory. A process
    that has mapped a file crashes if that is written over, as by `cp`. `upgrade` is called for an
    earlier format.
    """
    if not (folder / MANIFEST).is_file():
        inside = folder / "model"
        hint = f"Did you mean {inside}?" if _is_model(inside) else "`dragoman run` makes one."
        raise file_error(folder, None, f"there is no model here. {hint}")
    while True:
        before = stamp(folder / MANIFEST)
        try:
            return _read(folder, verify, upgrade)
        except DamagedModel:
            # Otherwise a save took the arrays from under us, and a new model is there.
            if stamp(folder / MANIFEST) == before:
                raise


def stamp(path: Path) -> tuple[int, ...] | None:
    """Return a value that changes when a file is written or replaced; None if there is no file."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_ctime_ns, status.st_mtime_ns


def _read(folder: Path, verify: bool, upgrade: Upgrade | None) -> tuple[Any, str]:
    registry()  # which imports the plugins, and so defines their stored classes
    try:
        manifest = json.loads(content := (folder / MANIFEST).read_bytes())
        if (version := manifest["format"]) > FORMAT:
            raise file_error(folder, None, "a newer Dragoman wrote this model. Upgrade to open it.")
        to_today = partial(upgrade, version) if upgrade and version < FORMAT else None
        arrays = folder / Path(manifest["arrays"]).name
        stamps = [*map(stamp, sorted(arrays.iterdir()))] if verify else []
        if verify and _name_for(arrays) != arrays.name:
            raise ValueError("its arrays are not those that were saved")
        # Copy-on-write, because numba would compile every kernel again for read-only arrays.
        load_array = partial(np.load, mmap_mode=None if verify else "c")
        root, objects = manifest["root"], manifest["objects"]
        model = unpack(root, objects, lambda name: load_array(arrays / name), to_today)
        if verify and stamps != [*map(stamp, sorted(arrays.iterdir()))]:
            raise ValueError("its arrays changed while they were read")
    except UnknownTag as tag:
        raise _not_installed(str(tag), manifest["plugins"], folder) from None
    except (OSError, ValueError, LookupError, TypeError, AttributeError, EOFError) as error:
        if isinstance(error, OSError) and error.errno not in _MISSING:
            # Such as no permission, or too many open files. No run may replace it for that.
            raise file_error(folder, None, f"it cannot be read ({error.strerror}).") from error
        cause = f"{type(error).__name__}: {gist(error)}"
        problem = f"the model is damaged ({cause}). Copy it again, or train it again."
        raise DamagedModel(f"{folder}: {problem}") from error
    return model, hashlib.sha256(content).hexdigest()[:12]


def _not_installed(tag: str, plugins: list[dict[str, str]], folder: Path) -> DragomanError:
    """Word the error for a model whose class is missing. A plugin that only trained it may be."""
    installed = registry()
    missing = [
        f"{plugin['kind']} '{plugin['name']}' from {plugin['origin']}"
        for plugin in plugins
        if plugin["name"] not in installed.plugins.get(plugin["kind"], {})
    ]
    needs = ", ".join(missing) or tag
    return DragomanError(" ".join([f"{folder} needs {needs}. Install it.", *installed.problems]))
