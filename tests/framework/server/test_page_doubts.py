"""The interpreter's page, in Chromium: what is checked, and what a speaker is asked."""

import pytest

from dragoman.server.turn_log import TurnLog
from dragoman_plugins.translators.nbest_file import NbestFile
from tests.browser import browser, chromium, expect  # noqa: F401
from tests.framework.server.hosting import hosted
from tests.framework.server.test_page import page  # noqa: F401
from tests.framework.server.test_page_failures import hears, microphone, talk  # noqa: F401
from tests.framework.server.visitors import (
    GEPAECK,
    LUGGAGE,
    PHONE,
    converse,
    logged,
    opened,
    until_sent,
    write,
)
from tests.hearing import always_hear

pytestmark = pytest.mark.slow  # they need a browser


@pytest.fixture
def weak(monkeypatch):
    monkeypatch.setattr(NbestFile, "is_weak", lambda *_: True, raising=False)


def test_it_says_what_is_checked(page):
    expect(page.locator("#checks")).to_contain_text("checked for numbers, units, negation, names")


def test_a_doubted_draft_waits_for_its_speaker_to_release_it(page):
    write(page, "is my luggage in the lobby?")
    expect(page.locator(".question .back")).to_contain_text("My bags are in the lobby.")
    assert GEPAECK not in page.locator("main").inner_text() and page.observed == []
    page.keyboard.press("Enter")  # releases nothing
    page.locator(".release").click()
    expect(page.locator("#turns .translation")).to_have_text(GEPAECK)
    until_sent(page)
    assert page.observed == ["is my luggage in the lobby?"]


def test_a_draft_that_cannot_be_translated_back_cannot_be_released(page):
    write(page, "is the pillow soft?")
    expect(page.locator(".question .back")).to_have_text("It cannot be translated back.")
    expect(page.locator(".release")).to_be_disabled()


def test_a_weak_translators_output_waits_to_be_confirmed(weak, page):
    expect(page.locator("#notices")).to_contain_text("weak")
    write(page, LUGGAGE)
    expect(page.locator(".question .back")).to_contain_text("My bags are in the lobby.")
    assert GEPAECK not in page.locator("main").inner_text() and page.observed == []
    page.locator(".accept").click()
    expect(page.locator("#turns .translation")).to_have_text(GEPAECK)


def test_text_in_the_other_language_is_passed_on_only_if_its_speaker_says_so(page):
    write(page, LUGGAGE, side=1)
    expect(page.locator(".question h2")).to_contain_text("Sprache der anderen Person")
    assert page.observed == []
    page.locator(".accept").click()
    expect(page.locator("#turns .translation")).to_have_text(LUGGAGE)
    expect(page.locator("#turns .route")).to_have_text("Unverändert weitergegeben")


def test_text_in_both_languages_stays_in_its_box(page):
    write(page, mixed := "Mir ist übel. I have not eaten anything since.", side=1)
    expect(page.locator("#status")).to_contain_text("Englisch")
    expect(page.locator("textarea").nth(1)).to_have_value(mixed)
    expect(page.locator("#turns li")).to_have_count(0)


def test_the_speaker_chooses_between_rival_transcripts(microphone, model, monkeypatch):
    always_hear(monkeypatch, "my room is 246", (LUGGAGE,))
    with hosted(model) as http, opened(microphone, http) as page:
        talk(page)
        expect(page.locator(".choice .wording")).to_have_text(["my room is 246", LUGGAGE])
        page.locator(".choice").nth(1).click()
        expect(page.locator("#turns .translation")).to_have_text(GEPAECK)
        until_sent(page)
        assert page.observed == [LUGGAGE]


@pytest.mark.parametrize(
    ("heard", "translation", "proposed"),
    [
        ("where does it not hurt", "Wo schmerzt es nicht?", 0),
        ("where does it hurt", "Wo tut es weh?", 1),
    ],
)
def test_a_spoken_turn_with_suggestions_can_be_confirmed(
    microphone, model, hears, tmp_path, heard, translation, proposed
):
    hears(heard)
    proposals = tmp_path / "proposals"
    with hosted(model, None, TurnLog(proposals)) as http, opened(microphone, http) as page:
        talk(page)
        expect(page.locator(".choice")).to_have_count(1)
        page.get_by_role("button", name="Confirm").click()
        expect(page.locator("#turns .translation")).to_have_text([translation])
        until_sent(page)
    assert logged(proposals) == [heard] * proposed


def test_mt_is_proposed_as_confirmed_only_once_its_speaker_has_read_it(
    microphone, model, hears, tmp_path
):
    proposals = tmp_path / "proposals"
    with hosted(model, None, TurnLog(proposals)) as http, opened(microphone, http) as page:
        write(page, "where does it not hurt")
        page.get_by_role("button", name="None of these").click()
        talk(page)
        page.locator(".edit").click()
        converse(page, LUGGAGE)  # as it was heard
        assert logged(proposals) == []
        talk(page)
        expect(page.locator(".question .back")).to_contain_text("My bags")
        page.locator(".accept").click()
        expect(page.locator("#turns li")).to_have_count(3)
        until_sent(page)
    assert logged(proposals, "translation") == [GEPAECK]


def test_a_phone_shows_the_whole_transcript_that_is_corrected(microphone, model, hears):
    hears(
        text := "I take two of the white tablets in the morning, and one of the red ones at night"
    )
    with hosted(model) as http, opened(microphone, http, **PHONE) as page:
        talk(page)
        page.locator(".edit").tap()
        box = page.locator("textarea").first
        expect(box).to_have_value(text)
        expect(box).to_be_in_viewport(ratio=1)
        assert box.evaluate("(box) => box.scrollHeight <= box.clientHeight")
        assert box.bounding_box()["width"] > 240


def test_a_second_tap_on_a_phone_answers_nothing(browser, model):
    def centre(selector):
        box = page.locator(selector).first.bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    with hosted(model) as http, opened(browser, http, **PHONE) as page:
        page.locator("textarea").first.fill("where does it not hurt")
        page.clock.install()
        page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 60)
        page.touchscreen.tap(*(send := centre(".send")))
        expect(page.locator(".question")).to_be_visible()
        for hasty in ".discard", ".choice":  # a keyboard that closes may move anything there
            page.touchscreen.tap(*centre(hasty))
        page.clock.run_for(2000)
        page.touchscreen.tap(*send)
        assert page.locator(".question").count() == 1 and centre(".send") == send
        page.clock.resume()
        page.locator(".discard").tap()
        expect(page.locator("textarea").first).to_be_empty()
        page.get_by_role("button", name="Undo").tap()
        expect(page.locator("textarea").first).to_have_value("where does it not hurt")
