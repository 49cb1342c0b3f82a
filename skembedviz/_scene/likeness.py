"""Distances in the input among a few rows, to tell which of them are usual."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from .._neighbors import EUCLIDEAN_METRICS, Metric, make_space
from .._utils import Array, Matrix, dense, is_sparse
from .images import ImageSource

MAX_VALUES = 1024  # compared of each image
GRID = 16  # pixels along each side, where images differ in size

# From the positions of some rows to the square matrix of their distances.
Likeness: TypeAlias = Callable[[Array], Array]


def _euclidean(rows: Array) -> Array:
    """Return the distances between these rows, in any one unit."""
    if rows.dtype == np.uint8:  # as most images are; float32 holds them exactly
        rows = np.subtract(rows, rows[0], dtype=np.float32)
    else:
        rows = np.subtract(rows, rows[0], dtype=float)
        rows[~np.isfinite(rows)] = 0
        rows /= max(rows.max(), -rows.min()) or 1
    products = rows @ rows.T
    norms = products.diagonal()
    return np.sqrt(np.maximum(norms[:, None] + norms - 2 * products, 0))


def input_distances(X: Matrix, metric: Metric, rows: Array) -> Array:
    """Return the distances between these rows of ``X``."""
    if metric in EUCLIDEAN_METRICS and not is_sparse(X):
        return _euclidean(X[rows])
    if metric == "precomputed":
        return dense(X[rows][:, rows]).astype(float)
    each = np.arange(len(rows))
    return make_space(X[rows], each, metric).block(each, slice(None))


def _coarse(image: Any) -> Array:
    """Return a few pixels of an image of any size, in gray."""
    pixels = np.atleast_3d(np.asarray(image))
    y, x = (np.arange(GRID) * side // GRID for side in pixels.shape[:2])
    return pixels[y][:, x, :3].mean(axis=2).ravel()


def pixel_distances(images: ImageSource, rows: Array) -> Array:
    """Return the distances between these images; all 0 unless they are in memory."""
    if images.is_one_array:
        flat = images.items[rows].reshape(len(rows), -1)
        # A step that shares no factor with the channels or a width of 2**n.
        step = flat.shape[1] // MAX_VALUES
        return _euclidean(flat[:, :: 1 if step < 2 else step // 6 * 6 + 5])
    found = [images.in_memory(row) for row in rows.tolist()]
    if any(image is None for image in found):
        return np.zeros((len(rows), len(rows)))
    return _euclidean(np.array([_coarse(image) for image in found]))
