"""The one index of nearest neighbors."""

import math
from collections.abc import Callable
from functools import cached_property, partial
from typing import Any, NamedTuple, TypeAlias, cast

import numpy as np

from .._utils import Array, Matrix, run_blocks, sample_rows, slices
from .cells import Cells
from .euclidean import EuclideanSpace
from .metric import EUCLIDEAN_METRICS, Metric
from .neighborhoods import are_among
from .ranks import Block, Buffers, rows_per_block
from .spaces import Space, make_space

METHODS = ("auto", "exact", "approximate")
MAX_EXACT_ROWS = 15_000  # up to which "auto" is exact, for that is about as fast
CHECKED_ROWS = 512  # on which an approximate search measures its recall
# The promise is 0.95. This leaves room for the chance of the sample, and more.
TARGET_RECALL = 0.98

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
    task: tuple[Array, int | None],
    space: Space,
    source: Space | None,
    cells: Cells | None,
    effort: int,
    k: int,
    reduce: Reduce | None,
    buffers: Buffers,
) -> tuple[Array, Array]:
    rows, cell = task
    columns = None if cells is None or cell is None else cells.candidates(cell, effort)
    block = Block(space, rows, source, partial(buffers.get, "distances"), columns)
    found, distances = block.nearest(k)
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
        self,
        tasks: list[tuple[Array, int | None]],
        n_rows: int,
        search: tuple,
        n_jobs: int | None,
        verbose: bool,
    ) -> tuple[Array, Array]:
        """Return the results of ``_search``, each at the row that it is of."""
        self.space.prepare()
        results = run_blocks(
            _search,
            tasks,
            self.space,
            *search,
            Buffers(),
            n_jobs=n_jobs,
            verbose=verbose,
            label="Neighbors",
        )
        outputs: list[Array] = []
        for (rows, _), (found, values) in zip(tasks, results, strict=True):
            if not outputs:
                outputs.append(np.empty((n_rows, found.shape[1]), dtype=np.int32))
                outputs.append(np.empty((n_rows, *values.shape[1:]), values.dtype))
            outputs[0][rows], outputs[1][rows] = found, values
        return outputs[0], outputs[1]

    def _exact_tasks(self, n_rows: int) -> list[tuple[Array, int | None]]:
        parts = slices(n_rows, rows_per_block(len(self.order)))
        return [(np.arange(part.start, part.stop), None) for part in parts]

    def _approximates(self, method: str, n_rows: int) -> bool:
        """Tell whether a search for this many rows looks into some cells only."""
        space, n = self.space, len(self.order)
        is_large = n > MAX_EXACT_ROWS and n * n_rows > MAX_EXACT_ROWS**2
        is_wanted = method == "approximate" or (method == "auto" and is_large)
        return is_wanted and isinstance(space, EuclideanSpace) and not space.is_sparse

    def _cell_tasks(
        self, cells: Cells, starts: Array, checked: Array, true: Array
    ) -> tuple[list[tuple[Array, int | None]], int]:
        """Return blocks of rows that start in one cell, and how far they must look.

        ``true`` holds the neighbors of the rows ``checked``, of which
        ``TARGET_RECALL`` are to be met.
        """
        efforts = cells.effort_to_find(starts[checked], true)
        needed = int(np.quantile(efforts, TARGET_RECALL, method="higher"))
        effort, tasks = max(needed, 2 * true.shape[1]), []
        for cell, rows in enumerate(cells.rows_by_cell(starts)):
            size = rows_per_block(effort + len(cells.members[cell]))
            if len(rows):
                parts = np.array_split(rows, math.ceil(len(rows) / size))
                tasks += [(part, cell) for part in parts]
        return list(tasks), effort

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
            exact = (source, None, 0, k, None)
            return Neighbors(
                *self._run(self._exact_tasks(n), n, exact, n_jobs, verbose)
            )
        cells = Cells(cast(EuclideanSpace, self.space), rng, n_jobs)
        checked = sample_rows(n, CHECKED_ROWS, rng)
        true = self.query(X[checked], k, n_jobs=n_jobs).indices
        starts = cells.locate(source, n_jobs)
        tasks, effort = self._cell_tasks(cells, starts, checked, true)
        search = (source, cells, effort, k, None)
        found, distances = self._run(tasks, n, search, n_jobs, verbose)
        return Neighbors(found, distances, are_among(true, found[checked]).mean())

    def neighbors_of(self, rows: Array, k: int, n_jobs: int | None = None) -> Neighbors:
        """Return the exact ``k`` nearest to some rows of the index, less themselves."""
        self.space.prepare()
        tasks = [(rows[part], None) for part, _ in self._exact_tasks(len(rows))]
        search = (self.space, None, None, 0, k, None, Buffers())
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
            exact = (None, None, 0, k, reduce)
            return Neighbors(
                *self._run(self._exact_tasks(n), n, exact, n_jobs, verbose)
            )
        cells = Cells(cast(EuclideanSpace, self.space), rng, n_jobs)
        checked = sample_rows(n, CHECKED_ROWS, rng)
        true = self.neighbors_of(checked, k, n_jobs).indices
        tasks, effort = self._cell_tasks(cells, cells.labels, checked, true)
        search = (None, cells, effort, k, reduce)
        found, values = self._run(tasks, n, search, n_jobs, verbose)
        recall = float(are_among(true, found[checked]).mean())
        return Neighbors(found, values, recall, np.concatenate(cells.members))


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
