"""Items to features."""

from dragoman.hookspecs import Register, hookimpl
from dragoman_plugins.featurizers.best_installed import BestInstalled
from dragoman_plugins.featurizers.embedding import Embedding
from dragoman_plugins.featurizers.lsa import Lsa
from dragoman_plugins.featurizers.nbest import NbestLM, NbestTfidf
from dragoman_plugins.featurizers.nbest_filtered import NbestFiltered
from dragoman_plugins.featurizers.tfidf import Tfidf


@hookimpl
def register_featurizer(register: Register) -> None:
    register("tfidf", Tfidf)
    register("nbest_lm", NbestLM)
    register("nbest_tfidf", NbestTfidf)
    register("nbest_filtered", NbestFiltered)
    register("embedding", Embedding)
    register("lsa", Lsa)
    register("best_installed", BestInstalled)
