"""A translation model in CTranslate2, with its SentencePiece tokenizers."""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import regex

from dragoman import hub
from dragoman.data import Hypothesis
from dragoman.errors import DragomanError, UnsupportedLanguage
from dragoman.extras import require
from dragoman.languages import language_of
from dragoman_plugins.translators.marian_languages import MarianLanguages
from dragoman_plugins.translators.ranking import best

# The source's and the target's tokenizer, by the config's `model_type`.
_TOKENIZERS = {"t5": ("spiece.model", "spiece.model"), "marian": ("source.spm", "target.spm")}
_END = "</s>"
_NOT_TEXT = regex.compile(r"<pad>|<extra_id_\d+>")
_MEANINGFUL = regex.compile(r"[\p{L}\p{N}\p{Sc}\p{Sm}]")
_MIN_BEAM = 4
_MAX_BATCH = 128  # hypotheses at a time, which bounds the decoder's memory


class Seq2Seq:
    """A loaded model. Nothing changes after loading, so threads may share one."""

    def __init__(self, name: str) -> None:
        ctranslate2, sentencepiece = (
            require(module, "mt") for module in ("ctranslate2", "sentencepiece")
        )
        folder = hub.converted(name)
        self.name = name
        original = folder / "original"
        try:
            self._config = _settings(original / "config.json")
            if self._config.get("model_type") not in _TOKENIZERS:
                raise ValueError("original/config.json does not describe a T5 or Marian model")
            self._source, self._target = (
                sentencepiece.SentencePieceProcessor(model_file=str(original / file))
                for file in _TOKENIZERS[self._config["model_type"]]
            )
            self._languages = MarianLanguages.read(
                _settings(original / "tokenizer_config.json"),
                _settings(original / "metadata.json"),
                list(_settings(original / "vocab.json")),
            )
            self._translator = ctranslate2.Translator(str(folder))
        except (OSError, RuntimeError, ValueError) as error:
            raise DragomanError(
                f"The model '{name}' cannot be loaded from {folder} ({error}). "
                "Set translator.model to a T5 or Marian (Opus-MT) model in Hugging Face's format."
            ) from error

    def tokenize(self, text: str) -> list[str]:
        # SentencePiece refuses lone surrogates, which JSON input can hold.
        return self._source.encode(text.encode(errors="replace").decode(), out_type=str)

    def covers(self, tokens: list[str]) -> bool:
        """Tell whether every letter, digit and sign is in the vocabulary; MT garbles others."""
        unknown = (p for p in tokens if self._source.piece_to_id(p) == self._source.unk_id())
        return not _MEANINGFUL.search("".join(unknown))

    def prefix(self, source: str, target: str) -> list[str]:
        """Return the tokens that prompt the model for this pair of languages."""
        if self._config["model_type"] == "t5":
            tasks = self._config.get("task_specific_params") or {}
            if task := tasks.get(f"translation_{language_of(source)}_to_{language_of(target)}"):
                return self.tokenize(task["prefix"])
            pairs = [task.split("_", 1)[1] for task in tasks if task.startswith("translation_")]
            offered = ", ".join(pairs).replace("_", " ") or "no pair that its config names"
        elif (prefix := self._languages.prefix(source, target)) is not None:
            return prefix
        else:
            offered = str(self._languages)
        raise UnsupportedLanguage(
            f"The model '{self.name}' does not translate {source} to {target}; it translates "
            f"{offered}. Choose other languages, or set translator.model to a model for these."
        )

    def search(self, inputs: list[list[str]], n: int) -> list[list[Hypothesis]]:
        """Return up to n finished hypotheses for each input, scored by Σ ln P(token or end)."""
        beam = max(n, _MIN_BEAM)
        results = self._translator.translate_batch(
            [[*tokens, _END] for tokens in inputs],
            max_batch_size=max(_MAX_BATCH // beam, 1),
            beam_size=beam,
            num_hypotheses=beam,
            length_penalty=0,
            disable_unk=True,
            max_input_length=0,
            max_decoding_length=3 * max(map(len, inputs), default=0) + 10,
            return_scores=True,
            return_end_token=True,
        )
        return [best(self._finished(result), n) for result in results]

    def _finished(self, result: Any) -> Iterator[Hypothesis]:
        for (*tokens, last), score in zip(result.hypotheses, result.scores, strict=True):
            if last == _END and not any(map(_NOT_TEXT.fullmatch, tokens)):
                # Marian may copy a source token, which the target's tokenizer leaves as it is.
                words = self._target.decode(tokens).replace("▁", " ").split()
                yield Hypothesis(" ".join(words), score)


def _settings(path: Path) -> dict[str, Any]:
    return json.loads(path.read_bytes()) if path.is_file() else {}
