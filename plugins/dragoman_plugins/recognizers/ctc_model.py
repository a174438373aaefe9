"""Finding, loading and running a CTC model that transformers can export."""

from __future__ import annotations

import subprocess
import sys
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import scipy

from dragoman.arrays import Floats
from dragoman.data import Audio
from dragoman.extras import require
from dragoman.hub import fetch, fetch_weights
from dragoman.progress import tell
from dragoman.speech.audio import resampled
from dragoman_plugins.model_loading import loading, read_model_json
from dragoman_plugins.onnx_running import cached, session
from dragoman_plugins.recognizers import ctc_export
from dragoman_plugins.recognizers.ctc_labels import NEEDS, adapter_of

_VERSION = 2  # of the exported graph
_MIN_SAMPLES = 400  # samples that one frame spans


class AcousticModel:
    def __init__(self, model: str, lang: str) -> None:
        require("onnxruntime", "speech")
        with loading(model, NEEDS):
            adapter = adapter_of(model, lang)
            folder = fetch_weights(model, "speech")
            if adapter:
                fetch(model, [f"adapter.{adapter}.safetensors"], "speech")
            # A processor that is saved whole has its feature extractor's settings inside its own.
            inputs = read_model_json(folder / "processor_config.json").get("feature_extractor")
            inputs = inputs or read_model_json(folder / "preprocessor_config.json")
            if not inputs:
                raise ValueError("it has no preprocessor_config.json")
            self._rate, self._standardise = inputs["sampling_rate"], inputs.get("do_normalize")
            self._extract = None
            if inputs.get("feature_size", 1) > 1:  # it takes a spectrogram
                transformers = require("transformers", "speech")
                self._extract = transformers.AutoFeatureExtractor.from_pretrained(folder)
            files = [*folder.glob("model*.safetensors"), *folder.glob("pytorch_model*.bin")]
            if not files:
                raise ValueError("it has no weights")
            options = [read_model_json(folder / "config.json"), *filter(None, [adapter])]
            write = partial(_export, model, folder, adapter)
            self._session = session(cached("acoustic", _VERSION, write, min(files), *options))

    def log_probs(self, audio: Audio) -> Floats:
        """Return ln P(label | frame): [frames, labels]."""
        samples = resampled(audio, self._rate)
        samples = np.pad(samples, (0, max(_MIN_SAMPLES - len(samples), 0)))
        if self._extract:
            features = self._extract(samples, sampling_rate=self._rate, return_tensors="np")
            samples = np.asarray(features[self._extract.model_input_names[0]][0], np.float32)
        elif self._standardise:
            samples = (samples - samples.mean()) / np.sqrt(samples.var() + 1e-7)
        logits = self._session.run(None, {"samples": samples[None]})[0][0]
        return scipy.special.log_softmax(logits, axis=1).astype(np.float16)


def _export(model: str, folder: Path, adapter: str | None, file: Path) -> None:
    """Export in another process, since it takes gigabytes and reconfigures the root logger."""
    for module in "torch", "transformers", "onnxscript":
        if not find_spec(module):
            require(module, "speech")
    tell(f"Converting {model} for ONNX Runtime. This is done once.")
    command = [sys.executable, "-P", ctc_export.__file__, str(folder), str(file)]
    command += [adapter] if adapter else []
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if done.returncode < 0:
        raise RuntimeError("its conversion was killed, perhaps for lack of memory")
    if done.returncode:
        raise ValueError(done.stderr.strip().rpartition("\n")[2])
