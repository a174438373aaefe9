"""A stored interpreter against its plain translators, turn by turn in live sessions.

It prints the time of a turn, the share of glossary terms that come out, and chrF and BLEU.
"""

import argparse
import re
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import sacrebleu

import dragoman
from dragoman.corpus.formats import read_items
from dragoman.evaluation.memoised import EnginePool
from dragoman.evaluation.replay import Inputs, Replay
from dragoman.registry import build
from dragoman.runtime.engines import Engines
from dragoman.watch import warm

# Model-written. Most translations are not the ones that the corpus or the models would choose.
TERMS = {
    "en": {
        "pizza": "Fladenbrot", "appointment": "Werkstatttermin", "ride": "Mitfahrt",
        "tickets": "Kinokarten", "order": "Auftrag", "coffee": "Bohnenkaffee", "movie": "Spielfilm",
        "reservation": "Tischbuchung", "driver": "Chauffeur", "phone number": "Rufnummer",
        "whipped cream": "Schlagobers", "toppings": None, "pickup": None, "restaurant": "Gasthaus",
    },
    "de": {
        "Pizza": "flatbread", "Termin": "service slot", "Auto": "motor car", "Tickets": "passes",
        "Kaffee": "brew", "Film": "picture", "Tisch": "booth", "Restaurant": "eatery",
        "Käse": "cheddar", "Milch": None, "Kino": None, "Bestellung": "purchase", "Fahrt": "voyage",
    },
}  # fmt: skip
MAX_TERM_TURNS = 150  # in each direction


def time_a_turn(model, dialogs):
    """The peer is the plain model's search at a beam of 6, with no check."""
    [plain] = model.engines.of("translator")
    rows = {lang: [] for lang in model.languages}
    for dialog in dialogs:
        session = model.session()
        for turn in dialog.turns:
            start = time.perf_counter()
            result = session.translate(turn.text, turn.speaker, turn.lang)
            middle = time.perf_counter()
            plain.nbest([turn.text], turn.lang, model.other(turn.lang), 6)
            seconds = middle - start, time.perf_counter() - middle
            rows[turn.lang].append((result.stage, len(turn.text), *seconds))
            session.observe(turn.text, turn.speaker, turn.lang, result.text)
    for lang, timed in rows.items():
        by_mt = np.array([row[1:] for row in timed if row[0] in ("mt", "consistency")])
        ours, theirs = 1000 * by_mt[:, 1:].mean(axis=0)
        times = f"{ours:.0f} ms against {theirs:.0f} ms, {ours / theirs:.2f} times"
        print(f"From {lang}, {len(by_mt)} of {len(timed)} turns by MT: {times}")
        usual = np.polynomial.Polynomial.fit(by_mt[:, 0], by_mt[:, 1], 1)  # by length
        if withheld := [seconds / usual(size) for stage, size, seconds, _ in timed if not stage]:
            ratios = (
                f"{np.median(withheld):.1f} times one of their length, at most {max(withheld):.1f}"
            )
            print(f"  {len(withheld)} withheld turns: {ratios}")


def quality(model, dialogs):
    parts = {"concepts": None, "reverse_concepts": None, "memory": None}
    plain = replace(model, **parts, fitted={}, rerankers={})
    inputs = Inputs(dialogs, model.languages)
    pool, outputs = EnginePool(), []
    for each in model, plain:  # whose engines then translate in batches
        each = replace(each)
        each.engines = Engines(each.configs, each.fitted, wrap=pool.memoised)
        outputs.append(Replay.of(inputs, each.engines).play(each, "Translating"))
    for lang in model.languages:
        references = [[each.turn.translation for each in inputs.turns[lang]]]
        texts = [[text or "" for text in each[lang].translations] for each in outputs]
        for name, score in ("chrF", sacrebleu.corpus_chrf), ("BLEU", sacrebleu.corpus_bleu):
            ours, theirs = (score(each, references).score for each in texts)
            print(f"From {lang}, {len(texts[0])} turns: {name} {ours:.1f} against {theirs:.1f}")


def glossary(model, dialogs):
    for lang, terms in TERMS.items():
        session, counts = model.session(), Counter()
        for term, translation in terms.items():
            session.add_term(term, translation, lang)
        said = dict.fromkeys(t.text for dialog in dialogs for t in dialog.turns if t.lang == lang)
        found = {text: [t for t in terms if re.search(rf"(?i)\b{t}\b", text)] for text in said}
        for text in [text for text in said if found[text]][:MAX_TERM_TURNS]:
            result = session.translate(text, lang=lang)
            for term in found[text]:
                given = (terms[term] or term).lower() in (result.text or "").lower()
                counts["given" if given else "wrong" if result.text else "refused"] += 1
        print(
            f"From {lang}, terms: {counts['given'] / counts.total():.1%} as given, {dict(counts)}"
        )


if __name__ == "__main__":
    parts = {"time": time_a_turn, "terms": glossary, "quality": quality}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("test", type=Path, help="bilingual dialogs")
    parser.add_argument("--reader", help="such as bcontrast; by default the file's name decides")
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--dialogs", type=int, help="to take only the first")
    given = parser.parse_args()
    model, reader = dragoman.load(given.model), given.reader and {"name": given.reader}
    dialogs = read_items(given.test, "dialogs", reader and build("reader", reader))
    warm(model)
    for part in given.parts:
        parts[part](model, dialogs[: given.dialogs])
