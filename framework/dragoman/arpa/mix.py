"""Linear interpolation of ARPA files."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from dragoman.arpa.joint import Blend, Widened, best_weights, on_known_words
from dragoman.arpa.listing import blocks_of
from dragoman.arpa.read import read_arpa
from dragoman.arpa.tabulate import Table, tabulate
from dragoman.errors import file_error
from dragoman.files import read_text
from dragoman.interfaces import LM
from dragoman.ngram.lines import text_of_lines
from dragoman.ngram.text import EOS, Query, Vocabulary

LEAST_KNOWN = 0.1  # of the dev text's words


@dataclass
class Mixed:
    """Perplexities are on the dev text. They count `</s>`, and no word that every file lacks."""

    table: Table
    weights: list[float]
    perplexities: list[float]  # each file's, over the joint vocabulary
    exact: float  # the mixture's
    approximate: float  # the table's
    tokens: int
    oov: int


def mix(paths: Sequence[Path], dev: Path) -> Mixed:
    lines = read_text(dev).encode()
    files = [read_arpa(path) for path in paths]
    joint = Vocabulary(list(dict.fromkeys(word for own, _ in files for word in own.words)))
    query = Query.sentences(text_of_lines(lines, joint).tokens)
    known = query.words < len(joint)
    if (share := known[query.words != EOS].mean()) < LEAST_KNOWN:
        raise file_error(
            dev,
            None,
            f"the LMs know only {share:.0%} of its words. Give plain text, a sentence a line, "
            "tokenised and in the same letter case as theirs.",
        )
    lms: list[LM] = []
    blocks = []
    for own, bank in files:
        lms.append(widened := Widened.of(bank, own, joint))
        blocks += widened.renumbered(blocks_of(bank))
    probabilities = on_known_words(lms, query)
    blend = Blend(lms, best_weights(probabilities))
    order = max(block.shape[1] for block in blocks)
    table = tabulate(lambda asked: blend.members(asked)[:, 0], joint, blocks, order)
    columns = [probabilities, probabilities @ blend.weights, table.score(query)[known]]
    *each, exact, approximate = np.exp(-np.log(np.column_stack(columns)).mean(axis=0)).tolist()
    tokens = int(known.sum())
    return Mixed(
        table, blend.weights.tolist(), each, exact, approximate, tokens, len(known) - tokens
    )
