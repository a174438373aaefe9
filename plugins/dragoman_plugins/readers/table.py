"""Dialogs or utterances from a spreadsheet."""

import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from dragoman.corpus import (
    checked_nbest,
    dialogs_from_records,
    not_dialogs,
    utterances_from_records,
)
from dragoman.data import Dialog, Utterance
from dragoman.errors import DragomanError, file_error
from dragoman.files import open_table, suffix_of
from dragoman_plugins.readers.common.cells import Row, hold_dialogs, split_cells
from dragoman_plugins.readers.common.columns import SYNONYMS, WHOLE, find_columns, how_to_name
from dragoman_plugins.readers.common.languages import language_code
from dragoman_plugins.readers.common.speakers import Speakers
from dragoman_plugins.readers.common.tags import without_tags

_NO_ID = {"", "nan", "n/a", "#n/a", "null", "#ref!", "#value!", "#div/0!", "#name?"}
_OF_DIALOGS = ("speaker", "lang", "translation", "audio", "start", "end", "label", "nbest")
_OF_UTTERANCES = ("id", "speaker", "lang", "translation", "label", "intent", "category")


@dataclass
class Table:
    """CSV, TSV or .xlsx with a turn, a dialog or an utterance a row; the options name columns."""

    suffixes: ClassVar[tuple[str, ...]] = (".csv", ".tsv", ".xlsx")

    dialog: str | None = "dialog"  # null if the whole file is one dialog
    speaker: str = "speaker"
    text: str = "text"
    lang: str = "lang"
    translation: str = "translation"
    audio: str = "audio"
    start: str = "start"
    end: str = "end"
    nbest: str = "nbest"  # each cell holds a list in JSON
    label: str = "label"
    id: str = "id"
    sheet: str | None = None  # of a workbook; by default the first that has the columns
    speakers: list[str] | None = None  # the only names that start a turn in a cell; [] for none

    @staticmethod
    def recognises(path: Path) -> bool:
        """Whether this is a .txt file with a header row, as spreadsheets save their text."""
        if suffix_of(path) != ".txt":
            return False
        texts = ["text", *SYNONYMS["text"][0], *WHOLE]
        others = [*_OF_DIALOGS, *_OF_UTTERANCES, "dialog"]
        others += [name for ranks in SYNONYMS.values() for rank in ranks for name in rank]
        header = open_table(path, [texts], others, sheet=None)
        known = sum(map(header.has, {*texts, *others}))
        is_tabbed = "\t" in header.shown.strip() and ":\t" not in header.shown
        if is_tabbed and header.line == 1:
            return known > 0
        return known > 1 and any(map(header.has, texts))

    def dialogs(self, path: Path) -> list[Dialog]:
        records: dict[str, Row] = {}
        for number, (line, row) in enumerate(self._rows(path, _OF_DIALOGS, SYNONYMS), 1):
            if "turns" in row:
                row.setdefault("dialog", str(number))
            if self.dialog is None:
                row["dialog"] = "1"
            if "dialog" not in row:
                raise not_dialogs(
                    path,
                    "no column is named 'dialog', so this table holds utterances, not dialogs.",
                    f"{how_to_name('dialog')} Use null if each file is one dialog.",
                )
            name, label = unicodedata.normalize("NFKC", row["dialog"]), row.get("label")
            if name.lower() in _NO_ID:
                problem = f"the {self.dialog!r} cell is {repr(name) if name else 'blank'}."
                raise file_error(path, line, f"{problem} Fill it in on every row.")
            _, record = records.setdefault(name, (line, {"id": row["dialog"], "turns": []}))
            if label and record.setdefault("label", label) != label:
                problem = f"dialog {name!r} is labelled both {record['label']!r} and {label!r}."
                raise file_error(path, line, f"{problem} Give it one label.")
            if row.get("nbest"):  # here, since the dialog's errors name its first row
                try:
                    row["nbest"] = checked_nbest(row["nbest"], f"the {self.nbest!r} cell")
                except DragomanError as error:
                    raise file_error(path, line, str(error)) from None
            record["turns"] += row.get("turns", [row])
        return dialogs_from_records(path, records.values())

    def utterances(self, path: Path) -> list[Utterance]:
        rows = self._rows(path, _OF_UTTERANCES, ["text", "speaker"])
        for _, row in rows:
            # Beside a dialog column, these two describe the dialog unless the user chose them.
            for key in ("id", "label"):
                if "dialog" in row and getattr(self, key) == key:
                    row.pop(key, None)
        return utterances_from_records(path, rows)

    def _rows(self, path: Path, keys: Sequence[str], guessed: Collection[str]) -> list[Row]:
        """Read rows as (line, cells by field). A cell that holds a dialog gives "turns"."""
        options = {key: getattr(self, key, key) for key in ("text", "dialog", *keys)}
        named = {key: name for key, name in options.items() if name is not None}
        table, columns = find_columns(path, named, guessed, self.sheet)
        rows: list[Row] = [
            (line, {key: row[name] for key, name in columns.items()})
            for line, row in table.rows(list(columns.values()))
        ]
        if columns.get("lang", self.lang) != self.lang:
            for _, row in rows:
                row["lang"] = language_code(row["lang"])
        speakers = Speakers(path, self.speakers, "table")
        if hold_dialogs(speakers, rows, "dialog"):
            problem = f"either {columns['dialog']!r} or {columns['text']!r} may hold the text."
            raise table.error(f"{problem} {how_to_name('text')}")
        if not split_cells(speakers, rows) and self.text == "text" and columns["text"] in WHOLE:
            raise table.lacks(["text"], how_to_name("text"))
        for _, row in rows:
            for key in row.keys() & {"text", "translation"}:
                row[key] = without_tags(row[key])
        return rows
