"""Clusterers, which group items by their vectors or distances."""

from dragoman.hookspecs import Register, hookimpl
from dragoman_plugins.clusterers.cocluster import Cocluster
from dragoman_plugins.clusterers.exchange import Exchange
from dragoman_plugins.clusterers.graph import Graph
from dragoman_plugins.clusterers.random import Random
from dragoman_plugins.clusterers.reference import ReferenceLabels
from dragoman_plugins.clusterers.scikit_learn import ScikitLearn
from dragoman_plugins.clusterers.spkmeans import SphericalKMeans
from dragoman_plugins.clusterers.vmf import VonMisesFisher


@hookimpl
def register_clusterer(register: Register) -> None:
    register("spkmeans", SphericalKMeans)
    register("vmf", VonMisesFisher)
    register("random", Random)
    register("reference", ReferenceLabels)
    register("exchange", Exchange)
    register("graph", Graph)
    register("cocluster", Cocluster)
    register("sklearn", ScikitLearn)
