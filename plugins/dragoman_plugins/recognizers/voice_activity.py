"""Voice activity detection: speech against stationary noise, and pauses. Samples are at 16 kHz."""

from __future__ import annotations

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from dragoman.arrays import Floats
from dragoman_plugins.recognizers.whisper_features import HERTZ, HOP, WINDOW, power_spectra

_BANDS = [(200, 1000), (1000, 2400), (2400, 5000)]  # in hertz
_SYLLABLE = 12  # frames
_PAUSE = 25  # frames; longer than the closure of a stop consonant
_MIN_RISE = 4.5  # dB


def is_stationary(samples: Floats) -> bool:
    """Tell whether no band rises above its usual level for a syllable's length, as in speech.

    Recognisers hallucinate on hiss and hum, and Whisper's no-speech probability misses them.
    """
    if len(samples) < WINDOW + 2 * _SYLLABLE * HOP:
        return False  # too short to tell
    power = power_spectra(samples)
    bands = np.array([power[:, (low <= HERTZ) & (high > HERTZ)].sum(1) for low, high in _BANDS])
    # The floor keeps a pure tone's faint leakage into other bands from counting.
    smooth = sliding_window_view(bands, _SYLLABLE, axis=1).mean(2) + 1e-4 * power.sum(1).mean()
    usual = np.quantile(smooth, 0.25, axis=1)
    return bool(np.all(smooth.max(1) <= usual * 10 ** (_MIN_RISE / 10)))


def split_at_pause(samples: Floats) -> list[Floats]:
    """Cut a second or more of audio in two, at the quietest place in its middle half."""
    levels = sliding_window_view(power_spectra(samples).sum(1), _PAUSE).sum(1)
    margin = len(levels) // 4
    frame = margin + int(levels[margin:-margin].argmin()) + _PAUSE // 2
    return np.split(samples, [frame * HOP + WINDOW // 2])
