"""A Whisper model in CTranslate2, with its tokenizer."""

from __future__ import annotations

import zlib

import numpy as np

from dragoman import hub
from dragoman.arrays import Floats
from dragoman.data import Hypothesis
from dragoman.errors import DragomanError
from dragoman.extras import require
from dragoman_plugins.recognizers.whisper_features import RATE, log_mel
from dragoman_plugins.translators.ranking import best

# The limits of Radford et al. (2023), section 4.5.
_NO_SPEECH = 0.6
_MOST_COMPRESSION = 2.4  # text that zlib shrinks more than this is a decoding loop
_POSITIONS = 448
_TOKENS_A_SECOND = 25  # more than speech needs, even in scripts that are spelt in bytes


class WhisperModel:
    """Nothing changes after loading, so threads may share one."""

    def __init__(self, name: str) -> None:
        self._ctranslate2 = require("ctranslate2", "speech")
        tokenizers = require("tokenizers", "speech")
        folder = hub.converted(name, "speech")
        try:
            self._model = self._ctranslate2.models.Whisper(str(folder))
            self._tokenizer = tokenizers.Tokenizer.from_file(
                str(folder / "original/tokenizer.json")
            )
        except Exception as error:  # tokenizers raises plain exceptions
            raise DragomanError(
                f"The model '{name}' cannot be loaded from {folder} ({error}). "
                "Set recognizer.model to a Whisper model in Hugging Face's format."
            ) from error

    def search(self, samples: Floats, prompt: list[str], beam: int) -> list[Hypothesis]:
        """Up to `beam` transcripts of audio at 16 kHz, scored by Σ ln P(token), with the end."""
        features = np.ascontiguousarray(log_mel(samples, self._model.n_mels)[None])
        most = _TOKENS_A_SECOND * (len(samples) // RATE + 1)
        [result] = self._model.generate(
            self._ctranslate2.StorageView.from_array(features),
            [prompt],
            beam_size=beam,
            num_hypotheses=beam,
            length_penalty=0,
            max_length=min(2 * most, _POSITIONS),  # CTranslate2 generates half of this
            return_scores=True,
            return_no_speech_prob=True,
        )
        if result.no_speech_prob > _NO_SPEECH:
            return []
        texts = (" ".join(self._tokenizer.decode(ids).split()) for ids in result.sequences_ids)
        found = map(Hypothesis, texts, result.scores)
        return best((h for h in found if _is_wording(h.text)), beam)


def _is_wording(text: str) -> bool:
    size = len(text.encode())
    return any(map(str.isalnum, text)) and size <= _MOST_COMPRESSION * len(
        zlib.compress(text.encode())
    )
