"""Beam search with a translation model in CTranslate2."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from itertools import islice, product
from typing import Any

from joblib import cpu_count

from dragoman.data import Hypothesis
from dragoman.extras import require
from dragoman.languages import sentences
from dragoman.turn_memo import once_per_turn
from dragoman_plugins.model_loading import worker_threads
from dragoman_plugins.translators.conventions import Conventions, Prompt
from dragoman_plugins.translators.ranking import best
from dragoman_plugins.translators.subwords import SOURCE_FILES, TARGET_FILES, Subwords

END = "</s>"
# These models learn from single sentences. Given two they may drop one, and they leave out parts
# of a long one well before they run out of positions. The limits are in subword tokens.
MAX_SENTENCE, _MAX_TEXT = 128, 1024
_MIN_BEAM = 4
_MAX_BATCH = 128  # hypotheses at a time, which bounds the decoder's memory
# The least translations at a time. They share the weights, but each worker keeps its buffers.
_MIN_WORKERS = 4


def load_translator(model: str, **options: Any) -> Any:
    """Load a CTranslate2 model so that a short text need not wait for a long one."""
    return require("ctranslate2", "mt").Translator(
        model,
        inter_threads=max(_MIN_WORKERS, cpu_count()),
        intra_threads=worker_threads(),
        **options,
    )


class Codec:
    """Turns text into a model's tokens, and back."""

    def __init__(self, name: str, settings: Mapping[str, bytes]) -> None:
        self.conventions = Conventions(name, settings)
        self.source = Subwords(settings, SOURCE_FILES)
        self.target = Subwords(settings, TARGET_FILES) if "target.spm" in settings else self.source

    def prefix(self, prompt: Prompt) -> list[str]:
        return [*(self.source.encode(prompt.text.strip()) or ()), *prompt.source]

    def encode(self, text: str, is_target: bool = False) -> list[str] | None:
        """Tokenize a sentence; None if the model cannot take it whole."""
        tokens = (self.target if is_target else self.source).encode(text)
        if not tokens or len(tokens) > MAX_SENTENCE:
            return None
        return None if any(map(self.conventions.is_control, tokens)) else tokens


class Seq2Seq:
    """A loaded model. Nothing changes after loading, so threads may share one."""

    def __init__(self, codec: Codec, translator: Any) -> None:
        self.codec, self._translator = codec, translator
        # CTranslate2's converters for Marian's own format make it add this itself.
        self._end = [] if codec.conventions.config.get("add_source_eos") else [END]

    def nbest(
        self, texts: Sequence[str], source: str, target: str, n: int, length_penalty: float
    ) -> list[list[Hypothesis]]:
        """Translate each text whole, sentence by sentence, or give it []."""
        prompt = self.codec.conventions.prompt(source, target)
        parts = [self._sentences(text, source) for text in texts]
        found = iter(
            once_per_turn(
                (id(self), source, target, n, length_penalty),
                [tuple(tokens) for text in parts for tokens in text],
                lambda new: self.search(list(map(list, new)), prompt, n, length_penalty),
            )
        )
        return [_concatenated(list(islice(found, len(text))), n) for text in parts]

    def _sentences(self, text: str, lang: str) -> list[list[str]]:
        worded = [part for part in sentences(text, lang) if any(map(str.isalnum, part))]
        parts = list(filter(None, map(self.codec.encode, worded)))
        return parts if len(parts) == len(worded) and sum(map(len, parts)) <= _MAX_TEXT else []

    def search(
        self, inputs: list[list[str]], prompt: Prompt, n: int, length_penalty: float
    ) -> list[list[Hypothesis]]:
        """Give up to n finished hypotheses for each tokenized sentence."""
        beam, prefix = max(n, _MIN_BEAM), self.codec.prefix(prompt)
        results = self._translator.translate_batch(
            [[*prefix, *tokens, *self._end] for tokens in inputs],
            target_prefix=[list(prompt.target)] * len(inputs) if prompt.target else None,
            max_batch_size=max(_MAX_BATCH // beam, 1),
            beam_size=beam,
            num_hypotheses=beam,
            length_penalty=length_penalty,
            disable_unk=True,
            max_input_length=0,
            max_decoding_length=3 * max(map(len, inputs), default=0) + 25,
            return_scores=True,
            return_end_token=True,
        )
        return [best(self._finished(r, prompt, length_penalty), n) for r in results]

    def _finished(self, result: Any, prompt: Prompt, penalty: float) -> Iterator[Hypothesis]:
        """Score by Σ ln P(token or end) · (the best's length / its own)^penalty.

        This ranks as length normalisation does, and keeps the scale of a sentence's log
        probability, so that sentences' scores add up and weigh against an LM's.
        """
        for tokens, score in zip(result.hypotheses, result.scores, strict=True):
            *text, last = tokens[len(prompt.target) :]
            if last == END and not any(map(self.codec.conventions.is_control, text)):
                scale = len(result.hypotheses[0]) ** penalty
                yield Hypothesis(self.codec.target.decode(text), score * scale)


def _concatenated(lists: list[list[Hypothesis]], n: int) -> list[Hypothesis]:
    """Return the n best ways to take one hypothesis from each sentence's list."""

    def extend(heads: list[Hypothesis], tails: list[Hypothesis]) -> list[Hypothesis]:
        pairs = product(heads, tails)
        return best((Hypothesis(f"{a.text} {b.text}", a.score + b.score) for a, b in pairs), n)

    return reduce(extend, lists) if lists else []
