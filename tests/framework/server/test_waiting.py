"""No session waits for another, or for a caller who has hung up."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event, Semaphore
from types import SimpleNamespace

import httpx
import numpy as np
import pytest

from dragoman.data import Audio
from dragoman.runtime.turn.search import Search
from dragoman.server.limits import MAX_SPEECH_JOBS
from dragoman.speech.audio import as_wav
from tests.framework.server.hosting import hosted, new_session
from tests.hearing import always_hear

SLOW, QUICK = "my room is 246", "my luggage is in the lobby"  # the first is tried again and again
WAV = as_wav(Audio(np.zeros(1600, np.float32), 16_000))
PATIENCE = 30  # seconds, after which a call that should not wait has failed


@pytest.fixture
def translator(model, monkeypatch):
    """Holds up each translation of SLOW until it is released, and counts them."""
    state = SimpleNamespace(entered=Semaphore(0), released=Event(), calls=0, ended=Event())
    [engine], run = model.engines.of("translator"), Search.run
    nbest = engine.nbest

    def held(texts, *args):
        if any("246" in text for text in texts):
            state.calls += 1
            state.entered.release()
            state.released.wait(2 * PATIENCE)
        return nbest(texts, *args)

    def watched(*args, **options):
        try:
            return run(*args, **options)
        finally:
            state.ended.set()

    monkeypatch.setattr(engine, "nbest", held)
    monkeypatch.setattr(Search, "run", watched)
    always_hear(monkeypatch, SLOW)
    return state


@contextmanager
def serving(model, translator):
    with hosted(model) as http:
        try:
            yield http
        finally:
            translator.released.set()


@pytest.mark.parametrize(
    "call, body", [("translate", {"json": {"text": SLOW}}), ("interpret", {"content": WAV})]
)
def test_others_are_served_while_sessions_translate(model, translator, call, body):
    with ThreadPoolExecutor() as pool, serving(model, translator) as http:
        for _ in range(MAX_SPEECH_JOBS + 1):
            pool.submit(http.post, f"{new_session(http)}/{call}", **body)
            assert translator.entered.acquire(timeout=PATIENCE)
        path = new_session(http)
        found = http.post(f"{path}/translate", json={"text": QUICK}, timeout=PATIENCE).json()
        assert found["text"] == "Mein Gepäck ist in der Lobby."
        http.post(f"{path}/speak", json={"text": "Hallo"}, timeout=PATIENCE).raise_for_status()


@pytest.mark.parametrize(
    "call, body", [("translate", {"json": {"text": SLOW}}), ("interpret", {"content": WAV})]
)
def test_hanging_up_cancels_the_work_and_frees_the_session(model, translator, call, body):
    with serving(model, translator) as http:
        path = new_session(http)
        with pytest.raises(httpx.ReadTimeout):
            http.post(f"{path}/{call}", timeout=1, **body)
        assert translator.entered.acquire(timeout=PATIENCE)
        assert http.post(f"{path}/observe", json={"text": "a"}, timeout=PATIENCE).json()["turns"]
        translator.released.set()
        assert translator.ended.wait(PATIENCE) and translator.calls == 1
        http.post(f"{path}/{call}", **body).raise_for_status()
        assert translator.calls > 2  # so the first would have gone on


@pytest.mark.parametrize(
    "path, body",
    [
        ("/translate", {"q": SLOW, "source": "en", "target": "de"}),
        (
            "/v1/chat/completions",
            {"model": "en-de", "messages": [{"role": "user", "content": SLOW}]},
        ),
    ],
)
def test_hanging_up_cancels_the_work_of_the_other_apis(model, translator, path, body):
    with serving(model, translator) as http:
        with pytest.raises(httpx.ReadTimeout):
            http.post(path, json=body, timeout=1)
        assert translator.entered.acquire(timeout=PATIENCE)
        for _ in range(100 * PATIENCE):
            if not (sessions := http.get("/api/model").json()["sessions"]):
                break
            time.sleep(0.01)
        translator.released.set()
        assert not sessions and translator.ended.wait(PATIENCE) and translator.calls == 1
