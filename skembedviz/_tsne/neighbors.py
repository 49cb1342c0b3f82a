"""The training rows of a map, and which of them are nearest to a row."""

import hashlib

import numpy as np
import scipy.sparse as sp

from .._neighbors import EUCLIDEAN_METRICS, Metric, find_neighbors, make_space
from .._utils import Array, Matrix, dense


def fingerprints(X: Matrix) -> Array:
    """Return 16 bytes for each row that equal rows share, whatever their format."""
    digests = []
    for i in range(X.shape[0]):
        if sp.issparse(X):
            span = slice(X.indptr[i], X.indptr[i + 1])
            kept = X.data[span] != 0
            columns, values = X.indices[span][kept], X.data[span][kept]
        else:
            columns = X[i].nonzero()[0]
            values = X[i][columns]
        content = columns.astype("<i8").tobytes() + values.astype("<f8").tobytes()
        digests.append(hashlib.blake2b(content, digest_size=16).digest())
    return np.array(digests, dtype="S16")


def is_graph(X: Matrix, metric: Metric) -> bool:
    """Tell whether ``X`` holds only each row's distances to its neighbors."""
    return metric == "precomputed" and sp.issparse(X)


def _graph_neighbors(X: Matrix, kept: Array, k: int, own: bool) -> tuple[Array, Array]:
    """Return the nearest stored entries, as many as every row has, up to ``k``."""
    graph = (X[kept] if own else X)[:, kept].tocoo()
    usable = graph.row != graph.col if own else np.ones(graph.nnz, dtype=bool)
    rows, columns, distances = graph.row[usable], graph.col[usable], graph.data[usable]
    counts = np.bincount(rows, minlength=graph.shape[0])
    if counts.min() == 0:
        raise ValueError("A row of the precomputed neighbor graph X has no neighbor.")
    starts = np.cumsum(counts) - counts
    order = np.lexsort((columns, distances, rows))
    at = order[starts[:, None] + np.arange(min(k, counts.min()))]
    return columns[at], distances[at].astype(float)


def nearest_rows(
    train: Matrix,
    kept: Array,
    queries: Matrix | None,
    metric: Metric,
    k: int,
    n_jobs: int | None,
    verbose: bool,
) -> tuple[Array, Array]:
    """Return the ``k`` nearest of ``train[kept]``, and squared distances in any unit.

    They are for ``queries``, or else for those rows themselves.
    """
    if is_graph(train if queries is None else queries, metric):
        found, distances = _graph_neighbors(
            train if queries is None else queries, kept, k, queries is None
        )
    else:
        space, source = make_space(train, kept, metric), None
        if queries is not None:
            same_form = sp.csr_array(queries) if sp.issparse(train) else dense(queries)
            source = space.with_rows(same_form)
        rows = np.arange(len(space if source is None else source))
        found, distances = find_neighbors(space, k, rows, source, n_jobs, verbose)
    distances /= np.maximum(distances[:, -1:], np.finfo(float).tiny)
    return found, distances if metric in EUCLIDEAN_METRICS else np.square(distances)
