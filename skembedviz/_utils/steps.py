"""One estimator as a chain of steps, and how each kind of step is run."""

import copy
import inspect
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags
from sklearn.utils.validation import check_is_fitted

# A fitted PaCMAP holds these as parameters, so its clone would reuse them.
STALE_PARAMETERS = ("pair_neighbors", "pair_MN", "pair_FP")


def flatten(estimator: Any, frozen: bool = False) -> list[tuple[Any, bool]]:
    """Return the steps inside ``estimator``, each with whether it must stay as is."""
    if isinstance(estimator, FrozenEstimator):
        return flatten(estimator.estimator, True)
    if isinstance(estimator, Pipeline):
        steps = [
            s for _, s in estimator.steps if s is not None and not isinstance(s, str)
        ]
        return [inner for step in steps for inner in flatten(step, frozen)]
    if hasattr(estimator, "best_estimator_"):
        return flatten(estimator.best_estimator_, True)
    return [(estimator, frozen)]


def is_search(step: Any) -> bool:
    """Tell whether ``step`` is a parameter search, such as ``GridSearchCV``."""
    return hasattr(step, "refit") and hasattr(step, "estimator")


def parameters(step: Any) -> dict[str, Any]:
    """Return the parameters of ``step`` and of the estimators inside it."""
    return step.get_params(deep=True) if hasattr(step, "get_params") else {}


def is_fitted(step: Any) -> bool:
    """Tell whether one step is ready for use."""
    if isinstance(step, np.ndarray):  # what openTSNE's fit returns
        return True
    if not hasattr(step, "__sklearn_tags__"):
        return any(name.endswith("_") for name in vars(step))
    try:
        check_is_fitted(step)
    except NotFittedError:
        return False
    return True


def fresh_clone(estimator: Any) -> Any:
    """Return a clone that remembers nothing of an earlier fit."""
    fresh = clone(estimator)
    for (old, _), (new, frozen) in zip(
        flatten(estimator), flatten(fresh), strict=False
    ):
        if not frozen and hasattr(old, "embedding_"):
            stale = [name for name in STALE_PARAMETERS if name in parameters(new)]
            new.set_params(**dict.fromkeys(stale))
    return fresh


def requires_target(step: Any) -> bool:
    """Tell whether ``step``, or an estimator inside it, cannot be fitted without y."""
    return any(
        get_tags(part).target_tags.required
        for part in (step, *parameters(step).values())
        if hasattr(part, "__sklearn_tags__") and not isinstance(part, type)
    )


def can_transform(step: Any) -> bool:
    """Tell whether a fitted ``step`` can place rows by itself."""
    if not hasattr(step, "transform"):
        return False
    needs_basis = "basis" in inspect.signature(step.transform).parameters  # PaCMAP
    return not needs_basis or getattr(step, "save_tree", False)


def protected(step: Any, X: Any) -> Any:
    """Return ``X``, or a copy of it if ``step`` is set to work in place."""
    in_place = any(
        name.rpartition("__")[2] in ("copy", "copy_X", "copy_x") and value is False
        for name, value in parameters(step).items()
    )
    return copy.deepcopy(X) if in_place else X


def fit_step(step: Any, X: Any, y: Any) -> Any:
    """Fit one step and return its output for ``X``."""
    arguments = (X, y) if requires_target(step) else (X,)
    if hasattr(step, "fit_transform"):
        return step.fit_transform(*arguments)
    fitted = step.fit(*arguments)
    if isinstance(fitted, np.ndarray):  # openTSNE
        return fitted
    return step.transform(X) if hasattr(step, "transform") else step.embedding_
