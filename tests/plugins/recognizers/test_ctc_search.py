import math
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby, product

import numpy as np
import pytest

import dragoman
from dragoman.data import Hypothesis
from dragoman.interfaces import Weights
from dragoman_plugins.recognizers.ctc_search import MAX_HYPOTHESES, PrefixBeamSearch
from tests.hearing import rescore
from tests.samples import dialog, planted

TINY = ["a", "", "b", " ", "<unk>"]
LETTERS = ["", " ", *"abcdefghijklmnopqrstuvwxyz"]
WEIGHTS = Weights(1.0, 1.0, -4.0)


@pytest.fixture(scope="module")
def model():
    return dragoman.run(["k=3"], train=planted()).model


def noise(frames, seed):
    return np.log(np.random.default_rng(seed).dirichlet(np.ones(len(TINY)), frames))


def every_text(heard):
    """Sums over all the alignments."""
    sums = defaultdict(float)
    for path in product(range(4), repeat=len(heard)):
        text = " ".join("".join(TINY[label] for label, _ in groupby(path)).split())
        sums[text] += math.exp(heard[range(len(heard)), path].sum())
    return [Hypothesis(text, math.log(total)) for text, total in sums.items()]


def said(text, meant=None, doubt=3.0):
    """Peaky scores for `text`. Where `meant` differs, its letter is `doubt` nats behind."""
    heard = np.full((3 * len(text), len(LETTERS)), -30.0)
    heard[1::3, 0] = heard[2::3, 0] = 0
    for n, (first, second) in enumerate(zip(text, meant or text, strict=True)):
        heard[3 * n, LETTERS.index(second)] = -doubt
        heard[3 * n, LETTERS.index(first)] = 0
    return heard.astype(np.float16)


def decode(heard, fusion, beam=32):
    return PrefixBeamSearch(LETTERS)(heard, fusion, beam, 20, 20)


def assert_same(found, expected):
    assert [h.text for h in found] == [h.text for h in expected]
    assert [h.score for h in found] == pytest.approx([h.score for h in expected])


@pytest.mark.parametrize("frames", range(7))
def test_scores_are_sums_over_alignments(frames):
    heard = noise(frames, frames)
    expected = sorted(every_text(heard), key=lambda h: -h.score)[:MAX_HYPOTHESES]
    assert_same(PrefixBeamSearch(TINY)(heard, None, 2000, math.inf, 20), expected)


@pytest.mark.parametrize("seed", range(4))
def test_the_search_finds_the_best_fused_scores(seed):
    train = [dialog("a ab", "b a ba", "ab ab b"), dialog("ba b", "a a ab")] * 5
    session = dragoman.run(["k=1", "policy=static"], train=train).model.session()
    session.observe("bab a")  # new, but with no share of its own from this policy
    heard, fusion = noise(6, seed), session.fusion(Weights(0.8, 1.5, -1.0), None, "en")
    texts = every_text(heard)
    best = np.argsort(-fusion.features(texts) @ fusion.weights.vector)[:MAX_HYPOTHESES]
    assert_same(PrefixBeamSearch(TINY)(heard, fusion, 2000, math.inf, 2), [texts[n] for n in best])


def test_the_first_pass_finds_what_rescoring_cannot(model):
    meant = "the doctor and the nurse please my tablet dose is the fever and your blood"
    heard = said(
        "thi ductor end tha norse pleese my tablit doze is tha fiver end yoor blood", meant
    )
    fusion = model.session().fusion(WEIGHTS, None, "en")
    assert rescore(decode(heard, None), fusion) != meant
    first = decode(heard, fusion)[0]
    assert (first.text, first.score) == (meant, pytest.approx(-3 * 12, abs=0.01))


def test_the_dialog_decides_between_words_with_one_search(model):
    search, heard = PrefixBeamSearch(LETTERS), said("my dose", "my fare", doubt=0.0)
    for history, expected in ("fever nurse tablet", "my dose"), ("ticket express", "my fare"):
        session = model.session()
        for _ in range(3):
            session.observe(history)
        assert search(heard, session.fusion(WEIGHTS, None, "en"), 32, 20, 20)[0].text == expected


def test_an_unknown_word_is_possible_and_once_said_is_preferred(model):
    session, heard = model.session(), said("my doctor kwokka", "my doctor quokka", doubt=1.0)
    assert decode(heard, session.fusion(WEIGHTS, None, "en"))[0].text == "my doctor kwokka"
    session.observe("your doctor quokka and café 42")
    assert decode(heard, session.fusion(WEIGHTS, None, "en"))[0].text == "my doctor quokka"


def test_look_ahead_keeps_a_word_in_a_beam_of_one(model):
    heard, fusion = said("lxggage", "luggage"), model.session().fusion(WEIGHTS, None, "en")
    assert [h.text for h in decode(heard, fusion, beam=1)] == ["luggage"]


def test_threads_share_a_search(model):
    search, rng = PrefixBeamSearch(LETTERS), np.random.default_rng(0)
    heard = [said("the fever is my pain") + rng.normal(0, 9, (60, len(LETTERS))) for _ in range(8)]

    def run(scores):
        return search(scores, model.session().fusion(WEIGHTS, None, "en"), 16, 20, 20)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(run, heard)) == list(map(run, heard))
