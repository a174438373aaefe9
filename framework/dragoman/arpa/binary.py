"""A KenLM binary as an LM, through the kenlm module."""

from __future__ import annotations

import tempfile
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
from propcache.api import cached_property

from dragoman.arpa.read import MIN_WORD, UNKNOWN
from dragoman.arrays import Floats, Ints
from dragoman.errors import DragomanError, file_error
from dragoman.ngram import BOS, EOS, MARKERS, UNK, Query, Vocabulary, unigram
from dragoman.progress import tell
from dragoman.stored import Stored

WORD_COUNT = slice(108, 116)  # in the header: kenlm's lm/binary_format.cc
SAMPLED_CONTEXTS = 40
TOLERANCE = 1e-6


@dataclass
class KenlmBinary(Stored, tag="kenlm_binary"):
    """An LM that kenlm scores. It keeps the file's bytes, so that a stored model stands alone."""

    content: Ints
    vocabulary: Vocabulary
    unknown: float = 0.0  # what is set aside for <unk>, if the file gives it nothing
    normalise: bool = False  # whether each new context must be summed over the vocabulary

    size = 1

    def members(self, query: Query) -> Floats:
        states, words = self._states(query.tokens), self.vocabulary.words
        score, out = self._model.BaseScore, type(states[0])()
        pairs = zip(query.at.tolist(), query.words.tolist(), strict=True)
        logs = np.array([score(states[at], words[word], out) for at, word in pairs])
        probabilities = np.maximum(10.0**logs, MIN_WORD) * (query.words != BOS)
        if self.normalise:
            probabilities /= np.array([self._total(state) for state in states])[query.at]
        return ((1 - self.unknown) * probabilities + self.unknown * (query.words == UNK))[:, None]

    def sums_to_one(self) -> bool:
        """Whether it is normalised, judged on contexts that are sampled from the model itself."""
        rng, words = np.random.default_rng(0), np.arange(len(self.vocabulary))
        context = [EOS]
        for _ in range(SAMPLED_CONTEXTS):
            probabilities = self.members(Query.after(context, words))[:, 0]
            if abs((total := probabilities.sum()) - 1) > TOLERANCE:
                return False
            word = int(rng.choice(words, p=probabilities / total))
            context = [BOS] if word == EOS else [*context, word]
        return True

    @cached_property
    def _model(self) -> Any:
        kenlm = _kenlm()
        config = kenlm.Config()
        config.load_method, config.show_progress = kenlm.LoadMethod.READ, False
        with tempfile.TemporaryDirectory() as folder:  # kenlm opens nothing but paths
            self.content.tofile(path := Path(folder, "lm.binary"))
            return kenlm.Model(str(path), config)

    @cached_property
    def _totals(self) -> dict[Any, float]:
        return {}

    def _total(self, state: Any) -> float:
        if state not in self._totals:
            score, out = self._model.BaseScore, type(state)()
            logs = np.array([score(state, word, out) for word in self.vocabulary.words])
            self._totals[state] = np.maximum(10.0 ** np.delete(logs, BOS), MIN_WORD).sum()
        return self._totals[state]

    def _states(self, tokens: Ints) -> list[Any]:
        kenlm = _kenlm()
        states = [kenlm.State() for _ in tokens]
        for t, token in enumerate(tokens.tolist()):
            if token == BOS:
                self._model.BeginSentenceWrite(states[t])
            elif token == EOS:
                self._model.NullContextWrite(states[t])
            else:
                self._model.BaseScore(states[t - 1], self.vocabulary.words[token], states[t])
        return states


def _kenlm() -> ModuleType:
    try:
        return import_module("kenlm")
    except ImportError as error:
        raise DragomanError(
            "A KenLM binary needs the kenlm module, which is not installed, and which builds only "
            "on Python 3.11 and 3.12. Use one of those, or train with the ARPA file."
        ) from error


def read_binary(path: Path) -> tuple[Vocabulary, KenlmBinary]:
    """Load a KenLM binary. Its word list is at its end: `<unk>` first, and a NUL after each."""
    content = path.read_bytes()
    start = content.rfind(b"<unk>\0")
    listed = content[start:].split(b"\0")[:-1] if start >= 0 else []
    if len(listed) < max(int.from_bytes(content[WORD_COUNT], "little"), 1):
        problem = "this KenLM binary has no word list, or is cut short. Give the ARPA file."
        raise file_error(path, None, problem)
    try:
        vocabulary = Vocabulary(list(dict.fromkeys(MARKERS + [word.decode() for word in listed])))
        lm = KenlmBinary(np.frombuffer(content, np.uint8), vocabulary)
        if unigram(lm.members, vocabulary)[UNK] <= MIN_WORD:
            lm.unknown = UNKNOWN
    except (OSError, UnicodeDecodeError) as error:
        problem = "this KenLM binary is damaged, not UTF-8, or of a kind that the kenlm module"
        raise file_error(path, None, f"{problem} cannot load. Give the ARPA file.") from error
    except DragomanError as error:
        raise file_error(path, None, str(error)) from error
    if not lm.sums_to_one():
        lm.normalise = True
        tell(
            f"{path} is not normalised (is it quantised?), so each new context is summed over "
            "the vocabulary. That is slow, and the ARPA file would not be."
        )
    return vocabulary, lm
