"""Plays dialogs through a model's pipeline, as a live system would meet them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from statistics import median
from typing import Any, Literal, NamedTuple

import numpy as np
from propcache.api import cached_property

from dragoman.data import Dialog, Turn
from dragoman.errors import UnsupportedLanguage
from dragoman.evaluation.recordings import Recordings
from dragoman.interfaces import DialogContext
from dragoman.progress import track
from dragoman.runtime.engines import Engines
from dragoman.runtime.model import Model
from dragoman.runtime.session import Session
from dragoman.runtime.turn.attempts import SearchOptions
from dragoman.runtime.turn.machine import machine_translations, sees_dialog
from dragoman.runtime.turn.pipeline import TurnRun
from dragoman.stage_cache import stage
from dragoman.stored import Stored

_BATCH = 128  # texts, between two moves of the progress bar
# A corpus states each turn's language, and no measure hears the voice.
UNSCORED = "spoken_language", "speaking"

# Is shown each turn after its stages, with its number among the turns of its language.
Watcher = Callable[[int, TurnRun], None]


class PlayedTurn(NamedTuple):
    dialog: int  # its dialog's index
    position: int  # its own there
    turn: Turn


@dataclass
class Inputs:
    """Dialogs, and the form in which their turns in some languages are played.

    The other turns count as typed: their words enter the history, and their translations do not.
    """

    dialogs: list[Dialog]
    languages: Sequence[str]
    form: Literal["text", "lists", "audio"] = "text"
    only_listed: bool = False  # whether only the turns that have an n-best list are played
    recordings: Recordings | None = None

    @classmethod
    def of_lists(cls, dialogs: list[Dialog], lang: str) -> Inputs:
        return cls(dialogs, [lang], "lists", only_listed=True)

    def as_text(self) -> Inputs:
        """Give the same turns, as if each were recognised perfectly."""
        return replace(self, form="text", recordings=None)

    def is_played(self, turn: Turn) -> bool:
        has_input = turn.nbest is not None if self.only_listed else bool(turn.text or turn.audio)
        return has_input and turn.lang in self.languages

    @cached_property
    def turns(self) -> dict[str, list[PlayedTurn]]:
        """The turns that are played, by language."""
        found: dict[str, list[PlayedTurn]] = {lang: [] for lang in self.languages}
        for number, dialog in enumerate(self.dialogs):
            for position, turn in enumerate(dialog.turns):
                if self.is_played(turn):
                    found[str(turn.lang)].append(PlayedTurn(number, position, turn))
        return found

    def given(self, turn: Turn, dialog: int, number: int) -> dict[str, Any]:
        """Give the fields that a turn enters the pipeline with. No reference is among them."""
        if self.recordings:
            return {"audio": self.recordings.audio(turn, dialog, number)}
        if self.form == "lists":
            return {"hypotheses": turn.nbest, "text": turn.nbest[0].text if turn.nbest else ""}
        return {"text": turn.text}


class Refusal(NamedTuple):
    source: str
    draft: str | None  # None if the translator gave nothing
    problem: str


@dataclass
class Outputs(Stored, tag="simulation_output"):
    """A transcript and a translation for each turn that was played in one language."""

    transcripts: list[str] = field(default_factory=list)
    translations: list[str | None] = field(default_factory=list)
    refusals: list[list[Any]] = field(default_factory=list)  # each with the fields of a `Refusal`

    @property
    def withheld(self) -> list[Refusal]:
        """The turns that have a transcript and no translation, in order."""
        return [Refusal(*fields) for fields in self.refusals]


@dataclass
class Replay:
    """Plays inputs through sessions, whose history is their own output."""

    inputs: Inputs
    without: tuple[str, ...]  # the names and phases of the stages that are left out
    plugins: list[Any]  # that the results depend on, for a sweep's cache

    @classmethod
    def of(cls, inputs: Inputs, engines: Engines, *without: str) -> Replay:
        kinds = ["external_lm", *["recognizer"] * (inputs.form == "audio")]
        kinds += [] if "translating" in without else ["translator", "verifier"]
        plugins = [engine for kind in kinds for engine in engines.of(kind)]
        return cls(
            inputs, (*UNSCORED, *without), plugins + [each.plugin for each in engines.stages]
        )

    @property
    def translates(self) -> bool:
        return "translating" not in self.without

    @stage
    def play(
        self,
        model: Model,
        description: str,
        oracle: dict[str, Outputs] | None = None,
        watch: Watcher | None = None,
    ) -> dict[str, Outputs]:
        """Give the outputs by language. A recogniser's failure is raised.

        With the outputs of an earlier pass as its `oracle`, the LMs have seen each whole dialog.
        A pass with a watcher is never cached, since a closure has no hash.
        """
        if self.translates and self.inputs.form == "text":
            self._translate_ahead(model)
        outputs = {lang: Outputs() for lang in self.inputs.languages}
        for number, run in self._runs(model, description, oracle):
            turn, output = run.turn, outputs[run.turn.lang]
            if run.failure and turn.unheard:
                raise run.failure
            output.transcripts.append(turn.text)
            output.translations.append(turn.translation)
            if self.translates and turn.text and not turn.translation:
                result = run.translation()
                output.refusals.append([turn.text, result.draft, str(result.problem)])
            if watch:
                watch(number, run)
        return outputs

    def latency(self, model: Model, turns: int) -> dict[str, Any]:
        """Time the first turns, in seconds. Audio goes through every stage, up to the speech.

        The model's engines must not be memoised. Each language's first turn loads them, and does
        not count.
        """
        is_whole = self.inputs.form == "audio" and self.translates
        timed = []
        for number, run in replace(self, without=() if is_whole else self.without)._runs(model):
            timed += [run.timings] if number else []
            if len(timed) >= turns:
                break
        if not timed:
            return {}
        totals = [sum(each.values()) for each in timed]
        names = dict.fromkeys(name for each in timed for name in each)
        return {
            "input": self.inputs.form,
            "turns": len(timed),
            "median": median(totals),
            "percentile_90": float(np.percentile(totals, 90)),
            "stages": {name: median(each.get(name, 0) for each in timed) for name in names},
        }

    def _runs(
        self, model: Model, description: str = "Timing", oracle: dict[str, Outputs] | None = None
    ) -> Iterator[tuple[int, TurnRun]]:
        inputs, counts = self.inputs, defaultdict[str, int](int)
        for index, dialog in enumerate(track(inputs.dialogs, description)):
            session = model.session()
            # Under an oracle, each played turn waits with its history until the dialog is over.
            waiting: list[tuple[int, Turn, Session]] = []
            for turn in dialog.turns:
                lang = str(turn.lang)
                if not inputs.is_played(turn):
                    if turn.text:
                        session.observe(turn.text, turn.speaker, lang)
                    continue
                number, counts[lang] = counts[lang], counts[lang] + 1
                if oracle:
                    waiting.append((number, turn, session.copy()))
                    text = oracle[lang].transcripts[number]
                    translation = oracle[lang].translations[number]
                else:
                    run = self._run(turn, index, number, session, session)
                    yield number, run
                    text, translation = run.turn.text, run.turn.translation
                session.observe(text, turn.speaker, lang, translation)
            for number, turn, history in waiting:
                yield number, self._run(turn, index, number, history, session)

    def _run(self, turn: Turn, dialog: int, number: int, history: Session, lms: Session) -> TurnRun:
        given = self.inputs.given(turn, dialog, number)
        run = TurnRun(history, turn.speaker, str(turn.lang), lms, **given)
        stages = run.stages(speak=True)
        return run.run(s for s in stages if not (s.name in self.without or s.phase in self.without))

    def _translate_ahead(self, model: Model) -> None:
        """Have MT work in batches, which is faster. The turns then find its lists memoised."""
        options = model.engines.options_of(SearchOptions)
        if not options or sees_dialog(model):
            return
        context = DialogContext(glossary=model.session().terms)
        for lang, played in self.inputs.turns.items():
            texts = sorted({each.turn.text for each in played}, key=lambda text: (len(text), text))
            try:
                for start in track(range(0, len(texts), _BATCH), f"Translating from {lang}"):
                    machine_translations(
                        model, texts[start : start + _BATCH], lang, options, context
                    )
            except UnsupportedLanguage:  # the model has only its memory
                continue


def variant(model: Model, **changes: Any) -> Model:
    """Copy a model with other components. The copy shares its engines, and so their work."""
    other = replace(model, **changes)
    other.engines = model.engines
    return other
