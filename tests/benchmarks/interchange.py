"""What a back-off file loses against the mixture it stands for, on BConTrasT's English."""

import tempfile
from pathlib import Path

import kenlm
import numpy as np

import dragoman
from dragoman.arpa.mix import mix
from dragoman.arpa.write import write_arpa
from dragoman.data import texts_of
from dragoman.ngram import BOS, EOS, Query
from dragoman.registry import build
from dragoman.runtime import export
from dragoman_plugins.tokenizers.words import Words
from tests.benchmarks.measure import data_root, row
from tests.peers import lmplz, write_sentences

DIALOGS = 8


def english(turn):
    return texts_of(turn, ["en", "de"])["en"]


def in_kenlm(table, path):
    write_arpa(table, path)
    model = kenlm.Model(str(path))
    return lambda words: [score for score, _, _ in model.full_scores(" ".join(words))]


def exactly(scorer, sentence, order=3):
    """Each word under the mixture itself, with its context cut as the file's is."""
    contexts = [sentence[max(t - order + 1, 0) : t].tolist() for t in range(1, len(sentence))]
    contexts = [c if c[0] == BOS else [EOS, *c] for c in contexts]
    at = np.cumsum([len(context) for context in contexts]) - 1
    return np.log10(scorer(Query(np.concatenate(contexts, dtype=np.int32), at, sentence[1:])))


def histories(model, dialogs, folder):
    """Export halfway through each dialog, and score the second half."""
    background, rows = in_kenlm(export.background(model), folder / "background"), []
    for dialog in dialogs:
        session, half = model.session(), len(dialog.turns) // 2
        for position, turn in enumerate(dialog.turns):
            if position == half:
                file = in_kenlm(export.mixture(session), folder / "history")
                exact, listener = export.outlook(session, None, "en"), session.listener.copy()
            if position >= half:
                words, live = Words()(english(turn)), session.score(english(turn), turn.speaker)
                mixture = exactly(exact, listener.sentence(words, "en"))
                scores = zip(background(words), file(words), mixture, live, strict=True)
                rows += [(*others, s.log10_prob) for *others, s in scores if not s.oov]
            session.observe(turn.text, turn.speaker, turn.lang, turn.translation)
    names = "background", "exported file", "exact mixture", "live session"
    for name, perplexity in zip(names, 10 ** -np.mean(rows, axis=0), strict=True):
        row(f"--history, {len(rows)} tokens: {name}", perplexity, unit="ppl")


if __name__ == "__main__":
    root = data_root(__doc__)
    parts = build("reader", {"name": "bcontrast"}).parts(root)
    queries = [u.text for u in build("reader", {"name": "clinc150"}).parts(root)["train"]]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        texts = {p: [english(t) for d in ds for t in d.turns] for p, ds in parts.items()}
        files = {
            part: write_sentences(folder / part, map(Words(), lines))
            for part, lines in (texts | {"clinc": queries}).items()
        }
        general = lmplz(files["clinc"], 4, folder / "general.arpa")
        mixed = mix([general, lmplz(files["train"], 3, folder / "own.arpa")], files["dev"])
        for label, perplexity in zip(["CLINC150", "BConTrasT"], mixed.perplexities, strict=True):
            row(f"mix: {label}", perplexity, unit="ppl")
        row("mix: the file", mixed.approximate, "exact mixture", mixed.exact, "ppl")
        settings = ["corpus=bcontrast", f"corpus.root={root}", "lang=en", "ablation=false"]
        for extra in ([], [f"background={general}"]):
            result = dragoman.run(settings + extra)
            for condition, s in result.metrics["conditions"].items():
                label = f"{'CLINC150' if extra else 'own'} background, {s['oov']} oov: {condition}"
                row(label, s["perplexity"], unit="ppl")
            if not extra:
                histories(result.model, parts["test"][:DIALOGS], folder)
