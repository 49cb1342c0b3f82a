"""A pull toward a map that keeps the large distances of the input.

Kury, Kobak and Damrich, "DREAMS: preserving both local and global structure in
dimensionality reduction" (2025).
"""

from typing import NamedTuple, Self

import numpy as np

from .._neighbors import NeighborIndex, landmark_axes
from .._utils import Array, sample_rows

N_LANDMARKS = 256
SPARE_AXES = 3  # among which a warm start finds its own again, if they have swapped
LINEAR_SPREAD = 10.0  # from its middle, of a map that is all linear
STIFFNESS = 0.01  # at a weight of 0.5, which keeps nearly all neighbors


def linear_map(
    index: NeighborIndex, n_components: int, rng: np.random.Generator
) -> Array:
    """Return the rows of an index by landmark MDS, in the shape of a starting map."""
    space = index.space
    landmarks = sample_rows(len(space), N_LANDMARKS, rng)
    is_squared = space.is_squared or index.metric == "hamming"
    axes = landmark_axes(space, is_squared, landmarks, n_components)[:, ::-1]
    axes = np.pad(axes, ((0, 0), (0, max(n_components, 2) - axes.shape[1])))
    return axes - axes.mean(axis=0)


class Anchor(NamedTuple):
    """A centered map of length one, and how hard rows are pulled to their places."""

    places: Array
    stiffness: float

    @classmethod
    def of(cls, places: Array, weight: float, start: Array) -> Self:
        """Return the anchor of this weight, turned to lie as the ``start`` does."""
        left, _, right = np.linalg.svd(places.T @ start, full_matrices=False)
        places = places @ left @ right * start.any(axis=0)
        places /= np.linalg.norm(places) or 1
        stiffness = STIFFNESS * (weight / (1 - weight + 1e-6)) ** 2 / len(places)
        return cls(places.astype(np.float32), stiffness)

    def sized_like(self, y: Array) -> Array:
        """Return the places at the size of the map ``y``."""
        return self.places * np.linalg.norm(y)
