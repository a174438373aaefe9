"""The dialog so far to a language model for the next turn."""

from dragoman.hookspecs import Register, hookimpl
from dragoman_plugins.policies.posterior import Posterior
from dragoman_plugins.policies.prior import Prior
from dragoman_plugins.policies.static import Static


@hookimpl
def register_policy(register: Register) -> None:
    register("static", Static)
    register("prior", Prior)
    register("posterior", Posterior)
