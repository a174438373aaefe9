"""One live dialog."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from dragoman.concepts.matcher import Suggestion
from dragoman.corpus.nbest import checked_nbest
from dragoman.corpus.validation import normalise_text
from dragoman.data import Audio, Hints, Term
from dragoman.errors import DragomanError, engine_errors, secrets_removed
from dragoman.runtime.components import Components
from dragoman.runtime.dialog import DialogState
from dragoman.runtime.hints import hints
from dragoman.runtime.phrase_search import phrases
from dragoman.runtime.stream.events import Event, SettledEvent
from dragoman.runtime.stream.stream import Stream, StreamOptions
from dragoman.runtime.turn.pipeline import TurnRun
from dragoman.runtime.turn.rescoring import Rescored
from dragoman.runtime.turn.results import Interpretation, Translation
from dragoman.speech.audio import read_audio
from dragoman.speech.nbest_list import distinct

FORMAT = 1


class Session(DialogState):
    """One dialog. Only `observe` and `stream` add turns, so a misrecognised one need not enter it.

    Every call takes `lang`, the language of its text, and `speaker`, who may be new or unknown.
    """

    @secrets_removed()
    def translate(
        self, text: str, speaker: str | None = None, lang: str | None = None, concepts: bool = True
    ) -> Translation:
        """Translate a typed turn, by the stages after `recognize`. Only checked text is given.

        `concepts=False` passes the phrasebook over, as when the speaker has turned its suggestions
        down. The memory and MT then give none of their translations either.
        """
        turn = self.start_turn(speaker, lang, text=text, use_phrasebook=concepts)
        return turn.run(turn.stages()).translation()

    @secrets_removed()
    def phrases(
        self, text: str = "", speaker: str | None = None, lang: str | None = None
    ) -> list[Suggestion]:
        """Search the approved phrases for what a speaker has typed so far.

        With no text, list the approved answers to the other side's last turn.
        """
        return phrases(self, text, speaker, self._lang(lang, self.model.languages))

    @secrets_removed()
    def interpret(
        self, audio: Audio | bytes | str | Path, speaker: str | None = None, lang: str | None = None
    ) -> Interpretation:
        """Recognise audio, or a file of it, translate it, and synthesise the translation."""
        lang = self._lang(lang, self.model.languages)
        audio = audio if isinstance(audio, Audio) else read_audio(audio)
        turn = self.start_turn(speaker, lang, audio=audio)
        return turn.run(turn.stages(speak=True)).interpretation()

    def stream(self, frames: Iterable[bytes], rate: int = 16_000, **options: Any) -> Stream:
        """Interpret a microphone's frames of 16-bit mono PCM, as they come.

        Iterate over the result for its events. Each turn that stands is observed, as its event is
        taken. `options` are the fields of `StreamOptions`.
        """
        with engine_errors("stream"):
            return _SessionStream(self, frames, rate, StreamOptions(**options))

    def start_turn(self, speaker: str | None, lang: str | None, **given: Any) -> TurnRun:
        """Make the next turn from fields of a `LiveTurn`, for a caller that runs its stages."""
        return TurnRun(self, speaker, self._lang(lang, self.model.languages), **given)

    @secrets_removed()
    def rescore(
        self, hypotheses: Iterable[Any], speaker: str | None = None, lang: str | None = None
    ) -> Rescored:
        """Rescore your own recogniser's n-best list for the next turn, and give the best first.

        The hypotheses are (text, score) pairs, mappings with those keys, or `Hypothesis` objects.
        """
        given = tuple(checked_nbest(hypotheses, "the list"))
        run = TurnRun(self, speaker, self._lang(lang, self.model.pair), hypotheses=given)
        turn = run.run(stage for stage in run.stages() if stage.name == "rescore").turn
        if run.failure:
            raise run.failure
        return Rescored(turn.ranked or distinct(given), turn.lm_used, turn.rivals)

    @secrets_removed()
    def hints(self, speaker: str | None = None, lang: str | None = None) -> Hints:
        """Give hot words and a prompt for any recogniser to hear the next turn with."""
        return hints(self, self._lang(lang, self.model.pair))

    def to_json(self) -> str:
        """Serialise the dialog, for `model.session(saved)`. The result holds all that was said."""
        turns = [{k: v for k, v in asdict(turn).items() if k != "nbest"} for turn in self.turns]
        saved = {"format": FORMAT, "turns": turns}
        terms = [asdict(term) for term in self.glossary]
        return json.dumps(saved | {"glossary": terms} if terms else saved)

    @classmethod
    def from_json(cls, model: Components, saved: str) -> Session:
        session = cls(model)
        try:
            parsed = json.loads(saved)
            for term in parsed.get("glossary", []):
                lang = session._lang(term["lang"], model.pair)
                session._add(Term(normalise_text(term["text"]), lang, term["translation"]))
            for turn in parsed["turns"]:
                session.observe(turn["text"], turn["speaker"], turn["lang"], turn["translation"])
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise DragomanError("This is not a saved session: pass what to_json gave.") from error
        return session


class _SessionStream(Stream):
    """Observes a stream's turns in the thread that takes its events. Its own threads get copies."""

    def __init__(
        self, session: Session, frames: Iterable[bytes], rate: int, options: StreamOptions
    ) -> None:
        self._session, self._copy = session, session.copy()
        super().__init__(lambda: self._copy, frames, rate, options)

    def __iter__(self) -> Iterator[Event]:
        for event in super().__iter__():
            if isinstance(event, SettledEvent):
                said = event.said
                self._session.observe(said.text, said.speaker, said.lang, said.translation)
            yield event
            self._copy = self._session.copy()
