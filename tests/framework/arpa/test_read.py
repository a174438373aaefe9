import gzip
import itertools
from pathlib import Path

import numpy as np
import pytest

from dragoman import DragomanError
from dragoman.arpa.read import read_arpa
from dragoman.ngram import BOS, EOS, Query, Text
from tests.peers import lmplz, needs_lmplz, write_sentences
from tests.samples import zipf_sentences

# Not normalised, with mass on <s>. "b a c" lacks its context and its suffix.
ROUGH = """A comment.

\\data\\
ngram 1=6
ngram 2=4
ngram 3=2

\\1-grams:
-1.0 <s> -0.3
-0.7 </s> -0.5
-0.5 a -0.2
-0.6 b
-0.9 c -0.1
-1.5 <UNK>

\\2-grams:
-0.3 <s> a -0.1
-1.9 a b -0.4
-0.4 c </s>
-0.2 </s> <s>

\\3-grams:
-0.2 <s> a b
-0.1 b a c

\\end\\
"""


def read(text):
    Path("lm.arpa").write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_arpa(Path("lm.arpa"))


def by_the_book(context, word):
    rows = [line.split() for line in ROUGH.replace("<UNK>", "<unk>").splitlines()]
    entries = {
        tuple(x for x in row if x[0] != "-"): [float(x) for x in row if x[0] == "-"] + [0]
        for row in rows
        if row and row[0][0] == "-"
    }
    if (*context, word) in entries:
        return 10 ** entries[*context, word][0]
    return 10 ** entries.get(context, [0, 0])[1] * by_the_book(context[1:], word)


@pytest.mark.parametrize("packed", [False, True])
def test_a_rough_file_gives_its_own_ratios_normalised(packed):
    vocabulary, bank = read(gzip.compress(ROUGH.encode()) if packed else ROUGH)
    words = vocabulary.words
    for start, n in itertools.product([BOS, EOS], range(3)):
        for context in itertools.product([0, 3, 4, 5], repeat=n):
            spelled = ["<s>"] * (start == BOS) + [words[i] for i in context]
            wanted = np.array([by_the_book(tuple(spelled[-2:]), w) * (w != "<s>") for w in words])
            found = bank.members(Query.after([start, *context], np.arange(6)))[:, 0]
            assert found == pytest.approx(wanted / wanted.sum(), rel=1e-9)


@pytest.mark.parametrize("never", ["-99", "-inf"])
def test_no_word_is_impossible(never):
    text = ROUGH.replace("-1.5 <UNK>\n", "").replace("1=6", "1=5")
    for value in ("-0.6", "-1.9", "-0.1"):
        text = text.replace(value, never)
    _, bank = read(text)
    for context in itertools.product([0, 3, 4, 5], repeat=2):
        found = bank.members(Query.after([BOS, *context], [0, 2, 3, 4, 5]))
        assert found.min() > 0 and found.sum() == pytest.approx(1, abs=1e-8)


@needs_lmplz
def test_it_scores_as_kenlm_does(kenlm, tmp_path):
    path = lmplz(write_sentences(tmp_path / "t", zipf_sentences(400, 0)), 4, tmp_path / "lm")
    (vocabulary, bank), peer = read_arpa(path), kenlm.Model(str(path))
    sentences = zipf_sentences(50, 1)
    tokens = Text.of(sentences, vocabulary).tokens
    tokens[tokens >= len(vocabulary)] = 0
    wanted = [score for s in sentences for score, _, _ in peer.full_scores(" ".join(s))]
    assert np.log10(bank.members(Query.sentences(tokens))[:, 0]) == pytest.approx(wanted, abs=1e-5)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("-0.1 b a c\n\n\\end\\\n", "", "line 23: the file ends after 1 3-grams"),
        (" a c\n\n\\end\\\n", "", "line 24: a 3-gram's line"),
        ("\\end\\\n", "", "line 25: .end. is missing"),
        ("2=4", "2=3", "line 22: the section ends after 4 2-grams, but the header says 3"),
        ("c </s>", "d </s>", "line 19: 'd' is not among"),
        ("-0.4 c </s>", "-0.4 a b", "line 19: this n-gram is listed twice"),
        ("-0.6 b", "nan b", "line 12: .* out of range"),
        ("-0.6 b", "0.6 b", "line 12: .* out of range"),
        ("\\2-grams", "\\3-grams", "line 16: .2-grams: should be here"),
        ("-0.7 </s>", "-0.7 e", "line 16: the 1-grams lack </s>"),
        ("\\data\\", "", "no .data. line"),
    ],
)
def test_a_bad_file_names_its_line(old, new, message):
    with pytest.raises(DragomanError, match=message):
        read(ROUGH.replace(old, new))


def test_files_that_cannot_be_read():
    with pytest.raises(DragomanError, match="gzip file is cut short"):
        read(gzip.compress(ROUGH.encode())[:-30])
    with pytest.raises(DragomanError, match="line 12: this is not UTF-8"):
        read(ROUGH.replace("-0.6 b", "-0.6 é").encode("latin-1"))
    with pytest.raises(DragomanError, match="no such file"):
        read_arpa(Path("missing"))


def test_a_line_is_limited_before_it_is_unpacked_whole(tmp_path):
    (path := tmp_path / "lm.gz").write_bytes(gzip.compress(b"\\data\\\n" + b"a" * 2**21))
    with pytest.raises(DragomanError, match="line 2: the line is over 1,048,576 bytes"):
        read_arpa(path)


def test_a_gzip_file_that_unpacks_without_end_is_refused_early(tmp_path):
    (path := tmp_path / "lm.arpa.gz").write_bytes(gzip.compress((b" " * 999 + b"\n") * 50_000))
    with pytest.raises(DragomanError, match=r"line \d,?\d{3}: the file unpacks to over 50 times"):
        read_arpa(path)
