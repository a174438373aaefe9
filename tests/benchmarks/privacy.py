"""What the rule of privacy refuses: of people's translations, and of names that are put into them.

python -m tests.benchmarks.privacy DATA

Each pair stands in the memory of a model that has only its corpus, and no translator.
"""

import gzip
import json
import random
import sys
from collections import defaultdict
from pathlib import Path

import regex

from dragoman.corpus.word_counts import WordCounts
from dragoman.data import Dialog, Turn
from dragoman.languages import Language
from dragoman.privacy.accounting import Accounting
from dragoman.privacy.rare_words import RareWords
from dragoman_plugins.featurizers.embedding_model import MULTILINGUAL
from dragoman_plugins.verifiers.encoder import encoder_for

PAIRS = 400
# Model-written. Some are ordinary words too, and none was used to choose the rule's margins.
NAMES = "Brunner Kowalczyk adebayo Ng Winter Frank schuster Lily Demir Grace Hahn tanaka"


def dialogs_of(path):
    rows = map(json.loads, gzip.decompress(path.read_bytes()).splitlines())
    turns = ([Turn(t["text"], None, t["lang"], t["translation"]) for t in r["turns"]] for r in rows)
    return [Dialog("", tuple(each)) for each in turns]


def variants(text, translation, rng):
    """Yield the pair as it is, and with a name that the text does not account for."""
    name, other = rng.sample(NAMES.split(), 2)
    (body, end), (said, mark) = (
        regex.match(r"(?s)(.*?)(\W*)$", t).groups() for t in (translation, text)
    )
    words = translation.split()
    words.insert(rng.randrange(len(words)) + 1, name)
    yield "as a person translated it", text, translation
    if name.lower() not in text.lower():
        yield "with a name at its end", text, f"{body}, {name}{end}"
        yield "with a name at any place", text, " ".join(words)
        yield "with one name for another", f"{said}, {other}{mark}", f"{body}, {name}{end}"


def main(data):
    dialogs, rng = dialogs_of(Path(data, "wmt24_de/test.jsonl.gz")), random.Random(0)
    rare_words = RareWords(WordCounts.of([*dialogs, Dialog("", (Turn(NAMES),))]))
    turns = sorted({(t.lang, t.text, t.translation) for d in dialogs for t in d.turns})
    refused = defaultdict(list)
    for lang, text, translation in rng.sample(turns, PAIRS):
        source, target = Language.of(lang), Language.of("de" if lang == "en" else "en")
        for label, encoder in (
            ("encoder", encoder_for(MULTILINGUAL, "en", "de")),
            ("no encoder", None),
        ):
            accounting = Accounting(rare_words, source, target, encoder, lambda text: [])
            for kind, *pair in variants(text, translation, random.Random(text)):
                refused[label, kind].append(bool(accounting.brought_in(*pair)))
    for (label, kind), found in refused.items():
        print(f"{label}, {kind}: {100 * sum(found) / len(found):.1f}% of {len(found)} refused")


if __name__ == "__main__":
    main(sys.argv[1])
