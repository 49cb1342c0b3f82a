"""The rows that a score is of, and the order that breaks its ties."""

from typing import NamedTuple, Self

import numpy as np

from .._neighbors import METRICS, Metric, check_rows
from .._utils import (
    Array,
    Matrix,
    MatrixLike,
    Seed,
    check_count,
    check_same_length,
    make_rng,
    sample_rows,
)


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
