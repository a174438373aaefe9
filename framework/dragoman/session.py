"""One live dialog."""

from __future__ import annotations

import json
from collections.abc import Collection
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dragoman.data import Audio, Turn
from dragoman.errors import DragomanError, secrets_removed, unknown
from dragoman.fusion import OFF, Fusion, Weights
from dragoman.language_tags import closest
from dragoman.live import Listener
from dragoman.speech.audio import read_audio
from dragoman.speech.interpret import Interpretation, interpret
from dragoman.translation import Translation, translate
from dragoman.turn_scorer import Score, TurnScorer

if TYPE_CHECKING:
    from dragoman.model import Model

FORMAT = 1


class Session:
    """Only `observe` changes a session, so a misrecognised turn need never enter it.

    Every call takes `lang`, the language of its text, and `speaker`, who may be new or unknown.
    """

    def __init__(self, model: Model) -> None:
        self.model = model
        self.turns: list[Turn] = []
        self._adapters = model.dialog_lms.adapters if model.dialog_lms else {}
        self.states = {lang: adapter.start() for lang, adapter in self._adapters.items()}

    @cached_property
    def listener(self) -> Listener:
        return Listener(self.model.lms.lexicon)

    @secrets_removed()
    def score(self, text: str, speaker: str | None = None, lang: str | None = None) -> list[Score]:
        """Each token of `text` as the next turn, and then `</s>`."""
        return self.scorer(speaker, lang).sentence(self.model.lms.lexicon.tokenizer(text))

    @secrets_removed()
    def next_words(
        self, prefix: str = "", speaker: str | None = None, lang: str | None = None
    ) -> dict[str, float]:
        """The distribution of what follows `prefix` in the next turn, with `</s>` and `<unk>`."""
        return self.scorer(speaker, lang).distribution(self.model.lms.lexicon.tokenizer(prefix))

    def scorer(self, speaker: str | None = None, lang: str | None = None) -> TurnScorer:
        """The next turn's language model, for use inside a decoder."""
        lang = self._lang(lang)
        scorer = self._adapters[lang].scorer(self.states[lang], self.listener.speaker(speaker))
        return TurnScorer(scorer, self.listener.copy(), lang)

    @secrets_removed()
    def translate(
        self, text: str, speaker: str | None = None, lang: str | None = None, concepts: bool = True
    ) -> Translation:
        """Translate by a concept where that is safe, or else by MT that passes the check.

        `concepts=False` goes straight to MT, as when the speaker has turned the concept down.
        """
        return translate(self, text, speaker, self._lang(lang, self.model.languages), concepts)

    @secrets_removed()
    def interpret(
        self, audio: Audio | bytes | str | Path, speaker: str | None = None, lang: str | None = None
    ) -> Interpretation:
        """From audio, or a file of it, to its transcript, its translation and speech."""
        lang = self._lang(lang, self.model.languages)
        heard = audio if isinstance(audio, Audio) else read_audio(audio)
        return interpret(self, heard, speaker, lang)

    def fusion(self, weights: Weights | None, speaker: str | None, lang: str) -> Fusion | None:
        """The next turn's LM at these weights; None if they turn it off."""
        if weights is None or weights == OFF:
            return None
        return Fusion(self.scorer(speaker, lang), self.model.lms.lexicon.tokenizer, weights)

    @secrets_removed()
    def observe(
        self,
        text: str,
        speaker: str | None = None,
        lang: str | None = None,
        translation: str | None = None,
    ) -> None:
        """Add a finished turn. `translation` is in the model's other language."""
        turn = Turn(text, speaker, self._lang(lang, self.model.languages), translation)
        if turn.lang in self.states:
            said = self.listener.hear(turn)
            self.states = {k: self._adapters[k].observe(s, said) for k, s in self.states.items()}
        self.turns.append(turn)

    @property
    def weights(self) -> list[float]:
        """The sub-domains' weights now. Until the dialog says something, their prior shares."""
        weights = self.model.lms.weights(self.states)
        return (self.model.lms.prior if weights is None else weights).tolist()

    def copy(self) -> Session:
        """An independent session at the same point of the dialog, on the same model."""
        other = Session(self.model)
        other.turns, other.states = list(self.turns), self.states
        if self.states:
            other.listener = self.listener.copy()
        return other

    def __copy__(self) -> Session:
        return self.copy()

    def __deepcopy__(self, memo: dict[int, Any]) -> Session:
        return self.copy()

    def to_json(self) -> str:
        """The turns so far, for `model.session(saved)`. It holds all that was said."""
        return json.dumps({"format": FORMAT, "turns": [asdict(turn) for turn in self.turns]})

    @classmethod
    def from_json(cls, model: Model, saved: str) -> Session:
        session = cls(model)
        try:
            for turn in json.loads(saved)["turns"]:
                session.observe(turn["text"], turn["speaker"], turn["lang"], turn["translation"])
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise DragomanError("This is not a saved session: pass what to_json gave.") from error
        return session

    def _lang(self, lang: str | None, valid: Collection[str] | None = None) -> str:
        lang, valid = lang or self.model.lang, valid or self.model.lms.adapters
        if not (found := closest(lang, valid)):
            raise unknown("language", lang.lower(), valid)
        return found
