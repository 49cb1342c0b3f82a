"""Taking in arrays that may be larger than memory."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import validate_data

from .._utils import MatrixLike, check_container, check_lazy_shape, is_lazy


def validate_rows(
    estimator: BaseEstimator, X: MatrixLike, *, reset: bool, read: bool = True
) -> Any:
    """Validate ``X`` for ``estimator``, without converting its dtype.

    A Dask array stays lazy, and a memmap is not read unless ``read`` is true. Their
    values are checked where they are used.
    """
    check_container(X, "X")
    if is_lazy(X):
        check_lazy_shape(X)
        return validate_data(estimator, X, reset=reset, skip_check_array=True)
    with np.errstate(over="ignore", invalid="ignore"):
        return validate_data(
            estimator,
            X,
            reset=reset,
            accept_sparse="csr",
            ensure_all_finite=read or not isinstance(X, np.memmap),
        )
