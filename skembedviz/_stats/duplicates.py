"""Rows that are copies of each other, or nearly."""

import warnings

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import minimum_spanning_tree

from .._neighbors import Metric, NeighborGraph, Space, in_own_units, lacks_direction
from .._utils import Array, Matrix, format_share, slices

DUPLICATE_NEIGHBORS = 10
USUAL_RANK = 5  # a nearer neighbor may itself be a near copy
FAR_CLOSER = 0.2  # of the usual distance to that neighbor
CHANCE_PAIRS = 0.2  # that rows of few dimensions may have so close by chance


def _in_metric_units(values: Array, space: Space, metric: Metric) -> Array:
    return in_own_units(values if space.is_squared else values**2, space, metric)


def _automatic_limit(distinct: NeighborGraph) -> float:
    """Return the value of the graph's space below which a pair is far too close."""
    if distinct.k < 2:
        return 0.0
    power = 2 if distinct.index.space.is_squared else 1
    lengths = np.abs(distinct.found.distances) ** (1 / power)
    outer = min(distinct.k, 2 * USUAL_RANK)
    usual, wide = np.median(lengths[:, [outer // 2 - 1, outer - 1]], axis=0)
    # Within a share s of that distance lie s**dimension times as many rows.
    spread = np.log2(wide / usual)  # one over the dimension
    by_chance = (CHANCE_PAIRS / (USUAL_RANK * len(distinct))) ** spread
    return float((usual * min(FAR_CLOSER, by_chance)) ** power)


def _among_own(graph: NeighborGraph) -> tuple[Array, Array, Array]:
    """Return the shortest pairs that join near rows, and their values."""
    distinct, places = graph.distinct
    place_of = np.empty(graph.X.shape[0], dtype=np.intp)
    place_of[graph.order] = np.arange(len(graph))
    originals = np.full(len(distinct), graph.X.shape[0])
    np.minimum.at(originals, places, graph.order)  # the first row of each stack
    copies = graph.order[originals[places] != graph.order]
    first, second = [originals[places[place_of[copies]]]], [copies]
    if distinct.k:
        n, (neighbors, distances) = len(distinct), distinct.found[:2]
        ends = np.arange(n, dtype=np.int32).repeat(distinct.k), neighbors.ravel()
        tree = minimum_spanning_tree(sp.csr_array((distances.ravel(), ends), (n, n)))
        for side, end in zip((first, second), tree.nonzero(), strict=True):
            side.append(originals[end])
    low, high = np.sort([np.concatenate(first), np.concatenate(second)], axis=0)
    values = np.empty(len(low))
    for part in slices(len(low), 4096):
        rows = place_of[low[part]]
        values[part] = graph.index.space.pairs(
            rows, np.arange(len(rows)), place_of[high[part]]
        )
    return low, high, values


def _with_others(
    graph: NeighborGraph, others: Matrix
) -> tuple[Array, Array, Array, float]:
    """Return each other row's nearest in the graph, their values, and the recall."""
    rows = np.flatnonzero(~lacks_direction(others, graph.search.metric))
    if len(rows) == 0:
        return rows, rows, np.zeros(0), 1.0
    found = graph.index.query(others[rows], 1, **graph.search.keywords())
    return graph.order[found.indices[:, 0]], rows, found.distances[:, 0], found.recall


def find_duplicates(
    graph: NeighborGraph, others: Matrix | None, tolerance: float | None
) -> tuple[Array, Array, Array]:
    """Return the two rows and the distance of each close pair, the closest first.

    The pairs are within the graph, or else lead from it to ``others``. A ``tolerance``
    of None is chosen from the graph.
    """
    if len(graph) == 0:
        return np.zeros(0, np.intp), np.zeros(0, np.intp), np.zeros(0)
    if others is None:
        (first, second, values), recall = _among_own(graph), graph.found.recall
    else:
        first, second, values, recall = _with_others(graph, others)
    distances = _in_metric_units(values, graph.index.space, graph.search.metric)
    if tolerance is None:
        is_close = values <= _automatic_limit(graph.distinct.graph)
    else:
        is_close = distances <= tolerance
    if recall < 1:
        warnings.warn(
            f"The approximate search found {format_share(recall)} of the nearest rows, "
            'so a pair may be missing. neighbors="exact" finds all.',
            stacklevel=3,
        )
    kept = np.flatnonzero(is_close)
    kept = kept[np.lexsort((second[kept], first[kept], distances[kept]))]
    return first[kept], second[kept], distances[kept]
