"""The interpreter's page, in Chromium: keeping, saving, withdrawing and erasing."""

import json
import re
from time import monotonic, time

import pytest

from dragoman.corpus.formats import read_items
from dragoman.data import Turn
from dragoman.server import sessions
from dragoman.server.turn_log import TurnLog
from tests.browser import browser, chromium, expect  # noqa: F401
from tests.framework.server.hosting import hosted
from tests.framework.server.visitors import (
    GEPAECK,
    LUGGAGE,
    converse,
    logged,
    opened,
    until,
    until_sent,
    write,
)

pytestmark = pytest.mark.slow  # they need a browser


@pytest.fixture
def page(browser, model, log):
    files = TurnLog(log), TurnLog(log.with_name("proposals"))
    allowed = ["clipboard-read", "clipboard-write"]
    with hosted(model, *files) as http, opened(browser, http, permissions=allowed) as page:
        page.http = http
        yield page


def shares(page):
    return page.locator(".share").all_inner_texts()


def test_a_conversation_survives_a_reload_and_leaving(page, log):
    converse(page, LUGGAGE)
    expect(page.locator("#subdomains")).to_be_visible()
    before = shares(page)
    page.locator("textarea").nth(1).fill("noch nicht gesendet")
    page.locator("select").first.select_option("Speaker 1")
    write(page, "where does it hurt")
    expect(page.locator(".best")).to_be_focused()
    for leave in page.reload, lambda: (page.goto(f"{page.url}docs"), page.go_back()):
        leave()
        expect(page.locator("#turns .translation")).to_have_text([GEPAECK])
        expect(page.locator(".share")).to_have_text(before)
        expect(page.locator("textarea").nth(1)).to_have_value("noch nicht gesendet")
        expect(page.locator(".question .said")).to_have_text("where does it hurt")
    page.locator(".best").click()
    until_sent(page)
    assert logged(log) == [LUGGAGE, "where does it hurt"]
    assert logged(log, "speaker") == ["clerk", "Speaker 1"]


def test_an_expired_session_is_restored_and_not_logged_again(page, log, monkeypatch):
    converse(page, LUGGAGE)
    expect(page.locator("#subdomains")).to_be_visible()
    monkeypatch.setattr(sessions, "monotonic", lambda: monotonic() + 3600)
    converse(page, "pillow")
    assert page.observed == [LUGGAGE] * 2 + ["pillow"] and logged(log) == [LUGGAGE, "pillow"]


def test_what_is_saved_or_copied_is_a_corpus(page, tmp_path):
    converse(page, LUGGAGE)
    converse(page, '=1+1 "ja"', side=1)
    with page.expect_download() as download:
        page.locator("#save").click()
    download.value.save_as(saved := tmp_path / download.value.suggested_filename)
    page.locator("#copy").click()
    expect(page.locator("#status")).to_contain_text("kopiert")
    (pasted := tmp_path / "pasted.txt").write_text(page.evaluate("navigator.clipboard.readText()"))
    for path in saved, pasted:
        [dialog] = read_items(path, "dialogs")
        assert dialog.turns == (
            Turn(LUGGAGE, "clerk", "en", GEPAECK),
            Turn('=1+1 "ja"', "guest", "de"),
        )


def test_a_withdrawn_turn_leaves_the_page_the_session_and_the_log(page, log):
    converse(page, LUGGAGE)
    expect(page.locator("#subdomains")).to_be_visible()
    before = shares(page)
    converse(page, "regev hguoc regev", side=1)
    write(page, "where does it hurt")
    page.locator(".best").click()
    expect(page.locator(".share")).not_to_have_text(before)
    until_sent(page)
    page.get_by_role("button", name="Withdraw").last.click()
    page.get_by_role("button", name="Ändern").click()
    expect(page.locator(".withdrawn")).to_contain_text(["Bitte beachten Sie sie nicht"] * 2)
    expect(page.locator("textarea").first).to_have_value("where does it hurt")
    expect(page.locator(".share")).to_have_text(before)
    until_sent(page)
    assert logged(log) == [LUGGAGE] and logged(log.with_name("proposals")) == []
    page.reload()
    expect(page.locator("#turns .said")).to_have_text([LUGGAGE])


def test_what_speakers_confirm_or_correct_is_proposed(page, log):
    expect(page.locator("#notices")).to_contain_text("A translator may later read")
    converse(page, LUGGAGE)
    write(page, "where does it not hurt")
    page.locator(".choice").click()
    write(page, "do you have a fever of 39")
    page.locator(".question .edit").click()
    converse(page, "<b>hello</b>")
    proposals = log.with_name("proposals")
    assert list(
        zip(*(logged(proposals, k) for k in ("kind", "original", "text")), strict=True)
    ) == [
        ("chose", "where does it not hurt", "where does it hurt"),
        ("corrected", "do you have a fever of 39", "<b>hello</b>"),
    ]


@pytest.mark.parametrize("moment", ["idle", "asking", "waiting", "editing"])
def test_starting_over_asks_first_and_leaves_nothing(page, moment):
    expect(page.locator("#notices p")).to_have_count(4)
    fresh = page.locator("body").inner_text()
    converse(page, LUGGAGE)
    expect(page.locator("#subdomains")).to_be_visible()
    page.locator("textarea").nth(1).fill("geheim")
    page.locator("select").nth(1).select_option("clerk")
    if moment == "waiting":
        page.route("**/translate", lambda route: None)
    if moment != "idle":
        write(page, "where does it hurt")
    if moment == "editing":
        page.locator(".question .edit").click()
    page.locator("#restart").click()
    page.keyboard.press("Enter")  # the safe answer has the focus
    expect(page.locator("#turns li")).to_have_count(1)
    page.locator("#restart").click()
    with page.expect_response(lambda r: r.request.method == "DELETE"):
        page.get_by_role("button", name="Erase").click()
    assert page.locator("body").inner_text() == fresh
    assert [x.input_value() for x in page.locator("textarea, select").all()] == [
        "clerk",
        "",
        "guest",
        "",
    ]
    kept = page.content() + page.evaluate("JSON.stringify([sessionStorage, localStorage])")
    assert not re.search("luggage|Gepäck|geheim|hurt", kept)
    assert page.http.get("/api/model").json()["sessions"] == {}
    page.unroute("**/translate")
    converse(page, "pillow")


@pytest.mark.parametrize("how", ["button", "selection"])
def test_starting_over_empties_the_clipboard_of_the_conversation_only(page, how):
    def start_over(warns):
        page.locator("#restart").click()
        expect(page.get_by_text("The clipboard is emptied too")).to_be_visible(visible=warns)
        page.get_by_role("button", name="Erase").click()
        expect(page.locator("#turns li")).to_have_count(0)
        return page.evaluate("navigator.clipboard.readText()")

    converse(page, LUGGAGE)
    if how == "button":
        page.locator("#copy").click()
    else:
        page.locator("#turns .said").select_text()
        page.keyboard.press("Control+c")
    until(page, "navigator.clipboard.readText().then((text) => text.includes('luggage'))")
    page.reload()
    assert start_over(warns=True) == ""
    page.evaluate("navigator.clipboard.writeText('from another program')")
    converse(page, LUGGAGE)
    assert start_over(warns=False) == "from another program"


def test_a_tab_that_is_given_anothers_storage_starts_empty(page):
    """A tab that a page opens gets a copy of its storage, as one that is reopened does."""
    converse(page, LUGGAGE)
    page.locator("textarea").first.fill("my luggage is")
    with page.expect_popup() as popup:
        page.evaluate("void open(location.href)")
    other = popup.value
    for _ in range(2):
        expect(other.locator("#restart")).to_be_enabled()
        kept = other.content() + other.evaluate("JSON.stringify(sessionStorage)")
        assert "luggage" not in kept
        other.reload()


def test_a_conversation_ends_while_its_tab_stays_on_another_page(page):
    converse(page, LUGGAGE)
    page.goto(f"{page.url}api/model")
    page.clock.set_system_time(time() + 31 * 60)
    page.go_back()
    expect(page.locator("#restart")).to_be_enabled()
    assert page.locator("#turns li").count() == 0


def test_a_conversation_that_the_last_release_stored_opens_whole(browser, model):
    found = {"text": GEPAECK, "route": "mt", "suggestions": [], "mismatches": []}
    turn = {"side": 0, "speaker": "clerk", "lang": "en", "into": "de", "text": LUGGAGE}
    stored = {
        "started": "2026-03-04T10:00:00.000Z",
        "turns": [
            {"id": "a" * 32, "side": 1, "withdrawn": True},
            turn | {"id": "b" * 32, "found": found, "state": "sent"},
        ],
        "pending": turn | {"id": "c" * 32, "found": found | {"weak": True}},
        "boxes": [{"text": LUGGAGE}, {"text": "noch nicht gesendet"}],
        "withdrawals": [],
    }
    script = f"sessionStorage['dragoman.conversation.1'] = JSON.stringify({json.dumps(stored)})"
    with hosted(model) as http, opened(browser, http, script=script) as page:
        page.locator(".accept").click()
        expect(page.locator("#turns li")).to_contain_text(["zurückgenommen", GEPAECK, GEPAECK])
        boxes = [box.input_value() for box in page.locator("textarea").all()]
        assert boxes == ["", "noch nicht gesendet"]
