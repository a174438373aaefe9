"""Does a fine-tuned translator gain from the dialog: its sub-domain as a tag, or the last turn?

    python -m tests.benchmarks.dialog_features BCONTRAST [MINUTES]

Each variant trains for the same time, which is what limits a run, and is scored on the dev turns.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

import dragoman
from dragoman.corpus.formats import read_items
from dragoman.evaluation.interpreting.playback import Playback
from dragoman.evaluation.interpreting.scores import Direction
from dragoman.registry import build
from dragoman_plugins.translators.finetuned import Finetuned, Pair
from dragoman_plugins.translators.finetuning import Schedule
from dragoman_plugins.translators.pretrained import T5

LANGUAGES, SUBDOMAINS = ["en", "de"], 6
VARIANTS = {
    "turn alone": lambda session: "",
    "sub-domain tag": lambda session: "ABCDEF"[int(np.argmax(session.weights))] + " | ",
    "previous turn": lambda session: "".join(turn.text for turn in session.turns[-1:]) + " | ",
}


def prefixed(lms, dialogs, prefix_of):
    """Yield each turn with its prefix, which sees only earlier turns and no reference."""
    for dialog in dialogs:
        session = lms.session()
        for turn in dialog.turns:
            yield prefix_of(session), turn
            session.observe(turn.text, turn.speaker, turn.lang)


def translations(lms, train, dev, prefix_of, minutes):
    pairs = {("en", "de"): [], ("de", "en"): []}
    for prefix, turn in prefixed(lms, train, prefix_of):
        forward = turn.lang, lms.other(turn.lang)
        pairs[forward].append(Pair(prefix + turn.text, turn.translation, True))
        pairs[forward[::-1]].append(Pair(prefix + turn.translation, turn.text, False))
    with tempfile.TemporaryDirectory() as folder:
        model = Finetuned().train(T5, pairs, Schedule(minutes, 4, 0, 0), Path(folder)).load()
    texts = {}
    for source, target in pairs:
        turns = [(p, t) for p, t in prefixed(lms, dev, prefix_of) if t.lang == source]
        inputs = [model.codec.source.encode(p + turn.text) or ["."] for p, turn in turns]
        lists = model.search(inputs, model.codec.conventions.prompt(source, target), 1, 1.0)
        texts[source] = [found[0].text if found else None for found in lists]
    return texts


def main(folder, minutes="6"):
    reader = build("reader", {"name": "bcontrast"})
    train, dev = (
        read_items(Path(folder, f"{n}.json"), "dialogs", reader) for n in ("train", "dev")
    )
    lms = dragoman.run([f"k={SUBDOMAINS}", "policy=posterior"], train=train, test=dev[:1]).model
    outputs = {
        name: translations(lms, train, dev, each, float(minutes)) for name, each in VARIANTS.items()
    }
    for source in LANGUAGES:
        direction = Direction(Playback(dev, LANGUAGES), source, lms.other(source))
        for name in list(VARIANTS)[1:]:
            scores = direction.scores({n: outputs[n][source] for n in ("turn alone", name)}, 0)
            gain, (low, high) = scores[name]["bleu_gain"], scores[name]["bleu_gain_interval"]
            alone = scores["turn alone"]["bleu"]
            print(f"{direction.name} {alone:.1f}; {name}: {gain:+.1f} ({low:+.1f} to {high:+.1f})")


if __name__ == "__main__":
    main(*sys.argv[1:])
