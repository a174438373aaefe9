"""Downloading and converting pretrained models, once each.

A model is a local folder, or a name on huggingface.co: NAME, or NAME@REVISION with a branch, a tag
or a commit. A name without a commit stays at the commit that this machine first downloaded for it.
"""

import hashlib
import json
import re
import shutil
from collections.abc import Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from types import ModuleType

from filelock import FileLock

from dragoman.cache.folder import cache_dir
from dragoman.errors import DragomanError, gist
from dragoman.extras import require
from dragoman.files.fingerprints import fingerprint
from dragoman.files.outputs import drafting
from dragoman.progress import tell

__all__ = ["ModelNotFound", "cache_dir", "converted", "fetch", "fetch_weights", "pinned"]

# A model's settings and its tokenizer's files. `converted` keeps them beside the weights.
_SETTINGS = ["*.json", "*.model", "*.spm", "*.txt"]
_CONVERTERS = "ctranslate2", "transformers"
_COMMIT = re.compile("[0-9a-f]{40}")


class ModelNotFound(DragomanError):
    """The hub has no such model for this user. A fault that may pass is a plain `DragomanError`."""


def pinned(model: str) -> str:
    """Return NAME@COMMIT for a model that has been downloaded, or else `model`. No network."""
    if not (_commit(model) or Path(model).expanduser().is_dir()):
        with suppress(OSError, ValueError, DragomanError):
            if _commit(name := _entry("commits", model).read_text()):
                return name
    return model


def fetch(model: str, patterns: Sequence[str], extra: str = "mt") -> Path:
    """Download a model's matching files, and return their folder. A folder is used as it is."""
    if (local := Path(model).expanduser()).is_dir():
        return local
    name, key = model.partition("@")[0], " ".join(sorted(patterns))
    with FileLock(f"{_entry('downloads', name)}.lock"):
        folder, files = _recorded(pinned(model), key) or _download(model, patterns, extra)
        exact = f"{name}@{folder.name}"  # the hub's client names a folder after its commit
        # The client's own cache cannot always tell, offline, a whole download from a part of one.
        if files and not _recorded(exact, key):
            _entry("downloads", exact, key).write_text(json.dumps([folder, *files], default=str))
        if _commit(exact) and pinned(model) != exact:
            _entry("commits", model).parent.mkdir(exist_ok=True)
            _entry("commits", model).write_text(exact)
    return folder


def fetch_weights(model: str, extra: str = "mt") -> Path:
    """Download what transformers needs to load a model, and return its folder."""
    folder = fetch(model, [*_SETTINGS, "model*.safetensors"], extra)
    if any(folder.glob("*.safetensors")):
        return folder
    return fetch(model, [*_SETTINGS, "pytorch_model*.bin"], extra)


def _commit(model: str) -> str | None:
    revision = model.partition("@")[2]
    return revision if _COMMIT.fullmatch(revision) else None


def _recorded(model: str, key: str) -> tuple[Path, list[Path]] | None:
    """Return the folder and the files of an earlier download, if they are all still there."""
    with suppress(OSError, ValueError):
        folder, *files = map(Path, json.loads(_entry("downloads", model, key).read_bytes()))
        if all(file.is_file() for file in files):
            return folder, files
    return None


def _download(model: str, patterns: Sequence[str], extra: str) -> tuple[Path, list[Path]]:
    """Download the matching files of one commit, and return their folder and their paths.

    Offline, return what there is of an earlier download, with no paths, since it may be partial.
    """
    hub = require("huggingface_hub", extra)
    name, _, revision = model.partition("@")
    branch = "main" if _commit(model) else revision or "main"
    known = _commit(pinned(model)) or branch
    files: list[Path] | None = None
    cause: Exception | None = None
    # A mirror of the hub may serve a branch, and not the commit that the branch is at.
    for asked in dict.fromkeys([known, branch]):
        try:
            folder, files = _download_revision(hub, model, asked, patterns)
            if files or asked == _commit(model):
                return folder, files
        except DragomanError:
            raise
        except Exception as error:  # the hub raises its HTTP library's errors as well as its own
            cause = error
    if files is not None:  # the model has none of the files, which the caller can best explain
        return folder, files
    with suppress(Exception):
        options = {"revision": known, "allow_patterns": list(patterns), "local_files_only": True}
        return Path(hub.snapshot_download(name, **options)), []
    assert cause
    raise _explained(model, cause) from cause


def _explained(model: str, cause: Exception) -> DragomanError:
    """Tell a model that does not exist from a hub that cannot be reached, or that is failing.

    The hub answers 401 for a repository that it lacks, so as to reveal no private one. It answers
    403 for a gated one, as a mirror does for one that it does not carry. That answer is recorded,
    so that the same default is chosen offline.
    """
    # The hub's own reason, such as the terms that a gated model asks one to accept.
    reason = " ".join((getattr(cause, "server_message", None) or gist(cause)).split()).rstrip(".")
    status = getattr(getattr(cause, "response", None), "status_code", None)
    record = _entry("downloads", model, "not found")
    if status == 401 and "username or password" in reason:  # and not a token that has expired
        status, reason = 404, "the hub has no such model, or it is private"
    if status in (403, 404) or type(cause).__name__ in (
        "RepositoryNotFoundError",
        "GatedRepoError",
    ):
        record.write_text(reason, "utf-8")
    elif status is None and record.is_file():
        reason = record.read_text("utf-8")
    else:
        return DragomanError(_unavailable(model, reason, "your connection and try again"))
    return ModelNotFound(_unavailable(model, reason, "its name"))


def _unavailable(model: str, reason: str, to_check: str) -> str:
    return (
        f"The model '{model}' is not a folder, and cannot be downloaded ({reason}). "
        f"Check {to_check}, or give a folder that holds the model."
    )


def _download_revision(
    hub: ModuleType, model: str, revision: str, patterns: Sequence[str]
) -> tuple[Path, list[Path]]:
    """Download file by file, and check the commit that the hub says each is from."""
    name, commit = model.partition("@")[0], _commit(model)
    folder, files = _entry("downloads", name), []
    for file in hub.list_repo_files(name, revision=revision):
        if any(fnmatchcase(file, pattern) for pattern in patterns):
            files.append(Path(hub.hf_hub_download(name, file, revision=revision)))
            folder = files[-1].parents[file.count("/")]
            if folder.name != (commit := commit or folder.name):
                raise DragomanError(
                    f"The model '{name}' cannot be downloaded at commit {commit}: the hub serves "
                    f"{folder.name} instead. Use a hub that has that commit, give a folder that "
                    "holds the model, or name the revision that is served."
                )
    return folder, files


def converted(model: str, extra: str = "mt") -> Path:
    """Convert a Hugging Face model to CTranslate2's format, in int8, and return its folder.

    The folder holds the model's settings and tokenizer too, under `original/`. A folder that is
    already in CTranslate2's format is returned as it is.
    """
    local = Path(model).expanduser()
    if (local / "model.bin").is_file():
        return local
    if not _commit(pinned(model)):
        fetch(model, _SETTINGS, extra)  # which finds the commit
    model = pinned(model)
    # A converter's fault stays in what it wrote, so a newer one converts again.
    variant = [fingerprint(local) if local.is_dir() else "", *map(_version, _CONVERTERS)]
    folder = _entry("models", model, " ".join(variant))
    if not folder.is_dir():
        with FileLock(f"{folder}.lock"):
            if not folder.is_dir():  # another run may have held the lock
                _convert(model, folder, extra)
    return folder


def _version(package: str) -> str:
    """Give a package's version. Of transformers, which is updated often, only the major one."""
    with suppress(PackageNotFoundError):
        return version(package).split(".")[0] if package == "transformers" else version(package)
    return ""


def _convert(model: str, folder: Path, extra: str) -> None:
    for module in "torch", "transformers":
        require(module, extra)
    converters = require("ctranslate2.converters", extra)
    source = fetch_weights(model, extra)
    tell(f"Converting {model} for CTranslate2. This is done once.")
    try:
        with drafting(folder, locked=True) as draft:
            converters.TransformersConverter(str(source)).convert(str(draft), quantization="int8")
            (draft / "original").mkdir()
            for pattern in _SETTINGS:
                for file in source.glob(pattern):
                    shutil.copyfile(file, draft / "original" / file.name)
    except Exception as error:  # three libraries read the files, each with errors of its own
        raise DragomanError(
            f"The model '{model}' cannot be converted for CTranslate2 ({gist(error)}). "
            "Name a whole Hugging Face model, of a kind that CTranslate2 supports."
        ) from error


def _entry(subfolder: str, model: str, variant: str = "") -> Path:
    """Return a path in the cache, with a name that a person can recognise."""
    digest = hashlib.sha256(f"{model}\0{variant}".encode()).hexdigest()[:16]
    name = re.sub(r"\W+", "-", model.partition("@")[0]).strip("-")[-60:]
    return cache_dir() / subfolder / f"{name}-{digest}"
