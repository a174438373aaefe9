"""A stored interpreter against its plain translators, turn by turn in live sessions.

python -m tests.benchmarks.interpreter MODEL BCONTRAST_TEST_FILE [DIALOGS]

It prints the time of a turn, chrF outside the domain, and the share of terms that come out.
"""

import re
import sys
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

import sacrebleu

import dragoman
from dragoman.corpus.dialogs import DEMO
from dragoman.corpus.formats import read_items
from dragoman.registry import build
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


def play(dialogs, *models):
    """Yield each turn with each model's translation and seconds. The models take turns."""
    for dialog in dialogs:
        sessions = [model.session() for model in models]
        for turn in dialog.turns:
            results = []
            for session in sessions:
                start = time.perf_counter()
                text = session.translate(turn.text, turn.speaker, turn.lang).text
                results.append((text or "", time.perf_counter() - start))
                session.observe(turn.text, turn.speaker, turn.lang, text)
            yield turn, results


def time_a_turn(model, dialogs):
    """The peer is the plain model's beam search alone, with no check."""
    [plain] = model.engines.of("translator")
    seconds = {lang: [0.0, 0.0, 0] for lang in model.languages}
    for turn, [(_, ours)] in play(dialogs, model):
        start = time.perf_counter()
        plain.nbest([turn.text], turn.lang, model.other(turn.lang), 1)
        sums = zip(seconds[turn.lang], [ours, time.perf_counter() - start, 1], strict=True)
        seconds[turn.lang] = [a + b for a, b in sums]
    for lang, (ours, theirs, n) in seconds.items():
        times = f"{1000 * ours / n:.0f} ms against {1000 * theirs / n:.0f} ms"
        print(f"From {lang}, {n} turns: {times}, {ours / theirs:.2f} times")


def outside_the_domain(model):
    parts = {"concepts": None, "reverse_concepts": None, "memory": None}
    plain = replace(model, **parts, fitted={}, rerankers={})
    played = list(play(read_items(DEMO / "dialogs.jsonl", "dialogs"), model, plain))
    for lang in model.languages:
        rows = [(turn.translation, a, b) for turn, [(a, _), (b, _)] in played if turn.lang == lang]
        references, *outputs = zip(*rows, strict=True)
        ours, theirs = (sacrebleu.corpus_chrf(texts, [references]).score for texts in outputs)
        print(f"From {lang}, the demo's {len(rows)} turns: chrF {ours:.1f} against {theirs:.1f}")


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


def main(folder, test, dialogs="20"):
    model = dragoman.load(folder)
    test = read_items(Path(test), "dialogs", build("reader", {"name": "bcontrast"}))
    warm(model)
    time_a_turn(model, test[: int(dialogs)])
    glossary(model, test)
    outside_the_domain(model)


if __name__ == "__main__":
    main(*sys.argv[1:])
