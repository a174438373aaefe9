"""Finding, loading and running a sentence encoder."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from dragoman.arrays import Floats, Ints
from dragoman.extras import require
from dragoman.hub import fetch, pinned
from dragoman_plugins.featurizers.embedding_definition import Definition, read_definition
from dragoman_plugins.model_loading import loading, read_model_json
from dragoman_plugins.onnx_running import session

MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# Those that it was trained on, by its model card. In others, a low score would mean nothing.
MULTILINGUAL_LANGUAGES = frozenset(
    """ar bg ca cs da de el en es et fa fi fr gl gu he hi hr hu hy id it ja ka ko ku lt lv mk mn mr
    ms my nl no pl pt ro ru sk sl sq sr sv th tr uk ur vi zh""".split()  # noqa: SIM905
)
MAX_TOKENS = 512  # BERT has no more positions
EXTRA_MODULES = "onnxruntime", "tokenizers", "onnx", "safetensors"
_SETTINGS = ["config.json", "tokenizer.json", "1_Pooling/config.json"]
_GRAPHS = ["onnx/model.onnx", "model.onnx"]
_NEEDS = (
    "It needs tokenizer.json, and either model.onnx or the config.json and model.safetensors of "
    "a BERT or an MPNet."
)
_BATCH_TOKENS = 512  # tokens at a time: more would leave the processor's cache
_MAX_CHARACTERS_PER_TOKEN = 32  # so that a huge text is not tokenized in full


class SentenceModel:
    def __init__(self, name: str, folder: Path, graph: Path) -> None:
        import tokenizers

        self.name, self._folder = name, folder
        settings = json.loads((folder / "tokenizer.json").read_bytes())
        settings |= {"padding": None, "truncation": None}
        tokenizer: Any = tokenizers.Tokenizer.from_str(json.dumps(settings))
        # From version 1.0 of the library, only a compiled tokenizer encodes.
        self._tokenizer = tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer
        ids = self._tokenizer.encode("a").ids
        own = self._tokenizer.encode("a", add_special_tokens=False).ids
        self._end_markers = ids[::-1].index(own[-1])
        self._session = session(graph)
        self._inputs = [each.name for each in self._session.get_inputs()]
        self._sample = self._run(np.array([ids]))

    def format_1_definition(self) -> Definition:
        """Return as much of the definition as models of format 1 followed: one pooling flag."""
        pooling = read_model_json(self._folder / "1_Pooling/config.json")
        return Definition(["cls" if pooling.get("pooling_mode_cls_token") else "mean"])

    def prompt_tokens(self, definition: Definition) -> int:
        """Count the prompt's tokens, with any start marker."""
        prompt = definition.prompt
        return len(self._encode(prompt, definition)) - self._end_markers if prompt else 0

    def embed(self, texts: Sequence[str], max_tokens: int, definition: Definition) -> Floats:
        """Return unit rows [texts, d]. Texts are batched by length, so none is padded."""
        rows: dict[tuple[int, ...], list[int]] = defaultdict(list)
        for row, text in enumerate(texts):
            if ids := self._tokenize(text, max_tokens, definition):
                rows[ids].append(row)
        by_length = defaultdict(list)
        for ids in rows:
            by_length[len(ids)].append(ids)
        width = definition.vectors(self._sample, 0).shape[1]
        vectors, prompt = np.zeros((len(texts), width), np.float32), self.prompt_tokens(definition)
        for length, group in by_length.items():
            step = max(_BATCH_TOKENS // length, 1)
            for start in range(0, len(group), step):
                batch = group[start : start + step]
                pooled = definition.vectors(self._run(np.array(batch)), prompt)
                for ids, vector in zip(batch, pooled, strict=True):
                    vectors[rows[ids]] = vector
        return vectors

    def states(self, text: str) -> tuple[Floats, Floats, Ints]:
        """Return a short text's last and middle states [t, d], and its tokens' spans [t, 2].

        A marker's span is empty. A graph with no middle states gives its last for both.
        """
        encoded = self._tokenizer.encode(text)
        outputs = self._outputs(np.array([encoded.ids[:MAX_TOKENS]]))
        last = next(iter(outputs.values()))
        middle = outputs.get("middle_hidden_state", last)
        return last[0], middle[0], np.array(encoded.offsets[:MAX_TOKENS])

    def _tokenize(self, text: str, max_tokens: int, definition: Definition) -> tuple[int, ...]:
        """Return the text's token ids, or none if it is blank. Truncation keeps its end markers."""
        if not (text := text.strip()[: _MAX_CHARACTERS_PER_TOKEN * max_tokens]):
            return ()
        ids = self._encode(definition.prompt + text, definition)
        end = len(ids) - self._end_markers
        return (*ids[: min(end, max_tokens - self._end_markers)], *ids[end:])

    def _encode(self, text: str, definition: Definition) -> list[int]:
        # The tokenizer refuses lone surrogates, which undecodable command-line bytes become.
        text = text.encode(errors="replace").decode()
        return self._tokenizer.encode(text.lower() if definition.lower_case else text).ids

    def _run(self, ids: Ints) -> Floats:
        """Map ids [texts, t] to the tokens' states [texts, t, d]."""
        return next(iter(self._outputs(ids).values()))

    def _outputs(self, ids: Ints) -> dict[str, Floats]:
        ids = ids.astype(np.int64)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}
        values = self._session.run(None, {name: feed[name] for name in self._inputs})
        names = (output.name for output in self._session.get_outputs())
        return dict(zip(names, values, strict=True))


def define(model: str) -> Definition:
    """Read the model's definition, and check that it fits the model's encoder."""
    _require_extra()
    with loading(model, _NEEDS):
        definition = read_definition(model)
        load(pinned(model), definition.folder).embed([], MAX_TOKENS, definition)
    return definition


def load(model: str, subfolder: str = "") -> SentenceModel:
    """Load the encoder in the model's `subfolder`, once for each process.

    A folder's name is made absolute, to serve from any directory.
    """
    folder = Path(model).expanduser()
    return _load(str(folder.resolve()) if folder.is_dir() else model, subfolder)


@cache
def _load(model: str, subfolder: str) -> SentenceModel:
    _require_extra()
    with loading(model, _NEEDS):
        return SentenceModel(model, *_files(model, subfolder))


@cache
def is_installed() -> bool:
    return all(map(find_spec, EXTRA_MODULES))


def _require_extra() -> None:
    for module in EXTRA_MODULES:
        require(module, "embed")


def _files(model: str, subfolder: str) -> tuple[Path, Path]:
    """Return the encoder's folder and ONNX graph. Ours is preferred, as it is smaller."""
    from dragoman_plugins.featurizers.embedding_onnx import converted, convertible

    def fetched(*names: str) -> Path:
        patterns = [Path(subfolder, name).as_posix() for name in (*_SETTINGS, *names)]
        return fetch(model, patterns, "embed") / subfolder

    if convertible(config := read_model_json(fetched() / "config.json")):
        weights = fetched("model.safetensors") / "model.safetensors"
        if weights.is_file():
            return weights.parent, converted(weights, config, MAX_TOKENS)
    folder = fetched(*_GRAPHS)
    for name in _GRAPHS:
        if (folder / name).is_file():
            return folder, folder / name
    raise FileNotFoundError("it has no weights that can be used")
