"""The WebSocket, with a real client and a real server."""

import json
import socket

import pytest

from dragoman.server import streaming
from dragoman.server.turn_log import TurnLog
from tests.framework.server.hosting import hosted, new_session
from tests.tones import PAIRS, frames, silence, tone_model, tones, wait_for

websockets = pytest.importorskip("websockets")
from websockets.sync.client import connect  # noqa: E402

DOSE, FRIDAY, DROPS, HURT = PAIRS


@pytest.fixture(scope="module")
def model():
    with tone_model() as model:
        yield model


@pytest.fixture(scope="module")
def http(model):
    with hosted(model, streams=2) as http:
        yield http


def opened(http, path, query="", **options):
    url = f"ws://127.0.0.1:{http.base_url.port}{path}/stream?{query}"
    return connect(url, proxy=None, **options)


def rest(client):
    """Give the text frames until the stream closes, and the audio."""
    texts, audio = [], b""
    try:
        while True:
            frame = client.recv(60)
            if isinstance(frame, bytes):
                audio += frame
            else:
                texts.append(json.loads(frame))
    except websockets.ConnectionClosed:
        return texts, audio


def converse(http, path, *parts, query=""):
    with opened(http, path, query) as client:
        for frame in [*frames(*parts), '{"type": "end"}']:
            client.send(frame)
        return rest(client)


def test_every_turn_gets_a_translation_frame_and_is_logged(model, tmp_path):
    with hosted(model, log=TurnLog(tmp_path / "log")) as http:
        path = new_session(http)
        texts, audio = converse(
            http, path, tones(DROPS), silence(1), tones(DOSE), query="speakers=en:staff"
        )
        withheld, given = (frame for frame in texts if frame["type"] == "translation")
        assert withheld["text"] is None and PAIRS[DROPS] not in json.dumps(texts)
        assert (given["lang"], given["text"], len(audio)) == ("de", PAIRS[DOSE], 2 * 48_000)
        logged = [json.loads(line) for line in (tmp_path / "log").read_text().splitlines()]
        assert [(t["speaker"], t["translation"]) for t in logged] == [
            ("staff", None),
            ("staff", PAIRS[DOSE]),
        ]
        settled = [frame for frame in texts if frame["type"] == "settled"]
        assert http.delete(f"{path}/turns/{settled[0]['id']}").json() == {"turns": 1}


def test_speech_waits_for_a_confirmation_even_after_the_last_frame(model):
    with hosted(model.using(["translator.weak=true"])) as http:
        with opened(http, new_session(http), "back=true") as client:
            for frame in [*frames(tones(DOSE)), '{"type": "end"}']:
                client.send(frame)
            while (frame := json.loads(client.recv(60)))["type"] != "translation":
                assert frame["type"] in ("ready", "partial", "transcript")
            assert frame["waits"] and frame["result"]["back"] == DOSE
            client.send('{"type": "confirm", "turn": 7}')
            client.send('{"type": "confirm", "turn": 1}')
            texts, audio = rest(client)
        assert [frame["type"] for frame in texts] == ["refused", "settled", "speech"] and audio


@pytest.mark.parametrize(
    ("query", "frame", "problem"),
    [
        ("rate=1234", None, "one of 8000"),
        ("rate=fast", None, "'rate'"),
        ("ratio=1", None, "'ratio'"),
        ("lang=fr", None, "fr"),
        ("", b"abc", "half a sample"),
        ("", "hello", "must be JSON"),
        ("", '{"type": "confirm"}', "'turn'"),
    ],
)
def test_bad_input_gets_one_error_and_the_session_goes_on(http, query, frame, problem):
    path = new_session(http)
    with opened(http, path, query) as client:
        if frame:
            client.send(frame)
        [error] = [each for each in rest(client)[0] if each["type"] != "ready"]
    assert error["type"] == "error" and problem in error["problem"]
    assert client.close_code == 1008 and converse(http, path, tones(DOSE))[1]


def test_an_unknown_session_and_a_second_stream_and_a_full_server_are_refused(http):
    def problem(path):
        with opened(http, path) as client:
            return json.loads(client.recv(60)).get("problem")

    assert "no such session" in problem("/api/sessions/unknown")
    first, second, third = (new_session(http) for _ in range(3))
    with opened(http, first) as one, opened(http, second) as other:
        one.recv(60), other.recv(60)
        assert "has a stream already" in problem(first) and "full" in problem(third)
        one.socket.shutdown(socket.SHUT_RDWR)  # as when the network drops
        wait_for(lambda: problem(third) is None)


def test_another_sites_page_is_refused(http):
    with pytest.raises(websockets.InvalidStatus, match="403"):
        opened(http, new_session(http), origin="https://example.org")
    with opened(http, new_session(http), origin=str(http.base_url).rstrip("/")) as client:
        assert json.loads(client.recv(60))["type"] == "ready"


def test_a_client_that_stops_reading_is_dropped_and_holds_nobody_up(model, monkeypatch):
    monkeypatch.setattr(streaming, "SEND_SECONDS", 1)
    with hosted(model) as http:
        path = new_session(http)
        with opened(http, path, "rate=96000", max_queue=1, close_timeout=0) as deaf:
            deaf.send(json.dumps({"type": "say", "lang": "en", "text": "It is. " * 200}))
            assert converse(http, new_session(http), tones(DOSE))[1]

            def is_free():
                with opened(http, path) as again:
                    return json.loads(again.recv(60))["type"] == "ready"

            wait_for(is_free)
