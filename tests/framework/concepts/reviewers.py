"""A small phrasebook, and a stand-in for the people who edit it."""

import csv
import zipfile

import openpyxl

import dragoman
from dragoman.cli import main
from tests.samples import phrases

HURT, FEVER, ARM = "where does it hurt", "do you have a fever", "raise your left arm"
ALLERGIC = "I am allergic to penicillin"
CONCEPTS = ["experiment=concepts", "featurizer=tfidf", "k=5", "translation_lang=de"]


def run(out, *overrides, train=None):
    return dragoman.run([*CONCEPTS, *overrides, f"out={out}"], train=train or phrases())


def train(out, extra=(), seed=0):
    return run(out, f"seed={seed}", train=[*extra, *phrases()]).model


def review(out, path, *options):
    return main(["review", str(out / "model"), str(path), *options])


def said(out, text):
    """What the stored model says for `text`, and whether that is approved."""
    found = dragoman.load(out / "model").session().translate(text)
    return found.text, found.approved


def holding(folder, word):
    """The names of the files, workbooks too, that have `word` in any case."""

    def content(path):
        if path.suffix != ".xlsx":
            return path.read_bytes()
        with zipfile.ZipFile(path) as archive:
            return b"".join(map(archive.read, archive.namelist()))

    files = filter(lambda path: path.is_file(), folder.rglob("*"))
    return {path.name for path in files if word.lower().encode() in content(path).lower()}


class Book:
    """An open workbook. Rows are found by their text, and each change is saved."""

    def __init__(self, path):
        self.path, self.book = path, openpyxl.load_workbook(path)

    def row(self, sheet, text):
        header, *rows = self.book[sheet].rows
        [row] = [row for row in rows if row[sheet == "concepts"].value == text]
        return {title.value: cell for title, cell in zip(header, row, strict=True)}

    def number(self, text):
        return self.row("concepts", text)["concept"].value

    def set(self, text, column, value, sheet="concepts"):
        self.row(sheet, text)[column].value = value
        return self.save()

    def approve(self, text, canonical):
        return self.set(text, "canonical", canonical).set(text, "approved", "yes")

    def add(self, text, canonical):
        self.book["concepts"].append([90, text, "", None, canonical, "yes"])
        return self.save()

    def delete(self, text):
        self.book["concepts"].delete_rows(self.row("concepts", text)["concept"].row)
        return self.save()

    def save(self):
        self.book.save(self.path)
        return self

    def copy(self, name):
        other = Book(self.path)
        other.path = self.path.parent / name
        other.path.parent.mkdir(exist_ok=True)
        return other.save()

    def as_csv(self, path):
        with path.open("w", encoding="utf-8-sig", newline="") as file:
            csv.writer(file, delimiter=";").writerows(self.book["concepts"].values)
        return path
