"""Coordinates for any metric: landmark MDS (de Silva and Tenenbaum, 2004)."""

import numpy as np

from .._utils import Array, slices
from .spaces import Space

SPAN = 1024  # rows at a time, so that their distances to the landmarks fit the cache


def _distances(space: Space, rows: Array, span: slice) -> Array:
    """Return the distances from each of ``rows`` to each row in ``span``."""
    return np.vstack([space.block(rows[part], span) for part in slices(len(rows), 128)])


def landmark_axes(space: Space, is_squared: bool, landmarks: Array, most: int) -> Array:
    """Return up to ``most`` coordinates of each row, the widest last.

    For Euclidean rows they are the projection on the principal axes of the landmarks.
    """
    n = len(landmarks)
    among = _distances(space.among(landmarks), np.arange(n), slice(0, n))
    low, unit = min(among.min(), 0), np.abs(among).max() or 1

    def squares(distances: Array) -> Array:
        return distances / unit if is_squared else np.square((distances - low) / unit)

    among = squares(among)
    means = among.mean(axis=1, keepdims=True)
    among -= means
    values, vectors = np.linalg.eigh((among.mean(axis=0) - among) / 2)
    kept = np.flatnonzero(values > 1e-13 * values[-1])[-most:]
    axes = vectors[:, kept] / np.sqrt(values[kept])
    # Centering the axes gives what centering each column of a block would.
    axes = (axes.mean(axis=0) - axes) / 2
    blocks = (_distances(space, landmarks, span) for span in slices(len(space), SPAN))
    return np.vstack([(squares(D) - means).T @ axes for D in blocks])
