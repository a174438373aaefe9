"""Reads the real speech that the benchmark of recognition hears."""

from __future__ import annotations

import gzip
import json
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from dragoman.data import Audio
from dragoman.speech.audio import RATE, read_audio, resampled

FRAME = 2048  # samples; a recording's level is the energy of its loudest frame
ASTERISK = Path("/usr/share/asterisk/sounds/en_US_f_Allison")
TRANSCRIPTS = Path("/usr/share/doc/asterisk-core-sounds-en/core-sounds-en.txt.gz")


def orders(folder: Path, snr: float) -> Iterator[tuple[Audio, list[str]]]:
    """Yield each coffee order in the kitchen's noise, with its slots' values."""
    kitchen = resampled(read_audio(folder / "kitchen.ogg"), RATE)
    for number, order in enumerate(_rows(folder / "orders.jsonl")):
        speech = resampled(read_audio(folder / order["audio"]), RATE)
        start = np.random.default_rng(number).integers(len(kitchen) - len(speech))
        noise = kitchen[start : start + len(speech)]
        mixed = speech + noise * np.sqrt(_level(speech) / _level(noise) / 10 ** (snr / 10))
        mixed /= np.abs(mixed).max(initial=1)
        yield Audio(mixed.astype(np.float32), RATE), list(order["slots"].values())


def read_sentences(folder: Path) -> Iterator[tuple[Audio, str]]:
    """Yield the recordings that `sentences.jsonl` lists, with their texts."""
    for row in _rows(folder / "sentences.jsonl"):
        yield read_audio(folder / row["audio"]), row["text"]


def prompts() -> Iterator[tuple[Audio, str]]:
    """Yield Asterisk's English prompts of 2 to 8 seconds that are only words, with their texts."""
    from faster_whisper import decode_audio

    for line in gzip.decompress(TRANSCRIPTS.read_bytes()).decode().splitlines():
        if not (found := re.fullmatch(r"([\w-]+): ([^\[\]()<>*#]+)", line)):
            continue
        if (file := ASTERISK / f"{found[1]}.gsm").is_file():
            samples = decode_audio(str(file))
            if 2 <= len(samples) / RATE <= 8:
                yield Audio(samples, RATE), found[2]


def _rows(file: Path) -> list[dict]:
    return [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines()]


def _level(samples: np.ndarray) -> float:
    frames = samples[: len(samples) // FRAME * FRAME].reshape(-1, FRAME)
    return float(np.square(frames).sum(axis=1).max())
