"""The neighbors of rows that were searched before, once more rows have joined them.

Only the added rows are searched. The same distances tell which earlier rows they are
nearer to than those rows' farthest neighbors, so nothing is missed that was not before.
"""

from functools import partial

import numpy as np
import scipy.sparse as sp

from .._utils import Array, run_blocks, slices
from .euclidean import FLOAT32_UNIT, EuclideanSpace
from .index import NeighborIndex, Neighbors, Reduce
from .ranks import TIE, Block, Buffers, rows_per_block

MAX_ADDED = 3000  # rows, beyond which an approximate search of all costs less


def is_worth_growing(index: NeighborIndex, n_added: int, method: str) -> bool:
    """Tell whether ``grow_graph`` can serve, and costs less than a new search."""
    if not isinstance(index.space, EuclideanSpace):
        return False  # its metric may not be symmetric, or may depend on all rows
    n = len(index.order)
    return n_added <= (MAX_ADDED if index.approximates(method, n) else n / 3)


def _search_added(
    rows: Array,
    space: EuclideanSpace,
    k: int,
    radii: tuple,
    reduce: Reduce,
    buffers: Buffers,
) -> tuple[Array, ...]:
    """Return the nearest to some rows, and the earlier rows that gain them."""
    block = Block(space, rows, None, partial(buffers.get, "distances"))
    found, distances = block.nearest(k)
    exact, bound32 = radii
    is_within = block.D < (bound32 if block.is_float32 else exact)
    i, j = np.divmod(np.flatnonzero(is_within), len(space))
    is_nearer = space.pairs(rows, i, j) * (1 + TIE) < exact[j]
    pairs = np.array([j, rows[i]])[:, is_nearer]
    return found, reduce(found, distances), distances[:, 0] == 0, pairs


def _merge(
    part: slice,
    space: EuclideanSpace,
    earlier: Array,
    known: Array,
    gained: sp.csr_array,
    reduce: Reduce,
) -> tuple[Array, ...]:
    """Return the nearest to some earlier rows among those they knew and gained."""
    rows, k = earlier[part], known.shape[1]
    lists = gained[rows]
    counts = k + np.diff(lists.indptr)
    is_real = np.arange(counts.max()) < counts[:, None]
    found = np.zeros(is_real.shape, dtype=np.intp)
    found[:, :k] = earlier[known[part]]
    found[:, k:][is_real[:, k:]] = lists.indices
    distances = np.full(found.shape, np.inf)
    each = np.arange(len(rows))
    distances[is_real] = space.pairs(rows, each.repeat(counts), found[is_real])
    best = np.argsort(distances, axis=1)[:, :k] + each[:, None] * found.shape[1]
    found, distances = found.take(best), distances.take(best)
    return found, reduce(found, distances), distances[:, 0] == 0


def _radii(space: EuclideanSpace, earlier: Array, known: Array) -> tuple[Array, Array]:
    """Return the distance to each earlier row's farthest, and a bound in float32."""
    exact = np.full(len(space), -np.inf)
    for part in slices(len(earlier), 4096):
        rows = earlier[part]
        exact[rows] = space.pairs(rows, np.arange(len(rows)), earlier[known[part, -1]])
    bound32 = (exact * FLOAT32_UNIT**2).astype(np.float32)
    if space.suits_float32:
        bound32[earlier] += space.error_bound(earlier, bound32[earlier])
    return exact, bound32


def grow_graph(
    index: NeighborIndex,
    earlier: Array,
    known: Array,
    is_exact: bool,
    *,
    reduce: Reduce,
    rng: np.random.Generator,
    n_jobs: int | None,
    verbose: bool,
) -> Neighbors:
    """Return the graph of an index, whose rows at ``earlier`` have a ``known`` one.

    That counts its rows in the order of ``earlier``. Ties go either way.
    """
    space, n, k = index.space, len(index.order), known.shape[1]
    assert isinstance(space, EuclideanSpace)
    space.prepare()
    added = np.setdiff1d(np.arange(n), earlier)
    run = partial(run_blocks, n_jobs=n_jobs, verbose=verbose, label="Neighbors")

    found, values = np.empty((n, k), np.int32), np.empty((n, k), np.float32)
    has_copy = np.empty(n, dtype=bool)

    tasks = [added[part] for part in slices(len(added), rows_per_block(n))]
    shared = space, k, _radii(space, earlier, known), reduce, Buffers()
    pairs = [np.zeros((2, 0), dtype=np.intp)]
    for rows, result in zip(tasks, run(_search_added, tasks, *shared), strict=True):
        found[rows], values[rows], has_copy[rows], within = result
        pairs.append(within)
    ends = tuple(np.hstack(pairs))
    gained = sp.csr_array((np.ones(len(ends[0]), dtype=bool), ends), shape=(n, n))

    parts = slices(len(earlier), 1024)
    merged = run(_merge, parts, space, earlier, known, gained, reduce)
    for part, result in zip(parts, merged, strict=True):
        rows = earlier[part]
        found[rows], values[rows], has_copy[rows] = result

    recall = 1.0 if is_exact else index.recall_of(found, rng, n_jobs)
    return Neighbors(found, values, recall, has_copy=has_copy)
