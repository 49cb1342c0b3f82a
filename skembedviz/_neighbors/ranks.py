"""Nearest neighbors and ranks within a block of distances, without sorting it all.

Distances that agree to ``TIE`` are tied, so that rounding decides nothing, and a
tie goes to the earlier column. Callers put the columns in a random order.
"""

import numpy as np

from .._utils import Array
from .counting import at_most, choose_far, count_below

TIE = 2.0**-38
ROW_BITS = 9
MAX_ROWS = 2**ROW_BITS  # of a block, for a row's number is packed into a sort key


def _keys(rows: Array, distances: Array) -> Array:
    """Return integers that sort by row and then by distance."""
    # The bits of a non-negative float sort as it does; the sign bit is free.
    keys = distances.view(np.uint64) << np.uint64(1)
    keys >>= np.uint64(ROW_BITS)
    keys |= rows.astype(np.uint64) << np.uint64(64 - ROW_BITS)
    return keys


def nearest_bound(D: Array, k: int) -> Array:
    """Return a little more than each row's k-th entry: the k-th of group minima."""
    for n_groups in (max(1024, 8 * k), max(128, 8 * k)):  # long strides are faster
        n = D.shape[1]
        if n_groups < n:
            D = D[:, : n - n % n_groups].reshape(len(D), -1, n_groups).min(axis=1)
    return np.partition(D, k - 1, axis=1)[:, k - 1]


def nearest(D: Array, k: int) -> Array:
    """Return the columns of the ``k`` smallest entries of each row, in order."""
    (n_rows, n), bound = D.shape, nearest_bound(D, k)
    at = at_most(D, (bound * (1 + TIE))[:, None])
    rows, distances = at // n, D.reshape(-1)[at]

    if len(at) > 4 * k * n_rows:  # of a mass tie at the bound, k columns will do
        tied = distances >= (bound * (1 - TIE))[rows]
        n_tied = np.cumsum(tied)
        n_before = (n_tied - tied)[np.searchsorted(rows, np.arange(n_rows))]
        keep = ~tied | (n_tied - n_before[rows] <= k)
        at, rows, distances = at[keep], rows[keep], distances[keep]

    by_distance = np.argsort(_keys(rows, distances))
    at, distances = at[by_distance], distances[by_distance]
    differs = (distances[1:] > distances[:-1] * (1 + TIE)) | (rows[1:] != rows[:-1])
    if not differs.all():
        at = at[np.lexsort((at, np.append(0, np.cumsum(differs))))]
    starts = np.searchsorted(rows, np.arange(n_rows))
    return at[starts[:, None] + np.arange(k)] % n


def ranks(D: Array, columns: Array, wanted: Array) -> Array:
    """Return the rank, from 1, of each of ``columns`` in its row; 0 if unwanted."""
    n_rows, n = D.shape
    rows = np.arange(n_rows)[:, None]
    asked = D[rows, columns]
    low, high = asked * (1 - TIE), asked * (1 + TIE)
    counted = choose_far(D, high, wanted)

    # For the others, only what lies below the farthest of them needs sorting.
    sorted_ = wanted & ~counted
    limit = np.max(low, axis=1, where=sorted_, initial=-1, keepdims=True)
    at = at_most(D, np.nextafter(limit, -1))
    starts = np.searchsorted(at, np.arange(n_rows + 1) * n)
    keys = _keys(np.repeat(rows, np.diff(starts)), D.reshape(-1)[at])
    keys.sort()
    n_below = np.searchsorted(keys, _keys(rows, low))
    counted |= np.searchsorted(keys, _keys(rows, high), "right") - n_below > 1
    # The farthest entries were not sorted, so their ties show only in a count.
    n_alone = len(at) + np.count_nonzero(sorted_.any(axis=1))
    reach = np.max(high, axis=1, where=sorted_, initial=-1, keepdims=True)
    if np.count_nonzero(D <= reach) != n_alone:
        counted |= high >= limit

    result = n_below - starts[:-1, None] + 1
    # Tied entries are counted too, for only that shows which ties come earlier.
    for i, q, n_nearer, tied, ties in count_below(D, low, high, counted & wanted):
        earlier = zip(ties, columns[i, q][tied].tolist(), strict=True)
        n_nearer[tied] += np.array([np.count_nonzero(t[:j]) for t, j in earlier], int)
        result[i, q] = n_nearer + 1
    return result * wanted


def among(columns: Array, others: Array, n: int) -> Array:
    """Tell which of each row's ``columns``, all below ``n``, are among its others."""
    offsets = np.arange(len(columns))[:, None] * n
    known, asked = np.sort(others + offsets, axis=None), columns + offsets
    return known.take(np.searchsorted(known, asked), mode="clip") == asked


class ExactBlock:
    """Distances from some rows to all, each row's own infinite."""

    def __init__(self, D: Array, rows: Array) -> None:
        self.D = D
        D[np.arange(len(rows)), rows] = np.inf

    def nearest(self, k: int) -> Array:
        return nearest(self.D, k)

    def ranks(self, columns: Array, wanted: Array) -> Array:
        return ranks(self.D, columns, wanted)

    def nearest_and_ranks(self, k: int, columns: Array) -> tuple[Array, Array]:
        """Return the ``k`` nearest, and the ranks of ``columns``: 0 among those."""
        found = self.nearest(k)
        return found, self.ranks(columns, ~among(columns, found, self.D.shape[1]))
