"""One estimator as a chain of steps, and what their parameters and tags say."""

import copy
from typing import Any, NamedTuple

from sklearn.base import BaseEstimator, clone
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags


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
    if hasattr(estimator, "best_estimator_"):
        return flatten(estimator.best_estimator_, True)
    return [Step(estimator, is_frozen)]


def is_search(step: BaseEstimator) -> bool:
    """Tell whether ``step`` is a parameter search, such as ``GridSearchCV``."""
    return hasattr(step, "refit") and hasattr(step, "estimator")


def parameters(step: BaseEstimator) -> dict[str, Any]:
    """Return the parameters of ``step`` and of the estimators inside it."""
    return step.get_params(deep=True) if hasattr(step, "get_params") else {}


def requires_target(step: BaseEstimator) -> bool:
    """Tell whether ``step``, or an estimator inside it, cannot be fitted without y."""
    return any(
        get_tags(part).target_tags.required
        for part in (step, *parameters(step).values())
        if hasattr(part, "__sklearn_tags__") and not isinstance(part, type)
    )


def protected(step: BaseEstimator, X: Any) -> Any:
    """Return ``X``, or a copy of it if ``step`` is set to work in place."""
    in_place = any(
        name.rpartition("__")[2] in ("copy", "copy_X", "copy_x") and value is False
        for name, value in parameters(step).items()
    )
    return copy.deepcopy(X) if in_place else X


def with_dimension(estimator: BaseEstimator, n_components: int) -> BaseEstimator:
    """Return a clone with this dimension; in a Pipeline, at the last step with one."""
    names = ["n_components"]
    if isinstance(estimator, Pipeline):
        names = [f"{step}__n_components" for step, _ in reversed(estimator.steps)]
    for name in names:
        if name in parameters(estimator):
            return clone(estimator).set_params(**{name: int(n_components)})
    raise ValueError(
        f"{type(estimator).__name__} has no n_components to set. Leave "
        'n_components="auto" to check it as it is.'
    )
