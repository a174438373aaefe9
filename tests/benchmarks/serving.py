"""A real server: 50 text sessions at once, turns beside a long one, and audio in to audio out."""

import argparse
import json
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count
from statistics import median
from types import SimpleNamespace

import httpx
import numpy as np

from dragoman.cli.model_options import add_model, open_model
from dragoman.corpus.dialogs import DEMO
from dragoman.data import Audio
from dragoman.runtime.turn.pipeline import say
from dragoman.speech.audio import as_wav, read_audio
from dragoman.watch import warm
from tests.benchmarks.measure import best_times, row, target
from tests.framework.server.hosting import converse, hosted, new_session
from tests.hearing import transcribe

SESSIONS, TURNS, SECONDS, REPEATS = 50, 4, 5, 5
# Model-written. Silence makes it up to five seconds.
UTTERANCE = "I would like to book a quiet table by the window for four people on Friday, at seven."
SHORT = "Please bring your hat."
SENTENCE = "The gardener planted {} young trees along the northern wall of the old castle."
LETTER_SENTENCES, HEAD_START = 12, 0.3


def timed(function):
    start = time.perf_counter()
    return function(), time.perf_counter() - start


def text_sessions(http, model):
    """The clients are threads of the server's process, so their time counts too."""
    lines = (DEMO / "dialogs.jsonl").read_text(encoding="utf-8").splitlines()
    turns = [turn for line in lines for turn in json.loads(line)["turns"]]
    turns = [turn for turn in turns if turn["lang"] in model.lms.adapters]
    dialogs = [turns[TURNS * i : TURNS * (i + 1)] for i in range(SESSIONS)]
    alone, serial = timed(lambda: [converse(http, dialog) for dialog in dialogs])
    with ThreadPoolExecutor(SESSIONS) as pool:
        together, seconds = timed(lambda: list(pool.map(lambda d: converse(http, d), dialogs)))
    name = f"{SESSIONS} sessions at once, {sum(map(len, alone))} calls"
    row(name, seconds, "one at a time", serial)
    differing = sum(a != b for a, b in zip(alone, together, strict=True))
    target("sessions whose replies differ from theirs alone", differing, 0)


def beside_a_letter(http, model):
    """Time short turns alone and while another session's letter is translated; then a hang-up."""
    stored = model.memory.entries[model.lang] if model.memory else {}
    known = next((text for text, other in stored.items() if other and len(text) > 20), SHORT)
    short, numbers = {"a stored turn": known, "a turn for MT": SHORT}, count(2)

    def translate(path, text, **options):
        return timed(lambda: http.post(f"{path}/translate", json={"text": text}, **options))[1]

    def letter():  # each is new, so that nothing of it is cached
        return " ".join(SENTENCE.format(next(numbers)) for _ in range(LETTER_SENTENCES))

    path, other = new_session(http), new_session(http)
    row("a letter, alone", translate(other, letter()))
    for name, text in short.items():
        alone, beside = [translate(path, text) for _ in range(REPEATS + 1)][1:], []
        for _ in range(REPEATS):
            with ThreadPoolExecutor(1) as pool:
                slow = pool.submit(translate, other, letter())
                time.sleep(HEAD_START)
                beside.append(translate(path, text))
                assert not slow.done(), "The letter was finished first, so the turn waited for it."
        row(f"{name}, beside a letter (median)", median(beside), "alone", median(alone))
    with suppress(httpx.ReadTimeout):
        translate(other, letter(), timeout=HEAD_START)
    row("a stored turn, after hanging up on a letter", translate(other, known))


def audio_to_audio(http, model):
    session, source, into = model.session(), model.lang, model.other(model.lang)
    said, problem = say(session, UTTERANCE, source)
    if problem:
        raise SystemExit(problem)
    if problem := say(session, UTTERANCE, into)[1]:
        print(f"A voice for '{source}' reads the translation. {problem}")
        voices = model.engines.of("synthesizer")
        voice = voices[0]
        voices[:] = [SimpleNamespace(speak=lambda text, lang: voice.speak(text, source))]
    padding = max(SECONDS * said.rate - len(said.samples), 0)
    audio = Audio(np.pad(said.samples, (0, padding)), said.rate)
    # Each recording has its own volume, since Whisper keeps its work on the latest one.
    wavs = (as_wav(Audio(audio.samples * 0.99**n, audio.rate)) for n in count())
    wav, path = next(wavs), new_session(http)

    def interpret():
        return http.post(f"{path}/interpret", content=next(wavs)).raise_for_status().json()

    reply, first = timed(interpret)
    transcript, translation = reply["transcript"], reply["translation"]
    if not reply["speech"]:
        raise SystemExit(f"Nothing was spoken. Try --set translator=neural. The reply: {reply}")
    print(f"{len(said.samples) / said.rate:.1f} s of synthetic speech: {transcript}")
    print(f"By {translation['route']}: {translation['text']}")
    row("the first request, which loads the recogniser", first)
    stages = {
        "read the audio": lambda: read_audio(wav),
        "recognise": lambda: transcribe(session, read_audio(next(wavs)), source),
        "translate": lambda: session.translate(transcript),
        "speak": lambda: say(session, translation["text"], into),
    }
    *times, whole = best_times([*stages.values(), interpret], REPEATS)
    for name, seconds in zip(stages, times, strict=True):
        row(f"  {name}", seconds)
    name = f"{len(audio.samples) / audio.rate:.1f} s from audio in to audio out, best of {REPEATS}"
    row(name, whole, "its stages", sum(times))
    target("seconds", whole, 2.5)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    add_model(parser)
    model = open_model(parser.parse_args())
    warm(model)
    with hosted(model) as http:
        text_sessions(http, model)
        beside_a_letter(http, model)
        audio_to_audio(http, model)
