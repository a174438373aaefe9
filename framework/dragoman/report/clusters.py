"""Report sections about clusters of dialogs or utterances: map, heat map and cards."""

import base64
import io
from collections.abc import Mapping
from functools import partial
from itertools import groupby

import numpy as np
from PIL import Image
from scipy.cluster.hierarchy import leaves_list, linkage
from threadpoolctl import threadpool_limits

from dragoman.arrays import Floats, Ints, one_hot
from dragoman.concepts.inventory import OUTLIER
from dragoman.report.figures import Card, Cards, Dot, HeatMap, Label, Map
from dragoman.report.items import TERM_SAMPLE, Items
from dragoman.report.sections import Section, excerpt
from dragoman.report.terms import explained, explained_in

MAP_SAMPLE = 1000
HEAT_SAMPLE = 480
MAX_QUOTED = 300  # clusters, on whose cards typical items are shown
MAX_TYPICAL = 3
LEVELS = 32  # of the heat map's colour; few, so that the image compresses
_RAMP = np.array([(8, 38, 66), (13, 107, 107), (84, 180, 168), (198, 230, 214), (253, 253, 248)])


def map_section(items: Items) -> Section:
    caption = (
        f"{_sample_text(items, MAP_SAMPLE)}, coloured by cluster and placed by t-SNE, which sees "
        f"only their distances ({_distance_name(items)}). Neighbours are alike; a gap's size means "
        "little."
    )
    figure, terms = partial(cluster_map, items), explained("t-SNE") | explained_in(caption)
    return Section("Map of the clusters", caption=caption, figure=figure, terms=terms)


def heat_section(items: Items) -> Section:
    caption = (
        f"{_sample_text(items, HEAT_SAMPLE)}, as rows and as columns, with alike clusters "
        "together. A block on the diagonal is a tight cluster, and one off it is two that are "
        f"close. Distances are {_distance_name(items)}."
    )
    figure = partial(heat_map, items)
    return Section("Distance table", caption=caption, figure=figure, terms=explained_in(caption))


def cards_caption(items: Items, clusters: int) -> str:
    cut = f", for the {MAX_QUOTED} largest clusters" if clusters > MAX_QUOTED else ""
    terms = "Top terms weigh most in the cluster's mean."
    if not any(items.featurizer_terms):
        sample = f", in an even sample of {TERM_SAMPLE:,}" if len(items.ids) > TERM_SAMPLE else ""
        terms = f"Top terms are the words common in the cluster and rare outside it{sample}."
    quoted = ", each quoted by its turn with the most top terms" * (items.noun == "dialogs")
    return f"{terms} Typical {items.noun} are the most central{quoted}{cut}."


def cluster_map(items: Items) -> Map:
    """Plot a sample of the items with t-SNE, and label each cluster."""
    rows = items.sample(MAP_SAMPLE)
    # About a cluster's size. With more neighbours than that, t-SNE spreads each cluster out.
    perplexity = min(np.clip(len(rows) / len(items.members), 5, 30), len(rows) / 2)
    points = tsne(items.distances(rows), perplexity, items.pipeline.seed).astype(float)
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    points = (50 + 90 * (points - middle) / np.maximum(np.ptp(points, axis=0), 1e-9)).round(1)
    clusters = items.cluster_of[rows]
    dots = [
        Dot(x, y, cluster, excerpt(items.ids[row], 40), items.quote(row))
        for (x, y), cluster, row in zip(
            points.tolist(), clusters.tolist(), rows.tolist(), strict=True
        )
    ]
    labels = []
    for cluster in dict.fromkeys(clusters[clusters != OUTLIER].tolist()):
        own = points[clusters == cluster]
        # Where its dots are densest: the mean of a cluster in two parts may lie in another.
        density = np.exp(-np.square(own[:, None] - own).sum(axis=2) / 50).sum(axis=1)
        x, y = own[density.argmax()].tolist()
        labels.append(
            Label(x, y, cluster, items.name(cluster, 2 if len(items.members) < 25 else 1))
        )
    return Map(dots, labels)


def tsne(distances: Floats, perplexity: float, seed: int) -> Floats:
    """Embed distances [n, n] as points [n, 2], with the longer side lying flat."""
    from sklearn.manifold import TSNE  # here, since importing it takes most of a second

    if len(distances) < 3:
        return np.eye(len(distances), 2)
    embedding = TSNE(
        perplexity=perplexity,
        metric="precomputed",
        init="random",
        early_exaggeration=4,
        max_iter=500,
        angle=0.8,
        random_state=seed,
    )
    with threadpool_limits(1):  # or the seed's picture would depend on the number of cores
        points = embedding.fit_transform(distances.clip(0))
    return points @ np.linalg.svd(points - points.mean(axis=0), full_matrices=False).Vh.T


def heat_map(items: Items) -> HeatMap | None:
    """Plot the distance matrix of a sample of the items, ordered by cluster."""
    if len(rows := items.sample(HEAT_SAMPLE)) < 2:
        return None
    table = items.distances(rows)
    order = _dendrogram_order(table, items.cluster_of[rows])
    rows, table = rows[order], table[np.ix_(order, order)]
    # The scale leaves out the extremes, or a few copies of one item would wash out the rest.
    near, far = np.percentile(table[np.triu_indices(len(rows), 1)], [0.5, 90]).tolist()
    near = near if near < far else 0.0
    runs = groupby(items.cluster_of[rows].tolist())
    return HeatMap(
        data_uri((table - near) / max(far - near, 1e-9)),
        data_uri(np.linspace(0, 1, LEVELS)[None]),
        near,
        far,
        [(cluster, len(list(run)), items.name(cluster)) for cluster, run in runs],
    )


def data_uri(shades: Floats) -> str:
    """Return a PNG data URI with a pixel for each of [rows, columns]: 0 darkest, 1 lightest."""
    stops, levels = np.linspace(0, 1, len(_RAMP)), np.linspace(0, 1, LEVELS)
    palette = np.column_stack([np.interp(levels, stops, channel) for channel in _RAMP.T])
    image = Image.fromarray((shades.clip(0, 1) * (LEVELS - 1)).round().astype(np.uint8))
    image.putpalette(palette.astype(np.uint8).tobytes())
    image.save(png := io.BytesIO(), "PNG")
    return "data:image/png;base64," + base64.b64encode(png.getvalue()).decode()


def cards(items: Items, sizes: Mapping[int, int], headings: Mapping[int, list[str]]) -> Cards:
    """Return a summary card for each cluster in `sizes`, in that order."""
    summaries = []
    for rank, cluster in enumerate(sizes):
        heading = [excerpt(line) for line in headings.get(cluster, [])]
        central = items.central(cluster)[: 4 * MAX_TYPICAL].tolist() if rank < MAX_QUOTED else []
        quotes = dict.fromkeys(map(items.quote, central))
        typical = [quote for quote in quotes if quote not in heading[:1]][:MAX_TYPICAL]
        terms = [excerpt(term, 24) for term in items.terms.get(cluster, [])]
        summaries.append(Card(cluster, sizes[cluster], terms, heading, typical))
    return Cards(items.noun, summaries)


def _dendrogram_order(table: Floats, clusters: Ints) -> Ints:
    """Return a row order that puts similar clusters side by side, by average linkage."""
    _, _, which, sizes = np.unique_all(clusters)
    if len(sizes) < 3:
        return np.arange(len(clusters))
    members = one_hot(which, len(sizes)).T
    means = members @ (members @ table).T / np.outer(sizes, sizes)
    leaves = leaves_list(linkage(means[np.triu_indices(len(sizes), 1)].clip(0), "average"))
    return np.argsort(np.argsort(leaves)[which], kind="stable")


def _sample_text(items: Items, limit: int) -> str:
    if (n := len(items.ids)) <= limit:
        return f"All the training {items.noun} ({n:,})"
    return f"{limit:,} of the {n:,} training {items.noun}, drawn at random and evenly by cluster"


def _distance_name(items: Items) -> str:
    if items.pipeline.needs_table:
        return "those that the clusterer was given"
    return "1\u00a0−\u00a0cosine"
