"""What sessions withhold under default settings, and what the check costs.

python -m tests.benchmarks.verification DATA [MODEL]

MT's output is each corpus's own translation. With MODEL, an interpreter that was trained on
BConTrasT, it also plays that corpus's test dialogs.
"""

import gzip
import json
import random
import sys
import time
from collections import defaultdict
from pathlib import Path
from unittest.mock import patch

import sacrebleu

import dragoman
from dragoman.languages import Language
from dragoman.runtime.engines import StrictVerifier
from dragoman.watch import warm
from tests.benchmarks.measure import target
from tests.scripted import scripted

DIRECTIONS = {"agent": ("en", "de"), "customer": ("de", "en")}


def rows(data, corpus):
    files = sorted(Path(data, corpus).glob("*.jsonl.gz"))
    return [
        json.loads(line)
        for file in files
        for line in gzip.decompress(file.read_bytes()).splitlines()
    ]


def demetr(data):
    found = rows(data, "demetr")
    for source, right, lang in dict.fromkeys((r["source"], r["right"], r["lang"]) for r in found):
        yield "demetr, right", (source, right, lang, "en")
    for row in found:
        kind = row["kind"]
        if kind == "name" and Language.of(row["lang"]).script not in ("Latn", "Cyrl"):
            kind = "name in another script"
        yield f"demetr, changed {kind}", (row["source"], row["wrong"], row["lang"], "en")


def tico19(data):
    """Pair each sentence with its own translation and with another's, in both directions."""
    by_language = defaultdict(list)
    for row in rows(data, "tico19"):
        by_language[row["lang"]].append((row["en"], row["translation"]))
    for lang, pairs in sorted(by_language.items()):
        random.Random(0).shuffle(pairs)
        for (english, own), other in zip(pairs, pairs[1:] + pairs[:1], strict=True):
            yield f"tico19 {lang}, right", (english, own, "en", lang)
            yield f"tico19 {lang}, right", (own, english, lang, "en")
            yield f"tico19 {lang}, another's", (english, other[1], "en", lang)
            yield f"tico19 {lang}, another's", (own, other[0], lang, "en")


def wmt22_mqm(data):
    for row in rows(data, "wmt22_mqm"):
        if row["critical"] or not (row["major"] or row["minor"]):
            name = "wmt22_mqm, " + ("a critical error" if row["critical"] else "no error")
            yield name, (row["source"], row["mt"], row["lang"], row["translation_lang"])


def bcontrast(data):
    for turn in (turn for dialog in dialogs(data) for turn in dialog):
        texts = turn["source"], turn["target"]
        yield "bcontrast, its human translations", (*texts, *DIRECTIONS[turn["speaker"]])


def dialogs(data):
    path = Path(data, "bcontrast/test1_corpus-with_gold_references.json")
    return json.loads(path.read_bytes()).values()


def withheld(cases, translate):
    results = defaultdict(list)
    for name, case in cases:
        results[name].append(translate(*case))
    for name, found in sorted(results.items()):
        held = sum(result.text is None for result in found) / len(found)
        doubted = sum(result.confirmable for result in found) / len(found)
        print(
            f"{name:42}{len(found):6} turns {held:7.1%} withheld {doubted:7.1%} as doubts",
            flush=True,
        )


def growth(translate):
    """Time a turn of 60 doses and one of 600. They are new each time, so nothing is cached."""
    rng = random.Random(0)

    def seconds(count):
        doses = ", ".join(f"{dose} mg" for dose in rng.sample(range(1, 10_000), count))
        start = time.perf_counter()
        assert translate(f"Give {doses}.", f"Geben Sie {doses}.", "en", "de").text
        return time.perf_counter() - start

    short, long = (min(seconds(count) for _ in range(3)) for count in (60, 600))
    print(f"ten times as many doses take {long / short:.1f} times as long")


def interpreted(data, model):
    """Play the test dialogs, whose history is their own output, and time the verifier's part."""
    warm(model)
    verify, outputs, checking = StrictVerifier.verify, defaultdict(list), []

    def timed(*arguments):
        start = time.perf_counter()
        found = verify(*arguments)
        checking.append(time.perf_counter() - start)
        return found

    start = time.perf_counter()
    with patch.object(StrictVerifier, "verify", timed):
        for dialog in dialogs(data):
            session = model.session()
            for turn in dialog:
                said = turn["source"], turn["speaker"], DIRECTIONS[turn["speaker"]][0]
                text = session.translate(*said).text
                session.observe(*said, text)
                outputs[DIRECTIONS[turn["speaker"]]].append((text or "", turn["target"]))
    seconds, turns = time.perf_counter() - start, sum(map(len, outputs.values()))
    for direction, pairs in outputs.items():
        texts, references = zip(*pairs, strict=True)
        bleu = sacrebleu.corpus_bleu(texts, [references]).score
        print(
            f"{'-'.join(direction)}: BLEU {bleu:.2f}, {texts.count('') / len(texts):.1%} withheld"
        )
    print(f"a turn takes {1000 * seconds / turns:.0f} ms")
    target("the check's share of that", sum(checking) / seconds, 0.2)


def main(data, model=None):
    if model:  # first, while the check has cached none of these turns
        interpreted(data, dragoman.load(model))
    with scripted() as translate:
        for corpus in demetr, tico19, wmt22_mqm, bcontrast:
            withheld(corpus(data), translate)
        growth(translate)


if __name__ == "__main__":
    main(*sys.argv[1:])
