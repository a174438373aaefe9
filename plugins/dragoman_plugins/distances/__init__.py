"""Distances, which turn features into a table of all pairs."""

from dragoman.hookspecs import Register, hookimpl
from dragoman_plugins.distances.between_lms import Jsd, Kld
from dragoman_plugins.distances.cosine import Cosine


@hookimpl
def register_distance(register: Register) -> None:
    register("cosine", Cosine)
    register("kld", Kld)
    register("jsd", Jsd)
