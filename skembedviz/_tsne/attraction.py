"""The pull between neighbors. A map is a complex64 vector: x + iy."""

from itertools import pairwise

import numpy as np

from .._utils import Array, Matrix

CHUNK = 2**16  # edges at a time, so that their temporaries stay in cache
MAX_PARTS = 2  # of the strong edges
WEAK_SHARE = 0.1  # of P, which is spread over most of the edges
WEAK_PARTS = 4
MIN_PART = 2**19  # edges of P whose strong ones are worth a thread
MIN_SPLIT = 2**16  # edges from which it pays to set the weak ones apart


def _cuts(indptr: Array, n_parts: int) -> list[tuple[int, int]]:
    """Cut rows into runs with about equally many edges."""
    inner = np.searchsorted(indptr, np.linspace(0, indptr[-1], n_parts + 1)[1:-1])
    ends = np.unique([0, *inner, len(indptr) - 1]).tolist()
    return list(pairwise(ends))


class Attraction:
    """The sum of ``p w (y_i - y_j)``, with ``w = 1 / (1 + |y_i - y_j|²)``.

    It covers the rows ``start`` to ``stop`` of the upper triangle of P. Each edge
    is computed once, and pulls on both of its ends.
    """

    def __init__(self, P: Matrix, start: int, stop: int) -> None:
        indptr = P.indptr[start : stop + 1].astype(np.intp)
        self.chunks = []
        for a, b in _cuts(indptr - indptr[0], (indptr[-1] - indptr[0]) // CHUNK + 1):
            rows = a + np.flatnonzero(np.diff(indptr[a : b + 1]))
            edges = slice(indptr[a], indptr[b])
            degrees, firsts = indptr[rows + 1] - indptr[rows], indptr[rows] - indptr[a]
            columns = P.indices[edges].astype(np.intp)
            self.chunks.append((start + rows, degrees, firsts, columns, P.data[edges]))

    def __call__(self, y: Array) -> Array:
        force = np.zeros_like(y)
        for rows, degrees, firsts, columns, p in self.chunks:
            pull = y.take(rows).repeat(degrees)
            pull -= y.take(columns, mode="wrap")  # a little faster than "raise"
            squares = np.square(pull.view(np.float32))
            weight = squares[0::2] + squares[1::2]
            weight += 1
            pull *= np.divide(p, weight, out=weight)
            np.subtract.at(force, columns, pull)
            force[rows] += np.add.reduceat(pull, firsts)
        return force


def split_attraction(P: Matrix) -> tuple[list[Attraction], list[Attraction]]:
    """Return the parts of the strong edges and those of the weak ones.

    Together they sum to the attraction, and their number depends on P alone. A small
    P has no weak part.
    """
    if P.nnz < MIN_SPLIT:
        return [Attraction(P, 0, P.shape[0])], []
    values = np.sort(P.data[:: P.nnz // 100_000 + 1])
    cutoff = values[np.searchsorted(np.cumsum(values), WEAK_SHARE * values.sum())]
    sides = []
    n_strong = int(np.clip(P.nnz // MIN_PART, 1, MAX_PARTS))
    for keep, count in ((P.data >= cutoff, n_strong), (P.data < cutoff, WEAK_PARTS)):
        part = P.copy()
        part.data *= keep
        part.eliminate_zeros()
        sides.append([Attraction(part, a, b) for a, b in _cuts(part.indptr, count)])
    return sides[0], sides[1]
