"""Fine-tunes a translation model with PyTorch, for a fixed number of steps, and converts it."""

from __future__ import annotations

import math
import os
import random
import re
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from dragoman.errors import DragomanError
from dragoman.extras import require
from dragoman.files import drafting, make_private, open_private
from dragoman.progress import tell, track
from dragoman_plugins.translators.low_rank import Adapters

BATCH_TOKENS = 500  # of sources and targets together
# Operations for each token of a batch, summed over one direction's steps. A model of 44 million
# weights, as t5-small and Opus-MT are without their embeddings, gets 1,100 steps.
WORK = 2.9e11
MAX_FULLY_TRAINED = 100e6  # weights; a larger model gets low-rank adapters
WARM_UP = 0.05  # the share of the training over which the learning rate rises
CHECKPOINT_SECONDS = 120
_MAX_SOURCE_SPREAD = 3  # tokens, within a batch
_BYTES_PER_WEIGHT = 16  # the weight, its gradient and Adam's two moments
_BYTES_PER_FROZEN_WEIGHT = 8  # with its rounded copy, and room for the activations
_MIN_SCALE = 1e-3  # as in Adafactor, so that a tensor of zeros can move
_EMBEDDING = re.compile(r"\b(shared|embed_tokens|embed_positions|lm_head)\b")
_TICKS = 1000  # of the progress bar
_TIMED_STEPS = 10  # after which it says how long all will take


class TooLarge(DragomanError):
    """A model cannot be fine-tuned in the memory that is free."""


class Example(NamedTuple):
    """A sentence pair, as all the tokens that the model reads and writes."""

    source: tuple[str, ...]
    target: tuple[str, ...]
    rank: int  # lower ones are taken first, and only those of 0 are repeated


@dataclass(frozen=True)
class Schedule:
    directions: int  # that the model learns
    steps: int | None  # for each; None goes by the model's size
    minutes: float | None
    epochs: int
    seed: int
    learning_rate: float = 0.0  # relative to each tensor's root mean square


def finetune(base: Path, examples: Sequence[Example], schedule: Schedule, folder: Path) -> Path:
    """Train the model in `base`, and return a folder in `folder` that holds it for CTranslate2.

    Checkpoints go to `folder`, so a second call with the same arguments goes on from the last.
    """
    if (converted := folder / "converted").is_dir():
        return converted
    # oneDNN keeps a kernel and its buffers for each shape. By default that grows to gigabytes.
    for variable in "LRU_CACHE_CAPACITY", "ONEDNN_PRIMITIVE_CACHE_CAPACITY":
        os.environ.setdefault(variable, "32")
    torch, transformers = require("torch", "mt"), require("transformers", "mt")
    converters = require("ctranslate2.converters", "mt")
    transformers.logging.disable_progress_bar()  # its bars would break into ours
    tokenizer = transformers.AutoTokenizer.from_pretrained(base)
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(
        base,
        dtype=torch.float32,
        attn_implementation="eager",  # the fused kernel's backward pass is slow on short texts
    )
    to_ids = tokenizer.convert_tokens_to_ids
    pairs = [(to_ids(list(e.source)), to_ids(list(e.target))) for e in examples]
    with _all_cores(torch):
        tuner = FineTuner(model, sorted({token for a, b in pairs for token in a + b}), schedule)
        batches = _batches(examples, schedule, tuner.steps)
        tuner.train([[pairs[row] for row in batch] for batch in batches], folder / "state.pt")
    del tuner
    trained = folder / "trained"
    for part in model.cpu(), tokenizer:
        part.save_pretrained(trained)
    make_private(trained)
    with drafting(converted) as draft:
        converters.TransformersConverter(str(trained)).convert(str(draft), quantization="int8")
        make_private(draft)
    shutil.rmtree(trained)
    (folder / "state.pt").unlink()
    return converted


def _batches(examples: Sequence[Example], schedule: Schedule, steps: int) -> list[list[int]]:
    """Give up to `steps` batches of rows: one pass, in which the ranks are mixed, then repeats."""
    rng, first = random.Random(schedule.seed), []
    ranks = sorted({example.rank for example in examples})
    rows = [[n for n, example in enumerate(examples) if example.rank == rank] for rank in ranks]
    for each in rows:
        first += _grouped(examples, each, rng)
    batches = first[:steps]
    rng.shuffle(batches)
    for _ in range(schedule.epochs - 1):
        batches += _grouped(examples, rows[0], rng)
    return batches[:steps]


def _grouped(examples: Sequence[Example], rows: list[int], rng: random.Random) -> list[list[int]]:
    """Group rows by length, so that a batch has next to no padding, and shuffle the groups."""
    rows = rng.sample(rows, len(rows))
    rows.sort(key=lambda row: (len(examples[row].target) // 2, len(examples[row].source)))
    groups: list[list[int]] = []
    tokens = previous = 0
    for row in rows:
        source, target, _ = examples[row]
        tokens += len(source) + len(target)
        if not groups or tokens > BATCH_TOKENS or len(source) < previous - _MAX_SOURCE_SPREAD:
            groups.append([])
            tokens = len(source) + len(target)
        groups[-1].append(row)
        previous = len(source)
    rng.shuffle(groups)
    return groups


class FineTuner:
    """AdamW with no dropout, on all weights but the embeddings, or on a large model's adapters.

    As in Adafactor (Shazeer and Stern, 2018), each tensor's learning rate is relative to its root
    mean square, since T5's differ a hundredfold. The softmax is over the tokens that the corpus
    has (Jean et al., 2015), which saves most of the output layer's work.
    """

    def __init__(self, model: Any, vocabulary: list[int], schedule: Schedule) -> None:
        self.torch = torch = require("torch", "mt")
        self.model, self.schedule = model.eval().requires_grad_(False), schedule
        self.device = torch.accelerator.current_accelerator(True) or torch.device("cpu")
        self.bfloat16 = _has_bfloat16(torch, self.device)
        # transformers does not save Marian's table of positions, so that must not be trained.
        inner = {name: w for name, w in model.named_parameters() if not _EMBEDDING.search(name)}
        count = sum(weight.numel() for weight in inner.values())
        is_large = count > MAX_FULLY_TRAINED
        size = count * (_BYTES_PER_FROZEN_WEIGHT if is_large else _BYTES_PER_WEIGHT)
        if size > _free_bytes(torch, self.device):
            raise TooLarge(f"It needs {size / 2**30:.1f} GiB of memory, which is not free.")
        # A weight costs 2 operations forward, 2 backward, and 2 for its own gradient.
        steps = schedule.steps or round(WORK / (count * (4 if is_large else 6)))
        self.steps = max(steps, 1) * schedule.directions
        model.to(self.device)
        self.vocabulary = torch.tensor(vocabulary, device=self.device)
        self.adapters = Adapters(model, schedule.seed) if is_large else None
        if self.adapters:
            self.weights, scales = self.adapters.weights, self.adapters.scales()
        else:
            self.weights = {name: w.requires_grad_() for name, w in inner.items()}
            sizes = (w.detach().square().mean().sqrt().item() for w in inner.values())
            scales = [max(each, _MIN_SCALE) for each in sizes]
        pairs = zip(self.weights.values(), scales, strict=True)
        groups = [{"params": [weight], "scale": scale} for weight, scale in pairs]
        self.optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0, fused=True)

    def train(self, batches: list[list[tuple[list[int], list[int]]]], checkpoint: Path) -> None:
        """Train until the batches or the time run out. The learning rate falls to 0 by then."""
        step, seconds = self._resume(checkpoint)
        start, saved = time.monotonic() - seconds, seconds
        limit = 60 * (self.schedule.minutes or math.inf)

        def progress() -> float:
            return max(step / len(batches), seconds / limit)

        with self._restricted_softmax(), self._frozen_in_bfloat16():
            for tick in track(range(1, _TICKS + 1), "Fine-tuning"):
                while (done := progress()) < tick / _TICKS:
                    rise = (done + 1 / len(batches)) / WARM_UP
                    self._step(batches[step], min(rise, (1 - done) / (1 - WARM_UP), 1))
                    step, seconds = step + 1, time.monotonic() - start
                    if step == _TIMED_STEPS:
                        _tell_duration(len(batches), seconds / step, limit)
                    if seconds - saved >= CHECKPOINT_SECONDS or progress() >= 1:
                        self._save(checkpoint, step, saved := seconds)
        if self.adapters:
            self.adapters.merge()

    @contextmanager
    def _frozen_in_bfloat16(self) -> Iterator[None]:
        """Round the frozen weights once, where autocast would do so at every step."""
        layers = list(self.adapters.layers.values()) if self.adapters and self.bfloat16 else []
        exact = [layer.weight.data for layer in layers]
        for layer in layers:
            layer.weight.data = layer.weight.data.bfloat16()
        yield
        for layer, weight in zip(layers, exact, strict=True):
            layer.weight.data = weight

    def _step(self, batch: list[tuple[list[int], list[int]]], rate: float) -> None:
        torch, config = self.torch, self.model.config

        def padded(rows: list[list[int]], value: int) -> Any:
            width = max(map(len, rows))
            filled = [row + [value] * (width - len(row)) for row in rows]
            return torch.tensor(filled, device=self.device)

        sources, targets = [source for source, _ in batch], [target for _, target in batch]
        shifted = [[config.decoder_start_token_id, *target[:-1]] for target in targets]
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self.bfloat16):
            logits = self.model(
                input_ids=padded(sources, config.pad_token_id),
                attention_mask=padded([[1] * len(source) for source in sources], 0),
                decoder_input_ids=padded(shifted, config.pad_token_id),
                use_cache=False,
            ).logits
        labels = padded(targets, -1)
        rows = torch.searchsorted(self.vocabulary, labels).where(labels >= 0, -1)
        loss = torch.nn.functional.cross_entropy(
            logits.flatten(0, 1).float(), rows.flatten(), ignore_index=-1, reduction="sum"
        )
        (loss / BATCH_TOKENS).backward()
        for group in self.optimizer.param_groups:
            group["lr"] = rate * self.schedule.learning_rate * group["scale"]
        self.optimizer.step()
        self.optimizer.zero_grad()

    @contextmanager
    def _restricted_softmax(self) -> Iterator[None]:
        model, nn = self.model, self.torch.nn
        head, bias = model.lm_head, getattr(model, "final_logits_bias", None)
        model.lm_head = nn.Linear(1, 1, bias=False)
        model.lm_head.weight = nn.Parameter(head.weight[self.vocabulary], requires_grad=False)
        if bias is not None:
            model.final_logits_bias = bias[:, self.vocabulary]
        yield
        model.lm_head = head
        if bias is not None:
            model.final_logits_bias = bias

    def _trained(self) -> dict[str, Any]:
        return {name: weight.data for name, weight in self.weights.items()}

    def _save(self, checkpoint: Path, step: int, seconds: float) -> None:
        state = {"weights": self._trained(), "optimizer": self.optimizer.state_dict()}
        checkpoint.parent.mkdir(0o700, parents=True, exist_ok=True)
        with drafting(checkpoint) as draft, open_private(draft) as file:
            self.torch.save(state | {"step": step, "seconds": seconds}, file)

    def _resume(self, checkpoint: Path) -> tuple[int, float]:
        """Load the checkpoint, if there is one, and return its steps and seconds."""
        if not checkpoint.is_file():
            return 0, 0.0
        state = self.torch.load(checkpoint, self.device, weights_only=True)
        for name, weight in self._trained().items():
            weight.copy_(state["weights"][name])
        self.optimizer.load_state_dict(state["optimizer"])
        tell(f"Going on from a checkpoint, after {state['seconds'] / 60:.1f} minutes of training.")
        return state["step"], state["seconds"]


def _tell_duration(steps: int, seconds_each: float, limit: float) -> None:
    minutes = steps * seconds_each / 60
    cut = ", and translator.minutes will end them early" if 60 * minutes > limit else ""
    tell(f"Its {steps:,} steps take about {minutes:.1f} minutes on this machine{cut}.")


def _free_bytes(torch: Any, device: Any) -> int:
    import psutil

    if device.type == "cuda":
        return torch.cuda.mem_get_info(device)[0]
    return psutil.virtual_memory().available


def _has_bfloat16(torch: Any, device: Any) -> bool:
    """Tell whether the hardware multiplies in bfloat16. Emulating it is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


@contextmanager
def _all_cores(torch: Any) -> Iterator[None]:
    """Lift the run's limit of one thread. A launcher states a job's share in OMP_NUM_THREADS."""
    from joblib import cpu_count

    before, share = torch.get_num_threads(), os.environ.get("OMP_NUM_THREADS", "")
    torch.set_num_threads((share.isdecimal() and int(share)) or cpu_count(only_physical_cores=True))
    try:
        yield
    finally:
        torch.set_num_threads(before)
