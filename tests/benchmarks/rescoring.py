"""`session.rescore` on DSTC2's test lists: its time, and what it does to other domains' sentences.

The peer is KenLM, which scores the same hypotheses with the background LM and nothing else.
"""

import argparse
import json
import tempfile
import time
from pathlib import Path

import kenlm
import numpy as np
from threadpoolctl import threadpool_limits

import dragoman
from dragoman.arpa.write import write_arpa
from dragoman.corpus.formats import read_items
from dragoman.runtime import export
from tests.benchmarks.measure import row, target


def times(model, dialogs, peer):
    """Milliseconds for each 10-best list in a live session, and for the peer."""
    found = []
    for dialog in dialogs:
        session = model.session()
        for turn in dialog.turns:
            text = turn.text
            if turn.nbest:
                start = time.perf_counter()
                text = session.rescore(turn.nbest, turn.speaker)[0].text
                middle = time.perf_counter()
                max(turn.nbest, key=lambda h: h.score + peer.score(h.text))
                if len(turn.nbest) == 10:
                    found.append((middle - start, time.perf_counter() - middle))
            session.observe(text, turn.speaker)
    return 1000 * np.array(found[10:])  # the first ones load the kernels and the word lists


def changed(session, texts):
    """How many texts, each as a list of one, come back with other words."""
    words = session.model.lms.lexicon.tokenizer
    return sum(words(session.rescore([(t, -1.0)], "caller")[0].text) != words(t) for t in texts)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, help="the folder that holds the public corpora")
    parser.add_argument("model", help="trained by experiment=speech on DSTC2")
    parser.add_argument("--dialogs", type=int, default=300)
    given = parser.parse_args()
    model = dragoman.load(given.model)
    dialogs = read_items(given.root / "dstc2/test.jsonl.gz", "dialogs")[: given.dialogs]
    with tempfile.TemporaryDirectory() as name:
        write_arpa(export.background(model), arpa := Path(name, "background.arpa"))
        peer = kenlm.Model(str(arpa))
    with threadpool_limits(1):
        found = times(model, dialogs, peer)
        plain = times(model.using(["weights.lm=1", "weights.word=2"]), dialogs, peer)
    row("the rescorer, mean", found[:, 0].mean(), "KenLM", found[:, 1].mean(), "ms")
    row("the rescorer, 95th percentile", np.quantile(found[:, 0], 0.95), unit="ms")
    row("fusion weights alone, mean", plain[:, 0].mean(), "KenLM", plain[:, 1].mean(), "ms")
    target("a 10-best list, in ms", found[:, 0].mean(), 5)

    clinc = json.loads((given.root / "clinc150/data_full.json").read_bytes())
    texts, session = [text for text, _ in clinc["test"]], model.session()
    print(f"Of CLINC150's {len(texts)} test queries, corrections change {changed(session, texts)},")
    session.observe(dialogs[0].turns[0].text, "system")
    print(f"and {changed(session, texts)} after DSTC2's greeting.")
