"""What the translation check refuses, on BConTrasT's test set.

python -m tests.benchmarks.verification DATA [--mt]
"""

import json
import random
import sys
from functools import partial
from pathlib import Path

import sacrebleu

from dragoman.cache.nbest import cached_nbest
from dragoman.runtime.search import BEAM, translate_all
from dragoman.verification import verify
from dragoman_plugins.translators.neural import Neural
from dragoman_plugins.verifiers.rules import Rules

DIRECTIONS = {"agent": ("en", "de"), "customer": ("de", "en")}


def refused(pairs, languages):
    count = sum(bool(verify(source, target, *languages)) for source, target in pairs)
    return f"{count} of {len(pairs)} ({count / len(pairs):.1%})"


def first_half(text):
    words = text.split()
    return " ".join(words[: len(words) // 2])


def machine(sources, references):
    nbest = partial(cached_nbest, Neural(), source="en", target="de")
    plain = [found[0].text if found else "" for found in nbest(sources, n=BEAM)]
    checked = [found.text or "" for found in translate_all(nbest, Rules(), sources, "en", "de")]
    for name, output in ("MT's first hypothesis", plain), ("pre-edited and checked", checked):
        bleu = sacrebleu.corpus_bleu(output, [references]).score
        chrf = sacrebleu.corpus_chrf(output, [references]).score
        print(f"{name}: BLEU {bleu:.2f}, chrF {chrf:.2f}, {output.count('')} without translation")


def main(data, *options):
    path = Path(data, "bcontrast/test1_corpus-with_gold_references.json")
    turns = [turn for dialog in json.loads(path.read_bytes()).values() for turn in dialog]
    for speaker, languages in DIRECTIONS.items():
        pairs = [(t["source"], t["target"]) for t in turns if t["speaker"] == speaker]
        sources, targets = map(list, zip(*pairs, strict=True))
        shuffled = zip(sources, random.Random(0).sample(targets, len(targets)), strict=True)
        halves = [(a, first_half(b)) for a, b in pairs if len(b.split()) >= 8]
        print("-".join(languages), "human:", refused(pairs, languages))
        print("  another turn's:", refused(list(shuffled), languages))
        print("  cut in half:", refused(halves, languages))
        if "--mt" in options and speaker == "agent":
            machine(sources, targets)


if __name__ == "__main__":
    main(*sys.argv[1:])
