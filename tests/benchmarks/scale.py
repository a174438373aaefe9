"""The default run on SGD, on one-turn dialogs, and on ten SYNTHETIC copies with their own words."""

import random
import re
import tempfile
from collections import Counter
from pathlib import Path

from dragoman.registry import build
from tests.benchmarks.measure import data_root, process, row, target
from tests.samples import planted, write_jsonl

SHARED_WORDS = 100
ONE_TURN_DIALOGS = 50_000
WORD = re.compile(r"\w+")


def copies(dialogs, count):
    """The first is the original. The others respell all but the commonest words."""
    words = Counter(w for d in dialogs for t in d.turns for w in WORD.findall(t.text.lower()))
    shared = dict(words.most_common(SHARED_WORDS))
    for copy in range(count):
        spelling = {w: w if w in shared or not copy else f"{w}_{copy}" for w in words}
        for dialog in dialogs:
            texts = (WORD.sub(lambda m, s=spelling: s[m[0]], t.text.lower()) for t in dialog.turns)
            turns = zip(texts, dialog.turns, strict=True)
            yield {"turns": [{"speaker": turn.speaker, "text": text} for text, turn in turns]}


def single_turns(dialogs):
    """Turns drawn at random, each as a dialog of its own."""
    turns = random.Random(0).sample([t for d in dialogs for t in d.turns], ONE_TURN_DIALOGS)
    return ({"turns": [{"speaker": turn.speaker, "text": turn.text}]} for turn in turns)


def run(records, *overrides):
    with tempfile.TemporaryDirectory() as out:
        train = write_jsonl(Path(out, "train.jsonl"), records)
        return process("-m", "dragoman", "run", *overrides, f"corpus.train={train}", f"out={out}")


if __name__ == "__main__":
    dialogs = build("reader", {"name": "sgd"}).parts(root := data_root(__doc__))["train"]
    words = sum(len(turn.text.split()) for dialog in dialogs for turn in dialog.turns)
    print(f"SGD has {len(dialogs):,} training dialogs, of {words:,} words.")
    run(planted())  # numba compiles once, and caches
    sgd = "corpus=sgd", f"corpus.root={root}"
    one = run(copies(dialogs, 1), *sgd)
    short = run(single_turns(dialogs))
    row(f"{ONE_TURN_DIALOGS:,} one-turn dialogs", short[0], "SGD", one[0])
    target("share of SGD's time", short[0] / one[0], 1)
    ten = run(copies(dialogs, 10), *sgd)
    row("ten times the text", ten[0], "SGD", one[0])
    target("times the time", ten[0] / one[0], 10)
    row("  peak memory", ten[1], "SGD", one[1], "GB")
    target("times the memory", ten[1] / one[1], 10)
