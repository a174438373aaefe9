"""Checks that a policy's scorer, or an LM's members, are normalised and causal."""

from collections.abc import Callable
from typing import Any

import numpy as np

from dragoman.arrays import Ints
from dragoman.ngram import BOS, EOS, UNK, Query
from dragoman.testing.checks import check_array, check_distributions, given, same

__tracebackhide__ = True

_OWN_CONTEXT = (
    "Entry i may use only words[i], and the tokens from the nearest <s> or </s> up to at[i]."
)


def check_normalised(
    score: Callable[[Query], Any],
    sentence: Ints,
    known: int,
    new: int,
    members: tuple[int, ...] = (),
    smoothed: bool = True,
) -> None:
    """Check that the probabilities of all words sum to 1, in six contexts.

    There are `known` words in the vocabulary, and `new` ones that only this dialog has used.
    `members` is the shape of the result for one word: () from a scorer, and (k,) from an LM.
    A `smoothed` model may give no word of the vocabulary probability 0.
    """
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
            found = score(query)
            check_array(found, (len(query), *members), "The scores")
            check_distributions(found.T, "The probabilities of all the words")
            assert not found[BOS].any(), "<s> is never predicted, so its probability must be 0."
            assert not smoothed or np.delete(found[:known], BOS, axis=0).all(), (
                "A word of the vocabulary, </s> or <unk> has probability 0, which makes the "
                "perplexity infinite. Leave the background, or the base, some weight."
            )


def check_causal(score: Callable[[Query], Any], sentence: Ints, other: Ints, words: int) -> None:
    """Check that each word of `sentence` scores the same, whatever else is in the query."""
    ends = range(1, len(sentence))
    ids = sentence.tolist()
    alone = np.concatenate([score(Query.after(ids[:end], [ids[end]])) for end in ends])

    def check(found: Any, what: str, expected: Any = alone) -> None:
        assert same(found, expected), (
            f"It leaks the future: a word's probability depends on {what}. {_OWN_CONTEXT}"
        )

    for end in ends:
        found = score(Query.after(ids[:end], np.arange(words)))[ids[end]]
        check(found, "which other words the query asks for", alone[end - 1])
    check(score(Query.sentences(sentence)), "later words of its turn")
    batch = score(Query.sentences(np.concatenate([other, sentence, other])))
    check(batch[len(other) - 1 :][: len(alone)], "other sentences of the same query")
    # A decoder's beam: contexts end to end with no </s>, and asked about in any order.
    tokens = np.concatenate([other[:-1], *(sentence[:end] for end in ends)])
    at = len(other) - 2 + np.cumsum(ends)
    beam = score(Query(tokens, at[::-1].copy(), sentence[:0:-1].copy()))
    check(beam[::-1], "other hypotheses in a decoder's query")
