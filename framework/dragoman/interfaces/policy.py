"""Protocols for adaptation policies, which turn the dialog so far into the next turn's LM."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeAlias, runtime_checkable

if TYPE_CHECKING:
    from dragoman.arrays import Floats
    from dragoman.interfaces.lm import Scorer
    from dragoman.interfaces.training import EncodedTurn, Fold, Speaker, Training
    from dragoman.ngram import Query


class StateTracker(Protocol):
    """Keeps track of a dialog. States are its own, and are never changed in place."""

    def start(self) -> Any:
        """Give the state before the first turn."""

    def observe(self, state: Any, said: EncodedTurn) -> Any:
        """Give the state after one more turn."""

    def weights(self, state: Any) -> Floats | None:
        """Give the sub-domains' weights now, or None from a policy that keeps none."""


class Adapter(StateTracker, Protocol):
    """A fitted policy, for one language. Sessions share it, so it never changes."""

    def scorer(self, state: Any, speaker: Speaker) -> Scorer:
        """Give the next turn's LM, which may give a share to words that only this dialog has."""


@runtime_checkable
class Exportable(Protocol):
    """An adapter that has another model for export than for the next turn."""

    def outlook(self, state: Any, speaker: Speaker) -> Scorer:
        """Give the language model for the rest of the dialog, if contexts are cut to n-grams."""


class Policy(Protocol):
    def tune(self, folds: Sequence[Fold]) -> Any:
        """Choose settings on the folds' held-out dialogs, if any, and keep none of their text."""

    def fit(self, training: Training, settings: Any) -> Adapter: ...


@runtime_checkable
class Ablatable(Protocol):
    """A policy whose parts a run reports on."""

    def ablate(self, test: Fold, settings: Any) -> dict[str, Floats]:
        """For each lesser variant of a policy, the probability of every word and `</s>` in turn."""


@runtime_checkable
class ScoresHeldOut(Protocol):
    """A policy that scores its folds in tuning, which spares a run a pass over the dev dialogs."""

    def held_out_probabilities(self, settings: Any) -> Floats:
        """Give the tuned policy's probability of every held-out word and `</s>`, fold by fold."""


class ExpertOutput(NamedTuple):
    """One part's input to the gate of a mixture of experts."""

    probabilities: Floats  # [len(query), experts]; each expert is a normalised model
    signals: Floats  # [len(query.tokens), signals], of the context that ends at each token


ExpertScorer: TypeAlias = "Callable[[Query], ExpertOutput]"


class Experts(StateTracker, Protocol):
    """Like an adapter, but with several distributions, and signals of how far to trust them."""

    def expert_scorer(self, state: Any, speaker: Speaker) -> ExpertScorer: ...


class ExpertPolicy(Protocol):
    """A policy that, as a part of `policy=mixture`, gives the gate its experts and signals."""

    def experts(self, training: Training) -> Experts: ...
