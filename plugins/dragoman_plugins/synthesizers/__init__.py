"""Synthesizers, which turn text into audio."""

from dragoman.hookspecs import Register, hookimpl
from dragoman_plugins.synthesizers.piper import Piper


@hookimpl
def register_synthesizer(register: Register) -> None:
    register("piper", Piper)
