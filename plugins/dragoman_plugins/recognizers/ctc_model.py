"""Finding, loading and running a wav2vec2 model."""

from __future__ import annotations

import json
import subprocess
import sys
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import scipy

from dragoman.arrays import Floats
from dragoman.data import Audio
from dragoman.extras import require
from dragoman.hub import fetch
from dragoman.progress import tell
from dragoman.speech.audio import resampled
from dragoman_plugins.onnx_running import cached, loading, session
from dragoman_plugins.recognizers import ctc_export

_SETTINGS = ["*.json"]
_NEEDS = (
    "Name a wav2vec2 CTC model without adapters, with config.json, preprocessor_config.json, "
    "vocab.json and model.safetensors."
)
_VERSION = 2  # of the exported graph
_MIN_SAMPLES = 400  # samples that one frame spans


class AcousticModel:
    def __init__(self, model: str) -> None:
        require("onnxruntime", "speech")
        with loading(model, _NEEDS):
            config = _config(fetch(model, _SETTINGS, "speech"))
            folder = fetch(model, [*_SETTINGS, "model.safetensors"], "speech")
            inputs = _read(folder / "preprocessor_config.json")
            self._rate, self._standardise = inputs["sampling_rate"], inputs["do_normalize"]
            write, weights = partial(_export, model, folder), folder / "model.safetensors"
            self._session = session(cached("acoustic", _VERSION, write, weights, config))

    def log_probs(self, audio: Audio) -> Floats:
        """Return ln P(label | frame): [frames, labels]."""
        samples = resampled(audio, self._rate)
        samples = np.pad(samples, (0, max(_MIN_SAMPLES - len(samples), 0)))
        if self._standardise:
            samples = (samples - samples.mean()) / np.sqrt(samples.var() + 1e-7)
        logits = self._session.run(None, {"samples": samples[None]})[0][0]
        return scipy.special.log_softmax(logits, axis=1).astype(np.float16)


def _export(model: str, folder: Path, file: Path) -> None:
    """Export in another process, since it takes gigabytes and reconfigures the root logger."""
    for module in "torch", "transformers", "onnxscript":
        if not find_spec(module):
            require(module, "speech")
    tell(f"Converting {model} for ONNX Runtime. This is done once.")
    command = [sys.executable, "-P", ctc_export.__file__, str(folder), str(file)]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if done.returncode < 0:
        raise RuntimeError("its conversion was killed, perhaps for lack of memory")
    if done.returncode:
        raise ValueError(done.stderr.strip().rpartition("\n")[2])


def labels(model: str) -> list[str]:
    """Return each output's label, in lower case: "" is the blank, and " " ends a word.

    A marker, such as `<unk>`, stays as it is. It is longer than a letter.
    """
    with loading(model, _NEEDS):
        folder = fetch(model, _SETTINGS, "speech")
        config = _config(folder)
        names = {n: name.lower() for name, n in _read(folder / "vocab.json").items()}
        names[config["pad_token_id"]] = ""
        found = [names.get(n, "<unk>").replace("|", " ") for n in range(config["vocab_size"])]
        if " " not in found:
            raise ValueError("it has no label for the space between words")
        return found


def _config(folder: Path) -> dict[str, Any]:
    config = _read(folder / "config.json")
    adapted = config.get("add_adapter") or config.get("adapter_attn_dim")
    if adapted or config.get("model_type") != "wav2vec2":
        raise ValueError("it is of another architecture")
    return config


def _read(path: Path) -> dict[str, Any]:
    return json.loads(path.read_bytes())
