"""Finding, loading and running a sentence encoder."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from dragoman.arrays import Floats, Ints, unit_rows
from dragoman.extras import require
from dragoman.hub import fetch
from dragoman_plugins.onnx_running import loading, session

LONGEST = 512  # tokens; BERT has no more positions
_SETTINGS = ["config.json", "tokenizer.json", "1_Pooling/config.json"]
_GRAPHS = ["onnx/model.onnx", "model.onnx"]
_NEEDS = (
    "It needs tokenizer.json, and either model.onnx or the config.json and model.safetensors of "
    "a BERT or an MPNet."
)
_BATCH = 512  # tokens at a time: more would leave the processor's cache
_CHARACTERS = 32  # for each token, at most, so that a huge text is not tokenized in full


class SentenceModel:
    def __init__(self, name: str, folder: Path, graph: Path) -> None:
        import tokenizers

        self.name = name
        settings = _read(folder / "tokenizer.json") | {"padding": None, "truncation": None}
        tokenizer: Any = tokenizers.Tokenizer.from_str(json.dumps(settings))
        # From version 1.0 of the library, only a compiled tokenizer encodes.
        self._tokenizer = tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer
        pooling = folder / "1_Pooling" / "config.json"
        self._first_token = pooling.is_file() and _read(pooling).get("pooling_mode_cls_token")
        self._session = session(graph)
        self._inputs = [each.name for each in self._session.get_inputs()]
        self._width = self._run(np.array([self._tokenizer.encode("a").ids])).shape[1]

    def embed(self, texts: Sequence[str], max_tokens: int) -> Floats:
        """Unit rows [texts, d]. Texts go through with others of their length, so none is padded."""
        rows: dict[tuple[int, ...], list[int]] = defaultdict(list)
        for row, text in enumerate(texts):
            if ids := self._tokenize(text, max_tokens):
                rows[ids].append(row)
        by_length = defaultdict(list)
        for ids in rows:
            by_length[len(ids)].append(ids)
        vectors = np.zeros((len(texts), self._width), np.float32)
        for length, group in by_length.items():
            step = max(_BATCH // length, 1)
            for start in range(0, len(group), step):
                batch = group[start : start + step]
                for ids, vector in zip(batch, self._run(np.array(batch)), strict=True):
                    vectors[rows[ids]] = vector
        return vectors

    def _tokenize(self, text: str, max_tokens: int) -> tuple[int, ...]:
        """The text's tokens, or none for a blank text. One that is cut keeps its end marker."""
        # The tokenizer refuses lone surrogates, which undecodable command-line bytes become.
        text = text.strip()[: _CHARACTERS * max_tokens].encode(errors="replace").decode()
        ids = self._tokenizer.encode(text).ids if text else []
        return (*ids[:-1][: max_tokens - 1], *ids[-1:])

    def _run(self, ids: Ints) -> Floats:
        """[texts, t] → unit rows [texts, d]."""
        ids = ids.astype(np.int64)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}
        states = self._session.run(None, {name: feed[name] for name in self._inputs})[0]
        return unit_rows(states[:, 0] if self._first_token else states.mean(axis=1))


def load(model: str) -> SentenceModel:
    """Once for each process. A folder's name is made absolute, to serve from any directory."""
    folder = Path(model).expanduser()
    return _load(str(folder.resolve()) if folder.is_dir() else model)


@cache
def _load(model: str) -> SentenceModel:
    for module in "onnxruntime", "tokenizers", "onnx", "safetensors":
        require(module, "embed")
    with loading(model, _NEEDS):
        return SentenceModel(model, *_files(model))


def _files(model: str) -> tuple[Path, Path]:
    """The model's folder and its graph. Ours is preferred, since it runs about twice as fast."""
    from dragoman_plugins.featurizers.embedding_onnx import converted, convertible

    folder = fetch(model, _SETTINGS, "embed")
    if (folder / "config.json").is_file() and convertible(config := _read(folder / "config.json")):
        weights = fetch(model, [*_SETTINGS, "model.safetensors"], "embed") / "model.safetensors"
        if weights.is_file():
            return weights.parent, converted(weights, config, LONGEST)
    folder = fetch(model, [*_SETTINGS, *_GRAPHS], "embed")
    for name in _GRAPHS:
        if (folder / name).is_file():
            return folder, folder / name
    raise FileNotFoundError("it has no weights that can be used")


def _read(path: Path) -> dict[str, Any]:
    return json.loads(path.read_bytes())
