"""The interpreter's page, in Chromium: hands-free, with the real voice detector."""

import json
from base64 import b64encode
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from dragoman.data import Audio
from dragoman.runtime.turn.context import StageContext
from dragoman.server.turn_log import TurnLog
from dragoman.speech.audio import as_wav
from dragoman_plugins.stages.language import SpokenLanguage
from dragoman_plugins.stages.listening import Recognize
from tests.browser import browser, chromium, expect  # noqa: F401
from tests.framework.server.hosting import hosted
from tests.framework.server.test_page_doubts import weak  # noqa: F401
from tests.framework.server.visitors import (
    GEPAECK,
    LOCAL,
    LUGGAGE,
    MICROPHONE,
    VOICES,
    converse,
    logged,
    opened,
    until,
    until_sent,
    write,
)

pytestmark = pytest.mark.slow  # they need a browser

DOUBTED = "is my luggage in the lobby?"
# Stands in for a room. `utter` plays a WAV file into the microphone, and while `echoes` is set
# the loudspeaker does too. `sent` and `received` have the stream's text frames, `loudness` the
# peak of each binary frame sent, and `playing` the audio that has not ended or been stopped.
ROOM = """
Object.assign(window, { sent: [], received: [], loudness: [], playing: new Set(), played: 0 });
const room = new AudioContext();
const air = room.createGain();
const { start, stop } = AudioBufferSourceNode.prototype;
function sound(buffer, delay, loop = false) {
    const source = new AudioBufferSourceNode(room, { buffer, loop });
    source.connect(air);
    start.call(source, room.currentTime + delay);
    return source;
}
navigator.mediaDevices.getUserMedia = async (constraints) => {
    await room.resume();
    const { stream } = air.connect(room.createMediaStreamDestination());
    Object.assign(window, { constraints, track: stream.getTracks()[0] });
    return stream;
};
window.utter = async ([wav, loop]) => {
    const bytes = Uint8Array.from(atob(wav), (character) => character.charCodeAt(0));
    window.utterance = sound(await room.decodeAudioData(bytes.buffer), 0, loop);
    if (!loop) await new Promise((resolve) => (utterance.onended = resolve));
};
AudioBufferSourceNode.prototype.start = function (when) {
    start.call(this, when);
    playing.add(this);
    played += this.buffer.duration;
    this.addEventListener("ended", () => playing.delete(this));
    if (window.echoes) this.echo = sound(this.buffer, when - this.context.currentTime);
};
AudioBufferSourceNode.prototype.stop = function () {
    stop.call(this);
    playing.delete(this);
    if (this.echo) stop.call(this.echo);
};
window.WebSocket = class extends WebSocket {
    constructor(url) {
        window.socket = super(url);
        this.addEventListener("message", ({ data }) => {
            if (typeof data === "string") received.push(JSON.parse(data));
        });
    }
    send(data) {
        if (typeof data === "string") sent.push(JSON.parse(data));
        else loudness.push(Math.max(...data));
        super.send(data);
    }
};
"""


@pytest.fixture(scope="module")
def voiced(model, voice):
    pytest.importorskip("faster_whisper")
    return model.using([voice])


@pytest.fixture(scope="module")
def clip(voiced):
    said = voiced.engines.of("synthesizer")[0].speak("Good morning to you", "de")
    return b64encode(as_wav(said)).decode()


@pytest.fixture
def utter(monkeypatch, clip):
    """Plays a clip of speech, which a scripted recogniser hears as the given text."""
    script = SimpleNamespace(lang="en")
    monkeypatch.setattr(Recognize, "__call__", lambda _, turn, __: replace(turn, **script.heard))
    monkeypatch.setattr(SpokenLanguage, "__call__", lambda _, turn, __: turn)
    monkeypatch.setattr(StageContext, "identify", lambda *_: {script.lang: 1.0})

    def utter(page, text, lang="en", endless=False, **more):
        script.heard, script.lang = {"text": text, **more}, lang
        before = len(frames(page, "translation"))
        page.evaluate("utter", [clip, endless])
        if endless:
            expect(page.locator("#captions .said")).to_have_text(text)
        else:
            until(page, f"received.filter((f) => f.type === 'translation').length > {before}")

    return utter


@pytest.fixture
def page(browser, voiced, log):
    with hosted(voiced, TurnLog(log)) as http, opened(browser, http, script=ROOM) as page:
        switch_on(page)
        yield page


def switch_on(page):
    page.locator("#hands-free").click()
    expect(page.locator("#listening")).to_contain_text("The microphone is on")


def frames(page, kind, direction="received"):
    return [frame for frame in page.evaluate(direction) if frame["type"] == kind]


def until_spoken(page, text):
    until(page, f"received.some((f) => f.type === 'speech' && f.text.includes({json.dumps(text)}))")


def is_off(page):
    expect(page.locator("#hands-free")).to_have_attribute("aria-pressed", "false")
    expect(page.locator(".talk[disabled]")).to_have_count(0)
    return page.evaluate("track.readyState === 'ended' && socket.readyState > 1")


def test_both_speak_with_no_click_and_the_voice_is_not_a_turn(page, utter, log):
    assert page.evaluate("constraints.audio.echoCancellation")
    page.evaluate("window.echoes = true")
    utter(page, LUGGAGE)
    until(page, "played && !playing.size")
    write(page, "Mein Gepäck ist in der Lobby.", side=1)
    expect(page.locator("#turns li")).to_have_count(2)
    page.locator(".play").first.click()
    until(page, "received.some((f) => f.turn === -2) && !playing.size")
    page.evaluate("window.echoes = false")
    assert [frame["text"] for frame in frames(page, "transcript")] == [LUGGAGE]
    assert [frame["text"] for frame in frames(page, "say", "sent")][1:] == [GEPAECK]
    seconds = sum(frame["seconds"] for frame in frames(page, "speech"))
    assert page.evaluate("played") == pytest.approx(seconds)
    utter(page, "tekcit eraf", "de")  # the voice's own words would be taken for its echo
    utter(page, "where does it hurt")  # typed, it would offer suggestions
    expect(page.locator("#turns .translation").last).to_have_text("Wo tut es weh?")
    sides = page.locator("#turns li").evaluate_all("(all) => all.map((li) => li.dataset.side)")
    assert sides == ["0", "1", "1", "0"]
    until_sent(page)
    assert logged(log) == [LUGGAGE, GEPAECK, "tekcit eraf", "where does it hurt"]


def test_questions_queue_and_survive_a_reload(page, utter, log):
    page.locator("textarea").first.fill("half typed")
    utter(page, DOUBTED)
    utter(page, "where does it hurt", rivals=("where does it not hurt",))
    utter(page, "do you have a fever of 39")
    utter(page, DOUBTED)
    expect(page.locator("#queued .said")).to_have_count(3)
    page.keyboard.type(" \n")  # answers nothing
    assert GEPAECK not in page.locator("main").inner_text() and not frames(page, "speech")
    page.locator(".release").click()
    until_spoken(page, GEPAECK)
    page.locator(".choice", has_text="not").click()
    page.get_by_role("button", name="None of these").click()
    until_spoken(page, "Wo schmerzt es nicht?")
    assert [frame["type"] for frame in page.evaluate("sent")] == ["confirm", "discard", "say"]
    assert len(frames(page, "speech")) == 2
    until_sent(page)
    page.reload()
    expect(page.locator("#listening")).to_contain_text("the microphone is off")
    page.locator(".choice").first.click()
    expect(page.locator(".question .said")).to_have_text(DOUBTED)
    page.locator(".question .discard").click()
    until_sent(page)
    assert logged(log, "translation") == [GEPAECK, "Wo schmerzt es nicht?", "Haben Sie Fieber?"]
    expect(page.locator("textarea").first).to_have_value("half typed")


def test_a_weak_translation_waits_even_after_hands_free_is_off(weak, page, utter):
    utter(page, LUGGAGE)
    expect(page.locator(".question .back")).to_contain_text("My bags are in the lobby.")
    page.keyboard.press("Enter")
    page.locator("#hands-free").click()
    assert is_off(page) and GEPAECK not in page.locator("main").inner_text()
    switch_on(page)
    page.locator(".accept").click()
    until_spoken(page, GEPAECK)


def test_talking_or_withdrawing_stops_the_voice(browser, model, utter, log):
    class Drone:
        def speak(self, text, lang):
            return Audio(np.random.default_rng(0).normal(0, 0.03, 16000 * 40), 16000)

    served = replace(model)
    served.engines.built["synthesizer"] = [Drone()]
    with hosted(served, TurnLog(log)) as http, opened(browser, http, script=ROOM) as page:
        switch_on(page)
        utter(page, LUGGAGE)
        until(page, "played > 39")
        converse(page, "<b>hello</b>")
        until(page, "played > 79")
        utter(page, "tekcit eraf", "de")
        assert page.evaluate("playing.size") == 0
        expect(page.locator(".unspoken")).to_have_text(["", "Nicht vorgelesen.", ""])
        page.locator(".play").first.click()
        until(page, "played > 119")
        page.evaluate("window.withdrawn = [...playing]")
        page.locator(".withdraw").first.click()
        until_spoken(page, "zurückgenommen")
        assert not page.evaluate("withdrawn.some((source) => playing.has(source))")
        assert [frame["type"] for frame in page.evaluate("sent")][-2:] == ["hush", "say"]
        until_sent(page)
        assert logged(log) == ["<b>hello</b>", "tekcit eraf"]


def test_silence_is_sent_while_the_devices_voice_speaks(browser, model, utter, clip):
    script = ROOM + VOICES % json.dumps([LOCAL]) + "window.isSlow = true;"
    with hosted(model) as http, opened(browser, http, script=script) as page:
        switch_on(page)
        utter(page, LUGGAGE)
        expect(page.locator("#listening")).to_contain_text("wait until the voice has finished")
        assert page.evaluate("spoken") == [[GEPAECK, "local"]]
        page.evaluate("loudness.length = 0")
        page.evaluate("utter", [clip, False])
        assert set(page.evaluate("loudness")) == {0}
        page.evaluate("speechSynthesis.cancel()")
        expect(page.locator("#listening")).to_contain_text("Just talk")
        utter(page, "tekcit eraf", "de")
        expect(page.locator("#turns .said")).to_have_text([LUGGAGE, "tekcit eraf"])


def test_switching_off_finishes_the_turn_that_is_being_spoken(page, utter):
    utter(page, LUGGAGE, endless=True)
    assert GEPAECK not in page.locator("main").inner_text()
    page.locator("#hands-free").click()
    assert page.evaluate("track.readyState") == "ended"
    expect(page.locator("#turns .translation")).to_have_text(GEPAECK)
    assert is_off(page) and page.evaluate("played")
    expect(page.locator("#listening, #captions, .unspoken")).to_have_text([""] * 3)


def test_a_lost_connection_or_a_reload_keeps_the_unfinished_words(page, utter):
    utter(page, LUGGAGE, endless=True)
    page.evaluate("fetch(socket.url.replace('ws', 'http').split('/stream')[0], {method: 'DELETE'})")
    expect(page.locator("#listening")).to_contain_text("The connection was lost")
    assert is_off(page)
    page.evaluate("utterance.stop()")
    switch_on(page)  # on another session
    utter(page, GEPAECK, "de", endless=True)
    page.reload()
    expect(page.locator("textarea").first).to_have_value(LUGGAGE)
    expect(page.locator("textarea").last).to_have_value(GEPAECK)


def test_whatever_else_stops_it_says_so(page, utter):
    utter(page, "", unheard="unclear")
    expect(page.locator("#status")).to_contain_text("That was not understood")
    utter(page, LUGGAGE, endless=True)
    page.locator("#restart").click()
    page.locator(".erase").click()
    expect(page.locator("#listening")).to_contain_text("Hands-free has stopped")
    assert (
        is_off(page)
        and LUGGAGE not in page.content() + page.locator("textarea").first.input_value()
    )
    page.evaluate("utterance.stop()")
    switch_on(page)
    page.evaluate("track.dispatchEvent(new Event('ended'))")
    expect(page.locator("#listening")).to_contain_text("The microphone cannot be used")
    assert is_off(page)
    switch_on(page)
    page.evaluate("Object.defineProperty(document, 'hidden', { value: true })")
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    expect(page.locator("#listening")).to_contain_text("Hands-free has stopped")
    assert is_off(page)


def test_a_server_with_no_room_for_a_stream_leaves_the_button(browser, model):
    with hosted(model, streams=0) as http, opened(browser, http, script=ROOM) as page:
        page.locator("#hands-free").click()
        expect(page.locator("#listening")).to_contain_text("Hands-free cannot start")
        assert is_off(page)
        converse(page, LUGGAGE)
        policy = http.get("/").headers["Content-Security-Policy"]
        assert f"connect-src 'self' ws://{http.base_url.netloc.decode()} " in policy


def test_the_browsers_own_microphone_and_the_real_recogniser(chromium, speaking, recording):
    microphone = chromium(*MICROPHONE, f"--use-file-for-fake-audio-capture={recording}")
    with hosted(speaking) as http, opened(microphone, http) as page:
        switch_on(page)
        expect(page.locator("#turns .translation").first).to_have_text("Haben Sie Fieber?")
