"""Measures perplexity, through the same sessions that serve a live dialog."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from dragoman.adaptation.training import HeldOutFold
from dragoman.arrays import Floats, Mask
from dragoman.data import Dialog, texts_of
from dragoman.evaluation.bootstrap import interval, resampled_sums
from dragoman.evaluation.bounds import CHANGE
from dragoman.evaluation.estimate import Estimate, ratio
from dragoman.ngram import UNK
from dragoman.parallel import parallel_map
from dragoman.runtime.model import Model
from dragoman.stage_cache import stage

TURN = np.dtype(
    [
        ("dialog", int),
        ("position", int),
        ("spoken", bool),
        ("log10_prob", float),
        ("tokens", int),
        ("oov", int),
        ("recovered", int),
    ]
)


@dataclass
class Scores:
    """Log probabilities by turn. OOVs are left out, so all conditions have the same tokens."""

    turns: np.ndarray[Any, np.dtype[np.void]]

    def where(self, mask: Mask) -> Scores:
        return Scores(self.turns[mask])

    def rescored(self, probabilities: Floats, fold: HeldOutFold) -> Scores:
        """Return the same turns, which are the fold's, with another probability for each word."""
        known = fold.known
        recovered = ((fold.query.words != UNK) & (probabilities > 0))[~known]
        turns = self.turns.copy()
        turn_of = np.repeat(np.arange(len(turns)), turns["tokens"])
        turns["recovered"] = np.bincount(
            np.repeat(np.arange(len(turns)), turns["oov"]), recovered, len(turns)
        )
        turns["log10_prob"] = np.bincount(turn_of, np.log10(probabilities[known]), len(turns))
        return Scores(turns)

    @property
    def perplexity(self) -> float | None:
        tokens = self.turns["tokens"].sum()
        return float(10 ** (-self.turns["log10_prob"].sum() / tokens)) if tokens else None

    def by_dialog(self, column: str) -> Floats:
        dialogs = np.unique_inverse(self.turns["dialog"]).inverse_indices
        return np.bincount(dialogs, self.turns[column]).astype(float)

    def estimates(self, baseline: Scores, dialogs: Sequence[Dialog], lang: str) -> list[Estimate]:
        """The perplexity, and its change from `baseline`. Both compare only on the same tokens."""
        if self.perplexity is None:
            return []
        scored = [dialogs[number] for number in np.unique(self.turns["dialog"]).tolist()]
        ours, tokens = self.by_dialog("log10_prob"), self.by_dialog("tokens")
        losses = np.column_stack([-ours, tokens])
        gains = np.column_stack([baseline.by_dialog("log10_prob") - ours, tokens])
        over = partial(Estimate.over, basis=(lang, scored, tokens.tolist()))
        return [
            over("perplexity", "number", scored, losses, lambda s: 10 ** ratio(s)),
            over("perplexity_change", "change", scored, gains, lambda s: 10 ** ratio(s) - 1),
        ]

    def summary(self, baseline: Scores, seed: int) -> dict[str, Any]:
        """Return the perplexity, its change from `baseline`, and a 95% interval over dialogs."""
        summary = {"perplexity": self.perplexity}
        summary |= {column: int(self.turns[column].sum()) for column in ("tokens", "oov")}
        if oov := summary["oov"]:
            summary["oov_recovered"] = int(self.turns["recovered"].sum()) / oov
        if self.perplexity is None or baseline.perplexity is None:
            return summary
        loss = baseline.by_dialog("log10_prob") - self.by_dialog("log10_prob")
        losses, tokens = resampled_sums(np.column_stack([loss, self.by_dialog("tokens")]), seed).T
        change = self.perplexity / baseline.perplexity - 1
        changes = 10 ** (losses / tokens) - 1
        return summary | {
            "change": change,
            "interval": interval(change, changes, len(loss), CHANGE),
            "dialogs": len(loss),
        }


def score_dialogs(
    model: Model, dialogs: Sequence[Dialog], description: str, cheat: bool = False
) -> dict[str, Scores]:
    """Score each turn, and only then observe it, by language. `cheat` observes all first."""
    return {
        lang: Scores(turns) for lang, turns in _score(model, dialogs, description, cheat).items()
    }


@stage
def _score(
    model: Model, dialogs: Sequence[Dialog], description: str, cheat: bool
) -> dict[str, Any]:
    scored = parallel_map(partial(_score_dialog, model, cheat), dialogs, description)
    rows: dict[str, list[tuple[Any, ...]]] = {lang: [] for lang in model.lms.adapters}
    for number, turns in enumerate(scored):
        for lang, *row in turns:
            rows[lang].append((number, *row))
    return {lang: np.array(turns, TURN) for lang, turns in rows.items()}


def _score_dialog(model: Model, cheat: bool, dialog: Dialog) -> list[tuple[Any, ...]]:
    """Return a row for each turn and language: the language, then `TURN` from its position on."""
    session, rows = model.session(), []
    for turn in dialog.turns if cheat else ():
        session.observe(turn.text, turn.speaker, turn.lang, turn.translation)
    for position, turn in enumerate(dialog.turns):
        for lang, text in texts_of(turn, model.lms.adapters).items():
            scorer, tokens = session.scorer(turn.speaker, lang), session.tokenizer(lang)(text)
            known = [score.log10_prob for score in scorer.sentence(tokens) if not score.oov]
            oov = len(tokens) + 1 - len(known)
            counts = len(known), oov, oov and scorer.recovered(tokens)
            rows.append((lang, position, lang == turn.lang, sum(known), *counts))
        if not cheat:
            session.observe(turn.text, turn.speaker, turn.lang, turn.translation)
    return rows
