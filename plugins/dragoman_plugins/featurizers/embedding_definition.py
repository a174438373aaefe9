"""What a sentence-transformers model does around its encoder, read from the model's own files."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import scipy

from dragoman.arrays import Floats, unit_rows
from dragoman.errors import DragomanError
from dragoman.hub import fetch
from dragoman.stored import Stored
from dragoman_plugins.model_loading import read_model_json

# Each mode's flag in files from before the key `pooling_mode`, in the order of their vectors.
_FLAGS = {
    "cls": "pooling_mode_cls_token",
    "max": "pooling_mode_max_tokens",
    "mean": "pooling_mode_mean_tokens",
    "mean_sqrt_len_tokens": "pooling_mode_mean_sqrt_len_tokens",
    "weightedmean": "pooling_mode_weightedmean_tokens",
    "lasttoken": "pooling_mode_lasttoken",
}
# From states [texts, t, d] and the tokens' positions [t], which count from 1.
_POOLINGS: dict[str, Callable[[Floats, Floats], Floats]] = {
    "cls": lambda states, _: states[:, 0],
    "max": lambda states, _: states.max(axis=1),
    "mean": lambda states, _: states.mean(axis=1),
    "mean_sqrt_len_tokens": lambda states, at: states.sum(axis=1) / np.sqrt(len(at)),
    "weightedmean": lambda states, at: np.average(states, axis=1, weights=at),
    "lasttoken": lambda states, _: states[:, -1],
}
_LAYER_KINDS = {"Dense", "LayerNorm", "Normalize"}
_ACTIVATIONS: dict[str, Callable[[Floats], Floats]] = {
    "Identity": lambda x: x,
    "Tanh": np.tanh,
    "ReLU": lambda x: np.maximum(x, 0),
    "GELU": lambda x: x * scipy.special.ndtr(x),
    "Sigmoid": lambda x: scipy.special.expit(x),
}
# Settings that are supported only at these values, or empty.
_FIXED = {
    "model_type": "SentenceTransformer",
    "transformer_task": "feature-extraction",
    "module_input_name": "sentence_embedding",
    "module_output_name": "sentence_embedding",
    "truncation_side": "right",
    **dict.fromkeys(["processing_kwargs", "tokenizer_name_or_path", "model_args", "config_args"]),
}
_TEXT_STATES = {"method": "forward", "method_output_name": "last_hidden_state"}


@dataclass
class Layer(Stored, tag="embedding.layer"):
    """A module after the pooling: Dense, LayerNorm or Normalize. `weights` have torch's names."""

    kind: str
    weights: dict[str, Floats] = field(default_factory=dict)
    activation: str = "Identity"
    residual: bool = False

    def __call__(self, x: Floats) -> Floats:
        weights = self.weights
        if self.kind == "Normalize":
            return unit_rows(x)
        if self.kind == "LayerNorm":
            x = (x - x.mean(axis=1, keepdims=True)) / np.sqrt(x.var(axis=1, keepdims=True) + 1e-5)
            return x * weights["norm.weight"] + weights["norm.bias"]
        linear = x @ weights["linear.weight"].T + weights.get("linear.bias", 0)
        y = _ACTIVATIONS[self.activation](linear)
        if not self.residual:
            return y
        return y + (x @ weights["residual.weight"].T if "residual.weight" in weights else x)


@dataclass
class Definition(Stored, tag="embedding.definition"):
    """A model's prompt, pooling and later modules, stored so that all texts are embedded alike."""

    pooling: list[str]
    pools_prompt: bool = True
    layers: list[Layer] = field(default_factory=list)
    dimensions: int | None = None  # the rest of a vector is dropped
    prompt: str = ""
    lower_case: bool = False
    max_tokens: int | None = None
    folder: str = ""  # the encoder's, within the model's

    def vectors(self, states: Floats, prompt_tokens: int) -> Floats:
        """Pool tokens' states [texts, t, d] into unit rows. The prompt's tokens come first."""
        length = states.shape[1]
        start = 0 if self.pools_prompt else min(prompt_tokens, length - 1)
        positions = np.arange(start, length, dtype=np.float32) + 1
        x = np.hstack([_POOLINGS[mode](states[:, start:], positions) for mode in self.pooling])
        # The result is normalised below. To do it twice would only add rounding error.
        normalised = bool(self.layers) and self.layers[-1].kind == "Normalize"
        for layer in self.layers[: -1 if normalised else None]:
            x = layer(x)
        return unit_rows(x[:, : self.dimensions])


def read_definition(model: str) -> Definition:
    """Read the definition, as any version of the library saves it, or refuse it as unsupported."""
    names = ["modules.json", "config_sentence_transformers.json", "config.json"]
    root = fetch(model, [*names, "1_Pooling/config.json"], "embed")
    general = _settings(model, root / names[1])
    # A bare encoder, such as an ONNX export, lists no modules.
    bare = [("Transformer", ""), ("Pooling", "1_Pooling")]
    listed = read_model_json(root / names[0])
    modules = [(_kind(module["type"]), module["path"]) for module in listed] or bare
    modules = [(kind, path) for kind, path in modules if kind != "Dropout"]
    kinds = [kind for kind, _ in modules]
    if kinds[:2] != ["Transformer", "Pooling"] or not _LAYER_KINDS.issuperset(kinds[2:]):
        raise _unsupported(model, f"its modules are {', '.join(kinds)}")
    if any(Path(path).is_absolute() or ".." in Path(path).parts for _, path in modules):
        raise _unsupported(model, "it has a module outside its folder")

    [folder, pooled, *later] = (Path(path) for _, path in modules)
    files = [
        *(folder / name for name in ("config.json", "tokenizer_config.json", "sentence_*.json")),
        *(path / name for path in (pooled, *later) for name in ("config.json", "*.safetensors")),
    ]
    root = fetch(model, [file.as_posix() for file in files], "embed")
    config = read_model_json(root / folder / "config.json")
    encoder = _encoder_settings(model, root / folder)
    pooling = read_model_json(root / pooled / "config.json")
    if listed and not pooling:
        raise _unsupported(model, f"it lacks {pooled / 'config.json'}")
    causal = "".join(config.get("architectures") or []).endswith("ForCausalLM")
    usual = "lasttoken" if causal and config.get("is_causal", True) and not pooling else "mean"
    tokenizer = _settings(model, root / folder / "tokenizer_config.json")
    limits = [
        encoder.get("max_seq_length") or tokenizer.get("model_max_length"),
        config.get("max_position_embeddings"),
    ]
    prompt = general.get("default_prompt_name")
    return Definition(
        pooling=_modes(model, pooling) or [usual],
        pools_prompt=pooling.get("include_prompt", True),
        layers=[_layer(model, kind, root / path) for kind, path in modules[2:]],
        dimensions=general.get("truncate_dim"),
        prompt=(general["prompts"][prompt] or "") if prompt else "",
        lower_case=encoder.get("do_lower_case", False),
        max_tokens=min((int(limit) for limit in limits if limit and limit > 0), default=None),
        folder=modules[0][1],
    )


def _kind(name: str) -> str:
    """Strip the module from a class's path, since the library's classes have moved."""
    return name.rpartition(".")[2] if name.startswith("sentence_transformers.") else name


def _settings(model: str, path: Path, **fixed: str) -> dict[str, Any]:
    settings: dict[str, Any] = read_model_json(path)
    for key, value in (_FIXED | fixed).items():
        if settings.get(key) and settings[key] != value:
            raise _unsupported(model, f"its {path.name} sets {key} to {settings[key]}")
    return settings


def _encoder_settings(model: str, folder: Path) -> dict[str, Any]:
    """Read sentence_bert_config.json, which early versions named after the architecture."""
    path = min(folder.glob("sentence_*_config.json"), default=folder / "sentence_bert_config.json")
    settings = _settings(model, path, module_output_name="token_embeddings")
    if settings.get("modality_config", {"text": _TEXT_STATES}) != {"text": _TEXT_STATES}:
        raise _unsupported(model, "its encoder does not take plain text and give tokens' states")
    return settings


def _modes(model: str, pooling: dict[str, Any]) -> list[str]:
    modes = pooling.get("pooling_mode") or [m for m, flag in _FLAGS.items() if pooling.get(flag)]
    modes = [modes] if isinstance(modes, str) else modes
    if unknown := set(modes) - set(_POOLINGS):
        raise _unsupported(model, f"it pools by {min(unknown)}")
    return modes


def _layer(model: str, kind: str, folder: Path) -> Layer:
    from safetensors.numpy import load_file

    config = _settings(model, folder / "config.json")
    if kind == "Normalize":
        return Layer(kind)
    if not (config and (folder / "model.safetensors").is_file()):
        raise _unsupported(model, f"its {folder.name} lacks config.json or model.safetensors")
    weights = {k: w.astype(np.float32) for k, w in load_file(folder / "model.safetensors").items()}
    function = config.get("activation_function", "torch.nn.Tanh")
    activation = function.rpartition(".")[2]
    if not function.startswith("torch.nn.") or activation not in _ACTIVATIONS:
        raise _unsupported(model, f"its {folder.name} has the activation {function}")
    return Layer(kind, weights, activation, config.get("use_residual", False))


def _unsupported(model: str, reason: str) -> DragomanError:
    return DragomanError(
        f"The model '{model}' cannot be run as it is defined: {reason}. Choose another model."
    )
