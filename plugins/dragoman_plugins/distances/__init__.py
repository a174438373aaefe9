"""Features to a table of distances."""

from dragoman.hookspecs import Register, hookimpl
from dragoman_plugins.distances.cosine import Cosine


@hookimpl
def register_distance(register: Register) -> None:
    register("cosine", Cosine)
