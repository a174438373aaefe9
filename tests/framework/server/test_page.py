import json
import re
import shutil
from contextlib import contextmanager
from time import monotonic

import pytest

from dragoman.server import sessions
from dragoman.server.turn_log import TurnLog
from tests.framework.server.hosting import hosted, new_session

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
expect.set_options(timeout=120_000)

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]


@pytest.fixture(scope="module")
def chromium():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        pytest.skip("Chromium is not on PATH")
    with playwright.sync_playwright() as driver:
        yield lambda *flags: driver.chromium.launch(executable_path=path, args=[*QUIET, *flags])


@pytest.fixture(scope="module")
def browser(chromium):
    return chromium()


@contextmanager
def opened(browser, http, path="/", **options):
    """`page.observed` lists the turns sent. A script error or a blocked resource fails the test."""
    with browser.new_context(**options) as context:
        page, problems = context.new_page(), []
        page.observed = []
        page.on("pageerror", problems.append)
        page.on("console", lambda m: "Security Policy" in m.text and problems.append(m.text))
        page.on(
            "response",
            lambda r: (
                r.ok
                and r.url.endswith("/observe")
                and page.observed.append(r.request.post_data_json["text"])
            ),
        )
        page.goto(str(http.base_url.join(path)))
        yield page
        assert not problems


@pytest.fixture
def page(browser, model):
    with hosted(model) as http, opened(browser, http) as page:
        yield page


def write(page, text, side=0):
    box = page.locator(".speaker input").nth(side)
    box.fill(text)
    box.press("Enter")


def test_typed_turns_are_translated_and_move_the_weights(page):
    write(page, "my luggage is in the lobby")
    turn = page.locator("#turns li")
    expect(turn.locator(".translation")).to_have_text("Mein Gepäck ist in der Lobby.")
    expect(turn.locator(".route")).to_have_text("Machine translation")
    expect(turn.locator(".problem")).to_contain_text("Not spoken. There is no voice for 'de'")
    expect(page.locator('[data-rank="0"] .share')).to_have_text(re.compile(r"[6-9]\d%|100%"))
    write(page, "tekcit eraf", side=1)
    expect(turn.nth(1).locator(".route")).to_have_text("Not translated")
    expect(turn.nth(1).locator(".name")).to_have_text("guest · German")
    assert page.observed == ["my luggage is in the lobby", "tekcit eraf"]


def test_a_concept_waits_to_be_confirmed(page):
    write(page, "where does it hurt")
    expect(page.locator(".best")).to_be_focused()
    expect(page.locator(".question")).not_to_contain_text("tablets")
    page.keyboard.press("Escape")
    expect(page.locator("#status")).to_contain_text("Discarded")
    write(page, "where does it hurt")
    expect(page.locator(".best")).to_be_focused()
    assert page.observed == []
    page.keyboard.press("Enter")
    expect(page.locator("#turns .route")).to_have_text("Phrasebook, approved")
    write(page, "where does it hurt")
    page.get_by_role("button", name="None of these").click()
    routes = ["Phrasebook, approved", "Machine translation"]
    expect(page.locator("#turns .route")).to_have_text(routes)
    expect(page.locator("#turns .translation").nth(1)).to_have_text("Wo schmerzt es?")
    assert page.observed == ["where does it hurt"] * 2


def test_suggestions_wait_for_the_speaker_though_mt_has_answered(page):
    write(page, "where does it not hurt")
    expect(page.locator(".choice .wording")).to_have_text(["where does it hurt"])
    expect(page.locator(".choice .serious")).to_have_text("Differs in negation: not")
    expect(page.get_by_role("button", name="None of these")).to_be_focused()
    assert page.observed == []
    page.keyboard.press("Enter")
    expect(page.locator("#turns .route")).to_have_text("Machine translation")
    write(page, "where does it not hurt")
    page.locator(".choice").click()
    translations = ["Wo schmerzt es nicht?", "Wo tut es weh?"]
    expect(page.locator("#turns .translation")).to_have_text(translations)
    assert page.observed == ["where does it not hurt", "where does it hurt"]


def test_a_refused_draft_goes_nowhere(browser, model, tmp_path):
    with hosted(model, TurnLog(log := tmp_path / "log")) as http, opened(browser, http) as page:
        calls = []
        page.on("request", lambda request: calls.append(request.url.rpartition("/")[2]))
        write(page, "my room is 246")
        expect(page.locator("#turns .problem")).to_contain_text("246")
        write(page, "do you have a fever of 39")
        expect(page.locator(".question .problem")).to_contain_text("39")
        expect(page.locator("main")).not_to_contain_text("Fieber von")
        page.get_by_role("button", name="None of these").click()
        expect(page.locator("#turns .route")).to_have_text(["Not translated"] * 2)
        expect(page.locator("main")).not_to_contain_text(re.compile("Mein Zimmer|Fieber von"))
    assert [json.loads(line)["translation"] for line in log.read_text().splitlines()] == [None] * 2
    assert "observe" in calls and "speak" not in calls


def test_markup_stays_text(page):
    write(page, "<b>hello</b>")
    expect(page.locator("#turns .said")).to_have_text("<b>hello</b>")
    expect(page.locator("#turns .translation")).to_have_text("<img src=x> hallo")
    assert page.locator("#turns :is(b, img)").count() == 0


def test_an_expired_session_is_restored(page, monkeypatch):
    write(page, "my luggage is in the lobby")
    expect(page.locator("#turns .problem")).to_contain_text("Not spoken")
    monkeypatch.setattr(sessions, "monotonic", lambda: monotonic() + 3600)
    write(page, "pillow")
    expect(page.locator("#turns li")).to_have_count(2)
    assert page.observed == ["my luggage is in the lobby"] * 2 + ["pillow"]


def test_a_full_server_is_reported_and_loses_no_typing(browser, model):
    with hosted(model, sessions=1) as http:
        other = new_session(http)
        with opened(browser, http) as page:
            write(page, "pillow")
            expect(page.locator("#status.error")).to_contain_text("The server is full")
            http.delete(other)
            page.locator(".send").first.click()
            expect(page.locator("#turns .said")).to_have_text("pillow")


def test_a_phone_needs_no_scrolling_to_talk(browser, concepts_only, model):
    for served in model, concepts_only.using(["synthesizer.models=[fr_FR-siwis-low]"]):
        size = {"width": 340, "height": 640}
        with hosted(served) as http, opened(browser, http, viewport=size) as page:
            write(page, "x" * 500)
            expect(page.locator("#turns li")).to_be_visible()
            expect(page.locator(".talk").last).to_be_in_viewport(ratio=1)
            assert page.evaluate("document.documentElement.scrollWidth") == 340


def test_the_openapi_page_needs_nothing_from_outside(browser, model):
    with hosted(model) as http, opened(browser, http, "/docs") as page:
        expect(page.locator(".opblock")).to_have_count(13)


def test_push_to_talk_by_mouse_touch_and_keyboard(chromium, speaking, recording):
    microphone = chromium(
        "--use-fake-ui-for-media-stream",
        "--use-fake-device-for-media-stream",
        f"--use-file-for-fake-audio-capture={recording}",
    )
    with hosted(speaking) as http, opened(microphone, http, has_touch=True) as page:
        talk, screen = page.locator(".talk").first, page.context.new_cdp_session(page)
        expect(page.locator("#restart")).to_be_enabled()
        talk.hover()
        box = talk.bounding_box()

        def touch(kind, *points):
            screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": list(points)})

        finger = {"x": box["x"] + 20, "y": box["y"] + 20}
        for press, release, answer in [
            (page.mouse.down, page.mouse.up, ".discard"),
            (lambda: touch("touchStart", finger), lambda: touch("touchEnd"), ".discard"),
            (lambda: page.keyboard.down("1"), lambda: page.keyboard.up("1"), ".best"),
        ]:
            press()
            expect(page.locator(".listening")).to_be_visible()
            page.wait_for_timeout(3500)  # the recording plays in real time
            release()
            expect(page.locator(".question .said")).to_contain_text("fever", ignore_case=True)
            assert page.observed == []
            page.locator(answer).click()
        expect(page.locator("#turns .translation")).to_have_text("Haben Sie Fieber?")
        with page.expect_response(lambda r: r.url.startswith("blob:") and r.ok):
            page.get_by_role("button", name="Play").click()
        assert len(page.observed) == 1
