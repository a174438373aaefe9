"""The recogniser's first-pass output for each spoken turn of an evaluation."""

from __future__ import annotations

import io
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from dragoman.cache.disk import DiskCache
from dragoman.cache.nbest import pack_list, unpack_list
from dragoman.corpus.moses import read_nbest
from dragoman.data import Audio, Clip, Dialog, Hypothesis, Turn
from dragoman.errors import DragomanError, UnrecognisedSpeech, file_error
from dragoman.files.fingerprints import fingerprint
from dragoman.interfaces import DialogContext, Tokenizer
from dragoman.interfaces.engines import in_context
from dragoman.progress import tell, track
from dragoman.registry import has_method
from dragoman.speech.audio import is_silent, read_audio


@dataclass
class AsrOutputs:
    """Dialogs, and what `listen` gives for each of their turns that is spoken in `lang`."""

    dialogs: list[Dialog]
    lang: str
    # In order; or, from a recogniser that uses the dialog so far, a function of the turn's number.
    heard: list[Any] | Callable[[int, DialogContext], Any]
    voices: list[str]  # of the turns that were synthesised

    @property
    def spoken(self) -> list[tuple[int, Turn]]:
        return spoken_turns(self.dialogs, self.lang)


def spoken_turns(dialogs: Sequence[Dialog], lang: str) -> list[tuple[int, Turn]]:
    """List the turns that are spoken in `lang`, each with its dialog's number."""
    return [(n, turn) for n, d in enumerate(dialogs) for turn in d.turns if turn.lang == lang]


def from_lists(dialogs: list[Dialog], lang: str, path: Path) -> AsrOutputs:
    """Read another recogniser's Moses lists, whose ids count the spoken turns from 0."""
    count = len(spoken_turns(dialogs, lang))
    lists = read_nbest(path, count, f"what is spoken in '{lang}' in that part")
    return AsrOutputs(dialogs, lang, [lists.get(number, []) for number in range(count)], [])


def from_text(dialogs: list[Dialog], lang: str) -> AsrOutputs:
    """Take the reference text, as if every turn were recognised perfectly."""
    heard = [[Hypothesis(turn.text, 0.0)] for _, turn in spoken_turns(dialogs, lang)]
    return AsrOutputs(dialogs, lang, heard, [])


def listen(
    dialogs: list[Dialog],
    lang: str,
    recognizer: Any,
    synthesizer: Any,
    tuning: bool,
    tokenizer: Tokenizer | None = None,
) -> AsrOutputs:
    """Recognise each turn's audio, or else a synthetic voice: the last to tune, others to test."""
    turns = spoken_turns(dialogs, lang)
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
    disk = DiskCache("heard", [recognizer, synthesizer] if voices else [recognizer], lang)

    def heard(number: int, context: DialogContext | None = None) -> Any:
        dialog, turn = turns[number]
        voice = None if turn.audio else voices[dialog % len(voices)]
        # A voice reads "7:00" as "seven zero zero", which no speaker does.
        digits = any(map(str.isdigit, turn.text))
        text = " ".join(tokenizer(turn.text)) if tokenizer and digits else turn.text
        key = [_file_key(turn.audio, hashed) if turn.audio else [voice, text], repr(context)]
        with disk:
            if (stored := disk.get(key)) is None:
                audio = (
                    read_audio(turn.audio) if turn.audio else synthesizer.speak(text, lang, voice)
                )
                disk.put(key, stored := _pack(hear(in_context(recognizer, context), audio, lang)))
        return _unpack(stored)

    if has_method(recognizer, "with_context"):
        return AsrOutputs(dialogs, lang, heard, voices)
    return AsrOutputs(dialogs, lang, [*map(heard, track(range(len(turns)), "Listening"))], voices)


def hear(recognizer: Any, audio: Audio, lang: str) -> Any:
    """Call `listen`. Speech that it cannot transcribe is scored as empty, as silence is."""
    try:
        return [] if is_silent(audio) else recognizer.listen(audio, lang)
    except UnrecognisedSpeech as error:
        tell(f"A turn counts as empty. {error}")
        return []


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
