"""The base classes of the suites for engines, with the checks of their optional methods."""

import json
from abc import abstractmethod
from dataclasses import asdict, replace
from typing import Any

from dragoman.data import Dialog, Term, Turn
from dragoman.errors import UnsupportedLanguage
from dragoman.interfaces import DialogContext, TrainingCorpus
from dragoman.registry import flaw, has_method
from dragoman.testing import samples
from dragoman.testing.checks import given, same, skip_unless
from dragoman.testing.suite import Suite


class PinnableSuite(Suite):
    """The checks for the kinds that may have `pin`."""

    lang = "en"

    def test_pin_fixes_what_it_loads(self) -> None:
        skip_unless(has_method(self.plugin, "pin"), "it has no `pin`")
        expected = self.sample_outputs  # first, so that it has downloaded what it needs
        with given("the options from `pin`, through JSON"):
            options = json.loads(json.dumps(self.plugin.pin(self._languages())))
            pinned = replace(self.plugin, **options)
            assert same(self.outputs(pinned, 0), expected), "It gives other results than without."
            assert asdict(pinned) | pinned.pin(self._languages()) == asdict(pinned), (
                "`pin` changes them again, so saving a model would. Keep what is pinned already."
            )

    def _languages(self) -> list[str]:
        return [self.lang]


class EngineSuite(PinnableSuite):
    """The checks for the kinds that a session may have a fallback for."""

    any_language = False  # whether it serves every language, and so never refuses one

    @abstractmethod
    def _run_in(self, lang: str) -> object:
        """Run the plugin on the sample, with this as the language of its output."""

    def test_refuses_an_unknown_language(self) -> None:
        skip_unless(not self.any_language, "it serves any language")
        with given("a language for which to raise UnsupportedLanguage"):
            try:
                self._run_in(samples.NO_LANGUAGE)
            except UnsupportedLanguage:
                return
            raise AssertionError(
                "It answered, so a session would never try its fallback. If it truly serves "
                "every language, set `any_language = True` in the test class."
            )


class AdaptableSuite(EngineSuite):
    """The checks for the kinds that may have `fit` and `with_context`."""

    corpus: TrainingCorpus | None = None  # for `fit`; by default, one dialog with no audio

    def test_fit_gives_an_engine_that_survives_saving(self) -> None:
        skip_unless(has_method(self.plugin, "fit"), "it has no `fit`")
        engine = self._cache("fitted", self._fit)
        skip_unless(engine is not None, "`fit` gave None. Set `corpus` to one that it learns from")
        problem = flaw(self.kind, type(engine))
        assert not problem, f"What `fit` gives is no {self.kind}: {problem}."
        self.check_saving(engine, lambda engine: self.outputs(engine, 0))
        assert same(self.outputs(self._fit(), 0), self.outputs(engine, 0)), (
            "Two fits to one corpus differ. Draw random numbers by `corpus.seed` alone."
        )

    def test_a_context_stays_with_its_turn(self) -> None:
        fitted = self._cache("fitted", self._fit)
        engines = [engine for engine in (self.plugin, fitted) if has_method(engine, "with_context")]
        skip_unless(engines, "it has no `with_context`")
        turns = (*self._turns(), Turn("", None, samples.NO_LANGUAGE))
        lang = self._languages()[0]
        glossary = Term("fever", lang, "revef"), Term("platform", lang)
        for engine in engines:
            with given("an empty context, and one with turns, a speaker and a glossary"):
                shared = self.outputs(engine, 0)
                first = engine.with_context(DialogContext())
                before = [shared, self.outputs(first, 0)]
                self.outputs(engine.with_context(DialogContext(turns, "a stranger", glossary)), 0)
                after = [self.outputs(engine, 0), self.outputs(first, 0)]
            assert same(before, after), (
                "It leaks between sessions, which share the engine. Let `with_context` give a "
                "new object, and change nothing in this one."
            )

    def _fit(self) -> Any:
        dialogs = [Dialog("sample", self._turns())]
        corpus = self.corpus or TrainingCorpus(dialogs, [], self._languages(), 0)
        with given("a corpus to fit", corpus):
            plugin = replace(self.plugin)  # a new one, as each run builds
            return plugin.fit(corpus) if has_method(plugin, "fit") else None

    def _turns(self) -> tuple[Turn, ...]:
        """Return the sample texts as turns. With two languages, the other is the text reversed."""
        lang, *other = self._languages()
        return tuple(Turn(t, "guest", lang, t[::-1] if other else None) for t in samples.UTTERANCES)
