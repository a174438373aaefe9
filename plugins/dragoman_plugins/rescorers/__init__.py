"""Rescorers, which learn to choose from a recogniser's n-best lists."""

from dragoman.hookspecs import Register, hookimpl
from dragoman_plugins.rescorers.mwer import Mwer


@hookimpl
def register_rescorer(register: Register) -> None:
    register("mwer", Mwer)
