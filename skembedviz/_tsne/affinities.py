"""From distances to neighbors, to t-SNE's probabilities."""

import math
from concurrent.futures import Executor
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .._neighbors import TIE
from .._utils import Array, count_threads, slices, thread_pool
from .kernels import add_mutual, list_edges

WEAK_SHARE = 0.05  # twice as much, lagging behind, can cost 4% of the divergence
MIN_SPLIT = 2**16  # edges from which it pays to set the weak ones apart
MAX_WRITERS = 8  # threads that list edges, each of which needs 16 bytes a row
BISECTIONS = 22  # of 64 octaves, which leaves the precision to five digits


def conditional_probabilities(squared: Array, perplexity: float | Array) -> Array:
    """Return Gaussian weights of this perplexity over each row's sorted distances.

    The perplexity may differ by row. Infinite distances pad a row, and weigh nothing.
    """
    n, k = squared.shape
    wanted = np.broadcast_to(perplexity, n)
    probabilities = np.empty((n, k), dtype=np.float32)
    for rows in slices(n, 2**16 // k):
        is_real = squared[rows] < np.inf
        gaps = np.where(is_real, squared[rows] - np.nan_to_num(squared[rows, :1]), 0)
        gaps[gaps <= 4 * TIE * squared[rows]] = 0  # or rounding would set the width
        # In units of a typical gap, so that any scale suits float32 and the bracket.
        at = np.minimum(wanted[rows].astype(int), k - 1)
        typical = np.take_along_axis(gaps, at[:, None], axis=1)
        next_best = np.min(gaps, axis=1, where=gaps > 0, initial=np.inf, keepdims=True)
        unit = np.where(typical > 0, typical, next_best)
        with np.errstate(over="ignore"):
            gaps = np.minimum(gaps / unit, 1e20).astype(np.float32)
        gaps[~is_real], target = 1e20, np.log(wanted[rows])
        octave = np.zeros((len(gaps), 1), dtype=np.float32)
        for step in range(BISECTIONS):
            exponent = np.maximum(gaps * -np.exp2(octave), np.float32(-50))
            weights = np.exp(exponent)
            total = weights.sum(axis=1)
            entropy = np.log(total) - np.einsum("ij,ij->i", weights, exponent) / total
            octave[:, 0] += np.copysign(16 / 2**step, entropy - target)
        probabilities[rows] = weights * is_real / total[:, None]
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
