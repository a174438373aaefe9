"""What a stage may know of the dialog, and ask of the model."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby
from typing import Any, TypeVar

from propcache.api import cached_property

from dragoman.cancellation import stop_if_cancelled
from dragoman.data import Audio, Hints, Hypothesis, Term, Turn
from dragoman.interfaces import DialogContext
from dragoman.languages import sentences
from dragoman.languages.fillers import is_phatic, split_phatic
from dragoman.live.fusion import LMFusion
from dragoman.registry import has_method
from dragoman.reranking import FeatureInput, reranked_scores
from dragoman.runtime.components import Components
from dragoman.runtime.dialog import DialogState
from dragoman.runtime.hints import hints
from dragoman.runtime.turn import rescoring
from dragoman.runtime.turn.attempts import SearchOptions
from dragoman.runtime.turn.check import TurnCheck
from dragoman.runtime.turn.live_turn import ListOrigin, LiveTurn, PhraseMatch
from dragoman.runtime.turn.machine import (
    has_weak_translator,
    machine_translations,
    with_examples,
)
from dragoman.runtime.turn.search import Verified, joined
from dragoman.runtime.turn.stored_translations import MemoryLookup, match_phrasebooks
from dragoman.speech.audio import is_silent
from dragoman.speech.listening import listen_to
from dragoman.speech.nbest_list import TurnList
from dragoman.speech.out_of_domain import RescoringOptions
from dragoman.speech.second_pass import better_list, needs_hints
from dragoman.speech.settings import SpeechSettings
from dragoman.verification import Mismatch

T = TypeVar("T")


@dataclass(frozen=True)
class StageContext:
    """The dialog before one turn, and the model's components. Nothing here changes either.

    A translation that it gives has been through the rule of privacy. An engine's failure is raised
    as a `DragomanError`.
    """

    _dialog: DialogState = field(repr=False)
    _lm_dialog: DialogState = field(repr=False)  # what the LMs adapt to; only an oracle's differs
    _check: TurnCheck = field(repr=False)
    speaker: str | None
    lang: str

    @property
    def turns(self) -> tuple[Turn, ...]:
        """The dialog's earlier turns."""
        return self.engine_context.turns

    @property
    def glossary(self) -> tuple[Term, ...]:
        return self.engine_context.glossary

    @property
    def languages(self) -> tuple[str, ...]:
        """The languages that are spoken to the model."""
        return tuple(self._model.languages)

    def hints(self) -> Hints:
        """Give hot words and a prompt for a recogniser."""
        return hints(self._dialog, self.lang)

    def lms(self, lang: str) -> LMFusion | None:
        """Give the adapted LM of either language, as a `Fusion`; None if the model has none."""
        return self._lm_dialog.lms(self.speaker, lang) if lang in self._dialog.states else None

    def engines(self, kind: str) -> list[Any]:
        """Give the engine of a kind, such as "recognizer", and then its fallback."""
        return list(self._model.engines.of(kind))

    def use(self, kind: str, call: Callable[[Any], T]) -> T:
        """Apply `call` to the first engine of a kind that supports the language."""
        return self._model.engines.first(kind, call, self.engine_context)

    def check(self, text: str, translation: str) -> list[Mismatch]:
        """List why the framework would refuse a translation. It is empty if it would not."""
        return self._check(text, translation)

    def recognize(
        self, audio: Audio, use_hints: bool | None = None
    ) -> tuple[list[Hypothesis], ListOrigin]:
        """Give the recogniser's n-best list, with its own best first, and the list's origin.

        Hints are used as tuning found best, or else in a second pass, unless `use_hints` decides.
        """
        if is_silent(audio):
            return [], "recognizer"
        return self.use("recognizer", partial(self._listen, audio, use_hints))

    def identify(self, audio: Audio) -> dict[str, float]:
        """Give the probabilities that audio is in either language; none if no recogniser tells."""
        pair = [self.lang, self._model.other(self.lang)]
        # The fallback is loaded for this only where the listener's language is spoken too.
        for recognizer in self.engines("recognizer")[: 2 if pair[1] in self.languages else 1]:
            if has_method(recognizer, "identify"):
                try:
                    return recognizer.identify(audio, pair)
                except Exception:  # a plugin may raise anything, and a transcript is still of use
                    break
        return {}

    def _listen(
        self, audio: Audio, use_hints: bool | None, recognizer: Any
    ) -> tuple[list[Hypothesis], ListOrigin]:
        tuned = self._model.speech or SpeechSettings()
        has_only_corpus_settings = self.lang in tuned.lists and self.lang not in tuned.recognition
        origin: ListOrigin = "recognizer"
        if has_only_corpus_settings and getattr(recognizer, "gives_corpus_lists", True):
            origin = "corpus"
        settings = rescoring.settings_for(self._model, self.lang, origin)
        is_hinted = settings.hints if use_hints is None else use_hints
        output = listen_to(recognizer, audio, self.lang, self.hints() if is_hinted else None)
        if isinstance(output, list):
            if use_hints is None and settings.second_pass:
                output = self._second_pass(recognizer, audio, output)
            return output, origin
        unfused = recognizer.decode(output, None)
        if not (unfused and self.search_fusion):
            return unfused, "recognizer"
        return [unfused[0], *recognizer.decode(output, self.search_fusion)], "fusion"

    def _second_pass(
        self, recognizer: Any, audio: Audio, first: list[Hypothesis]
    ) -> list[Hypothesis]:
        """Listen again with hints, if the first list calls for them."""
        if not (has_method(recognizer, "with_hints") and (lms := self.lms(self.lang))):
            return first
        options = self._model.engines.options_of(RescoringOptions) or RescoringOptions()
        if not needs_hints(first, lms, self.lang, options.domain_prior):
            return first
        stop_if_cancelled()
        hinted = listen_to(recognizer, audio, self.lang, self.hints())
        return better_list(first, hinted, lms, self.lang)

    @cached_property
    def search_fusion(self) -> LMFusion | None:
        """The LMs for a recogniser's own search, at the tuned weights; None if those are off.

        They lack the corpus's rare words, which a search could otherwise bring in.
        """
        settings = rescoring.settings_for(self._model, self.lang, "fusion")
        if not settings.uses_lm:
            return None
        dialog = self._lm_dialog.without_rare_words()
        return dialog.fusion(settings.weights, self.speaker, self.lang)

    def rescore(self, turn: LiveTurn, options: RescoringOptions) -> rescoring.Rescored:
        """Rank a turn's `hypotheses` as tuning found best."""
        hypotheses = turn.hypotheses
        settings = rescoring.settings_for(self._model, self.lang, turn.origin, hypotheses)
        if turn.origin == "fusion" and self.search_fusion:
            found = FeatureInput(hypotheses, self.lang, self.engine_context, self.search_fusion)
            return rescoring.fused(found, self._model.engines.features, settings, options)
        uses_lm = settings.uses_lm and self.lang in self._dialog.states
        nbest = self.nbest_list(turn, options) if uses_lm else None
        return rescoring.rescored(nbest, hypotheses, settings, self.lang, options)

    def nbest_list(self, turn: LiveTurn, options: RescoringOptions) -> TurnList:
        """Give a turn's `hypotheses` as the `NBestList` that a rescorer takes."""
        scale = rescoring.settings_for(self._model, self.lang, turn.origin, turn.hypotheses).scale
        return rescoring.turn_list(
            self._lm_dialog, self.engine_context, turn.hypotheses, scale, self.lang, options
        )

    def restore(self, text: str) -> str | None:
        """Give a raw transcript the corpus's case, punctuation and digits; None with no corpus."""
        restorer = self._model.speech.writing.get(self.lang) if self._model.speech else None
        return restorer.restore(text) if restorer else None

    def match_phrasebook(self, text: str) -> PhraseMatch:
        """Find the concept that means the same as a text, and suggestions, all checked."""
        match = match_phrasebooks(self._dialog, text, self.speaker, self.lang)
        if match.canonical:
            self._check.add_stored(text, match.canonical)
        for suggestion in match.suggestions:
            self._check.add_verdict(suggestion.source, suggestion.text, list)
        return match

    def match_memory(
        self, text: str, min_lead: float, declined: Collection[str] = ()
    ) -> tuple[str, bool] | None:
        """Find the memory's checked translation of a text, and whether it is exact or repaired."""
        found = MemoryLookup(self._model, text, self.lang, self.glossary, min_lead, declined).run()
        if found:
            self._check.add_stored(text, found[0])
        return found

    def join(self, text: str, translations: Mapping[str, str]) -> str | None:
        """Join the translations of a text's sentences; None unless each has one that passes.

        A sentence may be given in the parts of `split_phatic`. A phatic one whose translation is
        "" is left out.
        """
        return self._joined(text, self._parts(text, translations))

    def concatenate(self, pairs: Sequence[tuple[str, str]]) -> tuple[str, str] | None:
        """Join texts, and their translations; None unless each passes. The result passes too."""
        text = " ".join(source for source, _ in pairs)
        whole = self._joined(text, pairs)
        return (text, whole) if whole else None

    def _joined(self, text: str, parts: Sequence[tuple[str, str | None]]) -> str | None:
        if not parts or any(not part or self._check(source, part) for source, part in parts):
            return None
        whole = " ".join(str(translation) for _, translation in parts)
        if self._check.stored.issuperset(translation for _, translation in parts):
            self._check.add_stored(text, whole)
        self._check.add_verdict(text, whole, list)
        return whole

    def _parts(self, text: str, translations: Mapping[str, str]) -> list[tuple[str, str | None]]:
        """Split a text into the sentences that have a passing translation, and the runs between.

        A text of several lines stays whole, since its sentences may run across them.
        """
        if not translations or len(text.splitlines()) > 1:
            return [(text, None)]
        passing = {k: v for k, v in translations.items() if v and not self._check(k, v)}
        left_out = {k for k, v in translations.items() if not v and is_phatic(k, self.lang)}
        pieces = []
        for sentence in sentences(text, self.lang):
            split = split_phatic(sentence, self.lang)
            is_whole = sentence in passing or passing.keys().isdisjoint(split)
            pieces += [sentence] if is_whole else split
        parts: list[tuple[str, str | None]] = []
        kept = (piece for piece in pieces if piece not in left_out)
        for is_known, run in groupby(kept, passing.__contains__):
            texts = list(run)
            parts += [(s, passing[s]) for s in texts] if is_known else [(" ".join(texts), None)]
        return parts

    def translate(
        self,
        text: str,
        options: SearchOptions,
        declined: Collection[str] = (),
        stored: Mapping[str, str] | None = None,
    ) -> Verified:
        """Give MT's `candidates`, of which the first passes the check; or a `draft` that fails.

        A sentence that has a translation in `stored` keeps it.
        """
        context = with_examples(self._model, self.engine_context, text, self.lang)
        parts = self._parts(text, stored or {})
        new = [part for part, translation in parts if not translation]
        made = iter(machine_translations(self._model, new, self.lang, options, context, declined))
        found = joined(
            [Verified([Hypothesis(t, 0)], None, None) if t else next(made) for _, t in parts]
        )
        if len(parts) > 1 and not (found.text or found.draft):  # as for an emoji on its own
            return self.translate(text, options, declined)
        for translation in [*(h.text for h in found.candidates), *filter(None, [found.draft])]:
            self._check.add_verdict(text, translation, partial(found.check, translation))
        return found

    def has_weak_translator(self) -> bool:
        """Tell whether the translator says that it makes fluent errors in this direction."""
        return has_weak_translator(self._model, self.lang)

    def rerank(self, text: str, candidates: Sequence[Hypothesis]) -> list[float] | None:
        """Score a text's translations by the tuned reranker; None if there is none.

        It is None too for a text outside the domain, where weights that were tuned inside it harm.
        """
        reranker = self._model.rerankers.get(self._model.other(self.lang))
        if not (reranker and reranker.weights):
            return None
        lms = self._model.dialog_lms
        if lms and rescoring.odds_of_domain(lms, [Turn(text, None, self.lang)]) < 0:
            return None
        nbest = self.feature_input(text, candidates)
        return reranked_scores(nbest, self._model.engines.features, reranker.weights)

    def feature_input(self, text: str, candidates: Sequence[Hypothesis]) -> FeatureInput:
        """Give a text's translations as the reranker's features take them."""
        memory, target = self._model.memory, self._model.other(self.lang)
        matches = memory.matches(text, self.lang) if memory else []
        similar = [(each.translation, each.similarity) for each in matches if each.translation]
        lms = self.lms(target)
        return FeatureInput(candidates, target, self.engine_context, lms, text, similar)

    @property
    def _model(self) -> Components:
        return self._dialog.model

    @cached_property
    def engine_context(self) -> DialogContext:
        """The dialog as an engine's `with_context` gets it."""
        return self._dialog.context(self.speaker)
