"""The interpreter's report, as a manager reads it: its opening, its worst turns and its file."""

import stat
from dataclasses import dataclass

import pytest
from openpyxl import load_workbook

import dragoman
from dragoman.data import Dialog, Hypothesis, Turn
from tests.browser import browser, chromium, expect  # noqa: F401
from tests.third_party import installed

# Model-written: what is said in German, MT's output, and the reference. The worst are first.
TURNS = [
    ("Er soll es morgen nehmen.", "He should take it tomorrow.", "He should not take it tomorrow."),
    ("Nehmen Sie 2 Tabletten.", "Take 3 tablets.", "Take 2 tablets."),
    ("Wo ist der Ausgang?", "Where is the way out?", "Where is the exit?"),
    ("Ich warte hier auf Sie.", "I am waiting here for you.", "I am waiting for you here."),
    ("=Guten Abend <b>", "=Good evening <b>", None),
    ("Es tut mir leid.", "I'm sorry.", "I am sorry."),
    ("Ich habe Fieber.", "I have a fever.", "I have a fever."),
]
TRAIN = [
    Dialog(str(n), (Turn("Ich habe Fieber.", None, "de", "I have a fever."),)) for n in range(4)
]


@dataclass
class Listed:
    def nbest(self, texts, source, target, n):
        known = {said: [Hypothesis(output, -1.0)] for said, output, _ in TURNS}
        return [known.get(text, []) for text in texts]


class Hooks:
    @dragoman.hookimpl
    def register_translator(self, register):
        register("listed", Listed)


def run(test, *overrides):
    settings = ["experiment=interpreter", "translator=listed", "k=1", "ablation=false", *overrides]
    with installed(Hooks()):
        return dragoman.run([*settings, "translation_lang=en"], train=TRAIN, test=test)


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    return tmp_path_factory.mktemp("out")


@pytest.fixture(scope="module")
def result(out):
    turns = [Turn(said, "visitor", "de", reference) for said, _, reference in TURNS]
    unknown = Turn("Hello.", "staff", "en")
    test = [Dialog("a", (*turns[::-1], unknown)), Dialog("b", (Turn("", None, "de"), turns[2]))]
    return run(test, f"out={out}")


def test_it_opens_with_what_was_tested_and_lists_the_worst_turns_first(opened, result):
    with opened(result) as page:
        tested, limits, look = page.locator(".conclusion").all_inner_texts()
        assert tested.startswith("Only text was tested, and no speech: 9 turns of 2 dialogs")
        assert "8 from German" in tested and "1 from English" in tested
        # (1 − 0.78)² is 5%.
        assert "very little" in limits and "in 78% of" in limits and "have 1 of these" in limits
        assert look.startswith("7 of the 9 turns need a look") and "2 got no translation" in look
        worst = page.locator("section").first
        said = worst.locator('[data-label="said"]').all_inner_texts()
        assert [text for text in said if text != "Hello."] == [turn[0] for turn in TURNS[:5]]
        expect(worst.locator("tbody tr").first).to_contain_text("it lacks 'not' (negation)")
        expect(worst).to_contain_text("a, turn 5, and 1 more")


def test_a_private_workbook_has_every_turn_as_text(result, out):
    header, *rows = load_workbook(out / "test_turns.xlsx").active.rows
    assert {cell.data_type for row in rows for cell in row[4:7] if cell.value} == {"s"}
    rows = [{h.value: c.value for h, c in zip(header, row, strict=True)} for row in rows]
    by_place = {(row["dialog"], row["turn"]): row for row in rows}
    assert len(rows) == 9 and by_place["b", 2]["translation"] == TURNS[2][1]
    german = [by_place["a", n] for n in range(7, 0, -1)]
    found = [(r["said"], r["translation"] or r["withheld draft"], r["reference"]) for r in german]
    assert found == TURNS and german[1]["translation"] is None and "3 tab" in german[1]["reason"]
    assert [row["needs a look"] for row in rows] == ["yes"] * 7 + ["no"] * 2
    verdicts = {"suspect": 1, "withheld": 2, "different": 3, "unscored": 1, "same": 2}
    assert result.metrics["tested"]["verdicts"] == verdicts
    assert stat.S_IMODE((out / "test_turns.xlsx").stat().st_mode) == 0o600


def test_a_dialog_that_is_played_in_both_directions_counts_once():
    turns = Turn("Guten Tag.", None, "de"), Turn("Wo ist der Ausgang?", None, "de", "Exit?")
    result = run([Dialog("a", turns)])
    assert "3 turns of 1 dialog," in result.conclusion
    assert any("all in German" in note for note in result.notes)
    assert [row[-1] for row in result.sections[0].rows if row[0] == "Exit?"] == ["a, turn 2"]
