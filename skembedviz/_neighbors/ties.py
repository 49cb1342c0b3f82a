"""The order of distances, in which rounding decides nothing.

Distances that agree to ``TIE`` are tied, and a tie goes to the earlier column. A
report puts the columns in a random order.
"""

import numpy as np

from .._utils import Array, slices

TIE = 2.0**-38


def tie_margin(distances: Array) -> Array:
    """Return by how much another distance may differ from each, and be tied with it."""
    return TIE * np.abs(distances)


def are_tied(smaller: Array, larger: Array) -> Array:
    """Tell which pairs of distances count as equal."""
    return larger <= smaller + tie_margin(smaller)


def sorted_columns(D: Array) -> Array:
    """Return the columns of each row of ``D``, from the nearest to the farthest."""
    order = np.argsort(D, axis=1)
    values = np.take_along_axis(D, order, axis=1)
    tied = are_tied(values[:, :-1], values[:, 1:]) & (values[:, 1:] < np.inf)
    if not tied.any():
        return order
    rows = np.flatnonzero(tied.any(axis=1))
    levels = np.zeros((len(rows), D.shape[1]), dtype=np.intp)
    np.cumsum(~tied[rows], axis=1, out=levels[:, 1:])
    order[rows] = np.sort(levels * D.shape[1] + order[rows], axis=1) % D.shape[1]
    return order


def all_ranks(D: Array) -> Array:
    """Return the rank, from 1, of every entry in its row."""
    ranks, rising = np.empty(D.shape, dtype=np.int32), np.arange(1, D.shape[1] + 1)
    for part in slices(len(D), 2**17 // D.shape[1]):
        np.put_along_axis(ranks[part], sorted_columns(D[part]), rising, axis=1)
    return ranks
