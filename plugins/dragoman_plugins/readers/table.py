"""Dialogs or utterances from a spreadsheet."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from dragoman.data import Dialog, Utterance
from dragoman.errors import file_error
from dragoman.records import LABEL_NAMES, NOT_DIALOGS, dialogs_from_records, utterances_from_records
from dragoman.tables import read_table


@dataclass
class Table:
    """CSV, TSV or .xlsx with one turn or utterance a row; the options name its columns."""

    suffixes: ClassVar[tuple[str, ...]] = (".csv", ".tsv", ".xlsx")

    dialog: str = "dialog"
    speaker: str = "speaker"
    text: str = "text"
    lang: str = "lang"
    translation: str = "translation"
    audio: str = "audio"
    label: str = "label"
    id: str = "id"
    sheet: str | None = None  # of a workbook; by default the first that has the columns

    def dialogs(self, path: Path) -> list[Dialog]:
        records: dict[str, tuple[int, dict[str, Any]]] = {}
        for line, turn in self._rows(path, "speaker", "lang", "translation", "audio", "label"):
            if "dialog" not in turn:
                raise file_error(
                    path,
                    None,
                    "no column is named 'dialog', so this table holds utterances, not dialogs. "
                    f"{NOT_DIALOGS} Or add that column, or set the reader's option `dialog`.",
                )
            name, label = turn.pop("dialog"), turn.pop("label", "")
            if not name:
                problem = f"the {self.dialog!r} cell is blank. Fill it in on every row."
                raise file_error(path, line, problem)
            _, record = records.setdefault(name, (line, {"id": name, "turns": []}))
            if label and record.setdefault("label", label) != label:
                problem = f"dialog {name!r} is labelled both {record['label']!r} and {label!r}."
                raise file_error(path, line, f"{problem} Give it one label.")
            record["turns"].append(turn)
        return dialogs_from_records(path, records.values())

    def utterances(self, path: Path) -> list[Utterance]:
        rows = self._rows(path, "id", "translation", *LABEL_NAMES)
        for _, row in rows:
            # Beside a dialog column, these two describe the dialog unless the user chose them.
            for key in ("id", "label"):
                if "dialog" in row and getattr(self, key) == key:
                    row.pop(key, None)
        return utterances_from_records(path, rows)

    def _rows(self, path: Path, *keys: str) -> list[tuple[int, dict[str, str]]]:
        """Each row's line, and its cells under "dialog", "text" and `keys`, where they exist."""
        columns = {key: getattr(self, key, key) for key in ("dialog", "text", *keys)}
        # A column that the user has named must be there, or a typo would drop it unnoticed.
        required = [name for key, name in columns.items() if key == "text" or name != key]
        columns = {k: n for k, n in columns.items() if k == "text" or n != k or n not in required}
        optional = [name for name in columns.values() if name not in required]
        return [
            (line, {key: row[name] for key, name in columns.items() if name in row})
            for line, row in read_table(path, required, optional, sheet=self.sheet)
        ]
