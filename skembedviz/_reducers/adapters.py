"""How a step is fitted and used: scikit-learn's way, and where other libraries differ.

No library is imported here. A step is matched by the package its class comes from.
"""

from collections.abc import Mapping
from numbers import Number
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import FeatureUnion
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.validation import check_is_fitted

from .._neighbors import FittedNeighbors, Metric, TunedMetric
from .._utils import ColumnLike
from .steps import flatten, is_search, parameters, requires_target


class Adapter:
    """A step that follows scikit-learn's conventions."""

    def __init__(self, step: BaseEstimator) -> None:
        self.step = step

    def is_usable(self) -> bool:
        """Tell whether the step is an estimator at all."""
        return hasattr(self.step, "fit") and not isinstance(self.step, type)

    def is_fitted(self) -> bool:
        """Tell whether the step is ready for use."""
        if not hasattr(self.step, "__sklearn_tags__"):
            return any(name.endswith("_") for name in vars(self.step))
        try:
            check_is_fitted(self.step)
        except NotFittedError:
            return False
        return True

    def fit_transform(self, X: Any, y: ColumnLike | None) -> Any:
        """Fit the step, with ``y`` only if it needs it; return its output for ``X``."""
        step = self.step
        arguments = (X, y) if requires_target(step) else (X,)
        if hasattr(step, "fit_transform"):
            output = step.fit_transform(*arguments)
            return output[0] if isinstance(output, tuple) else output  # PLS maps y too
        step.fit(*arguments)
        return step.transform(X) if hasattr(step, "transform") else step.embedding_

    def fit_with_neighbors(
        self, X: Any, y: ColumnLike | None
    ) -> tuple[Any, FittedNeighbors | None]:
        """Return ``fit_transform``, and the neighbors that it found, if it tells."""
        return self.fit_transform(X, y), None

    def can_transform(self) -> bool:
        """Tell whether the fitted step can place rows by itself."""
        return hasattr(self.step, "transform")

    def is_supervised(self) -> bool:
        """Tell whether the fitted step was given labels, and used them."""
        return requires_target(self.step)

    def used_parameters(self) -> dict[str, Any]:
        """Return the parameters of the fitted step, as its fit resolved them."""
        step = self.step
        params = step.get_params(deep=False) if hasattr(step, "get_params") else {}
        # By scikit-learn's convention, ``perplexity_`` is the perplexity that was used.
        used = {name: getattr(step, f"{name}_", None) for name in params}
        return params | {k: v for k, v in used.items() if isinstance(v, Number)}

    def output_metric(self) -> Metric:
        """Return the metric in which the output of the step is meant to be compared."""
        params = parameters(self.step)
        # A projection that was checked by its recall is for a search by that metric.
        return params["metric"] if params.get("min_recall") else "euclidean"

    def stale_parameters(self) -> tuple[str, ...]:
        """Name the parameters that a fit overwrote, which a clone must not keep."""
        return ()

    def metric(self) -> Metric:
        """Return the metric in which the step compares its input rows."""
        params = parameters(self.step)
        if params.get("dissimilarity") == "precomputed":
            return "precomputed"
        if params.get("affinity") == "precomputed_nearest_neighbors":
            return "precomputed"
        if "precomputed" in (params.get("affinity"), params.get("kernel")):
            return "precomputed similarities"
        name = params.get("metric")
        if not (isinstance(name, str) or callable(name)):  # a flag in older MDS
            return "euclidean"
        extra = dict(params.get("metric_params") or {})
        if name == "minkowski" and params.get("p", 2) != 2:
            extra.setdefault("p", params["p"])
        return TunedMetric(name, extra) if extra else name


class FastTSNEAdapter(Adapter):
    """Our own t-SNE hands over its neighbors, which spares a map a second search."""

    def fit_with_neighbors(
        self, X: Any, y: ColumnLike | None
    ) -> tuple[Any, FittedNeighbors | None]:
        return self.step._fit_with_neighbors(X)

    def used_parameters(self) -> dict[str, Any]:
        metric = self.step._fitted_metric
        name, extra = metric if isinstance(metric, TunedMetric) else (metric, None)
        return super().used_parameters() | {"metric": name, "metric_params": extra}


class OpenTSNEAdapter(Adapter):
    """openTSNE's ``fit`` returns the map, as an array that has ``transform``."""

    def is_usable(self) -> bool:
        return isinstance(self.step, np.ndarray) or super().is_usable()

    def is_fitted(self) -> bool:
        return isinstance(self.step, np.ndarray) or super().is_fitted()

    def fit_transform(self, X: Any, y: ColumnLike | None) -> Any:
        if hasattr(self.step, "fit_transform"):
            return self.step.fit_transform(X)
        return self.step.fit(X)

    def used_parameters(self) -> dict[str, Any]:
        embedding = getattr(self.step, "embedding_", self.step)
        affinities = getattr(embedding, "affinities", None)
        used = np.ravel(getattr(affinities, "effective_perplexities_", ()))
        lowered = {"perplexity": float(used[0])} if len(used) == 1 else {}
        return super().used_parameters() | lowered


class PaCMAPAdapter(Adapter):
    """PaCMAP stores its fitted pairs as parameters, and may keep no search tree."""

    def can_transform(self) -> bool:
        return bool(self.step.save_tree)

    def stale_parameters(self) -> tuple[str, ...]:
        is_fitted = hasattr(self.step, "embedding_")
        return ("pair_neighbors", "pair_MN", "pair_FP") if is_fitted else ()

    def metric(self) -> Metric:
        return "cosine" if self.step.distance == "angular" else self.step.distance


class UMAPAdapter(Adapter):
    """UMAP has its own names for some metrics, and for their parameters."""

    METRICS: Mapping[str, str] = {
        "taxicab": "manhattan",
        "linf": "chebyshev",
        "linfty": "chebyshev",
        "linfinity": "chebyshev",
        "standardised_euclidean": "seuclidean",
    }
    PARAMETERS: Mapping[str, str] = {"vinv": "VI", "sigma": "V"}

    def is_supervised(self) -> bool:
        return bool(getattr(self.step, "_supervised", False))  # its only record of y

    def used_parameters(self) -> dict[str, Any]:
        # It lowers its neighbors to the rows that there are.
        used = getattr(self.step, "_n_neighbors", self.step.n_neighbors)
        return super().used_parameters() | {"n_neighbors": used}

    def metric(self) -> Metric:
        name, given = self.step.metric, self.step.metric_kwds or {}
        if callable(name):
            return TunedMetric(name, dict(given)) if given else name
        name = self.METRICS.get(name, name)
        extra = {self.PARAMETERS.get(key, key): value for key, value in given.items()}
        return TunedMetric(name, extra) if extra else name


ADAPTERS = {"openTSNE": OpenTSNEAdapter, "pacmap": PaCMAPAdapter, "umap": UMAPAdapter}


def adapt(step: BaseEstimator) -> Adapter:
    """Return ``step`` behind the adapter of its library."""
    # Not a subclass of FastTSNE, whose own fit or fit_transform would be passed over.
    if "_fit_with_neighbors" in vars(type(step)):
        return FastTSNEAdapter(step)
    for cls in type(step).__mro__:
        package = cls.__module__.partition(".")[0]
        if package in ADAPTERS:
            return ADAPTERS[package](step)
    return Adapter(step)


def takes_anything(step: BaseEstimator) -> bool:
    """Tell whether ``step`` runs the user's own code, which may read any object."""
    if is_search(step):
        return takes_anything(flatten(step.estimator)[0].estimator)
    package = type(step).__module__.partition(".")[0]
    is_known = package in ("sklearn", "skembedviz", *ADAPTERS)
    return isinstance(step, FunctionTransformer | FeatureUnion) or not is_known
