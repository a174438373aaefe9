"""Gathers what `experiment=speech` hears: the corpus's lists, or a recogniser's output, or text."""

from __future__ import annotations

import random
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from dragoman.corpus.dialogs import Corpus
from dragoman.data import Audio, Dialog
from dragoman.errors import DragomanError, UnsupportedLanguage, unknown
from dragoman.evaluation.speech.asr_outputs import (
    AsrOutputs,
    Noise,
    from_text,
    from_turns,
    listen,
    with_moses_lists,
)
from dragoman.experiments.recognition import dev_lists, has_lists
from dragoman.interfaces.corpus import tokenizer_for
from dragoman.registry import build
from dragoman.runtime.engines import engine_errors
from dragoman.speech.audio import RATE

BABBLE_TURNS = 30


def spoken_language(config: Mapping[str, Any], corpus: Corpus) -> str:
    """Choose `lang`: one with lists, and English before others, since `ctc` knows no other."""
    languages = [lang for lang in corpus.languages if has_lists(corpus.test, lang)]
    languages = languages or corpus.languages
    return config["lang"] or ("en" if "en" in languages else languages[0])


def with_listed_files(config: Mapping[str, Any], corpus: Corpus, lang: str) -> Corpus:
    """Put the lists of `lists.dev` and `lists.test` on the corpus's turns."""
    files = config["lists"]
    if bool(files["dev"]) != bool(files["test"]):
        raise DragomanError("Give both lists.dev and lists.test: weights are tuned on the first.")
    if not files["dev"]:
        return corpus
    dev, test = (
        with_moses_lists(getattr(corpus, part), lang, Path(str(files[part])).expanduser())
        for part in ("dev", "test")
    )
    # A file may cover only the first dev dialogs.
    covered = max((n for n, d in enumerate(dev, 1) if any(t.nbest for t in d.turns)), default=0)
    return replace(corpus, dev=dev[:covered], test=test)


def recognizer_for(config: Mapping[str, Any], first: Any, lang: str) -> Any:
    """Give the recogniser that a session would use for the language: the first, or its fallback."""
    if not (first and (fallback := (config.get("fallback") or {}).get("recognizer"))):
        return first
    with suppress(UnsupportedLanguage), engine_errors("recognizer"):
        first.listen(Audio(np.zeros(RATE // 2, np.float32), RATE), lang)
        return first
    return build("recognizer", fallback)


def asr_outputs(
    config: Mapping[str, Any], stages: Mapping[str, Any], corpus: Corpus, lang: str
) -> list[AsrOutputs]:
    """Give what is heard of the dev dialogs, and of the test dialogs."""
    noise = _noise(config, corpus, lang)
    if has_lists(corpus.test, lang):
        if noise:
            raise DragomanError(
                "snr adds noise to audio, and these turns have lists. Leave it out."
            )
        return [dev_lists(corpus, lang), from_turns(corpus.test, lang)]
    if has_lists([*corpus.train, *corpus.dev], lang) and not _has_audio(corpus.test):
        raise DragomanError(
            f"Turns in '{lang}' have \"nbest\", but no test turn has. Give the test dialogs their "
            "lists too, or leave corpus.test out to hold some out."
        )
    parts = {"dev": corpus.dev[: config["dev_dialogs"]], "test": corpus.test}
    texts = {part: from_text(dialogs, lang) for part, dialogs in parts.items()}
    for part, found in texts.items():
        if not found.spoken:
            problem = f"No {part} turn is spoken in '{lang}'."
            raise DragomanError(f"{problem} Give more dialogs, or set lang.")
        has_references = stages["translator"] and any(t.translation for _, t in found.spoken)
        if not (stages["recognizer"] or has_references):
            raise DragomanError("With no recogniser, there must be a translator and translations.")
    if not stages["recognizer"]:
        return list(texts.values())
    engines = stages["recognizer"], stages["synthesizer"]
    tokenizer = tokenizer_for(build("tokenizer", config["tokenizer"]), lang)
    return [listen(d, lang, *engines, part == "dev", tokenizer, noise) for part, d in parts.items()]


def _has_audio(dialogs: list[Dialog]) -> bool:
    return any(turn.audio for dialog in dialogs for turn in dialog.turns)


def _noise(config: Mapping[str, Any], corpus: Corpus, lang: str) -> Noise | None:
    if (snr := config.get("snr")) is None:
        return None
    if not (type(snr) in (int, float) and abs(snr) <= 100):
        raise DragomanError(f"snr must be decibels from -100 to 100, as snr=10, not '{snr}'.")
    if config["noise"] not in ("babble", "white"):
        raise unknown("noise", str(config["noise"]), ["babble", "white"])
    texts = [turn.text for _, turn in from_text(corpus.train, lang).spoken if turn.text]
    if config["noise"] == "babble" and not texts:
        raise DragomanError(f"Babble needs training turns in '{lang}'. Or set noise=white.")
    count = min(BABBLE_TURNS, len(texts)) if config["noise"] == "babble" else 0
    return Noise(snr, config["seed"], random.Random(config["seed"]).sample(texts, count))
