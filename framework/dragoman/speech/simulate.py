"""Plays dialogs through sessions, as a live system would meet them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from dragoman.data import Hypothesis, Turn
from dragoman.errors import DragomanError
from dragoman.fusion import OFF, Fusion, Weights, choose
from dragoman.model import Model
from dragoman.progress import track
from dragoman.session import Session
from dragoman.speech.interpret import candidates, written
from dragoman.speech.material import Material
from dragoman.speech.writing import Writing
from dragoman.stage_cache import stage
from dragoman.stored import Stored
from dragoman.verification.search import BEAM, NBest, translate_all

# Called with each turn's number, the list that is chosen from, and the fusion that chooses.
Watch = Callable[[int, Sequence[Hypothesis], Fusion | None], None]


@dataclass
class Output(Stored, tag="simulation_output"):
    """For each spoken turn."""

    transcripts: list[str] = field(default_factory=list)
    translations: list[str | None] = field(default_factory=list)


@dataclass
class Simulation:
    """History is what the system itself recognised and translated, never a reference.

    A turn in the other language counts as typed: its own words enter, and its translation does not.
    A pass that is watched is never cached, since a closure has no hash.
    """

    material: Material
    recognizer: Any
    writing: Writing | None
    nbest: NBest | None
    n: int = BEAM  # translations to rescore

    @stage
    def recognise(
        self,
        model: Model,
        weights: Weights,
        finished: Output | None = None,
        watch: Watch | None = None,
    ) -> Output:
        """With `finished`, the LM cheats: it has seen that output for the whole dialog."""
        output, lang = Output(), self.material.lang

        def step(number: int, turn: Turn, session: Session) -> tuple[str, None]:
            fusion = session.fusion(weights, turn.speaker, lang)
            found = candidates(self.recognizer, self.material.heard[number], fusion)
            if watch:
                watch(number, found, fusion)
            text = choose(found, fusion) or ""
            output.transcripts.append(written(text, self.writing) if self.writing else text)
            output.translations.append(None)
            return output.transcripts[-1], None

        self._play(model, step, finished, "Recognising")
        return output

    @stage
    def translate(
        self,
        model: Model,
        weights: Weights,
        texts: list[str],
        finished: Output | None = None,
        watch: Watch | None = None,
    ) -> Output:
        """A pass of its own after recognition, so that the MT system works in batches."""
        assert self.nbest
        # Alone, MT does best with its usual narrow beam, as in a session; a wide one favours
        # short output, which would flatter the LM.
        n = BEAM if weights == OFF else self.n
        output, target = Output(texts), model.other(self.material.lang)
        found = translate_all(self.nbest, texts, self.material.lang, target, n)
        if any(texts) and not any(each.text or each.draft for each in found):
            raise DragomanError("The translator has no list for any turn. Check its options.")
        lists = [each.hypotheses for each in found]

        def step(number: int, turn: Turn, session: Session) -> tuple[str, str | None]:
            fusion = session.fusion(weights, turn.speaker, target)
            if watch:
                watch(number, lists[number], fusion)
            output.translations.append(choose(lists[number], fusion))
            return texts[number], output.translations[-1]

        self._play(model, step, finished, "Rescoring")
        return output

    def _play(
        self,
        model: Model,
        step: Callable[[int, Turn, Session], tuple[str, str | None]],
        finished: Output | None,
        description: str,
    ) -> None:
        lang, first = self.material.lang, 0
        for dialog in track(self.material.dialogs, description):
            session = model.session()
            numbers, following = [], first
            for turn in dialog.turns:
                numbers.append(following if turn.lang == lang else None)
                following += turn.lang == lang
            for number, turn in zip(numbers, dialog.turns, strict=True):
                if number is None:
                    session.observe(turn.text, turn.speaker, turn.lang)
                    continue
                if finished:
                    text, translation = finished.transcripts[number], finished.translations[number]
                else:
                    text, translation = step(number, turn, session)
                session.observe(text, turn.speaker, lang, translation)
            for number, turn in zip(numbers, dialog.turns, strict=True):
                if finished and number is not None:
                    step(number, turn, session)
            first = following
