"""What the scores of every single row share, and their recall."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from .._neighbors import METHODS, Metric, NeighborIndex, Neighbors, are_among
from .._utils import Array, check_choice, make_rng


class RowScores(NamedTuple):
    """A score for each row, NaN where there is none."""

    values: Array
    neighbor_recall: float  # the share of true neighbors that they rest on


@dataclass(frozen=True)
class NeighborSearch:
    """How the neighbors of all rows are to be found."""

    metric: Metric
    method: str
    n_jobs: int | None
    seed: int
    verbose: bool

    def __post_init__(self) -> None:
        check_choice(self.method, "neighbors", METHODS)

    def shuffled(self, rows: Array) -> Array:
        """Return ``rows`` in the order that breaks ties, which is that of a report."""
        return rows[make_rng(self.seed).permutation(len(rows))]

    def keywords(self) -> dict[str, Any]:
        """Return the keywords of ``NeighborIndex.graph`` and ``query``."""
        return {
            "method": self.method,
            "rng": make_rng(self.seed),
            "n_jobs": self.n_jobs,
            "verbose": self.verbose,
        }


def recall_of_every_row(
    order: Array, true: Neighbors, points: Array, search: NeighborSearch
) -> RowScores:
    """Return the share of each row's input neighbors that the map keeps.

    ``true`` is the graph of the input rows in ``order``.
    """
    on_map = NeighborIndex(points[order], np.arange(len(order)), "euclidean")
    shown = on_map.graph(true.indices.shape[1], **search.keywords())
    values = np.full(len(points), np.nan)
    values[order] = are_among(true.indices, shown.indices).mean(axis=1)
    return RowScores(values, min(true.recall, shown.recall))
