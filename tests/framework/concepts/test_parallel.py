"""Which of a corpus's own translations are said. The sentences are model-written."""

import pytest

from dragoman.concepts.translations import select_translations
from dragoman.data import Utterance
from dragoman_plugins.verifiers.rules import Rules
from tests.framework.concepts.reviewers import ALLERGIC, HURT, Book, review, run, said
from tests.samples import phrases

OPEN, UNLOCKED, TRADING = "It is open.", "Es ist offen.", "Es ist geöffnet."
DOSE, RIGHT, WRONG = "Take 20 mg.", "Nehmen Sie 20 mg.", "Nehmen Sie 200 mg."


def settled(pairs, target="de"):
    return select_translations(
        [Utterance("", text, None, other) for text, other in pairs], "en", target, Rules()
    )


@pytest.mark.parametrize(
    ("pairs", "expected"),
    [
        ([(OPEN, UNLOCKED), (OPEN, TRADING)], None),
        ([(OPEN, UNLOCKED)] * 2 + [(OPEN, TRADING)], None),
        ([(OPEN, TRADING)] + [(OPEN, UNLOCKED)] * 3, UNLOCKED),
        ([(OPEN, UNLOCKED), ("it is open", TRADING)], None),
        ([("it is open", TRADING)] + [(OPEN, UNLOCKED)] * 3, UNLOCKED),
        ([(OPEN, UNLOCKED), (OPEN, "es ist offen")], UNLOCKED),
        ([(DOSE, RIGHT)] * 3 + [(DOSE, WRONG)], RIGHT),
        ([(DOSE, RIGHT)] + [(DOSE, WRONG)] * 9, None),
    ],
)
def test_a_translation_needs_a_clear_majority_and_must_pass(pairs, expected):
    parallel, texts = settled(pairs), {text for text, _ in pairs}
    assert {parallel.translations.get(text) for text in texts} == {expected}
    assert set(parallel.disputed) == set(parallel.problems) == (set() if expected else texts)


def test_a_question_and_an_acronym_are_other_sources():
    pairs = [(OPEN, UNLOCKED), ("It is open?", "Ist es offen?")]
    pairs += [("I had a pet.", "Ich hatte ein Haustier."), ("I had a PET.", "Ich hatte ein PET.")]
    assert settled(pairs).translations == dict(pairs)


def test_a_row_with_another_rows_drug_is_flagged_in_any_language():
    pairs = [
        (f"I am taking {drug}.", "Ik gebruik melbuprex.") for drug in ("melbuprex", "zorvatin")
    ]
    parallel = settled([*pairs, ("I am on melbuprex.", pairs[0][1])], "nl")
    assert list(parallel.problems) == ["I am taking zorvatin."] and len(parallel.translations) == 2


def test_a_conflict_reaches_the_reviewer_and_nothing_serves_until_it_is_settled(tmp_path):
    ache = "where does it ache"  # its first row alone would make it a paraphrase
    rows = [
        (ache, "Wo tut es weh?"),
        (ache, "Wo schmerzt es?"),
        *[(OPEN, UNLOCKED), ("it is open", TRADING)] * 2,
    ]
    rows.append(("I am allergic to aspirin", "Ich bin allergisch gegen Penicillin."))
    train = phrases() + [{"text": text, "translation": other} for text, other in rows]
    notes = run(tmp_path, "k=6", "coverage=1", "outliers=false", train=train).notes
    assert any("translations conflict: 3" in note for note in notes)
    assert [said(tmp_path, text)[0] for text, _ in rows] == [None] * len(rows)
    assert said(tmp_path, HURT)[0] == "Wo tut es weh?"

    book = Book(tmp_path / "phrasebook.xlsx")
    problems = [book.row("concepts", text)["problem"].value for text in (OPEN, HURT, ALLERGIC)]
    assert UNLOCKED in problems[0] and TRADING in problems[0] and "schmerzt" in problems[1]
    assert "Flagged" in problems[2] and "aspirin" in problems[2]
    assert review(tmp_path, book.approve(OPEN, TRADING).set(HURT, "approved", "yes").path) == 0
    assert (said(tmp_path, "it is open"), said(tmp_path, ache)[0]) == ((TRADING, True), None)
    assert review(tmp_path, book.set(HURT, "paraphrases", ache).path) == 0
    assert said(tmp_path, ache) == ("Wo tut es weh?", True)


def test_a_machine_made_canonical_must_pass_and_settles_no_conflict(tmp_path):
    texts, lists = [DOSE, "Give 3 drops.", OPEN], [WRONG, RIGHT, "Geben Sie 8 Tropfen.", UNLOCKED]
    (tmp_path / "source").write_text("\n".join(texts))
    lines = (
        f"{n} ||| {t} ||| f= 0 ||| {-i}\n"
        for i, (n, t) in enumerate(zip("0012", lists, strict=True))
    )
    (tmp_path / "lists").write_text("".join(lines))
    files = [f"translator.path={tmp_path}/lists", f"translator.source={tmp_path}/source"]
    train = [{"text": text, "label": text} for text in texts[:2]]
    train += [{"text": OPEN, "label": OPEN, "translation": each} for each in (UNLOCKED, TRADING)]
    overrides = ["k=3", "clusterer=reference", "outliers=false", "translator=nbest_file", *files]
    inventory = run("null", *overrides, train=train).model.concepts.matcher.inventory
    assert {c.wording: c.canonical for c in inventory.concepts} == dict.fromkeys(texts) | {
        DOSE: RIGHT
    }
    assert "8 Tropfen" in inventory.problems["Give 3 drops."]
