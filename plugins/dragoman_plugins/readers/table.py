"""Dialogs from a spreadsheet."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, ClassVar

from dragoman.data import Dialog
from dragoman.errors import file_error
from dragoman.records import dialogs_from_records
from dragoman.tables import read_table


@dataclass
class Table:
    """CSV or TSV with one turn a row; each option is the name of a column."""

    suffixes: ClassVar[tuple[str, ...]] = (".csv", ".tsv")

    dialog: str = "dialog"
    speaker: str = "speaker"
    text: str = "text"
    lang: str = "lang"
    translation: str = "translation"
    audio: str = "audio"
    label: str = "label"

    def dialogs(self, path: Path) -> list[Dialog]:
        columns = {field.name: getattr(self, field.name) for field in fields(self)}
        # A column that the user has named must be there, or a typo would drop it unnoticed.
        required = [
            name for key, name in columns.items() if key in ("dialog", "text") or name != key
        ]
        optional = [name for name in columns.values() if name not in required]
        records: dict[str, tuple[int, dict[str, Any]]] = {}
        for line, row in read_table(path, required, optional):
            turn = {key: row.get(name, "") for key, name in columns.items()}
            name, label = turn.pop("dialog"), turn.pop("label")
            if not name:
                problem = f"the {self.dialog!r} cell is blank. Fill it in on every row."
                raise file_error(path, line, problem)
            _, record = records.setdefault(name, (line, {"id": name, "turns": []}))
            if label and record.setdefault("label", label) != label:
                problem = f"dialog {name!r} is labelled both {record['label']!r} and {label!r}."
                raise file_error(path, line, f"{problem} Give it one label.")
            record["turns"].append(turn)
        return dialogs_from_records(path, records.values())
