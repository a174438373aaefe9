"""Tells our own voice, as it comes back through the microphone, from a person's."""

from __future__ import annotations

from collections import deque
from statistics import median

import numpy as np
import scipy

from dragoman.arrays import Floats
from dragoman.speech.audio import RATE

MAX_DELAY = 3 * RATE // 2  # samples, from sending the voice to hearing it
_BAND = 200, 3800  # Hz, which any loudspeaker and microphone carry
_MIN_PEAK = 9.0  # standard deviations of the cross-correlation
_DOUBLE_TALK = 3.0  # times the echo's usual power
_LATEST = RATE // 5  # the samples in which a person may have joined in
_REVERBERATION = RATE // 5  # samples


class EchoDetector:
    """Keeps what was sent to the loudspeaker. Times count the microphone's samples at 16 kHz.

    An echo shows as a peak in the cross-correlation with the phase transform (Knapp and Carter,
    1976). A person who talks over it makes it louder than the echo has been, as in Geigel's test.
    """

    def __init__(self) -> None:
        self._played: list[tuple[int, Floats]] = []  # each with its start
        self._gains: deque[float] = deque(maxlen=25)  # of the echo's power, lately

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
        if not played.any() or (offset := _offset(heard, played)) is None:
            return False
        source = played[: offset + len(heard)][-_LATEST - _REVERBERATION :]
        loudest = max(np.mean(source[:_LATEST] ** 2), np.mean(source[-_LATEST:] ** 2))
        gain = float(np.var(heard[-_LATEST:]) / (loudest + 1e-6))
        if self._gains and gain > _DOUBLE_TALK * max(median(self._gains), self._gains[-1]):
            return False
        self._gains.append(gain)
        return True

    def _between(self, start: int, end: int) -> Floats:
        played = np.zeros(end - start, np.float32)
        for at, samples in self._played:
            part = samples[max(start - at, 0) : max(end - at, 0)]
            played[max(at - start, 0) :][: len(part)] += part
        return played


def _offset(heard: Floats, played: Floats) -> int | None:
    """Find where in `played` the echo in `heard` starts; None if there is no echo."""
    size = scipy.fft.next_fast_len(len(played) + len(heard), real=True)
    tapered = heard * scipy.signal.windows.tukey(len(heard), 0.05)
    cross = scipy.fft.rfft(played, size) * scipy.fft.rfft(tapered, size).conj()
    hertz = scipy.fft.rfftfreq(size, 1 / RATE)
    phases = cross / (np.abs(cross) + 1e-12) * ((hertz > _BAND[0]) & (hertz < _BAND[1]))
    strength = np.abs(scipy.fft.irfft(phases, size))
    offset = int(strength[: len(played) - len(heard) + 1].argmax())
    nearby = np.take(strength, range(offset - RATE // 20, offset + RATE // 20), mode="wrap")
    # For noise, the median of |x| is 0.675 standard deviations.
    return offset if strength[offset] > _MIN_PEAK * np.median(nearby) / 0.675 else None
