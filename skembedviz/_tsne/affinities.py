"""From each row's neighbors to t-SNE's probabilities P."""

import math
from concurrent.futures import Executor
from typing import NamedTuple, cast

import numpy as np
import scipy.sparse as sp
from numpy.typing import ArrayLike
from scipy.sparse.csgraph import connected_components

from .._neighbors import EUCLIDEAN_METRICS, TIE, Metric, Neighbors
from .._utils import (
    Array,
    Matrix,
    count_threads,
    format_count,
    is_sparse,
    slices,
    thread_pool,
)
from .kernels import add_mutual, list_edges

WEAK_SHARE = 0.05  # twice as much, lagging behind, can cost 4% of the divergence
MIN_SPLIT = 2**16  # edges from which it pays to set the weak ones apart
MAX_WRITERS = 8  # threads that list edges, each of which needs 16 bytes a row
MAX_OCTAVE = 32.0  # of a Gaussian's precision, either way from one typical gap
USUAL_OCTAVE = 1.5  # where the search starts
LAST_STEP = 3e-3  # in octaves; after so short a step of Newton's, five digits are right
MAX_STEPS = 40


def _exponents(gaps: Array, octaves: Array) -> Array:
    """Return the logarithms of the weights, at a floor where float32 is not zero."""
    return np.maximum(gaps * -np.exp2(octaves, dtype="f4")[:, None], np.float32(-50))


def _octaves(gaps: Array, target: Array) -> Array:
    """Return log2 of the precision at which each row's weights have this entropy.

    By Newton's method, which bisects wherever a step would leave the bracket.
    """
    octaves = np.full(len(gaps), USUAL_OCTAVE)
    low, high = octaves - MAX_OCTAVE, octaves + MAX_OCTAVE
    rows = np.arange(len(gaps))
    for _ in range(MAX_STEPS):
        now = octaves[rows]
        exponents = _exponents(gaps[rows], now)
        weights = np.exp(exponents)
        total = weights.sum(axis=1)
        weights *= exponents
        mean = weights.sum(axis=1) / total
        variance = np.einsum("ij,ij->i", weights, exponents) / total - mean**2
        # The entropy is log(total) - mean, and falls by log(2) * variance an octave.
        excess = np.log(total) - mean - target[rows]
        low[rows] = np.where(excess >= 0, now, low[rows])
        high[rows] = np.where(excess < 0, now, high[rows])
        step = excess / (np.log(2) * np.maximum(variance, 1e-30))
        is_inside = (low[rows] <= now + step) & (now + step <= high[rows])
        octaves[rows] = np.where(is_inside, now + step, (low[rows] + high[rows]) / 2)
        is_done = is_inside & (np.abs(step) < LAST_STEP)
        rows = rows[~is_done & (high[rows] - low[rows] > LAST_STEP**2)]
        if len(rows) == 0:
            break
    return octaves


def conditional_probabilities(squared: Array, perplexity: float | Array) -> Array:
    """Return Gaussian weights of this perplexity over each row's sorted distances.

    The perplexity may differ by row. Infinite distances pad a row, and weigh nothing.
    """
    n, k = squared.shape
    wanted = np.broadcast_to(perplexity, n)
    probabilities = np.empty((n, k), dtype=np.float32)
    for rows in slices(n, 2**17 // k):
        is_real = squared[rows] < np.inf
        gaps = np.where(is_real, squared[rows] - np.nan_to_num(squared[rows, :1]), 0)
        gaps[gaps <= 4 * TIE * squared[rows]] = 0  # or rounding would set the width
        # In units of a typical gap, so that any scale suits float32 and the bracket.
        at = np.minimum(wanted[rows].astype(int), k - 1)
        typical = np.take_along_axis(gaps, at[:, None], axis=1)
        is_tied = typical[:, 0] == 0  # then the next gap serves
        tied = gaps[is_tied]
        typical[is_tied, 0] = np.min(tied, axis=1, where=tied > 0, initial=np.inf)
        with np.errstate(over="ignore"):
            gaps = np.minimum(gaps / typical, 1e20).astype(np.float32)
        gaps[~is_real] = 1e20
        target = np.log(wanted[rows])
        weights = np.exp(_exponents(gaps, _octaves(gaps, target))) * is_real
        probabilities[rows] = weights / weights.sum(axis=1, keepdims=True)
    return probabilities


def usable_perplexity(perplexity: float, n_neighbors: ArrayLike) -> Array:
    """Return the perplexity that so many neighbors can bear: a third of them.

    Of very few it is most of them, or a row would see its nearest alone, and the two
    would end on one point.
    """
    counts = np.asarray(n_neighbors)
    bearable = np.maximum(counts / 3, np.clip(0.8 * counts, 1, 4))
    return np.where(
        counts < int(3 * perplexity), np.minimum(perplexity, bearable), perplexity
    )


class Edges(NamedTuple):
    """The symmetric P, which sums to 1, as CSR lists: 2n of them for n rows.

    The first n hold each row's strong edges, and the next n its weak ones: most of the
    edges, but a small share of P.
    """

    starts: Array
    columns: Array
    weights: Array

    @property
    def n_rows(self) -> int:
        """The number of rows of the map."""
        return len(self.starts) // 2


def _weak_cutoff(joint: Array) -> float:
    """Return the weight below which edges make up ``WEAK_SHARE`` of P."""
    if joint.size < MIN_SPLIT:
        return 0.0
    # About a thousand rows stand for all.
    values = np.sort(np.abs(joint[:: len(joint) // 1000 + 1]), axis=None)
    return float(values[np.searchsorted(np.cumsum(values), WEAK_SHARE * values.sum())])


def _mutual_sums(neighbors: Array, p: Array, pool: Executor) -> Array:
    """Return ``p(j | i) + p(i | j)`` for each edge, negated where it is not mutual."""
    joint = np.empty_like(p)

    def add(rows: slice) -> None:
        add_mutual(neighbors, p, rows.start, rows.stop, joint)

    list(pool.map(add, slices(len(p), 2048)))
    return joint


def _listed(neighbors: Array, joint: Array, pool: Executor, n_writers: int) -> Edges:
    """Return the edges as lists, in an order that does not depend on ``n_writers``.

    Each writer has a run of the rows. All count their edges first, so that each then
    has its own stretch of every list to fill.
    """
    n, cutoff = len(neighbors), _weak_cutoff(joint)
    runs = slices(n, math.ceil(n / n_writers))

    def write(ends: Array, size: int) -> tuple[Array, Array]:
        lists = np.empty(size, np.uint32), np.empty(size, np.float32)

        def of_run(rows: slice, own: Array) -> None:
            list_edges(neighbors, joint, cutoff, rows.start, rows.stop, own, *lists)

        list(pool.map(of_run, runs, ends))
        return lists

    counts = np.zeros((len(runs), 2 * n), dtype=np.intp)
    write(counts, 0)
    starts = np.append(0, np.cumsum(counts.sum(axis=0)))
    counts[:] = np.cumsum(counts, axis=0) - counts + starts[:-1]
    return Edges(starts, *write(counts, int(starts[-1])))


def joint_probabilities(neighbors: Array, p: Array, n_jobs: int | None) -> Edges:
    """Return P from each row's neighbors (int32; -1 pads) and their probabilities.

    ``p`` is overwritten, to spare memory.
    """
    n_threads = count_threads(n_jobs)
    with thread_pool(n_threads) as pool:
        total = np.float32(2 * np.count_nonzero(neighbors[:, 0] >= 0))
        np.divide(_mutual_sums(neighbors, p, pool), total, out=p)
        return _listed(neighbors, p, pool, min(n_threads, MAX_WRITERS))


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
    originals: (
        Array  # for each row, the first of those that are at distance zero from it
    )
    n_neighbors: int  # of the rows that have the most


def _originals(neighbors: Array, has_copy: Array) -> Array:
    n, rows = len(neighbors), np.flatnonzero(has_copy)
    links = sp.coo_array((np.ones(len(rows)), (rows, neighbors[rows, 0])), shape=(n, n))
    groups = connected_components(links, directed=False)[1]
    return np.unique(groups, return_index=True)[1][groups]


def find_affinities(graph: Neighbors, n_jobs: int | None) -> Affinities:
    """Return the affinities of a graph.

    The graph has ``weights`` in place of distances. To spare memory those are
    overwritten, and the neighbors are renumbered as the rows of P are.
    """
    neighbors, p, _, order, has_copy = graph
    originals = _originals(neighbors, cast(Array, has_copy))
    if order is None:
        order = np.arange(len(p))
    else:  # neighbors then lie together in memory, where the descent reads them
        place = np.argsort(order).astype(np.int32)
        neighbors[:] = neighbors.take(order, axis=0)
        for part in slices(len(order), 4096):
            neighbors[part] = place.take(neighbors[part])
        p[:] = p.take(order, axis=0)
    P = joint_probabilities(neighbors, p, n_jobs)
    return Affinities(P, order, originals, neighbors.shape[1])
