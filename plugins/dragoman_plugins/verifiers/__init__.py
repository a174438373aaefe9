"""Checks that stand between a translation and its listener."""

from dragoman.hookspecs import Register, hookimpl
from dragoman_plugins.verifiers.rules import Rules


@hookimpl
def register_verifier(register: Register) -> None:
    register("rules", Rules)
