"""The one index of nearest neighbors."""

import math
from collections.abc import Callable
from functools import cached_property, partial
from typing import Any, NamedTuple, TypeAlias, cast

import numpy as np

from .._utils import (
    Array,
    Matrix,
    is_sparse,
    run_blocks,
    sample_rows,
    single_threaded_blas,
    slices,
)
from .copies import Copies
from .euclidean import EuclideanSpace
from .inverted_file import InvertedFile, ProbeSearch, rows_per_task
from .metric import EUCLIDEAN_METRICS, Metric
from .neighborhoods import are_among
from .postings import Postings, PrunedPostings
from .ranks import TIE, Block, Buffers, rows_per_block
from .spaces import Space, make_space

METHODS = ("auto", "exact", "approximate")
MAX_EXACT_SEARCH = 15_000  # rows, up to which "auto" is exact, and about as fast
CHECKED_ROWS = 512  # on which an approximate search measures its recall
CHECKED_AT_ONCE = 2**14  # rows of the index that those are held against
MIN_RECALL = 0.95  # that is promised
OTHER_ROWS_MARGIN = 4  # a factor on k, where the probes are counted for unseen rows
PRUNED_RECALL = 0.96  # each further hundredth of which costs half as much again
TARGET_RECALL = 0.98  # which leaves room for the chance of the sample, and more
# Enough for t-SNE, for the neighbors that are missed are far, and weigh little there.
WEIGHTED_RECALL = 0.96

# A function of a block's neighbors and distances, whose result replaces the latter. An
# approximate search may give it distances that are good to a few digits only.
Reduce: TypeAlias = Callable[[Array, Array], Array]


class Neighbors(NamedTuple):
    """For each row, the nearest rows of the index in order, and how far they are.

    The distances grow with the true ones, and have one unit within an index.
    """

    indices: Array
    distances: Array
    recall: float = 1.0  # the share of true neighbors found, on a sample
    by_locality: Array | None = None  # all rows, with near ones next to each other
    has_copy: Array | None = None  # whether a row's nearest is at distance zero


class Plan(NamedTuple):
    """An approximate search, and how far it looks: in probes, or in effort."""

    search: InvertedFile | PrunedPostings | None  # None where the exact one costs less
    reach: int
    recall: float = 1.0  # of pruned postings, on the rows that the reach was chosen by


def has_approximate_search(metric: Metric) -> bool:
    """Tell whether rows can be put in an inverted file under ``metric``."""
    return metric in (*EUCLIDEAN_METRICS, "cosine", "hellinger")


def wants_approximation(method: str, n_indexed: int, n_rows: int) -> bool:
    """Tell whether a search for so many rows among so many may miss neighbors."""
    is_large = n_indexed > MAX_EXACT_SEARCH and n_indexed * n_rows > MAX_EXACT_SEARCH**2
    return method == "approximate" or (method == "auto" and is_large)


def _search(
    rows: Array, space: Space, source: Space | None, k: int, buffers: Buffers
) -> tuple[Array, Array]:
    return Block(space, rows, source, partial(buffers.get, "distances")).nearest(k)


def _look_up(
    rows: Array, postings: Postings, source: EuclideanSpace | None, buffers: Buffers
) -> tuple[Array, Array]:
    return postings.nearest(rows, source, buffers)


def _probe(
    rows: Array,
    space: EuclideanSpace,
    source: EuclideanSpace | None,
    k: int,
    buffers: Buffers,
    ivf: InvertedFile,
    own_lists: Array,
    n_probes: int,
    keep_float32: bool,
) -> tuple[Array, Array]:
    probe = ProbeSearch(space, ivf, rows, own_lists[rows], source, k, buffers)
    return probe.nearest(n_probes, keep_float32)


def _prune(
    rows: Array, postings: PrunedPostings, source: EuclideanSpace | None, effort: int
) -> tuple[Array, Array]:
    return postings.nearest(rows, source, effort)


def _reduced(
    rows: Array, search: Callable, reduce: Reduce | None, *arguments: Any
) -> tuple[Array, Array, Array]:
    found, distances = search(rows, *arguments)
    values = distances if reduce is None else reduce(found, distances)
    return found.astype(np.int32), values, distances[:, 0] == 0


class NeighborIndex:
    """The rows ``X[order]``, to be searched under ``metric``; ties go by that order.

    It is built at the first query, and keeps ``X`` without a copy. For queries alone,
    which bring their own distances, a "precomputed" ``X`` may be None. Sparse rows are
    searched exactly whatever the method, unless it ``may_prune`` their postings.
    """

    def __init__(
        self, X: Matrix | None, order: Array, metric: Metric, may_prune: bool = False
    ) -> None:
        self.X = cast(Matrix, X)
        self.order = order
        self.metric = metric
        self.may_prune = may_prune
        self._plans: dict[int, Plan] = {}
        self._part_of: tuple[NeighborIndex, Array] | None = None

    def __getstate__(self) -> dict[str, Any]:
        # What is left out is built again when it is needed.
        kept = {k: v for k, v in vars(self).items() if k not in ("space", "copies")}
        return kept | {"_plans": {}}

    @cached_property
    def space(self) -> Space:
        """The rows, prepared for blocks of distances."""
        if self._part_of is None:
            return make_space(self.X, self.order, self.metric)
        whole, places = self._part_of
        return whole.space.among(places)

    @cached_property
    def copies(self) -> Copies:
        """The test for copies of its rows."""
        return Copies(self.space)

    def forget(self) -> None:
        """Free all that was built, which is built again if it is needed."""
        kept = self.__getstate__()
        vars(self).clear()
        vars(self).update(kept)

    def among(self, places: Array) -> "NeighborIndex":
        """Return an index of the rows at these places, with the same distances."""
        part = NeighborIndex(self.X, self.order[places], self.metric)
        part._part_of = self, places
        return part

    def _run(
        self, tasks: list[Array], search: tuple, n_jobs: int | None, verbose: bool
    ) -> Neighbors:
        """Return the results of ``_reduced``, each at the row that it is of."""
        results = run_blocks(
            _reduced, tasks, *search, n_jobs=n_jobs, verbose=verbose, label="Neighbors"
        )
        outputs: list[Array] = []
        n_rows = sum(len(rows) for rows in tasks)
        for rows, parts in zip(tasks, results, strict=True):
            if not outputs:
                outputs = [np.empty((n_rows, *p.shape[1:]), p.dtype) for p in parts]
            for output, part in zip(outputs, parts, strict=True):
                output[rows] = part
        found, values, has_copy = outputs
        return Neighbors(found, values, has_copy=has_copy)

    def _exact_search(self, source: Space | None, k: int) -> tuple[tuple, int]:
        """Return a function of some rows and its other arguments; and how many rows."""
        self.space.prepare()
        size = rows_per_block(len(self.order))
        if postings := Postings.of(self.space, source, k):
            return (_look_up, postings, source, Buffers()), size
        return (_search, self.space, source, k, Buffers()), size

    def _exact(
        self,
        source: Space | None,
        k: int,
        reduce: Reduce | None,
        n_jobs: int | None,
        verbose: bool,
    ) -> Neighbors:
        """Search for every row of ``source``, or else of the index."""
        (function, *arguments), size = self._exact_search(source, k)
        rows = np.arange(len(source or self.space))
        tasks = [rows[part] for part in slices(len(rows), size)]
        search = (function, reduce, *arguments)
        return self._run(tasks, search, n_jobs, verbose)

    def _exact_for(
        self, rows: Array, source: Space | None, k: int, n_jobs: int | None
    ) -> Neighbors:
        """Search for some rows of ``source``, or else of the index."""
        search, size = self._exact_search(source, k)
        tasks = [rows[part] for part in slices(len(rows), size)]
        results = run_blocks(search[0], tasks, *search[1:], n_jobs=n_jobs)
        found, distances = map(np.concatenate, zip(*results, strict=True))
        return Neighbors(found, distances)

    def _count_probes(
        self,
        ivf: InvertedFile,
        own_lists: Array,
        checked: Array,
        source: EuclideanSpace | None,
        k: int,
        n_jobs: int | None,
        target: float = TARGET_RECALL,
    ) -> tuple[int, Array]:
        """Return the probes that find a ``target`` share of some rows' true neighbors.

        Those are returned too.
        """
        space = cast(EuclideanSpace, self.space)
        true = self._exact_for(checked, source, k, n_jobs).indices
        with single_threaded_blas():
            sample = (source or space).factor32.matrix[checked]
            needed = ivf.probes_to_find(sample, own_lists[checked], true)
        return int(np.quantile(needed, target, method="higher")), true

    def _probing_plan(
        self, k: int, rng: np.random.Generator, n_jobs: int | None
    ) -> Plan:
        ivf = InvertedFile(cast(EuclideanSpace, self.space), rng, n_jobs)
        checked = sample_rows(len(self.order), CHECKED_ROWS, rng)
        # The centers suit other rows less well than those that they were fitted on.
        # So the probes are counted as if each row needed more neighbors.
        k = min(OTHER_ROWS_MARGIN * k, len(self.order) - 1)
        n_probes, _ = self._count_probes(ivf, ivf.labels, checked, None, k, n_jobs)
        return Plan(ivf, n_probes)

    def _pruning_plan(
        self, k: int, rng: np.random.Generator, n_jobs: int | None
    ) -> Plan:
        postings = PrunedPostings(cast(EuclideanSpace, self.space), k)
        checked = sample_rows(len(self.order), CHECKED_ROWS, rng)
        # Sparse rows have many ties, of which any is a true neighbor.
        reach = self.neighbors_of(checked, k, n_jobs).distances[:, -1:] * (1 + TIE)
        effort = 1
        while postings.is_worthwhile(effort):
            recall = np.mean(postings.nearest(checked, None, effort)[1] <= reach)
            if recall >= PRUNED_RECALL:
                return Plan(postings, effort, float(recall))
            effort += (effort + 1) // 2
        return Plan(None, 0)

    def _follow(
        self,
        plan: Plan,
        source: EuclideanSpace | None,
        k: int,
        reduce: Reduce | None,
        n_jobs: int | None,
        verbose: bool,
        own_lists: Array | None = None,
    ) -> Neighbors:
        """Search for every row of ``source``, or else of the index, as planned."""
        if plan.search is None:
            return self._exact(source, k, reduce, n_jobs, verbose)
        if isinstance(plan.search, PrunedPostings):
            rows = np.arange(len(source or self.space))
            tasks = [rows[part] for part in slices(len(rows), 512)]
            search: tuple = (_prune, reduce, plan.search, source, plan.reach)
            return self._run(tasks, search, n_jobs, verbose)._replace(
                recall=plan.recall
            )
        ivf = plan.search
        if own_lists is None:
            own_lists = ivf.locate(cast(EuclideanSpace, source), n_jobs)
        # The rows of a task then probe mostly the same lists, and share the products.
        by_locality = np.argsort(own_lists, kind="stable")
        size = rows_per_task(len(self.order), k, plan.reach)
        n_tasks = math.ceil(len(own_lists) / size)
        n_tasks += -n_tasks % 4 if n_tasks > 4 else 0  # so that threads end together
        search = (
            _probe,
            reduce,
            self.space,
            source,
            k,
            Buffers(),
            ivf,
            own_lists,
            plan.reach,
            reduce is not None,  # which needs only a few digits of the distances
        )
        found = self._run(np.array_split(by_locality, n_tasks), search, n_jobs, verbose)
        return found._replace(by_locality=by_locality)

    def _approximate(
        self,
        source: EuclideanSpace | None,
        k: int,
        reduce: Reduce | None,
        rng: np.random.Generator,
        n_jobs: int | None,
        verbose: bool,
    ) -> Neighbors:
        """Search for every row of ``source``, or else of the index, in a few lists."""
        ivf = InvertedFile(cast(EuclideanSpace, self.space), rng, n_jobs)
        own_lists = ivf.labels if source is None else ivf.locate(source, n_jobs)
        checked = sample_rows(len(own_lists), CHECKED_ROWS, rng)
        target = TARGET_RECALL if reduce is None else WEIGHTED_RECALL
        n_probes, true = self._count_probes(
            ivf, own_lists, checked, source, k, n_jobs, target
        )
        while True:  # once, unless rounding hides which centers are the nearest
            plan = Plan(ivf, n_probes)
            found = self._follow(plan, source, k, reduce, n_jobs, verbose, own_lists)
            recall = float(are_among(true, found.indices[checked]).mean())
            if recall >= MIN_RECALL or n_probes == len(ivf) - 1:
                return found._replace(recall=recall)
            n_probes = min(2 * n_probes + 1, len(ivf) - 1)

    def approximates(self, method: str, n_rows: int) -> bool:
        """Tell whether a search for this many rows is an approximate one."""
        space = self.space
        is_able = isinstance(space, EuclideanSpace) and (
            self.may_prune or not space.is_sparse
        )
        return is_able and wants_approximation(method, len(self.order), n_rows)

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
        if rng is None or not (self.approximates(method, n) and source.suits_float32):
            return self._exact(source, k, None, n_jobs, verbose)
        return self._approximate(source, k, None, rng, n_jobs, verbose)

    def query_each(
        self, X: Matrix, k: int, *, method: str, n_jobs: int | None = None
    ) -> Neighbors:
        """Return the ``k`` nearest to other rows, whatever their batch.

        How far an approximate search looks is settled once, on the index's own rows.
        """
        source: Any = self.space.with_rows(X)
        source.prepare()
        is_wanted = k < len(self.order) and self.approximates(method, len(self.order))
        if not (is_wanted and (source.suits_float32 or is_sparse(self.X))):
            return self._exact(source, k, None, n_jobs, False)
        if k not in self._plans:
            make = self._pruning_plan if is_sparse(self.X) else self._probing_plan
            # A fixed seed, so that an unpickled index makes the same plan.
            self._plans[k] = make(k, np.random.default_rng(0), n_jobs)
        return self._follow(self._plans[k], source, k, None, n_jobs, False)

    def neighbors_of(self, rows: Array, k: int, n_jobs: int | None = None) -> Neighbors:
        """Return the exact ``k`` nearest to some rows of the index, less themselves."""
        return self._exact_for(rows, None, k, n_jobs)

    def recall_of(
        self, found: Array, rng: np.random.Generator, n_jobs: int | None
    ) -> float:
        """Return the share of a graph's neighbors that are true, on a sample of rows.

        The index is searched in parts, so that it is never all copied.
        """
        n, k = found.shape
        checked = sample_rows(n, CHECKED_ROWS, rng)
        rows = self.X[self.order[checked]]
        parts = np.array_split(np.arange(n), math.ceil(n / CHECKED_AT_ONCE))
        nearest = [
            self.among(part).query(rows, min(k + 1, len(part)), n_jobs=n_jobs).distances
            for part in parts
        ]
        reach = np.sort(np.hstack(nearest))[:, k, None]  # a row finds itself too
        each = np.arange(len(checked)).repeat(k)
        measured = self.space.pairs(
            checked, each, found[checked].ravel().astype(np.intp)
        )
        return float(np.mean(measured.reshape(-1, k) <= reach * (1 + TIE)))

    def completed(
        self,
        graph: Neighbors,
        *,
        method: str,
        rng: np.random.Generator,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> Neighbors:
        """Search again for the rows of a graph that end in -1, and fill them in.

        A recall of NaN is then measured.
        """
        found, distances, recall = graph[:3]
        k = found.shape[1]
        short = np.flatnonzero(found[:, -1] < 0)
        if len(short) and self.approximates(method, len(short)):
            # Too many for an exact search, and the approximate one is of all rows.
            return self.graph(k, method=method, rng=rng, n_jobs=n_jobs, verbose=verbose)
        if len(short):
            found[short], distances[short] = self.neighbors_of(short, k, n_jobs)[:2]
        if np.isnan(recall):
            recall = self.recall_of(found, rng, n_jobs)
        return Neighbors(found, distances, recall)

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
        looks as far as it must to find ``TARGET_RECALL`` of those, or
        ``WEIGHTED_RECALL`` if their distances are reduced to weights.
        """
        n = len(self.order)
        if not self.approximates(method, n):
            return self._exact(None, k, reduce, n_jobs, verbose)
        if is_sparse(self.X):
            plan = self._pruning_plan(k, rng, n_jobs)
            return self._follow(plan, None, k, reduce, n_jobs, verbose)
        return self._approximate(None, k, reduce, rng, n_jobs, verbose)
