"""LibreTranslate's routes."""

import pytest

from dragoman.languages.identification import language_probabilities
from tests.framework.server.hosting import hosted
from tests.framework.server.test_models import trained

LUGGAGE, GEPAECK = "my luggage is in the lobby", "Mein Gepäck ist in der Lobby."
FRENCH = "Je voudrais une chambre pour deux personnes."
ASKED = {"q": LUGGAGE, "source": "en", "target": "de"}


@pytest.fixture(scope="module")
def http(model):
    with hosted(model, turns=5) as http:
        yield http


@pytest.mark.parametrize(
    "body",
    [
        {"json": ASKED | {"format": "text", "api_key": ""}},
        {"data": ASKED},
        {"files": {name: (None, value) for name, value in ASKED.items()}},
        {"params": ASKED},
    ],
)
def test_a_text_comes_as_json_or_as_a_form(http, body):
    assert http.post("/translate", **body).json() == {"translatedText": GEPAECK}


def test_a_list_gets_lists(http):
    body = {"q": [LUGGAGE, "", "where does it hurt"], "source": "auto", "alternatives": 2}
    found = http.post("/translate", json=ASKED | body).json()
    assert found["translatedText"][:2] == [GEPAECK, ""] and found["translatedText"][2]
    assert [each["language"] for each in found["detectedLanguage"]] == ["en"] * 3
    assert found["alternatives"] == [[], [], []]


def test_several_models_languages_are_listed_detected_and_chosen(model, machine):
    with hosted([trained("fr").using(machine), model]) as http:
        assert http.get("/languages").json() == [
            {"code": "en", "name": "English", "targets": ["de", "fr"]},
            {"code": "fr", "name": "French", "targets": ["en"]},
            {"code": "de", "name": "German", "targets": ["en"]},
        ]
        for text, lang in (LUGGAGE, "en"), (GEPAECK, "de"), (FRENCH, "fr"):
            [found] = http.post("/detect", data={"q": text}).json()
            assert found["language"] == lang and 50 < found["confidence"] <= 100
        found = http.post(
            "/translate", json={"q": GEPAECK, "source": "auto", "target": "en"}
        ).json()
    assert found["translatedText"] == "My bags are in the lobby."
    assert found["detectedLanguage"]["language"] == "de"


def test_with_no_word_to_go_by_all_languages_are_as_likely():
    assert language_probabilities("246", ["en", "de"]) == {"en": 0.5, "de": 0.5}


@pytest.mark.parametrize(
    ("changes", "status", "problem"),
    [
        ({"q": "my room is 246"}, 400, "failed the check (number)"),
        ({"q": "is my luggage in the lobby?"}, 400, "failed the check (question)"),
        ({"q": [LUGGAGE, "my room is 246"]}, 400, "Text 2: "),
        ({"q": "Ich habe starke Schmerzen."}, 400, "German, not English"),
        ({"q": "Ich habe starke Schmerzen.", "source": "auto"}, 400, "German, not English"),
        ({"q": FRENCH, "source": "auto"}, 400, "'fr' into 'de'"),
        ({"source": "de"}, 400, "'de' into 'de'"),
        ({"target": "fr"}, 400, "into 'fr'"),
        ({"target": None}, 400, "'target'"),
        ({"q": ""}, 400, "nothing to translate"),
        ({"q": "a" * 1001}, 400, "1000 characters"),
        ({"format": "html"}, 400, "'format'"),
        ({"q": [LUGGAGE] * 6}, 413, "5 texts"),
        ({"q": "a" * 2**16}, 413, "64 KiB"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_what_is_withheld_or_bad_gets_only_an_error(http, changes, status, problem):
    reply = http.post("/translate", json=ASKED | changes)
    assert (reply.status_code, list(reply.json())) == (status, ["error"])
    assert problem in reply.json()["error"]
    assert not any(word in reply.text for word in ("260", "Gepäck", "Schmerzen"))


@pytest.mark.parametrize("content", [b"{", b"[]", b"\xff"])
def test_damaged_json_gets_an_error(http, content):
    reply = http.post("/detect", content=content, headers={"Content-Type": "application/json"})
    assert reply.status_code == 400 and "Send a JSON object" in reply.json()["error"]


def test_another_sites_form_is_refused(http):
    reply = http.post("/translate", data=ASKED, headers={"Origin": "https://other.example"})
    assert reply.status_code == 403 and "other sites" in reply.json()["error"]
