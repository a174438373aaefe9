"""From a tokenised file to LMs on disk. As a script, it does so once in a process of its own."""

import json
import sys
import time
from pathlib import Path

import numpy as np

from dragoman.arrays import one_hot
from dragoman.ngram.text import Text, unigram
from dragoman_plugins.lms.kneser_ney import KneserNey

ORDER = 3


def read(lines, known=None):
    """Number the words, as `dragoman run` does with what its tokenizer gives."""
    return Text.of(map(str.split, lines), known)


def estimate(lines, labels=None):
    """The vocabulary, the background and, given each line's cluster, the clusters' bank."""
    text, builder = read(lines), KneserNey(ORDER)
    vocabulary = text.vocabulary
    lms = [builder.build(text, one_hot(np.zeros(len(text), int), 1), vocabulary.uniform())]
    if labels is not None:
        memberships = one_hot(labels, labels.max() + 1)
        lms.append(builder.build(text, memberships, unigram(lms[0].members, vocabulary)))
    return vocabulary, *lms


def build(path, labels=None):
    """Estimate, and write all that a stored model would hold of the LMs. Gives the n-gram types."""
    with path.open(encoding="utf-8") as lines:
        vocabulary, *lms = estimate(lines, labels)
    index = lms[0].index
    arrays = [index.keys, index.suffixes, index.ends, index.slots]
    for lm in lms:
        tables = lm.probabilities, lm.backoffs
        arrays += [lm.base, *(a for t in tables for a in (t.data, t.indices, t.indptr))]
    with path.with_suffix(".built").open("wb") as file:
        file.write(json.dumps(vocabulary.words).encode())
        for array in arrays:
            np.save(file, array)
    path.with_suffix(".built").unlink()
    return len(index)


def peak_gigabytes():
    """On Linux. `getrusage` would not do: its peak starts from that of the parent process."""
    status = Path("/proc/self/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) / 2**20


if __name__ == "__main__":
    path, repeats, *labels = sys.argv[1:]
    labels = np.load(labels[0]) if labels else None
    estimate(["a b"], np.zeros(1, int))  # loads the compiled code
    idle, wall, cpu = peak_gigabytes(), [], []
    for _ in range(int(repeats)):
        start = time.perf_counter(), time.process_time()
        types = build(Path(path), labels)
        wall.append(time.perf_counter() - start[0])
        cpu.append(time.process_time() - start[1])
        if len(wall) == 1:
            peak = peak_gigabytes()
    print(
        json.dumps({"wall": min(wall), "cpu": min(cpu), "idle": idle, "peak": peak, "types": types})
    )
