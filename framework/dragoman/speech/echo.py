"""Tells our own voice, as it comes back through the microphone, from a person's."""

from __future__ import annotations

from collections import deque

import numpy as np
import scipy

from dragoman.arrays import Floats
from dragoman.speech.audio import RATE

MAX_DELAY = 3 * RATE // 2  # samples, from sending the voice to hearing it
_BAND = 200, 3800  # Hz, which any loudspeaker and microphone carry
_MIN_PEAK = 5.0  # standard deviations of the cross-correlation
_DOUBLE_TALK = 2.5  # times the echo's level, in both ways
_MIN_WINDOWS = 8  # of echo, before that level counts as known
_LATEST = RATE // 5  # the samples in which a person may have joined in


class EchoDetector:
    """Keeps what was sent to the loudspeaker. Times count the microphone's samples at 16 kHz.

    An echo shows as a peak in the cross-correlation with the phase transform (Knapp and Carter,
    1976). A person who talks over it makes it louder than the echo has been, as in Geigel's test.
    """

    def __init__(self) -> None:
        self._played: list[tuple[int, Floats]] = []  # each with its start
        # The echo's power in its latest windows, as it is and relative to what was played.
        self._levels: deque[tuple[float, float]] = deque(maxlen=100)

    def add(self, start: int, samples: Floats) -> None:
        self._played.append((start, samples))

    def cut(self, now: int) -> None:
        """Note that the loudspeaker is told to stop. It may take a moment."""
        end = now + _LATEST
        self._played = [(at, samples[: end - at]) for at, samples in self._played if at < end]

    def forget_before(self, now: int) -> None:
        oldest = now - 2 * MAX_DELAY
        self._played = [(at, samples) for at, samples in self._played if at + len(samples) > oldest]

    def is_echo(self, heard: Floats, now: int) -> bool:
        """Tell whether the audio that ends now is the loudspeaker's alone."""
        played = self._between(now - len(heard) - MAX_DELAY, now)
        offset, peak = _strongest_echo(heard, played) if played.any() else (0, 0.0)
        if peak < _MIN_PEAK:
            return False
        source = played[: offset + len(heard)][-2 * _LATEST :]  # with what still reverberates
        power = float(np.var(heard[-_LATEST:]))
        source_power = float(np.max([np.var(source[:_LATEST]), np.var(source[-_LATEST:]), 1e-6]))
        level = power, power / source_power
        is_known = len(self._levels) >= _MIN_WINDOWS
        if is_known and all(level > _DOUBLE_TALK * np.percentile(self._levels, 90, axis=0)):
            return False
        self._levels.append(level)
        return True

    def forget_level(self) -> None:
        """Learn the echo's level anew, as when the loudspeaker has been turned up."""
        self._levels.clear()

    def _between(self, start: int, end: int) -> Floats:
        played = np.zeros(end - start, np.float32)
        for at, samples in self._played:
            part = samples[max(start - at, 0) : max(end - at, 0)]
            played[max(at - start, 0) :][: len(part)] += part
        return played


def _strongest_echo(heard: Floats, played: Floats) -> tuple[int, float]:
    """Find where in `played` an echo in `heard` starts, and its peak in standard deviations."""
    size = scipy.fft.next_fast_len(len(played) + len(heard), real=True)
    tapered = heard * scipy.signal.windows.tukey(len(heard), 0.05)
    cross = scipy.fft.rfft(played, size) * scipy.fft.rfft(tapered, size).conj()
    hertz = scipy.fft.rfftfreq(size, 1 / RATE)
    phases = cross / (np.abs(cross) + 1e-12) * ((hertz > _BAND[0]) & (hertz < _BAND[1]))
    strength = np.abs(scipy.fft.irfft(phases, size))
    offset = int(strength[: len(played) - len(heard) + 1].argmax())
    nearby = np.take(strength, range(offset - RATE // 20, offset + RATE // 20), mode="wrap")
    # For noise, the median of |x| is 0.675 standard deviations.
    return offset, float(0.675 * strength[offset] / (np.median(nearby) + 1e-12))
