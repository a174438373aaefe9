"""Plays dialogs through sessions, as a live system would meet them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from typing import Any

from dragoman.cache.nbest import cached_nbest
from dragoman.data import Hypothesis, Turn
from dragoman.errors import DragomanError
from dragoman.evaluation.speech.asr_outputs import AsrOutputs
from dragoman.interfaces import DialogContext, Verifier, Weights
from dragoman.interfaces.engines import in_context
from dragoman.live.fusion import OFF, LMFusion, rescore
from dragoman.progress import track
from dragoman.registry import has_method
from dragoman.runtime.engines import engine_errors
from dragoman.runtime.fine_tuned import FineTuned
from dragoman.runtime.interpret import allowed, candidates, written_form
from dragoman.runtime.model import Model
from dragoman.runtime.rescoring import own_order, turn_list
from dragoman.runtime.search import BEAM, Verified, translate_all
from dragoman.runtime.session import Session
from dragoman.speech.itn.questions import with_mark_of
from dragoman.speech.itn.restorer import TextRestorer
from dragoman.speech.nbest_list import TurnList
from dragoman.speech.settings import AsrSettings
from dragoman.stage_cache import stage
from dragoman.stored import Stored

# Called with each turn's number, the list that is chosen from, and the fusion that chooses.
TurnCallback = Callable[[int, Sequence[Hypothesis], LMFusion | None], None]
# Gives a turn's text and translation, from the session for its LMs and the session before it.
Step = Callable[[int, Turn, Session, Session], tuple[str, str | None]]


@dataclass
class Output(Stored, tag="simulation_output"):
    """A transcript and a translation for each spoken turn."""

    transcripts: list[str] = field(default_factory=list)
    translations: list[str | None] = field(default_factory=list)
    refusals: list[list[Any]] = field(default_factory=list)  # each with the fields of a `Refusal`


@dataclass
class Simulation:
    """Recognises and translates dialogs turn by turn. The history is the system's own output.

    A turn that is not spoken counts as typed: its own words enter, and its translation does not.
    A pass with a callback is never cached, since a closure has no hash.
    """

    asr: AsrOutputs
    recognizer: Any
    restorer: TextRestorer | None
    translator: Any
    verifier: Verifier
    external_lm: Any = None
    n: int = BEAM  # translations to rescore
    in_domain: Any = None  # a fitted translator that serves beside it
    # By language and context, since every pass meets mostly the same hypotheses.
    _external_scores: dict[object, dict[str, float]] = field(default_factory=dict, init=False)

    @stage
    def recognise(
        self,
        model: Model,
        settings: AsrSettings,
        finished: Output | None = None,
        callback: TurnCallback | None = None,
    ) -> Output:
        """Transcribe each turn. With `finished`, the LM is an oracle that has seen that output."""
        output, lang = Output(), self.asr.lang

        def step(number: int, turn: Turn, session: Session, then: Session) -> tuple[str, None]:
            heard = self._heard(number, turn, then, settings)
            if not isinstance(heard, list):
                lms = session.without_rare_words()
                fusion = self._fusion(lms, settings.weights, turn.speaker, lang)
                recognizer = in_context(self.recognizer, then.context(turn.speaker))
                found = allowed(candidates(recognizer, heard, fusion), fusion, settings, lang)
                if callback:
                    callback(number, found, fusion)
                text = rescore(found, fusion) or ""
            elif (found := own_order(heard, settings.scale)) and settings.uses_lm:
                nbest = self._list(heard, settings, turn, session, then)
                with engine_errors("rescorer"):
                    text = nbest.ranked(settings)[0].text
            else:
                text = rescore(found, None) or ""
            output.transcripts.append(self._written(with_mark_of(rescore(found, None) or "", text)))
            output.translations.append(None)
            return output.transcripts[-1], None

        self._play(model, step, finished, "Recognising")
        return output

    def lists(self, model: Model, settings: AsrSettings) -> dict[int, TurnList]:
        """Give the lists that are not empty, by turn. The history is their first hypotheses."""
        found = {}

        def step(number: int, turn: Turn, session: Session, then: Session) -> tuple[str, None]:
            heard = self._heard(number, turn, then, settings)
            if not isinstance(heard, list):  # a search, which has no lists to learn from
                return self._written(rescore(self.recognizer.decode(heard, None), None) or ""), None
            if not heard:
                return "", None
            found[number] = self._list(heard, settings, turn, session, then)
            return self._written(found[number].hypotheses[0].text), None

        self._play(model, step, None, "Listening")
        return found

    @stage
    def translate(
        self,
        model: Model,
        weights: Weights,
        texts: list[str],
        finished: Output | None = None,
        callback: TurnCallback | None = None,
    ) -> Output:
        """Translate each turn. This follows recognition, so that MT can work in batches."""
        # Alone, MT does best with its usual narrow beam, as in a session; a wide one favours
        # short output, which would flatter the LM.
        n = BEAM if weights == OFF else self.n
        output, source = Output(texts), self.asr.lang
        target = model.other(source)

        def translated(texts: list[str], context: DialogContext | None = None) -> list[Verified]:
            nbest = partial(cached_nbest, source=source, target=target, context=context)
            general, learned = partial(nbest, self.translator), self.in_domain
            fitted = learned and FineTuned(model, source, learned, partial(nbest, learned), general)
            return translate_all(general, self.verifier, texts, source, target, n, fitted)

        in_turn = any(has_method(t, "with_context") for t in (self.translator, self.in_domain))
        found = [] if in_turn else translated(texts)

        def step(number: int, turn: Turn, session: Session, _: Session) -> tuple[str, str | None]:
            if in_turn:
                found.extend(translated([texts[number]], session.context(turn.speaker)))
            fusion = self._fusion(session, weights, turn.speaker, target)
            if callback:
                callback(number, found[number].hypotheses, fusion)
            output.translations.append(rescore(found[number].hypotheses, fusion))
            if texts[number] and not found[number].text:
                output.refusals.append([texts[number], found[number].draft, found[number].problem])
            return texts[number], output.translations[-1]

        self._play(model, step, finished, "Rescoring")
        if any(texts) and not any(each.text or each.draft for each in found):
            raise DragomanError("The translator has no list for any turn. Check its options.")
        return output

    def _heard(self, number: int, turn: Turn, session: Session, settings: AsrSettings) -> Any:
        if not callable(self.asr.heard):
            return self.asr.heard[number]
        hints = session.hints(turn.speaker, self.asr.lang) if settings.hints else None
        return self.asr.heard(number, session.context(turn.speaker), hints)

    def _written(self, text: str) -> str:
        return written_form(text, self.restorer, self.asr.lang) if self.restorer else text

    def _list(
        self,
        heard: list[Hypothesis],
        settings: AsrSettings,
        turn: Turn,
        session: Session,
        then: Session,
    ) -> TurnList:
        nbest = turn_list(session, heard, settings.scale, turn.speaker, self.asr.lang)
        nbest.context = then.context(turn.speaker)
        self._add_external_lm(nbest.fusion, session, turn.speaker, self.asr.lang)
        return nbest

    def _fusion(
        self, session: Session, weights: Weights, speaker: str | None, lang: str
    ) -> LMFusion | None:
        if (fusion := session.fusion(weights, speaker, lang)) and weights.external:
            self._add_external_lm(fusion, session, speaker, lang)
        return fusion

    def _add_external_lm(
        self, fusion: LMFusion, session: Session, speaker: str | None, lang: str
    ) -> None:
        if self.external_lm:
            context = (
                session.context(speaker) if has_method(self.external_lm, "with_context") else None
            )
            lm = in_context(self.external_lm, context)
            fusion.external_scores = self._external_scores.setdefault((lang, context), {})
            fusion.external_lm = lambda texts: lm.log_probs(texts, lang)

    def _play(self, model: Model, step: Step, finished: Output | None, description: str) -> None:
        lang, numbers = self.asr.lang, count()
        for dialog in track(self.asr.dialogs, description):
            session, later = model.session(), []
            for turn in dialog.turns:
                if not self.asr.is_spoken(turn):
                    session.observe(turn.text, turn.speaker, turn.lang)
                    continue
                number = next(numbers)
                if finished:
                    later.append((number, turn, session.copy()))
                    text, translation = finished.transcripts[number], finished.translations[number]
                else:
                    text, translation = step(number, turn, session, session)
                session.observe(text, turn.speaker, lang, translation)
            for number, turn, then in later:
                step(number, turn, session, then)
