"""The part of the plane that a map needs."""

import numpy as np

from .._utils import Array

PAD = 0.055
FENCE = 2.0  # a far outlier is this many widths of the bulk outside the bulk


def data_extent(points: Array, robust: bool) -> Array:
    """Return the lowest and highest coordinates, of shape (2, n_dimensions)."""
    if robust:
        probe = points[:: len(points) // 100_000 + 1]
        low = np.nanquantile(probe, 0.1, axis=0, method="higher")
        high = np.nanquantile(probe, 0.9, axis=0, method="lower")
        if (reach := FENCE * (high - low).max()) > 0:
            points = points[is_within(points, np.array([low - reach, high + reach]))]
    # Wide rows reduce many times faster than two or three columns do.
    d, whole = points.shape[1], len(points) - len(points) % 512
    wide = points[:whole].reshape(-1, 512 * d)
    ends = [f.reduce(wide, initial=np.nan).reshape(-1, d) for f in (np.fmin, np.fmax)]
    rest = np.vstack([*ends, points[whole:]])
    return np.array([np.fmin.reduce(rest), np.fmax.reduce(rest)], dtype=float)


def is_within(points: Array, extent: Array) -> Array:
    """Tell which points lie inside ``extent``."""
    inside = np.ones(len(points), dtype=bool)
    for column, (low, high) in zip(points.T, extent.T, strict=True):
        inside &= (column >= low) & (column <= high)
    return inside


def natural_shape(extent: Array) -> float:
    """Return a width over height that suits the data and a page."""
    width, height = np.diff(extent, axis=0)[0, :2]
    if extent.shape[1] == 3 or width == height:
        return 1.0
    return float(np.clip(width / max(height, width / 2), 0.8, 1.5))


def padded_limits(extent: Array, shape: float) -> Array:
    """Return limits around ``extent`` whose width over height is ``shape``."""
    center, half = extent.mean(axis=0), (extent[1] - extent[0]) / 2
    proportions = np.array([shape, 1.0]) if len(half) == 2 else np.ones(3)
    unit = (half / proportions).max() or max(np.abs(center).max() * 0.01, 1.0)
    half = unit * proportions * (1 + 2 * PAD)
    return np.array([center - half, center + half])
