"""CLINC150's 15,000 utterances through experiment=concepts, beside embedding them and no more."""

import tempfile
import time
from pathlib import Path

import numpy as np

import dragoman
from dragoman.registry import build
from tests.benchmarks.measure import best_time, data_root, process, row
from tests.samples import write_jsonl

if __name__ == "__main__":
    root = data_root(__doc__)
    with tempfile.TemporaryDirectory() as out:
        parts = build("reader", {"name": "clinc150"}).parts(root)
        train = write_jsonl(Path(out, "train.jsonl"), [{"text": u.text} for u in parts["train"]])
        corpus = [f"corpus.train={train}", f"out={out}"]
        seconds, gigabytes = process("-m", "dragoman", "run", "experiment=concepts", *corpus)
        model = dragoman.load(f"{out}/model")
        found, session = model.concepts.found, model.session()
        sample = found.inventory.texts[::10]
        embedding = 10 * best_time(lambda: found.encoder.encode(sample), repeats=1)
        row("the whole run, with k=auto", seconds, "embedding alone", embedding)
        row("  peak memory", gigabytes, unit="GB")

        for concept in model.concepts.matcher.inventory.concepts:
            concept.canonical = concept.wording.upper()  # the corpus has no translations
        ours, theirs = [], []
        for text in (u.text for u in parts["test"][::5]):
            start = time.perf_counter()
            if session.translate(text).route == "concept":
                ours.append(time.perf_counter() - start)
                theirs.append(best_time(lambda text=text: found.encoder.encode([text]), repeats=1))
        row(
            "one translation by concept",
            1e3 * np.median(ours),
            "embedding alone",
            1e3 * np.median(theirs),
            "ms",
        )
