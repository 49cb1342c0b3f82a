"""Whether two regions of a map lie apart in the input too."""

import math
from typing import NamedTuple

import numpy as np

from .._neighbors import EuclideanSpace, Metric, Space, squared_norms
from .._utils import Array, slices

MAX_AXES = 50
SHRINKAGE = 0.1
N_FOLDS = 5
MIN_VARIANCE = 1e-14  # as a share of the squared distance between the two sides
WINDOW = 0.3  # of the way from one region to the other, within which rows are counted
CENTERS = np.linspace(-0.2, 1.2, 29)  # of the windows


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
    # Centering the axes gives what centering each column of ``squared`` would.
    return squared.T @ ((axes.mean(axis=0) - axes) / 2)


def _without_each_fold(rows: Array) -> tuple[Array, Array, Array]:
    """Return the count, mean and scatter matrix of the rows, less each fold in turn.

    Row ``i`` is in fold ``i % N_FOLDS``. Each result has one entry for each fold.
    """
    n, d = rows.shape
    center = np.ones(n) @ rows / n  # faster than a mean over narrow rows
    # Rows of zeros fill the folds to one length. With a column of ones for the real
    # rows, the products hold their sums and their count as well.
    padded = np.zeros((N_FOLDS * math.ceil(n / N_FOLDS), d + 1))
    np.subtract(rows, center, out=padded[:n, :d])
    padded[:n, d] = 1
    folds = padded.reshape(-1, N_FOLDS, d + 1).swapaxes(0, 1)
    products = folds.swapaxes(1, 2) @ folds
    others = np.tensordot(1 - np.eye(N_FOLDS), products, axes=1)
    counts, sums = others[:, d, d], others[:, d, :d]
    shifts = sums / counts[:, None]
    scatters = others[:, :d, :d] - sums[:, :, None] * shifts[:, None]
    return counts, center + shifts, scatters


def _discriminants(scatters: Array, counts: Array, differences: Array) -> Array:
    """Return Fisher's axis for each fold, under a shrunken covariance.

    ``scatters`` and ``counts`` are of both sides together, and ``differences`` lead
    from the mean of one side to that of the other.
    """
    d = differences.shape[1]
    shrinkage = np.maximum(SHRINKAGE, d / (counts + d))
    # Where each side is one point, the scatter is rounding alone and has no shape.
    least = MIN_VARIANCE * counts * squared_norms(differences)
    spheres = np.maximum(np.trace(scatters, axis1=1, axis2=2) / d, least)
    shrunken = (1 - shrinkage)[:, None, None] * scatters
    ridges = np.where(spheres > 0, shrinkage * spheres, 1)
    shrunken[:, range(d), range(d)] += ridges[:, None]
    return np.linalg.solve(shrunken, differences[:, :, None])[:, :, 0]


def _along_the_axis(A: Array, B: Array) -> Array:
    """Place the rows on the axis that best parts ``A`` (at 0) from ``B`` (at 1).

    Each fold of the rows is placed on an axis fitted to the others. An axis fitted to
    the very rows that it shows would make a gap out of any noise.
    """
    a_counts, a_means, a_scatters = _without_each_fold(A)
    b_counts, b_means, b_scatters = _without_each_fold(B)
    differences = b_means - a_means
    axes = _discriminants(a_scatters + b_scatters, a_counts + b_counts, differences)
    starts, lengths = (a_means * axes).sum(axis=1), (differences * axes).sum(axis=1)
    lengths[lengths == 0] = 1

    def placed(rows: Array) -> Array:
        each = np.arange(len(rows))
        folds = each % N_FOLDS
        return ((rows @ axes.T)[each, folds] - starts[folds]) / lengths[folds]

    first, second = placed(A), placed(B)
    start, end = np.median(first), np.median(second)
    if end > start:
        return (np.concatenate([first, second]) - start) / (end - start)
    return np.full(len(A) + len(B), 0.5)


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
    places = _along_the_axis(points.take(first, axis=0), points.take(second, axis=0))
    order = np.argsort(places)
    rows, places = np.concatenate([first, second])[order], places[order]
    starts = places.searchsorted(CENTERS - WINDOW / 2, side="right")
    stops = places.searchsorted(CENTERS + WINDOW / 2)
    counts = stops - starts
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
    in_dip = radii[rows[starts[at] : stops[at]]]
    thinning = np.median(in_dip) / usual if len(in_dip) else np.inf
    return Dip(float(1 - counts[at] / peaks[at]), float(errors[at]), float(thinning))
