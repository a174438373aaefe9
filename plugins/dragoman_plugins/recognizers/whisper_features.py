"""Whisper's log-mel features."""

from __future__ import annotations

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from dragoman.arrays import Floats
from dragoman.speech.audio import RATE

WINDOW, HOP, _FRAMES = 400, 160, 3000
HERTZ = np.fft.rfftfreq(WINDOW, 1 / RATE)


def log_mel(samples: Floats, bins: int) -> Floats:
    """Compute the features [bins, 3000] of up to 30 s at 16 kHz, padded to 30 s.

    They are (max(L, max L − 8) + 4) / 4, where L = log10 of the power in each mel filter.
    Radford et al. (2023), section 2.2.
    """
    padded = np.pad(samples, (0, max(_FRAMES * HOP - len(samples), 0)))
    power = power_spectra(np.pad(padded, WINDOW // 2, "reflect"))[:_FRAMES]
    levels = np.log10(np.maximum(_mel_filters(bins) @ power.T, 1e-10))
    return ((np.maximum(levels, levels.max() - 8) + 4) / 4).astype(np.float32)


def power_spectra(samples: Floats) -> Floats:
    """Compute |STFT|², under a periodic Hann window: [frames, 201]."""
    frames = sliding_window_view(samples, WINDOW)[::HOP]
    return np.abs(np.fft.rfft(frames * np.hanning(WINDOW + 1)[:-1])) ** 2


def _mel_filters(bins: int) -> Floats:
    """Return triangles of unit area on Slaney's scale, logarithmic from 1 kHz: [bins, 201]."""
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(HERTZ[-1] / 1000) / step, bins + 2)
    edges = np.where(mels < 15, mels * 200 / 3, 1000 * np.exp(step * (mels - 15)))
    corners = sliding_window_view(edges, 3)
    return np.array([np.interp(HERTZ, at, [0, 2 / (at[2] - at[0]), 0]) for at in corners])
