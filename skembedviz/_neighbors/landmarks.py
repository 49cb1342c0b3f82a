"""Coordinates for any metric: landmark MDS (de Silva and Tenenbaum, 2004)."""

from collections.abc import Iterator

import numpy as np

from .._utils import Array, slices
from .spaces import Space

SPAN = 1024  # rows whose distances to the landmarks fit the cache; no fewer than those


def landmark_axes(space: Space, is_squared: bool, landmarks: Array, most: int) -> Array:
    """Return up to ``most`` coordinates of each row, the widest last.

    For Euclidean rows they are the projection on the principal axes of the landmarks.
    """

    def blocks(of: Space, rows: Array) -> Iterator[Array]:
        for span in slices(len(of), SPAN):
            yield np.vstack([of.block(rows[p], span) for p in slices(len(rows), 128)])

    among = next(blocks(space.among(landmarks), np.arange(len(landmarks))))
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
    return np.vstack([(squares(D) - means).T @ axes for D in blocks(space, landmarks)])
