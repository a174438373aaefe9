"""A desk that has a reviewed phrasebook, and no MT. The Dari is model-written."""

import openpyxl
import pytest

import dragoman
from dragoman.errors import DragomanError
from tests.framework.concepts.dari_desk import DARI, QUESTIONS, SETTINGS, approve, desk
from tests.framework.concepts.reviewers import Book, review
from tests.scripted import REPLIES, scripted

SMOKE, HEAD = "Do you smoke at all?", "Any headaches?"


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return desk(tmp_path_factory.mktemp("desk"))


@pytest.fixture
def folder(tmp_path):
    desk(tmp_path / "dari")
    return tmp_path / "dari"


def answers(model, question=SMOKE):
    session = model.session()
    session.observe(question, lang="en", translation=session.translate(question).text)
    return [(each.source, each.text) for each in session.phrases(lang=model.other("en"))]


@pytest.mark.parametrize(
    "text",
    [
        "OK. Do you smoke at all?",
        "Um, okay. Great. Do you smoke at all?",
        "Good morning, Mr. Brown. Do you smoke at all?",
        "Hello Mrs Brown, do you smoke at all?",
        "Do you smoke at all, sir?",
        "Do you smoke at all, Mr. Brown?",
    ],
)
def test_a_phrase_is_served_past_phatic_words(model, text):
    found = model.session().translate(text)
    assert (found.text, found.route, found.approved) == (DARI[SMOKE], "concept", True)
    assert (found.source, found.suggestions) == (SMOKE, [])


@pytest.mark.parametrize(
    "text",
    [
        "Do you smoke?",
        "Never. Do you smoke at all?",
        "Right, any headaches?",
        "Great headaches?",
        "Take two tablets. Any headaches?",
        "Do you smoke at all, or drink?",
        "Okay.",
    ],
)
def test_nothing_that_is_said_is_left_out(model, text):
    assert model.session().translate(text).text is None


def test_a_filler_that_may_answer_a_question_is_not_left_out(model):
    session = model.session()
    session.observe("آیا می‌توانم بروم؟", lang="prs")
    assert session.translate("OK. Any headaches?").text is None


def test_each_sentence_is_served_or_suggested(model):
    session = model.session()
    assert session.translate(f"{SMOKE} {HEAD}").text == f"{DARI[SMOKE]} {DARI[HEAD]}"
    found = session.translate(f"OK. {HEAD} Do you smoke?")
    first = found.suggestions[0]
    assert found.text is None
    assert (first.source, first.text) == (f"{HEAD} {SMOKE}", f"{DARI[HEAD]} {DARI[SMOKE]}")


def test_an_approved_pair_works_in_both_directions(model):
    session = model.session()
    found = session.translate(DARI["I gave up last year."], lang="prs")
    assert (found.text, found.route, found.approved) == ("I gave up last year.", "concept", True)
    negated = session.translate("پارسال ترک نکردم.", lang="prs")
    assert negated.text is None
    assert [each.text for each in negated.suggestions] == ["I gave up last year."]


def test_a_canonical_of_two_sentences_has_no_way_back(folder):
    book = Book(folder / "phrasebook.xlsx").set(HEAD, "canonical", DARI[SMOKE])
    assert review(folder, book.path) == 0
    assert dragoman.load(folder / "model").session().translate(DARI[SMOKE], lang="prs").text is None


def test_the_answers_are_those_of_the_last_question(model):
    assert answers(model) == [(DARI[t], t) for t in ("Yes.", "No.", "I gave up last year.")]
    assert answers(model, f"{SMOKE} {HEAD}") == [(DARI[t], t) for t in ("Yes.", "No.")]
    assert answers(model, "Where does it hurt?") == []
    assert model.session().phrases(lang="prs") == []


def test_a_search_finds_approved_phrases_by_the_starts_of_their_words(model):
    session = model.session()
    assert [each.text for each in session.phrases("smo you")] == [DARI[SMOKE]]
    assert [each.text for each in session.phrases("پارس", lang="prs")] == ["I gave up last year."]
    assert session.phrases("medicines") == []  # which nobody has approved


def test_answers_outlast_retraining_and_follow_their_rows(folder):
    dragoman.run([*SETTINGS, "translation_lang=prs", "seed=1", f"out={folder}"], train=QUESTIONS)
    [path] = folder.glob("phrasebook*new.xlsx")
    book = Book(path)
    assert str(book.number("No.")) in book.row("concepts", SMOKE)["answers"].value
    book.set("Yes.", "representative", "Yes, I do.").set("No.", "approved", "no")
    assert review(folder, book.set(HEAD, "answers", None).path) == 0
    model = dragoman.load(folder / "model")
    assert [text for _, text in answers(model)] == ["Yes, I do.", "I gave up last year."]
    assert answers(model, HEAD) == []


def test_an_answer_that_is_no_row_is_refused(folder, capsys):
    assert review(folder, Book(folder / "phrasebook.xlsx").set(HEAD, "answers", "91; 77").path) == 1
    assert "there is no concept 77 to answer with" in capsys.readouterr().err


def test_two_reviewers_answers_conflict(folder, capsys):
    other = Book(folder / "phrasebook.xlsx").copy("other.xlsx").set(HEAD, "answers", "93")
    assert review(folder, other.path) == 1
    assert "another review gives 'Any headaches?' the answers" in capsys.readouterr().err
    assert review(folder, other.path, "--prefer", "file") == 0
    [(_, text)] = answers(dragoman.load(folder / "model"), HEAD)
    assert text == "I gave up last year."


def test_the_sheet_opens_with_what_covers_most_and_has_no_filler(tmp_path):
    train = [*QUESTIONS, *["OK.", "Um.", "Okay, great."] * 10]
    result = dragoman.run([*SETTINGS, f"out={tmp_path}"], train=train)
    book = openpyxl.load_workbook(tmp_path / "phrasebook.xlsx")
    rows = [(row[1], *row[-2:]) for row in list(book["concepts"].values)[1:]]
    # Of 48 utterances, 8, 5, 3 and 2 are theirs, and one of each does not count.
    assert rows == [
        (SMOKE, 14.6, 14.6),
        (HEAD, 8.3, 22.9),
        ("Where does it hurt?", 4.2, 27.1),
        ("Which medicines are these?", 2.1, 29.2),
    ]
    assert list(book["coverage"].values)[1:] == [(4, 29.2)]
    assert "The phrasebook's 4 rows cover 29% of the training text." in result.notes


def test_another_target_language_shares_the_concepts_and_no_translation(folder, tmp_path):
    out = tmp_path / "french"
    settings = [*SETTINGS, "translation_lang=fr", f"concepts_from={folder}/model", f"out={out}"]
    assert dragoman.run(settings, train=QUESTIONS).model.session().translate(SMOKE).text is None
    book = Book(out / "phrasebook.xlsx")
    approve(book, {SMOKE: "Fumez-vous ?", "Yes.": "Oui."})
    assert review(out, book.path) == 0
    again = dragoman.run(settings, train=QUESTIONS).model
    assert answers(again) == answers(dragoman.load(out / "model")) == [("Oui.", "Yes.")]
    with pytest.raises(DragomanError, match="were found in other sentences"):
        dragoman.run(settings[:-1], train=QUESTIONS[1:])


def test_a_turn_may_be_part_phrasebook_and_part_mt(tmp_path):
    dragoman.run([*SETTINGS, "translation_lang=de", f"out={tmp_path}"], train=QUESTIONS)
    book = Book(tmp_path / "phrasebook.xlsx").approve(SMOKE, "Rauchen Sie?")
    model = dragoman.load(tmp_path / "model").reviewed(book.path)
    with scripted():
        session = model.using(["translator=scripted"]).session()
        REPLIES["de"] = ["Guten Morgen,"]
        assert session.translate("Good morning, do you smoke at all?").text == (
            "Guten Morgen, Rauchen Sie?"
        )
        REPLIES["de"] = ["Ich bin Ihr Arzt."]
        found = session.translate(f"I am your doctor. {SMOKE}")
    assert (found.text, found.route) == ("Ich bin Ihr Arzt. Rauchen Sie?", "mt")
    assert not found.approved


def test_a_speakers_choice_becomes_a_paraphrase_once_it_is_approved(folder):
    path, hurt = folder / "proposals.csv", "Where does it hurt?"
    texts = "Where does it ache?", "Where does it not hurt?"
    rows = [f"en,prs,{text},{DARI[hurt]},yes" for text in texts]
    path.write_text("\n".join(["from,into,proposed sentence,translation,approved", *rows]), "utf-8")
    assert review(folder, path) == 0
    session = dragoman.load(folder / "model").session()
    assert [session.translate(text).source for text in texts] == [hurt, texts[1]]
