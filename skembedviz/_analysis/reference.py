"""The rows that a map is held against, and their one neighbor graph."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .._neighbors import (
    FittedNeighbors,
    Metric,
    NeighborGraph,
    NeighborSearch,
    check_metric_input,
    check_rows,
    true_distances,
)
from .._stats import AGREEMENT_NEIGHBORS, Novelty
from .._utils import Array, Matrix, MatrixLike, are_equal

DENSITY_NEIGHBORS = 10
GRAPH_NEIGHBORS = AGREEMENT_NEIGHBORS  # the most that any reader of the graph needs


@dataclass(frozen=True, eq=False)
class Reference:
    """``X`` under its metric. It knows no map, so it outlasts a change of one.

    ``fitted_neighbors`` were found by the fit of the map, perhaps among these rows.
    Rows that were added to a map have no graph of their own.
    """

    X: MatrixLike | None
    search: NeighborSearch
    fitted_neighbors: FittedNeighbors | None = None
    is_added: bool = False

    @property
    def metric(self) -> Metric:
        """The metric of ``X``."""
        return self.search.metric

    @cached_property
    def _checked(self) -> Matrix | Exception | None:
        if self.X is None:
            return None
        # The distances of added rows are to the fitted ones, and so not square.
        check = check_rows if self.is_added else check_metric_input
        try:
            return check(self.X, self.metric)
        except (ValueError, TypeError) as error:
            return error

    @property
    def matrix(self) -> Matrix | None:
        """``X`` as valid input for the metric; None if there is none, or it is not."""
        return None if isinstance(self._checked, Exception) else self._checked

    def matrix_for(self, purpose: str) -> Matrix:
        """Return ``matrix``, or raise that ``purpose`` cannot do without it."""
        if self.X is None:
            raise ValueError(f"{purpose} needs the input rows: pass X to the Display.")
        if self.matrix is None:
            raise ValueError(f"{purpose} needs the input rows. {self._checked}")
        return self.matrix

    @cached_property
    def graph(self) -> NeighborGraph:
        """The nearest to each row. No search is made until it is read."""
        X = self.matrix_for("A search for neighbors")
        fitted = self.fitted_neighbors
        if fitted is not None and not are_equal(fitted.X, X):
            fitted = None
        return NeighborGraph.of(X, self.search, GRAPH_NEIGHBORS, fitted=fitted)

    @cached_property
    def density(self) -> Array:
        """How many times nearer each row's neighbors are than those of a usual row."""
        self.matrix_for("input_density")
        distinct, places = self.graph.distinct  # for copies would be infinitely dense
        values = np.full(self.graph.X.shape[0], np.nan)
        if distinct.k:
            nearest = distinct.found.distances[:, :DENSITY_NEIGHBORS]
            radii = true_distances(nearest, self.metric).mean(axis=1)
            values[self.graph.order] = (np.median(radii) / radii)[places]
        return values

    @cached_property
    def novelty(self) -> Novelty:
        """These rows, as what others are more or less like."""
        self.matrix_for("Novelty")
        return Novelty(self.graph)
