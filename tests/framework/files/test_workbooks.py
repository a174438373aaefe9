import zipfile
from datetime import date, datetime, time

import pytest
from openpyxl import Workbook

from dragoman.errors import DragomanError
from dragoman.files import text as files
from dragoman.files.tables import read_table


@pytest.fixture
def save(tmp_path):
    def save(merge=None, **sheets):
        book = Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
            if merge:
                sheet.merge_cells(merge)
        book.save(path := tmp_path / "book.xlsx")
        return path

    return save


def rewrite(path, old, new):
    """Changes the sheet's XML, to store what other programs do and openpyxl does not."""
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    assert old in members["xl/worksheets/sheet1.xml"]
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data.replace(old, new))
    return path


def texts(path, **options):
    return [row["text"] for _, row in read_table(path, ["text"], **options)]


def test_the_header_is_found_and_lines_are_rows(save):
    header = [None, "ID", " Text "]
    path = save(a=[["Survey"], [], header, [None, 1, " cafe\u0301 "], [" "], header, [None, 2]])
    assert read_table(path, ["text"], ["id", "label"]) == [
        (4, {"text": "café", "id": "1"}),
        (7, {"text": "", "id": "2"}),
    ]


def test_values_become_text(save):
    cells = {
        "3": 3.0,
        "0": 0,
        "0.3": 0.1 + 0.2,
        "TRUE": True,
        "FALSE": False,
        "007": "007",
        "2024-02-01": date(2024, 2, 1),
        "2024-02-01T09:30:00": datetime(2024, 2, 1, 9, 30),
        "09:30:00": time(9, 30),
        "a\nb": "a_x000D_\nb",
    }
    assert texts(save(a=[["text"], *([value] for value in cells.values())])) == list(cells)
    assert texts(rewrite(save(a=[["text"], [3]]), b"<v>3</v>", b"<v>3.0</v>")) == ["3"]


def test_the_sheet_is_the_first_that_fits_or_the_named_one(save):
    path = save(empty=[], notes=[["Read me"]], one=[["text"], ["a"]], two=[["text"], ["b"]])
    assert (texts(path), texts(path, sheet="two")) == (["a"], ["b"])
    with pytest.raises(DragomanError, match="sheet 'notes', line 1: no column is named 'text'"):
        texts(path, sheet="notes")
    with pytest.raises(DragomanError, match="Did you mean 'two'"):
        texts(path, sheet="twoo")


def test_a_merged_cell_belongs_to_each_of_its_rows(save):
    path = save("B2:B3", a=[["id", "text"], [1, "a"], [2], [3]])
    assert texts(path) == ["a", "a", ""]


def test_a_wrongly_stated_size_loses_no_rows(save):
    path = rewrite(save(a=[["text"], ["a"], ["b"]]), b'ref="A1:A3"', b'ref="A1:A1"')
    assert texts(path) == ["a", "b"]


@pytest.mark.parametrize(("stored", "text"), [(b"<v>ab</v>", "ab"), (b"<v></v>", "")])
def test_a_formula_gives_its_stored_value(save, stored, text):
    path = save(a=[["id", "text"], [1, 5]])
    assert texts(rewrite(path, b't="n"><v>5</v>', b't="str"><f>C2</f>' + stored)) == [text]


@pytest.mark.parametrize(("cell", "message"), [("=1+1", "no stored value"), ("#N/A", "error #N/A")])
def test_a_cell_without_a_value_is_refused_only_where_it_is_read(save, cell, message):
    assert texts(save(a=[["text", "notes"], ["a", cell]])) == ["a"]
    with pytest.raises(DragomanError, match=f"line 3: cell A3 .*{message}"):
        texts(save(a=[["text"], ["a"], [cell]]))


def test_damage_gives_one_error(save):
    path = save(a=[["text"], ["a"]])
    whole = path.read_bytes()
    broken = rewrite(path, b"</sheetData>", b"<").read_bytes()
    for data in (broken, whole[: len(whole) // 2], b"", b"text\na\n", b"\xd0\xcf\x11\xe0"):
        path.write_bytes(data)
        with pytest.raises(DragomanError, match=r"not a readable \.xlsx"):
            texts(path)


def test_the_size_limit_counts_unpacked_bytes(save, monkeypatch):
    path = save(a=[["text"], *([f"{n}" + "a" * 30_000] for n in range(10))])
    monkeypatch.setattr(files, "MAX_BYTES", 2 * path.stat().st_size)
    with pytest.raises(DragomanError, match="holds more than"):
        texts(path)


def test_a_text_counts_once_for_each_cell_that_holds_it(save, monkeypatch):
    path = save(merge="A2:A40", a=[["id", "text"], ["a" * 30_000, "b"], *[[None, "b"]] * 38])
    monkeypatch.setattr(files, "MAX_BYTES", 2**20)
    with pytest.raises(DragomanError, match="holds more than 1 MiB"):
        texts(path)


def test_rows_and_nesting_are_limited(save, monkeypatch):
    deep = b"<a>" * 100 + b"</a>" * 100 + b"</worksheet>"
    with pytest.raises(DragomanError, match="more than 100 levels"):
        texts(rewrite(save(a=[["text"], ["a"]]), b"</worksheet>", deep))
    monkeypatch.setattr(files, "MAX_LINE", 10)
    with pytest.raises(DragomanError, match="line 2: the row has more than 10"):
        texts(save(a=[["text"], ["a" * 11]]))


def test_a_number_keeps_its_percent_sign_and_its_leading_zeros(tmp_path):
    book = Workbook()
    book.active.append(["text"])
    for row, (value, shown) in enumerate([(0.009, "0.00%"), (0.07, "0%"), (7, "000")], 2):
        book.active.cell(row, 1, value).number_format = shown
    book.save(tmp_path / "a.xlsx")
    rows = read_table(tmp_path / "a.xlsx", ["text"])
    assert [cells["text"] for _, cells in rows] == ["0.9%", "7%", "007"]
