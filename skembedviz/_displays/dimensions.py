"""One estimator at each of several dimensions."""

import dataclasses
from collections.abc import Iterator, Sequence

import numpy as np
from sklearn.base import BaseEstimator

from .._jl import JLCheckTransformer
from .._neighbors import Metric
from .._reducers import (
    Embedded,
    embed,
    flatten,
    is_nested,
    resizable_step,
    with_dimension,
)
from .._utils import ColumnLike, MatrixLike, check_count, dense


def check_dimension_list(n_components: Sequence[int]) -> list[int]:
    """Return the distinct dimensions, the largest first, for that may be refused."""
    if np.ndim(n_components) != 1 or len(n_components) == 0:
        raise ValueError(
            f"n_components must be a list of dimensions; got {n_components!r}."
        )
    for k in n_components:
        check_count(k, "Each of n_components")
    return sorted({int(k) for k in n_components}, reverse=True)


def check_resizable(estimator: BaseEstimator, reference: str) -> int:
    """Return the position of the step to resize, unless it changes the reference."""
    position = resizable_step(estimator)
    if reference == "last_step" and position < len(flatten(estimator)) - 1:
        raise ValueError(
            'reference="last_step" would change with the dimension, as the step '
            'with n_components is not the last. Pass reference="auto" or "input".'
        )
    return position


def embed_at_each(
    estimator: BaseEstimator,
    X: MatrixLike,
    y: ColumnLike | None,
    dimensions: list[int],
    reference: str,
    metric: Metric = "auto",
) -> Iterator[Embedded]:
    """Yield the embedding at each of these falling dimensions; a PCA is fitted once."""
    position, widest = check_resizable(estimator, reference), None
    for k in dimensions:
        if widest is not None and is_nested(estimator):
            yield dataclasses.replace(widest, embedding=dense(widest.embedding)[:, :k])
            continue
        candidate = with_dimension(estimator, k)
        for step, frozen in flatten(candidate):
            if isinstance(step, JLCheckTransformer) and not frozen:
                step.set_params(on_violation="ignore")  # failures are what is drawn
        widest = embed(
            candidate,
            X,
            y,
            reference=reference,
            metric=metric,
            reducer_position=position,
        )
        yield widest
