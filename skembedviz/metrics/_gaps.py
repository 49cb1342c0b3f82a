"""Whether two regions of a map lie apart in the input too."""

from typing import NamedTuple

import numpy as np

from .._neighbors import EuclideanSpace, Metric, Space
from .._utils import Array, slices

MAX_AXES = 50
SHRINKAGE = 0.1
N_FOLDS = 5
WINDOW = 0.3  # of the way from one region to the other, within which rows are counted


def principal_axes(space: Space, metric: Metric, landmarks: Array) -> Array:
    """Return coordinates whose Euclidean distances follow those of any ``space``.

    This is landmark MDS (de Silva and Tenenbaum, 2004). For Euclidean rows it is their
    projection on the principal axes of the landmarks.
    """
    parts = slices(len(landmarks), 128)
    squared = np.vstack([space.block(landmarks[part], slice(None)) for part in parts])
    squared /= np.abs(squared).max() or 1
    if not (isinstance(space, EuclideanSpace) or metric in ("correlation", "hamming")):
        squared = np.square(squared - min(squared.min(), 0))
    squared -= squared[:, landmarks].mean(axis=1, keepdims=True)
    products = (squared.mean(axis=0) - squared) / 2
    values, vectors = np.linalg.eigh(products[:, landmarks])
    kept = np.flatnonzero(values > 1e-10 * values[-1])[-MAX_AXES:]
    return products.T @ (vectors[:, kept] / np.sqrt(values[kept]))


def _discriminant(A: Array, B: Array) -> Array:
    """Return Fisher's axis from ``A`` to ``B``, under a shrunken covariance."""
    centered = np.vstack([A - A.mean(axis=0), B - B.mean(axis=0)])
    n, d = centered.shape
    covariance, shrinkage = centered.T @ centered / n, max(SHRINKAGE, d / (n + d))
    sphere = np.eye(d) * (np.trace(covariance) / d or 1)
    covariance += shrinkage * (sphere - covariance)
    return np.linalg.solve(covariance, B.mean(axis=0) - A.mean(axis=0))


def _along_the_axis(A: Array, B: Array) -> Array:
    """Place the rows on the axis that best parts ``A`` (at 0) from ``B`` (at 1).

    Each fold of the rows is placed on an axis fitted to the others. An axis fitted to
    the very rows that it shows would make a gap out of any noise.
    """
    rows, places = np.vstack([A, B]), np.empty(len(A) + len(B))
    is_first = np.arange(len(rows)) < len(A)
    folds = np.r_[np.arange(len(A)), np.arange(len(B))] % N_FOLDS
    for fold in range(N_FOLDS):
        a, b = rows[is_first & (folds != fold)], rows[~is_first & (folds != fold)]
        axis = _discriminant(a, b)
        start, end = a.mean(axis=0) @ axis, b.mean(axis=0) @ axis
        places[folds == fold] = (rows[folds == fold] @ axis - start) / (
            end - start or 1
        )
    start, end = np.median(places[is_first]), np.median(places[~is_first])
    return (places - start) / (end - start) if end > start else np.full(len(rows), 0.5)


class Dip(NamedTuple):
    """The surest dip in the count of rows, along the axis between two groups."""

    depth: float = 0.0  # as a share of the lower peak
    errors: float = 0.0  # the same in standard errors
    thinning: float = 1.0  # how much farther from their neighbors the rows in it are


def find_dip(points: Array, radii: Array, first: Array, second: Array) -> Dip:
    """Return the dip between the rows ``first`` and ``second``.

    ``radii`` holds each row's distance to its neighbors.
    """
    if min(len(first), len(second)) < N_FOLDS:
        return Dip()
    places = _along_the_axis(points[first], points[second])
    is_within = np.abs(places - np.linspace(-0.2, 1.2, 29)[:, None]) < WINDOW / 2
    counts = is_within.sum(axis=1)
    # For each window, the lower of the highest counts to its left and to its right.
    left, right = (
        np.maximum.accumulate(counts),
        np.maximum.accumulate(counts[::-1])[::-1],
    )
    peaks = np.minimum(left, right)
    errors = (peaks - counts) / np.sqrt(np.maximum(peaks + counts, 1))
    at = errors.argmax()
    if errors[at] == 0:
        return Dip()
    usual = max(np.median(radii[first]), np.median(radii[second]), 1e-300)
    in_dip = np.r_[radii[first], radii[second]][is_within[at]]
    thinning = np.median(in_dip) / usual if len(in_dip) else np.inf
    return Dip(float(1 - counts[at] / peaks[at]), float(errors[at]), float(thinning))
