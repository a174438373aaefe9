import numpy as np
import pytest

from dragoman.ngram.lines import text_of_lines
from dragoman.ngram.text import Text

MANY = np.random.default_rng(0).integers(10**6, size=(30_000, 10)).astype(str)
# A Thue-Morse word and its complement have the same polynomial hash, modulo 2⁶⁴.
TWINS = ["".join(pair[n.bit_count() % 2] for n in range(2048)) for pair in ("ab", "ba")]
TEXTS = {
    "empty": "",
    "blank lines": "\n \n\n",
    "no last newline": "a b\nb",
    "shortest words": "a b c d",
    "odd spacing": "  a\t\tb \r\nab  a\x0b\n",
    "markers": "<s> a </s> <unk> <s>\n",
    "not ASCII": "größe 寸 a\u00a0b \u2028 \x00 \x00\x00 \x1c größe\n",
    "equal hashes": " ".join(2 * TWINS),
    "many words": "\n".join(map(" ".join, MANY)),
}


@pytest.mark.parametrize("known", [None, Text.of([["b", "<s>", "寸", "z"]]).vocabulary])
@pytest.mark.parametrize("name", TEXTS)
def test_it_numbers_words_as_the_plain_route_does(name, known):
    data = TEXTS[name].encode()
    plain = Text.of(([word.decode() for word in line.split()] for line in data.splitlines()), known)
    found = text_of_lines(data, known)
    assert found.vocabulary == plain.vocabulary
    np.testing.assert_array_equal(found.tokens, plain.tokens, strict=True)
    np.testing.assert_array_equal(found.starts, plain.starts)
