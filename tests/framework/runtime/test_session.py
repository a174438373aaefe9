import copy
import math
import random

import pytest

import dragoman
from dragoman.registry import registry
from tests.needs import skip_if_missing
from tests.samples import planted

TRAIN = planted(bilingual=True)


@pytest.fixture(scope="module", params=registry().plugins["policy"])
def model(request):
    with skip_if_missing(), pytest.MonkeyPatch.context() as patch:
        if request.param == "recurrent":  # it trains once for each fold
            patch.setattr("dragoman.adaptation.training.TUNING_WORDS", 0)
        parts = {"dev": planted(12, 1, bilingual=True)} if request.param == "recurrent" else {}
        return dragoman.run([f"policy={request.param}", "k=3"], train=TRAIN, **parts).model


def follow(session, turns):
    """Each turn's scores, as a live system would get them."""
    scores = []
    for turn in turns:
        scores.append(session.score(turn["text"], turn["speaker"], turn["lang"]))
        session.observe(**turn)
    return scores


def test_next_words_sum_to_one_and_agree_with_score(model):
    rng = random.Random(0)
    session = model.session()
    for turn in planted(2, seed=5, bilingual=True)[1]["turns"]:
        text = turn["text"] + " zyzzyva " + rng.choice(["the", "quokka", "eht"])
        speaker, lang = rng.choice([turn["speaker"], None, "stranger"]), turn["lang"]
        words = text.split()
        for i, (token, log10_prob, oov) in enumerate(session.score(text, speaker, lang)):
            following = session.next_words(" ".join(words[:i]), speaker, lang)
            assert math.fsum(following.values()) == pytest.approx(1, abs=1e-6)
            assert {"</s>", "<unk>"} <= following.keys() and "<s>" not in following
            expected = following.get(token, following["<unk>"]) if oov else following[token]
            assert 10**log10_prob == pytest.approx(expected, rel=1e-5)
        session.observe(text, speaker, lang, rng.choice([None, turn["translation"]]))


def test_later_turns_and_words_change_no_earlier_score(model):
    first, second = (d["turns"] for d in planted(2, seed=6, bilingual=True))
    assert follow(model.session(), first)[:3] == follow(model.session(), first[:3] + second)[:3]
    session = model.session()
    follow(session, first)
    short, long = session.score("the fever"), session.score("the fever cough ticket")
    assert [s.log10_prob for s in short[:2]] == pytest.approx([s.log10_prob for s in long[:2]])


def test_only_observe_changes_a_session(model):
    session = model.session()
    session.observe("fever cough")
    before = session.score("my zyzzyva tablet"), session.weights
    session.score("ticket zyzzyva platform")
    session.next_words("zyzzyva ticket")
    assert (session.score("my zyzzyva tablet"), session.weights) == before


def test_copied_saved_and_stored_sessions_go_on_alike(model, tmp_path):
    turns = planted(1, seed=7, bilingual=True)[0]["turns"]
    session = model.session()
    follow(session, turns[:2])
    model.save(tmp_path / "model")
    others = [session.copy(), copy.deepcopy(session), model.session(session.to_json())]
    others.append(dragoman.load(tmp_path / "model").session(session.to_json()))
    expected = follow(session, turns[2:])
    for other in others:
        assert follow(other, turns[2:]) == expected


@pytest.mark.parametrize(("lang", "text"), [("en", "fever cough"), ("xx", "revef hguoc")])
@pytest.mark.parametrize("policy", ["posterior", "likelihood"])
def test_weights_follow_either_language(policy, lang, text):
    model = dragoman.run(["k=3", f"policy={policy}"], train=TRAIN).model
    session = model.session()
    assert sum(session.weights) == pytest.approx(1) and max(session.weights) < 0.5
    for _ in range(3):
        session.observe(text, lang=lang)
    best = session.weights.index(max(session.weights))
    assert session.weights[best] > 0.9 and "fever" in model.lms.terms[best]


def test_speakers_match_in_any_case_and_languages_are_checked(model):
    session = model.session()
    assert session.score("the fever", "GUEST") == session.score("the fever", "guest")
    with pytest.raises(dragoman.DragomanError, match=r"language 'fr'.*en, xx"):
        session.score("bonjour", lang="fr")
    with pytest.raises(dragoman.DragomanError, match="not a saved session"):
        model.session("[]")


def test_a_decoder_gets_the_same_scores_step_by_step_and_in_any_batch(model):
    session = model.session()
    session.observe("my zyzzyva fever", "guest")
    scorer = session.scorer("clerk")
    turns = ["your zyzzyva is a fever", "quokka", "your ticket"]
    expected = [score.log10_prob for text in turns for score in session.score(text, "clerk")]
    session.observe("the quokka ticket")  # the scorer does not move on with its session
    asked, found = [], []
    for text in turns:
        state = scorer.start
        for word in [*text.split(), None]:
            asked.append((state, word))
            log10_prob, state = scorer.step(state, word)
            found.append(log10_prob)
    assert found == pytest.approx(expected, abs=1e-5)
    order = random.Random(0).sample(range(len(asked)), len(asked))
    batch = [log10_prob for log10_prob, _ in scorer.steps([asked[i] for i in order])]
    assert batch == pytest.approx([expected[i] for i in order], abs=1e-5)
