"""A Whisper model in CTranslate2, with its tokenizer."""

from __future__ import annotations

import zlib
from itertools import compress, product

import numpy as np

from dragoman import hub
from dragoman.arrays import Floats
from dragoman.data import Hypothesis
from dragoman.errors import DragomanError, UnrecognisedSpeech
from dragoman.extras import require
from dragoman.speech.audio import RATE
from dragoman_plugins.recognizers.voice_activity import is_stationary, split_at_pause
from dragoman_plugins.recognizers.whisper_features import log_mel
from dragoman_plugins.translators.ranking import best

# The limits of Radford et al. (2023), section 4.5.
_NO_SPEECH = 0.6
_MAX_COMPRESSION = 2.4  # text that zlib shrinks more than this is a decoding loop
_MAX_TOKENS = 224  # half the decoder's positions, as in training
_MAX_TOKENS_PER_SECOND = 60  # more than speech needs, even in scripts that are spelt in bytes
_MIN_SECONDS_TO_SPLIT = 4


class WhisperModel:
    """A loaded model. Nothing changes after loading, so threads may share one."""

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

    def transcribe(self, samples: Floats, prompt: list[str], beam: int) -> list[Hypothesis]:
        """Return up to `beam` whole transcripts of audio at 16 kHz, or none if nobody speaks.

        Where the decoder runs out of tokens or loops, the audio is cut in two at a pause, and each
        part is transcribed in the same way.
        """
        if (found := self._search(samples, prompt, beam)) is not None:
            return found
        if len(samples) >= _MIN_SECONDS_TO_SPLIT * RATE:
            parts = (part for part in split_at_pause(samples) if not is_stationary(part))
            lists = [self.transcribe(part, prompt, beam) for part in parts]
            if all(lists):  # or else words may have been missed
                return best(map(_joined, product(*lists)), beam)
        raise UnrecognisedSpeech(
            "Whisper could not transcribe all of this: it ran out of tokens, or repeated itself. "
            "Say it again in shorter sentences, or set recognizer.model to a larger model."
        )

    def _search(self, samples: Floats, prompt: list[str], beam: int) -> list[Hypothesis] | None:
        """Run a beam search, scored by Σ ln P(token). Return None if its best is cut or loops."""
        features = np.ascontiguousarray(log_mel(samples, self._model.n_mels)[None])
        limit = min(_MAX_TOKENS_PER_SECOND * (len(samples) // RATE + 1), _MAX_TOKENS)
        [result] = self._model.generate(
            self._ctranslate2.StorageView.from_array(features),
            [prompt],
            beam_size=beam,
            num_hypotheses=beam,
            length_penalty=0,
            max_length=2 * limit,  # CTranslate2 generates half of this
            return_scores=True,
            return_no_speech_prob=True,
        )
        if result.no_speech_prob > _NO_SPEECH:
            return []
        texts = [" ".join(self._tokenizer.decode(ids).split()) for ids in result.sequences_ids]
        # CTranslate2 leaves out the end token, so only the length shows that there was none.
        whole = [
            len(ids) < limit and not is_loop(text)
            for ids, text in zip(result.sequences_ids, texts, strict=True)
        ]
        if not whole[0]:
            return None
        found = compress(map(Hypothesis, texts, result.scores), whole)
        return best((h for h in found if any(map(str.isalnum, h.text))), beam)


def _joined(parts: tuple[Hypothesis, ...]) -> Hypothesis:
    return Hypothesis(" ".join(h.text for h in parts), sum(h.score for h in parts))


def is_loop(text: str) -> bool:
    """Tell whether a text repeats itself as a stuck decoder does.

    Each character counts as one byte. In UTF-8, two of every three bytes of Hindi or Tamil hardly
    vary, so any long sentence would seem a loop.
    """
    codes: dict[str, int] = {}
    packed = bytes(codes.setdefault(character, len(codes)) % 256 for character in text)
    return len(packed) > _MAX_COMPRESSION * len(zlib.compress(packed))
