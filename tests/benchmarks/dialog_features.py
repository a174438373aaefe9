"""Does a fine-tuned translator gain from the dialog: its sub-domain as a tag, or the last turn?

    python -m tests.benchmarks.dialog_features BCONTRAST [MINUTES]

Time is what limits a run, so the variants train side by side for the same time, under the same
load. They are scored on the dev turns. A second seed shows how far training alone moves BLEU.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed

import dragoman
from dragoman.corpus.formats import read_items
from dragoman.evaluation.direction import Direction
from dragoman.evaluation.replay import Inputs
from dragoman.registry import build
from dragoman_plugins.translators.finetuned import Finetuned, Pair
from dragoman_plugins.translators.finetuning import Schedule
from dragoman_plugins.translators.pretrained import T5

OTHER, SUBDOMAINS = {"en": "de", "de": "en"}, 6
VARIANTS = {  # a turn's prefix, and the seed
    "turn alone": (lambda session: "", 0),
    "another seed": (lambda session: "", 1),
    "sub-domain tag": (lambda session: "ABCDEF"[int(np.argmax(session.weights))] + " | ", 0),
    "previous turn": (lambda session: "".join(t.text for t in session.turns[-1:]) + " | ", 0),
}


def prefixed(lms, dialogs, prefix_of):
    """Yield each turn with its prefix, which sees only earlier turns and no reference."""
    for dialog in dialogs:
        session = lms.session()
        for turn in dialog.turns:
            yield prefix_of(session), turn
            session.observe(turn.text, turn.speaker, turn.lang)


def translations(train, dev, schedule):
    pairs = {direction: [] for direction in OTHER.items()}
    for prefix, turn in train:
        forward = turn.lang, OTHER[turn.lang]
        pairs[forward].append(Pair(prefix + turn.text, turn.translation, True))
        pairs[forward[::-1]].append(Pair(prefix + turn.translation, turn.text, False))
    with tempfile.TemporaryDirectory() as folder:
        model = Finetuned().train(T5, pairs, schedule, Path(folder)).load()
    texts = {}
    for source, target in pairs:
        inputs = [
            model.codec.source.encode(p + t.text) or ["."] for p, t in dev if t.lang == source
        ]
        lists = model.search(inputs, model.codec.conventions.prompt(source, target), 1, 1.0)
        texts[source] = [found[0].text if found else None for found in lists]
    return texts


def main(folder, minutes="20"):
    reader = build("reader", {"name": "bcontrast"})
    train, dev = (
        read_items(Path(folder, f"{n}.json"), "dialogs", reader) for n in ("train", "dev")
    )
    lms = dragoman.run([f"k={SUBDOMAINS}", "policy=posterior"], train=train, test=dev[:1]).model
    jobs = [
        delayed(translations)(
            *(list(prefixed(lms, part, prefix_of)) for part in (train, dev)),
            Schedule(float(minutes), 4, 0, seed),
        )
        for prefix_of, seed in VARIANTS.values()
    ]
    outputs = dict(zip(VARIANTS, Parallel(len(jobs))(jobs), strict=True))
    for source, target in OTHER.items():
        direction = Direction(Inputs(dev, list(OTHER)), source, target, 0)
        baseline = outputs["turn alone"][source]
        alone = direction.measures["bleu"].overall(baseline)
        for name in list(VARIANTS)[1:]:
            found = direction.gain("bleu", outputs[name][source], baseline)
            gain, (low, high) = found["change"], found["interval"]
            print(f"{direction.name} {alone:.1f}; {name}: {gain:+.1f} ({low:+.1f} to {high:+.1f})")


if __name__ == "__main__":
    main(*sys.argv[1:])
