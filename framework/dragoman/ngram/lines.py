"""Tokenised text straight from its bytes, without making a Python string of every word."""

from __future__ import annotations

import numpy as np
from numba import njit

from dragoman.arrays import Ints
from dragoman.ngram.index_kernels import home, table
from dragoman.ngram.text import BOS, EOS, MARKERS, Text, Vocabulary

_NEWLINE, _SPACE = b"\n "
_FIRST = len(MARKERS)
_EXACT = 7  # bytes that fit in a code, as digits to the base 257. Longer words get negative codes


def text_of_lines(data: bytes, known: Vocabulary | None = None) -> Text:
    """`Text.of` for UTF-8 with a sentence on each line, and ASCII white space between words."""
    if data and not data.endswith(b"\n"):
        data += b"\n"
    tokens, starts, spellings = _scan(np.frombuffer(data, np.uint8))
    words = Text.of([spellings.tobytes().decode().split(" ")[:-1]], known)
    if known:
        tokens = np.concatenate([np.arange(_FIRST, dtype=np.int32), words.tokens[1:-1]])[tokens]
    return Text(words.vocabulary, tokens, starts)


@njit(cache=True, inline="always")
def _blank(byte: int) -> bool:
    return byte <= _SPACE and (byte == _SPACE or 9 <= byte <= 13)


@njit(cache=True, nogil=True)
def _scan(data: Ints) -> tuple[Ints, Ints, Ints]:
    """Tokens, numbered as they first occur; the lines' starts; each word once, then a space."""
    lines = 0
    for byte in data:
        lines += byte == _NEWLINE
    # These have room for the worst case, but pages that are never written take no memory.
    tokens = np.empty(len(data) // 2 + 2 * lines, np.int32)
    spellings = np.empty(len(data), np.uint8)
    bounds = np.empty(len(data) // 2 + 1, np.int64)  # of each word in `spellings`
    codes = np.empty(len(data) // 2, np.int64)
    starts = np.zeros(lines + 1, np.int64)
    at = used = words = line = bounds[0] = 0
    capacity = 1 << 12
    while at < len(data):
        # Replacing `slots` in the inner loop would make numba count its references at every word.
        capacity *= 4
        slots = table(codes[:words], capacity)
        while at < len(data) and 2 * words < capacity:
            begin, code = at, 0
            while not _blank(data[np.uint64(at)]):
                code = 257 * code + data[np.uint64(at)] + 1
                at += 1
            length = at - begin
            if length:
                code |= (length > _EXACT) << 63
                slot = home(code, capacity)
                word = slots[np.uint64(slot)]
                while word >= 0:
                    same = codes[np.uint32(word)] == code
                    if same and code < 0:
                        first = bounds[word]
                        same = bounds[word + 1] - first == length + 1
                        for i in range(length if same else 0):
                            same &= spellings[np.uint64(first + i)] == data[np.uint64(begin + i)]
                    if same:
                        break
                    slot = (slot + 1) & (capacity - 1)
                    word = slots[np.uint64(slot)]
                if word < 0:
                    word = slots[slot] = np.int32(words)
                    words += 1
                    codes[word], bounds[words] = code, bounds[word] + length + 1
                    for i in range(length):
                        spellings[bounds[word] + i] = data[begin + i]
                    spellings[bounds[words] - 1] = _SPACE
                used += 1
                tokens[np.uint64(used)] = _FIRST + word
            if data[np.uint64(at)] == _NEWLINE:
                tokens[starts[line]], tokens[used + 1] = BOS, EOS
                line, used = line + 1, used + 2
                starts[line] = used
            at += 1
    return tokens[:used], starts, spellings[: bounds[words]]
