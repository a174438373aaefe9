"""The report, in Chromium: finding a cluster, and reading the results anywhere."""

import re
from collections import Counter

import numpy as np
import pytest

import dragoman
from dragoman.cli import main
from dragoman.concepts.calibration import HeldOut
from dragoman.report import concepts
from dragoman.report.figures import Card, Cards
from dragoman.report.sections import Report, Section
from tests.browser import browser, chromium, expect  # noqa: F401
from tests.framework.report.test_figures import blobs, items_of
from tests.samples import planted, write_jsonl

pytestmark = pytest.mark.slow  # they need a browser

K = 60


@pytest.fixture(scope="module")
def many():
    """Sixty concepts of four wordings each. Only those of concept 41 have "Zürich"."""
    train = [
        {
            "text": f"{verb} topic{n} thing{n}" + " in Zürich" * (n == 41 and verb == "rent"),
            "label": n,
        }
        for n in range(K)
        for verb in ("buy", "sell", "sell", "find", "rent")
    ]
    settings = ["experiment=concepts", "featurizer=tfidf", "clusterer=reference", f"k={K}"]
    return dragoman.run([*settings, "outliers=false"], train=train)


@pytest.fixture(scope="module")
def mixture():
    return dragoman.run(["k=3"], train=planted(), test=planted(9, seed=1))


def test_a_report_opens_with_its_conclusion_and_explains_its_terms(opened, mixture, many):
    before, after = (
        mixture.metrics["conditions"][c]["perplexity"] for c in ("baseline", "adapted")
    )
    with opened(mixture) as page:
        expect(page.locator("h1 + p")).to_contain_text(
            f"falls by {1 - after / before:.1%}, from {before:.1f} to {after:.1f} (more than noise)"
        )
        terms = page.locator("section").first.locator("dt").all_inner_texts()
        assert {"perplexity", "baseline", "adapted", "95% interval", "oov"} <= set(terms)
    with opened(many) as page:
        expect(page.locator("h1 + p")).to_contain_text("300 training utterances make 60 concepts")
        expect(page.locator("section").first.locator("dt")).to_contain_text(["ACC", "NMI"])


@pytest.mark.parametrize(("width", "height"), [(1200, 500), (360, 640)])
def test_a_click_on_a_label_pins_its_own_cluster_in_view(opened, many, width, height):
    with opened(many, viewport={"width": width, "height": height}) as page:
        page.locator(".plane").scroll_into_view_if_needed()
        expect(page.locator(".leaders path")).to_have_attribute("d", re.compile("M"))
        labels = page.locator(".label:visible").all()
        assert len(labels) > 10
        for label in labels:
            label.click()
            cluster = label.get_attribute("data-cluster")
            box = page.locator(".plane").bounding_box()
            page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
            assert page.locator(".where").inner_text().split()[0] == cluster
            assert page.locator(".readout").bounding_box()["y"] + 80 <= height
        page.get_by_role("link", name=f"Open the card of {cluster}").click()
        expect(page.locator(f"#cluster-{cluster}")).to_be_in_viewport()


def test_a_concept_is_found_by_any_wording_or_its_number(opened, many):
    [number] = {row["cluster"] for row in many.clusters[5 * 41 : 5 * 42]}
    with opened(many) as page:
        shown, search = (
            page.locator(".cards > li:visible"),
            page.get_by_label("Search the clusters"),
        )
        expect(shown).to_have_count(12)
        search.fill("ZURICH rent")
        expect(shown).to_have_id(f"cluster-{number}")
        search.fill("nowhere")
        expect(page.locator(".search output")).to_have_text("0 of 60 found")
        page.evaluate(f"location.hash = 'cluster-{number}'")
        (card := page.locator(f"#cluster-{number}")).get_by_text("All its wordings (4)").click()
        wordings = {f"{verb} topic41 thing41" for verb in ("buy", "sell", "find")}
        assert {*card.locator(".wordings li").all_inner_texts()} > wordings
        page.get_by_role("button", name="Show all 60").click()
        expect(shown).to_have_count(K)


def test_every_confusion_is_on_both_cards_with_its_direction(opened, many):
    inventory = many.model.concepts.matcher.inventory
    rows = np.arange(0, 200, 5)
    own = inventory.concept_of[rows]
    given = (own + 7) % K
    held_out = HeldOut(rows, np.eye(K)[given])
    items = items_of(blobs([5] * K)[0], inventory.concept_of, inventory.texts)
    sections = concepts.sections(many.metrics, items, inventory, held_out)
    with opened(Report("", [], sections, "")) as page:
        found = page.eval_on_selector_all(
            ".confusions a",
            "all => all.map(a => [a.closest('[id]').id, a.closest('div').textContent[0], a.hash])",
        )
        pairs = list(zip(own.tolist(), given.tolist(), strict=True))
        expected = [(f"cluster-{a}", "→", f"#cluster-{b}") for a, b in pairs]
        expected += [(f"cluster-{b}", "←", f"#cluster-{a}") for a, b in pairs]
        assert Counter(map(tuple, found)) == Counter(expected)
        page.get_by_role("button", name="Show all 40").click()
        (link := page.locator("tbody a").last).click()
        expect(page.locator(link.get_attribute("href"))).to_be_in_viewport()


def test_the_ablation_gives_each_parts_cost_or_says_that_it_was_skipped(opened, mixture):
    whole = mixture.metrics["conditions"]["adapted"]["perplexity"]
    variants = mixture.metrics["languages"]["en"]["ablation"]
    with opened(mixture) as page:
        for name, variant in variants.items():
            cost, (low, high) = variant["perplexity"] / whole - 1, variant["cost_interval"]
            assert low < cost < high
            shown = f"{cost:+z.1%} {low:+z.1%} to {high:+z.1%}".replace("-", "−")
            assert shown in " ".join(page.locator("tr", has_text=name).inner_text().split())
    for setting, why in ("ablation=false", "ablation=false"), ("policy=static", "no parts"):
        with opened(dragoman.run([setting, "k=1"], train=planted(12))) as page:
            section = page.locator("section", has=page.get_by_role("heading", name="Ablation"))
            expect(section).to_contain_text(re.compile(f"was skipped.*{why}"))


def test_on_paper_the_replay_has_its_final_weights(opened, mixture):
    with opened(mixture) as page:
        weights = page.locator(".tracks data:visible")
        first = weights.all_inner_texts()
        page.emulate_media(media="print")
        printed = weights.all_inner_texts()
        page.emulate_media(media="screen")
        page.get_by_label("Turns heard").press("End")
        assert printed == weights.all_inner_texts() != first


def test_on_a_phone_no_figure_is_scrolled_away_from_its_row(opened, mixture):
    with opened(mixture, viewport={"width": 340, "height": 640}) as page:
        edges = page.eval_on_selector_all(
            "td", "all => all.map(x => x.getBoundingClientRect().right)"
        )
        assert len(edges) > 30 and max(edges) <= 340


def test_a_comparison_and_its_jobs_link_to_each_other(browser, tmp_path):
    write_jsonl(corpus := tmp_path / "train.jsonl", planted(60))
    out = tmp_path / "a #sweep"
    settings = [f"corpus.train={corpus}", f"out='{out}'", "policy=posterior", "seed=0"]
    assert main(["run", "-m", *settings, "k=1,3,99"]) == 1
    with browser.new_context(offline=True, viewport={"width": 340, "height": 640}) as context:
        page = context.new_page()
        page.goto((out / "comparison.html").as_uri())
        expect(page.locator("h1 + p")).to_contain_text(re.compile("^k=3 wins.*lower is better"))
        expect(page.locator('td[data-label="result"]')).to_have_text(["winner", "worse", "failed"])
        p = page.locator('td[data-label="p"]').nth(1).bounding_box()
        assert 0 < p["x"] < p["x"] + p["width"] < 340
        page.locator(".marked a").click()
        expect(page.locator(".job")).to_contain_text(re.compile(r"Job 1 \(k=3\).*policy=posterior"))
        page.get_by_role("link", name="a comparison").click()
        expect(page.locator("h1")).to_have_text("Comparison")


@pytest.mark.parametrize(("dialogs", "has_verdicts"), [(5, False), (6, True)])
def test_a_verdict_needs_six_dialogs(dialogs, has_verdicts):
    result = dragoman.run(["k=3"], train=planted(), test=planted(dialogs, seed=1))
    [ablation] = [section for section in result.sections if section.title == "Ablation"]
    for text in result.conclusion, ablation.finding:
        assert ("more than noise" in text) == has_verdicts == ("on 5 dialogs" not in text)


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("Where’s the pain?", ["0: wheres the pain"]),
        ("“STRASSE”, 12!", ["1: Gartenstraße 12"]),
        ("pain hurt", ["0: wheres the pain", "0: does it hurt?"]),
        ("أين الألم؟", ["1: أَيْنَ الألم"]),
        ("哪里疼？", ["0: 你哪里疼"]),
        ("pain 12", []),
    ],
)
def test_search_ignores_punctuation_and_which_line_a_word_is_on(opened, query, found):
    wordings = ["wheres the pain", "does it hurt?", "你哪里疼"], ["Gartenstraße 12", "أَيْنَ الألم"]
    cards = [Card(n, 3, [], [], [], [(t, 1) for t in each]) for n, each in enumerate(wordings)]
    with opened(Report("", [], [Section("", figure=Cards("utterances", cards))], "")) as page:
        page.get_by_label("Search the clusters").fill(query)
        shown = page.locator(".wordings li:visible").evaluate_all(
            "all => all.map(li => `${li.closest('[id]').id.at(-1)}: ${li.textContent}`)"
        )
        assert shown == found and page.locator(".cards > li:visible").count() == bool(found)
