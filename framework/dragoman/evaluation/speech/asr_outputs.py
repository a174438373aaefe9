"""The recogniser's first-pass output for each spoken turn of an evaluation."""

from __future__ import annotations

import io
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import regex

from dragoman.cache.disk import DiskCache
from dragoman.cache.nbest import pack_list, unpack_list
from dragoman.corpus.moses import read_nbest
from dragoman.data import Audio, Clip, Dialog, Hints, Hypothesis, Turn
from dragoman.errors import DragomanError, UnrecognisedSpeech, file_error
from dragoman.files.fingerprints import fingerprint
from dragoman.interfaces import DialogContext, Tokenizer
from dragoman.interfaces.engines import in_context
from dragoman.languages import spoken
from dragoman.progress import tell, track
from dragoman.registry import has_method
from dragoman.speech.audio import read_audio
from dragoman.speech.listening import listen_to
from dragoman.speech.noise import babble, with_noise


@dataclass
class AsrOutputs:
    """Dialogs, and what `listen` gives for each of their turns that is spoken in `lang`."""

    dialogs: list[Dialog]
    lang: str
    # In order; or, from a recogniser that uses the dialog so far, a function of the turn's number.
    heard: list[Any] | Callable[[int, DialogContext, Hints | None], Any]
    voices: list[str]  # of the turns that were synthesised
    listed: bool = False  # whether the lists are the corpus's, and only turns with one are spoken

    def is_spoken(self, turn: Turn) -> bool:
        return turn.lang == self.lang and (turn.nbest is not None or not self.listed)

    @property
    def spoken(self) -> list[tuple[int, Turn]]:
        """The spoken turns, each with its dialog's number."""
        return [(n, t) for n, d in enumerate(self.dialogs) for t in d.turns if self.is_spoken(t)]

    def is_searched(self) -> bool:
        """Tell whether the recogniser gives arrays for its own search, and not lists."""
        if not callable(heard := self.heard):
            return any(not isinstance(each, list) for each in heard)
        turns = (heard(n, DialogContext(), None) for n in range(len(self.spoken)))
        return not isinstance(next((each for each in turns if len(each)), []), list)


@dataclass
class Noise:
    """What is added to each turn's audio."""

    snr: float
    seed: int
    texts: Sequence[str]  # that the babble says; with none, the noise is white


def from_turns(dialogs: list[Dialog], lang: str) -> AsrOutputs:
    """Take the lists that the turns carry."""
    found = AsrOutputs(dialogs, lang, [], [], listed=True)
    return replace(found, heard=[list(turn.nbest or ()) for _, turn in found.spoken])


def with_moses_lists(dialogs: list[Dialog], lang: str, path: Path) -> list[Dialog]:
    """Give the turns in `lang` the lists of a Moses file, whose ids count those turns from 0."""
    count = sum(turn.lang == lang for dialog in dialogs for turn in dialog.turns)
    lists = read_nbest(path, count, f"what is spoken in '{lang}' in that part")
    each = (tuple(lists.get(number, ())) for number in range(count))
    return [
        replace(
            d, turns=tuple(replace(t, nbest=next(each)) if t.lang == lang else t for t in d.turns)
        )
        for d in dialogs
    ]


def from_text(dialogs: list[Dialog], lang: str) -> AsrOutputs:
    """Take the reference text, as if every turn were recognised perfectly."""
    found = AsrOutputs(dialogs, lang, [], [])
    return replace(found, heard=[[Hypothesis(turn.text, 0.0)] for _, turn in found.spoken])


def listen(
    dialogs: list[Dialog],
    lang: str,
    recognizer: Any,
    synthesizer: Any,
    tuning: bool,
    tokenizer: Tokenizer | None = None,
    noise: Noise | None = None,
) -> AsrOutputs:
    """Recognise each turn's audio, or else a synthetic voice: the last to tune, others to test."""
    turns = from_text(dialogs, lang).spoken
    voices: list[str] = []
    if any(not turn.audio for _, turn in turns):
        voices = synthesizer.voices(lang) if synthesizer else []
        if len(voices) < 2:
            raise DragomanError(
                f"Turns without audio need a synthesizer with two voices for '{lang}', so that "
                "testing uses none that tuning did."
            )
        voices = voices[-1:] if tuning else voices[:-1]
    hashed = cache(fingerprint)  # many turns may share one long recording
    engines = [recognizer, synthesizer] if voices or (noise and noise.texts) else [recognizer]
    disk = DiskCache("heard", engines, [lang, noise])
    background = cache(lambda: _babble(noise.texts if noise else (), synthesizer, lang))
    sees_dialog = has_method(recognizer, "with_context")

    def heard(number: int, context: DialogContext | None = None, hints: Hints | None = None) -> Any:
        dialog, turn = turns[number]
        voice = None if turn.audio else voices[dialog % len(voices)]
        # A voice reads "7:00" as "seven zero zero", which no speaker does.
        digits = any(map(str.isdigit, turn.text))
        text = " ".join(tokenizer(turn.text)) if tokenizer and digits else turn.text
        context = context if sees_dialog else None
        source = _file_key(turn.audio, hashed) if turn.audio else [voice, text]
        # Each turn has its own stretch of noise.
        key = [source, repr(context), [tuning, number] if noise else None]
        with disk:
            if (stored := disk.get([*key, repr(hints)])) is None:
                audio = (
                    read_audio(turn.audio)
                    if turn.audio
                    else synthetic(synthesizer, text, lang, voice)
                )
                if noise:
                    audio = with_noise(audio, noise.snr, [noise.seed, tuning, number], background())
                engine = in_context(recognizer, context)
                disk.put([*key, repr(hints)], stored := _pack(hear(engine, audio, lang, hints)))
                # Other conditions hear it without hints, which costs least while it is at hand.
                if hints and not sees_dialog and disk.get([*key, repr(None)]) is None:
                    disk.put([*key, repr(None)], _pack(hear(engine, audio, lang)))
        return _unpack(stored)

    if sees_dialog or has_method(recognizer, "with_hints"):
        return AsrOutputs(dialogs, lang, heard, voices)
    return AsrOutputs(dialogs, lang, [*map(heard, track(range(len(turns)), "Listening"))], voices)


def synthetic(synthesizer: Any, text: str, lang: str, voice: str | None) -> Audio:
    """Say a corpus's text. A sign that has no words is passed over, as a speaker would do."""
    return synthesizer.speak(regex.sub(r"[\p{S}\p{No}/]", " ", spoken(text, lang)), lang, voice)


def hear(recognizer: Any, audio: Audio, lang: str, hints: Hints | None = None) -> Any:
    """Call `listen`. Speech that it cannot transcribe is scored as empty, as silence is."""
    try:
        return listen_to(recognizer, audio, lang, hints)
    except UnrecognisedSpeech as error:
        tell(f"A turn counts as empty. {error}")
        return []


def _babble(texts: Sequence[str], synthesizer: Any, lang: str) -> Audio | None:
    if not texts:
        return None
    if not (voices := synthesizer.voices(lang) if synthesizer else []):
        raise DragomanError(
            f"Babble needs a synthesizer with a voice for '{lang}'. Or set noise=white."
        )
    turns = enumerate(texts)
    return babble(synthetic(synthesizer, t, lang, voices[n % len(voices)]) for n, t in turns)


def _file_key(audio: str | Clip, hashed: Callable[[Path], str]) -> list[Any]:
    if isinstance(audio, Clip):
        return [*_file_key(audio.path, hashed), audio.start, audio.end, audio.channel]
    if not os.path.isfile(audio):
        raise file_error(audio, None, "there is no such audio file. Check the turn's 'audio'.")
    return [hashed(Path(audio))]


def _pack(heard: Any) -> bytes:
    if isinstance(heard, list):
        return pack_list(heard)
    np.save(file := io.BytesIO(), heard, allow_pickle=False)
    return file.getvalue()


def _unpack(stored: bytes) -> Any:
    if stored.startswith(b"["):
        return unpack_list(stored)
    return np.load(io.BytesIO(stored))
