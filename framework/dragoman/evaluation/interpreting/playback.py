"""Plays dialogs through live sessions, whose history is their own output."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

from dragoman.data import Dialog, Hypothesis, Turn
from dragoman.errors import UnsupportedLanguage
from dragoman.evaluation.refusals import Refusal
from dragoman.interfaces import Verifier
from dragoman.progress import track
from dragoman.registry import has_method
from dragoman.runtime.machine import machine_translations, sees_dialog
from dragoman.runtime.model import Model
from dragoman.runtime.search import BEAM
from dragoman.runtime.session import Session

_BATCH = 128  # texts, between two moves of the progress bar


class MemoisedVerifier:
    """A verifier that checks each pair once, since a run meets most of them many times."""

    def __init__(self, verifier: Verifier) -> None:
        self.checked = getattr(verifier, "checked", None)
        self.encoder_for = getattr(verifier, "encoder_for", None)
        self._verify, self._differences = cache(verifier.verify), cache(verifier.differences)

    def verify(self, source: str, translation: str, *languages: str) -> list[Any]:
        return list(self._verify(source, translation, *languages))

    def differences(self, text: str, wording: str, lang: str) -> list[Any]:
        return list(self._differences(text, wording, lang))


@dataclass(eq=False)
class MemoisedTranslator:
    """A translator that translates each text once, so that conditions share its lists."""

    translator: Any
    _lists: dict[object, dict[str, list[Hypothesis]]] = field(default_factory=dict)

    def nbest(
        self, texts: Sequence[str], source: str, target: str, n: int
    ) -> list[list[Hypothesis]]:
        known = self._lists.setdefault((source, target, n), {})
        if new := [text for text in dict.fromkeys(texts) if text not in known]:
            known |= zip(new, self.translator.nbest(new, source, target, n), strict=True)
        return [known[text] for text in texts]

    def in_domain(self, text: str, source: str, target: str) -> bool:
        return self.translator.in_domain(text, source, target)


def memoised(translator: Any) -> Any:
    """Wrap a translator, unless its lists depend on the dialog."""
    if translator is None or has_method(translator, "with_context"):
        return translator
    return MemoisedTranslator(translator)


def in_both_directions(dialogs: Sequence[Dialog], languages: Sequence[str]) -> list[Dialog]:
    """If only one language is spoken, add each dialog as its translations would be spoken."""
    spoken = {turn.lang for dialog in dialogs for turn in dialog.turns}
    silent = [lang for lang in languages if lang not in spoken]

    def mirrored(dialog: Dialog) -> Dialog:
        turns = (Turn(t.translation or "", t.speaker, silent[0], t.text) for t in dialog.turns)
        return replace(dialog, turns=tuple(turns))

    return [*dialogs, *map(mirrored, dialogs if len(silent) == 1 else ())]


class Playback:
    """Dialogs, and for each source language the turns that are translated, with their dialogs."""

    def __init__(self, dialogs: Sequence[Dialog], languages: Sequence[str]) -> None:
        self.dialogs = in_both_directions(dialogs, languages)
        self.turns: dict[str, list[Turn]] = {lang: [] for lang in languages}
        self.dialog_of: dict[str, list[int]] = {lang: [] for lang in languages}
        for number, dialog in enumerate(self.dialogs):
            for turn in (turn for turn in dialog.turns if turn.text):
                self.turns[str(turn.lang)].append(turn)
                self.dialog_of[str(turn.lang)].append(number)

    def play(
        self, model: Model, description: str, step: Callable[[Session, Turn], str | None]
    ) -> dict[str, list[str | None]]:
        """Translate each turn by `step`, which must not read its reference, and observe it."""
        self._translate_ahead(model)
        outputs: dict[str, list[str | None]] = defaultdict(list)
        for dialog in track(self.dialogs, description):
            session = model.session()
            for turn in (turn for turn in dialog.turns if turn.text):
                translation = step(session, replace(turn, translation=None))
                session.observe(turn.text, turn.speaker, turn.lang, translation)
                outputs[str(turn.lang)].append(translation)
        return outputs

    def _translate_ahead(self, model: Model) -> None:
        """Have MT work in batches, which is faster. The sessions then find its lists memoised."""
        if sees_dialog(model):
            return
        for lang, turns in self.turns.items():
            texts = sorted({turn.text for turn in turns}, key=lambda text: (len(text), text))
            reranker = model.rerankers.get(model.other(lang))
            n, glossary = reranker.n if reranker else BEAM, model.session().terms
            try:
                for start in track(range(0, len(texts), _BATCH), f"Translating from {lang}"):
                    machine_translations(model, texts[start : start + _BATCH], lang, n, glossary)
            except UnsupportedLanguage:  # the model has only its memory
                continue


class Translating:
    """A step for `Playback.play` that translates as a session does, and keeps its refusals."""

    def __init__(self) -> None:
        self.refusals: dict[str, list[Refusal]] = defaultdict(list)  # by source language

    def __call__(self, session: Session, turn: Turn) -> str | None:
        result = session.translate(turn.text, turn.speaker, turn.lang)
        if not result.text:
            refusal = Refusal(turn.text, result.draft, str(result.problem))
            self.refusals[str(turn.lang)].append(refusal)
        return result.text
