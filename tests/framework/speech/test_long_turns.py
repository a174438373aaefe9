"""Turns of over 30 seconds, through the real voice detector and recognisers."""

from contextlib import suppress
from itertools import cycle

import jiwer
import numpy as np
import pytest

from dragoman.data import Audio, Hypothesis
from dragoman.errors import UnrecognisedSpeech
from dragoman.registry import build
from dragoman.speech.audio import RATE, resampled
from dragoman.speech.listening import listen_to
from dragoman.speech.noise import babble
from dragoman.speech.segmentation import joined, split_at_pauses
from tests.hearing import candidates
from tests.needs import skip_if_missing
from tests.voices import loaded_piper

pytestmark = pytest.mark.slow  # they need models

pytest.importorskip("faster_whisper")

SENTENCES = [
    "Take two tablets every morning, with a glass of water.",
    "Please do not drink alcohol while you take this medicine.",
    "Come back in three weeks, and bring the letter from your doctor.",
    "The waiting room is on the second floor, next to the stairs.",
    "If the pain gets worse during the night, call us at once.",
    "You should rest for a few days, and stay at home from work.",
    "We will send the results to your own doctor by the end of the week.",
]


@pytest.fixture(scope="module")
def turn():
    """The sentences with short pauses, and one of twelve seconds in hiss."""
    rng, parts = np.random.default_rng(0), []
    for number, text in enumerate(SENTENCES):
        pause = 0.003 * rng.standard_normal(12 * RATE if number == 5 else RATE // 3)
        parts += [resampled(loaded_piper().speak(text, "en"), RATE), pause.astype("f4")]
    audio = Audio(np.concatenate(parts), RATE)
    assert len(audio.samples) > 35 * RATE
    return audio


@pytest.mark.parametrize(
    "config", [{"name": "ctc"}, {"name": "whisper", "model": "openai/whisper-tiny"}], ids=str
)
def test_every_sentence_is_transcribed(turn, config):
    recognizer, words = build("recognizer", config), build("tokenizer", {"name": "spoken"})
    with skip_if_missing():
        heard = listen_to(recognizer, turn, "en")
    best = candidates(recognizer, heard, None)[0].text
    assert jiwer.wer(" ".join(words(" ".join(SENTENCES))), " ".join(words(best))) < 0.07


@pytest.mark.parametrize("name", ["ctc", "whisper"])
def test_a_crowd_with_nobody_in_front_gives_no_words(name):
    piper, recognizer = loaded_piper(), build("recognizer", {"name": name})
    heard = []
    # Whisper takes it for speech that it cannot understand.
    with skip_if_missing(), suppress(UnrecognisedSpeech):
        voices = cycle(piper.voices("en"))
        crowd = babble(piper.speak(text, "en", next(voices)) for text in SENTENCES * 2)
        heard = listen_to(recognizer, Audio(crowd.samples[: 4 * RATE] / 100, RATE), "en")
    assert candidates(recognizer, heard, None) == []


def test_cuts_fall_in_pauses(turn):
    pieces = split_at_pauses(turn, 8)
    assert len(pieces) > 3 and max(len(piece.samples) for _, piece in pieces) <= 8 * RATE
    energy = sum(np.square(piece.samples).sum() for _, piece in pieces)
    assert energy == pytest.approx(np.square(turn.samples).sum(), rel=0.01)
    assert all(piece.samples[-400:].std() < 0.02 for _, piece in pieces)


class Short:
    """Fails on over 30 seconds, and hears nothing in the piece that it is deaf to."""

    def __init__(self, deaf=None):
        self.deaf, self.calls = deaf, 0

    def listen(self, audio, lang):
        assert len(audio.samples) <= 30 * audio.rate
        self.calls += 1
        return [] if self.calls == self.deaf else [Hypothesis(f"piece{self.calls}", -1.0)]


def test_another_recogniser_gets_pieces_and_none_is_dropped_unannounced(turn):
    [found] = listen_to(short := Short(), turn, "en")
    assert found.text.split() == [f"piece{n + 1}" for n in range(short.calls)] and short.calls > 1
    with pytest.raises(UnrecognisedSpeech, match=r"from \d+ to \d+ seconds"):
        listen_to(Short(deaf=2), turn, "en")


def test_minutes_of_noise_give_no_words():
    hiss = 0.05 * np.random.default_rng(0).standard_normal(120 * RATE).astype("f4")
    assert listen_to(Short(), Audio(hiss, RATE), "en") == []


def test_joined_lists_vary_one_piece_at_a_time():
    lists = [
        [Hypothesis("a", -1), Hypothesis("b", -4)],
        [],
        [Hypothesis("c", -1), Hypothesis("d", -2)],
    ]
    assert joined(lists) == [Hypothesis("a c", -2), Hypothesis("a d", -3), Hypothesis("b c", -5)]


def test_whisper_keeps_sentences_that_are_said_again():
    said = resampled(loaded_piper().speak(" ".join(SENTENCES[:2]), "en"), RATE)
    audio = Audio(np.tile(np.pad(said, (0, RATE // 2)), 4), RATE)
    with skip_if_missing():
        [best, *_] = build("recognizer", {"name": "whisper"}).listen(audio, "en")
    assert best.text.count("alcohol") == 4
