"""Distances between rows, their nearest neighbors, and ranks."""

from .euclidean import EuclideanSpace
from .inputs import check_metric_input
from .metric import EUCLIDEAN_METRICS, Metric, TunedMetric, check_metric
from .neighborhoods import compare_neighborhoods
from .paired import paired_spaces
from .ranks import TIE
from .search import find_neighbors
from .spaces import Space, make_space

__all__ = [
    "EUCLIDEAN_METRICS",
    "TIE",
    "EuclideanSpace",
    "Metric",
    "Space",
    "TunedMetric",
    "check_metric",
    "check_metric_input",
    "compare_neighborhoods",
    "find_neighbors",
    "make_space",
    "paired_spaces",
]
