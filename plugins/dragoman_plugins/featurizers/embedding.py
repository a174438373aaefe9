"""Sentence embeddings from a pretrained encoder."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal

from dragoman.arrays import Floats
from dragoman.errors import DragomanError
from dragoman.interfaces import Context
from dragoman.stored import Stored
from dragoman_plugins.featurizers.embedding_model import LONGEST, load


@dataclass
class Embedding:
    """Sentence embeddings from a pretrained encoder, run by ONNX Runtime."""

    gives: ClassVar[Literal["vectors", "lms"]] = "vectors"

    model: str = "sentence-transformers/all-mpnet-base-v2"  # on huggingface.co, or a folder
    max_tokens: int = 128  # the rest of a longer text is ignored

    def __post_init__(self) -> None:
        if not self.model.strip():
            raise ValueError("model must name a model on huggingface.co, or a folder")
        if not 3 <= self.max_tokens <= LONGEST:
            raise ValueError(f"max_tokens must be from 3 to {LONGEST}, not {self.max_tokens}")

    def fit(self, texts: Sequence[str], context: Context) -> EmbeddingEncoder:
        """Nothing is learnt. The model is loaded now, so that a run fails before any work."""
        try:
            name = load(self.model).name
        except DragomanError as error:
            raise DragomanError(
                f"{error}\nOr use featurizer=tfidf, which needs no extra and no download."
            ) from error
        return EmbeddingEncoder(name, self.max_tokens)


@dataclass
class EmbeddingEncoder(Stored, tag="embedding"):
    model: str
    max_tokens: int

    def encode(self, texts: Sequence[str]) -> Floats:
        """Unit rows [texts, d], and zero for a blank text. No row depends on the other texts."""
        return load(self.model).embed(texts, self.max_tokens)
