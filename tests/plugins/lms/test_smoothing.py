import itertools
from collections import Counter, defaultdict

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array

from dragoman.ngram import BOS, EOS, Query, Text
from dragoman.ngram.counting import count
from dragoman_plugins.lms.kneser_ney import KneserNey
from dragoman_plugins.lms.witten_bell import WittenBell
from tests.samples import zipf_sentences


def textbook(sentences, order, size, kneser_ney):
    """P(word | context), with dictionaries, as Chen and Goodman write it."""
    raw = Counter()
    for words in sentences:
        padded = ["<s>", *words, "</s>"]
        for end, n in itertools.product(range(2, len(padded) + 1), range(1, order + 1)):
            if n <= end:
                raw[tuple(padded[end - n : end])] += 1
    before = Counter(gram[1:] for gram in raw)
    rows, tallies = defaultdict(dict), defaultdict(Counter)
    for gram, c in raw.items():
        c = before[gram] if kneser_ney and len(gram) < order and gram[0] != "<s>" else c
        rows[gram[:-1]][gram[-1]] = c
        tallies[len(gram)][c] += 1

    def discount(c, length):
        n, r = tallies[length], min(c, 3)
        return c and r - (r + 1) * n[1] / (n[1] + 2 * n[2]) * n[r + 1] / n[r]

    def probability(word, context):
        lower = probability(word, context[1:]) if context else 1 / (size - 1)
        if not (row := rows.get(context)):
            return lower
        c, total = row.get(word, 0), sum(row.values())
        if not kneser_ney:
            return (c + len(row) * lower) / (total + len(row))
        freed = sum(discount(each, len(context) + 1) for each in row.values())
        return (c - discount(c, len(context) + 1) + freed * lower) / total

    return probability


@pytest.mark.parametrize("builder", [KneserNey, WittenBell])
@pytest.mark.parametrize("order", [1, 2, 3, 4])
def test_whole_counts_give_the_textbook_model(builder, order):
    sentences = zipf_sentences(3000, seed=1, size=3000)
    text = Text.of(sentences)
    halves = csr_array(np.eye(2)[np.arange(len(sentences)) % 2])
    bank = builder(order).build(text, halves, text.vocabulary.uniform())
    for member in range(2):
        oracle = textbook(sentences[member::2], order, len(text.vocabulary), builder is KneserNey)
        for words in zipf_sentences(25, seed=2, size=3000):
            ids = [BOS, *(text.vocabulary.ids.get(word, 0) for word in words), EOS]
            padded = ("<s>", *words, "</s>")
            expected = [
                oracle(padded[i], padded[max(0, i - order + 1) : i]) for i in range(1, len(padded))
            ]
            found = bank.members(Query.sentences(np.array(ids, np.int32)))[:, member]
            np.testing.assert_allclose(found, expected, rtol=1e-5)


def test_expected_counts_average_over_every_possible_membership():
    text = Text.of(map(str.split, ["a b a b", "c a b", "a b", "b a b c"]))
    chances = np.array([0.3, 0.9, 0.5, 0.2])
    expected = defaultdict(lambda: np.zeros(6))
    # At the highest order: each occurrence is its own coin, as in Zhang and Chiang.
    index, leaves = text.ngrams(2)
    occurrences = [
        (leaves[t], chances[s])
        for s in range(4)
        for t in range(text.starts[s] + 1, text.starts[s + 1])
    ]
    for node in {node for node, _ in occurrences}:
        coins = np.array([p for other, p in occurrences if other == node])
        for heads in itertools.product([0, 1], repeat=len(coins)):
            c = sum(heads)
            outcome = [c > 0, c == 1, c == 2, c == 3, c == 4, c]
            expected[node] += np.where(heads, coins, 1 - coins).prod() * np.array(outcome)
    counts = count(text, csr_array(chances[:, None]), 2, continuation=True)
    found = dict(zip(counts.node, np.vstack([counts.chance, counts.mean]).T, strict=True))
    for node, row in expected.items():
        np.testing.assert_allclose(found[node], row, atol=1e-6)
    for word in set(index.suffixes[list(expected)]):
        predecessors = [row[0] for node, row in expected.items() if index.suffixes[node] == word]
        assert found[word][5] == pytest.approx(sum(predecessors))


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    sentences=st.lists(st.lists(st.sampled_from(["a", "b", "c", "<s>"]), max_size=7), min_size=1),
    builder=st.sampled_from([KneserNey, WittenBell]),
    order=st.integers(1, 6),
    context=st.lists(st.sampled_from([0, 3, 4, 5, 99]), max_size=6),
    seed=st.integers(0, 9),
)
def test_every_member_sums_to_one_on_any_text(sentences, builder, order, context, seed):
    text = Text.of(sentences)
    soft = np.random.default_rng(seed).choice([0, 0.02, 0.5, 1], (len(sentences), 3))
    bank = builder(order).build(text, csr_array(soft * [1, 1, 0]), text.vocabulary.uniform())
    table = bank.members(Query.after([BOS, *context], range(len(text.vocabulary))))
    np.testing.assert_allclose(table.sum(axis=0), 1, atol=1e-6)
    assert (np.delete(table, BOS, axis=0) > 0).all()
