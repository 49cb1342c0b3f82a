"""A map's distances, less those that are too far to matter.

With the points sorted along one axis, all that lie within some distance of a row are in
one run of them: its *window*. A row's scores depend on nothing farther from it than its
neighbors in the input, and on a useful map that leaves out most points.
"""

from typing import Self

import numpy as np

from .._utils import Array
from .euclidean import EuclideanSpace
from .kernels import fill_windows
from .spaces import Space

N_AXES = 3  # of a map, at most


def _coordinates(space: EuclideanSpace, rows: Array) -> Array:
    """Return these rows in float32, of shape (3, n), with zeros for missing axes."""
    coordinates = np.zeros((N_AXES, len(rows)), dtype=np.float32)
    for axis in range(space.X.shape[1]):
        coordinates[axis] = space.coarse.matrix[rows, axis]
    return coordinates


class SortedMap:
    """The points of a map, sorted along its widest ``axis``.

    ``points`` has the shape (3, n). Its columns are the rows ``order`` of the space,
    and ``places`` tells in which of them each row is.
    """

    def __init__(self, space: EuclideanSpace) -> None:
        points = space.coarse.matrix[:, :-2]
        self.axis = int(np.argmax([line.std(dtype=float) for line in points.T]))
        self.order = np.argsort(points[:, self.axis]).astype(np.int32)
        self.places = np.empty_like(self.order)
        self.places[self.order] = np.arange(len(space))
        self.points = _coordinates(space, self.order)

    @classmethod
    def of(cls, space: Space) -> Self | None:
        """Sort ``space`` if it is a plain map."""
        if type(space) is not EuclideanSpace or not space.suits_float32:
            return None
        return cls(space) if space.X.shape[1] <= N_AXES else None

    def __sizeof__(self) -> int:
        # joblib's Dask backend sends an argument once only if it seems large.
        return self.points.nbytes

    def block(
        self, source: EuclideanSpace, rows: Array, neighbors: Array, out: Array
    ) -> Array:
        """Fill ``out`` with float32 distances to the ``points`` in each row's window.

        A window reaches as far as the farthest of the row's ``neighbors``, and one
        point beyond on each side. Returns where each starts and stops.
        """
        centers = _coordinates(source, rows)
        gaps = self.points.take(self.places[neighbors], axis=1) - centers[:, :, None]
        farthest = np.square(gaps).sum(axis=0).max(axis=1)
        # One doubt for the band around it, and the others for rounding in this sum.
        reach = np.sqrt(farthest + 3 * source.doubt(rows, farthest))
        line, along = self.points[self.axis], centers[self.axis]
        starts = line.searchsorted(along - reach, "left") - 1
        stops = line.searchsorted(along + reach, "right") + 1
        spans = np.column_stack([starts, stops]).clip(0, len(line))
        fill_windows(centers, self.points, spans, out)
        return spans
