"""Writes corrected words with the case, digits and punctuation of the text that they correct."""

from collections.abc import Sequence

from rapidfuzz.distance import Levenshtein

from dragoman.interfaces import Tokenizer
from dragoman.speech.itn.alignment import SENTENCE_ENDS, aligner


def written_like(tokens: Sequence[str], texts: Sequence[str], tokenizer: Tokenizer) -> str | None:
    """Edit the nearest of the texts into one with these tokens. None if that cannot be done."""
    tokens = list(tokens)
    text = min(texts, key=lambda text: Levenshtein.distance(tokenizer(text), tokens))
    if text == " ".join(old := tokenizer(text)) or not tokens:
        return " ".join(tokens)
    blocks = Levenshtein.opcodes(old, tokens).as_matching_blocks()
    moved = {block.a + n: block.b + n for block in blocks for n in range(block.size)}
    words, at = [token.upper() if text.isupper() else token for token in tokens], 0
    spans = aligner(tokenizer)(text)
    for number, span in enumerate(spans, 1):
        size, start = len(span.spoken.split()), moved.get(at, -len(old))
        if all(moved.get(at + n) == start + n for n in range(size)):
            mark = span.mark if number < len(spans) and start + size < len(tokens) else ""
            words[start : start + size] = [span.form + mark, *[""] * (size - 1)]
        at += size
    written = " ".join(filter(None, words))
    if text[:1].isupper():
        written = written[0].upper() + written[1:]
    if spans and spans[-1].mark in SENTENCE_ENDS:
        written = written.removesuffix(spans[-1].mark) + spans[-1].mark
    return written if spans and tokenizer(written) == tokens else None
