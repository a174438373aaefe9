"""LM builders, which estimate a bank of n-gram LMs from text and cluster memberships."""

from dragoman.hookspecs import Register, hookimpl
from dragoman_plugins.lms.kneser_ney import KneserNey
from dragoman_plugins.lms.witten_bell import WittenBell


@hookimpl
def register_lm(register: Register) -> None:
    register("kneser_ney", KneserNey)
    register("witten_bell", WittenBell)
