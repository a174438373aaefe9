"""How much a server takes on. The limits on audio are in `dragoman.speech.audio`."""

from dataclasses import dataclass

MOST_CHARACTERS = 1000
MOST_TRANSLATED = 2 * MOST_CHARACTERS  # so that the translation of any text can be sent back
MOST_JSON_BYTES = 64 * 2**10  # enough for both, with every character escaped
SPEECH_JOBS = 2  # at a time; each takes every core, and much memory


@dataclass(frozen=True)
class Limits:
    sessions: int = 200
    turns: int = 1000  # in one session
    idle_minutes: int = 30
