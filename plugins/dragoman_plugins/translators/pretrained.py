"""Chooses, examines and loads pretrained translation models."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from dragoman import hub
from dragoman.errors import UnsupportedLanguage
from dragoman.extras import require
from dragoman.languages import is_one_language, language_of
from dragoman.progress import tell
from dragoman_plugins.model_loading import loading
from dragoman_plugins.translators.conventions import (
    MODEL_TYPES,
    SETTINGS,
    Conventions,
    parsed,
    read_settings,
)
from dragoman_plugins.translators.probes import failure
from dragoman_plugins.translators.seq2seq import Codec, Seq2Seq, load_translator

T5, FLAN_T5 = "google-t5/t5-small", "google/flan-t5-base"
_OPUS_CODES = {"fil": "tl", "nb": "no"}  # where its models' names have other codes than BCP 47
_ADVICE = (
    "Set translator.model to an Opus-MT (Marian), NLLB, M2M-100, MADLAD or T5 model, in Hugging "
    "Face's format or CTranslate2's."
)


def candidates(source: str, target: str) -> list[str]:
    """List the default models for a direction, the best first. All allow commercial use."""
    if not (is_one_language(source) and is_one_language(target)):
        return []
    pair = "-".join(_OPUS_CODES.get(code, code) for code in map(language_of, (source, target)))
    opus = [f"Helsinki-NLP/opus-mt-{pair}", f"Helsinki-NLP/opus-mt-tc-big-{pair}"]
    return [*opus, "facebook/m2m100_418M", T5, FLAN_T5]


def choose(source: str, target: str, load: Callable[[str], Seq2Seq]) -> str:
    """Name the first default model that exists, covers the direction and translates the probes.

    Any other fault is raised, since a stored model would keep the next choice for good.
    """
    if not (names := candidates(source, target)):
        raise UnsupportedLanguage(
            f"There is no translator from '{source}' to '{target}'. Name both languages by their "
            "tags, as in lang=en translation_lang=de."
        )
    require("ctranslate2", "mt")
    reasons = []
    for name in names:
        try:
            examine(name).prompt(source, target)
            wrong = failure(load(name := hub.pinned(name)), source, target)
        except (hub.ModelNotFound, UnsupportedLanguage) as error:
            reasons.append(str(error))
            continue
        if not wrong:
            if reasons:
                chosen = f"{name.partition('@')[0]}, the next choice"
                tell(f"Translating {source} to {target} with {chosen}. {reasons[0]}")
            return name
        reasons.insert(0, f"The model '{name}' does not work here: {wrong}.")
    raise UnsupportedLanguage(
        f"No model that can be had here translates {source} to {target}; these were tried: "
        f"{', '.join(names)}. {reasons[0]} Set translator.model to a model for these languages."
    )


def examine(name: str) -> Conventions:
    """Read a model's family and languages, without downloading its weights."""
    with loading(name, _ADVICE):
        return Codec(name, settings_of(name)).conventions  # which fails if a download is partial


def settings_of(name: str) -> dict[str, bytes]:
    """Fetch a model's config, and if its architecture is supported, its tokenizer's files."""
    with loading(name, _ADVICE):
        folder = hub.fetch(name, ["config.json"])
        if not (folder / "config.json").is_file() and not (folder / "model.bin").is_file():
            raise ValueError("it has no config.json")
        if (folder / "original").is_dir():
            folder = folder / "original"
        kind = parsed(read_settings(folder), "config.json").get("model_type")
        if kind and kind not in MODEL_TYPES:
            raise ValueError(f"its architecture, {kind}, is not supported")
        return read_settings(
            folder if Path(name).expanduser().is_dir() else hub.fetch(name, SETTINGS)
        )


def load(name: str) -> Seq2Seq:
    """Download and convert a model if need be, and load it."""
    require("ctranslate2", "mt")
    with loading(name, _ADVICE):
        codec = Codec(name, settings_of(name))
        if "model_type" in codec.conventions.config:
            folder = hub.converted(name)
        else:  # it is in CTranslate2's format already
            folder = hub.fetch(name, [*SETTINGS, "model.bin"])
        return Seq2Seq(codec, load_translator(str(folder)))
