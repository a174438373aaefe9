"""Pretrained models: downloaded once, and converted once."""

import hashlib
import json
import re
import shutil
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from types import ModuleType

from filelock import FileLock

from dragoman.errors import DragomanError, gist
from dragoman.extras import require
from dragoman.fingerprints import fingerprint
from dragoman.progress import tell
from dragoman.user_cache import cache_dir

# A model's settings and its tokenizer's files. `converted` keeps them beside the weights.
_SETTINGS = ["*.json", "*.model", "*.spm", "*.txt"]


def fetch(model: str, patterns: Sequence[str], extra: str = "mt") -> Path:
    """A local folder as it is, or else the matching files of a model on huggingface.co."""
    if (local := Path(model).expanduser()).is_dir():
        return local
    # The hub's own cache cannot always tell, offline, a whole download from a part of one.
    receipt = _entry("downloads", model, " ".join(sorted(patterns)))
    with FileLock(f"{receipt}.lock"):
        try:
            folder, *files = map(Path, json.loads(receipt.read_bytes()))
            if folder.is_dir() and all(file.is_file() for file in files):
                return folder
        except (OSError, ValueError):
            pass  # no sound receipt, so download
        hub = require("huggingface_hub", extra)
        try:
            folder, wanted = _download(hub, model, list(patterns))
        except Exception as error:  # the hub raises its HTTP library's errors as well as its own
            raise DragomanError(
                f"The model '{model}' is not a folder, and cannot be downloaded ({gist(error)}). "
                "Check its name and your connection, or give a folder that holds the model."
            ) from error
        if wanted:  # or else ask again next time: the hub may have been out of reach
            paths = [folder, *(folder / name for name in wanted)]
            receipt.write_text(json.dumps([str(path) for path in paths]))
    return folder


def _download(hub: ModuleType, model: str, patterns: list[str]) -> tuple[Path, list[str]]:
    """Download the matching files of a model's main branch; give their folder and their names.

    Each is asked for by name, since a mirror of the hub may serve a branch and not its commit.
    """
    try:
        listed = hub.list_repo_files(model)
    except Exception:  # `snapshot_download` then finds an earlier download, or raises the cause
        listed = []
    wanted = [name for name in listed if any(fnmatchcase(name, pattern) for pattern in patterns)]
    for name in wanted:
        hub.hf_hub_download(model, name)
    folder = hub.snapshot_download(model, allow_patterns=patterns, local_files_only=bool(wanted))
    return Path(folder), wanted


def converted(model: str, extra: str = "mt") -> Path:
    """The folder of a Hugging Face model in CTranslate2's format, converted once, to int8.

    It holds the model's settings and tokenizer too, under `original/`. A folder that is already
    in CTranslate2's format is returned as it is.
    """
    local = Path(model).expanduser()
    if (local / "model.bin").is_file():
        return local
    folder = _entry("models", model, fingerprint(local) if local.is_dir() else "")
    if not folder.is_dir():
        with FileLock(f"{folder}.lock"):
            if not folder.is_dir():  # another run may have held the lock
                _convert(model, folder, extra)
    return folder


def _convert(model: str, folder: Path, extra: str) -> None:
    for module in "torch", "transformers":
        require(module, extra)
    converters = require("ctranslate2.converters", extra)
    source = fetch(model, [*_SETTINGS, "model*.safetensors"], extra)
    if not any(source.glob("*.safetensors")):
        source = fetch(model, [*_SETTINGS, "pytorch_model*.bin"], extra)
    tell(f"Converting {model} for CTranslate2. This is done once.")
    draft = folder.with_name(f"{folder.name}.draft")
    try:
        converters.TransformersConverter(str(source)).convert(
            str(draft), quantization="int8", force=True
        )
        (draft / "original").mkdir()
        for pattern in _SETTINGS:
            for file in source.glob(pattern):
                shutil.copyfile(file, draft / "original" / file.name)
        draft.rename(folder)
    except Exception as error:  # three libraries read the files, each with errors of its own
        raise DragomanError(
            f"The model '{model}' cannot be converted for CTranslate2 ({gist(error)}). "
            "Name a whole Hugging Face model, of a kind that CTranslate2 supports."
        ) from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _entry(shelf: str, model: str, variant: str) -> Path:
    """A place in the cache, with a name that a person can recognise."""
    digest = hashlib.sha256(f"{model}\0{variant}".encode()).hexdigest()[:16]
    name = re.sub(r"\W+", "-", model).strip("-")[-60:]
    return cache_dir() / shelf / f"{name}-{digest}"
