"""Adds white noise or babble to speech, at a given signal-to-noise ratio."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np

from dragoman.arrays import Floats
from dragoman.data import Audio
from dragoman.speech.audio import RATE, resampled

TALKERS = 6


def babble(speech: Iterable[Audio]) -> Audio:
    """Join utterances at equal power, and lay `TALKERS` evenly shifted copies over one another."""
    parts = (resampled(audio, RATE) for audio in speech)
    talk = np.concatenate([part / np.sqrt(max(_power(part), 1e-12)) for part in parts])
    copies = [np.roll(talk, n * len(talk) // TALKERS) for n in range(TALKERS)]
    return Audio(np.sum(copies, axis=0), RATE)


def with_noise(audio: Audio, snr: float, seed: Sequence[int], noise: Audio | None = None) -> Audio:
    """Add noise of power P·10^(−snr/10), where P is the audio's mean square.

    It is a random stretch of `noise`, or else white and Gaussian.
    """
    rng, length = np.random.default_rng(seed), len(audio.samples)
    if noise is None:
        added: Floats = rng.standard_normal(length)
    else:
        audio, source = Audio(resampled(audio, noise.rate), noise.rate), noise.samples
        added = source.take(rng.integers(len(source)) + np.arange(len(audio.samples)), mode="wrap")
        added = added / np.sqrt(max(_power(added), 1e-12))
    samples = audio.samples + added * np.sqrt(_power(audio.samples) * 10 ** (-snr / 10))
    # Scaled to fit, since clipping would add noise of its own.
    return Audio((samples / np.abs(samples).max(initial=1)).astype(np.float32), audio.rate)


def _power(samples: Floats) -> float:
    return float(np.square(samples).sum() / max(len(samples), 1))
