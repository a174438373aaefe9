"""The conformance suite for LM builders."""

from typing import Any

import numpy as np
import scipy

from dragoman.arrays import Floats, Ints, Sparse, one_hot
from dragoman.ngram import Query, Text
from dragoman.testing import samples
from dragoman.testing.checks import given
from dragoman.testing.scoring import check_causal, check_normalised
from dragoman.testing.suite import TrainingSuite

_TOPICS = np.arange(9) // 3


class LMSuite(TrainingSuite):
    kind = "lm"

    def outputs(self, plugin: Any, seed: int) -> Any:
        lm, text = _build(plugin)
        return lm.members(Query.sentences(text.tokens))

    def test_members_are_normalised(self) -> None:
        soft = np.random.default_rng(0).dirichlet(np.ones(3), 9).astype(np.float32)
        cases: dict[str, tuple[list[str], Sparse]] = {
            "three members": (samples.UTTERANCES, one_hot(_TOPICS, 3)),
            "one member": (samples.UTTERANCES, one_hot(0 * _TOPICS, 1)),
            "a member for each sentence": (samples.UTTERANCES, one_hot(np.arange(9), 9)),
            "soft memberships": (samples.UTTERANCES, scipy.sparse.csr_array(soft)),
            "sentences in no member, and a member with none": (
                samples.UTTERANCES,
                one_hot(_TOPICS - 1, 3),
            ),
            "identical sentences": (samples.UTTERANCES[:1] * 9, one_hot(_TOPICS, 3)),
            "empty sentences": (["", "", "yes"], one_hot(np.array([0, 1, 1]), 2)),
        }
        for case, (texts, memberships) in cases.items():
            text, k = _text(texts), memberships.shape[1]
            base = _base(text)
            with given(case, text, memberships, base):
                lm = self.plugin.build(text, memberships, base)
                assert lm.size == k, f"`size` must be {k}, one for each column, not {lm.size}."
                check_normalised(lm.members, _sentence(text, 0), len(base), 1, (k,))

    def test_members_learn_from_their_own_sentences(self) -> None:
        lm, text = _build(self.plugin)
        queries = (Query.sentences(_sentence(text, row)) for row in range(len(text)))
        likeliest = [np.log(lm.members(query)).sum(axis=0).argmax() for query in queries]
        assert np.array_equal(likeliest, _TOPICS), (
            "A sentence is not likeliest under the member that was trained on it. Member m "
            "counts sentence s with the weight memberships[s, m]."
        )

    def test_does_not_see_the_future(self) -> None:
        lm, text = _build(self.plugin)
        check_causal(lm.members, _sentence(text, 0), _sentence(text, 1), len(text.vocabulary))

    def test_has_an_order(self) -> None:
        assert isinstance(getattr(self.plugin, "order", None), int), (
            "It needs an `order`: the length of n-gram to which an ARPA export cuts it."
        )

    def test_survives_saving(self) -> None:
        lm, text = _build(self.plugin)
        self.check_saving(lm, lambda lm: lm.members(Query.sentences(text.tokens)))


def _text(texts: list[str]) -> Text:
    return Text.of(map(samples.pipeline().tokenizer, texts))


def _base(text: Text) -> Floats:
    weights = text.vocabulary.uniform() * np.linspace(1, 2, len(text.vocabulary))
    return weights / weights.sum()


def _build(plugin: Any) -> tuple[Any, Text]:
    text = _text(samples.UTTERANCES)
    return plugin.build(text, one_hot(_TOPICS, 3), _base(text)), text


def _sentence(text: Text, row: int) -> Ints:
    return text.tokens[text.starts[row] : text.starts[row + 1]]
