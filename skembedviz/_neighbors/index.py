"""The one index of nearest neighbors."""

import math
from collections.abc import Callable
from functools import cached_property, partial
from typing import Any, NamedTuple, TypeAlias, cast

import numpy as np

from .._utils import (
    Array,
    Matrix,
    run_blocks,
    sample_rows,
    single_threaded_blas,
    slices,
)
from .cells import Cells
from .euclidean import EuclideanSpace
from .metric import EUCLIDEAN_METRICS, Metric
from .neighborhoods import are_among
from .probing import Probe, rows_per_task
from .ranks import Block, Buffers, rows_per_block
from .spaces import Space, make_space

METHODS = ("auto", "exact", "approximate")
MAX_EXACT_ROWS = 15_000  # up to which "auto" is exact, for that is about as fast
CHECKED_ROWS = 512  # on which an approximate search measures its recall
MIN_RECALL = 0.95  # that is promised
TARGET_RECALL = 0.98  # which leaves room for the chance of the sample, and more

# A function of a block's neighbors and distances, whose result replaces the latter.
Reduce: TypeAlias = Callable[[Array, Array], Array]


class Neighbors(NamedTuple):
    """For each row, the nearest rows of the index in order, and how far they are.

    The distances grow with the true ones, and have one unit within an index.
    """

    indices: Array
    distances: Array
    recall: float = 1.0  # the share of true neighbors found, on a sample
    by_cell: Array | None = None  # all rows, those that are near each other together

    def first_copies(self) -> Array:
        """Return, for each row of a graph, the first row at distance zero from it."""
        own, nearest = np.arange(len(self.indices)), self.indices[:, 0]
        return np.where(self.distances[:, 0] == 0, np.minimum(own, nearest), own)


def has_approximate_search(metric: Metric) -> bool:
    """Tell whether rows can be put in cells under ``metric``."""
    return metric in (*EUCLIDEAN_METRICS, "cosine", "hellinger")


def _search(
    rows: Array, space: Space, source: Space | None, k: int, buffers: Buffers
) -> tuple[Array, Array]:
    return Block(space, rows, source, partial(buffers.get, "distances")).nearest(k)


def _probe(
    rows: Array,
    space: EuclideanSpace,
    source: EuclideanSpace | None,
    k: int,
    buffers: Buffers,
    cells: Cells,
    homes: Array,
    n_probes: int,
) -> tuple[Array, Array]:
    probe = Probe(space, cells, rows, homes[rows], source, k, buffers)
    return probe.nearest(n_probes)


def _reduced(
    rows: Array, search: Callable, reduce: Reduce | None, *arguments: Any
) -> tuple[Array, Array]:
    found, distances = search(rows, *arguments)
    return found, distances if reduce is None else reduce(found, distances)


class NeighborIndex:
    """The rows ``X[order]``, to be searched under ``metric``; ties go by that order.

    It is built at the first query, and keeps ``X`` without a copy.
    """

    def __init__(self, X: Matrix | None, order: Array, metric: Metric) -> None:
        self.X, self.order, self.metric = X, order, metric

    @cached_property
    def space(self) -> Space:
        """The rows, prepared for blocks of distances."""
        return make_space(self.X, self.order, self.metric)

    def _run(
        self, tasks: list[Array], search: tuple, n_jobs: int | None, verbose: bool
    ) -> tuple[Array, Array]:
        """Return the results of ``_reduced``, each at the row that it is of."""
        results = run_blocks(
            _reduced, tasks, *search, n_jobs=n_jobs, verbose=verbose, label="Neighbors"
        )
        outputs: list[Array] = []
        n_rows = sum(len(rows) for rows in tasks)
        for rows, (found, values) in zip(tasks, results, strict=True):
            if not outputs:
                outputs.append(np.empty((n_rows, found.shape[1]), dtype=np.int32))
                outputs.append(np.empty((n_rows, *values.shape[1:]), values.dtype))
            outputs[0][rows], outputs[1][rows] = found, values
        return outputs[0], outputs[1]

    def _exact(
        self,
        source: Space | None,
        k: int,
        reduce: Reduce | None,
        n_jobs: int | None,
        verbose: bool,
    ) -> Neighbors:
        """Search for every row of ``source``, or else of the index."""
        self.space.prepare()
        rows = np.arange(len(source or self.space))
        tasks = [rows[part] for part in slices(len(rows), self._rows_per_block)]
        search = (_search, reduce, self.space, source, k, Buffers())
        return Neighbors(*self._run(tasks, search, n_jobs, verbose))

    def _approximate(
        self,
        source: EuclideanSpace | None,
        k: int,
        reduce: Reduce | None,
        rng: np.random.Generator,
        n_jobs: int | None,
        verbose: bool,
    ) -> Neighbors:
        """Search for every row of ``source``, or else of the index, in a few cells.

        A sample of rows probes all cells first, which finds its true neighbors. The
        other rows probe as many as it took to meet ``TARGET_RECALL`` of those.
        """
        space = cast(EuclideanSpace, self.space)
        cells = Cells(space, rng, n_jobs)
        homes = cells.labels if source is None else cells.locate(source, n_jobs)
        shared, n_others = (space, source, k, Buffers(), cells, homes), len(cells) - 1

        checked = sample_rows(len(homes), CHECKED_ROWS, rng)
        tasks = [checked[part] for part in slices(len(checked), CHECKED_ROWS // 2)]
        results = run_blocks(_probe, tasks, *shared, n_others, n_jobs=n_jobs)
        true = np.concatenate([found for found, _ in results])
        with single_threaded_blas():
            sample = (source or space).coarse.matrix[checked]
            needed = cells.probes_to_find(sample, homes[checked], true)
        n_probes = int(np.quantile(needed, TARGET_RECALL, method="higher"))

        by_cell = np.argsort(homes, kind="stable")
        while True:  # once, unless rounding hides which centers are the nearest
            n_tasks = math.ceil(len(homes) / rows_per_task(len(space), k, n_probes))
            tasks = np.array_split(by_cell, n_tasks)
            search = (_probe, reduce, *shared, n_probes)
            found, values = self._run(tasks, search, n_jobs, verbose)
            recall = float(are_among(true, found[checked]).mean())
            if recall >= MIN_RECALL or n_probes == n_others:
                return Neighbors(found, values, recall, by_cell)
            n_probes = min(2 * n_probes + 1, n_others)

    @property
    def _rows_per_block(self) -> int:
        return rows_per_block(len(self.order))

    def _approximates(self, method: str, n_rows: int) -> bool:
        """Tell whether a search for this many rows looks into some cells only."""
        space, n = self.space, len(self.order)
        is_large = n > MAX_EXACT_ROWS and n * n_rows > MAX_EXACT_ROWS**2
        is_wanted = method == "approximate" or (method == "auto" and is_large)
        return is_wanted and isinstance(space, EuclideanSpace) and not space.is_sparse

    def query(
        self,
        X: Matrix,
        k: int,
        *,
        method: str = "exact",
        rng: np.random.Generator | None = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> Neighbors:
        """Return the ``k`` nearest to other rows; if exact, whatever their batch."""
        source: Any = self.space.with_rows(X)
        source.prepare()
        n = X.shape[0]
        if rng is None or not (self._approximates(method, n) and source.suits_float32):
            return self._exact(source, k, None, n_jobs, verbose)
        return self._approximate(source, k, None, rng, n_jobs, verbose)

    def neighbors_of(self, rows: Array, k: int, n_jobs: int | None = None) -> Neighbors:
        """Return the exact ``k`` nearest to some rows of the index, less themselves."""
        self.space.prepare()
        tasks = [rows[part] for part in slices(len(rows), self._rows_per_block)]
        search = (self.space, None, k, Buffers())
        results = run_blocks(_search, tasks, *search, n_jobs=n_jobs)
        found, distances = map(np.concatenate, zip(*results, strict=True))
        return Neighbors(found, distances)

    def graph(
        self,
        k: int,
        *,
        method: str,
        rng: np.random.Generator,
        reduce: Reduce | None = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> Neighbors:
        """Return the ``k`` nearest to every row of the index, less itself.

        An approximate search finds the true neighbors of a sample first, and then
        looks as far as it must to meet ``TARGET_RECALL`` of those. Sparse rows are
        always searched exactly.
        """
        n = len(self.order)
        if not self._approximates(method, n):
            return self._exact(None, k, reduce, n_jobs, verbose)
        return self._approximate(None, k, reduce, rng, n_jobs, verbose)


def without_copies(
    X: Matrix, order: Array, metric: Metric, k: int, **search: Any
) -> tuple[NeighborIndex, Neighbors, Array]:
    """Return an index of the distinct rows of ``X[order]``, and its graph.

    The third result is the place in that index of each row of ``order``. The graph
    has fewer than ``k`` columns where the rows are too few, and none for one row.
    """
    places = np.arange(len(order))
    while True:
        index, n = NeighborIndex(X, order, metric), len(order)
        if n == 1:
            return index, Neighbors(np.zeros((1, 0), int), np.zeros((1, 0))), places
        graph = index.graph(min(k, n - 1), **search)
        kept, first = np.unique(graph.first_copies(), return_inverse=True)
        if len(kept) == n:
            return index, graph, places
        order, places = order[kept], first[places]
