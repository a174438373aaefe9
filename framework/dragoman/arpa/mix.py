"""Linear interpolation of ARPA files."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from dragoman.arpa.joint import ExtendedVocabularyLM, LinearInterpolation, on_known_words
from dragoman.arpa.listing import blocks_of
from dragoman.arpa.read import read_arpa
from dragoman.arpa.tabulate import BackoffTable, tabulate
from dragoman.errors import file_error
from dragoman.files.text import read_text
from dragoman.interfaces import LM
from dragoman.ngram import EOS, Query, Text, Vocabulary
from dragoman.ngram.em import best_weights

MIN_KNOWN = 0.1  # of the dev text's words


@dataclass
class Mixed:
    """The mixture, with perplexities on the dev text: with `</s>`, without OOVs of every file."""

    table: BackoffTable
    weights: list[float]
    perplexities: list[float]  # each file's, over the joint vocabulary
    exact: float  # the mixture's
    approximate: float  # the table's
    tokens: int
    oov: int


def mix(paths: Sequence[Path], dev: Path) -> Mixed:
    """Interpolate the files at the weights that minimise the perplexity of `dev`."""
    # As bytes, since ARPA words may hold characters that only Unicode counts as white space.
    lines = read_text(dev).encode().splitlines()
    sentences = ([word.decode() for word in line.split()] for line in lines)
    files = [read_arpa(path) for path in paths]
    joint = Vocabulary(list(dict.fromkeys(word for own, _ in files for word in own.words)))
    query = Query.sentences(Text.of(sentences, joint).tokens)
    known = query.words < len(joint)
    if (share := known[query.words != EOS].mean()) < MIN_KNOWN:
        raise file_error(
            dev,
            None,
            f"the LMs know only {share:.0%} of its words. Give plain text, a sentence a line, "
            "tokenised and in the same letter case as theirs.",
        )
    lms: list[LM] = []
    blocks = []
    for own, bank in files:
        lms.append(extended := ExtendedVocabularyLM.of(bank, own, joint))
        blocks += extended.renumbered(blocks_of(bank))
    probabilities = on_known_words(lms, query)
    mixture = LinearInterpolation(lms, best_weights(probabilities))
    order = max(block.shape[1] for block in blocks)
    table = tabulate(lambda ngrams: mixture.members(ngrams)[:, 0], joint, blocks, order)
    columns = [probabilities, probabilities @ mixture.weights, table.score(query)[known]]
    *each, exact, approximate = np.exp(-np.log(np.column_stack(columns)).mean(axis=0)).tolist()
    tokens = int(known.sum())
    return Mixed(
        table, mixture.weights.tolist(), each, exact, approximate, tokens, len(known) - tokens
    )
