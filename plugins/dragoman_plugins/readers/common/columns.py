"""Finds which of a table's columns holds each field."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from dragoman.files import Header, open_table

# A column with one of these names may hold either a dialog's id or the whole of its text.
WHOLE = ("dialog", "dialogue", "conversation", "chat")
_OF_DIALOG = (*WHOLE, "conv", "session", "call", "encounter", "meeting", "interview")
# Other names for a field, from the likeliest down. Two columns of one rank are ambiguous.
SYNONYMS: dict[str, list[Sequence[str]]] = {
    "text": [["utterance", "sentence", "message", "content", "transcript", "transcription"], WHOLE],
    "dialog": [[f"{n}_{kind}" for n in _OF_DIALOG for kind in ("id", "no", "number")], WHOLE[1:]],
    "speaker": [
        [name] for name in ["role", "speaker_name", "speaker_id", "sender", "participant", "who"]
    ],
    "lang": [["language"]],
    "nbest": [["n_best"]],
    "start": [["start_time"]],
    "end": [["end_time"]],
}


def how_to_name(key: str) -> str:
    return f"To name the {key} column, add reader=table reader.{key}=NAME."


def find_columns(
    path: Path, options: Mapping[str, str], guessed: Collection[str], sheet: str | None
) -> tuple[Header, dict[str, str]]:
    """Open a table, and return it with each field's column.

    `options` gives each field its own name, or one that the user chose. Those in `guessed` may
    go by a synonym.
    """
    chosen = {key: name for key, name in options.items() if name != key}
    ranks = {k: [[k], *(SYNONYMS[k] if k in guessed else [])] for k in options if k not in chosen}
    names = {key: [name for rank in ranked for name in rank] for key, ranked in ranks.items()}
    required = [[name] for name in chosen.values()] + ([names["text"]] if "text" in names else [])
    optional = [name for key in names if key != "text" for name in names[key]]
    table = open_table(path, required, optional, sheet=sheet)
    for key, name in chosen.items():
        # A column that the user has named must be there, or a typo would drop it unnoticed.
        if not table.has(name):
            raise table.lacks([name], f"Correct reader.{key}.")
    columns = dict(chosen)
    for key, ranked in ranks.items():
        taken = {table.index(name) for name in columns.values()}
        for rank in ranked:
            match [name for name in rank if table.has(name) and table.index(name) not in taken]:
                case [name]:
                    columns[key] = name
                    break
                case [one, other, *_]:
                    raise table.error(f"{one!r} or {other!r} may be the {key}. {how_to_name(key)}")
    if "text" not in columns:
        raise table.lacks(["text"], how_to_name("text"))
    return table, columns
