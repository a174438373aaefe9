"""The tuner of the reranker's weights, for ASR and MT, and the paired test that keeps them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import scipy

from dragoman.arrays import Floats
from dragoman.evaluation.bootstrap import least_p, p_value, resampled_sums

FOLDS = 4
SIGNIFICANCE = 0.05
MIN_DIALOGS = 20  # to resample whole; with fewer, the test resamples turns
PENALTY = 0.1  # on the squared weights of standardised features, against the loss of one turn
_LEAST_OWN_WEIGHT = 0.05

Loss = Callable[[Floats], float]  # of statistics that are summed over turns; lower is better


class TuningList(NamedTuple):
    """One turn's hypotheses. The first is the one that is chosen with no weights."""

    dialog: int
    features: Floats  # [hypotheses, 1 + features], the system's own score first
    statistics: Floats  # [hypotheses, statistics], as a `Loss` takes them

    def chosen(self, weights: Floats) -> Floats:
        """Give the statistics of the hypothesis that these weights put first."""
        return self.statistics[np.argmax(self.features @ np.r_[1, weights])]


def log_errors(total: Floats) -> float:
    """The loss of statistics that start with a count of errors."""
    return float(np.log1p(total[0]))


def negative_log_bleu(total: Floats) -> float:
    """The loss of sacreBLEU's statistics: two lengths, then matches and totals for each order."""
    (length, reference), matches, ngrams = np.split(total + 1, [2, 6])
    return -float(np.log(matches / ngrams).mean() + min(0, 1 - reference / length))


def tuned_weights(
    lists: Sequence[TuningList], loss: Loss, seed: int
) -> tuple[Floats | None, Floats]:
    """Give weights for the features, or None unless they gain on lists that they did not see.

    Also give each turn's statistics, by cross-validation over dialogs, or else with no weights.
    """
    dialog_of = [each.dialog for each in lists]
    untuned, fold_of = np.array([each.statistics[0] for each in lists]), folds(dialog_of)
    tuned = untuned.copy()
    for fold in set(fold_of):
        if others := [each for each, own in zip(lists, fold_of, strict=True) if own != fold]:
            weights = fit_weights(others, loss)
            for turn in np.flatnonzero(np.equal(fold_of, fold)).tolist():
                tuned[turn] = lists[turn].chosen(weights)
    if is_gain(untuned, tuned, dialog_of, seed, loss):
        return fit_weights(lists, loss), tuned
    return None, untuned


def folds(dialog_of: Sequence[int]) -> list[int]:
    """Give each turn's fold. A dialog stays whole, unless there are fewer dialogs than folds."""
    dialogs, numbers = np.unique_inverse(dialog_of)
    return ((numbers if len(dialogs) >= FOLDS else np.arange(len(numbers))) % FOLDS).tolist()


def fit_weights(lists: Sequence[TuningList], loss: Loss) -> Floats:
    """Find the weights of minimum risk (Smith and Eisner, 2006; Rosti et al., 2011).

    With x a hypothesis's features less the first one's, in units of their usual size, minimise

        loss(Σ_turns Σ_h P(h) · statistics(h)) + PENALTY · |θ|² / turns,  P(h) ∝ exp(θ · x(h))

    Give θ in the features' own units, divided by the weight of the system's own score.
    """
    differences = np.concatenate([each.features - each.features[0] for each in lists])
    statistics = np.concatenate([each.statistics for each in lists])
    lengths = [len(each.features) for each in lists]
    starts, turn_of = np.cumsum([0, *lengths[:-1]]), np.repeat(range(len(lists)), lengths)
    differing = np.count_nonzero(differences, axis=0)
    sizes = np.where(differing, np.abs(differences).sum(axis=0) / np.maximum(differing, 1), 1)
    x, penalty = differences / sizes, PENALTY / len(lists)

    def risk(theta: Floats) -> tuple[float, Floats]:
        scores = x @ theta
        odds = np.exp(scores - np.maximum.reduceat(scores, starts)[turn_of])
        posterior = odds / np.add.reduceat(odds, starts)[turn_of]
        expected = posterior @ statistics
        costs = statistics @ scipy.optimize.approx_fprime(expected, loss, 1e-4)
        costs -= np.add.reduceat(posterior * costs, starts)[turn_of]
        gradient = (posterior * costs) @ x + 2 * penalty * theta
        return loss(expected) + penalty * float(theta @ theta), gradient

    start = np.eye(len(sizes))[0]
    bounds = [(_LEAST_OWN_WEIGHT, None)] + [(None, None)] * (len(sizes) - 1)
    theta = scipy.optimize.minimize(risk, start, jac=True, bounds=bounds).x / sizes
    return theta[1:] / theta[0]


def is_gain(
    before: Floats, after: Floats, dialog_of: Sequence[int], seed: int, loss: Loss = log_errors
) -> bool:
    """Tell whether the loss falls, by a two-sided paired bootstrap.

    `before` and `after` are [turns, statistics], or each turn's errors.
    """
    if not len(dialog_of):
        return False
    pairs = np.column_stack([before, after])
    dialogs, numbers = np.unique_inverse(dialog_of)
    if len(dialogs) >= MIN_DIALOGS:
        pairs = np.column_stack([np.bincount(numbers, column) for column in pairs.T])

    def fall(total: Floats) -> float:
        old, new = np.split(total, 2)
        return loss(old) - loss(new)

    changed = int(np.not_equal(*np.hsplit(pairs, 2)).any(axis=1).sum())
    if (gain := fall(pairs.sum(axis=0))) <= 0 or least_p(changed) >= SIGNIFICANCE:
        return False
    samples = np.array([fall(total) for total in resampled_sums(pairs, seed)])
    return (p_value(gain, samples, len(pairs)) or 1) < SIGNIFICANCE
