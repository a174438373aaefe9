"""Neural voices, from the Piper project."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from time import monotonic
from typing import Any

from dragoman import hub
from dragoman.data import Audio
from dragoman.errors import DragomanError, UnsupportedLanguage, file_error, unknown
from dragoman.extras import require
from dragoman.languages import closest, same_language
from dragoman_plugins.model_loading import LoadedOnce, pinned_option
from dragoman_plugins.synthesizers.piper_voice import Voice

_NAME = re.compile(r"(?P<locale>(?P<lang>[a-z]{2,3})_[A-Z]{2})-(?P<speaker>\w+)-(?P<quality>\w+)")
# Each may be used commercially, and names no base that may not. Most other voices are fine-tuned
# from lessac, whose data is for research alone. Those of MLS garble short sentences.
_DEFAULTS = (
    "en_US-ljspeech-medium",
    "en_US-john-medium",
    "cs_CZ-kasandra-medium",
    "de_DE-eva_k-x_low",
    "es_MX-claude-high",
    "fr_FR-tom-medium",
    "it_IT-serena-medium",
    "nl_NL-alex-medium",
    "pl_PL-bass-high",
    "uk_UA-tetiana-high",
)
MIN_PAUSE = 0.5  # seconds, before a voice that failed to load is tried again
BACK_OFF = 5  # and so many more for each second that the failure took


@dataclass
class Piper:
    """Piper's neural voices. The same text in the same voice always sounds the same."""

    # Names in the repository, or .onnx files with their .onnx.json beside them.
    # A language's first voice is its default, unless another is of the region that is asked for.
    models: list[str] = field(default_factory=lambda: list(_DEFAULTS))
    repository: str = "rhasspy/piper-voices"  # a name on huggingface.co, or a folder

    def __post_init__(self) -> None:
        if not self.models:
            raise ValueError("models must list at least one voice")
        if not self.repository.strip():
            raise ValueError("repository must be a name on huggingface.co, or a folder")
        for name in self.models:
            if not (name.endswith(".onnx") or _NAME.fullmatch(name)):
                raise ValueError(
                    f"'{name}' is neither a name like {_DEFAULTS[0]} nor an .onnx file"
                )
        self._voices = LoadedOnce(self._load)
        self._failures: dict[str, tuple[str, float]] = {}  # why, and when to try again

    def pin(self, languages: Sequence[str]) -> dict[str, Any]:
        """Return the options to change so that voices always come from the same commit."""
        named = any(map(_NAME.fullmatch, self.models))
        return pinned_option("repository", self.repository) if named else {}

    def voices(self, lang: str) -> list[str]:
        """List the language's voices. If `lang` has a region, that region's come first."""
        locales = {name: _locale(name) for name in self.models}
        found = [name for name, locale in locales.items() if same_language(locale, lang)]
        if lang.isalpha():  # it names no region
            return found
        nearest = closest(lang, locales.values())
        return sorted(found, key=lambda name: locales[name] != nearest)

    def speak(self, text: str, lang: str, voice: str | None = None) -> Audio:
        if not (voices := self.voices(lang)):
            raise UnsupportedLanguage(
                f"There is no voice for '{lang}'. Add one from {self.repository} "
                "to synthesizer.models, if its MODEL_CARD allows your use."
            )
        if voice and voice not in voices:
            raise unknown(f"voice for '{lang}':", voice, voices)
        return self._voices[voice or voices[0]].synthesize(text)

    def _load(self, name: str) -> Voice:
        problem, until = self._failures.get(name, ("", 0.0))
        if (started := monotonic()) < until:
            raise DragomanError(problem)
        try:
            _require_piper()
            return Voice(_file(name, self.repository))
        except DragomanError as error:
            # Kept for a while, or every turn would wait for the network.
            pause = MIN_PAUSE + BACK_OFF * (monotonic() - started)
            self._failures[name] = str(error), monotonic() + pause
            raise


def _require_piper() -> None:
    try:
        require("piper", "voice")
    except DragomanError as error:
        raise DragomanError(f"piper-tts is GPL-3, so it is an extra of its own. {error}") from error


def _locale(name: str) -> str:
    if parts := _NAME.fullmatch(name):
        return parts["locale"]
    path = Path(f"{name}.json").expanduser()
    try:
        config = json.loads(path.read_bytes())
        return str(config.get("language", {}).get("code") or config["espeak"]["voice"])
    except (OSError, ValueError, LookupError, AttributeError, TypeError) as error:
        problem = "this is missing, or is not a Piper voice's config. Check synthesizer.models."
        raise file_error(path, None, problem) from error


def _file(name: str, repository: str) -> Path:
    if not (parts := _NAME.fullmatch(name)):
        return Path(name).expanduser()
    file = "{lang}/{locale}/{speaker}/{quality}/{0}.onnx".format(name, **parts.groupdict())
    path = hub.fetch(repository, [file, f"{file}.json"], "voice") / file
    if not path.is_file():
        raise DragomanError(
            f"The voice '{name}' cannot be downloaded from {repository}. Check its name and "
            "your connection, or put an .onnx file in synthesizer.models."
        )
    return path
