"""Writes a back-off table as an ARPA file."""

import gzip
import io
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from dragoman.arpa.listing import ngrams_of, nodes_of_order
from dragoman.arpa.tabulate import BackoffTable
from dragoman.errors import file_error, unwritable
from dragoman.files.outputs import write_whole

LINES = 1 << 16  # formatted at a time


def check_target(path: Path, inputs: Iterable[Path]) -> None:
    """Refuse, before any work, a place that cannot be written or that holds an input."""
    if not path.parent.is_dir():
        raise file_error(path, None, "its folder does not exist. Make it, or change --arpa.")
    if path.exists() and not path.is_file():
        raise file_error(path, None, "this is not a plain file. Give --arpa a file's name.")
    if path.exists() and any(other.exists() and path.samefile(other) for other in inputs):
        raise file_error(path, None, "this is one of the inputs. Give --arpa another name.")


def write_arpa(table: BackoffTable, path: Path) -> str:
    """Write atomically, gzipped if the name ends in `.gz`. Return a summary for the user."""
    content = io.BytesIO()
    levels = [nodes_of_order(table.index, n) for n in range(1, len(table.index.ends))]
    counts = [count for nodes in levels if (count := int(table.listed[nodes].sum()))]
    content.writelines(piece.encode() for piece in _chunks(table, counts))
    data = content.getvalue()
    try:
        write_whole(path, gzip.compress(data, 6, mtime=0) if path.suffix.lower() == ".gz" else data)
    except OSError as error:
        raise unwritable(path, error, "or change --arpa") from error
    return f"Wrote {path}: " + ", ".join(f"{c:,} {n}-grams" for n, c in enumerate(counts, 1)) + "."


def _chunks(table: BackoffTable, counts: list[int]) -> Iterator[str]:
    words = np.array(table.vocabulary.words, object)
    yield "\\data\\\n" + "".join(f"ngram {n}={count}\n" for n, count in enumerate(counts, 1))
    for n in range(1, len(counts) + 1):
        yield f"\n\\{n}-grams:\n"
        nodes = nodes_of_order(table.index, n)
        nodes = nodes[table.listed[nodes]]
        line = "{:.7f}\t{}\t{:.7f}\n" if n < len(counts) else "{:.7f}\t{}\n"
        for some in np.split(nodes, range(LINES, len(nodes), LINES)):
            logs = np.log10(table.probabilities[some].clip(1e-99, 1)).tolist()
            ngrams = map(" ".join, words[ngrams_of(table.index, some, n)].tolist())
            yield "".join(map(line.format, logs, ngrams, np.log10(table.backoffs[some]).tolist()))
    yield "\n\\end\\\n"
