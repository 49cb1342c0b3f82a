"""The share of neighbors kept: at many sizes of a neighborhood, or by many maps."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from .._neighbors import Metric, NeighborIndex, are_among, make_space, shared_neighbors
from .._utils import Array, Matrix
from .quality import Queries, check_neighborhood

STEPS = (1, 1.5, 2, 3, 5, 7)  # within each power of ten


def neighborhood_sizes(n_neighbors: str | ArrayLike, n_samples: int) -> Array:
    """Return the sizes that ``n_neighbors`` stands for, rising and distinct."""
    if isinstance(n_neighbors, str) and n_neighbors == "auto":
        check_neighborhood(1, n_samples)
        largest = (n_samples - 1) // 2
        sizes = np.outer(10 ** np.arange(10), STEPS).astype(np.intp).ravel()
        return np.unique(np.r_[1, sizes[1.15 * sizes < largest], largest])
    given = np.atleast_1d(np.asarray(n_neighbors))
    if given.ndim != 1 or given.size == 0 or given.dtype.kind not in "iu":
        raise ValueError(
            f'n_neighbors must be "auto" or a list of counts; got {n_neighbors!r:.60}.'
        )
    for size in (given.min(), given.max()):
        check_neighborhood(int(size), n_samples)
    return np.unique(given).astype(np.intp)


def area_above_chance(sizes: Array, recall: Array, n_samples: int) -> float:
    """Return 0 for a random map's curve and 1 for a perfect one's.

    This is the mean of Lee and Verleysen's R_NX, in which size k has the weight 1 / k.
    Between the ``sizes`` it is interpolated on a logarithmic axis.
    """
    chance = sizes / (n_samples - 1)
    every = np.arange(sizes[0], sizes[-1] + 1)
    gain = np.interp(np.log(every), np.log(sizes), (recall - chance) / (1 - chance))
    return float(np.average(gain, weights=1 / every))


class InputNeighbors:
    """The rows of an input, and the neighbors there of some ``queries``."""

    def __init__(
        self, X: Matrix, metric: Metric, queries: Queries, n_jobs: int | None
    ) -> None:
        self.index = NeighborIndex(X, queries.order, metric)
        self.queries, self.n_jobs = queries, n_jobs
        self._found: dict[int, Array] = {}

    def recall(self, X_embedded: Matrix, metric: Metric, k: int) -> Array:
        """Return each query's recall of ``k``; the input is searched only once."""
        places = self.queries.places
        if k not in self._found:
            self._found[k] = self.index.neighbors_of(places, k, self.n_jobs).indices
        embedded = NeighborIndex(X_embedded, self.queries.order, metric)
        shown = embedded.neighbors_of(places, k, self.n_jobs).indices
        return are_among(self._found[k], shown).sum(axis=1) / k

    def recall_curves(
        self, maps: Sequence[Matrix], metric: Metric, sizes: Array, verbose: bool
    ) -> Array:
        """Return the recall by map, size and query."""
        order, places = self.queries.order, self.queries.places
        spaces = [make_space(X_embedded, order, metric) for X_embedded in maps]
        shared = shared_neighbors(
            self.index.space, spaces, places, sizes, n_jobs=self.n_jobs, verbose=verbose
        )
        return np.moveaxis(shared / sizes, 0, -1).copy()
