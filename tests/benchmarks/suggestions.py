"""How often the right concept is suggested for a paraphrase, and anything for other input."""

from pathlib import Path

import numpy as np

import dragoman
from dragoman.registry import build
from dragoman_plugins.verifiers.rules import Rules
from tests.benchmarks.measure import data_root

CLINIC = Path(__file__).with_name("clinic_paraphrases.tsv")


def matcher_of(stored, *overrides):
    """`stored` gives each sentence's label. Its translation is made up, and plays no part."""
    model = dragoman.run(["experiment=concepts", *overrides], train=list(stored)).model
    for concept in model.concepts.matcher.inventory.concepts:
        concept.canonical = concept.wording.upper()
    return model.concepts.matcher


def report(name, matcher, stored, paraphrases, others):
    matches = matcher.match(list(paraphrases), Rules())
    labels = [[stored[s.source] for s in match.suggestions] for match in matches]
    pairs = list(zip(paraphrases.values(), labels, strict=True))
    shares = {
        "right": [label in offered for label, offered in pairs],
        "first": [[label] == offered[:1] for label, offered in pairs],
        "matched": [match.concept is not None for match in matches],
        "out of scope, offered any": [
            bool(match.suggestions) for match in matcher.match(others, Rules())
        ],
    }
    figures = "  ".join(f"{key} {np.mean(hits):.3f}" for key, hits in shares.items())
    print(f"{name:42}{figures}  mean count {np.mean(list(map(len, labels))):.1f}", flush=True)


if __name__ == "__main__":
    clinc = build("reader", {"name": "clinc150"}).parts(data_root(__doc__))
    others = [u.text for u in clinc["out_of_scope"]]
    rows = [line.split("\t") for line in CLINIC.read_text().splitlines()[1:]]
    paraphrases = {row[4]: row[0] for row in rows}
    for featurizer in "embedding", "tfidf":
        for size in 3, 1:
            stored = {text: row[0] for row in rows for text in row[:size]}
            matcher = matcher_of(stored, f"featurizer={featurizer}", f"k={len(rows)}")
            report(f"clinic, {size} a concept, {featurizer}", matcher, stored, paraphrases, others)
    stored = {u.text: u.label for u in clinc["dev"]}
    paraphrases = {u.text: u.label for u in clinc["test"]}
    report("CLINC150, trained on its dev part", matcher_of(stored), stored, paraphrases, others)
