"""Finding, loading and running a wav2vec2 model."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

import numpy as np

from dragoman.arrays import Floats
from dragoman.data import Audio
from dragoman.extras import require
from dragoman.hub import fetch
from dragoman.speech.audio import resampled
from dragoman_plugins.onnx_running import loading, session

_SETTINGS = ["*.json"]
_NEEDS = (
    "Name a wav2vec2 CTC model without adapters, with config.json, preprocessor_config.json, "
    "vocab.json and model.safetensors."
)
_SHORTEST = 400  # samples that one frame spans


class AcousticModel:
    def __init__(self, model: str) -> None:
        for module in "onnxruntime", "onnx", "safetensors":
            require(module, "speech")
        from dragoman_plugins.recognizers.ctc_onnx import converted

        with loading(model, _NEEDS):
            config = _config(fetch(model, _SETTINGS, "speech"))
            folder = fetch(model, [*_SETTINGS, "model.safetensors"], "speech")
            inputs = _read(folder / "preprocessor_config.json")
            self._rate, self._standardise = inputs["sampling_rate"], inputs["do_normalize"]
            graph = converted(folder / "model.safetensors", config)
            self._session = session(graph)

    def log_probs(self, audio: Audio) -> Floats:
        """ln P(label | frame): [frames, labels]."""
        samples = resampled(audio, self._rate)
        samples = np.pad(samples, (0, max(_SHORTEST - len(samples), 0)))
        if self._standardise:
            samples = (samples - samples.mean()) / np.sqrt(samples.var() + 1e-7)
        return self._session.run(None, {"samples": samples[None, None]})[0][0].astype(np.float16)


def labels(model: str) -> list[str]:
    """What each output writes, in lower case: "" is the blank, and " " ends a word.

    A marker, such as `<unk>`, stays as it is. It is longer than a letter.
    """
    with loading(model, _NEEDS):
        folder = fetch(model, _SETTINGS, "speech")
        config = _config(folder)
        names = {n: name.lower() for name, n in _read(folder / "vocab.json").items()}
        names[config["pad_token_id"]] = ""
        found = [names.get(n, "<unk>").replace("|", " ") for n in range(config["vocab_size"])]
        if " " not in found:
            raise ValueError("it has no label for the gap between words")
        return found


def _config(folder: Path) -> dict[str, Any]:
    config = _read(folder / "config.json")
    adapted = config.get("add_adapter") or config.get("adapter_attn_dim")
    kind = [config.get(key) for key in ("model_type", "hidden_act", "feat_extract_activation")]
    if adapted or kind != ["wav2vec2", "gelu", "gelu"]:
        raise ValueError("it is of another architecture")
    return config


def _read(path: Path) -> dict[str, Any]:
    return json.loads(path.read_bytes())
