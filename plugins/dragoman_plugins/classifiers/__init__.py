"""Classifiers, which rank the concepts for an utterance."""

from dragoman.hookspecs import Register, hookimpl
from dragoman_plugins.classifiers.bag_of_words import BagOfWords
from dragoman_plugins.classifiers.embedding import NearestMembers
from dragoman_plugins.classifiers.lm import Likelihood


@hookimpl
def register_classifier(register: Register) -> None:
    register("embedding", NearestMembers)
    register("lm", Likelihood)
    register("bag_of_words", BagOfWords)
