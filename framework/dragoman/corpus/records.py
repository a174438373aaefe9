"""Turns JSON-like records into dialogs and utterances. `validation` then checks their values."""

import reprlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from dragoman.corpus.validation import Items, checked_clip, collect, field_text
from dragoman.data import Clip, Dialog, Turn, Utterance
from dragoman.errors import DragomanError, file_error

NOT_DIALOGS = "To train on utterances, use experiment=concepts."

_LABELS = ("label", "intent", "category")  # for an utterance; the first that is there counts
_TURN_KEYS = frozenset({"text", "speaker", "lang", "translation", "audio", "nbest"})
_UTTERANCE = '{"text": "Where does it hurt?"}'
_TURN = '{"speaker": "agent", "text": "Hello"}'
_DIALOG = f'{{"id": "1", "turns": [{_TURN}]}}'


def dialogs_from_records(path: Path, records: Iterable[tuple[int, Any]]) -> list[Dialog]:
    """Make validated dialogs from (line, record) pairs, with records as in the JSON Lines format.

    Errors name the file and the line. Relative audio paths start at the file's folder.
    """
    return collect(records, "dialogs", path, partial(_dialog, folder=Path(path).absolute().parent))


def utterances_from_records(path: Path, records: Iterable[tuple[int, Any]]) -> list[Utterance]:
    """Make validated utterances from (line, record) pairs. A dialog's record gives its turns."""
    return collect(_split_turns(path, records), "utterances", path, _utterance)


def from_memory(records: Iterable[Any], kind: Items, part: str) -> list[Any]:
    """Make validated items from a caller's records, dialogs or utterances."""
    pairs = ((getattr(record, "line", None), record) for record in records)
    return collect(pairs, kind, part, _dialog if kind == "dialogs" else _utterance)


def not_dialogs(path: Path, problem: str, advice: str = "") -> DragomanError:
    """Make the error for a file that was asked for dialogs and holds only utterances."""
    return file_error(path, None, f"{problem} {NOT_DIALOGS} {advice}".rstrip())


def _dialog(record: Any, number: int, line: int | None, folder: Path | None = None) -> Any:
    if isinstance(record, Dialog | Utterance):
        return record
    fields = {"text": record} if isinstance(record, str) else _fields(record, "a dialog", _DIALOG)
    if "text" in fields and "turns" not in fields:
        problem = f"this is an utterance, and a dialog must look like {_DIALOG}."
        raise DragomanError(f"{problem} {NOT_DIALOGS}")
    name = field_text(fields.get("id"), "id", f"dialog {number}") or str(number)
    where = f"dialog {name!r}"
    if not isinstance(listed := fields.get("turns"), list | tuple):
        raise DragomanError(f'{where} has no list of "turns". Write it like {_DIALOG}.')
    turns = []
    rows = [_fields(turn, f"turn {n} of {where}", _TURN) for n, turn in enumerate(listed, 1)]
    for n, (row, audio) in enumerate(zip(rows, _audio(rows, where, folder), strict=True), 1):
        if (text := row.get("text")) is None:
            raise DragomanError(f'turn {n} of {where} has no "text". Write it like {_TURN}.')
        speaker, lang, translation = row.get("speaker"), row.get("lang"), row.get("translation")
        turns.append(Turn(text, speaker, lang, translation, audio, row.get("nbest")))
    return Dialog(name, tuple(turns), fields.get("label"), line)


def _audio(rows: Sequence[Mapping[str, Any]], where: str, folder: Path | None) -> list[Any]:
    """Return each turn's audio. Times count only where turns share a recording."""
    found = [row.get("audio") for row in rows]
    for n, audio in enumerate(found):
        if audio is not None and not isinstance(audio, Clip):
            name = field_text(audio, "audio", f"turn {n + 1} of {where}")
            found[n] = str(folder / name) if name and folder else name
    uses = Counter(filter(None, found))
    for n, audio in enumerate(found):
        if isinstance(audio, str) and uses[audio] > 1:
            start, end = (field_text(rows[n].get(key), key, where) for key in ("start", "end"))
            if start or end:
                found[n] = checked_clip(audio, start, end)
    return found


def _utterance(record: Any, number: int, line: int | None) -> Any:
    if isinstance(record, Dialog | Utterance):
        return record
    is_text = isinstance(record, str)
    fields = _fields({"text": record} if is_text else record, "an utterance", _UTTERANCE)
    name = field_text(fields.get("id"), "id", f"utterance {number}") or str(number)
    if "text" not in fields:
        raise DragomanError(f'utterance {name!r} has no "text". Write it like {_UTTERANCE}.')
    return Utterance(
        id=name,
        text="" if fields["text"] is None else fields["text"],
        label=next((fields[key] for key in _LABELS if key in fields), None),
        translation=fields.get("translation"),
        lang=lang if isinstance(lang := fields.get("lang"), str) else None,
        dialog=str(dialog) if isinstance(dialog := fields.get("dialog"), str | int) else None,
        line=line,
        speaker=str(who) if isinstance(who := fields.get("speaker"), str | int) else None,
    )


def _split_turns(path: Path, records: Iterable[tuple[int, Any]]) -> Iterator[tuple[int, Any]]:
    for number, (line, record) in enumerate(records, 1):
        fields = _fields(record, "a dialog", _DIALOG) if isinstance(record, Mapping) else {}
        if "turns" not in fields:
            yield line, record
        elif isinstance(fields["turns"], list):
            # An id on a turn is seldom unique beyond its dialog.
            own = {"id": None, "dialog": fields.get("dialog") or f"#{number}"}
            for turn in fields["turns"]:
                turn = {"text": turn} if isinstance(turn, str) else turn
                yield line, {**turn, **own} if isinstance(turn, Mapping) else turn
        else:
            raise file_error(path, line, f'"turns" is not a list. Write a dialog like {_DIALOG}.')


def _fields(record: Any, what: str, example: str) -> dict[str, Any]:
    """Return a record with its keys trimmed and in lower case."""
    if type(record) is dict and _TURN_KEYS.issuperset(record):
        return record
    if not isinstance(record, Mapping):
        raise DragomanError(f"{what} must look like {example}, not {reprlib.repr(record)}.")
    return {str(key).strip().lower(): value for key, value in record.items()}
