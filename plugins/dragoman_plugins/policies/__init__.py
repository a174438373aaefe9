"""Adaptation policies, which turn the dialog so far into an LM for the next turn."""

from dragoman.hookspecs import Register, hookimpl
from dragoman_plugins.policies.cache import Cache
from dragoman_plugins.policies.likelihood import Likelihood
from dragoman_plugins.policies.mixture import Mixture
from dragoman_plugins.policies.posterior import Posterior
from dragoman_plugins.policies.prior import Prior
from dragoman_plugins.policies.recurrent import Recurrent
from dragoman_plugins.policies.speaker import SpeakerRole
from dragoman_plugins.policies.static import Static
from dragoman_plugins.policies.turns import Turns


@hookimpl
def register_policy(register: Register) -> None:
    register("static", Static)
    register("prior", Prior)
    register("posterior", Posterior)
    register("likelihood", Likelihood)
    register("turns", Turns)
    register("speaker", SpeakerRole)
    register("cache", Cache)
    register("recurrent", Recurrent)
    register("mixture", Mixture)
