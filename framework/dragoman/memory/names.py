"""Finds the corpus's names, so that no translation brings one in from another dialog."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import regex

from dragoman.data import Dialog, texts_of
from dragoman.languages import language_of
from dragoman.stored import Stored

MIN_DIALOGS = 2  # in which a word is translated as a name, to count as its translation
MIN_SHARE_INSIDE = 0.25  # of its uses; "Nope" mostly starts a sentence
_CAPITALISES_NOUNS = {"de", "gsw", "lb", "nds"}
_WORD = regex.compile(r"[\p{L}\p{M}]{3,}|\d{4,}")
# A capital inside a sentence, or after a short title such as "Mr.", or else a long number.
_NAME = regex.compile(
    r"(?<=[\p{L}\d,] |\b(?:Mr|Mrs|Ms|Dr|Prof|Sr|Sra|M|Mme)\. )\p{Lu}[\p{Ll}\p{M}]{2,}\b|\d{4,}"
)


@dataclass
class Names(Stored, tag="corpus_names"):
    """Each name, in lower case, with the words that the corpus translates as it.

    A name has a capital inside a sentence, in a language where that tells, and is never in lower
    case. "Munich" is one, and so is "Monday", but "München" and "lunes" account for those.
    """

    sources: dict[str, list[str]]

    @classmethod
    def of(cls, dialogs: Sequence[Dialog], languages: Sequence[str]) -> Names:
        turns = [(n, texts_of(t, languages)) for n, d in enumerate(dialogs) for t in d.turns]
        texts = {(lang, text) for _, each in turns for lang, text in each.items()}
        telling = [text for lang, text in texts if language_of(lang) not in _CAPITALISES_NOUNS]
        inside = Counter(name.lower() for text in telling for name in _NAME.findall(text))
        anywhere = Counter(word for text in telling for word in _words(text))
        names = {name for name, n in inside.items() if n >= MIN_SHARE_INSIDE * anywhere[name]}
        names -= {word for _, text in texts for word in _WORD.findall(text) if word.islower()}
        said: Counter[str] = Counter()
        together: dict[tuple[str, str], list[int]] = defaultdict(list)
        for dialog, each in turns:
            sides = [_words(text) for text in each.values()]
            for source, target in zip(sides, reversed(sides), strict=True):
                said.update(source)
                for name in names & target - source:
                    for word in source:
                        together[name, word].append(dialog)
        sources: dict[str, list[str]] = {name: [] for name in sorted(names)}
        for (name, word), found in sorted(together.items()):
            if len(set(found)) >= MIN_DIALOGS and 2 * len(found) > said[word]:
                sources[name].append(word)
        return cls(sources)

    def brought_in(self, text: str, translation: str) -> list[str]:
        """List the names in a translation that nothing in its source accounts for."""
        words, letters = _words(text), regex.sub(r"\W", "", text.lower())
        return [
            name
            for name in _words(translation)
            if name in self.sources
            and name.removesuffix("s") not in letters
            and words.isdisjoint(self.sources[name])
        ]


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.lower()))
