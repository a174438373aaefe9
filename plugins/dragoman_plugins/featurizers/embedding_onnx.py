"""An ONNX graph from the safetensors of a BERT or an MPNet, so that neither needs torch.

Many encoders publish no ONNX file, and exporting one would take torch and transformers. Published
8-bit files make a text's vector depend on its batch, and stored models hold this graph's vectors.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open

from dragoman.arrays import Floats, Ints
from dragoman_plugins.onnx_running import cached

# Each architecture's names for the query, key, value, output and norm of a layer's attention.
_ATTENTION = {
    "bert": ("self.query", "self.key", "self.value", "output.dense", "output.LayerNorm"),
    "mpnet": ("attn.q", "attn.k", "attn.v", "attn.o", "LayerNorm"),
}
_VERSION = 2  # of the graph
_TINY = np.float32(1e-12)


def convertible(config: Mapping[str, Any]) -> bool:
    return (
        config.get("model_type") in _ATTENTION
        and config.get("hidden_act") == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
        and not config.get("is_decoder")
    )


def converted(weights: Path, config: Mapping[str, Any], longest: int) -> Path:
    """Return the graph's file in the cache, built if need be."""

    def write(file: Path) -> None:
        onnx.save(_model(weights, config, longest), file)

    return cached("encoders", _VERSION, write, weights, config, longest)


def _model(weights: Path, config: Mapping[str, Any], longest: int) -> onnx.ModelProto:
    """Build the graph from `input_ids` [texts, t] to `last_hidden_state` [texts, t, d].

    A second output, `middle_hidden_state`, has the states at two thirds of the depth, where a word
    is nearest to its translations (Jalili Sabet et al., 2020).

    There is no attention mask: the texts of a batch must be equally long, and t ≤ `longest`.
    """
    with safe_open(weights, "np") as file:
        graph = _Encoder(lambda name: file.get_tensor(name).astype(np.float32), config)
        layers = graph.encoder(longest)
    states = {
        "last_hidden_state": layers[-1],
        "middle_hidden_state": layers[2 * len(layers) // 3 - 1],
    }
    graph.nodes += [helper.make_node("Identity", [value], [name]) for name, value in states.items()]
    ids = helper.make_tensor_value_info("input_ids", TensorProto.INT64, ["texts", "t"])
    shape = ["texts", "t", config["hidden_size"]]
    outputs = [helper.make_tensor_value_info(name, TensorProto.FLOAT, shape) for name in states]
    graph.model.graph.MergeFrom(helper.make_graph(graph.nodes, "encoder", [ids], outputs))
    return graph.model


class _Encoder:
    """Builds the post-norm encoder of Devlin et al. (2019). Methods take and give value names."""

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
        """Compute x·Wᵀ + b in 8-bit integers, with the outputs of several layers side by side.

        The usual dynamic quantisation has one scale for the whole batch, which makes a text's
        vector depend on its batch. Here each token has its own, as does each row of W.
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

    def encoder(self, longest: int) -> list[str]:
        """Give the output of each layer."""
        length = self.op("Shape", "input_ids", start=1)
        positions, bias = self.weight("embeddings.position_embeddings.weight"), None
        if self.config["model_type"] == "mpnet":
            positions = positions[2:]  # it counts from after the padding token's index
            table = self.weight("encoder.relative_attention_bias.weight")
            buckets = self.op("Slice", _buckets(longest), [0, 0], self.op("Tile", length, [2]))
            bias = self.op("Gather", table.T, buckets, axis=1)
        else:
            positions = positions + self.weight("embeddings.token_type_embeddings.weight")[0]
        words = self.weight("embeddings.word_embeddings.weight").astype(np.float16)
        x = self.op("Cast", self.op("Gather", words, "input_ids"), to=TensorProto.FLOAT)
        x = self.norm(x, self.op("Slice", positions, [0], length), "embeddings.LayerNorm")
        outputs = []
        for number in range(self.config["num_hidden_layers"]):
            layer = f"encoder.layer.{number}"
            x = self.attention(x, bias, f"{layer}.attention")
            inner = self.linear(x, f"{layer}.intermediate.dense")
            outer = self.linear(
                self.op("Gelu", inner, domain="com.microsoft"), f"{layer}.output.dense"
            )
            x = self.norm(x, outer, f"{layer}.output.LayerNorm")
            outputs.append(x)
        return outputs

    def attention(self, x: str, bias: str | None, prefix: str) -> str:
        """Compute norm(x + W·softmax(QKᵀ/√width + bias)·V), over all heads."""
        *parts, output, norm = (
            f"{prefix}.{name}" for name in _ATTENTION[self.config["model_type"]]
        )
        heads = self.config["num_attention_heads"]
        width = self.config["hidden_size"] // heads
        joined = self.op("Reshape", self.linear(x, *parts), [0, 0, 3, heads, width])
        split = (self.op("Gather", joined, part, axis=2) for part in range(3))
        orders = [0, 2, 1, 3], [0, 2, 3, 1], [0, 2, 1, 3]
        q, k, v = (self.op("Transpose", y, perm=p) for y, p in zip(split, orders, strict=True))
        logits = self.op("Mul", self.op("MatMul", q, k), np.float32(width**-0.5))
        probs = self.op("Softmax", self.op("Add", logits, bias) if bias else logits)
        mixed = self.op("Transpose", self.op("MatMul", probs, v), perm=orders[0])
        return self.norm(x, self.linear(self.op("Reshape", mixed, [0, 0, -1]), output), norm)


def _buckets(length: int) -> Ints:
    """Return MPNet's bucket for each (query, key) offset, as in T5: [length, length].

    Each direction has 16: one for each distance below 8, and the rest logarithmic up to 128.
    """
    offsets = np.arange(length) - np.arange(length)[:, None]
    distances = np.abs(offsets)
    far = 8 + (2 * np.log2(np.maximum(distances, 8) / 8)).astype(int)
    return 16 * (offsets > 0) + np.where(distances < 8, distances, np.minimum(far, 15))
