"""Reads the cells of an .xlsx workbook as text."""

import re
import warnings
import zipfile
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time
from functools import lru_cache
from io import BytesIO
from pathlib import Path
from typing import IO, Any
from xml.parsers import expat

from dragoman.errors import DragomanError, file_error
from dragoman.files import text as files

MAX_ROWS = 2**20  # the format's own limit

# A zip archive, and the container of .xls files and of workbooks with a password.
_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_MERGED = re.compile(rb"""<(?:\w+:)?mergeCell\s+ref=["']([A-Z]+)(\d+):[A-Z]+(\d+)["']""")
_ESCAPE = re.compile(r"_x(00[01][0-9A-F])_", re.IGNORECASE)  # how control characters are stored


@dataclass(frozen=True)
class Unreadable:
    """A cell with no usable value. It matters only if its column is wanted."""

    problem: str


@dataclass(frozen=True)
class Sheet:
    """A worksheet. `rows` holds the filled cells by row, from 1, and by column, from 0."""

    name: str
    rows: dict[int, dict[int, str | Unreadable]]


def is_workbook(path: Path, data: bytes) -> bool:
    return data.startswith(_SIGNATURES) or Path(path).suffix.lower() == ".xlsx"


def check_archive(path: Path, data: bytes) -> None:
    """Refuse an Office file that passes the limits once it is unpacked."""
    with zipfile.ZipFile(BytesIO(data)) as archive:
        # zipfile never unpacks more than the size that a member declares.
        files.check_size(path, sum(member.file_size for member in archive.infolist()))
        for member in archive.infolist():
            with archive.open(member) as part:
                _check_xml(path, part)


def read_sheets(path: Path, data: bytes) -> list[Sheet]:
    """Read the worksheets in a file's bytes, with the hidden ones last."""
    from openpyxl import load_workbook

    try:
        check_archive(path, data)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")  # of styles and features it skips
            # openpyxl gives either a formula's stored value or the formula, never both.
            values, formulas = (
                load_workbook(BytesIO(data), read_only=True, data_only=only, keep_links=False)
                for only in (True, False)
            )
            shown = sorted(values.worksheets, key=lambda sheet: sheet.sheet_state != "visible")
            sheets = [_sheet(path, sheet, formulas[sheet.title]) for sheet in shown]
        if not sheets:
            raise ValueError("no worksheet")
    except (DragomanError, MemoryError):
        raise
    except Exception as error:  # openpyxl lets through whatever the damage happens to raise
        raise file_error(
            path,
            None,
            "this is not a readable .xlsx workbook: it is damaged, has a password or is in another "
            "format. Open it in a spreadsheet and save it again as .xlsx, without a password.",
        ) from error
    return sheets


def _check_xml(path: Path, part: IO[bytes]) -> None:
    """Refuse deep nesting and entities, on which openpyxl sets no limit."""
    depth = 0

    def enter(*_: object) -> None:
        nonlocal depth
        if (depth := depth + 1) > files.MAX_DEPTH:
            problem = f"its XML is nested more than {files.MAX_DEPTH} levels deep."
            raise file_error(path, None, f"{problem} Save it again from a spreadsheet.")

    def leave(_: str) -> None:
        nonlocal depth
        depth -= 1

    def refuse(*_: object) -> None:
        raise ValueError("a workbook defines no entities")

    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = enter, leave
    parser.EntityDeclHandler = refuse
    with suppress(expat.ExpatError):  # a picture, say; openpyxl reports damage that matters
        parser.ParseFile(part)


def _sheet(path: Path, values: Any, formulas: Any) -> Sheet:
    # Some programs state a wrong size, at which openpyxl would stop reading.
    values.reset_dimensions()
    formulas.reset_dimensions()
    rows = {}
    for number, (row, written) in enumerate(zip(values.rows, formulas.rows, strict=True), 1):
        if number > MAX_ROWS:
            raise ValueError("too many rows")
        if cells := {i: cell for i, cell in enumerate(map(_cell, row, written)) if cell}:
            rows[number] = cells
    _fill_merged(values, rows)
    size = 0
    for number, cells in rows.items():
        # A text is stored once, however many cells hold it.
        length = sum(len(cell) for cell in cells.values() if isinstance(cell, str))
        files.check_size(path, size := size + length)
        if length > files.MAX_LINE:
            problem = f"the row has more than {files.MAX_LINE:,} characters. Shorten it."
            raise file_error(path, number, problem)
    return Sheet(values.title, rows)


def _fill_merged(values: Any, rows: dict[int, dict[int, str | Unreadable]]) -> None:
    """Copy a cell that is merged downwards into each of its rows; only the first stores it."""
    from openpyxl.utils import column_index_from_string

    # In read-only mode, openpyxl does not report merged cells.
    with values._get_source() as source:
        merged = _MERGED.findall(source.read())
    bottom = max(rows, default=0)
    for letters, first, last in merged:
        column = column_index_from_string(letters.decode()) - 1
        if cell := rows.get(int(first), {}).get(column):
            for number in rows.keys() & range(int(first) + 1, min(int(last), bottom) + 1):
                rows[number][column] = cell


def _cell(cell: Any, written: Any) -> str | Unreadable:
    if cell.data_type == "e":
        return Unreadable(f"cell {cell.coordinate} holds the error {cell.value}. Correct it.")
    # The type "str" marks a formula whose stored result is empty text.
    if written.data_type == "f" and cell.value is None and cell.data_type != "str":
        return Unreadable(
            f"cell {cell.coordinate} holds a formula with no stored value. Open the file in a "
            "spreadsheet and save it, or put text in the cell."
        )
    if type(cell.value) in (int, float):
        if cell.number_format.endswith("0%"):  # as a spreadsheet stores a typed "25%"
            return f"{_text(cell.value * 100)}%"
        if set(cell.number_format) == {"0"}:  # as for a code with leading zeros
            return _text(cell.value).zfill(len(cell.number_format))
    return _text(cell.value)


def _text(value: Any) -> str:
    match value:
        case None:
            return ""
        case bool():
            return str(value).upper()
        case float():
            # Spreadsheets show 15 digits, so 0.1 + 0.2 reads as 0.3.
            return str(int(value)) if value.is_integer() else f"{value:.15g}"
        case datetime() if value.time() == time():
            return value.date().isoformat()
        case date() | time():
            return value.isoformat()
    return _unescaped(str(value))


@lru_cache(maxsize=1024)  # so that the many cells that share a text share its copy too
def _unescaped(stored: str) -> str:
    text = _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), stored)
    return re.sub(r"\r\n?", "\n", text).strip()
