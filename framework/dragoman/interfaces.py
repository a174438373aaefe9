"""What each kind of plugin must do.

A plugin is a dataclass whose fields are its options. Whatever it fits, and a model then keeps,
derives from `dragoman.stored.Stored`. `dragoman.testing` checks these contracts.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Protocol, runtime_checkable

if TYPE_CHECKING:
    from dragoman.arrays import Floats, Ints, Mask, Sparse, Vectors
    from dragoman.concepts.examples import Examples
    from dragoman.data import Audio, Dialog, Hypothesis, Utterance
    from dragoman.fusion import Fusion
    from dragoman.live import Said
    from dragoman.ngram.text import Query, Text
    from dragoman.roles import Speaker
    from dragoman.training import Fold, Training


class Tokenizer(Protocol):
    """Stored with the model, so it derives from `Stored`. Tokens hold no white space."""

    def __call__(self, text: str) -> list[str]: ...


class Reader(Protocol):
    """A file format. It is chosen by `suffixes` (without `.gz`) unless the config names one.

    A reader may have just one of the two methods. With a static method `recognises(path)`, it is
    also chosen for any file or folder of which that is true. Of any other folder, it is given each
    file that has one of its suffixes. An optional `languages_of(path)` gives the languages of
    a file's text and of its translations, with None for one that the file does not state.
    """

    suffixes: ClassVar[tuple[str, ...]]

    def dialogs(self, path: Path) -> list[Dialog]: ...

    def utterances(self, path: Path) -> list[Utterance]: ...


@runtime_checkable
class NamedCorpus(Protocol):
    """A reader that also knows a public corpus's files, which makes it a `corpus=` option."""

    def parts(self, root: Path | None) -> dict[str, list[Any]]:
        """The items of "train", "dev" and "test", from `root` or else downloaded."""


@dataclass(frozen=True)
class Context:
    """What a featurizer or a clusterer may need besides its input."""

    seed: int
    lang: str
    tokenizer: Tokenizer
    labels: Sequence[str | None] | None = None  # reference labels, one for each item
    # The configured translator's n-best lists, cached; None where there is no translator.
    nbest: Callable[[Sequence[str]], list[list[Hypothesis]]] | None = None


class Encoder(Protocol):
    """A fitted featurizer."""

    def encode(self, texts: Sequence[str]) -> Any:
        """A row for each text, dense or CSR; or, from a featurizer that gives LMs, `ItemLMs`.

        A dialog's vector is the sum of its turns' rows, normalised.
        """


@runtime_checkable
class TermEncoder(Protocol):
    """An encoder whose dimensions are terms. Optional `spellings` give a readable word for each."""

    terms: list[str]

    def clusterable(self, texts: Sequence[str]) -> Mask:
        """Which of these items say enough to take part in clustering."""


class Featurizer(Protocol):
    gives: ClassVar[Literal["vectors", "lms"]]

    def fit(self, texts: Sequence[str], context: Context) -> Encoder:
        """Learn from one text for each item."""


class Distance(Protocol):
    takes: ClassVar[Literal["vectors", "lms"]]

    def table(self, features: Any) -> Floats:
        """Symmetric distances [n, n], with a zero diagonal."""


class Placer(Protocol):
    def logits(self, vectors: Vectors) -> Floats:
        """log P(cluster | x), up to a constant in each row, for unit vectors: [n, d] → [n, k]."""


@dataclass(frozen=True)
class Clusters:
    """Memberships, from a clusterer that can also place new items."""

    memberships: Floats
    placer: Placer


class Clusterer(Protocol):
    takes: ClassVar[Literal["vectors", "table", "either"]]

    def cluster(self, data: Any, k: int, context: Context) -> Ints | Floats | Clusters:
        """Labels [n], or memberships [n, k] whose rows sum to one. Label −1 sets an item aside.

        `data` is unit or zero vectors [n, d], dense or CSR, or distances [n, n]; 1 ≤ k ≤ n.
        """


class LM(Protocol):
    """One or more language models, its members, over one vocabulary."""

    @property
    def size(self) -> int:
        """The number of members."""

    def members(self, query: Query) -> Floats:
        """Each member's P(word | context): [len(query), size]."""


class LMBuilder(Protocol):
    order: int

    def build(self, text: Text, memberships: Sparse, base: Floats) -> LM:
        """One member for each column of `memberships` [sentences, k].

        `base` [vocabulary] is the distribution that members back off to, below their unigrams.
        """


class Scorer(Protocol):
    def __call__(self, query: Query) -> Floats:
        """P(word | context): [len(query)]. Over all words, it sums to one in every context."""


class Follower(Protocol):
    """Keeps track of a dialog. States are its own, and are never changed in place."""

    def start(self) -> Any:
        """The state before the first turn."""

    def observe(self, state: Any, said: Said) -> Any:
        """The state after one more turn."""

    def weights(self, state: Any) -> Floats | None:
        """The sub-domains' weights now, or None from a policy that keeps none."""


class Adapter(Follower, Protocol):
    """A fitted policy, for one language."""

    def scorer(self, state: Any, speaker: Speaker) -> Scorer:
        """The language model for the next turn."""


@runtime_checkable
class Farsighted(Protocol):
    """An adapter whose model of the next turn is not its best one for all later turns."""

    def outlook(self, state: Any, speaker: Speaker) -> Scorer:
        """The language model for the rest of the dialog, if contexts are cut to n-grams."""


class Policy(Protocol):
    def tune(self, folds: Sequence[Fold]) -> Any:
        """Settings, chosen on each fold's held-out dialogs. There may be no folds."""

    def fit(self, training: Training, settings: Any) -> Adapter: ...


@runtime_checkable
class Ablatable(Protocol):
    def ablate(self, test: Fold, settings: Any) -> dict[str, Floats]:
        """For each lesser variant of a policy, the probability of every word and `</s>` in turn."""


class Ranker(Protocol):
    """A fitted classifier."""

    def scores(self, texts: Sequence[str]) -> Floats:
        """How close each text is to each concept: [texts, k].

        Scores must compare across texts too, since one threshold on the best decides the scope.
        """


class Classifier(Protocol):
    def fit(self, examples: Examples) -> Ranker: ...


class Translator(Protocol):
    def nbest(
        self, texts: Sequence[str], source: str, target: str, n: int
    ) -> list[list[Hypothesis]]:
        """Up to n translations of each text, the best first. A list may be empty."""


class Recognizer(Protocol):
    def listen(self, audio: Audio, lang: str) -> list[Hypothesis] | Floats:
        """The costly step, which no LM touches and which is cached. Audio may be at any rate.

        Gives an n-best list, the best first, for the LM to rescore; or, from a `Decoder`, an
        array for `decode`. The list is empty if nobody speaks. Raises `UnsupportedLanguage` before
        loading anything, and `UnrecognisedSpeech` if it cannot transcribe all that was said.
        """


class Decoder(Recognizer, Protocol):
    def decode(self, heard: Floats, fusion: Fusion | None) -> list[Hypothesis]:
        """Search with the LM in the first pass. Scores are the acoustic ones alone."""


class Synthesizer(Protocol):
    def voices(self, lang: str) -> list[str]:
        """The default first."""

    def speak(self, text: str, lang: str, voice: str | None = None) -> Audio: ...
