"""Setting up and calling the estimator that is being checked."""

from typing import Any

import narwhals.stable.v2 as nw
from sklearn import config_context
from sklearn.base import BaseEstimator, clone
from sklearn.random_projection import GaussianRandomProjection, SparseRandomProjection

from .._reducers import parameters, protected
from .._utils import MatrixLike, Seed, fixed_seed
from .projection import JLProjection


def is_oblivious(estimator: BaseEstimator) -> bool:
    """Tell whether ``estimator`` is fitted from the shape of the data alone."""
    kinds = (JLProjection, GaussianRandomProjection, SparseRandomProjection)
    return type(estimator) in kinds


def seeded_clone(estimator: BaseEstimator, random_state: Seed) -> BaseEstimator:
    """Return a clone (by default a ``JLProjection``) with its unset seeds filled."""
    estimator = JLProjection() if estimator is None else estimator
    if not (hasattr(estimator, "fit") and hasattr(estimator, "transform")):
        raise TypeError(
            f"estimator must have fit and transform; got {estimator!r}. To measure "
            "an embedding that is already computed, use metrics.distortion_report."
        )
    estimator = clone(estimator)
    seed = fixed_seed(random_state)
    unset = [
        name
        for name, value in parameters(estimator).items()
        if name.rpartition("__")[2] == "random_state" and value is None
    ]
    return estimator.set_params(**dict.fromkeys(unset, seed)) if unset else estimator


def input_for(estimator: BaseEstimator, X: MatrixLike, validated: Any) -> Any:
    """Return the form of ``X`` to hand on: a table keeps its column names."""
    by_name = nw.dependencies.is_into_dataframe(X) and not is_oblivious(estimator)
    return X if by_name else validated


def apply(estimator: BaseEstimator, X: MatrixLike) -> Any:
    """Transform ``X``, leaving the type of the output to the outer estimator."""
    with config_context(transform_output="default"):
        return estimator.transform(protected(estimator, X))
