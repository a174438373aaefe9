"""Passes one turn through a model's stages, and checks what each has done to it."""

from __future__ import annotations

import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, Protocol

from dragoman.data import Audio
from dragoman.errors import DragomanError, engine_errors
from dragoman.runtime.dialog import DialogState
from dragoman.runtime.engines import NamedStage
from dragoman.runtime.turn.check import LEAK, TurnCheck, are_doubts, changes_critical_words
from dragoman.runtime.turn.context import StageContext
from dragoman.runtime.turn.live_turn import LiveTurn, PhraseMatch
from dragoman.runtime.turn.machine import translate_back
from dragoman.runtime.turn.results import Interpretation, Translation
from dragoman.speech.audio import check_length
from dragoman.verification.mismatch import explain

MAX_CHARACTERS = 10_000
NO_SPEECH = "No speech was recognised. Say it again, closer to the microphone."
NO_TEXT = "There is nothing to translate."
TOO_LONG = f"The text is longer than {MAX_CHARACTERS:,} characters. Give it in parts."
NO_ANSWER = "No stage of the pipeline translated it."


class Stage(Protocol):
    """One step of a turn. Sessions share it, so it keeps nothing from one call to the next.

    It may have `fit(corpus)`, as a `Trainable` engine does. It may have a class variable `phase`:
    "listening" if it makes or chooses the transcript; "translating" if it needs a text, and gives
    or chooses a translation; or "speaking", if it is to run only where speech is asked for.
    """

    def __call__(self, turn: LiveTurn, context: StageContext) -> LiveTurn:
        """Give the turn, changed or as it is. An exception withholds it."""


class TurnRun:
    """One turn's passage through the pipeline. It leaves the dialog as it is.

    `given` are the turn's fields at the start: its `audio`, its `hypotheses` or its `text`.
    """

    def __init__(
        self,
        dialog: DialogState,
        speaker: str | None,
        lang: str,
        lm_dialog: DialogState | None = None,
        **given: Any,
    ) -> None:
        self._model = model = dialog.model
        self._check = TurnCheck(model, dialog.terms, lang)
        self.context = StageContext(dialog, lm_dialog or dialog, self._check, speaker, lang)
        self.turn = LiveTurn(lang, model.other(lang), speaker, **given)
        if self.turn.audio:
            check_length(len(self.turn.audio.samples) / self.turn.audio.rate)
        self.timings: dict[str, float] = {}
        self.failure: DragomanError | None = None  # that of the stage which ended the turn
        self._overruled: list[str] = []
        self._proposer: dict[str, str] = {}  # the first stage to give each translation
        self._since_list: list[NamedStage] = []  # the stages that have run since the list was made

    def stages(self, speak: bool = False) -> list[NamedStage]:
        """List the stages that this turn takes. With no audio, those after `recognize`."""
        stages = self._model.engines.stages
        names = [stage.name for stage in stages]
        if not self.turn.audio and "recognize" in names:
            stages = stages[names.index("recognize") + 1 :]
        return [stage for stage in stages if speak or stage.phase != "speaking"]

    def stages_until_transcript(self) -> list[NamedStage]:
        """List this turn's stages up to the last that listens."""
        stages = self.stages()
        ends = [n for n, stage in enumerate(stages, 1) if stage.phase == "listening"]
        return stages[: max(ends, default=0)]

    def run(self, stages: Iterable[NamedStage]) -> TurnRun:
        """Pass the turn through these stages. It raises nothing for a stage that fails."""
        for stage in stages:
            if self.failure or len(self.turn.text) > MAX_CHARACTERS:
                break
            if stage.phase == "translating" and not self.turn.text.strip():
                continue
            start = time.perf_counter()
            try:
                self._step(stage)
            except DragomanError as error:
                self._fail(stage, error)
            self.timings[stage.name] = time.perf_counter() - start
        return self

    def _step(self, stage: NamedStage) -> None:
        before = self.turn
        self._apply(stage)
        if self.turn.ranked != before.ranked:
            # Another hypothesis may be the text now, and the earlier edits are due to it too.
            for earlier in self._since_list:
                self._apply(earlier)
        elif before.hypotheses:
            self._since_list.append(stage)

    def _apply(self, stage: NamedStage) -> None:
        before = self.turn
        with engine_errors(f"stage '{stage.name}'"):
            after = stage.plugin(before, self.context)
            if not (isinstance(after, LiveTurn) and isinstance(after.text, str)):
                raise TypeError("it must give a turn that has a text")
            if (after.lang, after.target) != (before.lang, before.target):
                raise ValueError("it must not change the turn's languages")
            self.turn = self._with_checked_translation(before, self._with_safe_edit(before, after))
        if self.turn is not after:
            self._overruled.append(stage.name)
        for text in [self.turn.translation, *(h.text for h in self.turn.candidates)]:
            self._proposer.setdefault(text or "", stage.name)

    def _with_safe_edit(self, before: LiveTurn, after: LiveTurn) -> LiveTurn:
        """Undo an edit of the text that changes a critical word. Recognition is not an edit."""
        is_spoken = bool(before.audio or before.hypotheses)
        has_other_list = (after.hypotheses, after.ranked) != (before.hypotheses, before.ranked)
        is_recognised = is_spoken and (has_other_list or after.unheard or not before.text)
        if after.text == before.text or is_recognised:
            return after
        if changes_critical_words(before.text, after.text, before.lang):
            return replace(after, text=before.text)
        return after

    def _with_checked_translation(self, before: LiveTurn, after: LiveTurn) -> LiveTurn:
        """Take back a translation that fails the check. The one before it stands, if any."""
        is_same_text = after.text == before.text
        if not after.translation or (is_same_text and after.translation == before.translation):
            return after
        if after.translation.strip() and not self._check(after.text, after.translation):
            return after
        return replace(
            after,
            translation=before.translation if is_same_text else None,
            provisional=before.provisional,
            draft=after.translation.strip() or None,
            speech=None,
        )

    def _fail(self, stage: NamedStage, error: DragomanError) -> None:
        self.failure = error
        self.turn = replace(self.turn, translation=None, draft=None, problem=str(error))
        if stage.phase == "listening":
            self.turn = replace(self.turn, text="", unheard="recognizer")

    def translation(self) -> Translation:
        """Give the turn's translation, or else why it has none."""
        turn, model = self.turn, self._model
        if len(turn.text) > MAX_CHARACTERS or not turn.text.strip():
            problem = TOO_LONG if turn.text.strip() else turn.problem or NO_TEXT
            return Translation(None, "none", problem=problem, timings=self.timings)
        result = self._answer(turn.translation) if turn.translation else self._refusal()
        result = replace(result, overruled=self._overruled, timings=self.timings)
        with suppress(DragomanError):  # a verifier that cannot be built has refused everything
            result = replace(result, **self._of_phrasebook(turn.phrases))
            result = replace(result, checked=model.engines.verifier.checked(turn.lang, turn.target))
        if not (said := result.draft if result.confirmable else result.text):
            return result
        return result.with_back(partial(translate_back, model, said, turn.target))

    def _answer(self, text: str) -> Translation:
        turn, match, stage = self.turn, self.turn.phrases, self._proposer.get(text)
        if text == match.canonical:
            concept = match.concept, match.source, match.approved
            return Translation(text, "concept", *concept, weak=match.weak, stage=stage)
        weak = turn.weak and text not in self._check.stored
        return Translation(text, "mt", weak=weak, other_language=turn.other_language, stage=stage)

    def _refusal(self) -> Translation:
        turn = self.turn
        mismatches = self._check(turn.text, turn.draft) if turn.draft else []
        problems = [turn.phrases.problem, turn.problem or (mismatches and explain(mismatches))]
        return Translation(
            None,
            "none",
            problem=" ".join(dict.fromkeys(map(str, filter(None, problems)))) or NO_ANSWER,
            draft=None if LEAK in mismatches else turn.draft,
            mismatches=mismatches,
            confirmable=are_doubts(mismatches),
            other_language=turn.other_language,
        )

    def _of_phrasebook(self, match: PhraseMatch) -> dict[str, Any]:
        return {
            "in_scope": match.in_scope,
            "confidence": match.confidence,
            "alternatives": match.alternatives,
            "suggestions": [s for s in match.suggestions if not self._check(s.source, s.text)],
        }

    def interpretation(self) -> Interpretation:
        """Give the transcript, its translation and the speech of that, or why one is missing."""
        turn = self.turn
        if not turn.text.strip():
            problem = turn.problem or NO_SPEECH
            nothing = Translation(None, "none", problem=problem, timings=self.timings)
            return Interpretation("", nothing, None, problem, unheard=turn.unheard or "no_speech")
        return Interpretation(
            turn.text,
            self.translation(),
            turn.speech if turn.translation else None,
            turn.speech_problem,
            turn.lm_used,
            rivals=list(turn.rivals),
        )


def say(dialog: DialogState, text: str | None, lang: str) -> tuple[Audio | None, str | None]:
    """Pass a text in `lang` through the stages that speak. Give the audio, or else why not."""
    if not text:
        return None, None
    run = TurnRun(dialog, None, dialog.model.other(lang), translation=text)
    run.turn = replace(run.turn, target=lang)
    if not (stages := [each for each in run.stages(speak=True) if each.phase == "speaking"]):
        return None, "No stage of the pipeline speaks. Add `speak` to pipeline.stages."
    turn = run.run(stages).turn
    return turn.speech, turn.speech_problem or turn.problem
