"""Caching ONNX graphs, and loading them into ONNX Runtime."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from filelock import FileLock

from dragoman.files import drafting
from dragoman.hub import cache_dir


def cached(
    subfolder: str, version: int, write: Callable[[Path], None], weights: Path, *options: Any
) -> Path:
    """Return the file in the cache for these weights and options, calling `write` if it is new.

    Raise `version` with any change to the graph, or the old one will still be used.
    """
    # Hashing the weights themselves would slow every start.
    status = weights.stat()
    key = version, weights.resolve(), status.st_size, status.st_mtime_ns, *options
    target = cache_dir() / subfolder / f"{hashlib.sha256(repr(key).encode()).hexdigest()}.onnx"
    with FileLock(f"{target}.lock"):
        if not target.is_file():
            with drafting(target, locked=True) as draft:
                write(draft)
    return target


def session(graph: Path) -> Any:
    """Load a graph for inference on the CPU."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    # Without this, sums of 8-bit products overflow on x86 processors that lack VNNI.
    options.add_session_config_entry("session.x64quantprecision", "1")
    # Threads that spin while they wait waste the cores whenever those are shared.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
