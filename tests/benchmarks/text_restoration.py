"""What inverse text normalisation, and each of its parts, gives MT on BConTrasT's dev turns."""

import json
import random
from dataclasses import replace
from functools import partial

import numpy as np
from sacrebleu.metrics import BLEU, CHRF
from sacrebleu.significance import PairedTest

from dragoman.cache.nbest import cached_nbest
from dragoman.runtime.turn.search import translate_all
from dragoman.speech.itn.punctuator import Punctuator
from dragoman.speech.itn.restorer import TextRestorer
from dragoman.speech.itn.truecaser import Truecaser
from dragoman_plugins.tokenizers.spoken import Spoken
from dragoman_plugins.translators.neural import Neural
from dragoman_plugins.verifiers.rules import Rules
from tests.benchmarks.measure import data_root

TURNS = 400


def read_turns(path):
    return [turn for dialog in json.loads(path.read_bytes()).values() for turn in dialog]


def always(mark):
    return Punctuator([mark], np.zeros(0), np.zeros((0, 1)))


if __name__ == "__main__":
    folder, spoken = data_root(__doc__) / "bcontrast", Spoken()
    train = read_turns(folder / "train.json")
    full = TextRestorer.fit(
        [turn["source" if turn["speaker"] == "agent" else "target"] for turn in train], spoken
    )
    dev = [turn for turn in read_turns(folder / "dev.json") if turn["speaker"] == "agent"]
    dev = random.Random(0).sample(dev, TURNS)
    bare = [" ".join(spoken(turn["source"])) for turn in dev]
    restorers = {
        "the whole restorer": full.restore,
        "  without truecasing and digits": replace(full, forms=Truecaser.fit([])).restore,
        "  without marks inside a turn": replace(full, pauses=always("")).restore,
        "  without question marks": replace(full, endings=always(".")).restore,
        "a capital and a full stop": lambda text: f"{text.capitalize()}.",
    }
    inputs = {name: list(map(restore, bare)) for name, restore in restorers.items()}
    inputs["the text as it was written"] = [turn["source"] for turn in dev]

    nbest = partial(cached_nbest, Neural(), source="en", target="de")
    outputs = {
        name: [found.text or "" for found in translate_all(nbest, Rules(), texts, "en", "de")]
        for name, texts in inputs.items()
    }
    references = [[turn["target"] for turn in dev]]
    metrics = {"BLEU": BLEU(references=references), "chrF": CHRF(references=references)}
    _, scores = PairedTest(list(outputs.items()), metrics, None, test_type="bs")()
    for name, bleu, chrf in zip(*scores.values(), strict=True):
        p = f"  p {bleu.p_value:.3f}, {chrf.p_value:.3f}" if bleu.p_value else ""
        refused = outputs[name].count("")
        print(f"{name:34}BLEU {bleu.score:5.2f}  chrF {chrf.score:5.2f}  {refused:3} refused{p}")
