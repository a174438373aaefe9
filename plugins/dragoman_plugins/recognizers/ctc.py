"""A CTC recogniser, with shallow fusion of the adapted LM."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from threading import Lock
from typing import TYPE_CHECKING, Any

from dragoman import hub
from dragoman.arrays import Floats
from dragoman.data import Audio, Hypothesis
from dragoman.errors import UnsupportedLanguage
from dragoman.languages import same_language
from dragoman.speech.audio import RATE, resampled
from dragoman_plugins.recognizers.ctc_model import AcousticModel, labels
from dragoman_plugins.recognizers.voice_activity import is_stationary

if TYPE_CHECKING:
    from dragoman.interfaces import Fusion
    from dragoman_plugins.recognizers.ctc_search import PrefixBeamSearch

_LOADING = Lock()
_MIN_LETTER_SCORE = -2.0  # nats for each character; speech is above −1
_UNFUSED_BEAM, _UNFUSED_MARGIN = 12, 10.0  # enough to find the best transcript with no LM


@dataclass
class Ctc:
    """A wav2vec2 model, and a prefix beam search with shallow fusion of the adapted LM."""

    model: str = "facebook/wav2vec2-base-960h"  # a name on huggingface.co, or a folder
    lang: str = "en"  # the model's language
    beam: int = field(default=160, metadata={"cached": False})
    # How far, in nats, a prefix may fall behind the best one.
    margin: float = field(default=40.0, metadata={"cached": False})
    stretch: int = field(default=20, metadata={"cached": False})  # frames between calls to the LM

    def __post_init__(self) -> None:
        if not self.model.strip():
            raise ValueError("model must be a name on huggingface.co, or a folder")
        if min(self.beam, self.stretch) < 1 or not self.margin > 0:
            raise ValueError("beam, margin and stretch must be positive")
        self._loaded: AcousticModel | None = None
        self._search: PrefixBeamSearch | None = None

    def pin(self, languages: Sequence[str]) -> dict[str, Any]:
        """Return the options to change so that the same commit of the model is always loaded."""
        return {} if (name := hub.pinned(self.model)) == self.model else {"model": name}

    def listen(self, audio: Audio, lang: str) -> Floats | list[Hypothesis]:
        """Return ln P(label | frame), [frames, labels] in float16, or [] for stationary noise."""
        if not same_language(lang, self.lang):
            raise UnsupportedLanguage(
                f"The recogniser's model, {self.model}, is for '{self.lang}' and not '{lang}'. "
                "Use recognizer=whisper, or set recognizer.model and recognizer.lang."
            )
        if is_stationary(resampled(audio, RATE)):
            return []
        with _LOADING:
            model = self._loaded = self._loaded or AcousticModel(self.model)
        return model.log_probs(audio)

    def decode(self, heard: Floats, fusion: Fusion | None) -> list[Hypothesis]:
        """Return hypotheses with acoustic scores, ranked by the fused score. Noise gives none."""
        from dragoman_plugins.recognizers.ctc_search import PrefixBeamSearch

        search = self._search = self._search or PrefixBeamSearch(labels(self.model))
        beam, margin = min(self.beam, _UNFUSED_BEAM), min(self.margin, _UNFUSED_MARGIN)
        unfused = search(heard, None, beam, margin, self.stretch)
        if not unfused or _is_noise(unfused[0]):
            return []
        if not fusion:
            return unfused
        # An OOV word costs the same at any length, so a free search would join them up.
        # It may use only those of the best hypothesis without the LM.
        words = unfused[0].text.split()
        return search(heard, fusion, self.beam, self.margin, self.stretch, words) or unfused


def _is_noise(best: Hypothesis) -> bool:
    """Detect clicks and beeps: stray letters, with far lower scores than spoken letters have."""
    letters = all(len(word) == 1 for word in best.text.split())
    return letters and best.score < _MIN_LETTER_SCORE * len(best.text)
