"""Learns a recogniser's usual mistakes as phrase rewrites, and applies them to a list."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from heapq import nlargest
from typing import TypeAlias

from propcache.api import cached_property
from rapidfuzz.distance import Levenshtein

from dragoman.stored import Stored

Phrase: TypeAlias = tuple[str, ...]
# By the next word: the words that may follow it, and the rewrites of the phrase that it ends.
PhraseTrie: TypeAlias = dict[str, tuple["PhraseTrie", list[tuple[Phrase, float]]]]

MAX_PHRASE = 5  # words, with the turn's start and end
MAX_REPLACEMENT = 7
MIN_DIALOGS = 3  # that show a rewrite, so that none holds one caller's words
MAX_REWRITES = 6  # of a phrase
MIN_PROBABILITY, PRIOR_COUNT = 0.03, 2
MIN_SUPPORT = 0.002
TWICE = 4  # the corrections that are corrected again
START, END = "\t", "\n"  # no token has white space


@dataclass
class Corrections(Stored, tag="corrections"):
    """For each phrase, its replacements, each with P(it was said | the phrase is in the list)."""

    rewrites: dict[str, dict[str, float]]  # the likeliest first

    @cached_property
    def _trie(self) -> PhraseTrie:
        root: PhraseTrie = {}
        for phrase, found in self.rewrites.items():
            following = root
            for word in phrase.split(" "):
                following, rewrites = following.setdefault(word, ({}, []))
            rewrites += [(tuple(filter(None, new.split(" "))), p) for new, p in found.items()]
        return root

    def support(self, posteriors: Mapping[Phrase, float]) -> dict[Phrase, float]:
        """Give Σ_h P(h) · P(c | h) for each text c that one rewrite makes of a hypothesis h."""
        root, found = self._trie, defaultdict[Phrase, float](float)
        for words, posterior in posteriors.items():
            marked = START, *words, END
            best: dict[Phrase, float] = {}
            for start in range(len(marked)):
                following, before = root, marked[:start]
                for end, word in enumerate(marked[start : start + MAX_PHRASE], start + 1):
                    if word not in following:
                        break
                    following, rewrites = following[word]
                    for new, p in rewrites:
                        if p * posterior < MIN_SUPPORT:
                            break
                        if p > best.setdefault(text := before + new + marked[end:], p):
                            best[text] = p
            for text, p in best.items():
                found[text[1:-1]] += p * posterior
        return found

    def apply(
        self, posteriors: Mapping[Phrase, float]
    ) -> tuple[dict[Phrase, float], dict[Phrase, float]]:
        """Give the support from one rewrite, and from one or two."""
        once = self.support(posteriors)
        best = nlargest(TWICE, (c for c in once if c not in posteriors), key=once.__getitem__)
        twice = self.support({text: once[text] for text in best})
        return once, once | {text: once.get(text, 0.0) + p for text, p in twice.items()}


@dataclass
class RewriteCounts:
    """In how many lists and dialogs each rewrite was right. Counts of disjoint dialogs add up."""

    lists: Counter[tuple[Phrase, Phrase]] = field(default_factory=Counter)
    dialogs: Counter[tuple[Phrase, Phrase]] = field(default_factory=Counter)
    phrases: Counter[Phrase] = field(default_factory=Counter)  # the lists that have each

    def add(self, dialog: Iterable[tuple[Sequence[Phrase], Phrase]]) -> None:
        """Count a dialog's turns, each as its hypotheses and what was said."""
        seen: set[tuple[Phrase, Phrase]] = set()
        for hypotheses, said in dialog:
            pairs = dict.fromkeys(p for words in hypotheses for p in _phrase_pairs(words, said))
            self.lists.update(pairs.keys())
            self.phrases.update({phrase for words in hypotheses for phrase in _phrases(words)})
            seen.update(pairs)
        self.dialogs.update(seen)


def estimate(parts: Sequence[RewriteCounts], left_out: int | None = None) -> Corrections:
    """Estimate the rewrites from all parts but one."""
    kept = [part for n, part in enumerate(parts) if n != left_out]
    dialogs = Counter[tuple[Phrase, Phrase]]()
    for part in kept:
        dialogs.update(part.dialogs)
    found = defaultdict(list)
    for pair in (pair for pair, count in dialogs.items() if count >= MIN_DIALOGS):
        chances = sum(part.phrases[pair[0]] for part in kept) + PRIOR_COUNT
        if (p := sum(part.lists[pair] for part in kept) / chances) >= MIN_PROBABILITY:
            found[" ".join(pair[0])].append((round(p, 4), " ".join(pair[1])))
    return Corrections(
        {old: {new: p for p, new in nlargest(MAX_REWRITES, found[old])} for old in sorted(found)}
    )


def _phrases(words: Phrase) -> Iterator[Phrase]:
    marked = START, *words, END
    for start in range(len(marked)):
        for end in range(start + 1, min(start + MAX_PHRASE, len(marked)) + 1):
            yield marked[start:end]


def _phrase_pairs(heard: Phrase, said: Phrase) -> Iterator[tuple[Phrase, Phrase]]:
    """Yield the differing phrases that start and end where the alignment has the texts agree."""
    heard, said = (START, *heard, END), (START, *said, END)
    blocks = Levenshtein.opcodes(heard, said).as_matching_blocks()
    points = sorted({(block.a + n, block.b + n) for block in blocks for n in range(block.size + 1)})
    for number, (a, b) in enumerate(points):
        for c, d in points[number + 1 :]:
            if c - a > MAX_PHRASE or d - b > MAX_REPLACEMENT:
                break
            if c > a and heard[a:c] != said[b:d]:
                yield heard[a:c], said[b:d]
