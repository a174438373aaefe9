"""Works out which languages a corpus is in."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import median
from typing import Any

from dragoman.data import Dialog, Utterance
from dragoman.errors import DragomanError, file_error, unknown
from dragoman.languages import closest, same_language
from dragoman.languages.tags import UNDETERMINED, same_writing

# Two translations of a sentence share some half of their trigrams, and few across languages.
MIN_RESEMBLANCE = 0.15


def languages_in(train: list[Dialog], lang: str | None, translation_lang: str) -> list[str]:
    """List the languages of dialogs, the main one first."""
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
        raise _not_two(languages)
    return languages


def _not_two(languages: list[str]) -> DragomanError:
    return DragomanError(
        f"A corpus with translations needs two languages, and this has {', '.join(languages)}. "
        "Check the turns' 'lang', or set translation_lang."
    )


def with_turn_languages(dialog: Dialog, languages: list[str], part: str) -> Dialog:
    """Give untagged turns the main language, and refuse one that is not in `languages`."""
    for turn in dialog.turns:
        if turn.lang and turn.lang not in languages:
            raise unknown(f"language in {part} dialog {dialog.id}:", turn.lang, languages)
    turns = (turn if turn.lang else replace(turn, lang=languages[0]) for turn in dialog.turns)
    return replace(dialog, turns=tuple(turns))


def in_source_language(
    parts: Mapping[str, list[Utterance]], lang: str | None, translation_lang: str
) -> tuple[dict[str, list[Utterance]], list[str]]:
    """Return the parts with every text in the source language, and the language pair.

    In a bilingual dialog, the other side's turns give their translations as text.
    """
    train = parts["train"]
    tags = [tag for tag, _ in Counter(u.lang for u in train if u.lang).most_common()]
    # Where only one side's turns are tagged, the rest are in the default language.
    default = not tags or closest("en", tags) or (len(tags) == 1 and not all(u.lang for u in train))
    others = (tag for tag in tags if not same_language(tag, translation_lang))
    source = lang or ("en" if default else next(others, "en"))
    if not any(u.translation for u in train):
        return dict(parts), [source, translation_lang]
    named = [source] + [translation_lang] * (translation_lang != UNDETERMINED)
    languages = named + [tag for tag in tags if not closest(tag, named)]
    if len(languages) > 2:
        raise _not_two(languages)
    languages = [*languages, UNDETERMINED][:2]

    def swapped(u: Utterance) -> Utterance:
        if not u.lang or closest(u.lang, languages) != languages[1] or source == languages[1]:
            return u
        return replace(u, text=u.translation or "", translation=u.text or None, lang=source)

    return {part: [*map(swapped, items)] for part, items in parts.items()}, languages


def agree(a: str, b: str) -> bool:
    """Whether text in one language will do as the other. An unnamed language may be any."""
    return UNDETERMINED in (a, b) or same_writing(a, b)


def pair_name(languages: Sequence[str]) -> str:
    source, target = languages
    return f"from '{source}'" + f" into '{target}'" * (target != UNDETERMINED)


def in_another_language(
    ours: Mapping[str, str], theirs: Mapping[str, str], tags: Sequence[str]
) -> bool:
    """Whether two sets of translations, by source, are too unlike to be in one language.

    It takes more sentences to overrule their `tags` than to stand in for them.
    """
    shared = [_resemblance(ours[text], theirs[text]) for text in ours.keys() & theirs.keys()]
    return len(shared) >= (2 if UNDETERMINED in tags else 3) and median(shared) < MIN_RESEMBLANCE


def _resemblance(a: str, b: str) -> float:
    """Compute Dice's coefficient of two texts' character trigrams."""
    padded = (f" {text.casefold()} " for text in (a, b))
    ours, theirs = ({text[i : i + 3] for i in range(len(text) - 2)} for text in padded)
    return 2 * len(ours & theirs) / (len(ours) + len(theirs))


def with_file_languages(
    config: Mapping[str, Any], path: Path, stated: Mapping[str, str]
) -> dict[str, Any]:
    """Add to the config the languages that a file states. A setting may add only a region."""
    settled = dict(config)
    for key, lang in stated.items():
        if config[key] in (None, "und"):
            settled[key] = lang
        elif not same_language(config[key], lang):
            what = "it is" if key == "lang" else "its translations are"
            problem = f"{what} in {lang!r}, and the run's {key} is {config[key]!r}."
            raise file_error(path, None, f"{problem} Name the right file, or set {key}={lang}.")
    return settled


def with_target(languages: Sequence[str], target: str) -> list[str]:
    """Add the language that a monolingual corpus is translated into, if that is known."""
    known = len(languages) == 1 and target != UNDETERMINED
    return [*dict.fromkeys([*languages, target] if known else languages)]
