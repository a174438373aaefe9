"""The interpreter's page, in Chromium: taking turns."""

import json
import re

import pytest

from dragoman.errors import DragomanError
from dragoman.server.messages import BUILT_IN, Messages
from dragoman.server.turn_log import TurnLog
from tests.browser import browser, chromium, expect  # noqa: F401
from tests.framework.server.hosting import hosted, new_session
from tests.framework.server.visitors import (
    GEPAECK,
    LOCAL,
    LUGGAGE,
    MICROPHONE,
    REMOTE,
    VOICES,
    converse,
    logged,
    opened,
    until_sent,
    write,
)

pytestmark = pytest.mark.slow  # they need a browser


@pytest.fixture
def page(browser, model):
    with hosted(model) as http, opened(browser, http) as page:
        yield page


def test_typed_turns_are_translated_and_move_the_weights(page):
    write(page, "my luggage is in the lobby")
    turn = page.locator("#turns li")
    expect(turn.locator(".translation")).to_have_text("Mein Gepäck ist in der Lobby.")
    expect(turn.locator(".route")).to_have_text("Machine translation")
    expect(turn.locator(".unspoken")).to_have_text("Nicht vorgelesen.")
    expect(turn.locator(".back")).to_have_text("Translated back: My bags are in the lobby.")
    expect(page.locator('[data-rank="0"] .share')).to_have_text(re.compile(r"[6-9]\d%|100%"))
    write(page, "tekcit eraf", side=1)
    expect(turn.nth(1).locator(".route")).to_have_text("Nicht übersetzt")
    expect(turn.nth(1).locator(".translation")).to_have_text("This could not be translated.")
    expect(turn.nth(1).locator(".name")).to_have_text("guest · Deutsch")
    until_sent(page)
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
    until_sent(page)
    assert page.observed == ["where does it hurt"] * 2


def test_suggestions_wait_for_the_speaker_though_mt_has_answered(page):
    write(page, "where does it not hurt")
    expect(page.locator(".choice .wording")).to_have_text(["where does it hurt"])
    expect(page.locator(".choice .serious")).to_have_text("Differs in negation: not")
    expect(page.locator(".choice .yours")).to_have_text("You said: where does it not hurt")
    expect(page.locator(".choice :is(del, ins)")).to_have_text(["not"])
    expect(page.get_by_role("button", name="None of these")).to_be_focused()
    assert page.observed == []
    page.keyboard.press("Enter")
    expect(page.locator("#turns .route")).to_have_text("Machine translation")
    write(page, "where does it not hurt")
    page.locator(".choice").click()
    translations = ["Wo schmerzt es nicht?", "Wo tut es weh?"]
    expect(page.locator("#turns .translation")).to_have_text(translations)
    until_sent(page)
    assert page.observed == ["where does it not hurt", "where does it hurt"]


def test_a_refused_draft_goes_nowhere(browser, model, tmp_path):
    with hosted(model, TurnLog(log := tmp_path / "log")) as http, opened(browser, http) as page:
        calls = []
        page.on("request", lambda request: calls.append(request.url.rpartition("/")[2]))
        write(page, "my room is 246")
        expect(page.locator("#turns .problem")).to_contain_text("“246” did not come out right")
        write(page, "do you have a fever of 39")
        expect(page.locator(".question .problem")).to_contain_text("39")
        expect(page.locator("main")).not_to_contain_text("Fieber von")
        page.get_by_role("button", name="None of these").click()
        expect(page.locator("#turns .route")).to_have_text(["Not translated"] * 2)
        until_sent(page)
        kept = page.content() + page.evaluate("JSON.stringify(sessionStorage)")
        assert not re.search(r"Mein Zimmer|Fieber von|\b260\b", kept)
    assert logged(log, "translation") == [None] * 2
    assert "observe" in calls and "speak" not in calls


def test_markup_stays_text(page):
    write(page, "<b>hello</b>")
    expect(page.locator("#turns .said")).to_have_text("<b>hello</b>")
    expect(page.locator("#turns .translation")).to_have_text("<b>hallo</b>")
    assert page.locator("#turns :is(b, img)").count() == 0


def test_each_speaker_reads_their_own_language(page):
    expect(page.locator(".talk")).to_have_text(["Hold to talk", "Halten und sprechen"])
    expect(page.locator(".send")).to_have_text(["Send", "Senden"])
    expect(page.locator("#restart span")).to_have_text(["Start over", "Neu beginnen"])
    page.route("**/translate", lambda r: r.fulfill(status=400, json={"detail": "pip install x"}))
    write(page, "Hallo", side=1)
    expect(page.locator("#status")).to_contain_text("Etwas ist schiefgegangen")
    expect(page.locator("body")).not_to_contain_text(re.compile("pip install|synthesizer"))


def test_a_language_is_one_file(browser, model, tmp_path):
    english = json.loads((BUILT_IN / "en.json").read_bytes())
    for lang in "de", "fr":  # this checks their keys and placeholders
        assert Messages([BUILT_IN / f"{lang}.json"]).of(f"{lang}-CH")["lang"] == lang
        assert json.loads((BUILT_IN / f"{lang}.json").read_bytes()).keys() == english.keys()
    (own := tmp_path / "de.json").write_text('{"send": "<b>Los</b>"}')
    with hosted(model, messages=Messages([own])) as http, opened(browser, http) as page:
        expect(page.locator(".send")).to_have_text(["Send", "<b>Los</b>"])
        assert http.get("/api/messages/sw").json() == {"lang": "en", "messages": english}
    for text, problem in ('{"sned": ""}', "Did you mean 'send'"), ('{"back": ""}', "in braces"):
        own.write_text(text)
        with pytest.raises(DragomanError, match=problem):
            Messages([own])


def test_what_cannot_be_translated_or_spoken_is_announced(browser, concepts_only):
    served = concepts_only.using(["synthesizer.models=[fr_FR-siwis-low]"])
    served.mirrored = {}  # as if nothing were approved, which would work in both directions
    with hosted(served) as http, opened(browser, http) as page:
        expect(page.locator('#notices [lang="en"]')).to_have_text(
            [
                "English → German: only common phrases can be translated.",
                "English → German: translations are shown, but not spoken.",
                "German → English: this cannot be translated here.",
            ]
        )
        expect(page.locator("#notices")).to_contain_text("Deutsch → Englisch: Das kann hier nicht")


@pytest.mark.parametrize("voices", [[REMOTE], [REMOTE, LOCAL]], ids=["remote", "local"])
def test_only_a_local_voice_stands_in_for_the_servers(browser, model, voices):
    with hosted(model) as http, opened(browser, http, script=VOICES % json.dumps(voices)) as page:
        expect(page.locator("#notices")).to_contain_text("German → English: translations are shown")
        converse(page, LUGGAGE)
        expect(page.locator(".back")).to_be_visible()
        assert page.evaluate("spoken") == [[GEPAECK, "local"]] * (LOCAL in voices)
        assert ("English → German" in page.locator("#notices").inner_text()) != (LOCAL in voices)


def test_a_long_text_is_neither_cut_nor_sent(page):
    box = page.locator("textarea").first
    box.focus()
    page.keyboard.insert_text(text := "word " * 250 + "end")
    expect(page.locator("#status")).to_contain_text("This has 1,253 characters")
    box.press("Enter")
    expect(box).to_have_value(text)
    box.fill("pillow")
    expect(page.locator("#status")).to_be_empty()
    assert page.locator("#turns li").count() == 0


@pytest.mark.parametrize(("width", "height"), [(320, 568), (375, 667), (667, 320), (568, 300)])
def test_a_phone_has_room_for_the_transcript_and_every_control(browser, model, width, height):
    size = {"width": width, "height": height}
    with hosted(model) as http, opened(browser, http, viewport=size) as page:
        converse(page, "x" * 500)
        converse(page, LUGGAGE)
        expect(page.locator(".back").last).to_be_in_viewport(ratio=1)
        for control in page.locator(".talk, .send, textarea, header button").all():
            expect(control).to_be_in_viewport(ratio=1)
        assert page.locator("main").bounding_box()["height"] > 0.4 * height
        assert page.evaluate("document.documentElement.scrollWidth") == width


def test_every_example_on_the_openapi_page_works(browser, model):
    with hosted(model) as http, opened(browser, http, "/docs") as page:
        expect(page.locator(".opblock")).to_have_count(27)
        session = new_session(http).rpartition("/")[2]
        for call in [
            "translate",
            "observe",
            "rescore",
            "hints",
            "back",
            "speak",
            "terms",
            "score",
            "next-words",
        ]:
            block = page.locator(f'.opblock:has([data-path^="/api/"][data-path$="/{call}"])')
            block.locator(".opblock-summary-control").click()
            block.get_by_role("button", name="Try it out").click()
            block.get_by_placeholder("session").fill(session)
            with page.expect_response(f"**/{call}") as reply:
                # The page takes a moment to notice what was typed.
                page.wait_for_timeout(500)
                block.get_by_role("button", name="Execute").click()
            assert reply.value.status == 200, reply.value.text()


def test_push_to_talk_by_mouse_touch_and_keyboard(chromium, speaking, recording):
    microphone = chromium(*MICROPHONE, f"--use-file-for-fake-audio-capture={recording}")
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
            page.get_by_role("button", name="Vorlesen").click()
        until_sent(page)
        assert len(page.observed) == 1
