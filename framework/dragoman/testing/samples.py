"""The sample texts, dialogs and vectors that the suites run on. All text is model-written."""

from functools import cache

import numpy as np
import scipy

from dragoman.arrays import Floats, Vectors, unit_rows
from dragoman.clustering.pipeline import Pipeline
from dragoman.config.compose import compose_config, resolve
from dragoman.data import Dialog, Turn

TOPICS = {
    "clinic": "fever cough tablet doctor nurse bandage",
    "hotel": "suite towel breakfast luggage pillow balcony",
    "railway": "platform ticket express carriage timetable sleeper",
}
_TEMPLATES = (
    "where is the {}",
    "i need a {} and a {}",
    "the {} is here",
    "is that your {}",
    "{} please",
)

# Three for each topic, in order.
UTTERANCES = [
    "I have a fever and a cough.",
    "The doctor gave me a tablet for the fever.",
    "Is the doctor worried about my cough?",
    "Does the hotel room have a balcony?",
    "Breakfast is served in your hotel room.",
    "We would like breakfast on the balcony.",
    "Which platform does the train leave from?",
    "One ticket for the night train, please.",
    "Show your ticket on the platform.",
]
NO_LANGUAGE = "qaa"  # a code that ISO 639 keeps for private use
ODD_TEXTS = {
    "empty text": "",
    "white space alone": " \t\u00a0\n",
    "punctuation alone": "?!…",
    "unknown words": "quixotic zebras juggle",
    "other scripts": "Grüße, привет, مرحبا, 你好 😀",
    "text that looks like markers": "<s> <unk> </s>",
}


@cache
def pipeline(seed: int = 0) -> Pipeline:
    """Return a pipeline with no random stage, so only the tested plugin can follow the seed."""
    stages = "tokenizer=words", "featurizer=tfidf", "clusterer=reference", "lm=kneser_ney"
    return Pipeline.of(resolve(compose_config([*stages, f"seed={seed}"])))


def dialogs(n: int, seed: int) -> list[Dialog]:
    """Generate dialogs of one topic each, so adapting pays. Language "xx" is English reversed."""
    rng, made = np.random.default_rng(seed), []
    for number in range(n):
        label, turns = list(TOPICS)[number % len(TOPICS)], []
        words = rng.choice(TOPICS[label].split(), 3, replace=False)
        for position in range(6):
            text = _TEMPLATES[rng.integers(3) + 2 * (position % 2)].format(*rng.choice(words, 2))
            speaker = ["guest", "clerk"][position % 2]
            if position == 3:
                turns.append(Turn(text[::-1], speaker, "xx", text))
            else:
                turns.append(Turn(text, speaker, "en", text[::-1] if position else None))
        made.append(Dialog(f"{seed}-{number}", tuple(turns), label))
    return made


def scattered(n: int, d: int = 12) -> Floats:
    """Return unit rows [n, d] with no clusters, on which a random clusterer's results vary."""
    rng = np.random.default_rng(0)
    kept = (rng.random((n, d)) < 0.5) | np.eye(d, dtype=bool)[np.arange(n) % d]
    return unit_rows((rng.random((n, d)) * kept).astype(np.float32))


def vectors() -> dict[str, Vectors]:
    """Return the edge cases of unit or zero rows, dense and sparse, by their descriptions."""
    rows = scattered(24)
    signs = np.resize(np.array([1, -1], np.float32), rows.shape[1])
    cases = {
        "vectors": rows,
        "vectors with negative entries": rows * signs,
        "some zero vectors": rows * (np.arange(len(rows)) % 5 > 0)[:, None],
        "identical points": rows[[0] * len(rows)],
        "two distinct points, repeated": rows[[0, 1] * 12],
        "one item": rows[:1],
    }
    sparse = {f"{case} (sparse)": scipy.sparse.csr_array(rows) for case, rows in cases.items()}
    return cases | sparse
