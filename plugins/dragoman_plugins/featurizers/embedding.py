"""Sentence embeddings from a pretrained encoder."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Literal

from dragoman.arrays import Floats
from dragoman.errors import DragomanError
from dragoman.hub import pinned
from dragoman.interfaces import Context
from dragoman.stored import Stored
from dragoman_plugins.featurizers.embedding_definition import Definition
from dragoman_plugins.featurizers.embedding_model import MAX_TOKENS, define, load
from dragoman_plugins.model_loading import check_model_names
from dragoman_plugins.options import check_between


@dataclass
class Embedding:
    """Sentence embeddings from a pretrained encoder, run by ONNX Runtime."""

    gives: ClassVar[Literal["vectors", "lms"]] = "vectors"
    fork_safe = True

    model: str = "sentence-transformers/all-mpnet-base-v2"  # on huggingface.co, or a folder
    max_tokens: int | None = None  # a lower limit than the model's own; the rest is ignored
    prefix: str | None = None  # put before each text, in place of the model's default prompt

    def __post_init__(self) -> None:
        check_model_names(self.model)
        check_between(3, MAX_TOKENS, max_tokens=self.max_tokens)

    def fit(self, texts: Sequence[str], context: Context) -> EmbeddingEncoder:
        """Load the model, so that a run fails before any work. Nothing is learnt."""
        try:
            definition = define(self.model)
            name = load(pinned(self.model), definition.folder).name
        except DragomanError as error:
            raise DragomanError(
                f"{error}\nOr use featurizer=tfidf, which needs no extra and no download."
            ) from error
        if self.prefix is not None:
            definition = replace(definition, prompt=self.prefix)
        max_tokens = min(filter(None, (self.max_tokens, definition.max_tokens, MAX_TOKENS)))
        if (taken := load(name, definition.folder).prompt_tokens(definition)) + 2 > max_tokens:
            raise DragomanError(
                f"The prefix takes {taken} of the {max_tokens} tokens that '{self.model}' reads, "
                "which leaves none for the text. Shorten featurizer.prefix, or raise max_tokens."
            )
        return EmbeddingEncoder(name, max_tokens, definition)


@dataclass
class EmbeddingEncoder(Stored, tag="embedding"):
    model: str
    max_tokens: int
    definition: Definition | None = None  # format 1 stored none

    def encode(self, texts: Sequence[str]) -> Floats:
        """Return unit rows [texts, d], zero for a blank text. No row depends on its batch."""
        if self.definition is None:
            # Its stored vectors were made in this way, and new ones must compare with them.
            model = load(self.model)
            return model.embed(texts, self.max_tokens, model.format_1_definition())
        model = load(self.model, self.definition.folder)
        return model.embed(texts, self.max_tokens, self.definition)
