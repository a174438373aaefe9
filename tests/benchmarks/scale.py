"""The default run on SGD, and on SYNTHETIC text: ten copies of it, each with words of its own."""

import re
import tempfile
from collections import Counter
from pathlib import Path

from dragoman.registry import build
from tests.benchmarks.measure import data_root, process, row
from tests.samples import write_jsonl

SHARED_WORDS = 100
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


if __name__ == "__main__":
    dialogs = build("reader", {"name": "sgd"}).parts(root := data_root(__doc__))["train"]
    words = sum(len(turn.text.split()) for dialog in dialogs for turn in dialog.turns)
    print(f"SGD has {len(dialogs):,} training dialogs, of {words:,} words.")
    measured = []
    for count in 1, 10:
        with tempfile.TemporaryDirectory() as out:
            train = write_jsonl(Path(out, "train.jsonl"), copies(dialogs, count))
            corpus = ["corpus=sgd", f"corpus.root={root}", f"corpus.train={train}"]
            measured.append(process("-m", "dragoman", "run", *corpus, f"out={out}"))
    one, ten = measured
    row("ten times the text", ten[0], "SGD", one[0])
    row("  peak memory", ten[1], "SGD", one[1], "GB")
