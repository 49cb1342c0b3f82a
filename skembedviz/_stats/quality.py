"""Trustworthiness, continuity, recall and its curve, and the order of distances."""

import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from .._neighbors import (
    METRICS,
    EuclideanSpace,
    Metric,
    NeighborIndex,
    Space,
    are_among,
    are_tied,
    check_new_rows,
    check_rows,
    compare_neighborhoods,
    make_space,
    shared_neighbors,
)
from .._utils import (
    Array,
    Matrix,
    MatrixLike,
    Seed,
    check_count,
    check_matrix,
    check_same_length,
    make_rng,
    sample_rows,
    single_threaded_blas,
)
from .hubs import warn_of_hubs
from .intervals import mean_interval

SPEARMAN_PAIRS = 50_000

STEPS = (1, 1.5, 2, 3, 5, 7)  # within each power of ten


class Queries(NamedTuple):
    """Some rows whose neighbors are sought among all rows."""

    order: Array  # all rows, shuffled; a tie goes to the earlier
    rows: Array  # the positions of those that are scored, rising

    @classmethod
    def draw(cls, n_samples: int, max_samples: int | None, random_state: Seed) -> Self:
        """Return the ones that every score takes with these arguments."""
        rng = make_rng(random_state)
        order = rng.permutation(n_samples)
        return cls(order, sample_rows(n_samples, max_samples, rng))

    @property
    def places(self) -> Array:
        """Where the scored rows are in ``order``."""
        place = np.empty(len(self.order), dtype=np.intp)
        place[self.order] = np.arange(len(self.order))
        return place[self.rows]


def check_embedded(X_embedded: MatrixLike, metric: Metric, n_samples: int) -> Matrix:
    """Validate a map of so many rows, and the metric that it is read in."""
    if metric == "precomputed" or not (callable(metric) or metric in METRICS):
        raise ValueError(
            'embedding_metric must be a metric between rows, such as "euclidean" or '
            f'"cosine"; got {metric!r}.'
        )
    X_embedded = check_rows(X_embedded, metric, "X_embedded")
    check_same_length(n_samples, "X", X_embedded=X_embedded.shape[0])
    return X_embedded


def check_neighborhood(n_neighbors: int, n_samples: int) -> None:
    """Raise unless ``n_neighbors`` is a count below half of the rows."""
    check_count(n_neighbors, "n_neighbors")
    if n_neighbors >= n_samples / 2:
        raise ValueError(
            f"n_neighbors={n_neighbors} must be less than half of the "
            f"{n_samples} rows of X."
        )


def _mean_ranks(distances: Array) -> Array | None:
    """Return the ranks, ties sharing their mean; None if all are tied."""
    values, inverse = np.unique(distances, return_inverse=True)
    levels = np.append(0, np.cumsum(~are_tied(values[:-1], values[1:])))[inverse]
    counts = np.bincount(levels)
    return (np.cumsum(counts) - counts / 2)[levels] if len(counts) > 1 else None


def _within_groups(space: Space) -> Array:
    """Return the distances within groups of the shuffled rows.

    Many small groups bring in more rows than one large one with as many pairs.
    """
    n = len(space)
    # Groups that use all n rows have about n² / (2 * n_groups) pairs in all.
    n_groups = int(np.clip(n * n // (2 * SPEARMAN_PAIRS), 1, 25))
    size = min(n // n_groups, int((2 * SPEARMAN_PAIRS / n_groups) ** 0.5) + 1)
    return space.within(np.arange(n_groups * size).reshape(n_groups, size))


def _from_new_rows(space: Space, source: Any) -> Array:
    """Return the distances from evenly spaced new rows to some of the shuffled rows."""
    rows = np.arange(0, len(source), len(source) // 250 + 1)
    return space.block(
        rows, slice(0, SPEARMAN_PAIRS // len(rows)), None, source
    ).ravel()


def distance_spearman(x: Space, y: Space, new: tuple[Space, Space] | None) -> float:
    """Return the rank correlation of distances among the rows, or from new ones."""
    with single_threaded_blas():
        if new is None:
            sides = [_within_groups(x), _within_groups(y)]
        else:
            sides = [_from_new_rows(x, new[0]), _from_new_rows(y, new[1])]
    before, after = map(_mean_ranks, sides)
    if before is None or after is None:
        return float("nan")
    return float(np.corrcoef(before, after)[0, 1])


def measure_quality(
    x: Space,
    y: Space,
    queries: Queries,
    k: int,
    *,
    new: tuple[Space, Space] | None = None,
    n_jobs: int | None,
    verbose: bool,
    warn: bool = True,
) -> dict[str, Any]:
    """Score rows of the input ``x`` and its map ``y``, or ``new`` ones among those.

    The result is the fields of a ``QualityReport``.
    """
    rows, n = (queries.places, len(x)) if new is None else (queries.rows, len(new[1]))
    found = compare_neighborhoods(
        x, y, rows, k, new=new, n_jobs=n_jobs, verbose=verbose
    )
    if warn and found.n_tied.mean() > k / 2:
        warnings.warn(
            "Most neighbors on the map are tied: many rows of X_embedded coincide or "
            "are equally far apart. Where X has the same ties, scores are inflated.",
            stacklevel=3,
        )
    elif warn and new is None:
        warn_of_hubs(found.input_neighbors[~found.are_copies], len(x))

    n_others = len(x) - (new is None)
    # The sum of excess ranks if the k shown are the farthest (Venna and Kaski, 2001).
    worst = k * (2 * n_others - 3 * k + 1) / 2
    per_row = {
        "trustworthiness": 1 - found.intrusion / worst,
        "continuity": 1 - found.extrusion / worst,
        "recall": found.n_shared / k,
    }
    scores: dict[str, Any] = {}
    for name, values in per_row.items():
        scores[name] = float(values.mean())
        scores[f"{name}_interval"] = mean_interval(values, n)
        scores[f"sample_{name}"] = values
    return scores | {
        "distance_spearman": distance_spearman(x, y, new),
        "n_neighbors": k,
        "n_samples": n,
        "exact": len(rows) == n,
        "sample_indices": queries.rows,
        "input_neighbors": queries.order[found.input_neighbors],
        "n_components": y.X.shape[1],
        "chance_recall": k / n_others,
    }


def extend_to_stream(
    fields: dict[str, Any], positions: Array, n_seen: int
) -> dict[str, Any]:
    """Return the scores of the rows at ``positions``, as those of all of a stream.

    Both the argument and the result are the fields of a ``QualityReport``.
    """
    if len(positions) == n_seen:
        return fields
    intervals = {
        f"{name}_interval": mean_interval(fields[f"sample_{name}"], n_seen)
        for name in ("trustworthiness", "continuity", "recall")
    }
    return {
        **fields,
        **intervals,
        "n_samples": n_seen,
        "n_searched": len(positions),
        "exact": False,
        "sample_indices": positions[fields["sample_indices"]],
        "input_neighbors": positions[fields["input_neighbors"]],
    }


def score_new_rows(
    X: Any,
    X_embedded: MatrixLike,
    X_new: MatrixLike,
    X_new_embedded: MatrixLike,
    *,
    n_neighbors: int = 10,
    metric: Metric = "euclidean",
    max_samples: int | None = None,
    n_jobs: int | None = None,
    random_state: Seed = 0,
    verbose: bool = False,
) -> dict[str, Any]:
    """Score rows that were placed on a map, by their neighbors among its own rows.

    With "precomputed", ``X_new`` holds their distances to those, and ``X`` is not read.
    The result is the fields of a ``QualityReport``.
    """
    X = None if metric == "precomputed" else check_rows(X, metric)
    X_embedded = check_matrix(X_embedded, "X_embedded")
    X_new = check_new_rows(X_new, X, metric)
    placed = check_matrix(X_new_embedded, "embedding")
    check_neighborhood(n_neighbors, X_embedded.shape[0])
    rng = make_rng(random_state)
    order = rng.permutation(X_embedded.shape[0])
    queries = Queries(order, sample_rows(placed.shape[0], max_samples, rng))
    x, y = make_space(X, order, metric), EuclideanSpace(X_embedded, order)
    new = x.with_rows(X_new), y.with_rows(placed)
    return measure_quality(
        x, y, queries, int(n_neighbors), new=new, n_jobs=n_jobs, verbose=verbose
    )


def neighborhood_sizes(n_neighbors: str | ArrayLike, n_samples: int) -> Array:
    """Return the sizes that ``n_neighbors`` stands for, rising and distinct."""
    if isinstance(n_neighbors, str) and n_neighbors == "auto":
        check_neighborhood(1, n_samples)
        largest = (n_samples - 1) // 2
        sizes = np.outer(10 ** np.arange(10), STEPS).astype(np.intp).ravel()
        # The last step is left out if it would crowd the largest size.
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
