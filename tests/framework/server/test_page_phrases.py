"""The interpreter's page, in Chromium: a desk with no MT and no recogniser, for a Dari speaker."""

import pytest

from tests.browser import browser, chromium, expect  # noqa: F401
from tests.framework.concepts.dari_desk import ANSWERED, DARI, desk
from tests.framework.server.hosting import hosted
from tests.framework.server.visitors import PHONE, converse, opened, until_sent

pytestmark = pytest.mark.slow  # they need a browser


@pytest.fixture(scope="module")
def http(tmp_path_factory):
    with hosted(desk(tmp_path_factory.mktemp("desk"))) as http:
        yield http


@pytest.mark.parametrize("device", [{}, PHONE], ids=["desktop", "phone"])
def test_the_visitor_taps_an_answer_from_right_to_left(browser, http, device):
    with opened(browser, http, **device) as page:
        answers = page.locator("#phrases button")
        converse(page, "OK. Do you smoke at all?")
        expect(page.locator("#turns .translation")).to_have_css("direction", "rtl")
        expect(answers).to_have_text(list(ANSWERED.values()))
        page.reload()
        expect(answers.last).to_be_in_viewport(ratio=0.99)
        assert answers.nth(0).bounding_box()["x"] > answers.nth(1).bounding_box()["x"]
        answers.last.click()
        expect(page.locator("#turns .translation").last).to_have_text("I gave up last year.")
        expect(page.locator("#turns .route")).to_have_text(["Phrasebook, approved"] * 2)
        expect(answers).to_have_count(0)
        until_sent(page)
        assert page.observed[-1] == DARI["I gave up last year."]


def test_a_speaker_searches_as_they_type(browser, http):
    with opened(browser, http) as page:
        box, found = page.locator("textarea").first, page.locator("#phrases button")
        box.press_sequentially("head")
        expect(found).to_have_text(["Any headaches?"])
        found.click()
        expect(page.locator("#turns .translation")).to_have_text(DARI["Any headaches?"])
        expect(box).to_have_value("")
        expect(found).to_have_text([DARI["Yes."], DARI["No."]])


def test_a_withdrawn_question_takes_its_answers_along(browser, http):
    with opened(browser, http) as page:
        converse(page, "Okay. Any headaches?")
        expect(page.locator("#phrases button")).to_have_count(2)
        page.locator(".withdraw").click()
        expect(page.locator('#phrases [lang="prs"]')).to_have_count(0)
