"""The best featurizer of single sentences that the installation has for a language."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal

from dragoman.errors import DragomanError, gist
from dragoman.interfaces import Context, Encoder
from dragoman.languages import language_of
from dragoman.progress import tell
from dragoman_plugins.featurizers.embedding import Embedding
from dragoman_plugins.featurizers.embedding_model import (
    MULTILINGUAL,
    MULTILINGUAL_LANGUAGES,
    is_installed,
)
from dragoman_plugins.featurizers.tfidf import Tfidf


@dataclass
class BestInstalled:
    """`embedding` with a model of the text's language, if the extra has one; or else `tfidf`."""

    gives: ClassVar[Literal["vectors", "lms"]] = "vectors"
    fork_safe = True

    def fit(self, texts: Sequence[str], context: Context) -> Encoder:
        code = language_of(context.lang)
        if code in MULTILINGUAL_LANGUAGES and is_installed():
            embedding = Embedding() if code == "en" else Embedding(MULTILINGUAL)
            try:
                return embedding.fit(texts, context)
            except DragomanError as error:
                tell(f"Sentences are compared by TF-IDF, which suggests worse. {gist(error)}")
        return Tfidf().fit(texts, context)
