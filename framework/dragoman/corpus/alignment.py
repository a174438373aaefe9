"""Detects translations that are shifted against their source texts in a parallel file.

As in Gale and Church's sentence aligner, with Simard's cognates, it needs no dictionary: a text and
its translation agree in length, in being a question, and in names and numbers.
"""

from __future__ import annotations

import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from math import log
from pathlib import Path

import numpy as np
import regex

from dragoman.arrays import Floats, Ints, Mask
from dragoman.data import Dialog, Turn, Utterance
from dragoman.errors import file_error

OFFSETS = (1, -1, 2, -2, 3, -3)
MIN_EVIDENCE = 10.0  # nats, over the log of the number of rows
MIN_ROWS = 4
MAX_LOCAL_ROWS = 20  # a shift that ends within so many rows spoils only those
LENGTH_DEVIATION = 0.2  # of the log of the ratio of a translation's length to its text's
NOISE = 0.2  # the least that a row's own fit counts for, since some rows are no translations
MAX_COGNATE_EVIDENCE = 4.0

_WIDE = regex.compile(r"[\p{Han}\p{Hangul}]")  # one says as much as some three letters
_QUESTION = regex.compile(r"[?？؟;\u037e]\W*$")
_COGNATE = regex.compile(r"\d+|(?<!\p{L})\p{L}{4}")
_ACCENT = regex.compile(r"[\u0300-\u036f]")


@dataclass(frozen=True)
class Misalignment:
    """A range of rows in which each translation is of the text `offset` rows further down."""

    rows: range
    offset: int
    evidence: float


def check_aligned(items: Sequence[Dialog | Utterance], where: str | Path) -> None:
    """Refuse a file whose translations are shifted: from some row on, or for many rows."""
    rows = [(item, number, turn) for item in items for number, turn in enumerate(_rows(item), 1)]
    # In a bilingual dialog, one side's translations may be shifted among themselves.
    sides = [[row for row in rows if row[2].lang == lang] for lang in {r[2].lang: 0 for r in rows}]
    for side in [rows, *sides] if len(sides) > 1 else [rows]:
        dialogs = [item.id if isinstance(item, Dialog) else item.dialog for item, _, _ in side]
        for shift in misalignments([turn for _, _, turn in side]):
            # The last rows' own translations, or texts, are missing, so they show nothing.
            after = dialogs[shift.rows[-1] : shift.rows[-1] + MIN_ROWS + abs(shift.offset)]
            recovers = len(after) == MIN_ROWS + abs(shift.offset) and len(set(after)) == 1
            if recovers and len(shift.rows) <= MAX_LOCAL_ROWS:
                continue
            item, number, turn = side[shift.rows[0]]
            at = f"turn {number} of dialog" if isinstance(item, Dialog) else "utterance"
            distance = "a row" if abs(shift.offset) == 1 else f"{abs(shift.offset)} rows"
            raise file_error(
                where,
                item.line,
                f"the translations are misaligned. From about here ({at} {item.id!r}) they are "
                f"shifted {'up' if shift.offset > 0 else 'down'} by {distance}: {turn.text[:80]!r} "
                f"has {(turn.translation or '')[:80]!r}. Look for a missing or an extra cell.",
            )


def _rows(item: Dialog | Utterance) -> Sequence[Turn | Utterance]:
    return item.turns if isinstance(item, Dialog) else [item]


def misalignments(rows: Sequence[Turn | Utterance]) -> list[Misalignment]:
    """Find the ranges of rows that fit far better at another offset, in order.

    With r(j, i) the likelihood ratio that translation i is of text j, rather than of any text, row
    i's evidence for offset k is ln r(i + k, i) − ln max(r(i, i), NOISE).
    """
    if sum(bool(row.text and row.translation) for row in rows) < MIN_ROWS:
        return []
    pairs, found = _Pairs(rows), []
    aligned = np.maximum(pairs.log_ratios(0), log(NOISE))
    for offset in OFFSETS:
        shifted, repeats = pairs.log_ratios(offset), pairs.repeats(offset)
        scores = shifted - aligned
        scores[repeats & (scores > 0)] = 0
        for stretch, evidence in _best_stretches(scores):
            if evidence < MIN_EVIDENCE + log(len(rows)) or len(stretch) < MIN_ROWS:
                continue
            # Rows that are no translations at any offset are noise, and not shifted.
            if shifted[stretch][~repeats[stretch]].sum() >= MIN_EVIDENCE:
                # It is said to start at the first row whose own translation fits badly.
                first = next((row for row in stretch if aligned[row] < 0), stretch[0])
                first = first if first < stretch[0] + MIN_ROWS else stretch[0]
                found.append(Misalignment(range(first, stretch.stop), offset, evidence))
    kept: list[Misalignment] = []
    for shift in sorted(found, key=lambda shift: -shift.evidence):
        if not any(shift.rows[0] <= k.rows[-1] and k.rows[0] <= shift.rows[-1] for k in kept):
            kept.append(shift)
    return sorted(kept, key=lambda shift: shift.rows[0])


def _best_stretches(scores: Floats) -> list[tuple[range, float]]:
    """Find the best range of each run over which the sum stays positive (Kadane's scan)."""
    stretches: dict[int, tuple[range, float]] = {}
    start, total = 0, 0.0
    for row, score in enumerate(scores.tolist()):
        if (total := total + score) <= 0:
            start, total = row + 1, 0.0
        elif start not in stretches or total > stretches[start][1]:
            stretches[start] = range(start, row + 1), total
    return list(stretches.values())


class _Column:
    """The features of each source text, or of each translation: length, question, cognates."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.filled = np.array([bool(text) for text in texts])
        # The 10 keeps a letter more or less from counting for much in a short text.
        lengths = np.log([10 + len(text) + 2 * len(_WIDE.findall(text)) for text in texts])
        self.lengths = lengths - lengths[self.filled].mean()
        self.variance = float(self.lengths[self.filled].var())
        self.asks = np.array([bool(_QUESTION.search(text[-8:])) for text in texts])
        self.share_asking = (self.asks.sum() + 0.5) / (self.filled.sum() + 1)
        self.cognates = [_cognates(text) for text in texts]


class _Pairs:
    def __init__(self, rows: Sequence[Turn | Utterance]) -> None:
        texts, translations = [row.text for row in rows], [row.translation or "" for row in rows]
        self.rows, self.texts, self.translations = rows, _Column(texts), _Column(translations)
        # What a shared cognate is worth: the log of 1 over the share of the rows that have it.
        counts = Counter(c for each in self.texts.cognates for c in each)
        counts |= Counter(c for each in self.translations.cognates for c in each)
        self.surprise = {c: log(len(texts) / count) for c, count in counts.items()}
        self.by_chance = self._cognate_ratios(np.roll(np.arange(len(rows)), len(rows) // 2)).mean()

    def repeats(self, offset: int) -> Mask:
        """Mark the rows that pair two texts again, and so are no further evidence."""
        rows = self.rows
        first: dict[tuple[str, str | None], int] = {}
        pairs = ((rows[(i + offset) % len(rows)].text, r.translation) for i, r in enumerate(rows))
        return np.array([first.setdefault(pair, i) != i for i, pair in enumerate(pairs)])

    def log_ratios(self, offset: int) -> Floats:
        """Compute ln r(i + offset, i) for each row i; 0 where either text is missing."""
        a, b = self.texts, self.translations
        own = np.arange(len(b.filled))
        other = np.clip(own + offset, 0, len(own) - 1)

        # The difference of the log lengths is normal, and wider for unrelated texts.
        narrow = LENGTH_DEVIATION**2
        wide = max(a.variance + b.variance, narrow)
        squares = (b.lengths - a.lengths[other]) ** 2
        length = np.sqrt(wide / narrow) * np.exp(squares / 2 * (1 / wide - 1 / narrow))

        # Some languages, and some transcribers, mark fewer questions than others.
        both = 0.95 * min(a.share_asking, b.share_asking)
        given = both / a.share_asking, (b.share_asking - both) / (1 - a.share_asking)
        asks = np.where(a.asks[other], *given).clip(0.01, 0.99)
        question = np.where(b.asks, asks / b.share_asking, (1 - asks) / (1 - b.share_asking))

        ratio = length * question * self._cognate_ratios(other) / self.by_chance
        usable = (other == own + offset) & a.filled[other] & b.filled
        return np.where(usable, np.log(0.98 * ratio + 0.02), 0.0)

    def _cognate_ratios(self, other: Ints) -> Floats:
        evidence = np.zeros(len(other))
        for i, j in enumerate(other.tolist()):
            # Otherwise the two are in one language if all is well, and share ordinary words.
            if self.rows[i].lang == self.rows[j].lang:
                shared = self.texts.cognates[j] & self.translations.cognates[i]
                evidence[i] = sum(self.surprise[cognate] for cognate in shared)
        return np.exp(evidence.clip(max=MAX_COGNATE_EVIDENCE))


def _cognates(text: str) -> set[str]:
    """Return a text's numbers, and the first four letters of its words without accents."""
    bare = _ACCENT.sub("", unicodedata.normalize("NFKD", text.casefold()))
    return {str(int(c[:18])) if c.isdecimal() else c for c in _COGNATE.findall(bare)}
