"""The page, in Chromium."""

import base64
import math
import re

import numpy as np
import pytest

import dragoman
from dragoman.report.clusters import data_uri
from dragoman.report.figures import Intervals
from dragoman.report.page import render
from dragoman.report.sections import Report, Section
from tests.browser import browser, chromium, expect  # noqa: F401
from tests.samples import dialog, phrases, planted

pytestmark = pytest.mark.slow  # they need a browser

TRAIN, TEST = planted(), planted(9, seed=1)
DIALOGS = ["policy=posterior", "k=3"]
CONCEPTS = ["experiment=concepts", "featurizer=tfidf"]
MARKUP = """</script></svg>"'><img src=x onerror=alert(1)> &amp; {{7*7}} <!--"""
ARABIC = "أين يؤلمك الآن"


@pytest.fixture(scope="module")
def result():
    return dragoman.run(DIALOGS, train=TRAIN, test=TEST)


def shown_weights(page):
    found = page.eval_on_selector_all(
        ".tracks li",
        "all => all.map(li => [li.dataset.cluster, li.querySelector('data').innerText])",
    )
    return [float(text.rstrip("%")) / 100 for _, text in sorted(found)]


def test_the_replay_follows_a_session_by_keyboard(opened, result):
    median = sorted(TEST, key=lambda d: len(d["turns"]))[4]
    session = result.model.session()
    plain = dragoman.run(["policy=static", "k=1"], train=TRAIN, test=TEST).model.session()
    with opened(result) as page:
        assert page.locator(".turns p").all_inner_texts() == [t["text"] for t in median["turns"]]
        assert shown_weights(page) == pytest.approx(session.weights, abs=6e-4)
        for number, turn in enumerate(median["turns"]):
            shown = page.locator(".surprise").nth(number).inner_text().split()
            for text, each in zip(shown, (plain, session), strict=True):
                scores = each.score(turn["text"], turn["speaker"])
                bits = np.mean([-math.log2(10**score.log10_prob) for score in scores])
                assert float(text) == pytest.approx(bits, abs=0.051)
            session.observe(turn["text"], turn["speaker"])
            page.get_by_label("Turns heard").press("ArrowRight")
            assert shown_weights(page) == pytest.approx(session.weights, abs=6e-4)
            expect(page.locator("[aria-current] p")).to_have_text(turn["text"])
    assert max(session.weights) > 0.8


def test_the_replay_plays_steps_and_stops(opened, result):
    with opened(result) as page:
        page.clock.install(time=0)
        page.clock.pause_at(60)
        slider, play = page.get_by_label("Turns heard"), page.locator(".play")
        play.press("Enter")
        page.clock.run_for(2500)
        assert (slider.input_value(), play.inner_text()) == ("3", "Pause")
        page.get_by_label("Previous turn").press("Space")
        page.clock.run_for(5000)
        assert (slider.input_value(), play.inner_text()) == ("2", "Play")
        page.get_by_label("Next turn").press("Enter")
        assert slider.input_value() == "3"
        play.press("Enter")
        page.clock.run_for(20_000)
        assert (slider.input_value(), play.inner_text()) == (slider.get_attribute("max"), "Play")


def test_the_map_shows_an_item_on_hover_and_by_keyboard(opened, result):
    turns = {d["id"]: [turn["text"] for turn in d["turns"]] for d in TRAIN}
    cluster_of = {row["id"]: row["cluster"] for row in result.clusters}
    with opened(result) as page:

        def read():
            where = page.locator(".where").inner_text().split()
            assert page.locator(".said").inner_text() in turns[where[-1]]
            assert cluster_of[where[-1]] == int(where[0])
            return where[-1]

        seen = []
        for key in "ArrowRight", "ArrowRight", "ArrowDown":
            page.locator(".plane").press(key)
            seen.append(read())
        assert len(set(seen)) == 3
        assert cluster_of[seen[0]] == cluster_of[seen[1]] != cluster_of[seen[2]]
        page.locator(".plane circle").last.hover(force=True)
        assert cluster_of[read()] == 2
        expect(page.locator(".label:visible")).to_have_count(3)


def test_a_dialogs_text_stays_text(opened):
    turns = [{"speaker": "<b>'\"</b>", "text": text} for text in (MARKUP, ARABIC)]
    dialogs = [{"id": f'"><i>{n}', "turns": turns} for n in range(4)]
    report = dragoman.run([*DIALOGS, "k=1", "tokenizer=whitespace"], train=dialogs, test=dialogs)
    with opened(report) as page:
        assert page.locator(".turns p").all_inner_texts() == [MARKUP, ARABIC]
        assert page.locator(".speaker").first.inner_text() == "<b>'\"</b>"
        expect(page.locator(".turns p").last).to_have_css("direction", "rtl")
        page.locator(".plane").press("ArrowRight")
        assert page.locator(".said").inner_text() == MARKUP
        assert '"><i>' in page.locator(".where").inner_text()
        assert page.locator("blockquote").all_inner_texts() == [MARKUP]
        assert page.locator("script, i, img:not([src^='data:'])").count() == 1


def test_a_concepts_text_stays_text(opened):
    train = [{"text": MARKUP, "translation": ARABIC}] * 3 + phrases()
    with opened(dragoman.run([*CONCEPTS, "k=6"], train=train)) as page:
        card = page.locator(".cards > li", has_text=ARABIC)
        assert card.locator(".wording").inner_text() == MARKUP
        expect(card.locator(".canonical")).to_have_css("direction", "rtl")
        assert page.locator("script, img:not([src^='data:'])").count() == 1


def test_the_policy_refuses_a_load_and_a_foreign_script(browser, result, tmp_path):
    image = base64.b64decode(data_uri(np.zeros((1, 1))).split(",")[1])
    (tmp_path / "dot.png").write_bytes(image)
    added = '<img id="added" src="dot.png"><script>document.title = "ran"</script></body>'
    (tmp_path / "page.html").write_text(render(result).replace("</body>", added), "utf-8")
    with browser.new_context(offline=True) as context:
        page = context.new_page()
        page.goto((tmp_path / "page.html").as_uri())
        assert page.title() != "ran"
        assert page.locator("#added").evaluate("image => image.naturalWidth") == 0


def test_the_heat_map_is_dark_within_clusters(opened, result):
    pixels = """image => {
        const n = image.naturalWidth, context = new OffscreenCanvas(n, n).getContext("2d");
        context.drawImage(image, 0, 0);
        return [...context.getImageData(0, 0, n, n).data];
    }"""
    with opened(result) as page:
        green = np.reshape(page.locator(".heat > img").evaluate(pixels), (60, 60, 4))[..., 1]
    blocks = green.reshape(3, 20, 3, 20).mean(axis=(1, 3))
    assert blocks.diagonal().max() + 80 < blocks[~np.eye(3, dtype=bool)].min()


def test_a_phone_in_the_dark_needs_no_sideways_scrolling(opened, result):
    with opened(result, viewport={"width": 360, "height": 700}, color_scheme="dark") as page:
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        expect(page.locator("body")).to_have_css("background-color", "rgb(21, 25, 26)")


def test_intervals_are_drawn_to_scale(opened):
    figure = Intervals([(-4, -3, -1), None, (0, 1, 2), (math.nan, 0, 0)])
    section = Section(MARKUP, [MARKUP], [[MARKUP]] * 4, MARKUP, figure=figure)
    with opened(Report(MARKUP, [MARKUP + "\ud800"], [section], MARKUP)) as page:
        assert page.locator("tbody .text").all_inner_texts() == [MARKUP] * 4
        ends = page.eval_on_selector_all(
            ".rule, .whisker",
            "all => all.map(line => [line.x1, line.x2].map(x => x.baseVal.value))",
        )
    zero, first, _, _, third, _ = np.array(ends)
    unit = (third[1] - zero[0]) / 2
    np.testing.assert_allclose(([first, third] - zero) / unit, [[-4, -1], [0, 2]], atol=0.01)


@pytest.mark.parametrize(
    ("overrides", "train", "says"),
    [
        ([], [dialog("hello there", "good morning")], "no test dialog to replay"),
        (["policy=static", "k=1"], TRAIN, "kept no sub-domain weights"),
        ([*DIALOGS, "featurizer=lsa", "clusterer=exchange"], TRAIN, "the clusterer was given"),
        (["experiment=dialog_lm_paper", "k=3"], planted(bilingual=True), "Sub-domain weights"),
        (DIALOGS, [*TRAIN, *[dialog("?")] * 8], "set aside"),
        (CONCEPTS, ["hello"], "too few utterances for a curve"),
        (CONCEPTS, [f"word{n}" for n in range(9)], "With no labelled test set"),
        (CONCEPTS, ["hello"] * 9, "No pair was mixed up"),
        (CONCEPTS, ["?", "!", "…"], "Distance table"),
    ],
)
def test_odd_runs_get_a_whole_page(opened, overrides, train, says):
    with opened(dragoman.run(overrides, train=train)) as page:
        assert says in page.locator("main").inner_text()
        assert not re.search(r"(?<![+/])\b(nan|inf)\b", page.locator("main").inner_html())
        page.locator(".plane").press("ArrowDown")
        expect(page.locator(".chosen")).to_have_count(1)
