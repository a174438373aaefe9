"""Which languages a corpus is in."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from dragoman.data import Dialog
from dragoman.errors import DragomanError, file_error, unknown


def languages_in(train: list[Dialog], lang: str | None, translation_lang: str) -> list[str]:
    """The main one first."""
    turns = [turn for dialog in train for turn in dialog.turns]
    tags = Counter(turn.lang for turn in turns if turn.lang)
    translated = any(turn.translation is not None for turn in turns)
    # Where only one side's turns are tagged, the rest are in the default language.
    if not tags or (len(tags) == 1 and tags.total() < len(turns)):
        tags[lang or "en"] += len(turns)
    languages = [tag for tag, _ in tags.most_common()]
    if translated and len(languages) == 1:
        languages.append(translation_lang)
    if translated and len(set(languages)) != 2:
        raise DragomanError(
            f"A corpus with translations needs two languages, and this has {', '.join(languages)}. "
            "Check the turns' 'lang', or set translation_lang."
        )
    return languages


def tagged(dialog: Dialog, languages: list[str], part: str) -> Dialog:
    for turn in dialog.turns:
        if turn.lang and turn.lang not in languages:
            raise unknown(f"language in {part} dialog {dialog.id}:", turn.lang, languages)
    turns = (turn if turn.lang else replace(turn, lang=languages[0]) for turn in dialog.turns)
    return replace(dialog, turns=tuple(turns))


def with_stated(config: Mapping[str, Any], path: Path, stated: Mapping[str, str]) -> dict[str, Any]:
    """The config with the languages that a file states. A setting may add only a region."""
    settled = dict(config)
    for key, lang in stated.items():
        if config[key] in (None, "und"):
            settled[key] = lang
        elif config[key].replace("_", "-").partition("-")[0] != lang:
            what = "it is" if key == "lang" else "its translations are"
            problem = f"{what} in {lang!r}, and the run's {key} is {config[key]!r}."
            raise file_error(path, None, f"{problem} Name the right file, or set {key}={lang}.")
    return settled
