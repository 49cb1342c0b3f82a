"""Blocks of a map's distances that leave out what is too far to matter.

With the points sorted along one axis, all that lie within some distance of a row are in
one run of them: its *window*. A row's scores depend on nothing farther from it than its
neighbors in the input, and on a useful map that leaves out most points.
"""

from collections.abc import Callable
from typing import Self

import numpy as np

from .._utils import Array
from .euclidean import EuclideanSpace
from .kernels import fill_windows
from .ranks import MAX_COUNTED, Block, groups_for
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
    def of(cls, space: Space, k: int) -> Self | None:
        """Sort ``space`` if it is a plain map, and the ranks of ``k`` are counted."""
        if type(space) is not EuclideanSpace or not space.suits_float32:
            return None
        return cls(space) if space.X.shape[1] <= N_AXES and k <= MAX_COUNTED else None

    def __sizeof__(self) -> int:
        # joblib's Dask backend sends an argument once only if it seems large.
        return self.points.nbytes


class WindowBlock(Block):
    """A ``Block`` in which each row sees as far as the farthest of its ``neighbors``.

    Their ranks are exact, and so are the nearest, up to as many. One more of those may
    be asked for: it is the true one if it is tied with the last, and else farther.
    Entry ``D[i, j]`` is the distance to the point ``firsts[i] + j`` of the sorted map.
    Where float32 will not do, this becomes a plain block of all distances.
    """

    def __init__(
        self,
        space: Space,
        rows: Array,
        source: Space | None,
        allocate: Callable[[tuple[int, int], type], Array],
        sorted_map: SortedMap,
        neighbors: Array,
    ) -> None:
        self.map, self.neighbors = sorted_map, neighbors
        super().__init__(space, rows, source, allocate)

    def _windows(self, centers: Array) -> tuple[Array, Array]:
        """Return where each row's window starts, and its width."""
        places = self.map.places[self.neighbors]
        gaps = self.map.points.take(places, axis=1) - centers[:, :, None]
        farthest = np.square(gaps).sum(axis=0).max(axis=1)
        # One doubt for the band around it, and the others for rounding in this sum.
        reach = np.sqrt(farthest + 3 * self.source.doubt(self.rows, farthest))
        line, along = self.map.points[self.map.axis], centers[self.map.axis]
        # A point more on each side, so that there is always one more to be nearest.
        firsts = np.maximum(line.searchsorted(along - reach, "left") - 1, 0)
        stops = np.minimum(line.searchsorted(along + reach, "right") + 1, len(line))
        return firsts, stops - firsts

    def _compute(self, is_coarse: bool) -> None:
        if not is_coarse:
            super()._compute(is_coarse)
            return
        n_rows, k = self.neighbors.shape
        centers = _coordinates(self.source, self.rows)
        self.is_coarse = True
        self.firsts, self.widths = self._windows(centers)
        own = np.full(n_rows, -1)
        if self.skips_own:
            own = self.map.places[self.rows] - self.firsts
        self.D = self.allocate((n_rows, len(self.space)), np.float32)
        self.minima = np.full((n_rows, groups_for(k)), np.inf, dtype=np.float32)
        fill_windows(
            centers, self.map.points, self.firsts, self.widths, own, self.D, self.minima
        )

    def _find(
        self, i: Array, low: Array, high: Array, width: int
    ) -> tuple[Array, Array]:
        found, counts = super()._find(i, low, high, width)
        if self.is_coarse:
            is_real = found >= 0
            found[is_real] = self.map.order[(self.firsts[i, None] + found)[is_real]]
            found.view(np.uintp).sort(axis=1)  # the order of ties, and then each -1
        return found, counts

    def _entries(self, i: Array, j: Array) -> Array:
        return self.D[i, self.map.places[j] - self.firsts[i] if self.is_coarse else j]

    def _group_minima(self, k: int) -> Array:
        return self.minima if self.is_coarse else super()._group_minima(k)
