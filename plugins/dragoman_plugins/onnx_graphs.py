"""Builds ONNX graphs from a model's safetensors, once, so that running it needs no torch."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from filelock import FileLock
from onnx import helper, numpy_helper

from dragoman.arrays import Floats
from dragoman.user_cache import cache_dir

_TINY = np.float32(1e-12)


def cached(
    shelf: str, version: int, build: Callable[..., onnx.ModelProto], weights: Path, *options: Any
) -> Path:
    """The file of `build(weights, *options)` in the cache."""
    # Hashing the weights themselves would slow every start.
    status = weights.stat()
    key = version, weights.resolve(), status.st_size, status.st_mtime_ns, *options
    target = cache_dir() / shelf / f"{hashlib.sha256(repr(key).encode()).hexdigest()}.onnx"
    with FileLock(f"{target}.lock"):
        if not target.is_file():
            onnx.save(build(weights, *options), draft := target.with_suffix(".draft"), "protobuf")
            draft.replace(target)
    return target


class Graph:
    """Methods take and give the names of values."""

    def __init__(self, weight: Callable[[str], Floats], config: Mapping[str, Any]) -> None:
        self.weight, self.config = weight, config
        self.nodes: list[onnx.NodeProto] = []
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        self.model = onnx.ModelProto(ir_version=8, opset_import=opsets)

    def op(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        """Add a node. An input that is not a name becomes a constant."""
        names = [each if isinstance(each, str) else self.constant(each) for each in inputs]
        output = f"value{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def constant(self, value: Any) -> str:
        constants = self.model.graph.initializer
        constants.append(numpy_helper.from_array(np.asarray(value), f"constant{len(constants)}"))
        return constants[-1].name

    def norm(self, x: str, y: str, name: str) -> str:
        gain, bias = self.weight(f"{name}.weight"), self.weight(f"{name}.bias")
        epsilon = self.config["layer_norm_eps"]
        return self.op("LayerNormalization", self.op("Add", x, y), gain, bias, epsilon=epsilon)

    def linear(self, x: str, *names: str) -> str:
        """x·Wᵀ + b in 8-bit integers, with the outputs of several layers side by side.

        The usual dynamic quantisation has one scale for the whole batch, which makes a text's
        vector depend on its company. Here each token has its own, as does each row of W.
        """
        matrix, bias = (
            np.concatenate([self.weight(f"{name}.{part}") for name in names])
            for part in ("weight", "bias")
        )
        one, zero = np.float32(1), np.uint8(128)
        scales = np.maximum(np.abs(matrix).max(axis=1), _TINY) / 127
        codes = np.rint(matrix.T / scales).astype(np.int8)
        peak = self.op("Max", self.op("ReduceMax", self.op("Abs", x), axes=[-1]), _TINY)
        rounded = self.op("QuantizeLinear", self.op("Div", x, peak), one / 127, zero)
        product = self.op(
            "MatMulIntegerToFloat", rounded, codes, one / 127, scales, zero, domain="com.microsoft"
        )
        return self.op("Add", self.op("Mul", product, peak), bias)
