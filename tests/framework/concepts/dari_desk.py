"""A small English corpus, with a phrasebook that a reviewer has put into (model-written) Dari."""

import dragoman
from tests.framework.concepts.reviewers import Book, review

SETTINGS = ["experiment=concepts", "featurizer=tfidf", "k=4", "lang=en"]
QUESTIONS = ["Do you smoke at all?"] * 8 + ["Any headaches?"] * 5 + ["Where does it hurt?"] * 3
QUESTIONS += ["Which medicines are these?"] * 2
ASKED = {
    "Do you smoke at all?": "آیا سگرت می‌کشید؟",
    "Any headaches?": "آیا سردردی دارید؟",
    "Where does it hurt?": "کجا درد می‌کند؟",
}
ANSWERED = {"Yes.": "بلی.", "No.": "نخیر.", "I gave up last year.": "پارسال ترک کردم."}
DARI = ASKED | ANSWERED


def approve(book, translations):
    for text, translation in translations.items():
        book.approve(text, translation)


def desk(out):
    dragoman.run([*SETTINGS, "translation_lang=prs", f"out={out}"], train=QUESTIONS)
    book = Book(out / "phrasebook.xlsx")
    approve(book, ASKED)
    for number, (text, translation) in enumerate(ANSWERED.items(), 91):
        book.book["concepts"].append([number, text, "", None, translation, "yes"])
    book.set("Do you smoke at all?", "answers", "91, 92, 93")
    book.set("Any headaches?", "answers", "91 92")
    assert review(out, book.path) == 0
    return dragoman.load(out / "model")
