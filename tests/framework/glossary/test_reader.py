import openpyxl
import pytest

from dragoman.data import Term
from dragoman.errors import DragomanError
from dragoman.glossary.reader import read_glossary

EXPECTED = {
    Term("blood pressure", "en", "Blutdruck"),
    Term("Blutdruck", "de", "blood pressure"),
    Term("MediCard", "en"),
    Term("MediCard", "de"),
}


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "terms.csv").write_text(text, encoding="utf-8")
        return set(read_glossary(tmp_path / "terms.csv", ["en", "de"]).terms)

    return read


@pytest.mark.parametrize(
    "text",
    [
        "term,translation\nblood pressure,Blutdruck\nMediCard,\n",
        "term,translation\nBlutdruck,blood pressure\nMediCard,MediCard\n",
        "\ufeffOur terms\n\nSource;Target;Note\n blood  pressure ;Blutdruck;x\n;;\nMediCard;DNT;\n",
        "term\ttranslation\tDo not translate\nblood pressure\tBlutdruck\tno\nMediCard\t\tYes\n",
        "en,de\nblood pressure,Blutdruck\nMediCard,\nblood pressure,Blutdruck\n",
        "de-AT,en_GB\nBlutdruck,blood pressure\nMediCard,\n",
        "English,Deutsch\nblood pressure,Blutdruck\n,MediCard\n",
    ],
)
def test_each_way_to_write_it_gives_the_same_terms(read, text):
    assert read(text) == EXPECTED


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    for row in ["en", "de"], ["blood pressure", "Blutdruck"], ["MediCard"]:
        book.active.append(row)
    book.save(tmp_path / "terms.xlsx")
    assert set(read_glossary(tmp_path / "terms.xlsx", ["en", "de"]).terms) == EXPECTED


def test_a_row_that_states_its_language_holds_one_way(read):
    found = read("term,translation,lang\nGift,poison,german\ngift,Geschenk,EN\n")
    assert found == {Term("Gift", "de", "poison"), Term("gift", "en", "Geschenk")}


def test_a_shared_translation_has_no_way_back(read):
    assert {term.lang for term in read("en,de\npill,Tablette\ntablet,Tablette\n")} == {"en"}


@pytest.mark.parametrize(
    "text, message",
    [
        ("term,translation\nward,Station\n,Aufzug\n", "line 3: the term is missing"),
        ("en,de\nward,Station\n\nWard,Abteilung\n", "line 4: .* another translation in line 2"),
        ("term,translation\nward,Station,x\n", "line 2: the header names 2 columns"),
        ("term,translation,lang\nward,salle,fr\n", "line 2: 'fr' is not one of the languages"),
        ("term,translation,keep\nward,Station,yes\n", "line 2: .* Choose one"),
        ("term,keep\nward,perhaps\n", "line 2: 'keep' must be yes or no"),
        ("term,translation\n" + "a" * 201 + ",b\n", "line 2: .* more than 200 characters"),
        ("term,meaning\nward,Station\n", "line 1: no column is named 'translation'"),
        ("ward,Station\nlift,Aufzug\n", "line 1: .* term and translation, or en and de"),
        ("en,fr\nward,salle\n", "line 1: .* or en and de"),
    ],
)
def test_a_fault_names_its_line(read, text, message):
    with pytest.raises(DragomanError, match=rf"terms\.csv, {message}"):
        read(text)


@pytest.mark.parametrize(
    "row", ["ml,Liter", "three times a day,zweimal täglich", "left arm,rechter Arm"]
)
def test_a_row_that_changes_a_quantity_or_a_side_is_refused_with_its_line(read, row):
    with pytest.raises(DragomanError, match=r"terms.csv, line 3: .* cannot translate"):
        read(f"en,de\nward,Station\n{row}\n")
