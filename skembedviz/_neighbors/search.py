"""The settings of a search for the neighbors of all rows."""

from dataclasses import dataclass
from typing import Any

from .._utils import Array, check_choice, make_rng
from .index import METHODS
from .metric import Metric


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
