import base64
import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from threading import Event
from time import monotonic

import numpy as np
import pytest

from dragoman.data import Audio
from dragoman.runtime.session import Session
from dragoman.server import sessions
from dragoman.server.turn_log import TurnLog
from dragoman.speech.audio import MAX_BYTES, as_wav, is_silent, read_audio
from tests.framework.server.hosting import converse, hosted, new_session, untimed
from tests.samples import phrases, planted


@pytest.fixture(scope="module")
def http(model):
    with hosted(model) as http:
        yield http


def silence(seconds):
    return as_wav(Audio(np.zeros(8000 * seconds), 8000))


def test_replies_are_those_of_a_session_in_python(http, model):
    about = http.get("/api/model").json()
    assert (about["languages"], about["roles"]) == ({"en": "de", "de": "en"}, ["clerk", "guest"])
    path, session = new_session(http), model.session()
    turn = {"text": "regev", "speaker": "clerk", "lang": "de", "translation": "my fever cough"}
    assert http.post(f"{path}/observe", json=turn).json() == {"turns": 1}
    session.observe(**turn)
    weights = http.get(f"{path}/weights").json()
    assert [w["weight"] for w in weights] == session.weights != model.session().weights
    assert [w["terms"] for w in weights] == model.lms.terms
    scores = http.post(f"{path}/score", json={"text": "the quokka", "speaker": "guest"}).json()
    assert scores == [s._asdict() for s in session.score("the quokka", "guest")]
    words = session.next_words("the")
    assert http.post(f"{path}/next-words", json={"prefix": "the", "top": None}).json() == words
    best = http.post(f"{path}/next-words", json={"prefix": "the", "top": 3}).json()
    assert list(best.values()) == sorted(words.values(), reverse=True)[:3]
    for text, route in ("where does it hurt", "concept"), ("my luggage is in the lobby", "mt"):
        found = http.post(f"{path}/translate", json={"text": text}).json()
        expected = json.loads(json.dumps(asdict(session.translate(text))))
        assert untimed(found).items() >= untimed(expected).items()
        assert found["route"] == route
    assert http.post(f"{path}/observe", json=turn).json() == {"turns": 2}


def test_suggestions_are_concepts_that_serve_and_can_all_be_refused(http, model):
    path, concepts = new_session(http), model.concepts.matcher.inventory.concepts
    found = http.post(f"{path}/translate", json={"text": "take two tablets daily"}).json()
    assert concepts[found["alternatives"][0]].dropped and found["in_scope"]
    assert found["suggestions"] == []
    found = http.post(f"{path}/translate", json={"text": "where does it not hurt"}).json()
    [suggestion] = found["suggestions"]
    assert not suggestion.pop("weak")
    assert suggestion.pop("differences") == [{"kind": "negation", "words": ["not"]}]
    assert suggestion["text"] == "Wo tut es weh?" and "choices" not in found
    for allowed, text in (False, "Wo schmerzt es?"), (True, "Wo tut es weh?"):
        asked = {"text": "where does it hurt", "concepts": allowed}
        assert http.post(f"{path}/translate", json=asked).json()["text"] == text


def test_a_refused_translation_is_only_a_draft(http):
    found = http.post(f"{new_session(http)}/translate", json={"text": "my room is 246"}).json()
    assert (found["text"], found["draft"]) == (None, "Mein Zimmer ist 260.")
    assert "246" in found["problem"]


def test_a_tag_with_a_region_reaches_the_models_language(http):
    def replies(english, german):
        path, said = new_session(http), {"text": "where does it hurt", "lang": english}
        calls = [(call, said) for call in ("translate", "observe", "score")]
        calls += [("next-words", {"lang": german}), ("speak", {"text": "Hallo", "lang": german})]
        replies = (http.post(f"{path}/{c}", json=body).raise_for_status() for c, body in calls)
        return [untimed(reply.json()) for reply in replies]

    assert replies("en-US", "de_AT") == replies("eng", "DE") == replies("en", "de")


@pytest.mark.parametrize(
    ("kind", "method", "call"),
    [
        ("translator", "nbest", "translate"),
        ("recognizer", "listen", "interpret"),
        ("synthesizer", "speak", "speak"),
    ],
)
def test_an_engines_failure_is_a_problem(http, model, monkeypatch, kind, method, call):
    monkeypatch.setattr(type(model.engines.of(kind)[0]), method, lambda *args: 1 / 0)
    tone = as_wav(Audio(0.5 * np.sin(np.arange(16000) / 5), 16000))
    body = {"content": tone} if call == "interpret" else {"json": {"text": "pillow"}}
    reply = http.post(f"{new_session(http)}/{call}", **body)
    assert reply.status_code == 200 and f"The {kind} failed" in reply.json()["problem"]


def test_fifty_concurrent_sessions_each_give_what_they_give_alone(http):
    dialogs = [[*d["turns"][:3], phrases()[i % 25]] for i, d in enumerate(planted(50, seed=3))]
    alone = [converse(http, turns) for turns in dialogs]
    with ThreadPoolExecutor(50) as pool:
        assert list(pool.map(lambda turns: converse(http, turns), dialogs)) == alone
    assert len({json.dumps(replies) for replies in alone}) == 50


def test_a_slow_call_holds_up_its_own_session_and_no_other(http, monkeypatch):
    started, finish = Event(), Event()

    def slow(session, *args):
        started.set()
        finish.wait(60)
        return {"turns": len(session.turns)}

    monkeypatch.setattr(Session, "next_words", slow)
    path = new_session(http)
    with ThreadPoolExecutor(2) as pool:
        first = pool.submit(http.post, f"{path}/next-words", json={})
        started.wait(60)
        second = pool.submit(http.post, f"{path}/observe", json={"text": "fever"})
        converse(http, planted(1)[0]["turns"])
        waited = not first.done() and not second.done()
        finish.set()
    assert waited and (first.result().json(), second.result().json()) == (
        {"turns": 0},
        {"turns": 1},
    )


def chunks(size):
    return (b" " * 2**14 for _ in range(size // 2**14 + 1))


REFUSED = [
    ("observe", {"json": {"text": "a" * 1001}}, 422, "at most 1000 characters"),
    ("observe", {"json": {"text": "hi", "language": "de"}}, 422, "'language'"),
    ("observe", {"json": {}}, 422, "'text': Field required"),
    ("observe", {"json": ["hi"]}, 422, "Send a JSON object"),
    ("observe", {"content": b"{"}, 422, "Send a JSON object"),
    ("observe", {"content": rb'{"text": "\ud800"}'}, 422, "'text'"),
    ("observe", {"json": {"text": "a" * 2**16}}, 413, "64 KiB"),
    ("observe", {"content": chunks(2**16)}, 413, "64 KiB"),
    ("observe", {"json": {"text": "hi", "lang": "fr"}}, 400, "Unknown language 'fr'"),
    ("speak", {"json": {"text": "hi", "lang": "fr"}}, 400, "Unknown language 'fr'"),
    ("interpret?lang=fr", {"content": silence(1)}, 400, "Unknown language 'fr'"),
    ("interpret", {"content": b"RIFF and no more"}, 400, "not audio"),
    ("interpret", {"content": b""}, 400, "empty"),
    ("interpret", {"content": silence(181)}, 400, "over 180 seconds"),
    ("interpret", {"content": chunks(MAX_BYTES)}, 413, "25 MiB"),
]


@pytest.mark.parametrize(("call", "body", "status", "problem"), REFUSED)
def test_bad_input_is_refused_and_the_session_goes_on(http, call, body, status, problem):
    path = new_session(http)
    reply = http.post(f"{path}/{call}", headers={"Content-Type": "application/json"}, **body)
    assert reply.status_code == status and problem in reply.json()["detail"]
    assert http.post(f"{path}/observe", json={"text": "a" * 1000}).json() == {"turns": 1}


def test_silence_and_a_missing_voice_are_no_errors(http):
    path = new_session(http)
    heard = http.post(f"{path}/interpret", content=silence(1)).json()
    assert (heard["transcript"], heard["translation"]["route"], heard["speech"]) == (
        "",
        "none",
        None,
    )
    spoken = http.post(f"{path}/speak", json={"text": "Hallo", "lang": "de"}).json()
    assert spoken["speech"] is None and "no voice for 'de'" in spoken["problem"]


def test_audio_comes_back_as_audio(speaking, recording):
    with hosted(speaking) as http:
        path = new_session(http)
        heard = http.post(f"{path}/interpret?speaker=clerk", content=recording.read_bytes()).json()
        assert heard["transcript"].lower().strip("?.") == "do you have a fever"
        assert heard["translation"]["text"] == "Haben Sie Fieber?"
        assert not is_silent(read_audio(base64.b64decode(heard["speech"])))
        spoken = http.post(f"{path}/speak", json={"text": "Haben Sie Fieber?", "lang": "de"})
        assert spoken.json()["speech"] == heard["speech"]
        assert http.post(f"{path}/observe", json={"text": "yes"}).json() == {"turns": 1}


def test_a_model_may_have_either_half_alone(lms_only, concepts_only):
    said = {"text": "where does it hurt"}
    for model, route, status in (lms_only, "none", 200), (concepts_only, "concept", 400):
        with hosted(model) as http:
            path = new_session(http)
            assert http.get("/api/model").json()["dialog_lms"] == (status == 200)
            assert http.post(f"{path}/translate", json=said).json()["route"] == route
            assert http.post(f"{path}/observe", json=said).json() == {"turns": 1}
            assert http.get(f"{path}/weights").status_code == status


def test_sessions_are_bounded_and_expire_only_when_idle(model, monkeypatch):
    def at(minutes):
        monkeypatch.setattr(sessions, "monotonic", lambda: monotonic() + 60 * minutes)

    with hosted(model, sessions=2, turns=1, idle_minutes=30) as http:
        used, idle = new_session(http), new_session(http)
        at(20)
        full = http.post("/api/sessions")
        assert full.status_code == 503 and "full" in full.json()["detail"]
        replies = [http.post(f"{used}/observe", json={"text": "hi"}) for _ in range(2)]
        assert [reply.status_code for reply in replies] == [200, 409]
        at(40)
        assert [http.get(f"{path}/weights").status_code for path in (used, idle)] == [200, 404]
        assert [http.post("/api/sessions").status_code for _ in range(2)] == [201, 503]
        assert [http.delete(used).status_code for _ in range(2)] == [204, 404]
        assert http.post("/api/sessions").status_code == 201


def test_other_hosts_and_origins_are_refused(http):
    port = http.base_url.port
    for headers, status in [
        ({"Host": f"localhost:{port}", "Origin": f"http://localhost:{port}"}, 201),
        ({"Host": f"localhost.example:{port}"}, 403),
        ({"Origin": "http://site.example"}, 403),
        ({"Origin": f"http://127.0.0.1:{port + 1}"}, 403),
        ({"Origin": "null"}, 403),
    ]:
        assert http.post("/api/sessions", headers=headers).status_code == status


def test_a_failure_is_reported_without_what_was_said(http, monkeypatch, capsys):
    monkeypatch.setattr(Session, "score", lambda session, text, *args: {}[text])
    path = new_session(http)
    reply = http.post(f"{path}/score", json={"text": "quokka"})
    assert reply.status_code == 500 and "goes on" in reply.json()["detail"]
    printed = capsys.readouterr().err
    assert "KeyError" in printed and "quokka" not in printed
    assert http.get(f"{path}/weights").status_code == 200


@pytest.mark.parametrize("exists", [False, True])
def test_the_log_holds_observed_turns_only_and_for_its_owner(model, tmp_path, exists):
    log = tmp_path / "log.jsonl"
    if exists:
        log.touch()
        log.chmod(0o644)
    with hosted(model, TurnLog(log)) as http:
        path = new_session(http)
        http.post(f"{path}/translate", json={"text": "misheard"})
        http.post(f"{path}/observe", json={"text": "fever", "translation": "Fieber"})
    [record] = map(json.loads, log.read_text().splitlines())
    assert (record["session"], record["text"], record["translation"]) == (1, "fever", "Fieber")
    assert log.stat().st_mode & 0o077 == 0
