"""What visitors do with the interpreter's page."""

import json
from contextlib import contextmanager

from tests.browser import expect

LUGGAGE, GEPAECK = "my luggage is in the lobby", "Mein Gepäck ist in der Lobby."
MICROPHONE = "--use-fake-ui-for-media-stream", "--use-fake-device-for-media-stream"
# Stands in for the browser's voices, of which a headless one has none. While `isSlow` is set, an
# utterance lasts until it is cancelled.
VOICES = """
window.spoken = [];
window.SpeechSynthesisUtterance = function (text) { this.text = text; };
Object.defineProperty(speechSynthesis, "speaking", { value: false, writable: true });
speechSynthesis.getVoices = () => %s;
speechSynthesis.cancel = () => (speechSynthesis.speaking = false);
speechSynthesis.speak = ({ text, voice }) => {
    if (text) spoken.push([text, voice.name]);
    if (text) speechSynthesis.speaking = window.isSlow;
};
"""
REMOTE = {"name": "remote", "lang": "de-DE", "localService": False}
LOCAL = {"name": "local", "lang": "de_AT", "localService": True}
PHONE = {"viewport": {"width": 375, "height": 667}, "has_touch": True, "is_mobile": True}


@contextmanager
def opened(browser, http, path="/", script=None, **options):
    """`page.observed` lists the turns sent. A script error or a blocked resource fails the test."""
    with browser.new_context(**options) as context:
        page, problems = context.new_page(), []
        page.observed = []
        if script:
            page.add_init_script(script)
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


def write(page, text, side=0):
    box = page.locator("textarea").nth(side)
    box.fill(text)
    box.press("Enter")


def until(page, condition):
    """Waits for a script's value. Playwright's own wait needs `eval`, which the page forbids."""
    for _ in range(600):
        if page.evaluate(condition):
            return
        page.wait_for_timeout(50)
    raise AssertionError(f"This never held: {condition}")


def until_sent(page):
    """Waits until the server has every turn, and has heard of every withdrawal."""
    stored = """() => {
        const { turns, withdrawals } = JSON.parse(Object.values(sessionStorage)[0]);
        return !withdrawals.length && turns.every((turn) => turn.state !== "unsent");
    }"""
    until(page, stored)


def converse(page, text, side=0):
    """Types a turn that needs no confirming, and waits until the server has it."""
    before = page.locator("#turns li").count()
    write(page, text, side)
    expect(page.locator("#turns li")).to_have_count(before + 1)
    until_sent(page)


def logged(path, key="text"):
    return [json.loads(line)[key] for line in path.read_text("utf-8").splitlines()]
