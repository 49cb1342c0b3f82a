"""Whether two sets of rows come from one distribution, and where they differ."""

from typing import Any

import numpy as np
import scipy.sparse as sp

from .._neighbors import NeighborGraph, NeighborSearch
from .._utils import Array, run_blocks

DRIFT_NEIGHBORS = 15
N_SMOOTHINGS = 3
MIN_DRIFT_ROWS = 10  # distinct ones of each set
BATCH = 50  # shuffles that are smoothed at a time
N_BATCHES = 10
DRIFT_NEEDS_ROWS = (
    'Drift needs the rows themselves: metric="precomputed" has no distances among the '
    "new ones."
)
TOO_FEW_FOR_DRIFT = (
    f"Drift cannot be told without {MIN_DRIFT_ROWS} distinct rows in X, and as many in "
    "X_new that are no copies of those: p_value is None."
)


def _averaging(neighbors: Array) -> sp.csr_array:
    """Return the matrix that gives each row the mean of its neighbors' values."""
    n, k = neighbors.shape
    weights = np.full(n * k, 1 / k, dtype=np.float32)
    return sp.csr_array(
        (weights, neighbors.ravel(), np.arange(0, n * k + 1, k)), (n, n)
    )


def _smoothed(values: Array, averaging: sp.csr_array) -> Array:
    for _ in range(N_SMOOTHINGS):
        values = averaging @ values
    return values


def _shuffles(batch: int, is_new: Array, seed: int) -> Array:
    """Return a column for each of some random splits into sets of the same sizes."""
    rng = np.random.default_rng([seed, batch])
    splits = np.zeros((len(is_new), BATCH), dtype=np.float32)
    for split in splits.T:
        split[rng.choice(len(is_new), is_new.sum(), replace=False, shuffle=False)] = 1
    return splits


def _unevenness(
    batch: int, is_new: Array, seed: int, averaging: sp.csr_array, scales: Array
) -> Array:
    """Return, for some splits, how uneven the shares are: overall, and at the most."""
    splits = _shuffles(batch, is_new, seed)
    if batch == 0:
        splits[:, 0] = is_new
    excess = _smoothed(splits, averaging)
    excess -= np.float32(is_new.mean())
    excess /= scales
    squares = np.square(excess, out=excess)
    return np.array([squares.mean(axis=0, dtype=float), squares.max(axis=0)])


def _p_value(is_new: Array, averaging: sp.csr_array, search: NeighborSearch) -> float:
    """Return the share of random splits that are as uneven by either measure.

    The first sees a slight change of much, and the second a great change of little.
    """
    noise = _smoothed(_shuffles(N_BATCHES, is_new, search.seed), averaging)
    scales = noise.std(axis=1, keepdims=True) + np.float32(1e-6)
    shared = is_new, search.seed, averaging, scales
    batches = run_blocks(_unevenness, range(N_BATCHES), *shared, n_jobs=search.n_jobs)
    measures = np.hstack(list(batches))
    measures -= measures.mean(axis=1, keepdims=True)
    measures /= measures.std(axis=1, keepdims=True) + 1e-300
    worst = measures.max(axis=0)
    return float(np.mean(worst >= worst[0] - 1e-4))


def measure_drift(graph: NeighborGraph, n_old: int) -> dict[str, Any]:
    """Test the rows of a pooled graph, of which the first ``n_old`` are the old ones.

    A stack of copies counts as one random row of it. Any other rule would find drift
    where rows are merely repeated more often than elsewhere. The result is the fields
    of a ``DriftReport``.
    """
    distinct, places = graph.distinct
    is_new = distinct.order >= n_old
    n_stacks_with_old = len(np.unique(places[graph.order < n_old]))
    n_fewest = min(n_stacks_with_old, len(distinct) - n_stacks_with_old)
    scores = np.full(graph.X.shape[0], np.nan)
    p_value = None
    if distinct.k:
        averaging = _averaging(distinct.found.indices[:, :DRIFT_NEIGHBORS])
        scores[graph.order] = _smoothed(is_new.astype(float), averaging).clip(0, 1)[
            places
        ]
        if n_fewest >= MIN_DRIFT_ROWS:
            p_value = _p_value(is_new, averaging, graph.search)
    return {
        "n_samples": n_old,
        "n_new": len(scores) - n_old,
        "n_copies": len(graph) - len(distinct),
        "p_value": p_value,
        "new_share": float(is_new.mean()) if len(is_new) else np.nan,
        "exact": distinct.found.recall == 1,
        "neighbor_recall": distinct.found.recall,
        "scores": scores[:n_old],
        "new_scores": scores[n_old:],
    }
