"""A live conversation over the WebSocket, beside a plain cascade of the same models.

The speech is real: Asterisk's English prompts, Kerstin's German, and coffee orders. The cascade has
Silero with the same pause, faster-whisper, CTranslate2 and Piper. It is told each turn's language,
checks nothing, and also starts with its first sentence. Confirmations are given at once.
"""

import argparse
import gc
import gzip
import json
import random
import re
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import median
from threading import Event, Thread

import numpy as np
import psutil
from faster_whisper import WhisperModel
from websockets.sync.client import connect

import dragoman
from dragoman import hub
from dragoman.data import Audio
from dragoman.evaluation.measures import word_error_rate
from dragoman.languages import sentences
from dragoman.registry import build
from dragoman.speech.audio import RATE, read_audio
from dragoman.speech.endpointing import Endpointer, EndpointOptions
from dragoman.speech.pcm import BLOCK, as_pcm
from tests.benchmarks.measure import row
from tests.benchmarks.recordings import ASTERISK, TRANSCRIPTS
from tests.framework.server.hosting import hosted, new_session

FRAME = 320  # samples, which is 20 ms
PARTS = "wait", "long", "together", "turns", "hour"


@dataclass
class Said:
    samples: np.ndarray  # which end where the speech does
    lang: str
    text: str = ""

    @property
    def seconds(self):
        return len(self.samples) / RATE


def quiet(seconds):
    return np.random.default_rng(0).normal(0, 1e-4, int(seconds * RATE)).astype(np.float32)


def trimmed(samples):
    """Cut off what is 30 dB below the loudest frame, at both ends."""
    levels = samples[: len(samples) // FRAME * FRAME].reshape(-1, FRAME).std(axis=1)
    loud = np.flatnonzero(levels > levels.max() / 32)
    return samples[loud[0] * FRAME : (loud[-1] + 1) * FRAME]


def read_gsm(path):
    import av

    with av.open(str(path), format="gsm") as file:
        resampler = av.AudioResampler("flt", "mono", RATE)
        chunks = (c for frame in [*file.decode(audio=0), None] for c in resampler.resample(frame))
        return np.concatenate([chunk.to_ndarray()[0] for chunk in chunks])


def prompts(seed):
    """Give the prompts that are one whole sentence of 2 to 4.5 seconds, shuffled."""
    lines = re.findall(r"^([\w-]+): (.*)", gzip.decompress(TRANSCRIPTS.read_bytes()).decode(), re.M)
    texts = {text.strip(): name for name, text in lines}
    whole = {t: n for t, n in texts.items() if re.fullmatch(r"[A-Z][A-Za-z ,']{25,}[a-z][.?]", t)}
    files = {
        text: file for text, name in whole.items() if (file := ASTERISK / f"{name}.gsm").exists()
    }
    said = [Said(trimmed(read_gsm(file)), "en", text) for text, file in files.items()]
    random.Random(seed).shuffle(said)
    return [each for each in said if 2 <= each.seconds <= 4.5]


def recordings(listing, lang, seed):
    rows = [json.loads(line) for line in listing.read_text(encoding="utf-8").splitlines()]
    random.Random(seed).shuffle(rows)
    audio = (read_audio(listing.parent / each["audio"]).samples for each in rows)
    return [Said(trimmed(a), lang, r.get("text", "")) for a, r in zip(audio, rows, strict=True)]


def long_turns(short, count):
    """Join sentences, with 0.3 s between them, into turns of about 15 seconds."""
    rest = iter(short)
    for _ in range(count):
        parts = []
        while sum(each.seconds + 0.3 for each in parts) < 14:
            parts.append(next(rest))
        samples = np.concatenate([x for each in parts for x in (quiet(0.3), each.samples)])
        yield Said(samples, "en", " ".join(each.text for each in parts))


def ends(samples):
    """Give the samples at which the endpointer ends turns."""
    endpointer = Endpointer(EndpointOptions(), lambda heard: False)
    audio = np.concatenate([quiet(0.5), samples, quiet(2)])
    starts = range(0, len(audio) - BLOCK, BLOCK)
    return [n + BLOCK - RATE // 2 for n in starts if endpointer.step(audio[n : n + BLOCK]) == "end"]


class Cascade:
    def __init__(self, model):
        self.model = model

    @cache  # noqa: B019
    def whisper(self, lang):
        folder = hub.converted(self.model.engines.of("recognizer")[0].model_for(lang), "speech")
        return WhisperModel(str(folder), device="cpu", compute_type="auto")

    def __call__(self, said):
        """Give the seconds from the end of speech to the first sound, and the transcript."""
        engines, target, end = self.model.engines, self.model.other(said.lang), ends(said.samples)
        whisper, start = self.whisper(said.lang), time.perf_counter()
        audio = np.concatenate([quiet(0.3), said.samples, quiet(0.2)])
        segments, _ = whisper.transcribe(audio, said.lang, without_timestamps=True)
        text = "".join(segment.text for segment in segments).strip()
        [found] = engines.of("translator")[0].nbest([text], said.lang, target, 1)
        for sentence in sentences(found[0].text if found else text, target)[:1]:
            engines.of("synthesizer")[0].speak(re.sub(r"[^\w ,.?]", " ", sentence), target)
        return (end[-1] - len(said.samples)) / RATE + time.perf_counter() - start, text


def streamed(http, said):
    """Speak a turn at its own pace. Give the wait (None if withheld) and the transcript."""
    url = f"ws://127.0.0.1:{http.base_url.port}{new_session(http)}/stream"
    pcm = as_pcm(Audio(np.concatenate([quiet(0.5), said.samples, quiet(20)]), RATE), RATE)
    done, heard = Event(), []

    def microphone():
        for at in range(0, len(pcm), 2 * FRAME):
            if done.wait(max(start + (at / 2 + FRAME) / RATE - time.perf_counter(), 0)):
                return
            client.send(pcm[at : at + 2 * FRAME])

    with connect(url, proxy=None, max_queue=None) as client:
        client.recv()
        start = time.perf_counter()
        (talking := Thread(target=microphone)).start()
        try:
            while True:
                frame = client.recv(60)
                wait = time.perf_counter() - (start + 0.5 + said.seconds)
                if isinstance(frame, bytes):
                    if wait > 0:
                        return wait, " ".join(heard)
                elif (frame := json.loads(frame))["type"] == "transcript":
                    heard.append(frame["text"])
                elif frame["type"] == "translation" and frame["waits"]:
                    client.send(json.dumps({"type": "confirm", "turn": frame["turn"]}))
                elif frame["type"] == "translation" and not frame["text"] and wait > 0:
                    return None, " ".join(heard)
        finally:
            done.set()
            talking.join()


def median_wait(results):
    return 1000 * median(wait for wait, _ in results if wait is not None)


def compare(name, turns, http, cascade):
    """Print both systems' waits and WER, and give our median wait."""
    ours, theirs = zip(*((streamed(http, said), cascade(said)) for said in turns), strict=True)
    spoken = [n for n, (wait, _) in enumerate(ours) if wait is not None]
    seconds = median(said.seconds for said in turns)
    print(
        f"{name}: {len(turns)} turns of about {seconds:.1f} s, of which {len(spoken)} were spoken"
    )
    row(
        "  to the first sound",
        median_wait(ours),
        "cascade",
        median_wait(theirs[n] for n in spoken),
        "ms",
    )
    tokenizer = build("tokenizer", {"name": "spoken", "lang": turns[0].lang})
    wer = word_error_rate([said.text for said in turns], tokenizer)
    rates = [100 * wer.overall([text for _, text in each]) for each in (ours, theirs)]
    print(f"  WER {rates[0]:.1f}%, and the cascade's {rates[1]:.1f}%")
    return median_wait(ours)


def together(http, english, german):
    """Two conversations at once, each with the languages in turn and no time for listening."""
    turns = [said for pair in zip(english, german, strict=False) for said in pair]
    halves = turns[: len(turns) // 2], turns[: len(turns) // 2 - 1 : -1]
    with ThreadPoolExecutor(2) as pool:
        results = pool.map(lambda half: [streamed(http, said) for said in half], halves)
    waits = [wait for half in results for wait, _ in half if wait is not None]
    print(
        f"two at once: the median wait is {median(waits):.2f} s, and the longest {max(waits):.2f} s"
    )


def find_turns(model, corpora, count):
    for name, turns in corpora.items():
        cut = sum(len(ends(said.samples)) > 1 for said in turns)
        long_enough, right = [said for said in turns if said.seconds >= 2][:count], 0
        for said in long_enough:
            pcm = as_pcm(Audio(np.concatenate([quiet(0.5), said.samples, quiet(1)]), RATE), RATE)
            session = model.using(["pipeline.stages=[recognize,rescore]"]).session()
            session.model.engines.built = model.engines.built
            right += {e.lang for e in session.stream([pcm]) if e.type == "transcript"} == {
                said.lang
            }
        print(f"{name}: {cut} of {len(turns)} cut in two; {right} of {len(long_enough)} languages")


def hour(model, turns):
    """Stream an hour as fast as it is taken, with a turn every 30 seconds."""
    sizes = []

    def microphone():
        for number in range(120):
            said = turns[number % len(turns)]
            yield as_pcm(
                Audio(np.concatenate([said.samples, quiet(30 - said.seconds)]), RATE), RATE
            )
            if number % 20 == 19:
                gc.collect()
                sizes.append(round(psutil.Process().memory_info().rss / 1e6))

    events = model.session().stream(microphone(), confirm_weak=False)
    count = sum(event.type == "translation" for event in events)
    print(f"an hour, with {count} turns: MB at every ten minutes {sizes}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, help="the folder that holds the public corpora")
    parser.add_argument("model", help="an English and German interpreter")
    parser.add_argument("--set", action="append", default=[], help="as for `dragoman serve`")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--turns", type=int, default=20, help="English ones; half as many German")
    parser.add_argument("--seed", type=int, default=0, help="that draws the turns")
    given = parser.parse_args()
    model, count = dragoman.load(given.model).using(given.set), given.turns
    english = prompts(given.seed)
    german = recordings(given.root / "kerstin/sentences.jsonl", "de", given.seed)
    with hosted(model) as http:
        cascade = Cascade(model)
        for said in english[-1], german[-1]:  # which loads the models
            streamed(http, said), cascade(said)
        if "wait" in given.parts:
            short = compare("English", english[:count], http, cascade)
            compare("German", german[: count // 2], http, cascade)
        if "long" in given.parts:
            long = compare("English, long", [*long_turns(english[::-1], count // 3)], http, cascade)
            if "wait" in given.parts:
                row("  to the first sound", long, "short turns", short, "ms")
        if "together" in given.parts:
            together(http, english[: count // 2], german)
    if "turns" in given.parts:
        orders = recordings(given.root / "coffee/orders.jsonl", "en", given.seed)
        find_turns(model, {"prompts": english, "German": german, "orders": orders}, 2 * count)
    if "hour" in given.parts:
        hour(
            model,
            [each for pair in zip(english, english[::-1], german, strict=False) for each in pair],
        )
