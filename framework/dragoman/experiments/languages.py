"""Chooses the languages of an experiment on dialogs."""

from collections.abc import Iterable, Mapping
from typing import Any

from dragoman.corpus.dialogs import Corpus
from dragoman.corpus.languages import with_target
from dragoman.data import Dialog
from dragoman.errors import DragomanError, unknown
from dragoman.languages import closest
from dragoman.languages.tags import UNDETERMINED


def has_lists(dialogs: Iterable[Dialog], lang: str) -> bool:
    return any(t.nbest is not None and t.lang == lang for d in dialogs for t in d.turns)


def spoken_language(config: Mapping[str, Any], corpus: Corpus) -> str:
    """Choose `lang`: one with lists, and English before others, since `ctc` knows no other."""
    languages = [lang for lang in corpus.languages if has_lists(corpus.test, lang)]
    languages = languages or corpus.languages
    return config["lang"] or ("en" if "en" in languages else languages[0])


def pair_of(config: Mapping[str, Any], corpus: Corpus) -> list[str]:
    """Name the two languages. The first is `lang`, or else English, or else the main one."""
    languages = with_target(corpus.languages, config["translation_lang"])
    if len(languages) != 2 or UNDETERMINED in languages:
        named = ", ".join(lang for lang in languages if lang != UNDETERMINED)
        raise DragomanError(
            f"An interpreter needs two languages, and this corpus names {named}. Check the turns' "
            "'lang', or name the other language, as in translation_lang=de."
        )
    first = closest(config["lang"] or "en", languages)
    if config["lang"] and not first:
        raise unknown("language", config["lang"], languages)
    return sorted(languages, key=lambda lang: lang != first)
