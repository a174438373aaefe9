"""Stores parallel sentences, and retrieves the exact and the fuzzy matches of a text."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from propcache.api import cached_property

from dragoman.concepts.inventory import sentence_key
from dragoman.concepts.translations import MIN_LEAD, select_translations
from dragoman.corpus.utterances import utterances_in
from dragoman.corpus.validation import normalise_text
from dragoman.corpus.word_counts import WordCounts
from dragoman.data import Dialog, Turn
from dragoman.interfaces import Verifier
from dragoman.languages.segmentation import sentence_pairs
from dragoman.stored import Stored

MAX_MATCHES = 8
MIN_SIMILARITY = 0.5
MAX_EXAMPLES, _EXAMPLE_POOL = 5, 50


class Match(NamedTuple):
    source: str
    translation: str | None  # None where the source's translations conflict
    similarity: float  # 1 − (characters inserted or deleted) / (both lengths), without case


@dataclass
class TranslationMemory(Stored, tag="translation_memory"):
    """By language: each source's translation, if it has a clear majority and passes the check."""

    entries: dict[str, dict[str, str | None]]
    word_counts: WordCounts  # in which each unit of a file counts as a dialog

    @classmethod
    def of(
        cls,
        dialogs: Sequence[Dialog],
        units: Sequence[Turn],
        languages: Sequence[str],
        verifier: Verifier,
    ) -> TranslationMemory:
        """Store the dialogs' parallel turns and the `units` of files, each in both directions."""
        whole = [*dialogs, *(Dialog(str(n), (unit,)) for n, unit in enumerate(units))]
        entries: dict[str, dict[str, str | None]] = {}
        for source, target in languages, languages[::-1]:
            rows = utterances_in(whole, source, target)
            selected = select_translations(rows, source, target, verifier)
            entries[source] = {**selected.translations, **dict.fromkeys(selected.disputed)}
        return cls(entries, WordCounts.of(whole))

    @cached_property
    def _aligned(self) -> dict[str, list[tuple[str, str]]]:
        """By language: the sentence pairs of the entries with several, as many on each side."""
        found: dict[str, list[tuple[str, str]]] = {lang: [] for lang in self.entries}
        for lang, other in zip(self.entries, reversed(self.entries), strict=True):
            for source, translation in self.entries[lang].items():
                pairs = sentence_pairs(source, translation, lang, other) if translation else []
                if len(pairs) > 1:
                    found[lang] += pairs
        return found

    @cached_property
    def _segments(self) -> dict[str, dict[str, str | None]]:
        """By language: the entries, and those of their sentences that are no entry themselves."""
        found = {lang: dict(entries) for lang, entries in self.entries.items()}
        for lang, pairs in self._aligned.items():
            whole, votes = set(map(sentence_key, found[lang])), defaultdict[str, Counter](Counter)
            for source, translation in pairs:
                if sentence_key(source) not in whole:
                    votes[source][translation] += 1
            for source, tally in votes.items():
                [(best, top)] = tally.most_common(1)
                found[lang][source] = best if top > MIN_LEAD * (tally.total() - top) else None
        return found

    @cached_property
    def _index(self) -> dict[str, tuple[list[str], list[str]]]:
        """By language: the sources, and their keys."""
        return {lang: ([*e], [*map(sentence_key, e)]) for lang, e in self._segments.items()}

    @cached_property
    def _sources(self) -> dict[str, dict[str, set[str]]]:
        """By language: the sources of each translation, and of each of its sentences, by key."""
        found: dict[str, dict[str, set[str]]] = {lang: defaultdict(set) for lang in self.entries}
        for lang, other in zip(self.entries, reversed(self.entries), strict=True):
            for source, translation in [*self.entries[lang].items(), *self._aligned[lang]]:
                if translation:
                    found[lang][sentence_key(translation)].add(source)
                    found[other][sentence_key(source)].add(translation)
        return found

    def sources_of(self, translation: str, lang: str) -> Collection[str]:
        """List the texts in `lang` that have this translation."""
        return self._sources.get(lang, {}).get(sentence_key(translation), ())

    def matches(self, text: str, lang: str, limit: int = MAX_MATCHES) -> list[Match]:
        """List the entries that are most like a text, the nearest first."""
        from rapidfuzz import distance, process

        sources, keys = self._index.get(lang, ([], []))
        found = process.extract(
            sentence_key(text),
            keys,
            scorer=distance.Indel.normalized_similarity,
            limit=limit,
            score_cutoff=MIN_SIMILARITY,
        )
        matches = [Match(sources[n], self._segments[lang][sources[n]], s) for _, s, n in found]
        return sorted(matches, key=lambda match: match.source != normalise_text(text))

    def examples(self, text: str, lang: str, said: Collection[str]) -> tuple[Turn, ...]:
        """Choose the nearest pairs that have no rare word, other than those that were `said`."""
        shown = (
            Turn(match.source, None, lang, match.translation)
            for match in self.matches(text, lang, _EXAMPLE_POOL)
            if match.translation
            and not self.word_counts.reveals(f"{match.source} {match.translation}", said)
        )
        return tuple(shown)[:MAX_EXAMPLES]


def equivalents(text: str, lang: str, matches: list[Match], verifier: Verifier) -> list[Match]:
    """Keep the matches that mean the same as the text: the exact ones, if there are any.

    None is kept if the translations of one of them conflict, since the text is then ambiguous.
    """
    for exact in True, False:
        alike = [match for match in matches if (match.similarity == 1) == exact]
        if same := [match for match in alike if not verifier.differences(text, match.source, lang)]:
            return same if all(match.translation for match in same) else []
    return []
