"""Items to features."""

from dragoman.hookspecs import Register, hookimpl
from dragoman_plugins.featurizers.embedding import Embedding
from dragoman_plugins.featurizers.lsa import Lsa
from dragoman_plugins.featurizers.nbest import NbestLM, NbestTfidf
from dragoman_plugins.featurizers.tfidf import Tfidf


@hookimpl
def register_featurizer(register: Register) -> None:
    register("tfidf", Tfidf)
    register("nbest_lm", NbestLM)
    register("nbest_tfidf", NbestTfidf)
    register("embedding", Embedding)
    register("lsa", Lsa)
