"""Erases from the reviews whatever came from sentences that were removed from the corpus."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from dragoman.concepts.decisions import Decisions, ReviewedConcept
from dragoman.concepts.edits import Edit, Review
from dragoman.concepts.inventory import Concept, sentence_key
from dragoman.corpus.erasing import is_erased
from dragoman.languages import Language
from dragoman.privacy.rare_words import RareWords


class Erasure:
    """The sentences of `earlier` that `corpus` no longer has, even as a variant.

    A reviewer's own text is erased too, if it has a word that only those sentences had. The words
    of `other_texts`, such as translations, stay. `languages` are the source and the target.
    """

    def __init__(
        self,
        earlier: Iterable[str],
        corpus: Iterable[str],
        other_texts: Iterable[str],
        languages: Iterable[str],
    ) -> None:
        self._texts = dict.fromkeys(corpus)
        self._variants: dict[str, list[str]] = {}
        for text in self._texts:
            self._variants.setdefault(sentence_key(text), []).append(text)
        gone = {text for text in earlier if text and sentence_key(text) not in self._variants}
        self.sentences = set(map(sentence_key, gone))
        self._languages = [Language.of(lang) for lang in languages] if gone else []
        # A function word of one language must not count as a rare word of the other.
        function_words = (word for each in self._languages for word in each.function_words)
        remaining = [*self._texts, *other_texts, *function_words] if gone else []
        self._rare_words = RareWords.only_in(gone, remaining)

    def erases(self, *texts: str | None) -> bool:
        """Return whether any of the texts is an erased sentence, or has a rare word of one."""
        return is_erased(*texts) or any(map(self._is_from_erased, filter(None, texts)))

    def _is_from_erased(self, text: str) -> bool:
        if not self.sentences or text in self._texts:
            return False
        if sentence_key(text) in self.sentences:
            return True
        return any(self._rare_words.found_in(text, language) for language in self._languages)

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
        if not self.erases(concept.wording, concept.canonical):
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
            answers = (renamed(name) or name for name in reviewed.concept.answers)
            reviewed.concept.answers = [name for name in answers if not self.erases(name)]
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
