"""Beam search with the adapted LM beside pyctcdecode with a static KenLM, on BConTrasT's English.

The turns are synthesised. Each side's weights are tuned on dev dialogs, in another voice. The peer
has its default beam and pruning, and both have one thread.
"""

import argparse
import inspect
import json
import subprocess
import tempfile
import time
from itertools import product
from pathlib import Path
from unittest.mock import patch

import numpy as np
from threadpoolctl import threadpool_limits

import dragoman
from dragoman.arpa.write import write_arpa
from dragoman.evaluation.measures import word_error_rate
from dragoman.evaluation.memoised import EnginePool
from dragoman.evaluation.recordings import Recordings
from dragoman.evaluation.replay import Inputs, Replay
from dragoman.evaluation.tuning.search import hearing, tune_search
from dragoman.registry import build
from dragoman.runtime import export
from dragoman.runtime.engines import Engines
from dragoman_plugins.recognizers.ctc import Ctc
from dragoman_plugins.recognizers.ctc_labels import Labels
from tests.benchmarks.measure import row

PEER_WEIGHTS = [
    {"alpha": alpha, "beta": beta, "unk_score_offset": unknown}
    for alpha, beta, unknown in product([0.5, 0.9, 1.4], [0.0, 2.0], [-10.0, -3.0])
]
OUR_SEARCHES = {"default": {}, "quick": {"beam": 16, "margin": 15.0, "stretch": 1000}}


def serve():
    """Runs in the peer's own Python, and answers each line with transcripts and CPU seconds."""
    import json
    import sys
    import time

    import numpy as np
    from pyctcdecode import build_ctcdecoder

    decoder = build_ctcdecoder(json.loads(sys.argv[1]), sys.argv[2])
    for line in sys.stdin:
        path, weights = json.loads(line)
        heard = [scores.astype(np.float32) for scores in np.load(path).values()]
        decoder.reset_params(**weights)
        start = time.process_time()
        texts = [decoder.decode(scores) if len(scores) else "" for scores in heard]
        print(json.dumps([texts, time.process_time() - start]), flush=True)


class Part:
    def __init__(self, model, dialogs, tuning, path):
        tokenizer, piper = model.lms.lexicon.tokenizer, build("synthesizer", {"name": "piper"})
        voices = piper.voices("en")[-1:] if tuning else piper.voices("en")[:-1]
        recordings = Recordings([], piper, voices, tokenizer)
        self.inputs = Inputs(dialogs, ["en"], "audio", recordings=recordings)
        played = self.inputs.turns["en"]
        self.model, self.path, self.turns = model, path, len(played)
        self.measure = word_error_rate([each.turn.text for each in played], tokenizer)
        [recognizer] = self.searching().engines.of("recognizer")
        audio = (recordings.audio(each.turn, each.dialog, n) for n, each in enumerate(played))
        np.savez(path, *(recognizer.listen(each, "en") for each in audio))

    def searching(self, **options):
        """Give the model with this search. The acoustic model's output is cached."""
        settings = [f"recognizer.{key}={value}" for key, value in options.items()]
        model = self.model.using(["recognizer=ctc", *settings])
        model.engines = Engines(model.configs, model.fitted, wrap=EnginePool().memoised)
        return model

    def replay(self, model):
        return Replay.of(self.inputs, model.engines, "translating", "restore_text")

    def wer(self, texts):
        return self.measure.overall(texts)

    def ours(self, settings, options):
        """Give the transcripts, and the CPU seconds of the searches."""
        model, seconds, decode = self.searching(**options), [], Ctc.decode

        def timed(recognizer, logits, fusion):
            start = time.process_time()
            found = decode(recognizer, logits, fusion)
            seconds.append(time.process_time() - start)
            return found

        with patch.object(Ctc, "decode", timed):
            played = self.replay(model).play(hearing(model, self.inputs, settings), "Testing")
        return played["en"].transcripts, sum(seconds)

    def theirs(self, peer, weights):
        request = [str(self.path), weights]
        print(json.dumps(request), file=peer.stdin, flush=True)
        return json.loads(peer.stdout.readline())


def compare(dev, test, peer):
    model = dev.searching()
    settings, _ = tune_search(dev.replay(model), model, 0)
    weights = settings.weights
    best = min(PEER_WEIGHTS, key=lambda w: dev.wer(dev.theirs(peer, w)[0]))
    print(f"{dev.turns} dev and {test.turns} test turns; ours has {weights}, pyctcdecode {best}")
    for name, options in OUR_SEARCHES.items():
        times, peers = [], []
        for _ in range(3):  # in turns, so that both meet the same disturbances
            transcripts, our_seconds = test.ours(settings, options)
            wer = test.wer(transcripts)
            texts, seconds = test.theirs(peer, best)
            times.append(1000 * our_seconds / test.turns)
            peers.append(1000 * seconds / test.turns)
        row(f"{name}: CPU time for a turn", min(times), "pyctcdecode", min(peers), "ms")
        row(f"{name}: WER", 100 * wer, "pyctcdecode", 100 * test.wer(texts), "%")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, help="the folder that holds the public corpora")
    parser.add_argument("model", help="trained with corpus=bcontrast tokenizer=spoken")
    parser.add_argument("python", help="a Python that has pyctcdecode and kenlm")
    parser.add_argument("--dev", type=int, default=10, help="dialogs to tune on")
    parser.add_argument("--test", type=int, default=30, help="dialogs to measure on")
    given = parser.parse_args()
    model = dragoman.load(given.model)
    parts = build("reader", {"name": "bcontrast"}).parts(given.root)
    with tempfile.TemporaryDirectory() as name:
        dev = Part(model, parts["dev"][: given.dev], True, Path(name, "dev.npz"))
        test = Part(model, parts["test"][: given.test], False, Path(name, "test.npz"))
        write_arpa(export.background(model, "en"), arpa := Path(name, "background.arpa"))
        alphabet = enumerate(Labels.of(Ctc.model, "en").alphabet)
        labels = [label if len(label) < 2 else f"<{n}>" for n, label in alphabet]  # all distinct
        source = f"{inspect.getsource(serve)}\nserve()"
        command = [given.python, "-c", source, json.dumps(labels), arpa]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen(command, text=True, **pipes) as peer, threadpool_limits(1):
            compare(dev, test, peer)
