"""Engines that do each piece of work once, since a run's conditions mostly ask for the same."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Self

import numpy as np

from dragoman.cache.entries import ResultCache
from dragoman.cache.nbest import cached_nbest
from dragoman.data import Audio, Hypothesis
from dragoman.errors import UnrecognisedSpeech
from dragoman.interfaces import DialogContext
from dragoman.interfaces.engines import in_context
from dragoman.registry import has_method


@dataclass(eq=False)
class Memoised:
    """Stands in for an engine, and has the optional methods that the engine has."""

    engine: Any

    def __post_init__(self) -> None:
        self.context: DialogContext | None = None
        self.hints: Any = None
        self._known: dict[Any, Any] = {}  # which the stand-ins for single turns share

    def __getattr__(self, name: str) -> Any:
        member = getattr(self.engine, name)
        if name in ("with_context", "with_hints"):
            return lambda value: self._with(name.removeprefix("with_"), value)
        return member

    def _with(self, name: str, value: Any) -> Self:
        other = type(self)(self.engine)
        vars(other).update(vars(self), **{name: value})
        return other

    def _each(self, texts: Sequence[str], key: Any, compute: Callable[[list[str]], Any]) -> Any:
        """Give a result for each text, and compute only those that are new under this key."""
        known = self._known.setdefault((self.context, key), {})
        if new := [text for text in dict.fromkeys(texts) if text not in known]:
            known |= zip(new, compute(new), strict=True)
        return [known[text] for text in texts]


class MemoisedTranslator(Memoised):
    def nbest(
        self, texts: Sequence[str], source: str, target: str, n: int
    ) -> list[list[Hypothesis]]:
        if not texts:  # which asks whether it has the direction
            return self.engine.nbest([], source, target, n)
        return self._each(
            texts,
            (source, target, n),
            lambda new: cached_nbest(self.engine, new, source, target, n, self.context),
        )


class MemoisedExternalLM(Memoised):
    def log_probs(self, texts: Sequence[str], lang: str) -> list[float]:
        lm = in_context(self.engine, self.context)
        return self._each(texts, lang, lambda new: lm.log_probs(new, lang))


class MemoisedVerifier(Memoised):
    def __post_init__(self) -> None:
        self._verify, self._differences = cache(self.engine.verify), cache(self.engine.differences)
        if has_method(self.engine, "for_people"):
            self.for_people = cache(lambda: MemoisedVerifier(self.engine.for_people()))

    def verify(self, source: str, translation: str, *languages: str) -> list[Any]:
        return list(self._verify(source, translation, *languages))

    def differences(self, text: str, wording: str, lang: str) -> list[Any]:
        return list(self._differences(text, wording, lang))


class MemoisedRecognizer(Memoised):
    """Keeps what it hears on disk, by a hash of the samples."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self._disk = cache(lambda: ResultCache.of_engine("heard", self.engine))

    def listen(self, audio: Audio, lang: str) -> Any:
        samples = hashlib.sha256(np.ascontiguousarray(audio.samples).data).hexdigest()
        key = [samples, audio.rate, lang, repr(self.context)]
        engine = in_context(self.engine, self.context)

        def heard(hints: Any) -> Any:
            return self._disk().memoised(
                [*key, repr(hints)],
                lambda: _storable(engine.with_hints(hints) if hints else engine, audio, lang),
            )

        output = heard(self.hints)
        if self.hints and not self.context:
            heard(None)  # for other conditions, which costs least while the audio is at hand
        if isinstance(output, str):
            raise UnrecognisedSpeech(output)
        return [Hypothesis(*entry) for entry in output] if isinstance(output, list) else output

    def __getattr__(self, name: str) -> Any:
        if name == "decode":
            return in_context(self.engine, self.context).decode
        return super().__getattr__(name)


def _storable(recognizer: Any, audio: Audio, lang: str) -> Any:
    """Listen, and give the array, the list as (text, score) pairs, or why there is neither."""
    try:
        output = recognizer.listen(audio, lang)
    except UnrecognisedSpeech as error:
        return str(error)
    if isinstance(output, list):
        return [(each.text, float(each.score)) for each in output]
    return np.asarray(output)


_BY_KIND = {
    "recognizer": MemoisedRecognizer,
    "translator": MemoisedTranslator,
    "external_lm": MemoisedExternalLM,
    "verifier": MemoisedVerifier,
}


@dataclass
class EnginePool:
    """One run's engines. Its methods are for `Engines.wrap`: equal engines load and work once."""

    _by_kind: dict[str, list[Memoised]] = field(default_factory=dict)

    def memoised(self, kind: str, engine: Any) -> Memoised:
        known = self._by_kind.setdefault(kind, [])
        if not (same := next((each for each in known if _same(each.engine, engine)), None)):
            known.append(same := _BY_KIND.get(kind, Memoised)(engine))
        return same

    def loaded(self, kind: str, engine: Any) -> Any:
        return self.memoised(kind, engine).engine


def _same(a: Any, b: Any) -> bool:
    return a is b or (type(a) is type(b) and a == b)
