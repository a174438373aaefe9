"""The interpreter's page, in Chromium: a withdrawal reaches the listener, and loses no text."""

import json
from importlib.resources import files

import pytest

from dragoman.server.messages import Messages
from dragoman.server.turn_log import TurnLog
from tests.browser import browser, chromium, expect  # noqa: F401
from tests.framework.server.hosting import hosted
from tests.framework.server.test_page_failures import hears, microphone, talk  # noqa: F401
from tests.framework.server.visitors import (
    GEPAECK,
    LOCAL,
    LUGGAGE,
    PHONE,
    VOICES,
    converse,
    logged,
    opened,
    until,
    until_sent,
    write,
)

pytestmark = pytest.mark.slow  # they need a browser

NOTICE = f"Diese Nachricht wurde zurückgenommen: „{GEPAECK}“ Bitte beachten Sie sie nicht."
ASKS = "where does it not hurt"


@pytest.fixture
def page(microphone, model, log):
    voices = VOICES % json.dumps([LOCAL])
    with (
        hosted(model, TurnLog(log)) as http,
        opened(microphone, http, script=voices, **PHONE) as page,
    ):
        expect(page.locator("#notices")).to_contain_text("German → English: translations are shown")
        converse(page, LUGGAGE)
        until(page, "spoken.length")
        yield page


def withdraw(page):
    page.locator(".withdraw").first.tap()


def spoken(page, count):
    until(page, f"spoken.length >= {count}")
    return [text for text, _ in page.evaluate("spoken")]


def test_the_listener_sees_and_hears_which_turn_was_withdrawn(page):
    for _ in range(4):
        converse(page, "<b>hello</b>")
    spoken(page, 5)
    withdraw(page)
    until_sent(page)
    assert spoken(page, 6)[5:] == [NOTICE]
    for _ in range(2):
        told = page.locator("#turns li").last.locator('[lang="de"]').first
        expect(told).to_have_text(NOTICE)
        expect(told).to_be_in_viewport(ratio=1)
        expect(page.locator("#turns .said")).to_have_text(["<b>hello</b>"] * 4)
        page.reload()
    with page.expect_download() as download:
        page.locator("#save").tap()
    assert len(json.loads(download.value.path().read_bytes())["turns"]) == 4


def test_neither_the_next_turn_nor_the_microphone_cuts_a_notice_short(page, hears):
    page.evaluate("isSlow = true")
    withdraw(page)
    assert spoken(page, 2) == [GEPAECK, NOTICE]
    until_sent(page)
    converse(page, "<b>hello</b>")
    expect(page.locator("#turns .back").last).to_be_visible()
    assert spoken(page, 2) == [GEPAECK, NOTICE]
    page.evaluate("isSlow = false")
    talk(page)
    assert spoken(page, 4)[:3] == [GEPAECK, NOTICE, NOTICE]


@pytest.mark.parametrize(
    ("answer", "left"),
    [(".choice", LUGGAGE), (".discard", LUGGAGE), (".edit", f"{LUGGAGE}\n{ASKS}")],
)
def test_withdrawing_during_a_question_keeps_both_texts(page, answer, left):
    write(page, ASKS)
    expect(page.locator(".question")).to_be_visible()
    withdraw(page)
    until_sent(page)
    expect(page.locator(".told")).to_be_in_viewport(ratio=0.99)
    page.reload()
    expect(page.locator(".question .said")).to_have_text(ASKS)
    page.locator(answer).tap()
    expect(page.locator(".question")).to_have_count(0)
    assert page.locator("textarea").first.input_value() == left


def test_withdrawing_during_a_translation_keeps_both_texts(page):
    held = []
    page.route("**/translate", lambda route: held.append(route))
    write(page, "<b>hello</b>")
    withdraw(page)
    expect(page.locator(".told")).to_be_visible()
    held[0].continue_()
    expect(page.locator("#turns .said")).to_have_text(["<b>hello</b>"])
    assert page.locator("textarea").first.input_value() == LUGGAGE


@pytest.mark.parametrize("call", ["turns/*", "observe"])
def test_a_full_disk_is_shown_and_stops_no_translation(page, log, call):
    page.route(f"**/{call}", lambda route: route.fulfill(status=507, json={"detail": "Full."}))
    if call == "observe":
        write(page, "pillow")
    else:
        withdraw(page)
        expect(page.locator(".struck")).to_contain_text("not yet on the server")
        assert spoken(page, 2) == [GEPAECK, NOTICE]
    expect(page.locator("#status")).to_contain_text("its disk may be full")
    write(page, "<b>hello</b>")
    expect(page.locator(".turn").last.locator(".back")).to_be_visible()
    expect(page.locator(".turn").last).to_contain_text("Not yet on the server")
    assert logged(log) == [LUGGAGE]
    page.unroute_all(behavior="ignoreErrors")
    until_sent(page)
    expect(page.locator("#status")).to_be_empty()
    assert logged(log) == [LUGGAGE, "pillow"] * (call == "observe") + ["<b>hello</b>"]


def test_every_built_in_language_has_the_notice_in_its_own_words():
    folders = files("dragoman").joinpath("word_lists").iterdir()
    languages = {each.name for each in folders if each.joinpath("verification.toml").is_file()}
    languages.remove("und")
    notices = {Messages().of(lang)["withdrawal"] for lang in languages}
    assert len(notices) == len(languages) >= 18
    assert all(notice.count("{text}") == 1 for notice in notices)
    assert "retirado" in Messages().of("es-MX")["withdrawal"]
    assert "訊息" in Messages().of("zh-TW")["withdrawal"]


def test_an_operators_file_gives_the_notice_for_its_language(tmp_path):
    (old := tmp_path / "sw.json").write_text('{"withdrawn": "Ujumbe umeondolewa."}')
    (new := tmp_path / "es.json").write_text('{"withdrawal": "Olvide esto: {text}"}')
    messages = Messages([old, new])
    assert messages.of("sw")["withdrawal"] == "Ujumbe umeondolewa."
    assert messages.of("es")["withdrawal"] == "Olvide esto: {text}"
