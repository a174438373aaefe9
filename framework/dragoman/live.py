"""A dialog as a policy meets it: one turn after another, as word ids."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from dragoman.arrays import Floats, Ints
from dragoman.data import Turn
from dragoman.interfaces import LM, Follower, Scorer, Tokenizer
from dragoman.ngram.text import BOS, EOS, UNK, Query, Vocabulary
from dragoman.roles import Cast, Roles, Speaker
from dragoman.stored import Stored


@dataclass(frozen=True)
class Said:
    """A finished turn, by language: the original and its translation, if it has one."""

    speaker: Speaker
    texts: dict[str, str]
    sentences: dict[str, Ints]  # `<s> … </s>`; word for word where a translation is missing


@dataclass
class Lexicon(Stored, tag="lexicon"):
    """How a model reads: its tokenizer, a vocabulary for each language, and the speakers' roles."""

    tokenizer: Tokenizer
    vocabularies: dict[str, Vocabulary]
    roles: Roles
    glosses: dict[str, dict[str, str]]  # by source language: word → word in the other language


def texts_of(turn: Turn, languages: Iterable[str]) -> dict[str, str]:
    """A turn's text by language. Its own language must be set."""
    texts = {str(turn.lang): turn.text}
    if turn.translation is not None:
        texts |= {lang: turn.translation for lang in languages if lang != turn.lang}
    return texts


class Listener:
    """Follows one dialog. A word that training never saw gets an id once it has been said."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self.cast = Cast()
        self.new_words: dict[str, dict[str, int]] = {lang: {} for lang in lexicon.vocabularies}

    def copy(self) -> Listener:
        other = Listener(self.lexicon)
        other.new_words = {lang: dict(words) for lang, words in self.new_words.items()}
        other.cast = self.cast
        return other

    def speaker(self, name: str | None) -> Speaker:
        return self.cast.speaker(name, self.lexicon.roles)

    def ids(self, tokens: Sequence[str], lang: str) -> list[int]:
        known, new = self.lexicon.vocabularies[lang].ids, self.new_words[lang]
        return [known.get(token) or new.get(token, UNK) for token in tokens]

    def sentence(self, tokens: Sequence[str], lang: str) -> Ints:
        return np.array([BOS, *self.ids(tokens, lang), EOS], np.int32)

    def hear(self, turn: Turn) -> Said:
        texts = texts_of(turn, self.new_words)
        sentences = {}
        said = {lang: self.lexicon.tokenizer(text) for lang, text in texts.items()}
        if (gloss := self.lexicon.glosses.get(str(turn.lang))) is not None and len(said) == 1:
            glossed = [gloss.get(token, token) for token in said[str(turn.lang)]]
            said = dict.fromkeys(self.new_words, glossed) | said
        for lang, tokens in said.items():
            vocabulary, new = self.lexicon.vocabularies[lang], self.new_words[lang]
            for token in tokens:
                if token not in vocabulary.ids:
                    new.setdefault(token, len(vocabulary) + len(new))
            sentences[lang] = self.sentence(tokens, lang)
        speaker = self.speaker(turn.speaker)
        self.cast = self.cast.after(speaker)
        return Said(speaker, texts, sentences)


@dataclass(frozen=True)
class Step:
    """A held-out turn. `sentence` is as known before it was said, or None in another language."""

    sentence: Ints | None
    said: Said


def replay(adapter: Follower, steps: Iterable[Step]) -> Iterator[tuple[Any, Speaker, Query]]:
    """Each turn of one dialog, with the adapter's state just before it."""
    state = adapter.start()
    for step in steps:
        if step.sentence is not None:
            yield state, step.said.speaker, Query.sentences(step.sentence)
        state = adapter.observe(state, step.said)


@dataclass
class Unadapted(Stored, tag="unadapted"):
    """The adapter that ignores the dialog. Others derive from it, and override what they use."""

    background: LM

    def start(self) -> Any:
        return None

    def observe(self, state: Any, said: Said) -> Any:
        return state

    def scorer(self, state: Any, speaker: Speaker) -> Scorer:
        return lambda query: self.background.members(query)[:, 0]

    def weights(self, state: Any) -> Floats | None:
        return None
