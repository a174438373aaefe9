"""The data that a policy is trained and tuned on."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeVar

if TYPE_CHECKING:
    from dragoman.arrays import Floats, Ints, Sparse
    from dragoman.data import Dialog
    from dragoman.interfaces.clustering import Encoder, Placer
    from dragoman.interfaces.lm import LM
    from dragoman.ngram.text import Text

T = TypeVar("T")


class Speaker(NamedTuple):
    name: str | None  # case-folded
    roles: Floats  # the probability of each role


@dataclass(frozen=True)
class EncodedTurn:
    """A finished turn, by language: the original, and any translation. It may lack a language."""

    speaker: Speaker
    texts: dict[str, str]
    sentences: dict[str, Ints]  # `<s> … </s>`; word for word where a translation is missing
    tokens: dict[str, list[str]]  # the words of those ids, without `<s>` and `</s>`


@dataclass(frozen=True)
class HeldOutTurn:
    """A turn to predict. `sentence` has the ids known before it, or is None in another language."""

    sentence: Ints | None
    said: EncodedTurn


class Subdomains(Protocol):
    """Clusters of whole training dialogs. They are found in one language, and serve all."""

    lang: str  # the language that was clustered
    memberships: Sparse  # [dialogs, k]; empty for a dialog that was set aside
    prior: Floats  # [k]
    placer: Placer | None  # the clusterer's own, for vectors in `lang`

    @property
    def encoders(self) -> Mapping[str, Encoder]:
        """The fitted featurizer of each language, `lang` first."""

    @property
    def centroids(self) -> Mapping[str, Placer]:
        """For each language, the placer whose logits are cosines to the clusters' means."""


class Training(Protocol):
    """One language's training data. Each turn that has this language is a sentence."""

    lang: str
    seed: int
    order: int  # of the configured LM builder
    n_roles: int
    text: Text
    dialog_of: Ints  # each sentence's dialog
    whole: Any  # `whole.dialogs` are the dialogs, in all their languages

    @property
    def k(self) -> int:
        """The number of sub-domains that the run asked for or chose."""

    @property
    def role_of(self) -> Ints:
        """Each sentence's speaker role, below `n_roles`, or −1."""

    @property
    def baseline(self) -> LM:
        """The unadapted LM: the user's own, or else the training text's."""

    @property
    def background(self) -> LM:
        """The LM to adapt: the baseline, interpolated with the training text's if those differ."""

    @property
    def unigram(self) -> Floats:
        """The background's distribution when there is no context: [vocabulary]."""

    def bank(self, memberships: Sparse) -> LM:
        """Estimate an LM for each column of memberships [sentences, k]."""

    def subdomains(self, k: int | None = None) -> Subdomains:
        """Cluster the dialogs, by default into the run's `k`."""

    def subdomain_bank(self, k: int | None = None) -> LM:
        """Estimate an LM for each sub-domain."""

    def cluster_sentences(self, vectors: Floats, k: int, seed: int) -> Ints:
        """Label a unit vector for each sentence, from 0 with no gaps, by the run's clusterer."""

    def once(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Call `compute` the first time that `key` is asked for, so `tune` and `fit` share work."""


class Fold(Protocol):
    """Training data, and held-out dialogs that it does not contain."""

    held_out: list[Dialog]

    @property
    def training(self) -> Training: ...

    @property
    def dialogs(self) -> list[list[HeldOutTurn]]:
        """The held-out dialogs as word ids, for `dragoman.live.replay`."""
