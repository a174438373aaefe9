"""The data model that every reader produces."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Turn:
    """What one speaker said. `translation` is in the corpus's other language."""

    text: str
    speaker: str | None = None
    lang: str | None = None
    translation: str | None = None
    audio: str | None = None


@dataclass(frozen=True, slots=True)
class Dialog:
    """A conversation. `label` is a reference sub-domain, used only for evaluation."""

    id: str
    turns: tuple[Turn, ...]
    label: str | None = None
