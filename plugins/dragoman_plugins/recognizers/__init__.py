"""Recognisers, which turn audio into text."""

from dragoman.hookspecs import Register, hookimpl
from dragoman_plugins.recognizers.ctc import Ctc
from dragoman_plugins.recognizers.whisper import Whisper


@hookimpl
def register_recognizer(register: Register) -> None:
    register("ctc", Ctc)
    register("whisper", Whisper)
