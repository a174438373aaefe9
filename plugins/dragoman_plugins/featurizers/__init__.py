"""Items to features."""

from dragoman.hookspecs import Register, hookimpl
from dragoman_plugins.featurizers.tfidf import Tfidf


@hookimpl
def register_featurizer(register: Register) -> None:
    register("tfidf", Tfidf)
