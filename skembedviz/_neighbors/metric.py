"""The metrics that can be named, and one that comes with parameters."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

from .._utils import check_choice

BOOLEAN_METRICS = (
    "dice",
    "jaccard",
    "rogerstanimoto",
    "russellrao",
    "sokalsneath",
    "yule",
)
EUCLIDEAN_METRICS = ("euclidean", "l2", "minkowski", "sqeuclidean")
METRICS = (
    *EUCLIDEAN_METRICS,
    *("cosine", "manhattan", "cityblock", "l1", "precomputed", "nan_euclidean"),
    *("braycurtis", "canberra", "chebyshev", "correlation", "hamming", "haversine"),
    *("mahalanobis", "matching", "seuclidean", "hellinger"),
    *BOOLEAN_METRICS,
)


class TunedMetric(NamedTuple):
    """A metric with the keyword arguments that an estimator gives it."""

    name: str | Callable
    params: dict[str, Any]


Metric: TypeAlias = str | Callable | TunedMetric


def check_metric(metric: Metric) -> None:
    """Raise unless scikit-learn can compute distances in ``metric``."""
    name = metric.name if isinstance(metric, TunedMetric) else metric
    if not callable(name):
        check_choice(name, "metric", METRICS)


def rank_alike(first: Metric, second: Metric) -> bool:
    """Tell whether two metrics are one, or put all rows in the same order."""
    families = EUCLIDEAN_METRICS, ("manhattan", "cityblock", "l1")
    names = {str(first), str(second)}
    return len(names) == 1 or any(names <= set(family) for family in families)
