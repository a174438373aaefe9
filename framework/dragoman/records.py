"""Validation at the door: JSON-like records into dialogs and utterances."""

import math
import re
import reprlib
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from numbers import Real
from pathlib import Path
from typing import Any, TypeVar

from dragoman.data import Clip, Dialog, Turn, Utterance
from dragoman.errors import DragomanError, file_error
from dragoman.files import lowered

Item = TypeVar("Item", Dialog, Utterance)

LABEL_NAMES = ("label", "intent", "category")  # for an utterance; the first that is there counts
NOT_DIALOGS = "To train on utterances, use experiment=concepts."

# Terminal colour codes and control characters other than white space, as logs and exports leave.
_CONTROLS = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1b\x7f]")
_UTTERANCE = '{"text": "Where does it hurt?"}'
_TURN = '{"speaker": "agent", "text": "Hello"}'
_DIALOG = f'{{"id": "1", "turns": [{_TURN}]}}'


def dialog_from_record(record: Any, default_id: str | int, folder: Path | None = None) -> Dialog:
    """One `{"id", "label", "turns"}` mapping, checked. Relative audio paths start at `folder`."""
    fields = {"text": record} if isinstance(record, str) else _fields(record, "a dialog", _DIALOG)
    if "text" in fields and "turns" not in fields:
        problem = f"this is an utterance, and a dialog must look like {_DIALOG}."
        raise DragomanError(f"{problem} {NOT_DIALOGS}")
    name = _string(fields, "id", f"dialog {default_id}") or str(default_id)
    where = f"dialog {name!r}"
    listed = fields.get("turns")
    if not isinstance(listed, list | tuple):
        raise DragomanError(f'{where} has no list of "turns". Write it like {_DIALOG}.')
    turns = tuple(_turn(turn, f"turn {n} of {where}", folder) for n, turn in enumerate(listed, 1))
    turns = _with_clips(turns, listed, where)
    if not any(turn.text for turn in turns):
        raise DragomanError(f"{where} has no turn with any text. Fill it in or remove it.")
    return Dialog(name, turns, _string(fields, "label", where))


def dialogs_from_records(path: Path, records: Iterable[tuple[int, Any]]) -> list[Dialog]:
    """A file's dialogs, from its (line, record) pairs. Errors name the file and the line."""
    folder = Path(path).absolute().parent
    dialogs = _items(path, records, lambda r, n: dialog_from_record(r, n, folder), "dialogs")
    return with_usual_speakers(dialogs)


def utterance_from_record(record: Any, default_id: str | int) -> Utterance:
    """One `{"id", "text", "label", "translation"}` mapping, checked, or the text alone."""
    if isinstance(record, str):
        record = {"text": record}
    fields = _fields(record, "an utterance", _UTTERANCE)
    name = _string(fields, "id", f"utterance {default_id}") or str(default_id)
    where = f"utterance {name!r}"
    if "text" not in fields:
        raise DragomanError(f'{where} has no "text". Write it like {_UTTERANCE}.')
    label = next((key for key in LABEL_NAMES if key in fields), "label")
    return Utterance(
        id=name,
        text=_string(fields, "text", where) or "",
        label=_string(fields, label, where),
        translation=_string(fields, "translation", where),
        lang=lang.lower() if isinstance(lang := fields.get("lang"), str) and lang else None,
        dialog=str(dialog) if isinstance(dialog := fields.get("dialog"), str | int) else None,
    )


def utterances_from_records(path: Path, records: Iterable[tuple[int, Any]]) -> list[Utterance]:
    """A file's utterances, from its (line, record) pairs. A dialog gives its turns."""
    items = _items(path, _with_turns_apart(path, records), utterance_from_record, "utterances")
    return with_usual_labels(items)


def plain(text: str) -> str:
    """In Unicode NFC, without control characters, and with single spaces."""
    return " ".join(unicodedata.normalize("NFC", _CONTROLS.sub("", text)).split())


def spelling(name: str) -> str:
    """What a name's spellings share, so that "Agent." is not someone new."""
    return unicodedata.normalize("NFKC", name).casefold().replace("’", "'").rstrip(".:")


def clip(path: str, start: Any, end: Any, channel: int | None = None) -> Clip:
    """From times in seconds, as numbers or text, which are checked. `end` may be None."""
    try:
        first, last = float(start), math.inf if end is None else float(end)
    except (OverflowError, TypeError, ValueError):
        first = last = math.nan
    if not 0 <= first <= last or first == math.inf:
        raise DragomanError(
            f"the times {reprlib.repr(start)} and {reprlib.repr(end)} are not a start and a later "
            "end. Give them in seconds from 0, like 61.5."
        )
    return Clip(path, first, None if last == math.inf else last, channel)


def _with_turns_apart(path: Path, records: Iterable[tuple[int, Any]]) -> Iterator[tuple[int, Any]]:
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


def _items(
    path: Path, records: Iterable[tuple[int, Any]], make: Callable[[Any, int], Item], what: str
) -> list[Item]:
    items = []
    lines: dict[str, int] = {}
    for number, (line, record) in enumerate(records, 1):
        try:
            item = make(record, number)
        except DragomanError as error:
            raise file_error(path, line, str(error)) from None
        if item.id in lines:
            problem = f"line {lines[item.id]} has the id {item.id!r} too. Give each its own."
            raise file_error(path, line, problem)
        lines[item.id] = line
        items.append(replace(item, line=line))
    if not items:
        raise file_error(path, None, f"there are no {what} in it. Check that it is the right file.")
    return items


def _respellings(names: Iterable[str | None]) -> dict[str | None, str]:
    """Each stray spelling's commonest one."""
    usual: dict[str, str] = {}
    strays: dict[str | None, str] = {}
    for name, _ in Counter(filter(None, names)).most_common():
        if usual.setdefault(key := spelling(name), name) != name:
            strays[name] = usual[key]
    return strays


def with_usual_labels(utterances: list[Utterance]) -> list[Utterance]:
    usual = _respellings(u.label for u in utterances)
    return [replace(u, label=usual[u.label]) if u.label in usual else u for u in utterances]


def with_usual_speakers(dialogs: list[Dialog]) -> list[Dialog]:
    usual = _respellings(turn.speaker for dialog in dialogs for turn in dialog.turns)
    if not usual:
        return dialogs
    return [
        replace(
            d, turns=tuple(replace(t, speaker=usual.get(t.speaker, t.speaker)) for t in d.turns)
        )
        for d in dialogs
    ]


def _turn(record: Any, where: str, folder: Path | None) -> Turn:
    fields = _fields(record, where, _TURN)
    if fields.get("text") is None:
        raise DragomanError(f'{where} has no "text". Write it like {_TURN}.')
    lang, audio = _string(fields, "lang", where), fields.get("audio")
    if not isinstance(audio, Clip) and (audio := _string(fields, "audio", where)) and folder:
        audio = str(folder / audio)
    return Turn(
        text=_string(fields, "text", where) or "",
        speaker=_string(fields, "speaker", where),
        lang=lang and lang.lower(),
        translation=_string(fields, "translation", where),
        audio=audio,
    )


def _with_clips(turns: tuple[Turn, ...], records: Sequence[Any], where: str) -> tuple[Turn, ...]:
    """Times count where turns share a recording. A file that holds one turn is cut already."""
    uses = Counter(turn.audio for turn in turns if turn.audio)
    clipped = list(turns)
    for n, (turn, record) in enumerate(zip(turns, records, strict=True)):
        if isinstance(turn.audio, str) and uses[turn.audio] > 1:
            fields = _fields(record, where, _TURN)
            start, end = (_string(fields, key, where) for key in ("start", "end"))
            if start or end:
                clipped[n] = replace(turn, audio=clip(turn.audio, start, end))
    return tuple(clipped)


def _fields(record: Any, what: str, example: str) -> dict[str, Any]:
    if not isinstance(record, Mapping):
        raise DragomanError(f"{what} must look like {example}, not {reprlib.repr(record)}.")
    return lowered(record)


def _string(fields: Mapping[str, Any], key: str, where: str) -> str | None:
    value = fields.get(key)
    # Data frames give NaN for a blank, and turn the integers of such a column into floats.
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return None
    if not isinstance(value, str | Path | Real) or isinstance(value, bool):
        raise DragomanError(f'"{key}" in {where} must be text, not {reprlib.repr(value)}.')
    text = str(value).removesuffix(".0" if isinstance(value, float) else "").strip()
    try:
        text.encode()
    except UnicodeEncodeError as error:
        problem = f"holds half of a character, {text[error.start]!r}. Complete it or remove it."
        raise DragomanError(f'"{key}" in {where} {problem}') from None
    if key != "audio":  # a file's name must stay as it is spelled on disk
        text = plain(text)
    return text or None
