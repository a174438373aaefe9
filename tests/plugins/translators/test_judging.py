"""The domain of a fine-tuned model goes only as far as its gain on dev."""

from dataclasses import dataclass

import pytest

from dragoman.data import Hypothesis
from dragoman_plugins.translators.domain import Domain
from dragoman_plugins.translators.judging import judged
from dragoman_plugins.translators.training_pairs import Origin, Pair

WORDS = ["the", "nurse", "will", "bring", "you", "some", "water", "very", "soon"]
NEAR, FAR = " ".join(WORDS[:-2] + WORDS[-1:]), " ".join(reversed(WORDS))
DOMAIN = Domain.of([" ".join(WORDS)])
DEV = [Pair(text, "that is the right translation", Origin.SPOKEN) for text in [NEAR, FAR] * 20]


@dataclass
class Knowing:
    texts: tuple

    def nbest(self, texts, source, target, n):
        said = ("that is the right translation" if t in self.texts else "wrong" for t in texts)
        return [[Hypothesis(text, 0)] for text in said]


@pytest.mark.parametrize(
    ("tuned", "plain", "routed"),
    [((NEAR, FAR), (), [True, True]), ((NEAR,), (FAR,), [True, False]), ((), (NEAR, FAR), None)],
)
def test_a_model_that_has_forgotten_gets_only_text_like_its_training(tuned, plain, routed):
    assert NEAR in DOMAIN and FAR in DOMAIN
    found = judged(Knowing(tuned), Knowing(plain), ("en", "de"), DEV, DOMAIN)
    assert (found and [NEAR in found, FAR in found]) == routed
