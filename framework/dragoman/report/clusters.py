"""Sections about the clusters, whether of dialogs or of utterances."""

from collections.abc import Mapping
from functools import partial
from itertools import groupby

import numpy as np
from scipy.cluster.hierarchy import leaves_list, linkage

from dragoman.arrays import Floats, Ints, one_hot
from dragoman.report.figures import Card, Cards, Dot, HeatMap, Label, Map
from dragoman.report.items import ASIDE, COUNTED, Items
from dragoman.report.png import LEVELS, data_uri
from dragoman.report.projection import project
from dragoman.report.sections import Section, excerpt

MAP_ITEMS = 1000
HEAT_ITEMS = 480
MOST_CARDS = 300
TYPICAL = 3


def map_section(items: Items) -> Section:
    caption = (
        f"{_sampled(items, MAP_ITEMS)}, coloured by cluster and placed by t-SNE, which sees only "
        f"their distances ({_measure(items)}). Neighbours are alike; a gap's size means little."
    )
    return Section("Map of the clusters", caption=caption, figure=partial(cluster_map, items))


def heat_section(items: Items) -> Section:
    caption = (
        f"{_sampled(items, HEAT_ITEMS)}, as rows and as columns, with alike clusters together. A "
        "block on the diagonal is a tight cluster, and one off it is two that are close. "
        f"Distances are {_measure(items)}."
    )
    return Section("Distance table", caption=caption, figure=partial(heat_map, items))


def cards_caption(items: Items, clusters: int) -> str:
    cut = f"The {MOST_CARDS} largest of {clusters:,}. " if clusters > MOST_CARDS else ""
    terms = "Top terms weigh most in the cluster's mean."
    if not any(items.known_terms):
        sample = f", in an even sample of {COUNTED:,}" if len(items.ids) > COUNTED else ""
        terms = f"Top terms are the words common in the cluster and rare outside it{sample}."
    quoted = ", each quoted by its turn with the most top terms" * (items.noun == "dialogs")
    return f"{cut}{terms} Typical {items.noun} are the most central{quoted}."


def cluster_map(items: Items) -> Map:
    rows = items.sample(MAP_ITEMS)
    perplexity = min(np.clip(2 * len(rows) / len(items.members), 10, 30), len(rows) / 2)
    points = project(items.distances(rows), perplexity, items.pipeline.seed).astype(float)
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
    for cluster in dict.fromkeys(clusters[clusters != ASIDE].tolist()):
        own = points[clusters == cluster]
        # Where its dots are densest: the mean of a cluster in two parts may lie in another.
        density = np.exp(-np.square(own[:, None] - own).sum(axis=2) / 50).sum(axis=1)
        x, y = own[density.argmax()].tolist()
        labels.append(
            Label(x, y, cluster, items.name(cluster, 2 if len(items.members) < 25 else 1))
        )
    return Map(dots, labels)


def heat_map(items: Items) -> HeatMap | None:
    if len(rows := items.sample(HEAT_ITEMS)) < 2:
        return None
    table = items.distances(rows)
    order = _alike_together(table, items.cluster_of[rows])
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


def cards(items: Items, sizes: Mapping[int, int], headings: Mapping[int, list[str]]) -> Cards:
    """A card for each cluster of `sizes`, in that order."""
    made = []
    for cluster in list(sizes)[:MOST_CARDS]:
        heading = [excerpt(line) for line in headings.get(cluster, [])]
        quotes = dict.fromkeys(map(items.quote, items.central(cluster)[: 4 * TYPICAL].tolist()))
        typical = [quote for quote in quotes if quote not in heading[:1]][:TYPICAL]
        terms = [excerpt(term, 24) for term in items.terms.get(cluster, [])]
        made.append(Card(cluster, sizes[cluster], terms, heading, typical))
    return Cards(items.noun, made)


def _alike_together(table: Floats, clusters: Ints) -> Ints:
    """An order of the rows: clusters as the leaves of a tree, by their mean distances."""
    _, _, which, sizes = np.unique_all(clusters)
    if len(sizes) < 3:
        return np.arange(len(clusters))
    members = one_hot(which, len(sizes)).T
    means = members @ (members @ table).T / np.outer(sizes, sizes)
    leaves = leaves_list(linkage(means[np.triu_indices(len(sizes), 1)].clip(0), "average"))
    return np.argsort(np.argsort(leaves)[which], kind="stable")


def _sampled(items: Items, most: int) -> str:
    if (n := len(items.ids)) <= most:
        return f"All the training {items.noun} ({n:,})"
    return f"{most:,} of the {n:,} training {items.noun}, drawn at random and evenly by cluster"


def _measure(items: Items) -> str:
    return (
        "those that the clusterer was given"
        if items.pipeline.needs_table
        else "1\u00a0−\u00a0cosine"
    )
