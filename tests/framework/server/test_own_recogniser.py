"""`rescore` and `hints` over HTTP."""

from dataclasses import asdict

import pytest

import dragoman
from tests.framework.server.hosting import hosted, new_session
from tests.lists import calls

LIST = [{"text": "i have chess pane", "score": -2.0}, {"text": "i have chest pain", "score": -2.5}]


@pytest.fixture(scope="module")
def trained():
    train = calls(60, 0)
    train[0]["turns"] += [{"speaker": "patient", "text": "my name is zebulon", "lang": "en"}] * 5
    overrides = ["experiment=speech", "~translator", "k=2", "compare=none", "translation_lang=de"]
    overrides += ["policy=cache", "cheating=false", "ablation=false"]
    return dragoman.run(overrides, train=train, dev=calls(20, 1), test=calls(3, 2)).model


def test_replies_are_those_of_a_session(trained):
    session = trained.session()
    session.observe("what brings you here", "nurse")
    session.add_term("ramipril")
    tied = [["i take rammipril", -2], ["i take ramipril", -2]]
    with hosted(trained) as http:
        path = new_session(http)
        http.post(f"{path}/observe", json={"text": "what brings you here", "speaker": "nurse"})
        http.post(f"{path}/terms", json={"text": "ramipril"})
        for given, best in (LIST, "i have chest pain"), (tied, "i take ramipril"):
            reply = http.post(f"{path}/rescore", json={"hypotheses": given, "speaker": "patient"})
            found = session.rescore(given, "patient")
            expected = [asdict(h) for h in found]
            assert reply.json() == {"hypotheses": expected, "lm_used": True, "rivals": found.rivals}
            assert expected[0]["text"] == best
        assert http.post(f"{path}/rescore", json={"hypotheses": []}).json()["hypotheses"] == []
        for body in {"lang": "en-GB", "speaker": "patient"}, None:
            assert http.post(f"{path}/hints", json=body).json() == asdict(session.hints())
        refused = http.post(f"{path}/rescore", json={"hypotheses": [LIST[0], ["b", "high"]]})
        assert refused.status_code == 422 and "hypothesis 2" in refused.json()["detail"]


def test_rescoring_a_list_of_names_shows_none_of_the_corpuss(trained):
    def scores(name):
        return [LIST[0], {"text": f"my name is {name}", "score": -2.1}]

    model = trained.using(["weights.lm=1"])
    assert model.session().rescore(scores("zebulon")) != model.session().rescore(scores("zabulon"))
    for each in trained, model:
        with hosted(each) as http:
            path = new_session(http)
            rare, unknown = (
                http.post(f"{path}/rescore", json={"hypotheses": scores(name)}).text
                for name in ("zebulon", "zabulon")
            )
            assert rare.replace("zebulon", "zabulon") == unknown


def test_a_glossarys_word_that_is_rare_in_the_corpus_is_not_listed(trained, tmp_path):
    (terms := tmp_path / "terms.csv").write_text("en,de\nOttokar,Ottokar\nZebulon,Zebulon\n")
    with hosted(trained.using([f"glossary={terms}"])) as http:
        path = new_session(http)
        words = http.post(f"{path}/next-words", json={"top": None}).json()
        hints = http.post(f"{path}/hints").text
    assert "ottokar" in words and "Ottokar" in hints and sum(words.values()) == pytest.approx(1)
    assert "zebulon" not in words and "zebulon" not in hints.lower()
