"""Hot reloading of a model folder, for a program that runs on while the model is retrained."""

from __future__ import annotations

import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import product
from operator import methodcaller
from pathlib import Path
from threading import Event, Lock, Thread
from typing import Any

from dragoman.errors import DragomanError, UnsupportedLanguage, engine_errors
from dragoman.progress import tell
from dragoman.registry import has_method
from dragoman.runtime.engines import ENGINES
from dragoman.runtime.model import Model, read
from dragoman.stored import Stored, store

_LOADING = Lock()  # one model at a time, since Hydra's state is global


@dataclass(frozen=True)
class Serving:
    model: Model
    id: str  # it changes whenever the stored model does
    problem: str | None = None  # why what is in the folder now does not serve


class Watched:
    """The latest valid model in a folder.

    Start each dialog on `.model`. A session keeps its model, whatever happens to the folder.
    `overrides` are as for `Model.using`, and hold for every model that is taken. `beside` are
    the program's other folders, with whose models it shares engines. That list may grow later.
    """

    def __init__(
        self, folder: str | Path, overrides: Sequence[str] = (), beside: Sequence[Watched] = ()
    ) -> None:
        self.folder, self._overrides, self._beside = Path(folder).expanduser(), overrides, beside
        self._seen = self._stamps(every_file=False)
        with _LOADING:
            self.serving = self._open(None)

    @property
    def model(self) -> Model:
        return self.serving.model

    def refresh(self) -> bool:
        """Load the folder's model if it is new and valid, and say whether it was."""
        with _LOADING:
            old = self.serving
            # A model that failed may be a copy in progress, whose manifest came first.
            if (stamps := self._stamps(every_file=bool(old.problem))) == self._seen:
                return False
            try:
                self.serving = self._open(old)
            except Exception as error:  # a plugin may raise anything, and dialogs must go on
                problem = str(error) if isinstance(error, DragomanError) else _without_text(error)
                self.serving, self._seen = replace(old, problem=problem), stamps
                if problem != old.problem:
                    tell(f"Model {old.id} goes on serving. {problem}")
                return False
            self._seen = stamps[:1]
            if is_new := self.serving.id != old.id:
                tell(f"New dialogs now get model {self.serving.id}.")
            return is_new

    @contextmanager
    def refreshing(self, seconds: float = 1) -> Iterator[Watched]:
        """Call `refresh` from a thread at this interval, until the block ends."""
        stop = Event()

        def watch() -> None:
            while not stop.wait(seconds):
                self.refresh()

        Thread(target=watch, name="dragoman.watch", daemon=True).start()
        try:
            yield self
        finally:
            stop.set()

    def _stamps(self, every_file: bool) -> list[object]:
        arrays = []
        with suppress(OSError):  # they may go while we look
            arrays = sorted(self.folder.glob("arrays-*/*")) if every_file else []
        return [store.stamp(path) for path in (self.folder / store.MANIFEST, *arrays)]

    def _open(self, old: Serving | None) -> Serving:
        model, name = read(self.folder, verify=True)
        if old and old.id == name:
            return replace(old, problem=None)
        model = model.using(self._overrides) if self._overrides else model
        others = [each.model for each in self._beside if each is not self]
        _build_engines(model, [old.model] if old else [], others)
        warm(model)
        return Serving(model, name)


def _without_text(error: Exception) -> str:
    """Describe an error without its message, which may quote the corpus to a server's callers."""
    place = traceback.extract_tb(error.__traceback__)[-1]
    return f"It failed with {type(error).__name__} ({place.filename}, line {place.lineno})."


def _build_engines(model: Model, replaced: list[Model], others: list[Model]) -> None:
    """Build the engines, reusing any of the replaced and the other models' with the same options.

    An engine whose options differ may still `share_with` one of the others' what both load.
    Building now also keeps Hydra, whose state is global, out of the sessions' threads.
    """
    for kind in ENGINES:
        with suppress(DragomanError):  # text is still served; a call that needs this stage says why
            plugins = model.engines.of(kind)
            # The earliest comes last, so that all which can share end up with the same one.
            for new, other in product(plugins, reversed(_shareable(others, kind))):
                if type(new) is type(other) and has_method(new, "share_with"):
                    new.share_with(other)
            loaded = _shareable(replaced + others, kind)
            plugins[:] = [next((same for same in loaded if same == new), new) for new in plugins]


def _shareable(models: list[Model], kind: str) -> list[Any]:
    """List the models' engines of a kind, but for those that have learned from a corpus."""
    built = (engine for model in models for engine in model.engines.built.get(kind, []))
    return [engine for engine in built if not isinstance(engine, Stored)]


def warm(model: Model) -> None:
    """Load the kernels, the translator and the word lists, so that no speaker waits for them."""
    session = model.session()
    for lang in model.languages:
        session.observe("zyzzyva", lang=lang)  # a new word takes paths that known ones do not
    for lang in session.states:
        session.score("zyzzyva", lang=lang)
        if model.speech and lang in model.speech.lists:
            session.rescore([("zyzzyva", 0.0)], lang=lang)
    # A session would turn an engine's failure into a `problem`, but such a model must not serve.
    for concepts in model.phrasebooks:
        with engine_errors("classifier"):
            concepts.matcher.match(["zyzzyva"], model.engines.verifier)
    for lang in model.languages:
        translate = methodcaller("nbest", ["Zyzzyva."], lang, model.other(lang), 1)
        with suppress(UnsupportedLanguage):
            model.engines.first("translator", translate)
        if model.engines.in_domain:
            with suppress(UnsupportedLanguage), engine_errors("translator"):
                translate(model.engines.in_domain)
        model.privacy.leaks("Zyzzyva.", "Zyzzyva.", lang)
        if model.memory:
            model.memory.matches("Zyzzyva.", lang)
        model.engines.verifier.verify("Zyzzyva.", "Zyzzyva.", lang, model.other(lang))
