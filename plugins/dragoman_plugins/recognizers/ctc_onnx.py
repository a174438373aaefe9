"""An ONNX graph from the safetensors of a wav2vec2 model, so that it does not need torch.

CTranslate2 runs only the variant with a layer norm in every convolution, unlike the base model.
"""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper
from safetensors import safe_open

from dragoman_plugins.onnx_graphs import Graph, cached

_VERSION = 1  # of the graph: raise it with any change, or cached graphs will still be used


def converted(weights: Path, config: Mapping[str, Any]) -> Path:
    """The graph's file in the cache: `samples` [1, 1, n] → `log_probs` [1, frames, labels]."""
    return cached("acoustic", _VERSION, _model, weights, config)


def _model(weights: Path, config: Mapping[str, Any]) -> onnx.ModelProto:
    with safe_open(weights, "np") as file:
        names = {_plain(name): name for name in file.keys()}  # noqa: SIM118
        graph = _Wav2Vec2(lambda name: file.get_tensor(names[name]).astype(np.float32), config)
        logits = graph.exact(graph.context(graph.features("samples")), "lm_head")
    graph.nodes.append(helper.make_node("LogSoftmax", [logits], ["log_probs"]))
    samples = helper.make_tensor_value_info("samples", TensorProto.FLOAT, [1, 1, "n"])
    output = helper.make_tensor_value_info("log_probs", TensorProto.FLOAT, [1, "frames", "labels"])
    graph.model.graph.MergeFrom(helper.make_graph(graph.nodes, "wav2vec2", [samples], [output]))
    return graph.model


def _plain(name: str) -> str:
    """torch has had two ways to name the parts of a weight-normalised layer."""
    name = name.replace("parametrizations.weight.original0", "weight_g")
    return name.replace("parametrizations.weight.original1", "weight_v").removeprefix("wav2vec2.")


class _Wav2Vec2(Graph):
    """Baevski et al. (2020), with norms after each block (base) or before it (large, XLS-R)."""

    def features(self, x: str) -> str:
        """[1, 1, n] → [1, frames, d]."""
        for number, stride in enumerate(self.config["conv_stride"]):
            layer = f"feature_extractor.conv_layers.{number}"
            bias = [self.weight(f"{layer}.conv.bias")] if self.config["conv_bias"] else []
            x = self.op("Conv", x, self.weight(f"{layer}.conv.weight"), *bias, strides=[stride])
            if self.config["feat_extract_norm"] == "layer":
                x = self.turned(self.normed(self.turned(x), f"{layer}.layer_norm"))
            elif number == 0:
                x = self.op("InstanceNormalization", x, *self.pair(f"{layer}.layer_norm"))
            x = self.gelu(x)
        x = self.normed(self.turned(x), "feature_projection.layer_norm")
        return self.exact(x, "feature_projection.projection")

    def context(self, x: str) -> str:
        """[1, frames, d] → the same."""
        before = self.config["do_stable_layer_norm"]
        x = self.op("Add", x, self.positions(x))
        x = x if before else self.normed(x, "encoder.layer_norm")
        for number in range(self.config["num_hidden_layers"]):
            layer = f"encoder.layers.{number}"
            for block, name in (self.attend, "layer_norm"), (self.feed, "final_layer_norm"):
                if before:
                    x = self.op("Add", x, block(self.normed(x, f"{layer}.{name}"), layer))
                else:
                    x = self.norm(x, block(x, layer), f"{layer}.{name}")
        return self.normed(x, "encoder.layer_norm") if before else x

    def positions(self, x: str) -> str:
        name = "encoder.pos_conv_embed.conv"
        gain, direction = self.weight(f"{name}.weight_g"), self.weight(f"{name}.weight_v")
        kernel = gain * direction / np.linalg.norm(direction, axis=(0, 1))
        width, groups = kernel.shape[2], self.config["num_conv_pos_embedding_groups"]
        inputs = self.turned(x), kernel, self.weight(f"{name}.bias")
        y = self.op("Conv", *inputs, group=groups, pads=[width // 2, (width - 1) // 2])
        return self.turned(self.gelu(y))

    def attend(self, x: str, layer: str) -> str:
        joined = self.linear(x, *(f"{layer}.attention.{part}_proj" for part in "qkv"))
        d, heads = self.config["hidden_size"], self.config["num_attention_heads"]
        parts = (self.op("Slice", joined, [n * d], [n * d + d], [2]) for n in range(3))
        mixed = self.op("MultiHeadAttention", *parts, num_heads=heads, domain="com.microsoft")
        return self.linear(mixed, f"{layer}.attention.out_proj")

    def feed(self, x: str, layer: str) -> str:
        inner = self.gelu(self.linear(x, f"{layer}.feed_forward.intermediate_dense"))
        return self.linear(inner, f"{layer}.feed_forward.output_dense")

    def exact(self, x: str, name: str) -> str:
        """x·Wᵀ + b, not quantised."""
        matrix, bias = self.pair(name)
        return self.op("Add", self.op("MatMul", x, matrix.T), bias)

    def normed(self, x: str, name: str) -> str:
        epsilon = self.config["layer_norm_eps"]
        return self.op("LayerNormalization", x, *self.pair(name), epsilon=epsilon)

    def gelu(self, x: str) -> str:
        return self.op("Gelu", x, domain="com.microsoft")

    def turned(self, x: str) -> str:
        return self.op("Transpose", x, perm=[0, 2, 1])

    def pair(self, name: str) -> list[Any]:
        return [self.weight(f"{name}.weight"), self.weight(f"{name}.bias")]
