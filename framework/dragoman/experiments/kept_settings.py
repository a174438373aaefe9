"""Carries the speech settings of other languages over from the model that a run replaces."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable
from dataclasses import replace

from dragoman.data import Dialog
from dragoman.runtime.model import Model
from dragoman.runtime.overrides import still_valid
from dragoman.speech.settings import AsrSettings


def text_hash(dialogs: Iterable[Dialog]) -> str:
    """Hash what dialogs say, which is what a rescorer or a restorer may hold of them."""
    texts = [(turn.text, turn.translation) for dialog in dialogs for turn in dialog.turns]
    return hashlib.sha256(ascii(texts).encode()).hexdigest()[:16]


def keep_settings(model: Model, earlier: Model) -> list[str]:
    """Give `model` the earlier settings that it has none in place of, and say what was lost.

    Weights need the engine that they were tuned for. Rescorers and restorers hold the corpus's
    words, so they need the same corpus too.
    """
    new, old = model.speech, earlier.speech
    if not old or not model.dialog_lms:
        return []
    valid = still_valid(old, earlier.engines, model.engines)
    if new:
        same = bool(new.corpus) and new.corpus == old.corpus

        def kept(settings: dict[str, AsrSettings]) -> dict[str, AsrSettings]:
            known = {k: v for k, v in settings.items() if k in model.lms.adapters}
            return (
                known
                if same
                else {k: replace(v, rescorer=None, usual_words=[]) for k, v in known.items()}
            )

        new.recognition = kept(valid.recognition) | new.recognition
        new.lists = kept(valid.lists) | new.lists
        if not model.rerankers:
            usable = {k: v for k, v in valid.translation.items() if k in model.lms.adapters}
            new.translation = usable | new.translation
        new.writing = (valid.writing if same else {}) | new.writing
    lost = {
        lang
        for name in ("recognition", "lists")
        for lang, settings in getattr(old, name).items()
        if settings.uses_lm
        and (
            (now := getattr(new, name, {}).get(lang)) is None
            or (now.weights is settings.weights and now.rescorer is not settings.rescorer)
        )
    }
    return [
        f"What the earlier model had learned for recognising '{lang}' was not all kept. "
        f"experiment=speech lang={lang} tunes it again."
        for lang in sorted(lost)
    ]
