"""The interpreter's page, in Chromium: the visitor chooses among a server's models."""

import pytest

import dragoman
from tests.browser import browser, chromium, expect  # noqa: F401
from tests.framework.server.hosting import hosted
from tests.framework.server.visitors import GEPAECK, LUGGAGE, PHONE, converse, opened
from tests.samples import planted

pytestmark = pytest.mark.slow  # they need a browser


@pytest.fixture(scope="module")
def models(model, machine):
    def trained(lang):
        dialogs = planted(bilingual=True)
        for turn in (turn for dialog in dialogs for turn in dialog["turns"]):
            turn["lang"] = turn["lang"].replace("xx", lang)
        return dragoman.run(["k=3", "ablation=false"], train=dialogs).model.using(machine)

    return [model, trained("fr"), trained("ar")]


def choose(page, name):
    page.locator("#languages").get_by_role("button", name=name).click()


def test_one_model_offers_no_choice(browser, model):
    with hosted(model) as http, opened(browser, http) as page:
        expect(page.locator(".talk")).to_have_count(2)
        expect(page.locator("#languages")).to_be_hidden()


def test_a_chosen_language_has_its_own_model_and_survives_a_reload(browser, models):
    with hosted(models) as http, opened(browser, http, **PHONE) as page:
        expect(page.locator("#languages button")).to_have_text(["Deutsch", "français", "العربية"])
        expect(page.locator('#languages [lang="ar"]')).to_have_css("direction", "rtl")
        choose(page, "français")
        expect(page.locator("#restart")).to_contain_text("Recommencer")
        expect(page.locator("#notices")).to_contain_text("French → English")
        page.reload()
        expect(page.locator("#languages")).to_be_in_viewport(ratio=0.99)
        expect(page.locator('#languages [aria-pressed="true"]')).to_have_text("français")
        converse(page, "tekcit eraf", side=1)
        expect(page.locator("#turns .name")).to_have_text("guest · français")
        assert page.observed == ["tekcit eraf"]  # which the first model would refuse


def test_changing_the_language_asks_first_and_loses_nothing_if_it_fails(browser, models):
    with hosted(models) as http, opened(browser, http) as page:
        converse(page, LUGGAGE)
        choose(page, "العربية")
        expect(page.locator("dialog")).to_contain_text("Another language needs a new conversation")
        page.locator(".keep").click()
        page.route("**/api/models", lambda route: route.abort(), times=1)
        choose(page, "العربية")
        page.locator(".erase").click()
        expect(page.locator("#status")).to_contain_text("The server cannot be reached")
        expect(page.locator("#turns .translation")).to_have_text(GEPAECK)
        choose(page, "العربية")
        page.locator(".erase").click()
        expect(page.locator(".language")).to_have_text(["English", "العربية"])
        expect(page.locator("#turns li")).to_have_count(0)
