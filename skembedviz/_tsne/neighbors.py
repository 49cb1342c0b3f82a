"""The neighbors that t-SNE works on: searched for, or read from the user's graph."""

from typing import NamedTuple, cast

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components

from .._neighbors import EUCLIDEAN_METRICS, Metric, Neighbors
from .._utils import Array, Matrix, format_count, is_sparse, slices
from .affinities import (
    Edges,
    conditional_probabilities,
    joint_probabilities,
    usable_perplexity,
)


def is_graph(X: Matrix, metric: Metric) -> bool:
    """Tell whether ``X`` holds only each row's distances to its neighbors."""
    return metric == "precomputed" and is_sparse(X)


def graph_neighbors(X: Matrix, kept: Array, k: int, own: bool) -> Neighbors:
    """Return each row's nearest stored entries among ``kept``, up to ``k``.

    A row with fewer than others is padded with -1, at an infinite distance.
    """
    graph = sp.coo_array((X[kept] if own else X)[:, kept])
    usable = graph.row != graph.col if own else np.ones(graph.nnz, dtype=bool)
    rows, columns, distances = graph.row[usable], graph.col[usable], graph.data[usable]
    counts = np.bincount(rows, minlength=graph.shape[0])
    is_linked = counts > 0
    if own:
        is_linked[columns] = True
    if n_alone := np.count_nonzero(~is_linked):
        raise ValueError(
            f"The graph X has no neighbor for {format_count(n_alone, 'row')}. "
            "Make it with more neighbors, or with a larger radius."
        )
    order, slots = (
        np.lexsort((columns, distances, rows)),
        np.arange(min(k, counts.max())),
    )
    at = order.take((np.cumsum(counts) - counts)[:, None] + slots, mode="clip")
    is_real = slots < counts[:, None]
    found = np.where(is_real, columns[at], -1).astype(np.int32)
    return Neighbors(found, np.where(is_real, distances[at].astype(float), np.inf))


def squared_distances(distances: Array, metric: Metric) -> Array:
    """Return the squares of an index's distances, in units of each row's farthest."""
    if distances.min() < 0:
        raise ValueError("metric gave a negative distance, which t-SNE cannot use.")
    farthest = np.max(
        distances, axis=1, where=distances < np.inf, initial=0, keepdims=True
    )
    distances = distances / np.maximum(farthest, np.finfo(float).tiny)
    is_squared = metric in (*EUCLIDEAN_METRICS, "hellinger")
    return distances if is_squared else np.square(distances)


def weights(found: Array, distances: Array, metric: Metric, perplexity: float) -> Array:
    """Return the probabilities of some rows' neighbors."""
    own = usable_perplexity(perplexity, (found >= 0).sum(axis=1))
    return conditional_probabilities(squared_distances(distances, metric), own)


class Affinities(NamedTuple):
    """P, whose row ``i`` is the row ``order[i]`` of those that are laid out."""

    P: Edges
    order: Array
    twins: Array  # for each row, the first of those that are at distance zero from it
    n_neighbors: int  # of the rows that have the most


def _twins(neighbors: Array, has_twin: Array) -> Array:
    n, rows = len(neighbors), np.flatnonzero(has_twin)
    links = sp.coo_array((np.ones(len(rows)), (rows, neighbors[rows, 0])), shape=(n, n))
    groups = connected_components(links, directed=False)[1]
    return np.unique(groups, return_index=True)[1][groups]


def find_affinities(graph: Neighbors, n_jobs: int | None) -> Affinities:
    """Return the affinities of a graph.

    The graph has ``weights`` in place of distances. To spare memory those are
    overwritten, and the neighbors are renumbered as the rows of P are.
    """
    neighbors, p, _, order, has_twin = graph
    twins = _twins(neighbors, cast(Array, has_twin))
    if order is None:
        order = np.arange(len(p))
    else:  # neighbors then lie together in memory, where the descent reads them
        place = np.argsort(order).astype(np.int32)
        neighbors[:] = neighbors.take(order, axis=0)
        for part in slices(len(order), 4096):
            neighbors[part] = place.take(neighbors[part])
        p[:] = p.take(order, axis=0)
    P = joint_probabilities(neighbors, p, n_jobs)
    return Affinities(P, order, twins, neighbors.shape[1])
