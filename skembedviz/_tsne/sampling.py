"""Choosing the rows that are laid out."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from .._utils import Array, Matrix, is_sparse
from .fingerprints import fingerprints

MAX_GROWTH = 8  # of a draw, where most rows are copies


class Sample(NamedTuple):
    """Distinct rows, with their rising positions in ``X`` and their fingerprints."""

    positions: Array
    rows: Matrix
    prints: Array


def first_of_each(prints: Array) -> Array:
    """Return the rising positions of the first row with each fingerprint."""
    return np.sort(np.unique(prints, return_index=True)[1])


def draw_distinct(
    read: Callable[[Array], Matrix], n_rows: int, size: int, rng: np.random.Generator
) -> Sample:
    """Return ``size`` random distinct rows, or all. ``read`` takes rising positions."""
    order = rng.permutation(n_rows)
    found: Sample | None = None
    start, step = 0, size
    while start < n_rows and (found is None or len(found.prints) < size):
        drawn = order[start : start + step]
        positions = np.sort(drawn)
        rows = read(positions)[positions.searchsorted(drawn)]
        prints = fingerprints(rows)
        if found is not None:
            both: list = [found.rows, rows]
            rows = sp.vstack(both, format="csr") if is_sparse(rows) else np.vstack(both)
            drawn, prints = np.r_[found.positions, drawn], np.r_[found.prints, prints]
        kept = first_of_each(prints)[:size]
        kept = kept[np.argsort(drawn[kept])]
        found = Sample(drawn[kept], rows[kept], prints[kept])
        start, step = start + step, min(2 * step, MAX_GROWTH * size)
    assert found is not None
    return found
