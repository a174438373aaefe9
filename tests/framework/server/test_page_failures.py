"""The interpreter's page, in Chromium: nothing is lost when something fails."""

from contextlib import ExitStack
from dataclasses import replace
from threading import Event

import numpy as np
import pytest

from dragoman.data import Audio
from dragoman.errors import DragomanError
from dragoman.runtime.session import Session
from dragoman.server import schemas
from dragoman.server.turn_log import TurnLog
from dragoman_plugins.stages.listening import Recognize
from tests.browser import browser, chromium, expect  # noqa: F401
from tests.framework.server.hosting import hosted, new_session
from tests.framework.server.visitors import (
    GEPAECK,
    LUGGAGE,
    MICROPHONE,
    converse,
    logged,
    opened,
    until_sent,
    write,
)
from tests.hearing import always_hear

pytestmark = pytest.mark.slow  # they need a browser


@pytest.fixture(scope="module")
def microphone(chromium):
    return chromium(*MICROPHONE)


@pytest.fixture
def hears(monkeypatch):
    """Gives any recording this transcript. The real recogniser is in test_page."""

    def hears(text):
        always_hear(monkeypatch, text)

    hears(LUGGAGE)
    return hears


def talk(page, side=0):
    page.locator(".talk").nth(side).hover()
    page.mouse.down()
    expect(page.locator(".listening")).to_be_visible()
    page.wait_for_timeout(700)
    page.mouse.up()


def test_a_full_server_is_reported_and_loses_no_typing(browser, model):
    with hosted(model, sessions=1) as http:
        other = new_session(http)
        with opened(browser, http) as page:
            write(page, "pillow")
            expect(page.locator("#status.error")).to_contain_text("The server is full")
            http.delete(other)
            page.locator(".send").first.click()
            expect(page.locator("#turns .said")).to_have_text("pillow")


def test_a_turn_that_the_server_fails_on_stops_no_other(browser, model):
    with hosted(model) as http, opened(browser, http) as page:
        page.route("**/observe", lambda route: route.fulfill(status=500))
        write(page, "pillow")
        expect(page.locator(".unsent")).to_be_visible()
        write(page, LUGGAGE)
        expect(page.locator(".translation").last).to_have_text(GEPAECK)
        page.unroute_all(behavior="ignoreErrors")
        until_sent(page)
        assert page.observed == ["pillow", LUGGAGE]


def test_a_full_session_is_reported_and_still_translates(browser, model):
    with hosted(model, turns=1) as http, opened(browser, http) as page:
        for text in "pillow", LUGGAGE:
            converse(page, text)
        expect(page.locator(".turn").last).to_contain_text("can take no more")
        expect(page.locator(".translation").last).to_have_text(GEPAECK)


def test_a_turn_confirmed_while_the_server_is_down_is_logged_once(
    microphone, model, hears, tmp_path
):
    log = tmp_path / "log"
    with ExitStack() as first:
        http = first.enter_context(hosted(model, TurnLog(log)))
        with opened(microphone, http) as page:
            converse(page, "pillow")
            talk(page)
            expect(page.locator(".question .back")).to_contain_text("My bags")
            first.close()
            page.locator(".accept").click()
            expect(page.locator(".turn").last).to_contain_text("Not yet on the server")
            with hosted(model, TurnLog(log), port=http.base_url.port):
                until_sent(page)
                expect(page.locator("main")).not_to_contain_text("Not yet on the server")
    assert logged(log) == ["pillow", LUGGAGE]


def test_a_turn_whose_answer_was_lost_is_logged_once_even_after_a_restart(browser, model, tmp_path):
    log = tmp_path / "log"
    with ExitStack() as first:
        http = first.enter_context(hosted(model, TurnLog(log)))
        with opened(browser, http) as page:
            page.route("**/observe", lambda route: (route.fetch(), route.abort()))
            write(page, LUGGAGE)
            expect(page.locator(".unsent")).to_be_visible()
            page.unroute_all(behavior="ignoreErrors")
            first.close()
            with hosted(model, TurnLog(log), port=http.base_url.port):
                until_sent(page)
    assert logged(log) == [LUGGAGE]


def test_a_recording_is_kept_until_the_server_takes_it(microphone, model, hears):
    with hosted(model) as http, opened(microphone, http) as page:
        page.route("**/interpret?*", lambda route: route.abort())
        talk(page)
        expect(page.locator("#status")).to_contain_text("The server cannot be reached")
        page.unroute_all()
        page.get_by_role("button", name="Try again").click()
        expect(page.locator(".question .said")).to_have_text(LUGGAGE)


def test_a_recording_that_reaches_its_limit_says_so(microphone, model, hears, monkeypatch):
    monkeypatch.setattr(schemas, "MAX_SECONDS", 4)
    with hosted(model) as http, opened(microphone, http) as page:
        page.locator(".talk").first.hover()
        page.mouse.down()
        expect(page.locator("#status")).to_contain_text("The recording stops in")
        expect(page.locator(".question")).to_contain_text("The recording reached its limit")


def test_a_long_transcript_is_observed_whole(microphone, model, hears, tmp_path):
    hears(text := " ".join(f"word{n}" for n in range(400)))
    with hosted(model, TurnLog(log := tmp_path / "log")) as http, opened(microphone, http) as page:
        talk(page)
        page.locator(".accept").click()
        until_sent(page)
        assert "".join(logged(log)) == text and len(logged(log)) > 3
        page.locator(".withdraw").click()
        until_sent(page)
    assert logged(log) == []


def test_a_tap_says_to_hold_the_button(microphone, model):
    with hosted(model) as http, opened(microphone, http) as page:
        for side, advice in enumerate(["Keep the button held", "Halten Sie die Taste gedrückt"]):
            page.locator(".talk").nth(side).click(delay=150 * side)
            expect(page.locator("#status")).to_contain_text(advice)


def test_starting_over_closes_the_microphone(microphone, model):
    spy = """const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
    navigator.mediaDevices.getUserMedia = async (wanted) => (window.stream = await open(wanted));"""
    with hosted(model) as http, opened(microphone, http, script=spy) as page:
        expect(page.locator("#restart")).to_be_enabled()
        page.keyboard.down("1")
        expect(page.locator(".listening")).to_be_visible()
        page.evaluate("['#restart', '.erase'].forEach((x) => document.querySelector(x).click())")
        expect(page.locator(".listening")).to_have_count(0)
        assert not page.evaluate("stream.active")


def test_a_failing_recogniser_is_no_visitors_business(microphone, model, monkeypatch):
    def fail(*_):
        raise DragomanError("pip install something")

    monkeypatch.setattr(Recognize, "__call__", fail)
    with hosted(model) as http, opened(microphone, http) as page:
        talk(page, side=1)
        message = "Sprache kann gerade nicht erkannt werden. Bitte tippen Sie."
        expect(page.locator("#status")).to_have_text(message)


@pytest.mark.parametrize("ending", ["Cancelled", "That took too long"])
def test_a_request_that_hangs_ends_and_holds_up_no_other(browser, model, monkeypatch, ending):
    started, finish, translate = Event(), Event(), Session.translate

    def hang(session, *arguments):
        if not started.is_set():
            started.set()
            finish.wait(120)
        return translate(session, *arguments)

    monkeypatch.setattr(Session, "translate", hang)
    with hosted(model) as http, opened(browser, http) as page, ExitStack() as after:
        after.callback(finish.set)
        page.clock.install()
        write(page, LUGGAGE)
        assert started.wait(60)
        if ending == "Cancelled":
            page.get_by_role("button", name="Cancel").click()
        else:
            page.clock.fast_forward("01:00")
        expect(page.locator("#status")).to_contain_text(ending)
        page.locator(".send").first.click()
        expect(page.locator("#turns .translation")).to_have_text([GEPAECK])


def test_a_voice_that_failed_can_be_tried_again(browser, model):
    class Voice:
        works = False

        def speak(self, text, lang):
            if not self.works:
                raise DragomanError("The voice cannot be downloaded.")
            return Audio(0.1 * np.sin(np.arange(8000) / 5), 16000)

    served = replace(model)
    served.engines.built["synthesizer"] = [voice := Voice()]
    with hosted(served) as http, opened(browser, http) as page:
        expect(page.locator("#notices")).to_contain_text("English → German: translations are shown")
        converse(page, LUGGAGE)
        expect(page.locator(".unspoken")).to_be_visible()
        voice.works = True
        with page.expect_response(lambda r: r.url.startswith("blob:") and r.ok):
            page.get_by_role("button", name="Erneut versuchen").click()
        expect(page.locator(".unspoken")).to_be_hidden()
        expect(page.locator("#notices")).not_to_contain_text("English → German")
