"""Checks on anything that answers a `Query`: a policy's scorer, or an LM's members."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from dragoman.arrays import Ints
from dragoman.ngram.text import BOS, EOS, UNK, Query
from dragoman.testing.checks import check_array, check_distributions, given, require, same

__tracebackhide__ = True

Answer = Callable[[Query], Any]

_OWN_CONTEXT = (
    "Entry i may use only words[i], and the tokens from the nearest <s> or </s> up to at[i]."
)


def check_normalised(
    answer: Answer, sentence: Ints, known: int, new: int, members: tuple[int, ...] = ()
) -> None:
    """Over `known` words and `new` ones of this dialog, after prefixes of `sentence`, and more."""
    contexts = {
        "the start of a turn": [BOS],
        "a word": list(sentence[:2]),
        "a whole turn": list(sentence[:-1]),
        "unknown words": [BOS, UNK, UNK],
        "the newest word": [BOS, known + new - 1],
        "a fragment, which starts with </s>": [EOS, *sentence[1:-1][:2]],
    }
    for case, context in contexts.items():
        query = Query.after(context, np.arange(known + new))
        with given(f"{case} as the context", query):
            found = answer(query)
            check_array(found, (len(query), *members), "The answer")
            check_distributions(found.T, "The probabilities of all the words")
            require(not found[BOS].any(), "<s> is never predicted, so its probability must be 0.")
            require(
                np.delete(found[:known], BOS, axis=0).all(),
                "A word of the vocabulary, </s> or <unk> has probability 0, which makes the "
                "perplexity infinite. Leave the background, or the base, some weight.",
            )


def check_causal(answer: Answer, sentence: Ints, other: Ints, words: int) -> None:
    """`answer` must give each word of `sentence` what it gives when it sees nothing else."""
    ends = range(1, len(sentence))
    ids = sentence.tolist()
    alone = np.concatenate([answer(Query.after(ids[:end], [ids[end]])) for end in ends])

    def check(found: Any, what: str, expected: Any = alone) -> None:
        require(
            same(found, expected),
            f"It leaks the future: a word's probability depends on {what}. {_OWN_CONTEXT}",
        )

    for end in ends:
        found = answer(Query.after(ids[:end], np.arange(words)))[ids[end]]
        check(found, "which other words the query asks for", alone[end - 1])
    check(answer(Query.sentences(sentence)), "later words of its turn")
    batch = answer(Query.sentences(np.concatenate([other, sentence, other])))
    check(batch[len(other) - 1 :][: len(alone)], "other sentences of the same query")
    # A decoder's beam: contexts end to end with no </s>, and asked about in any order.
    tokens = np.concatenate([other[:-1], *(sentence[:end] for end in ends)])
    at = len(other) - 2 + np.cumsum(ends)
    beam = answer(Query(tokens, at[::-1].copy(), sentence[:0:-1].copy()))
    check(beam[::-1], "other hypotheses in a decoder's query")
