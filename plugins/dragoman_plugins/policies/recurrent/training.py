"""A script that trains the LSTM: `python training.py IN.npz OUT.npz`.

It has a process of its own, since one that has loaded PyTorch can no longer fork its workers.
"""

import sys
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

BATCH, WINDOW = 16, 32  # dialogs, and tokens that a gradient goes back through
RATE, WEIGHT_DECAY, WARM_UP, MAX_NORM = 0.016, 0.05, 0.05, 0.5
IGNORED = -100  # PyTorch's target for padding


def batches(rows: Any, starts: Any, rng: np.random.Generator) -> Iterator[Any]:
    """Yield dialogs of like length side by side: [time, dialogs, (input, role, target)]."""
    lengths = np.diff(starts)
    order = np.argsort(lengths * rng.uniform(0.9, 1.1, len(lengths)))
    for first in rng.permutation(range(0, len(order), BATCH)):
        chosen = order[first : first + BATCH]
        batch = np.tile([0, 0, IGNORED], (lengths[chosen].max(), len(chosen), 1))
        for column, dialog in enumerate(chosen):
            batch[: lengths[dialog], column] = rows[starts[dialog] : starts[dialog + 1]]
        yield batch


def train(given: Mapping[str, Any]) -> dict[str, Any]:
    """Train by AdamW, with tied embeddings (Press and Wolf, 2017) and truncated backpropagation."""
    import torch
    from torch import nn

    rows, starts, budget = given["rows"], given["starts"], int(given["budget"])
    size, dropout, counts = int(given["size"]), float(given["dropout"]), given["counts"]
    torch.set_num_threads(1)  # the count would change how sums round
    torch.manual_seed(seed := int(given["seed"]))
    rng = np.random.default_rng(seed)
    words, roles = nn.Embedding(len(counts), size), nn.Embedding(int(given["roles"]) + 1, size)
    lstm: Any = nn.LSTM(size, size)
    bias = nn.Parameter(torch.tensor(np.log(counts + 0.5)).float())
    for table in words, roles:
        nn.init.normal_(table.weight, std=0.1)
    matrices = [words.weight, roles.weight, lstm.weight_ih_l0, lstm.weight_hh_l0]
    biases = [bias, lstm.bias_ih_l0, lstm.bias_hh_l0]
    groups: list[Any] = [{"params": matrices}, {"params": biases, "weight_decay": 0}]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=WEIGHT_DECAY, fused=True)

    def dropped(x: Any) -> Any:
        """Drop the same units at every step of a window (Gal and Ghahramani, 2016)."""
        return x * (torch.rand(1, *x.shape[1:]) >= dropout) / (1 - dropout)

    seen = 0
    while seen < budget:
        for batch in batches(rows, starts, rng):
            state = None
            for window in torch.from_numpy(batch).split(WINDOW):
                inputs, speakers, targets = window.unbind(2)
                hidden, state = lstm(dropped(words(inputs) + roles(speakers)), state)
                state, real = (state[0].detach(), state[1].detach()), targets != IGNORED
                logits = nn.functional.linear(dropped(hidden)[real], words.weight, bias)
                loss = nn.functional.cross_entropy(logits, targets[real], reduction="sum")
                optimiser.zero_grad()
                (loss / (BATCH * WINDOW)).backward()
                nn.utils.clip_grad_norm_(matrices + biases, MAX_NORM)
                seen += len(logits)
                for group in optimiser.param_groups:
                    group["lr"] = RATE * max(min(seen / budget / WARM_UP, 1 - seen / budget), 0)
                optimiser.step()
            if seen >= budget:
                break
    found = {
        "embeddings": words.weight,
        "output_bias": bias,
        "roles": roles.weight[1:] - roles.weight[0],
        "input_weights": lstm.weight_ih_l0.T,
        "recurrent_weights": lstm.weight_hh_l0.T,
        "gate_bias": lstm.bias_ih_l0 + lstm.bias_hh_l0 + lstm.weight_ih_l0 @ roles.weight[0],
    }
    return {name: np.ascontiguousarray(value.detach().numpy()) for name, value in found.items()}


if __name__ == "__main__":
    np.savez(sys.argv[2], **train(np.load(sys.argv[1])))
