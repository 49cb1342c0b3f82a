"""Distances between rows, their nearest neighbors, and ranks."""

from .euclidean import EuclideanSpace
from .index import METHODS, NeighborIndex, Neighbors, has_approximate_search
from .inputs import check_metric_input, check_rows
from .metric import EUCLIDEAN_METRICS, Metric, TunedMetric, check_metric
from .neighborhoods import compare_neighborhoods
from .paired import paired_spaces
from .spaces import Space, make_space
from .ties import TIE, are_tied

__all__ = [
    "EUCLIDEAN_METRICS",
    "METHODS",
    "TIE",
    "EuclideanSpace",
    "Metric",
    "NeighborIndex",
    "Neighbors",
    "Space",
    "TunedMetric",
    "are_tied",
    "check_metric",
    "check_metric_input",
    "check_rows",
    "compare_neighborhoods",
    "has_approximate_search",
    "make_space",
    "paired_spaces",
]
