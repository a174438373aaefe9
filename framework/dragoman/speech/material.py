"""The spoken turns of an evaluation: what the recogniser hears in each."""

from __future__ import annotations

import io
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from dragoman.data import Audio, Clip, Dialog, Hypothesis, Turn
from dragoman.errors import DragomanError, UnrecognisedSpeech, file_error
from dragoman.fingerprints import fingerprint
from dragoman.interfaces import Tokenizer
from dragoman.moses import read_lists
from dragoman.nbest import pack_list, unpack_list
from dragoman.progress import tell, track
from dragoman.shelf import Shelf
from dragoman.speech.audio import is_silent, read_audio


@dataclass
class Material:
    """Dialogs, and what was heard in each of their turns that is spoken in `lang`, in order."""

    dialogs: list[Dialog]
    lang: str
    heard: list[Any]
    voices: list[str]  # of the turns that were synthesised

    @property
    def spoken(self) -> list[tuple[int, Turn]]:
        return spoken_turns(self.dialogs, self.lang)


def spoken_turns(dialogs: Sequence[Dialog], lang: str) -> list[tuple[int, Turn]]:
    """Each with its dialog's number."""
    return [(n, turn) for n, d in enumerate(dialogs) for turn in d.turns if turn.lang == lang]


def from_lists(dialogs: list[Dialog], lang: str, path: Path) -> Material:
    """From another recogniser's Moses lists, whose ids count the spoken turns from 0."""
    count = len(spoken_turns(dialogs, lang))
    lists = read_lists(path, count, f"what is spoken in '{lang}' in that part")
    return Material(dialogs, lang, [lists.get(number, []) for number in range(count)], [])


def from_text(dialogs: list[Dialog], lang: str) -> Material:
    """As if every turn were recognised perfectly."""
    heard = [[Hypothesis(turn.text, 0.0)] for _, turn in spoken_turns(dialogs, lang)]
    return Material(dialogs, lang, heard, [])


def listen(
    dialogs: list[Dialog],
    lang: str,
    recognizer: Any,
    synthesizer: Any,
    tuning: bool,
    tokenizer: Tokenizer | None = None,
) -> Material:
    """A turn's own audio, or else a synthetic voice: the last to tune, the others to test."""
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
    heard = []
    hashed = cache(fingerprint)  # many turns may share one long recording
    with Shelf("heard", [recognizer, synthesizer] if voices else [recognizer], lang) as shelf:
        for dialog, turn in track(turns, "Listening"):
            voice = None if turn.audio else voices[dialog % len(voices)]
            # A voice reads "7:00" as "seven zero zero", which no speaker does.
            digits = any(map(str.isdigit, turn.text))
            text = " ".join(tokenizer(turn.text)) if tokenizer and digits else turn.text
            key = _file_key(turn.audio, hashed) if turn.audio else [voice, text]
            if (stored := shelf.get(key)) is None:
                audio = (
                    read_audio(turn.audio) if turn.audio else synthesizer.speak(text, lang, voice)
                )
                stored = _pack(hear(recognizer, audio, lang))
                shelf.put(key, stored)
            heard.append(_unpack(stored))
    return Material(dialogs, lang, heard, voices)


def hear(recognizer: Any, audio: Audio, lang: str) -> Any:
    """What `listen` gives. Speech that it cannot transcribe is scored as empty, as silence is."""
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
