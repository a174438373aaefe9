"""The work on one turn, which starts while it is spoken."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from dragoman.arrays import Floats
from dragoman.runtime.dialog import DialogState
from dragoman.runtime.stream.transcriber import Transcriber
from dragoman.runtime.stream.voice import Sentence, in_sentences
from dragoman.runtime.turn.live_turn import LiveTurn
from dragoman.runtime.turn.pipeline import TurnRun
from dragoman.runtime.turn.results import Interpretation
from dragoman.turn_memo import using_memo


@dataclass
class Prepared:
    """All that a turn would give if it ended here."""

    turn: LiveTurn
    result: Interpretation
    sentences: list[Sentence]  # of its translation, or of a draft that the speaker may release
    waits: bool  # for the speaker's confirmation

    @property
    def translation(self) -> str | None:
        """What the listener gets once the turn stands."""
        found = self.result.translation
        return found.draft if found.confirmable else found.text


@dataclass
class OpenTurn:
    """One turn's audio as it arrives, and what is known of it. One thread does the work."""

    number: int
    dialog: DialogState  # before the turn
    blocks: list[Floats]  # which the microphone's thread adds to
    transcriber: Transcriber
    confirms_weak: bool
    voice_said: str = ""  # what the voice was saying as it started
    is_captioned: bool = False
    _transcripts: dict[int, LiveTurn] = field(default_factory=dict)  # the latest, by its length
    _prepared: Prepared | None = None
    _memo: dict[Any, Any] = field(default_factory=dict)

    def transcript(self, length: int, is_pause: bool) -> LiveTurn:
        """Transcribe the first `length` blocks."""
        if length not in self._transcripts:
            samples = np.concatenate(self.blocks[:length])
            self._transcripts = {
                length: self.transcriber.transcribe(self.dialog, samples, is_pause)
            }
        return self._transcripts[length]

    def prepared(self, turn: LiveTurn, synthesise: Callable[[Sentence], object]) -> Prepared:
        """Translate a transcript. `synthesise` is to start on its first sentence, elsewhere."""
        if self._prepared and self._prepared.turn is turn:
            return self._prepared
        with using_memo(self._memo):
            run = TurnRun(self.dialog, turn.speaker, turn.lang, audio=turn.audio)
            run.turn = turn
            stages = run.stages()
            result = run.run(stages[len(run.stages_until_transcript()) :]).interpretation()
            found = result.translation
            is_weak = found.text and found.weak and self.confirms_weak
            is_doubtful = found.confirmable or (found.text and result.rivals)
            prepared = Prepared(turn, result, [], bool(is_weak or is_doubtful))
            prepared.sentences = self._sentences(prepared.translation or "", turn.target)
            for first in prepared.sentences[:1]:
                synthesise(first)
        self._prepared = prepared
        return prepared

    def corrected(self, text: str) -> LiveTurn:
        """Give the turn with the transcript that its speaker has chosen."""
        assert self._prepared
        return replace(self._prepared.turn, text=text, rivals=(), problem=None, unheard=None)

    def _sentences(self, translation: str, lang: str) -> list[Sentence]:
        """Split a translation. A first sentence that is as it was keeps its speech."""
        new = in_sentences(self.dialog, self.number, lang, translation)
        old = self._prepared.sentences if self._prepared else []
        if old and new and (old[0].lang, old[0].text) == (lang, new[0].text):
            new[0] = old[0]
        return new
