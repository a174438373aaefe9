"""Checks and normalises dialogs and utterances, whichever reader or caller gave them."""

import math
import os
import re
import reprlib
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from numbers import Integral, Real
from pathlib import Path
from typing import Any, Literal

from dragoman.corpus.nbest import checked_nbest
from dragoman.data import Clip, Dialog, Hypothesis, Turn, Utterance
from dragoman.errors import DragomanError, file_error

Items = Literal["dialogs", "utterances"]

# Terminal colour codes and control characters other than white space, as logs and exports leave.
_CONTROLS = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1b\x7f]")


def validated(items: Any, kind: Items, source: str | Path) -> list[Any]:
    """Return a reader's items normalised, or raise an error that names `source` and the item."""
    if not isinstance(items, list | tuple | Iterator):
        raise file_error(source, None, f"the {kind} must be a list, not {reprlib.repr(items)}.")
    return collect(((getattr(x, "line", None), x) for x in items), kind, source, lambda x, *_: x)


def collect(
    records: Iterable[tuple[int | None, Any]],
    kind: Items,
    source: str | Path,
    parse: Callable[[Any, int, int | None], Any],
) -> list[Any]:
    """Validate the items that `parse(record, number, line)` makes of (line, record) pairs."""
    check, found = _dialog if kind == "dialogs" else _utterance, []
    places: dict[str, str] = {}  # by id
    for number, (line, record) in enumerate(records, 1):
        place = f"line {line}" if line else f"item {number}"
        try:
            found.append(item := check(parse(record, number, line), number))
        except DragomanError as error:
            raise file_error(f"{source}, {place}", None, str(error)) from None
        if item.id in places:
            problem = f"{places[item.id]} has the id {item.id!r} too. Give each its own."
            raise file_error(f"{source}, {place}", None, problem)
        places[item.id] = place
    if not found:
        raise file_error(source, None, f"there are no {kind} in it. Check that it is complete.")
    return with_usual_spellings(found, kind)


def normalise_text(text: str) -> str:
    """Return a text as corpora hold it: in NFC, with single spaces and no control characters."""
    return " ".join(unicodedata.normalize("NFC", _CONTROLS.sub("", text)).split())


def name_key(name: str) -> str:
    """Return what the spellings of a speaker's name share, so that "Agent." equals "agent"."""
    return unicodedata.normalize("NFKC", name).casefold().replace("’", "'").rstrip(".:")


def checked_clip(path: str, start: Any, end: Any, channel: int | None = None) -> Clip:
    """Make a `Clip` from seconds as numbers or text, or raise `DragomanError` if they make none."""
    try:
        first, last = float(start), math.inf if end is None else float(end)
    except (OverflowError, TypeError, ValueError):
        first = last = math.nan
    if not 0 <= first <= last or first == math.inf:
        raise DragomanError(
            f"the times {reprlib.repr(start)} and {reprlib.repr(end)} are not a start and a later "
            "end. Give them in seconds from 0, like 61.5."
        )
    if channel is not None and not (isinstance(channel, Integral) and channel >= 0):
        raise DragomanError(f"the channel is {reprlib.repr(channel)}. Number channels from 0.")
    return Clip(path, first, None if last == math.inf else last, channel)


def field_text(value: Any, key: str, where: str) -> str | None:
    """Return a field as normalised text, or None if it is blank. The others are for the error."""
    if value is None:
        return None
    # Nearly every field takes this path, which saves most of the time of reading a corpus.
    if type(value) is str and value.isprintable() and "  " not in value and key != "audio":
        return unicodedata.normalize("NFC", value.strip()) or None
    # Data frames give NaN for a blank, and turn the integers of such a column into floats.
    if isinstance(value, float) and math.isnan(value):
        return None
    if not isinstance(value, str | Path | Real) or isinstance(value, bool):
        raise DragomanError(f'"{key}" in {where} must be text, not {reprlib.repr(value)}.')
    text = str(value).removesuffix(".0" if isinstance(value, float) else "").strip()
    try:
        text.encode()
    except UnicodeEncodeError as error:
        problem = f"holds half of a character, {text[error.start]!r}. Complete it or remove it."
        raise DragomanError(f'"{key}" in {where} {problem}') from None
    # A file's name must stay as it is spelled on disk.
    return (text if key == "audio" else normalise_text(text)) or None


def with_usual_spellings(items: list[Any], kind: Items) -> list[Any]:
    """Give each speaker of dialogs, or each label of utterances, its commonest spelling."""
    if kind == "utterances":
        usual = _respellings(u.label for u in items)
        return [replace(u, label=usual[u.label]) if u.label in usual else u for u in items]
    if not (usual := _respellings(turn.speaker for dialog in items for turn in dialog.turns)):
        return items
    return [
        replace(
            d, turns=tuple(replace(t, speaker=usual.get(t.speaker, t.speaker)) for t in d.turns)
        )
        for d in items
    ]


def _respellings(names: Iterable[str | None]) -> dict[str | None, str]:
    """Map each rarer spelling of a name to the commonest."""
    usual: dict[str, str] = {}
    rarer: dict[str | None, str] = {}
    for name, _ in Counter(filter(None, names)).most_common():
        if usual.setdefault(key := name_key(name), name) != name:
            rarer[name] = usual[key]
    return rarer


def _dialog(dialog: Any, number: int) -> Any:
    if not isinstance(dialog, Dialog):
        raise _wrong_type("it", "a dragoman.Dialog", dialog)
    name = field_text(dialog.id, "id", f"dialog {number}") or str(number)
    where = f"dialog {name!r}"
    if not isinstance(dialog.turns, list | tuple):
        raise _wrong_type(f'"turns" in {where}', "a tuple", dialog.turns)
    turns = tuple([_turn(turn, f"turn {n} of {where}") for n, turn in enumerate(dialog.turns, 1)])
    if not any(turn.text for turn in turns):
        raise DragomanError(f"{where} has no turn with any text. Fill it in or remove it.")
    return replace(dialog, id=name, turns=turns, label=field_text(dialog.label, "label", where))


def _turn(turn: Any, where: str) -> Any:
    if not isinstance(turn, Turn):
        raise _wrong_type(where, "a dragoman.Turn", turn)
    text, speaker = _text(turn.text, where), field_text(turn.speaker, "speaker", where)
    lang, translation = _lang(turn.lang, where), field_text(turn.translation, "translation", where)
    same = text is turn.text and speaker is turn.speaker and translation is turn.translation
    if same and lang is turn.lang and turn.audio is None and turn.nbest is None:
        return turn  # a copy of each would double the time
    turn = replace(turn, text=text, speaker=speaker, lang=lang, translation=translation)
    if turn.nbest is not None:
        turn = replace(turn, nbest=_nbest(turn.nbest, where))
    return turn if turn.audio is None else replace(turn, audio=_audio(turn.audio, where))


def _nbest(given: Any, where: str) -> tuple[Hypothesis, ...] | None:
    if isinstance(given, str | float) and field_text(given, "nbest", where) is None:
        return None  # a blank cell
    found = checked_nbest(given, place := f'"nbest" in {where}')
    return tuple([Hypothesis(_text(h.text, place), h.score) for h in found])


def _utterance(utterance: Any, number: int) -> Any:
    if not isinstance(utterance, Utterance):
        raise _wrong_type("it", "a dragoman.Utterance", utterance)
    name = field_text(utterance.id, "id", f"utterance {number}") or str(number)
    where = f"utterance {name!r}"
    return replace(
        utterance,
        id=name,
        text=_text(utterance.text, where),
        label=field_text(utterance.label, "label", where),
        translation=field_text(utterance.translation, "translation", where),
        lang=_lang(utterance.lang, where),
        dialog=field_text(utterance.dialog, "dialog", where),
        speaker=field_text(utterance.speaker, "speaker", where),
    )


def _text(value: Any, where: str) -> str:
    if value is None:
        raise _wrong_type(f'"text" in {where}', "text", value)
    return field_text(value, "text", where) or ""


def _lang(value: Any, where: str) -> str | None:
    lang = field_text(value, "lang", where)
    return lang if lang is None or lang.islower() else lang.lower()


def _audio(audio: Any, where: str) -> str | Clip | None:
    try:
        # Unlike a text, a path may have surrogates, which stand for bytes that are not UTF-8.
        path = os.fsdecode(os.fsencode(audio.path if isinstance(audio, Clip) else audio))
    except (TypeError, UnicodeError):
        raise _wrong_type(f'"audio" in {where}', "a path or a Clip of one", audio) from None
    if isinstance(audio, Clip):
        return checked_clip(path, audio.start, audio.end, audio.channel)
    return path or None


def _wrong_type(what: str, expected: str, found: Any) -> DragomanError:
    return DragomanError(f"{what} must be {expected}, not {reprlib.repr(found)}.")
