"""The model folder: `manifest.json`, and one folder of arrays that the manifest names."""

import hashlib
import json
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from dragoman.errors import DamagedModel, DragomanError, file_error
from dragoman.registry import plugins_in, registry
from dragoman.stored import Packer, undefined_tags, unpack

FORMAT = 1
MANIFEST = "manifest.json"


def check_place(folder: Path) -> None:
    """Refuse to put a model where something else is."""
    if folder.is_file() or (folder.exists() and any(folder.iterdir()) and not _is_model(folder)):
        raise file_error(folder, None, "this is not a Dragoman model. Move it, or change `out`.")


def _is_model(folder: Path) -> bool:
    return (folder / MANIFEST).is_file() and any(folder.glob("arrays-*"))


def save(model: object, config: Mapping[str, Any], folder: Path) -> None:
    """Write beside `folder`, and rename in: at every instant a whole model is there."""
    from filelock import FileLock

    check_place(folder)
    folder.parent.mkdir(parents=True, exist_ok=True)
    draft = folder.with_name(f".{folder.name}.draft")
    with FileLock(folder.with_name(f".{folder.name}.lock")):
        shutil.rmtree(draft, ignore_errors=True)  # left by a run that was killed
        try:
            arrays = _write(model, config, draft)
            if _is_model(folder):
                _replace(folder, draft, arrays)
            else:
                draft.replace(folder)
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def _write(model: object, config: Mapping[str, Any], draft: Path) -> str:
    packer = Packer(draft / "arrays")
    packer.folder.mkdir(parents=True)
    root = packer.pack(model)
    digest = hashlib.sha256()
    for path in sorted(packer.folder.iterdir()):
        with path.open("rb") as file:
            digest.update(path.name.encode() + hashlib.file_digest(file, "sha256").digest())
    arrays = packer.folder.rename(draft / f"arrays-{digest.hexdigest()[:12]}").name
    plugins = [{"kind": p.kind, "name": p.name, "origin": p.origin} for p in plugins_in(config)]
    manifest = {"format": FORMAT, "plugins": plugins, "arrays": arrays}
    (draft / MANIFEST).write_text(json.dumps(manifest | {"root": root, "objects": packer.objects}))
    return arrays


def _replace(folder: Path, draft: Path, arrays: str) -> None:
    """A folder cannot be swapped in one step, but the manifest can."""
    (folder / arrays).mkdir(exist_ok=True)
    for path in (draft / arrays).iterdir():
        path.replace(folder / arrays / path.name)
    (draft / MANIFEST).replace(folder / MANIFEST)
    for old in folder.glob("arrays-*"):
        if old.name != arrays:
            shutil.rmtree(old, ignore_errors=True)


def load(folder: Path) -> Any:
    if not (folder / MANIFEST).is_file():
        inside = folder / "model"
        hint = f"Did you mean {inside}?" if _is_model(inside) else "`dragoman run` makes one."
        raise file_error(folder, None, f"there is no model here. {hint}")
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if manifest["format"] > FORMAT:
            raise file_error(folder, None, "a newer Dragoman wrote this model. Upgrade to open it.")
        _check_plugins(manifest, folder)
        return unpack(manifest["root"], manifest["objects"], folder / Path(manifest["arrays"]).name)
    except (OSError, ValueError, LookupError, TypeError, EOFError) as error:
        problem = f"the model is damaged ({error!r}). Copy it again, or train it again."
        raise DamagedModel(f"{folder}: {problem}") from error


def _check_plugins(manifest: Mapping[str, Any], folder: Path) -> None:
    """Plugins that served only in training, such as most clusterers, need not be installed."""
    installed = registry()
    if not undefined_tags(manifest["objects"]):
        return
    missing = [
        f"{plugin['kind']} '{plugin['name']}' from {plugin['origin']}"
        for plugin in manifest["plugins"]
        if plugin["name"] not in installed.plugins.get(plugin["kind"], {})
    ]
    needs = ", ".join(missing or undefined_tags(manifest["objects"]))
    raise DragomanError(" ".join([f"{folder} needs {needs}. Install it.", *installed.problems]))
