"""Whether two regions of a map lie apart in the input too."""

from typing import NamedTuple

import numpy as np

from .._neighbors import EuclideanSpace, Metric, Space
from .._utils import Array, slices

MAX_AXES = 50
SHRINKAGE = 0.1
N_FOLDS = 5
ROUNDING = 1e-14  # of a squared distance
WINDOW = 0.3  # of the way from one region to the other, within which rows are counted


def principal_axes(space: Space, metric: Metric, landmarks: Array) -> Array:
    """Return coordinates whose Euclidean distances follow those of any ``space``.

    This is landmark MDS (de Silva and Tenenbaum, 2004). For Euclidean rows it is their
    projection on the principal axes of the landmarks.
    """
    squared = np.empty((len(landmarks), len(space)))
    for part in slices(len(landmarks), 128):
        squared[part] = space.block(landmarks[part], slice(None))
    squared /= max(squared.max(), -squared.min()) or 1
    if not (isinstance(space, EuclideanSpace) or metric in ("correlation", "hamming")):
        squared = np.square(squared - min(squared.min(), 0))
    squared -= squared[:, landmarks].mean(axis=1, keepdims=True)
    among = squared[:, landmarks]
    values, vectors = np.linalg.eigh((among.mean(axis=0) - among) / 2)
    kept = np.flatnonzero(values > 1e-10 * values[-1])[-MAX_AXES:]
    axes = vectors[:, kept] / np.sqrt(values[kept])
    return squared.T @ ((axes.mean(axis=0) - axes) / 2)


def _without_each_fold(rows: Array) -> tuple[Array, Array, Array]:
    """Return the count, mean and scatter matrix of the rows, less each fold in turn."""
    center = rows.mean(axis=0)
    folds = [rows[fold::N_FOLDS] - center for fold in range(N_FOLDS)]
    others = 1 - np.eye(N_FOLDS)
    counts = others @ [len(fold) for fold in folds]
    sums = others @ [fold.sum(axis=0) for fold in folds]
    squares = np.tensordot(others, [fold.T @ fold for fold in folds], axes=1)
    shifts = sums / counts[:, None]
    return counts, center + shifts, squares - sums[:, :, None] * shifts[:, None]


def _discriminant(scatter: Array, n: float, gap: Array) -> Array:
    """Return Fisher's axis along ``gap``, under the shrunken covariance of n rows."""
    d = len(gap)
    covariance, shrinkage = scatter / n, max(SHRINKAGE, d / (n + d))
    variance = np.trace(covariance) / d
    # Where each side is one point, the scatter is rounding alone and has no shape.
    if variance <= ROUNDING * (gap @ gap):
        return gap
    covariance += shrinkage * (variance * np.eye(d) - covariance)
    return np.linalg.solve(covariance, gap)


def _along_the_axis(A: Array, B: Array) -> Array:
    """Place the rows on the axis that best parts ``A`` (at 0) from ``B`` (at 1).

    Each fold of the rows is placed on an axis fitted to the others. An axis fitted to
    the very rows that it shows would make a gap out of any noise.
    """
    a_counts, a_means, a_scatters = _without_each_fold(A)
    b_counts, b_means, b_scatters = _without_each_fold(B)
    places = np.empty(len(A) + len(B))
    a_places, b_places = np.split(places, [len(A)])
    for fold in range(N_FOLDS):
        gap, own = b_means[fold] - a_means[fold], slice(fold, None, N_FOLDS)
        scatter = a_scatters[fold] + b_scatters[fold]
        axis = _discriminant(scatter, a_counts[fold] + b_counts[fold], gap)
        start, length = a_means[fold] @ axis, gap @ axis or 1
        a_places[own] = (A[own] @ axis - start) / length
        b_places[own] = (B[own] @ axis - start) / length
    start, end = np.median(a_places), np.median(b_places)
    return (
        (places - start) / (end - start) if end > start else np.full(len(places), 0.5)
    )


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
