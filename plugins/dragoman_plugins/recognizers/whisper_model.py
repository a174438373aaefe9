"""A Whisper model in CTranslate2, with faster-whisper's features and tokenizer."""

from __future__ import annotations

import json
import math
import re
import threading
import zlib
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import compress
from pathlib import Path
from typing import Any, NamedTuple
from weakref import finalize

import numpy as np

from dragoman import hub
from dragoman.arrays import Floats
from dragoman.data import Audio, Hypothesis
from dragoman.errors import DragomanError, UnrecognisedSpeech
from dragoman.extras import require
from dragoman.languages import romanised
from dragoman.speech.audio import RATE, resampled
from dragoman.speech.segmentation import MAX_PIECE, in_pieces, split_at_pauses
from dragoman_plugins.model_loading import loading, worker_threads
from dragoman_plugins.translators.ranking import best

_MAX_TOKENS = 224  # half the decoder's positions, as in training
_MAX_PROMPT = 200  # tokens; it shares the other half with the special ones
_MAX_TOKENS_PER_SECOND = 60  # more than speech needs, even in scripts that are spelt in bytes
_LENGTH_SLACK, _LENGTH_SHARE = 4, 0.2  # letters, and a share of them, that a prompt may add or drop
_MIN_SECONDS_TO_SPLIT = 4
_MIN_LETTERS_PER_SECOND = 7  # of speech; people say about twice as many
_SENTENCE = 6  # seconds
_MAX_SHORT_ANSWER = 2.5  # seconds; a word or two may score low and still be right
_MIN_PADDING = 3  # seconds of silence that end a short window, without which the decoder runs on
_SURE = -0.7  # the mean ln P of tokens under which a short window's transcript is not trusted
_ENGLISH_ONLY = 51_864  # the most tokens of a model that knows no other language
_WORKERS = 2  # turns at a time, so that a short one need not wait for a long one
_GENERATION = "generation_config.json"
_ADVICE = "Set recognizer.model to a Whisper model in Hugging Face's or CTranslate2's format."


def languages_of(name: str) -> list[str]:
    """List Whisper's codes for a model's languages, without loading its weights."""
    folder = hub.fetch(name, [_GENERATION, "vocabulary.*"], "speech")
    try:
        if (listed := folder / "vocabulary.json").is_file():
            tokens = json.loads(listed.read_bytes())
        elif (listed := folder / "vocabulary.txt").is_file():
            tokens = listed.read_bytes().decode().rstrip("\n").split("\n")
        else:
            settings = json.loads((folder / _GENERATION).read_bytes())
            return _codes(settings["lang_to_id"]) if settings["is_multilingual"] else ["en"]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise DragomanError(
            f"The model '{name}' has no file that lists Whisper's languages. {_ADVICE}"
        ) from error
    return _codes(tokens) if len(tokens) > _ENGLISH_ONLY else ["en"]


def _codes(tokens: list[str]) -> list[str]:
    return [found[1] for token in tokens if (found := re.fullmatch(r"<\|([a-z]{2,3})\|>", token))]


class Thresholds(NamedTuple):
    """The tests of a transcript, from Radford et al. (2023), section 4.5."""

    log_prob: float
    no_speech: float
    compression_ratio: float


@dataclass
class _Encoded:
    """The encoder's output for some samples, and their unprompted lists by language and beam."""

    samples: Floats
    window: int  # seconds
    output: Any
    plain: dict[tuple[str, int], list[Hypothesis] | None] = field(default_factory=dict)
    languages: dict[str, float] = field(default_factory=dict)  # their probabilities, once asked for


class WhisperModel:
    """A loaded model. Threads may share one."""

    def __init__(self, name: str, thresholds: Thresholds, window: int = MAX_PIECE) -> None:
        self._thresholds, self._window = thresholds, window
        self._ctranslate2 = require("ctranslate2", "speech")
        self._tokenizer = require("faster_whisper.tokenizer", "speech").Tokenizer
        features = require("faster_whisper.feature_extractor", "speech")
        tokenizers = require("tokenizers", "speech")
        folder = hub.fetch(name, ["model.bin", "*.json", "vocabulary.*"], "speech")
        if not (folder / "model.bin").is_file():
            folder = hub.converted(name, "speech")
        with loading(name, _ADVICE):
            self._model = self._ctranslate2.models.Whisper(
                str(folder),
                compute_type="auto",
                inter_threads=_WORKERS,
                intra_threads=worker_threads(),
            )
            self._vocabulary = tokenizers.Tokenizer.from_file(str(self._tokenizer_file(folder)))
        self._features = features.FeatureExtractor(feature_size=self._model.n_mels)
        # Each thread's latest `heard`: a turn's language is identified, and it may be heard twice.
        self._latest = threading.local()

    def _tokenizer_file(self, folder: Path) -> Path:
        """Find the folder's tokenizer. CTranslate2's converter copies none, so take Whisper's."""
        for file in folder / "tokenizer.json", folder / "original/tokenizer.json":
            if file.is_file():
                return file
        # The 128 mel bins came with one more language, which moved the special tokens.
        size = "large-v3" if self._model.n_mels > 80 else "tiny"
        name = f"openai/whisper-{size}" + ("" if self._model.is_multilingual else ".en")
        return hub.fetch(name, ["tokenizer.json"], "speech") / "tokenizer.json"

    def transcribe(self, audio: Audio, code: str, prompt: str, beam: int) -> list[Hypothesis]:
        """Return whole transcripts, the best first, or none if nobody speaks.

        Where the decoder runs out of tokens, loops or gives few words for the length of the speech,
        as when it skips sentences that are said again, it tries again on shorter pieces.
        """
        samples = resampled(audio, RATE)
        each = partial(self.transcribe, code=code, prompt=prompt, beam=beam)
        if (seconds := len(samples) / RATE) > MAX_PIECE:
            return in_pieces(each, audio)
        heard = self._encoded(audio, samples)
        if (code, beam) not in heard.plain:
            heard.plain[code, beam] = self._plain_search(heard, code, beam)
        if (plain := heard.plain[code, beam]) is not None:
            if plain and _is_sparse(plain[0].text, samples):
                with suppress(UnrecognisedSpeech):
                    found = in_pieces(each, audio, _SENTENCE)
                    if found and _letters(found[0].text) > 1.5 * _letters(plain[0].text):
                        return found
            prompted = self._search(heard, code, prompt, beam) if plain and prompt else None
            # A prompt can make the decoder stop early, or read the prompt out.
            whole = [h for h in prompted or () if _is_as_long(h.text, plain[0].text)]
            return whole if prompted and whole[:1] == prompted[:1] else plain
        if seconds >= _MIN_SECONDS_TO_SPLIT and (found := in_pieces(each, audio, 0.75 * seconds)):
            return found
        raise UnrecognisedSpeech(
            "Whisper could not transcribe all of this: it ran out of tokens, or repeated itself. "
            "Say it again in shorter sentences, or set recognizer.model to a larger model."
        )

    def identify(self, audio: Audio) -> dict[str, float]:
        """Give each language's probability, by its code, from the first window of the audio."""
        heard = self._encoded(audio, resampled(audio, RATE)[: MAX_PIECE * RATE])
        if not heard.languages:
            [found] = self._model.detect_language(heard.output)
            heard.languages = {token.strip("<|>"): probability for token, probability in found}
        return heard.languages

    def _encoded(self, audio: Audio, samples: Floats) -> _Encoded:
        """Encode samples in a window that is just long enough, unless this thread just has."""
        latest = vars(self._latest)
        if not ((heard := latest.get("heard")) and np.array_equal(heard.samples, samples)):
            needed = math.ceil(len(samples) / RATE) + _MIN_PADDING
            window = min(max(self._window, needed), MAX_PIECE)
            heard = latest["heard"] = _Encoded(samples, window, self._encode(samples, window))
            finalize(audio.samples, _forget, latest, id(heard))
        return heard

    def _encode(self, samples: Floats, window: int) -> Any:
        padded = np.pad(samples, (0, window * RATE - len(samples)))
        features = np.ascontiguousarray(self._features(padded, padding=0)[None])
        return self._model.encode(self._ctranslate2.StorageView.from_array(features))

    def _plain_search(self, heard: _Encoded, code: str, beam: int) -> list[Hypothesis] | None:
        """Search with no prompt. If a short window fails, take the full one, as in training."""
        if heard.window < MAX_PIECE:
            if found := self._search(heard, code, "", beam):
                return found
            heard.window, heard.output = MAX_PIECE, self._encode(heard.samples, MAX_PIECE)
        return self._search(heard, code, "", beam)

    def _search(
        self, heard: _Encoded, code: str, prompt: str, beam: int
    ) -> list[Hypothesis] | None:
        """Run a beam search, scored by Σ ln P(token). Return None if its best is cut or loops.

        In a short window, do so also if the decoder is unsure, or says the same thing twice.
        """
        tokenizer = self._tokenizer(
            self._vocabulary, self._model.is_multilingual, "transcribe", code
        )
        start = [*tokenizer.sot_sequence, tokenizer.no_timestamps]
        if prompt:
            # Without "<|", since the tokenizer would take a special token's name for that token.
            text = prompt.encode(errors="replace").decode().replace("<|", " ")
            start = [tokenizer.sot_prev, *tokenizer.encode(f" {text}")[-_MAX_PROMPT:], *start]
        limit = min(_MAX_TOKENS_PER_SECOND * (len(heard.samples) // RATE + 1), _MAX_TOKENS)
        [result] = self._model.generate(
            heard.output,
            [start],
            beam_size=beam,
            num_hypotheses=beam,
            length_penalty=0,
            # CTranslate2 generates half of this, or what the prompt leaves if that is less.
            max_length=limit + max(limit, len(start)),
            return_scores=True,
            return_no_speech_prob=True,
        )
        thresholds = self._thresholds
        mean = result.scores[0] / (len(result.sequences_ids[0]) + 1)
        is_guess = mean < thresholds.log_prob
        if is_guess and result.no_speech_prob > thresholds.no_speech:
            return []
        texts = [" ".join(tokenizer.decode(ids).split()) for ids in result.sequences_ids]
        # CTranslate2 leaves out the end token, so only the length shows that there was none.
        whole = [
            len(ids) < limit and not is_loop(text, thresholds.compression_ratio)
            for ids, text in zip(result.sequences_ids, texts, strict=True)
        ]
        is_doubtful = is_guess or mean < _SURE or repeats(texts[0])
        if not whole[0] or (is_doubtful and heard.window < MAX_PIECE and not prompt):
            return None
        if is_guess and not prompt and _seconds_of_speech(heard.samples) > _MAX_SHORT_ANSWER:
            raise UnrecognisedSpeech(
                "The speech could not be understood. Say it again, or set recognizer.model to a "
                "larger model."
            )
        found = compress(map(Hypothesis, texts, result.scores), whole)
        return best((h for h in found if any(map(str.isalnum, h.text))), beam)


def _forget(latest: dict[str, Any], encoded: int) -> None:
    """Keep nothing of a turn once its caller has let go of the audio."""
    if id(latest.get("heard")) == encoded:
        latest.pop("heard", None)


def _seconds_of_speech(samples: Floats) -> float:
    return sum(len(piece.samples) for _, piece in split_at_pauses(Audio(samples, RATE))) / RATE


def _is_sparse(text: str, samples: Floats) -> bool:
    """Tell whether a text is too short for the speech, of which there is more than one sentence."""
    seconds = max(_letters(text) / _MIN_LETTERS_PER_SECOND, _SENTENCE + 1)
    return len(samples) > seconds * RATE and _seconds_of_speech(samples) > seconds


def _is_as_long(text: str, other: str) -> bool:
    return abs(_letters(text) - _letters(other)) <= _LENGTH_SLACK + _LENGTH_SHARE * _letters(other)


def _letters(text: str) -> int:
    """Measure a text as it is said, in which a digit has about four letters."""
    return sum(c.isalnum() + 3 * c.isdigit() for c in romanised(text))


def is_loop(text: str, max_compression: float) -> bool:
    """Tell whether a text repeats itself as a stuck decoder does.

    Each character counts as one byte. In UTF-8, two of every three bytes of Hindi or Tamil hardly
    vary, so any long sentence would seem a loop.
    """
    codes: dict[str, int] = {}
    packed = bytes(codes.setdefault(character, len(codes)) % 256 for character in text)
    return len(packed) > max_compression * len(zlib.compress(packed))


def repeats(text: str) -> bool:
    """Tell whether a text starts over, which is how a decoder runs on in a short window."""
    words = re.findall(r"\w+", text.casefold())
    starts = (words[at : at + 3] for at in range(1, len(words)))
    return any(
        start == words[: len(start)] and len(start) >= min(at, 3)
        for at, start in enumerate(starts, 1)
    )
