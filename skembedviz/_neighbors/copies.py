"""Which rows are one row, computed or stored twice.

Two rows are *copies* if they are at distance zero, or if they differ only as float32
rounds: their distance is negligible beside a usual one, and every column agrees. The
first alone would let one column in large units excuse the others, and the second alone
would join all rows that lie far from the origin.
"""

from functools import cached_property

import numpy as np

from .._utils import Array, Matrix, is_sparse, slices
from .euclidean import CHUNK, EuclideanSpace
from .spaces import Space

NEGLIGIBLE = 1e-4  # of the lower quartile of the distances
ROUNDING = 1e-5  # of a value, and of the large values of its column
PROBED_ROWS = 64


class Copies:
    """The test for copies among the rows of a space, and of other rows in it."""

    def __init__(self, space: Space) -> None:
        self.space = space
        self.probed = np.arange(0, len(space), len(space) // PROBED_ROWS + 1)

    @cached_property
    def _usual_distance(self) -> float:
        distances = self.space.within(self.probed[None])
        apart = distances[distances > 0]
        return float(np.quantile(apart, 0.25, method="lower")) if len(apart) else 0.0

    @cached_property
    def _large_values(self) -> Array:
        """By column. A value that should be near zero errs by the rounding of these."""
        values = np.nan_to_num(self.space.values(self.probed).astype(float))
        return np.quantile(np.abs(values), 0.9, axis=0)

    def _columns_agree(self, A: Matrix, B: Matrix) -> Array:
        A = A.astype(float)
        if is_sparse(A):
            excess = abs(A - B) - ROUNDING * abs(A)
            return np.ravel((excess > 0).sum(axis=1)) == 0
        return ~(abs(A - B) > ROUNDING * (abs(A) + self._large_values)).any(axis=1)

    def _are_copies(
        self, source: Space, i: Array, j: Array, distances: Array, negligible: float
    ) -> Array:
        """Tell whether each row ``i`` of ``source`` repeats the row ``j``."""
        limit = self._usual_distance * negligible ** (2 if source.is_squared else 1)
        are_copies = distances == 0
        close = np.flatnonzero((np.abs(distances) <= limit) & ~are_copies)
        row_size = source.X.size // source.X.shape[0] + 1
        for part in slices(len(close), CHUNK // row_size):
            pairs = close[part]
            are_copies[pairs] = self._columns_agree(
                source.values(i[pairs]), self.space.values(j[pairs])
            )
        return are_copies

    def first_in_graph(self, neighbors: Array, distances: Array) -> Array:
        """Return, for each row, the first of its copies that the graph leads to."""
        first = np.arange(len(neighbors))
        for rows in slices(len(neighbors), CHUNK):
            i, slots = np.nonzero(neighbors[rows] < first[rows, None])
            i += rows.start
            j = neighbors[i, slots]
            are_copies = self._are_copies(
                self.space, i, j, distances[i, slots], NEGLIGIBLE
            )
            np.minimum.at(first, i[are_copies], j[are_copies])
        while (first[first] != first).any():  # follow each chain to its start
            first = first[first]
        return first

    def _along_a_line(self, space: EuclideanSpace) -> Array:
        """Return the place of each row on a line along which no two are likely tied."""
        direction = np.sin(np.arange(1, space.X.shape[1] + 1) ** 2.0)
        parts = slices(len(space), CHUNK // (space.X.size // len(space) + 1))
        return np.concatenate([space.rows(part) @ direction for part in parts])

    @cached_property
    def _sorted_line(self) -> tuple[Array, Array]:
        assert isinstance(self.space, EuclideanSpace)
        places = self._along_a_line(self.space)
        order = np.argsort(places)
        return order, places[order]

    def originals(self, X: Matrix, negligible: float = NEGLIGIBLE) -> Array:
        """Return the row of the space that each row of ``X`` repeats, or else -1.

        Only the closest row along one line is tried. That takes no search, and misses
        a copy only if its rounding has carried it past another row.
        """
        if not isinstance(self.space, EuclideanSpace):
            return np.full(X.shape[0], -1)
        source = self.space.with_rows(X)
        order, line = self._sorted_line
        closest = order[
            np.searchsorted(line[:-1] / 2 + line[1:] / 2, self._along_a_line(source))
        ]
        for part in slices(len(source), 4096):
            rows = np.arange(part.start, part.stop)
            tried = closest[part]
            distances = self.space.pairs(rows, np.arange(len(rows)), tried, source)
            tried[~self._are_copies(source, rows, tried, distances, negligible)] = -1
        return closest
