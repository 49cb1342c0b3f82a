"""Distances between rows, their nearest neighbors, and ranks."""

from .euclidean import EuclideanSpace, squared_norms
from .index import (
    METHODS,
    NeighborIndex,
    Neighbors,
    has_approximate_search,
    without_copies,
)
from .inputs import check_metric_input, check_rows
from .metric import EUCLIDEAN_METRICS, METRICS, Metric, TunedMetric, check_metric
from .neighborhoods import are_among, compare_neighborhoods
from .nested import shared_neighbors
from .paired import paired_spaces
from .spaces import Space, make_space, true_distances
from .ties import TIE, are_tied

__all__ = [
    "EUCLIDEAN_METRICS",
    "METHODS",
    "METRICS",
    "TIE",
    "EuclideanSpace",
    "Metric",
    "NeighborIndex",
    "Neighbors",
    "Space",
    "TunedMetric",
    "are_among",
    "are_tied",
    "check_metric",
    "check_metric_input",
    "check_rows",
    "compare_neighborhoods",
    "has_approximate_search",
    "make_space",
    "paired_spaces",
    "shared_neighbors",
    "squared_norms",
    "true_distances",
    "without_copies",
]
