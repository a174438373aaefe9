"""Building, scoring and clustering on SGD, beside lmplz, the kenlm module and scikit-learn.

Each section says what it times. numba's code is already compiled and cached.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections import Counter
from functools import partial
from itertools import chain, compress
from operator import itemgetter
from pathlib import Path

import kenlm
import numpy as np
from propcache.api import cached_property
from sklearn.cluster import KMeans

import dragoman
from dragoman.adaptation.subdomains import dialog_vectors
from dragoman.arrays import dense, one_hot, row_norms
from dragoman.interfaces import Context
from dragoman.ngram import UNK, Query
from dragoman.registry import build
from dragoman_plugins.clusterers.spkmeans import SphericalKMeans
from dragoman_plugins.featurizers.tfidf import Tfidf
from dragoman_plugins.tokenizers.words import Words
from tests.benchmarks import building
from tests.benchmarks.measure import best_time, best_times, cpu_time, row, target

K, COPIES, SHARED_WORDS, SEEDS = 30, 10, 100, 5
EARLY, LATE, PROBES = 10, 2000, 300
OPEN = "import sys, dragoman; model = dragoman.load(sys.argv[1])"


class Bench:
    """What the sections share, each part made on first use."""

    def __init__(self, root, model, cpu, folder):
        self.parts = build("reader", {"name": "sgd"}).parts(root)
        self.model, self.folder, self.kind = model, folder, "cpu" if cpu else "wall"
        clock = cpu_time if cpu else time.perf_counter
        self.time, self.times = partial(best_time, clock=clock), partial(best_times, clock=clock)

    def lines(self, part):
        return [" ".join(Words()(turn.text)) for d in self.parts[part] for turn in d.turns]

    def write(self, name, lines):
        (self.folder / name).write_text("".join(line + "\n" for line in lines), "utf-8")
        return self.folder / name

    @cached_property
    def train(self):
        return self.lines("train")

    @cached_property
    def file(self):
        return self.write("train.txt", self.train)

    @cached_property
    def vectors(self):
        turns = [[turn.text for turn in dialog.turns] for dialog in self.parts["train"]]
        encoder = Tfidf().fit(["\n".join(texts) for texts in turns], Context(0, "en", Words()))
        vectors = dialog_vectors(encoder, turns)
        # scikit-learn refuses wider indices.
        vectors.indices, vectors.indptr = np.int32(vectors.indices), np.int32(vectors.indptr)
        return vectors

    @cached_property
    def labels(self):
        """Each training line's cluster."""
        labels = SphericalKMeans().cluster(self.vectors, K, Context(0, "en", Words()))
        return np.repeat(labels, [len(dialog.turns) for dialog in self.parts["train"]])

    @cached_property
    def arpas(self):
        """lmplz's background and cluster LMs, and the seconds that they took."""
        files = [self.file]
        files += [self.write(f"{h}.txt", compress(self.train, self.labels == h)) for h in range(K)]
        seconds = self.time(lambda: list(map(estimate_arpa, files)), 1)
        return [file.with_suffix(".arpa") for file in files], seconds


def estimate_arpa(file):
    """lmplz clears what memory it is given, so a small text is quickest with little."""
    memory = f"{max(50, 4 * file.stat().st_size >> 20)}M"
    options = ["-o", str(building.ORDER), "-S", memory, "-T", file.parent, "--discount_fallback"]
    command = ["lmplz", *options, "--text", file, "--arpa", file.with_suffix(".arpa")]
    subprocess.run(command, check=True, capture_output=True)


def python(*arguments):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout


def builds(bench):
    """From tokenised files to 3-gram LMs on disk: our arrays, lmplz's ARPA. Ours is a call in a
    running process, unless the row says otherwise. The clusters are given to both."""
    file, labels = bench.file, bench.labels
    ours, theirs = bench.times([lambda: building.build(file), lambda: estimate_arpa(file)])
    row("one LM", ours, "lmplz", theirs)
    target("share of lmplz's time", ours / theirs, 1)
    fresh = bench.time(lambda: python("-m", building.__name__, file, 1), 2)
    row("one LM in a new process, with imports", fresh, "lmplz", theirs)
    ours, theirs = bench.time(lambda: building.build(file, labels)), bench.arpas[1]
    row(f"{K} + 1 LMs", ours, "lmplz", theirs)
    target("share of lmplz's time", ours / theirs, 1 / 3)


def scoring(bench):
    """From the test turns, as tokenised strings, to log10 probabilities, with the models loaded.
    kenlm has its default and fastest structure, probing. The mixture's weights are fixed."""
    lines = bench.lines("test")
    vocabulary, background, bank = building.estimate(bench.train, bench.labels)
    config = kenlm.Config()
    config.show_progress, config.arpa_complain = False, kenlm.ARPALoadComplain.NONE
    models = [kenlm.Model(str(arpa), config) for arpa in bench.arpas[0]]
    weights = np.append(0.5, 0.5 * np.bincount(bench.labels) / len(bench.labels))

    def ask():
        text = building.read(lines, vocabulary)
        text.tokens[text.tokens >= len(vocabulary)] = UNK
        return Query.sentences(text.tokens), text.starts[:-1] - np.arange(len(text))

    def our_sentences():
        query, starts = ask()
        return np.add.reduceat(np.log10(background.members(query)[:, 0]), starts)

    def their_sentences():
        return list(map(models[0].score, lines))

    def our_mixture():
        query = ask()[0]
        clusters = bank.members(query) @ weights[1:]
        return np.log10(weights[0] * background.members(query)[:, 0] + clusters)

    def their_mixture():
        scores = (chain.from_iterable(map(model.full_scores, lines)) for model in models)
        table = np.array([np.fromiter(map(itemgetter(0), s), np.float32) for s in scores])
        return np.log10(weights @ np.exp(table * np.float32(np.log(10))))

    words = len(ask()[0])
    ours, theirs = bench.times([our_sentences, their_sentences], 30)
    row(f"one LM, {words} words", 1e3 * ours, "Model.score", 1e3 * theirs, "ms")
    target("share of kenlm's time", ours / theirs, 1)
    ours, theirs = (10 ** -(np.sum(f()) / words) for f in (our_sentences, their_sentences))
    row("  perplexity", ours, "kenlm", theirs, "")
    ours, theirs = bench.times([our_mixture, their_mixture])
    row(f"mixture of {K} + 1 LMs", 1e3 * ours, f"{K + 1} kenlm models", 1e3 * theirs, "ms")
    target("share of kenlm's time", ours / theirs, 1 / 5)
    # lmplz gives each cluster a vocabulary of its own, so the two mixtures are not quite the same.
    ours, theirs = (10 ** -f().mean() for f in (our_mixture, their_mixture))
    row("  perplexity", ours, "kenlm", theirs, "")


def live(bench):
    """A stored model. Opening is a whole new Python process, with the files in the page cache.
    `observe` is timed on the same test turns, in copies of a short and of a long session."""
    if not bench.model:
        print("skipped: no MODEL was given")
        return
    seconds = bench.time(lambda: python("-c", OPEN, bench.model))
    row("open", seconds)
    target("seconds", seconds, 1)
    score = OPEN + "; model.session().score('I need a table for two')"
    row("open, and the first score", bench.time(lambda: python("-c", score, bench.model)))
    turns = [(turn.text, turn.speaker) for d in bench.parts["test"] for turn in d.turns]
    model = dragoman.load(bench.model)
    times = {EARLY: [], LATE: []}
    sessions = {length: model.session() for length in times}
    for length, session in sessions.items():
        for turn in turns[:length]:
            session.observe(*turn)
    for turn in turns[LATE : LATE + PROBES]:
        for length, session in sessions.items():
            copies = [session.copy() for _ in range(3)]
            calls = [bench.time(partial(copy.observe, *turn), 1) for copy in copies]
            times[length].append(1e3 * np.median(calls))
    for length, found in times.items():
        row(f"observe after {length} turns, mean", np.mean(found), unit="ms")
        row("  99th percentile", np.percentile(found, 99), unit="ms")
    target("ms, the larger mean", max(map(np.mean, times.values())), 1)
    target("growth, allowing a tenth for noise", np.mean(times[LATE]) / np.mean(times[EARLY]), 1.1)


def scaling(bench):
    """Builds as above, each in its own process, on SGD and on SYNTHETIC text: ten copies of SGD,
    each with its own spelling of all but the 100 commonest words, so that n-gram types grow."""
    counts = Counter(chain.from_iterable(map(str.split, bench.train)))
    large = bench.folder / "large.txt"
    text = bench.file.read_text("utf-8").replace("\n", " \n ").split(" ")
    shared = {word: word for word, _ in counts.most_common(SHARED_WORDS)} | {"\n": "\n", "": ""}
    with large.open("w", encoding="utf-8") as file:
        for copy in range(COPIES):
            spelling = {word: f"{word}~{copy}" for word in counts} | shared
            file.write(" ".join(map(spelling.__getitem__, text)).replace(" \n ", "\n"))
    clusters = [[bench.folder / "small.npy"], [bench.folder / "large.npy"]]
    np.save(clusters[0][0], bench.labels)
    np.save(clusters[1][0], np.tile(bench.labels, COPIES))
    for name, labels in (("one LM", [[], []]), (f"{K} + 1 LMs", clusters)):
        one = json.loads(python("-m", building.__name__, bench.file, 3, *labels[0]))
        ten = json.loads(python("-m", building.__name__, large, 2, *labels[1]))
        row(f"{name}, ten times the text", ten[bench.kind], "SGD", one[bench.kind])
        target("times the time", ten[bench.kind] / one[bench.kind], 10)
        row("  peak memory", ten["peak"], "SGD", one["peak"], "GB")
        target("times the memory", ten["peak"] / one["peak"], 10)
        net = [run["peak"] - run["idle"] for run in (ten, one)]
        row("  peak memory above the idle process's", net[0], "SGD", net[1], "GB")
        if not labels[0]:
            row("  n-gram types", ten["types"] / 1e6, "SGD", one["types"] / 1e6, "M")
            theirs = bench.time(lambda: estimate_arpa(large), 1)
            row("  beside lmplz on the same text", ten[bench.kind], "lmplz", theirs)


def clustering(bench):
    """The training dialogs' sparse TF-IDF rows, as means over five seeds. The objective is the
    mean cosine to the cluster's mean direction; inertia is what KMeans itself minimises."""
    vectors = bench.vectors

    def measure(cluster):
        found, figures = [], []
        for seed in range(SEEDS):
            seconds = bench.time(lambda seed=seed: found.append(cluster(seed)), 1)
            lengths = row_norms(dense(one_hot(found[-1], K).T @ vectors))
            inertia = (vectors.data**2).sum() - (lengths**2 / np.bincount(found[-1])).sum()
            figures.append([seconds, lengths.sum() / vectors.shape[0], inertia])
        return np.mean(figures, axis=0)

    ours = measure(lambda seed: SphericalKMeans().cluster(vectors, K, Context(seed, "en", Words())))
    restarts = SphericalKMeans().restarts
    for n_init in (1, restarts):
        theirs = measure(
            lambda s, n=n_init: KMeans(K, n_init=n, random_state=s).fit_predict(vectors)
        )
        row(f"spkmeans, {restarts} restarts, k={K}", ours[0], f"KMeans(n_init={n_init})", theirs[0])
        target("share of KMeans's time", ours[0] / theirs[0], 1)
        row("  objective", ours[1], "KMeans", theirs[1], "")
        target("KMeans's objective over ours", theirs[1] / ours[1], 1)
        row("  inertia", ours[2], "KMeans", theirs[2], "")


SECTIONS = {section.__name__: section for section in (builds, scoring, live, scaling, clustering)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds the public corpora")
    parser.add_argument("model", type=Path, nargs="?", help="the default run's model of SGD")
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=list(SECTIONS))
    parser.add_argument("--cpu", action="store_true", help="CPU time, for a busy machine")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(options.data, options.model, options.cpu, Path(folder))
        for name in options.only:
            print(f"\n{name} ({bench.kind} time). {SECTIONS[name].__doc__}", flush=True)
            SECTIONS[name](bench)
