"""The interpreter's page, in Chromium: what is checked, and what a speaker is asked."""

import pytest

from dragoman.runtime import interpret
from dragoman_plugins.translators.nbest_file import NbestFile
from tests.browser import browser, chromium, expect  # noqa: F401
from tests.framework.server.hosting import hosted
from tests.framework.server.test_page import page  # noqa: F401
from tests.framework.server.test_page_failures import microphone, talk  # noqa: F401
from tests.framework.server.visitors import GEPAECK, LUGGAGE, opened, until_sent, write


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
    expect(page.locator(".speaker input").nth(1)).to_have_value(mixed)
    expect(page.locator("#turns li")).to_have_count(0)


def test_the_speaker_chooses_between_rival_transcripts(microphone, model, monkeypatch):
    heard = interpret.Transcript("my room is 246", False, [LUGGAGE])
    monkeypatch.setattr(interpret, "transcribe", lambda *_: heard)
    with hosted(model) as http, opened(microphone, http) as page:
        talk(page)
        expect(page.locator(".choice .wording")).to_have_text([heard.text, LUGGAGE])
        page.locator(".choice").nth(1).click()
        expect(page.locator("#turns .translation")).to_have_text(GEPAECK)
        until_sent(page)
        assert page.observed == [LUGGAGE]
