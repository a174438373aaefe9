"""The interpreter's page on other systems and in other browsers."""

import json
import mimetypes
import re
from dataclasses import replace

import numpy as np
import pytest

from dragoman.data import Audio
from dragoman.server.app import STATIC
from tests.browser import browser, chromium, expect, webkit  # noqa: F401
from tests.framework.server.hosting import hosted
from tests.framework.server.visitors import (
    GEPAECK,
    LOCAL,
    LUGGAGE,
    PHONE,
    VOICES,
    converse,
    opened,
    until,
    until_sent,
    write,
)

pytestmark = pytest.mark.slow  # they need a browser

ENTER = "\ue006"  # in WebDriver
# Takes away what Safari 15.0 lacks, by MDN's compatibility data, and a page like ours might use.
SAFARI_15 = """
for (const [owner, names] of [
    [window, "reportError structuredClone BroadcastChannel"],
    [Object, "hasOwn groupBy"],
    [Promise, "withResolvers"],
    [Array.prototype, "at findLast findLastIndex toSorted toReversed toSpliced with"],
    [String.prototype, "at"],
    [AbortSignal, "any timeout"],
    [AbortSignal.prototype, "reason throwIfAborted"],
    [Crypto.prototype, "randomUUID"],
    [HTMLDialogElement.prototype, "show showModal close open"],
    [HTMLFormElement.prototype, "requestSubmit"],
]) for (const name of names.split(" ")) delete owner[name];
"""
# As on iOS, a voice says nothing until it has once been started by a tap's own handler.
IOS = """
const speak = speechSynthesis.speak;
let isAllowed = false;
speechSynthesis.speak = (utterance) => {
    isAllowed ||= window.event?.type === "click";
    if (isAllowed) speak(utterance);
};
const { play } = HTMLMediaElement.prototype;
HTMLMediaElement.prototype.play = function () {
    this.isAllowed ||= window.event?.type === "click";
    if (!this.isAllowed) return Promise.reject(new DOMException("", "NotAllowedError"));
    return play.call(this).then(() => (window.hasPlayed = true));
};
"""


@pytest.fixture
def said():
    return []


@pytest.fixture
def humming(model, said):
    """The model with a voice that hums, and adds its texts to `said`."""

    class Voice:
        def speak(self, text, lang):
            said.append(text)
            return Audio(0.1 * np.sin(np.arange(8000) / 5), 16000)

    served = replace(model)
    served.engines.built["synthesizer"] = [Voice()]
    return served


def test_it_starts_whatever_types_the_system_gives_its_files(browser, model, monkeypatch):
    mimetypes.init()
    for suffix in ".js", ".css", ".html", ".svg":  # as Windows's registry may
        monkeypatch.setitem(mimetypes.types_map, suffix, "text/plain")
    with hosted(model) as http, opened(browser, http) as page:
        converse(page, LUGGAGE)
        expect(page.locator("body")).to_have_css("display", "grid")
        assert page.locator("h1 img").evaluate("(icon) => icon.naturalWidth")


@pytest.mark.parametrize("has_scripts", [False, True], ids=["no scripts", "too old"])
def test_a_page_that_cannot_start_says_what_it_needs(browser, model, has_scripts):
    with hosted(model) as http, browser.new_context(java_script_enabled=has_scripts) as context:
        context.add_init_script("delete Intl.Segmenter")
        (page := context.new_page()).goto(str(http.base_url))
        expect(page.get_by_text("It needs a connection to its server, JavaScript")).to_be_visible()
        expect(page.get_by_text("Connecting…")).to_be_hidden()


def test_it_works_with_only_what_safari_15_has(browser, model):
    script = SAFARI_15 + VOICES % json.dumps([LOCAL]) + IOS
    with hosted(model) as http, opened(browser, http, script=script, **PHONE) as page:
        page.route("**/translate", lambda route: None)
        page.locator("textarea").first.tap()
        write(page, LUGGAGE)
        page.get_by_role("button", name="Cancel").tap()
        expect(page.locator("#status")).to_contain_text("Cancelled")
        page.unroute_all(behavior="ignoreErrors")
        converse(page, LUGGAGE)
        until(page, "spoken.length")
        page.locator(".withdraw").tap()
        until_sent(page)
        write(page, "where does it hurt")
        expect(page.locator(".question")).to_be_visible()
        page.locator("#restart").tap()
        page.get_by_role("button", name="Erase").tap()
        expect(page.locator("dialog")).to_be_hidden()
        expect(page.locator("#turns li, .question")).to_have_count(0)


def test_ios_plays_the_servers_voice_long_after_the_tap(browser, humming):
    with hosted(humming) as http, opened(browser, http, script=IOS, **PHONE) as page:
        page.locator("textarea").first.fill(LUGGAGE)
        page.locator(".send").first.tap()
        until(page, "window.hasPlayed")


def test_no_syntax_or_style_is_newer_than_safari_15():
    """No script can take these away from a browser."""
    styles = (
        r":has\(|color-mix\(|light-dark\(|anywhere|@layer|@container|&|(?<!%; height: )\b\d+[dsl]vh"
    )
    assert not re.findall(styles, (STATIC / "style.css").read_text("utf-8"))
    scripts = "".join(path.read_text("utf-8") for path in STATIC.glob("*.js"))
    assert not re.findall(r"\(\?<[=!]|static \{|:has\(", scripts)


def test_a_conversation_in_webkit(webkit, humming, said):
    def text_of(selector):
        return webkit.wait(lambda _: webkit.find_element("css selector", selector).text)

    def click(selector):
        webkit.wait(lambda _: webkit.find_element("css selector", selector).click() or True)

    with hosted(humming) as http:
        webkit.get(str(http.base_url))
        click("textarea")
        webkit.switch_to.active_element.send_keys(f"{LUGGAGE}{ENTER}")
        assert text_of("#turns .translation") == GEPAECK
        click("textarea")
        webkit.switch_to.active_element.send_keys(f"where does it hurt{ENTER}")
        click(".best")
        assert text_of("#turns li + li .translation") == "Wo tut es weh?"
        click(".withdraw")
        assert GEPAECK in (notice := text_of(".told"))
        webkit.wait(lambda _: any("zurückgenommen" in text for text in said))
        webkit.refresh()
        assert text_of(".told") == notice
        click("#restart")
        click(".erase")
        assert text_of("#hint").startswith("Hold your button")
