"""The models that an interpreter is compared with: without its parts, one after another."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from dragoman.evaluation.interpreting.playback import memoised
from dragoman.interfaces import Verifier
from dragoman.runtime.model import Model
from dragoman.runtime.reranking import Reranker


class Conditions:
    """Makes variants of a model that share its engines, and so the lists that those have made.

    `plain` are the translator as it was before it learned anything, and its fallback.
    """

    def __init__(self, model: Model, plain: list[Any], verifier: Verifier) -> None:
        self._model, self._verifier = model, verifier
        self._plain, self._in_domain = [*map(memoised, plain)], memoised(model.engines.in_domain)
        self._general = list(self._plain)
        if (learned := model.fitted["dialog_lm"].get("translator")) and not self._in_domain:
            self._general[0] = memoised(learned)

    def adapted(self, **changes: Any) -> Model:
        model = replace(self._model, **changes)
        model.engines.built |= {"translator": self._general, "verifier": [self._verifier]}
        model.engines.in_domain = self._in_domain
        return model

    def without_phrasebooks(self, **changes: Any) -> Model:
        return self.adapted(concepts=None, reverse_concepts=None, **changes)

    def without_reranking(self, **changes: Any) -> Model:
        """Take each list's first. The beam stays as wide, so the lists are the same."""
        return self.without_phrasebooks(rerankers=self._rerankers_off(), **changes)

    def lacking_one(self, **changes: Any) -> dict[str, Model]:
        """Give the adapted model, with `changes`, without each of three parts in turn.

        Reranking was tuned for the fine-tuned translator, and so goes with it.
        """
        variants = {
            "memory": self.adapted(memory=None, **changes),
            "reranking": self.adapted(rerankers=self._rerankers_off(), **changes),
        }
        if self._model.fitted["dialog_lm"].get("translator"):
            variants = {"finetuning": self._with_plain_translator(**changes)} | variants
        return variants

    def alone(self) -> Model:
        """Give the plain translator, with the check and nothing else."""
        return self._with_plain_translator(
            concepts=None, reverse_concepts=None, memory=None, glossary=None
        )

    def _rerankers_off(self) -> dict[str, Reranker]:
        return {lang: Reranker(each.n, {}) for lang, each in self._model.rerankers.items()}

    def _with_plain_translator(self, **changes: Any) -> Model:
        model = self.adapted(rerankers={}, fitted={}, **changes)
        model.engines.built["translator"], model.engines.in_domain = self._plain, None
        return model
