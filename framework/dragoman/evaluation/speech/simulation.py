"""Plays dialogs through sessions, as a live system would meet them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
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
from dragoman.runtime.interpret import candidates, written_form
from dragoman.runtime.model import Model
from dragoman.runtime.search import BEAM, Fitted, Verified, translate_all
from dragoman.runtime.session import Session
from dragoman.speech.itn.restorer import TextRestorer
from dragoman.stage_cache import stage
from dragoman.stored import Stored

# Called with each turn's number, the list that is chosen from, and the fusion that chooses.
TurnCallback = Callable[[int, Sequence[Hypothesis], LMFusion | None], None]


@dataclass
class Output(Stored, tag="simulation_output"):
    """A transcript and a translation for each spoken turn."""

    transcripts: list[str] = field(default_factory=list)
    translations: list[str | None] = field(default_factory=list)


@dataclass
class Simulation:
    """Recognises and translates dialogs turn by turn. The history is the system's own output.

    A turn in the other language counts as typed: its own words enter, and its translation does not.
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
        weights: Weights,
        finished: Output | None = None,
        callback: TurnCallback | None = None,
    ) -> Output:
        """Transcribe each turn. With `finished`, the LM is an oracle that has seen that output."""
        output, lang = Output(), self.asr.lang

        def step(number: int, turn: Turn, session: Session) -> tuple[str, None]:
            fusion = self._fusion(session, weights, turn.speaker, lang)
            heard, context = self.asr.heard, session.context(turn.speaker)
            first_pass = heard(number, context) if callable(heard) else heard[number]
            found = candidates(in_context(self.recognizer, context), first_pass, fusion)
            if callback:
                callback(number, found, fusion)
            text = rescore(found, fusion) or ""
            output.transcripts.append(written_form(text, self.restorer) if self.restorer else text)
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
            fitted = learned and Fitted(partial(nbest, learned), learned.in_domain)
            return translate_all(general, self.verifier, texts, source, target, n, fitted)

        in_turn = any(has_method(t, "with_context") for t in (self.translator, self.in_domain))
        found = [] if in_turn else translated(texts)

        def step(number: int, turn: Turn, session: Session) -> tuple[str, str | None]:
            if in_turn:
                found.extend(translated([texts[number]], session.context(turn.speaker)))
            fusion = self._fusion(session, weights, turn.speaker, target)
            if callback:
                callback(number, found[number].hypotheses, fusion)
            output.translations.append(rescore(found[number].hypotheses, fusion))
            return texts[number], output.translations[-1]

        self._play(model, step, finished, "Rescoring")
        if any(texts) and not any(each.text or each.draft for each in found):
            raise DragomanError("The translator has no list for any turn. Check its options.")
        return output

    def _fusion(
        self, session: Session, weights: Weights, speaker: str | None, lang: str
    ) -> LMFusion | None:
        if (fusion := session.fusion(weights, speaker, lang)) and self.external_lm:
            context = (
                session.context(speaker) if has_method(self.external_lm, "with_context") else None
            )
            lm = in_context(self.external_lm, context)
            fusion.external_scores = self._external_scores.setdefault((lang, context), {})
            fusion.external_lm = lambda texts: lm.log_probs(texts, lang)
        return fusion

    def _play(
        self,
        model: Model,
        step: Callable[[int, Turn, Session], tuple[str, str | None]],
        finished: Output | None,
        description: str,
    ) -> None:
        lang, first = self.asr.lang, 0
        for dialog in track(self.asr.dialogs, description):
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
