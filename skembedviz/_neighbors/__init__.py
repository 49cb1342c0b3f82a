"""Distances between rows, their nearest neighbors, and ranks."""

from .euclidean import EuclideanSpace, squared_norms
from .graph import (
    N_FITTED_NEIGHBORS,
    Distinct,
    FittedNeighbors,
    NeighborGraph,
    NeighborSearch,
    lacks_direction,
)
from .growing import grow_graph, is_worth_growing
from .index import (
    METHODS,
    NeighborIndex,
    Neighbors,
    has_approximate_search,
    wants_approximation,
)
from .metric import (
    EUCLIDEAN_METRICS,
    METRICS,
    Metric,
    TunedMetric,
    check_metric,
    check_metric_input,
    check_new_rows,
    check_rows,
    rank_alike,
)
from .neighborhoods import are_among, compare_neighborhoods, shared_neighbors
from .paired import paired_spaces
from .ranks import TIE, are_tied
from .spaces import Space, in_own_units, landmark_axes, make_space, true_distances

__all__ = [
    "EUCLIDEAN_METRICS",
    "METHODS",
    "METRICS",
    "N_FITTED_NEIGHBORS",
    "TIE",
    "Distinct",
    "EuclideanSpace",
    "FittedNeighbors",
    "Metric",
    "NeighborGraph",
    "NeighborIndex",
    "NeighborSearch",
    "Neighbors",
    "Space",
    "TunedMetric",
    "are_among",
    "are_tied",
    "check_metric",
    "check_metric_input",
    "check_new_rows",
    "check_rows",
    "compare_neighborhoods",
    "grow_graph",
    "has_approximate_search",
    "in_own_units",
    "is_worth_growing",
    "lacks_direction",
    "landmark_axes",
    "make_space",
    "paired_spaces",
    "rank_alike",
    "shared_neighbors",
    "squared_norms",
    "true_distances",
    "wants_approximation",
]
