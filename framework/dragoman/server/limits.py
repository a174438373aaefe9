"""The server's limits on requests and sessions. Those on audio are in `dragoman.speech.audio`."""

from dataclasses import dataclass

MAX_CHARACTERS = 1000
MAX_TRANSLATED_CHARACTERS = 2 * MAX_CHARACTERS  # so that any translation can be sent back
MAX_JSON_BYTES = 64 * 2**10  # enough for both, with every character escaped
MAX_DIALOG_BYTES = 2**20  # of a chat request, which holds all the earlier turns
MAX_SPEECH_JOBS = 2  # that recognise at a time, and as many that speak; each takes much memory
MAX_FRAME_BYTES = 2**20  # of a stream's audio
SEND_SECONDS = 30  # that a stream's client may leave a frame unread


@dataclass(frozen=True)
class Limits:
    sessions: int = 200
    turns: int = 1000  # in one session
    idle_minutes: int = 30
    streams: int = 8  # at a time; each needs about a core while its speakers talk
