"""Running data through the steps of an estimator, one at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, clone, is_classifier, is_regressor
from sklearn.compose import ColumnTransformer

from .._neighbors import FittedNeighbors
from .._utils import (
    ColumnLike,
    Matrix,
    check_container,
    check_matrix,
    is_constant,
    n_rows,
    probed_rows,
    suggest_table_encoder,
    time_without_compiling,
    track_compilation,
)
from .adapters import adapt, takes_anything
from .steps import flatten, is_search, protected, requires_target


def check_reducer(estimator: BaseEstimator, min_components: int) -> None:
    """Raise if it is plain, without a fit, that ``estimator`` yields no such map."""
    steps = flatten(estimator)
    step = steps[-1].estimator if steps else estimator
    if not (steps and adapt(step).is_usable()):
        raise TypeError(
            f"estimator must be an instance such as PCA(2); got {estimator!r:.60}. "
            "For coordinates that are already computed, use from_embedding."
        )
    if is_search(step):
        check_reducer(step.estimator, 1)
        return
    name = type(step).__name__
    transforms = hasattr(step, "transform") or hasattr(step, "fit_transform")
    predicts = hasattr(step, "predict") or hasattr(step, "fit_predict")
    if not transforms and (predicts or not hasattr(step, "n_components")):
        supervised = hasattr(step, "__sklearn_tags__") and (
            is_classifier(step) or is_regressor(step)
        )
        raise ValueError(
            f"{name} yields no embedding. Pass a reducer such as PCA or TSNE, or a "
            "Pipeline that ends in one"
            + (": pipeline[:-1] leaves out the predictor." if supervised else ".")
        )
    k = getattr(step, "n_components", None)
    if isinstance(k, int) and 0 < k < min_components:
        raise ValueError(
            f"{name} has n_components={k}, too few for this map. Pass "
            f"n_components={min_components}."
        )


@dataclass
class StepRun:
    """What one step received and returned."""

    step: BaseEstimator
    received: Any
    output: Any
    reduces: bool  # it turned a table of finite numbers into fewer columns
    seconds: float  # spent fitting
    is_stored: bool  # the output is ``embedding_``, so the input was taken on trust
    neighbors: FittedNeighbors | None  # among the received rows, if the fit told them


def needs_fit(estimator: BaseEstimator) -> bool:
    """Tell whether any step is not ready for use."""
    return not all(
        is_frozen or adapt(step).is_fitted() for step, is_frozen in flatten(estimator)
    )


def fresh_clone(estimator: BaseEstimator) -> BaseEstimator:
    """Return a clone that remembers nothing of an earlier fit."""
    fresh = clone(estimator)
    for old, new in zip(flatten(estimator), flatten(fresh), strict=False):
        stale = adapt(old.estimator).stale_parameters()
        if stale and not new.is_frozen:
            new.estimator.set_params(**dict.fromkeys(stale))
    return fresh


def as_numbers(X: Any) -> Matrix | None:
    """Return ``X`` as a matrix if it is a table of finite numbers, else None.

    Of a Dask array that stays on disk, some rows stand for all.
    """
    if len(getattr(X, "shape", (0, 0))) != 2:
        return None
    if isinstance(X, list | tuple) and X and isinstance(X[0], str):
        return None
    try:
        return check_matrix(probed_rows(X), "X")
    except (ValueError, TypeError):
        return None


def _stored_embedding(step: BaseEstimator, n_samples: int) -> Any:
    name = type(step).__name__
    if not hasattr(step, "embedding_"):
        raise ValueError(
            f"{name} has neither transform nor embedding_; pass a reducer."
        )
    if len(step.embedding_) != n_samples:
        raise ValueError(
            f"{name} was fitted on {len(step.embedding_):,} rows and cannot place new "
            f"ones, but X has {n_samples:,}. Pass the rows it was fitted on, pass an "
            "unfitted estimator, or use one with transform, such as FastTSNE."
        )
    return step.embedding_


def _fit_search(search: BaseEstimator, X: Any, y: ColumnLike | None) -> None:
    # A search may score against y, but must not hand it to UMAP.
    search.fit(X, y if requires_target(search) else None)
    if not hasattr(search, "best_estimator_"):
        raise ValueError(f"{type(search).__name__} needs refit=True.")


def run_steps(
    estimator: BaseEstimator, X: Any, y: ColumnLike | None, fit: bool
) -> Iterator[StepRun]:
    """Yield the run of each step; with ``fit``, those not frozen are fitted first.

    A search is fitted, and then stands for the steps of its best estimator.
    """
    pending = flatten(estimator)
    data = X
    seconds = 0.0
    if not takes_anything(pending[0].estimator):
        check_container(X, "X")
    while pending:
        step, is_frozen = pending.pop(0)
        fits = fit and not is_frozen
        numbers = as_numbers(data)
        if fits and numbers is not None and is_constant(numbers):
            raise ValueError(
                f"The data that reaches {type(step).__name__} is constant: all its "
                "rows are equal, so there is nothing to embed."
            )
        adapter = adapt(step)
        given = protected(step, data)
        is_stored = not (fits or adapter.can_transform())
        neighbors = None
        if fits:
            start = time_without_compiling()
            with track_compilation(), suggest_table_encoder(X):
                if is_search(step):
                    _fit_search(step, given, y)
                else:
                    output, neighbors = adapter.fit_with_neighbors(given, y)
            seconds += time_without_compiling() - start
            if is_search(step):
                pending = flatten(step) + pending
                continue
        elif is_stored:
            output = _stored_embedding(step, n_rows(data))
        else:
            output = step.transform(given)
        reduces = (
            numbers is not None
            and not isinstance(step, ColumnTransformer)
            and np.shape(output)[-1] < numbers.shape[1]
        )
        yield StepRun(step, data, output, reduces, seconds, is_stored, neighbors)
        data = output
        seconds = 0.0
