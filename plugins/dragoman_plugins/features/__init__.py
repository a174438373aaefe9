"""The built-in features of the reranker."""

from dragoman.hookspecs import Register, hookimpl
from dragoman_plugins.features.language_models import External, LogProbability, Unknown, Words
from dragoman_plugins.features.overlap import Consensus, Fuzzy


@hookimpl
def register_feature(register: Register) -> None:
    register("lm", LogProbability)
    register("word", Words)
    register("unknown", Unknown)
    register("external", External)
    register("consensus", Consensus)
    register("fuzzy", Fuzzy)
