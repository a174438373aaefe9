"""What Whisper is given of a sound."""

from __future__ import annotations

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from dragoman.arrays import Floats

RATE = 16_000
_WINDOW, _HOP, _FRAMES = 400, 160, 3000
_HERTZ = np.fft.rfftfreq(_WINDOW, 1 / RATE)
_BANDS = [(200, 1000), (1000, 2400), (2400, 5000)]  # in hertz
_SYLLABLE = 12  # frames
_LEAST_RISE = 4.5  # dB


def log_mel(samples: Floats, bins: int) -> Floats:
    """Up to 30 s at 16 kHz, padded to 30 s: [bins, 3000]. Radford et al. (2023), section 2.2.

    (max(L, max L − 8) + 4) / 4, where L = log10 of the power in each mel filter.
    """
    padded = np.pad(samples, (0, max(_FRAMES * _HOP - len(samples), 0)))
    power = _power(np.pad(padded, _WINDOW // 2, "reflect"))[:_FRAMES]
    levels = np.log10(np.maximum(_filters(bins) @ power.T, 1e-10))
    return ((np.maximum(levels, levels.max() - 8) + 4) / 4).astype(np.float32)


def is_steady(samples: Floats) -> bool:
    """Whether no band ever rises, for a syllable's length, above its usual level, as speech does.

    Whisper's own no-speech probability misses long hiss and hum, and it then makes words up.
    """
    if len(samples) < _WINDOW + 2 * _SYLLABLE * _HOP:
        return False  # too short to tell
    power = _power(samples)
    bands = np.array([power[:, (low <= _HERTZ) & (high > _HERTZ)].sum(1) for low, high in _BANDS])
    # The floor keeps a pure tone's faint leakage into other bands from counting.
    smooth = sliding_window_view(bands, _SYLLABLE, axis=1).mean(2) + 1e-4 * power.sum(1).mean()
    usual = np.quantile(smooth, 0.25, axis=1)
    return bool(np.all(smooth.max(1) <= usual * 10 ** (_LEAST_RISE / 10)))


def _power(samples: Floats) -> Floats:
    """|STFT|², under a periodic Hann window: [frames, 201]."""
    frames = sliding_window_view(samples, _WINDOW)[::_HOP]
    return np.abs(np.fft.rfft(frames * np.hanning(_WINDOW + 1)[:-1])) ** 2


def _filters(bins: int) -> Floats:
    """Triangles of unit area on Slaney's scale, which is logarithmic from 1 kHz: [bins, 201]."""
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(_HERTZ[-1] / 1000) / step, bins + 2)
    edges = np.where(mels < 15, mels * 200 / 3, 1000 * np.exp(step * (mels - 15)))
    corners = sliding_window_view(edges, 3)
    return np.array([np.interp(_HERTZ, at, [0, 2 / (at[2] - at[0]), 0]) for at in corners])
