"""A CTC recogniser, with shallow fusion of the adapted LM."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from propcache.api import cached_property

from dragoman.arrays import Floats
from dragoman.data import Audio, Hypothesis
from dragoman.errors import UnsupportedLanguage
from dragoman.interfaces import Fusion
from dragoman.languages import same_language
from dragoman.speech.audio import check_length
from dragoman.speech.segmentation import MAX_PIECE, has_speech, joined, split_at_pauses
from dragoman_plugins.model_loading import LoadedOnce, check_model_names, pinned_option
from dragoman_plugins.recognizers.ctc_labels import Labels
from dragoman_plugins.recognizers.ctc_model import AcousticModel

if TYPE_CHECKING:
    from dragoman_plugins.recognizers.ctc_search import PrefixBeamSearch

_MIN_LETTER_SCORE = -2.0  # nats for each character, of a transcript of single letters
_MIN_BABBLE = 25  # characters; a few words may score low and still be speech
_UNFUSED_BEAM, _UNFUSED_MARGIN = 12, 10.0  # enough to find the best transcript with no LM
_OF_SEARCH = {"cached": False, "search": True}


@dataclass
class Ctc:
    """A CTC model, and a prefix beam search with shallow fusion of the adapted LM."""

    long_form: ClassVar[bool] = True
    # A corpus's n-best lists are not its own, so what was tuned on them is not used for it.
    gives_corpus_lists: ClassVar[bool] = False

    model: str = "facebook/wav2vec2-base-960h"  # a name on huggingface.co, or a folder
    lang: str = "en"  # the model's language, or that of the adapter to load
    beam: int = field(default=64, metadata=_OF_SEARCH)  # the prefixes that the search keeps
    # How far, in nats, a prefix may fall behind the best one.
    margin: float = field(default=25.0, metadata=_OF_SEARCH)
    stretch: int = field(default=60, metadata=_OF_SEARCH)  # frames between calls to the LM
    # In nats a character. A long transcript that scores less is babble; lower it to keep more.
    min_speech_score: float = field(default=-1.0, metadata={"search": True})

    def __post_init__(self) -> None:
        check_model_names(self.model)
        if min(self.beam, self.stretch) < 1 or not self.margin > 0:
            raise ValueError("beam, margin and stretch must be positive")
        self._models = LoadedOnce(partial(AcousticModel, lang=self.lang))

    def pin(self, languages: Sequence[str]) -> dict[str, Any]:
        """Return the options to change so that the same commit of the model is always loaded."""
        return pinned_option("model", self.model)

    def listen(self, audio: Audio, lang: str) -> Floats | list[Hypothesis]:
        """Return ln P(label | frame), [frames, labels] in float16, or [] where nobody speaks.

        A frame of zeros parts the pieces of a long turn. A model of subwords gives an n-best list.
        """
        if not same_language(lang, self.lang):
            raise UnsupportedLanguage(
                f"The recogniser's model, {self.model}, is for '{self.lang}' and not '{lang}'. "
                "Use recognizer=whisper, or set recognizer.model and recognizer.lang."
            )
        check_length(seconds := len(audio.samples) / audio.rate)
        if not has_speech(audio):
            return []
        model = self._models[self.model]
        pieces = [p for _, p in split_at_pauses(audio)] if seconds > MAX_PIECE else [audio]
        frames = [np.pad(model.log_probs(piece), ((0, 1), (0, 0))) for piece in pieces]
        heard = np.concatenate(frames)[:-1]
        return heard if self._labels.are_letters else self.decode(heard, None)

    def decode(self, heard: Floats, fusion: Fusion | None) -> list[Hypothesis]:
        """Return hypotheses with acoustic scores, ranked by the fused score. Noise gives none."""
        first, *others = np.split(heard, np.flatnonzero(heard.min(axis=1) == 0))
        if not others:
            return self._decode(first, fusion)
        return joined([self._decode(piece, fusion) for piece in (first, *(p[1:] for p in others))])

    def _decode(self, heard: Floats, fusion: Fusion | None) -> list[Hypothesis]:
        search, labels = self._search, self._labels
        beam, margin = min(self.beam, _UNFUSED_BEAM), min(self.margin, _UNFUSED_MARGIN)
        unfused = labels.written(search(labels.columns(heard), None, beam, margin, self.stretch))
        if not unfused or _is_noise(unfused[0], self.min_speech_score):
            return []
        if not fusion:
            return unfused
        # An OOV word costs the same at any length, so a free search would join them up.
        # It may use only those of the best hypothesis without the LM.
        words = unfused[0].text.split()
        return search(heard, fusion, self.beam, self.margin, self.stretch, words) or unfused

    @cached_property
    def _labels(self) -> Labels:
        return Labels.of(self.model, self.lang)

    @cached_property
    def _search(self) -> PrefixBeamSearch:
        from dragoman_plugins.recognizers.ctc_search import PrefixBeamSearch

        return PrefixBeamSearch(self._labels.alphabet)


def _is_noise(best: Hypothesis, min_speech_score: float) -> bool:
    """Detect stray letters from clicks, and a crowd's babble, by scores below those of speech."""
    if len(best.text) >= _MIN_BABBLE and best.score < min_speech_score * len(best.text):
        return True
    letters = all(len(word) == 1 for word in best.text.split())
    return letters and best.score < _MIN_LETTER_SCORE * len(best.text)
