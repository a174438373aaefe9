"""Reads fusion weights that are set by hand, as `weights.lm=0.5` or `weights.de.word=1`."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence
from dataclasses import astuple, fields, replace

from dragoman.errors import DragomanError
from dragoman.interfaces import Weights
from dragoman.languages.tags import require_closest
from dragoman.speech.score_scale import ScoreScale
from dragoman.speech.settings import FROM_TEXT, AsrSettings, SpeechSettings

_NAMES = [field.name for field in fields(Weights)]
_MAX_LM_WEIGHT = 5.0  # on natural logs; one above this shows that the scores are on a larger scale


def with_weights(
    overrides: Sequence[str], speech: SpeechSettings | None, languages: Collection[str]
) -> SpeechSettings | None:
    """Apply such overrides. They replace all that was tuned for a language; the others are 0."""
    given: dict[str, dict[str, float]] = {}
    for override in overrides:
        key, _, value = override.lstrip("+").partition("=")
        *place, name = key.split(".")[1:] or [""]
        if name not in _NAMES or len(place) > 1:
            raise DragomanError(
                f"'{override}' sets no weight. Write weights.NAME=NUMBER or "
                f"weights.LANG.NAME=NUMBER, where NAME is one of {', '.join(_NAMES)}."
            )
        if not languages:
            raise DragomanError("This model has no dialog LMs. experiment=dialog_lm trains them.")
        for lang in [require_closest(place[0], languages)] if place else languages:
            given.setdefault(str(lang), {})[name] = _number(key, value)
    if not given:
        return speech
    speech, weights = speech or SpeechSettings(), {k: Weights(**v) for k, v in given.items()}
    own = {
        lang: replace(
            speech.recognition.get(lang, FROM_TEXT),
            weights=each,
            other_weights={},
            rescorer=None,
            changes_critical_words=False,
        )
        for lang, each in weights.items()
    }
    lists = {lang: _for_lists(each) for lang, each in weights.items()}
    return replace(speech, recognition=speech.recognition | own, lists=speech.lists | lists)


def is_weight(override: str) -> bool:
    return override.lstrip("+").partition("=")[0].partition(".")[0] == "weights"


def _for_lists(weights: Weights) -> AsrSettings:
    """Scale weights and scores alike, which changes no order, so that the guard can read them."""
    factor = 1 / weights.lm if weights.lm > _MAX_LM_WEIGHT else 1.0
    return AsrSettings(Weights(*(factor * w for w in astuple(weights))), scale=ScoreScale(factor))


def _number(key: str, value: str) -> float:
    try:
        number = float(value)
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise DragomanError(f"{key} must be a number, not '{value}'.")
    return number
