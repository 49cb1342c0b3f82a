"""Choosing which rows get a thumbnail, from where the rows are on the screen."""

import numpy as np
from scipy.spatial import KDTree

from .._scene import Classes, Target
from .._utils import Array

CANDIDATES = 1500
SPACING = 1.6  # between thumbnails, in their own size, when their number is free
MAX_HIDDEN = 0.4  # share of the points that thumbnails may then cover


def _typicality(target: Target, rows: Array, neighbors: Array) -> Array:
    """Return, from 0 to 1, how much each row is like its neighbors on the screen."""
    if target is None:
        return np.ones(len(rows))
    if isinstance(target, Classes):
        return (target.codes[neighbors] == target.codes[rows, None]).mean(axis=1)
    values = np.nan_to_num(target.values[neighbors], posinf=0, neginf=0)
    gap = np.abs(target.values[rows] - np.median(values, axis=1))
    return np.nan_to_num(1 / (1 + 4 * gap / (values.std() or 1)))


def _covered(xy: Array, centers: Array, size: float) -> Array:
    """Return about how many points a thumbnail at each center would cover."""
    cell = ((np.vstack([centers, xy]) - xy.min(axis=0)) * 3 / size).astype(int) + 1
    width = cell[:, 1].max() + 2
    flat = cell[:, 0] * width + cell[:, 1]
    counts = np.bincount(flat[len(centers) :], minlength=flat.max() + width + 2)
    around = np.add.outer([-width, 0, width], [-1, 0, 1]).ravel()
    return counts[flat[: len(centers), None] + around].sum(axis=1)


def choose_thumbnails(
    rows: Array,
    xy: Array,
    clear: Array,
    target: Target,
    size: float,
    count: int | None,
) -> list[int]:
    """Return positions in ``rows`` whose boxes of this ``size`` do not overlap.

    Only rows that are ``clear`` qualify. Each class gets its most typical row
    first. Then the widest gaps are filled, which reaches every island, until there
    are ``count`` or, without a count, until the map would look crowded.
    """
    candidates = np.flatnonzero(clear)
    # One row of each class in each small cell: dense regions need no more.
    codes = (
        target.codes[rows] if isinstance(target, Classes) else np.zeros(len(rows), int)
    )
    if len(candidates) > CANDIDATES:
        cell = (xy[candidates] * 2.5 / size).astype(np.int64)
        keys = (cell[:, 0] * 2**16 + cell[:, 1]) * 2**24 + codes[candidates]
        candidates = candidates[np.sort(np.unique(keys, return_index=True)[1])]
    if len(candidates) == 0 or count == 0:
        return []
    centers, codes = xy[candidates], codes[candidates]
    tree = KDTree(xy, balanced_tree=False, compact_nodes=False)
    neighbors = tree.query(centers, range(1, min(len(rows), 9) + 1))[1]
    typical = _typicality(target, rows[candidates], rows[neighbors])
    covered = _covered(xy, centers, size)
    # A lone point is not typical of anything, and a crowd should stay visible.
    merit = (0.05 + typical**2) * np.minimum(covered / 4, 1) ** 0.5
    merit /= 1 + 12 * covered / len(rows)

    chosen: list[int] = []
    x, y = np.ascontiguousarray(centers.T)
    gap = np.full(len(candidates), np.inf)  # to the nearest chosen, in sizes
    hidden, allowed = 0, MAX_HIDDEN * len(rows)

    def take(at: int) -> None:
        nonlocal hidden
        chosen.append(int(candidates[at]))
        hidden += covered[at] - 1
        np.minimum(gap, np.maximum(abs(x - x[at]), abs(y - y[at])) / size, out=gap)

    sizes = np.bincount(codes)
    largest = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
    for code in largest[: count or 40]:
        worth = merit * np.minimum(gap, SPACING) * ((codes == code) & (gap >= 1))
        if worth.any() and (count or hidden <= 1.5 * allowed):
            take(int(worth.argmax()))
    while count is None or len(chosen) < count:
        fits = gap >= 1
        if count is None:
            fits &= gap >= SPACING * np.minimum(0.4 + covered / 5, 1)
            fits &= covered <= allowed - hidden + 1
            fits &= typical >= 0.4 * np.median(typical)
        worth = merit * np.minimum(gap, 3 * SPACING) * fits
        if not worth.any():
            break
        take(int(worth.argmax()))
    return chosen
