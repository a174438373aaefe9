"""Erases from the reviews whatever came from sentences that were removed from the corpus."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from dragoman.concepts.decisions import Decisions, ReviewedConcept
from dragoman.concepts.edits import Edit, Review
from dragoman.concepts.inventory import Concept, sentence_key
from dragoman.corpus.erasing import is_erased
from dragoman.languages.scripts import words


def _words(texts: Iterable[str]) -> set[str]:
    return {word for text in texts for word in words(text.casefold(), numbers=True)}


def _names_in(text: str) -> set[str]:
    """Return the likely identifiers: long numbers, and capitalised words after the first."""
    return {
        word.casefold()
        for n, word in enumerate(words(text, numbers=True))
        if len(word) > 2 and (word.isdigit() or (n and word[0].isupper()))
    }


class Erasure:
    """The sentences of `earlier` that `corpus` no longer has, even as a variant.

    A reviewer's own text is erased too, but only if it has a name that only those sentences had.
    """

    def __init__(
        self, earlier: Iterable[str], corpus: Iterable[str], translations: Iterable[str] = ()
    ) -> None:
        self._texts = dict.fromkeys(corpus)
        self._variants: dict[str, list[str]] = {}
        for text in self._texts:
            self._variants.setdefault(sentence_key(text), []).append(text)
        gone = {text for text in earlier if text and sentence_key(text) not in self._variants}
        self.sentences = set(map(sentence_key, gone))
        self._words = _words(gone) - _words([*self._texts, *translations]) if gone else set()
        self.names = self._words & {name for text in gone for name in _names_in(text)}

    def erases(self, *texts: str | None) -> bool:
        """Return whether any of the texts is an erased sentence, or has a name from one."""
        if is_erased(*texts):
            return True
        return bool(self.sentences) and any(
            sentence_key(text) in self.sentences
            or self.names & _words([text])
            or self._words & _names_in(text)  # a transcript may have had it in lower case
            for text in texts
            if text
        )

    def kept(self, texts: Iterable[str]) -> list[str]:
        """Return the texts that are not erased, with the corpus's present variants of each."""
        kept = []
        for text in texts:
            if not self.erases(text):
                variants = [] if text in self._texts else self._variants.get(sentence_key(text), [])
                kept += [text, *variants]
        return list(dict.fromkeys(kept))

    def remainder(self, name: str, concept: Concept, members: Sequence[str]) -> Concept | None:
        """Return what may be kept of a concept whose wording in the corpus was `name`."""
        texts = [concept.wording, concept.canonical or ""]
        # A reviewer may have reworded an erased sentence, so then any word of its own counts.
        if not (self.erases(*texts) or (self.erases(name) and self._words & _words(texts))):
            return replace(concept, paraphrases=self.kept(concept.paraphrases))
        if concept.dropped and (left := self.kept([name, *members])):
            return Concept(left[0], dropped=True)
        return None

    def filter_decisions(self, decisions: Decisions) -> Decisions:
        kept: dict[ReviewedConcept | None, ReviewedConcept] = {}
        for old in decisions.concepts:
            if concept := self.remainder(old.names[0], old.concept, old.members):
                names = [name for name in old.names if not self.erases(name)]
                kept[old] = replace(
                    old,
                    concept=concept,
                    names=list(dict.fromkeys([*names, concept.wording])),
                    members=self.kept(old.members),
                    vouched={text: v for text, v in old.vouched.items() if not self.erases(text)},
                    added=old.added or (self.erases(old.names[0]) and concept.wording in names),
                )

        def renamed(name: str | None) -> str | None:
            return new.names[0] if (new := kept.get(decisions.find(name))) else None

        for reviewed in kept.values():
            reviewed.merged_into = renamed(reviewed.merged_into)
        placed = {
            spelling: renamed(name)
            for text, name in decisions.placed.items()
            if name is None or renamed(name)
            for spelling in self.kept([text])
        }
        handouts = {
            origin: {number: text for number, text in rows.items() if not self.erases(text)}
            for origin, rows in decisions.handouts.items()
        }
        return Decisions(list(kept.values()), placed, handouts)

    def filter_review(self, review: Review) -> Review:
        def left(edits: list[Edit]) -> list[Edit]:
            return [edit for edit in edits if not self.erases(*edit.texts())]

        return replace(
            review, edits=left(review.edits), past=left(review.past), absent=left(review.absent)
        )
