"""Loading models into ONNX Runtime."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from dragoman.errors import DragomanError


def session(graph: Path) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    # Without this, sums of 8-bit products overflow on x86 processors that lack VNNI.
    options.add_session_config_entry("session.x64quantprecision", "1")
    # Threads that spin while they wait waste the cores whenever those are shared.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])


@contextmanager
def loading(model: str, advice: str) -> Iterator[None]:
    """Several libraries read a model's files, each with errors of its own."""
    try:
        yield
    except DragomanError:
        raise
    except Exception as error:
        gist = str(error).partition("\n")[0]
        raise DragomanError(
            f"The model '{model}' cannot be loaded ({type(error).__name__}: {gist}). {advice}"
        ) from error
