"""Classifiers, which rank the concepts for an utterance."""

from dragoman.hookspecs import Register, hookimpl
from dragoman_plugins.classifiers.embedding import NearestMembers
from dragoman_plugins.classifiers.lm import BagOfWords, ConceptLMs


@hookimpl
def register_classifier(register: Register) -> None:
    register("embedding", NearestMembers)
    register("lm", ConceptLMs)
    register("bag_of_words", BagOfWords)
