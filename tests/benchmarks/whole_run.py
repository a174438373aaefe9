"""Whole runs on SGD, beside lmplz building just the background LM."""

import tempfile
from pathlib import Path

from dragoman.registry import build
from dragoman_plugins.tokenizers.words import Words
from tests.benchmarks.measure import best_time, data_root, process, row
from tests.peers import lmplz, write_sentences

RUNS = [["policy=posterior", "k=30"], [], ["workers=1"]]

if __name__ == "__main__":
    root = data_root(__doc__)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        process("-m", "dragoman", "run", f"out={folder}")  # numba compiles once, and caches
        corpus = ["corpus=sgd", f"corpus.root={root}", f"out={folder}"]
        measured = [process("-m", "dragoman", "run", *corpus, *run) for run in RUNS]
        dialogs = build("reader", {"name": "sgd"}).parts(root)["train"]
        sentences = (Words()(turn.text) for dialog in dialogs for turn in dialog.turns)
        text = write_sentences(folder / "train.txt", sentences)
        peer = best_time(lambda: lmplz(text, 3, folder / "lm.arpa"))
    for run, (seconds, gigabytes) in zip(RUNS, measured, strict=True):
        row(" ".join(run) or "defaults", seconds, "lmplz", peer)
        row("  peak memory", gigabytes, unit="GB")
