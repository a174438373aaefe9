"""What a model has learned of its recognisers and translators, for each language."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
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
    # By name, the weights of the features that a search cannot use, since they need whole lists.
    other_weights: dict[str, float] = field(default_factory=dict)
    second_pass: bool = False  # whether it gets hints for a turn that it seems to have misheard

    @classmethod
    def weighing(cls, weights: Mapping[str, float]) -> AsrSettings:
        """Make the settings that have these weights, by the features' names."""
        of_lms = {name: weights.get(name, 0.0) for name in asdict(OFF)}
        others = {name: w for name, w in weights.items() if w and name not in of_lms}
        return cls(Weights(**of_lms), other_weights=others)

    @property
    def all_weights(self) -> dict[str, float]:
        return asdict(self.weights) | self.other_weights

    @property
    def uses_lm(self) -> bool:
        return self.rescorer is not None or self.weights != OFF or bool(self.other_weights)


# For the model's own recogniser, where no recordings have shown better settings.
FROM_TEXT = AsrSettings(Weights(0.5, 1.0, -2.0), second_pass=True)


@dataclass
class SpeechSettings(Stored, tag="speech"):
    """Tuned settings and text restorers, by language."""

    recognition: dict[str, AsrSettings] = field(default_factory=dict)  # of the model's recogniser
    writing: dict[str, TextRestorer] = field(default_factory=dict)  # inverse text normalisation
    lists: dict[str, AsrSettings] = field(default_factory=dict)  # of the user's own recogniser
    corpus: str = ""  # a hash of the text that the rescorers and restorers learned from
