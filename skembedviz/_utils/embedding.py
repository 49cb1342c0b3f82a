"""Getting an embedding, and what to score it against, out of any estimator."""

import time
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import is_classifier, is_regressor
from sklearn.compose import ColumnTransformer

from .metric import Metric, own_metric
from .rows import is_constant, n_rows
from .steps import (
    can_transform,
    fit_step,
    flatten,
    fresh_clone,
    is_fitted,
    is_search,
    protected,
    requires_target,
)
from .validation import Matrix, check_choice, check_matrix

REFERENCES = ("auto", "input", "last_step")
NEAR_CHANCE = 0.6


@dataclass
class Embedded:
    """The output of an estimator, with what is known of how it came about."""

    embedding: Any
    estimator: Any  # fitted: the one given, or its clone
    last_step: Any
    name: str  # of the last step that reduced, else of the last
    reference: Any
    reference_name: str | None  # None when the reference is X itself
    metric: Metric
    fit_time: float | None
    is_stored: bool  # read from ``embedding_``, so X was taken on trust

    def warn_if_other_rows(self, trustworthiness: float) -> None:
        """Warn if a stored embedding scores as one of other rows would."""
        if self.is_stored and trustworthiness < NEAR_CHANCE:
            warnings.warn(
                f"Trustworthiness is {trustworthiness:.2f}, close to chance. "
                f"{type(self.last_step).__name__} cannot place new rows, so its "
                "embedding_ was used: is X the rows it was fitted on, in that order?",
                stacklevel=3,
            )


def as_numbers(X: Any) -> Matrix | None:
    """Return ``X`` as a matrix if it is a table of finite numbers, else None."""
    if len(getattr(X, "shape", (0, 0))) != 2:
        return None
    if isinstance(X, list | tuple) and X and isinstance(X[0], str):
        return None
    try:
        return check_matrix(X, "X")
    except (ValueError, TypeError):
        return None


def check_reducer(estimator: Any, min_components: int) -> None:
    """Raise if it is plain, without a fit, that ``estimator`` yields no such map."""
    steps = flatten(estimator)
    step = steps[-1][0] if steps else estimator
    is_usable = hasattr(step, "fit") or (
        isinstance(step, np.ndarray) and hasattr(step, "transform")
    )
    if isinstance(step, type) or not is_usable or not steps:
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


def _stored_embedding(step: Any, n_samples: int) -> Any:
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


def embed(
    estimator: Any,
    X: Any,
    y: Any = None,
    *,
    reference: str = "auto",
    metric: Metric = "auto",
    min_components: int = 1,
) -> Embedded:
    """Run ``X`` through ``estimator``, or through a clone of it if it is unfitted."""
    check_choice(reference, "reference", REFERENCES)
    check_reducer(estimator, min_components)
    pending = flatten(estimator)
    fitting = not all(frozen or is_fitted(step) for step, frozen in pending)
    if fitting:
        estimator = fresh_clone(estimator)
        pending = flatten(estimator)

    data, seconds, is_stored, reducer = X, 0.0, False, None
    chosen, settled = (pending[0][0], X), False  # a step, and what it received
    while pending:
        step, frozen = pending.pop(0)
        fits = fitting and not frozen
        numbers = as_numbers(data)
        if fits and numbers is not None and is_constant(numbers):
            raise ValueError(
                f"The data that reaches {type(step).__name__} is constant: all its "
                "rows are equal, so there is nothing to embed."
            )
        given = protected(step, data)
        start = time.perf_counter()
        if fits and is_search(step):
            # A search may score against y, but must not hand it to UMAP.
            step.fit(given, y if requires_target(step) else None)
            seconds += time.perf_counter() - start
            if not hasattr(step, "best_estimator_"):
                raise ValueError(f"{type(step).__name__} needs refit=True.")
            pending = flatten(step) + pending
            continue
        if fits:
            output = fit_step(step, given, y)
            seconds += time.perf_counter() - start
        elif can_transform(step):
            output = step.transform(given)
        else:
            output, is_stored = _stored_embedding(step, n_rows(data)), True
        reduces = (
            numbers is not None
            and not isinstance(step, ColumnTransformer)
            and np.shape(output)[-1] < numbers.shape[1]
        )
        reducer = step if reduces else reducer
        if not settled:
            chosen = (step, data)
            settled = reference == "input" or (reference == "auto" and reduces)
        data = output

    receiver, received = chosen
    return Embedded(
        embedding=np.asarray(data) if isinstance(data, np.ndarray) else data,
        estimator=estimator,
        last_step=step,
        name=type(step if reducer is None else reducer).__name__,
        reference=received,
        reference_name=None if received is X else f"{type(receiver).__name__}'s input",
        metric=own_metric(receiver) if metric == "auto" else metric,
        fit_time=seconds if fitting else None,
        is_stored=is_stored,
    )
