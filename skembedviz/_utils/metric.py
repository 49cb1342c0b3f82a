"""Naming a metric, and reading the one that an estimator uses."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

from .validation import check_choice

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
    *("mahalanobis", "matching", "seuclidean"),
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


def own_metric(estimator: Any) -> Metric:
    """Return the metric in which ``estimator`` compares its input rows."""
    params = (
        estimator.get_params(deep=False) if hasattr(estimator, "get_params") else {}
    )
    if params.get("dissimilarity") == "precomputed":
        return "precomputed"
    if params.get("affinity") == "precomputed_nearest_neighbors":
        return "precomputed"
    if "precomputed" in (params.get("affinity"), params.get("kernel")):
        return "precomputed similarities"
    name = params.get("metric", params.get("distance"))  # the second is PaCMAP's
    if not (isinstance(name, str) or callable(name)):  # a flag in older MDS
        return "euclidean"
    extra = dict(params.get("metric_params") or params.get("metric_kwds") or {})
    if name == "minkowski" and params.get("p", 2) != 2:
        extra.setdefault("p", params["p"])
    if name == "angular":
        return "cosine"
    return TunedMetric(name, extra) if extra else name
