"""The pipeline from features to clusters, and numerical routines that its plugins share."""

from dragoman.clustering.item_lms import ItemLMs
from dragoman.clustering.neighbours import neighbour_graph, reduced, ward_cuts, whitening
from dragoman.clustering.pipeline import encode
from dragoman.clustering.placement import LinearPlacer, centroid_placer
from dragoman.clustering.svd import principal_directions

__all__ = [
    "ItemLMs",
    "LinearPlacer",
    "centroid_placer",
    "encode",
    "neighbour_graph",
    "principal_directions",
    "reduced",
    "ward_cuts",
    "whitening",
]
