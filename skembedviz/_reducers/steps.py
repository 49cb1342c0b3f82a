"""An estimator as a list of steps: what their parameters say, and resizing them."""

import copy
import inspect
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.compose import ColumnTransformer
from sklearn.decomposition import PCA, TruncatedSVD
from sklearn.feature_selection import SelectorMixin
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from .column_kinds import ColumnKinds

PER_COMPONENT = (
    "components_",
    "explained_variance_",
    "explained_variance_ratio_",
    "singular_values_",
)


class Step(NamedTuple):
    """An estimator that holds no chain of others."""

    estimator: BaseEstimator
    is_frozen: bool  # it must be used as it is, and never fitted again


def flatten(estimator: BaseEstimator, is_frozen: bool = False) -> list[Step]:
    """Return the steps that data goes through, past Pipelines and other wrappers."""
    if isinstance(estimator, FrozenEstimator):
        return flatten(estimator.estimator, True)
    if isinstance(estimator, Pipeline):
        parts = [
            p for _, p in estimator.steps if p is not None and not isinstance(p, str)
        ]
        return [step for part in parts for step in flatten(part, is_frozen)]
    if hasattr(getattr(estimator, "best_estimator_", None), "fit"):
        return flatten(estimator.best_estimator_, True)
    return [Step(estimator, is_frozen)]


def is_search(step: BaseEstimator) -> bool:
    """Tell whether ``step`` is a parameter search, such as ``GridSearchCV``."""
    is_wrapper = hasattr(step, "refit") and hasattr(step, "estimator")
    return is_wrapper and hasattr(step, "cv")


def parameters(step: BaseEstimator) -> dict[str, Any]:
    """Return the parameters of ``step`` and of the estimators inside it."""
    return step.get_params(deep=True) if hasattr(step, "get_params") else {}


def _cannot_fit_without_y(estimator: BaseEstimator) -> bool:
    if (
        hasattr(estimator, "__sklearn_tags__")
        and get_tags(estimator).target_tags.required
    ):
        return True
    if not isinstance(estimator, BaseEstimator) or isinstance(
        estimator, FrozenEstimator
    ):
        return False
    # Feature selectors and PLS need it too, though their tags do not say so.
    arguments = inspect.signature(estimator.fit).parameters
    has_no_default = (
        "y" in arguments and arguments["y"].default is inspect.Parameter.empty
    )
    is_selector = isinstance(estimator, SelectorMixin)
    is_pls = type(estimator).__module__.startswith("sklearn.cross_decomposition")
    return (
        has_no_default or is_pls or (is_selector and hasattr(estimator, "score_func"))
    )


def requires_target(step: BaseEstimator) -> bool:
    """Tell whether ``step``, or an estimator inside it, cannot be fitted without y."""
    return any(
        _cannot_fit_without_y(part)
        for part in (step, *parameters(step).values())
        if hasattr(part, "fit") and not isinstance(part, type)
    )


def protected(step: BaseEstimator, X: Any) -> Any:
    """Return ``X``, or a copy of it if ``step`` is set to work in place."""
    in_place = any(
        name.rpartition("__")[2] in ("copy", "copy_X", "copy_x") and value is False
        for name, value in parameters(step).items()
    )
    return copy.deepcopy(X) if in_place else X


def resizable_step(estimator: BaseEstimator) -> int:
    """Return where, among the flattened steps, the last with ``n_components`` is."""
    steps = flatten(estimator)
    for position in reversed(range(len(steps))):
        step, is_frozen = steps[position]
        if "n_components" in parameters(step) and not is_frozen:
            return position
    raise ValueError(
        f"{type(estimator).__name__} has no n_components to set. Leave "
        'n_components="auto" to check it as it is.'
    )


def with_dimension(estimator: BaseEstimator, n_components: int) -> BaseEstimator:
    """Return a clone with this dimension at its ``resizable_step``."""
    fresh = clone(estimator)
    step = flatten(fresh)[resizable_step(fresh)].estimator
    step.set_params(n_components=int(n_components))
    return fresh


def reads_column(estimator: BaseEstimator, name: str) -> bool:
    """Tell whether the first step asks for this column by name, or was fitted on it."""
    steps = flatten(estimator)
    step = steps[0].estimator if steps else None
    parts = step.transformers if isinstance(step, ColumnTransformer) else ()
    named = [np.ravel(columns).tolist() for _, part, columns in parts if part != "drop"]
    return any(
        name in each for each in (*named, list(getattr(step, "feature_names_in_", ())))
    )


def needs_column(estimator: BaseEstimator, name: Any) -> bool:
    """Tell whether the steps need this column, or were told to keep it."""
    step = flatten(estimator)[0].estimator
    if isinstance(step, ColumnKinds):
        return name in ([step.keep] if isinstance(step.keep, str) else step.keep)
    parts = step.transformers if isinstance(step, ColumnTransformer) else ()
    by_position = any(
        isinstance(columns, slice) or np.asarray(columns).dtype.kind in "ib"
        for _, _, columns in parts
    )
    return (
        by_position or hasattr(step, "n_features_in_") or reads_column(estimator, name)
    )


def is_nested(estimator: BaseEstimator) -> bool:
    """Tell whether the last step is a PCA or a truncated SVD that may be resized.

    Their first k components are their fit at k, so one fit serves every dimension.
    """
    step, is_frozen = flatten(estimator)[-1]
    return type(step) in (PCA, TruncatedSVD) and not is_frozen


def truncated(estimator: BaseEstimator, n_components: int) -> BaseEstimator:
    """Return a copy of a fitted, nested estimator with only its first components."""
    estimator = copy.deepcopy(estimator)
    step = flatten(estimator)[-1].estimator
    if isinstance(step, PCA):
        # Its noise is the mean variance of the axes that it leaves out.
        n_axes = min(step.n_features_in_, step.n_samples_)
        left_out = step.explained_variance_[n_components:].sum()
        left_out += step.noise_variance_ * (n_axes - step.n_components_)
        step.noise_variance_ = left_out / max(n_axes - n_components, 1)
        step.n_components_ = n_components
    for name in PER_COMPONENT:
        setattr(step, name, getattr(step, name)[:n_components].copy())
    step.set_params(n_components=n_components)
    return estimator
