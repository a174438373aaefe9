"""A translation model's subword tokenizer: a SentencePiece model, or a `tokenizer.json`."""

from __future__ import annotations

import json
import unicodedata
from collections.abc import Mapping
from functools import lru_cache

import regex

from dragoman.extras import require

SOURCE_FILES = "source.spm", "spiece.model", "sentencepiece.bpe.model", "tokenizer.json"
TARGET_FILES = "target.spm", *SOURCE_FILES[1:]
# A Marian model has ids only for the pieces in these, and reads any other as <unk>.
_VOCABULARIES = {
    "source.spm": ("vocab.json", "source_vocabulary.json", "shared_vocabulary.json"),
    "target.spm": (
        "target_vocab.json",
        "vocab.json",
        "target_vocabulary.json",
        "shared_vocabulary.json",
    ),
}

_MEANINGFUL = regex.compile(r"[\p{L}\p{N}\p{Sc}\p{Sm}]")
_LIGATURES = str.maketrans({"œ": "oe", "Œ": "Oe", "æ": "ae", "Æ": "Ae", "’": "'", "‘": "'"})


class Subwords:
    """Splits text into the model's tokens, by the first of the named files that it has."""

    def __init__(self, files: Mapping[str, bytes], names: tuple[str, ...]) -> None:
        if not (name := next(filter(files.__contains__, names), None)):
            raise ValueError(f"it has no tokenizer; copy its {' or '.join(names)} into the folder")
        self._is_json = name.endswith(".json")
        if self._is_json:
            self._model = require("tokenizers", "mt").Tokenizer.from_buffer(files[name])
            self._model.no_padding()
            self._model.no_truncation()
        else:
            sentencepiece = require("sentencepiece", "mt")
            self._model = sentencepiece.SentencePieceProcessor(model_proto=files[name])
        listing = next(filter(files.__contains__, _VOCABULARIES.get(name, ())), None)
        self._known = frozenset(json.loads(files[listing])) if listing else None
        self._spelling = lru_cache(maxsize=4096)(self._spell)

    def encode(self, text: str) -> list[str] | None:
        """Tokenize a text; None if a letter, digit or sign is not in the vocabulary.

        MT garbles such a character. A Latin letter is written without its accent instead, and
        what carries no meaning, such as an emoji, is left out.
        """
        # Both libraries refuse lone surrogates, which JSON input can hold.
        text = text.encode(errors="replace").decode()
        if not self._covers(text):
            spellings = list(map(self._spelling, unicodedata.normalize("NFC", text)))
            if None in spellings:
                return None
            text = regex.sub(r" +(?=[ .,])", "", "".join(filter(None, spellings))).strip()
        if self._is_json:
            return self._model.encode(text, add_special_tokens=False).tokens
        return self._pieces(text)

    def _pieces(self, text: str) -> list[str]:
        """Split a text by SentencePiece, and spell out the pieces that the model has no id for."""
        pieces, known = self._model.encode(text, out_type=str), self._known
        return [part for p in pieces for part in ([p] if known is None or p in known else p)]

    def decode(self, tokens: list[str]) -> str:
        text = (self._model.decoder if self._is_json else self._model).decode(tokens)
        # Marian may copy a source token, which the target's tokenizer leaves as it is.
        return " ".join(text.replace("▁", " ").split())

    def _covers(self, text: str) -> bool:
        if self._is_json:
            ids = self._model.encode(text, add_special_tokens=False).ids
            return self._model.token_to_id("<unk>") not in ids
        if self._known is not None:
            return self._known.issuperset(self._pieces(text))
        return self._model.unk_id() not in self._model.encode(text)

    def _spell(self, character: str) -> str | None:
        if self._covers(character):
            return character
        plain = unicodedata.normalize("NFD", character.translate(_LIGATURES))
        plain = regex.sub(r"\p{M}", "", plain)
        if regex.fullmatch(r"[A-Za-z']+", plain) and self._covers(plain):
            return plain
        return None if _MEANINGFUL.match(character) else " "
