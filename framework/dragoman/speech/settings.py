"""What a model has learned of its recognisers and translators, for each language."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from dragoman.interfaces import Weights
from dragoman.live.fusion import OFF
from dragoman.speech.itn.restorer import TextRestorer
from dragoman.speech.score_scale import ScoreScale
from dragoman.stored import Stored


@dataclass(frozen=True)
class AsrSettings(Stored, tag="asr_settings"):
    """How one recogniser's output is rescored. By default it is left as it is."""

    weights: Weights = OFF
    rescorer: Any = None  # a fitted one, which takes the weights' place
    usual_words: list[str] = field(default_factory=list)  # OOV, yet often in its lists
    scale: ScoreScale | None = None  # None for natural logs
    hints: bool = False  # whether the recogniser gets them
    fallback: bool = False  # whether they were tuned for the fallback recogniser
    # Whether tuning showed fewer errors in critical words, which may otherwise not be changed.
    changes_critical_words: bool = False

    @property
    def uses_lm(self) -> bool:
        return self.rescorer is not None or self.weights != OFF


@dataclass
class SpeechSettings(Stored, tag="speech"):
    """Tuned settings and text restorers, by language."""

    recognition: dict[str, AsrSettings] = field(default_factory=dict)  # of the model's recogniser
    translation: dict[str, Weights] = field(default_factory=dict)
    writing: dict[str, TextRestorer] = field(default_factory=dict)  # inverse text normalisation
    lists: dict[str, AsrSettings] = field(default_factory=dict)  # of the user's own recogniser
    corpus: str = ""  # a hash of the text that the rescorers and restorers learned from
