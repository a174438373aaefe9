"""The recurrent LM as a part of a mixture."""

from __future__ import annotations

import subprocess
import sys
from dataclasses import dataclass
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from dragoman.arrays import Floats, Ints
from dragoman.errors import DragomanError
from dragoman.extras import require
from dragoman.interfaces import EncodedTurn, ExpertOutput, ExpertScorer, Speaker, Training
from dragoman.ngram import BOS, EOS, UNK, Query
from dragoman.stage_cache import stage
from dragoman.stored import Stored
from dragoman_plugins.policies.gating import Part
from dragoman_plugins.policies.recurrent import training as script
from dragoman_plugins.policies.recurrent.lstm import Lstm

MAX_DIALOG = 1024  # tokens; a longer dialog is cut up for training, so that batches stay full


@dataclass
class Recurrent(Part):
    """An LSTM that has read the whole dialog. Training it needs PyTorch."""

    fork_safe = True

    size: int = 256  # of the embeddings and of the hidden state
    vocabulary: int = 4000  # the commonest words; the others share one class
    dropout: float = 0.25  # the share of units that training drops
    passes: int = 9  # over the training dialogs, at most
    max_tokens: int = 3_000_000  # the most that training reads, over all its passes

    def __post_init__(self) -> None:
        if min(self.size, self.vocabulary, self.passes, self.max_tokens) < 1:
            raise ValueError("size, vocabulary, passes and max_tokens must be at least 1")
        if not 0 <= self.dropout < 1:
            raise ValueError("dropout must be from 0, and below 1")

    def prefit(self, training: Training) -> tuple[Lstm, Ints]:
        """Train the LSTM. Also give each word's class; words that occur once share `<unk>`'s."""
        if not find_spec("torch"):
            require("torch", "mt")
        text = training.text
        counts = np.bincount(text.tokens, minlength=len(text.vocabulary))
        common = EOS + 1 + np.argsort(-counts[EOS + 1 :], kind="stable")[: self.vocabulary]
        listed = np.concatenate([[UNK, BOS, EOS], common[counts[common] > 1]])
        classes = np.full(len(counts) + 1, UNK, np.int32)
        classes[listed] = np.arange(len(listed))
        at = np.flatnonzero(text.tokens != EOS)
        sentences = np.searchsorted(text.starts, at, side="right") - 1
        inputs, targets = classes[text.tokens[at]], classes[text.tokens[at + 1]]
        rows = np.column_stack([inputs, training.role_of[sentences] + 1, targets])
        firsts = np.flatnonzero(np.diff(training.dialog_of[sentences], prepend=-1, append=-1))
        pieces = (range(a, b, MAX_DIALOG) for a, b in pairwise(firsts))
        starts = np.array([*(start for piece in pieces for start in piece), len(rows)])
        return _train(self, rows, starts, len(listed), training.n_roles, training.seed), classes

    def experts(self, training: Training) -> RecurrentExpert:
        lstm, classes = self.prefitted(training)
        unigram = np.append(training.unigram, 0)
        shares = np.where(classes == UNK, unigram / unigram[classes == UNK].sum(), 1)
        return RecurrentExpert(training.lang, lstm, classes, shares)


@stage
def _train(part: Recurrent, rows: Ints, starts: Ints, classes: int, roles: int, seed: int) -> Lstm:
    counts = np.bincount(rows[:, 2], minlength=classes)
    budget = min(part.passes * len(rows), part.max_tokens)
    with TemporaryDirectory() as folder:
        given, found = Path(folder, "in.npz"), Path(folder, "out.npz")
        np.savez(
            given, rows=rows, starts=starts, counts=counts, roles=roles, seed=seed, budget=budget,
            size=part.size, dropout=part.dropout,
        )  # fmt: skip
        command = [sys.executable, "-P", script.__file__, str(given), str(found)]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace")
        if done.returncode:
            cause = done.stderr.strip().rpartition("\n")[2] or "killed, perhaps for lack of memory"
            raise DragomanError(f"The recurrent LM could not be trained ({cause}).")
        with np.load(found) as arrays:
            return Lstm(**arrays)


@dataclass
class RecurrentExpert(Stored, tag="recurrent_expert"):
    """P(word) = P_LSTM(its class) · its share of that class. The state is the LSTM's."""

    lang: str
    lstm: Lstm
    class_of: Ints  # [vocabulary + 1]; the last stands for any word beyond it
    shares: Floats  # [vocabulary + 1]

    def start(self) -> Floats:
        return np.zeros((1, 2 * self.lstm.size), np.float32)

    def observe(self, state: Floats, said: EncodedTurn) -> Floats:
        if (sentence := said.sentences.get(self.lang)) is not None:
            role = self.lstm.role_input(said.speaker.roles)
            for word in self.class_of.take(sentence[:-1], mode="clip"):
                state = self.lstm.step(state, word[None], role)
        return state

    def expert_scorer(self, state: Floats, speaker: Speaker) -> ExpertScorer:
        role = self.lstm.role_input(speaker.roles)
        return lambda query: self._score(state, role, query)

    def weights(self, state: Floats) -> None:
        return None

    def _score(self, start: Floats, role: Floats, query: Query) -> ExpertOutput:
        """Score a query. The signals are the entropy, and ln P of `<unk>`'s class and of `</s>`."""
        states, node_of = self._states(start, role, query.tokens)
        logits = self.lstm.logits(states)
        logits[:, BOS] = -1e4
        logits -= logits.max(axis=1, keepdims=True)
        odds = np.exp(logits)
        totals = odds.sum(axis=1, dtype=float)
        entropy = np.log(totals) - np.einsum("nc,nc->n", odds, logits) / totals
        signals = np.column_stack([entropy, logits[:, [UNK, EOS]] - np.log(totals)[:, None]])
        nodes, words = node_of[query.at], np.minimum(query.words, len(self.class_of) - 1)
        probabilities = odds[nodes, self.class_of[words]] / totals[nodes] * self.shares[words]
        return ExpertOutput(probabilities[:, None], signals[node_of])

    def _states(self, start: Floats, role: Floats, tokens: Ints) -> tuple[Floats, Ints]:
        """Run the LSTM over the tree of the contexts' prefixes, a depth at a time.

        Gives a state for each distinct prefix, and each token's row. A context that begins with
        `</s>` is a fragment, which is read as if a rare word came before it.
        """
        inputs = self.class_of.take(tokens, mode="clip")
        at, states = np.arange(len(tokens)), [start]
        depths = at - np.maximum.accumulate(at * ((tokens == BOS) | (tokens == EOS)))
        inputs[tokens == EOS] = UNK
        node_of, first = np.zeros(len(tokens), int), 0  # `first` is the last depth's first row
        for depth in range(depths.max() + 1):
            here = np.flatnonzero(depths == depth)
            parents = node_of[here - 1] - first if depth else np.zeros(len(here), int)
            keys, rows = np.unique_inverse(parents << 32 | inputs[here])
            first += len(states[-1]) if depth else 0
            states.append(self.lstm.step(states[-1][keys >> 32], keys & 0xFFFFFFFF, role))
            node_of[here] = first + rows
        return np.concatenate(states[1:]), node_of
