"""Encodes a dialog, turn by turn, as word ids."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from dragoman.arrays import Ints
from dragoman.data import Turn, texts_of
from dragoman.interfaces import EncodedTurn, Speaker, Tokenizer
from dragoman.interfaces.corpus import tokenizer_for
from dragoman.live.roles import Roles, SpeakerHistory
from dragoman.ngram import BOS, EOS, UNK, Vocabulary
from dragoman.stored import Stored


@dataclass
class TextFrontend(Stored, tag="lexicon"):
    """A model's tokenizer, its vocabularies, the speakers' roles, and word-for-word glosses."""

    tokenizer: Tokenizer
    vocabularies: dict[str, Vocabulary]
    roles: Roles
    glosses: dict[str, dict[str, str]]  # by source language: word → word in the other language

    def tokenizer_for(self, lang: str) -> Tokenizer:
        return tokenizer_for(self.tokenizer, lang)


class TurnEncoder:
    """Encodes one dialog's turns. An out-of-vocabulary word gets an id once it has been said."""

    def __init__(self, lexicon: TextFrontend) -> None:
        self.lexicon = lexicon
        self.speakers = SpeakerHistory()
        self.new_words: dict[str, dict[str, int]] = {lang: {} for lang in lexicon.vocabularies}

    def copy(self) -> TurnEncoder:
        other = TurnEncoder(self.lexicon)
        other.new_words = {lang: dict(words) for lang, words in self.new_words.items()}
        other.speakers = self.speakers
        return other

    def speaker(self, name: str | None) -> Speaker:
        return self.speakers.speaker(name, self.lexicon.roles)

    def ids(self, tokens: Sequence[str], lang: str) -> list[int]:
        known, new = self.lexicon.vocabularies[lang].ids, self.new_words[lang]
        return [known.get(token) or new.get(token, UNK) for token in tokens]

    def add(self, tokens: Iterable[str], lang: str) -> list[int]:
        """Give each OOV word an id, unless it has one, and return those words' ids."""
        vocabulary, new = self.lexicon.vocabularies[lang], self.new_words[lang]
        size, known = len(vocabulary), vocabulary.ids
        return [new.setdefault(token, size + len(new)) for token in tokens if token not in known]

    def sentence(self, tokens: Sequence[str], lang: str) -> Ints:
        return np.array([BOS, *self.ids(tokens, lang), EOS], np.int32)

    def encode(self, turn: Turn) -> EncodedTurn:
        """Encode the next turn, with a gloss where it has no translation, and note its words."""
        texts = texts_of(turn, self.new_words)
        sentences = {}
        tokenized = {lang: self.lexicon.tokenizer_for(lang)(text) for lang, text in texts.items()}
        if (gloss := self.lexicon.glosses.get(str(turn.lang))) is not None and len(tokenized) == 1:
            glossed = [gloss.get(token, token) for token in tokenized[str(turn.lang)]]
            tokenized = dict.fromkeys(self.new_words, glossed) | tokenized
        for lang, tokens in tokenized.items():
            self.add(tokens, lang)
            sentences[lang] = self.sentence(tokens, lang)
        speaker = self.speaker(turn.speaker)
        self.speakers = self.speakers.after(speaker)
        return EncodedTurn(speaker, texts, sentences, tokenized)
