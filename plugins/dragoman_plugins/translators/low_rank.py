"""Low-rank adapters (Hu et al., 2022), which train a large model in less time and memory."""

from __future__ import annotations

from functools import partial
from typing import Any

from dragoman.extras import require

RANK = 16


class Adapters:
    """Adds x Aᵀ Bᵀ to the output of each linear layer of a model, but for its output layer.

    For weights W [out, in], A [RANK, in] starts at random, and B [out, RANK] at 0.
    """

    def __init__(self, model: Any, seed: int) -> None:
        torch = self._torch = require("torch", "mt")
        random = torch.Generator().manual_seed(seed)
        self.layers = {
            name: layer
            for name, layer in model.named_modules()
            if isinstance(layer, torch.nn.Linear) and layer is not model.lm_head
        }
        self.weights: dict[str, Any] = {}
        self._hooks = []
        for name, layer in self.layers.items():
            down = torch.randn(RANK, layer.in_features, generator=random) / layer.in_features**0.5
            up = torch.zeros(layer.out_features, RANK)
            down, up = (each.to(layer.weight.device).requires_grad_() for each in (down, up))
            self.weights |= {f"{name}.down": down, f"{name}.up": up}
            self._hooks.append(layer.register_forward_hook(partial(_adapted, down, up)))

    def scales(self) -> list[float]:
        """Give a size for each of `weights`. A step of B by its size changes W by W's own."""
        found = []
        for layer in self.layers.values():
            size, width = layer.weight.square().mean().sqrt().item(), layer.in_features
            found += [0.5 / width**0.5, size * (width / RANK) ** 0.5]
        return found

    def merge(self) -> None:
        """Add B A to each W, so that the model translates as fast as before."""
        with self._torch.no_grad():
            for name, layer in self.layers.items():
                layer.weight += self.weights[f"{name}.up"] @ self.weights[f"{name}.down"]
        for hook in self._hooks:
            hook.remove()


def _adapted(down: Any, up: Any, layer: Any, inputs: Any, output: Any) -> Any:
    return output + inputs[0] @ down.T @ up.T
