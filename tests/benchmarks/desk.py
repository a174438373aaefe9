"""What a reviewed phrasebook does for real questions to a virtual patient, in live sessions.

The concepts are the corpus's true ones. Their translations are made up, and play no part.
"""

import tempfile
from pathlib import Path

import numpy as np
import openpyxl

import dragoman
from dragoman.corpus.formats import read_items
from dragoman.registry import build
from tests.benchmarks.measure import data_root


def reviewed(train, size):
    """Give a model with `size` concepts approved, and each concept's label."""
    with tempfile.TemporaryDirectory() as out:
        settings = "clusterer=reference", "k=97", "outliers=false", "translation_lang=prs"
        model = dragoman.run(["experiment=concepts", *settings, f"out={out}"], train=train).model
        book = openpyxl.load_workbook(path := Path(out, "phrasebook.xlsx"))
        for row in list(book["concepts"].rows)[1 : size + 1]:
            row[4].value, row[5].value = f"جمله {row[0].value}؟", "yes"
        book.save(path)
        model = model.reviewed(path)
    label_of = {u.text: u.label for u in train}
    return model, [label_of[c.wording] for c in model.concepts.matcher.inventory.concepts]


def report(train, test, others, size):
    model, labels = reviewed(train, size)
    session, approved = model.session(), {labels[n] for n in model.concepts.matcher.approved}
    rows = []
    for utterance in test:
        result = session.translate(utterance.text)
        offered = [labels[each.concept] for each in result.suggestions]
        served = labels[result.concept] if result.text else None
        is_asked = bool(offered) and not served
        hit = utterance.label in [served, *offered]
        rows.append((hit, bool(served), served not in (None, utterance.label), is_asked))
    hit, served, wrong, asked = np.array(rows).T
    covered = np.array([utterance.label in approved for utterance in test])
    outside = np.mean([bool(session.translate(text).suggestions) for text in others])
    print(f"{size} approved concepts, which {covered.sum()} of {len(test)} questions have:")
    print(f"  served or offered for {hit[covered].mean():.1%} of those")
    print(f"  served {served.sum()}, of which wrongly {wrong.sum()}")
    print(f"  asked {asked.sum()} times, and offered the right one in {(hit & asked).sum()}")
    print(f"  {outside:.1%} of {len(others)} out-of-scope queries are interrupted", flush=True)


if __name__ == "__main__":
    root = data_root(__doc__)
    files = (root / f"virtual_patient/{part}.jsonl" for part in ("train", "test"))
    train, test = (read_items(file, "utterances") for file in files)
    others = [u.text for u in build("reader", {"name": "clinc150"}).parts(root)["out_of_scope"]]
    for size in 97, 60:
        report(train, test, others, size)
