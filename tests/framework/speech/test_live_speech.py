"""Endpointing, echoes and a whole stream, with Silero, Piper and Whisper."""

import numpy as np
import pytest
import scipy

from dragoman.data import Audio
from dragoman.runtime.model import Model
from dragoman.speech.audio import RATE, resampled
from dragoman.speech.echo import EchoDetector
from dragoman.speech.endpointing import Endpointer, EndpointOptions
from dragoman.speech.pcm import BLOCK, as_pcm
from tests.voices import loaded_piper

pytestmark = pytest.mark.slow  # they need models

# Model-written.
VOICE = "Your train leaves from platform nine, and you will have to change in Hamburg."
PERSON = "Excuse me, where is the lift?"


def said(text, voice=0):
    pytest.importorskip("faster_whisper")
    piper = loaded_piper()
    return resampled(piper.speak(text, "en", piper.voices("en")[voice]), RATE)


def in_a_room(samples, reverberation, delay):
    """Play audio through a small, overdriven loudspeaker."""
    length = int(reverberation * RATE)
    tail = np.random.default_rng(0).normal(size=length) * np.exp(-6.9 * np.arange(length) / length)
    response = np.r_[np.zeros(int(delay * RATE)), 1, tail / np.linalg.norm(tail)]
    band = scipy.signal.butter(2, [300, 5000], "band", fs=RATE)
    return scipy.signal.lfilter(*band, scipy.signal.fftconvolve(np.tanh(2 * samples), response))


def changes(microphone, played=None):
    """Give the endpointer's changes, each with its time."""
    echo, found = EchoDetector(), []
    if played is not None:
        echo.add(0, played)
    endpointer = Endpointer(EndpointOptions(), lambda heard: echo.is_echo(heard, now))
    for now in range(BLOCK, len(microphone), BLOCK):
        if change := endpointer.step(microphone[now - BLOCK : now].astype(np.float32)):
            found.append((change, now / RATE))
    return found


@pytest.mark.parametrize(("gap", "turns"), [(0.1, 1), (1.0, 2)])
def test_only_a_long_pause_ends_a_turn(gap, turns):
    person = said(PERSON)
    microphone = np.r_[np.zeros(RATE), person, np.zeros(int(gap * RATE)), person, np.zeros(RATE)]
    assert [change for change, _ in changes(microphone)].count("end") == turns


@pytest.mark.parametrize(("reverberation", "delay"), [(0.15, 0.05), (0.3, 0.4), (0.5, 1.0)])
def test_an_echo_starts_no_turn_and_a_person_over_it_does(reverberation, delay):
    voice, person = said(VOICE), said(PERSON, 1)
    echo = np.r_[in_a_room(voice, reverberation, delay), np.zeros(2 * RATE)]
    echo *= 0.3 * person.std() / echo.std()
    assert changes(echo) and not changes(echo, voice)
    echo[3 * RATE :][: len(person)] += person
    change, at = changes(echo, voice)[0]
    assert change == "start" and 3 < at < 3.8


def test_a_turn_of_two_sentences_is_heard_whole():
    recognizer = {"name": "whisper", "model": "openai/whisper-tiny"}
    session = Model(["en", "de"], {"dialog_lm": {"recognizer": recognizer}}).session()
    pcm = as_pcm(Audio(said(f"{VOICE} {PERSON}"), RATE), 48_000)
    events = session.stream((pcm[n : n + 1920] for n in range(0, len(pcm), 1920)), 48_000)
    [turn] = [event for event in events if event.type == "transcript"]
    assert turn.lang == "en" and "platform" in turn.text and "where is the" in turn.text.lower()
