"""Estimators that are changed neither by a failed fit nor by being looked at."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

from sklearn.base import BaseEstimator


@contextmanager
def unchanged_on_error(estimator: BaseEstimator) -> Iterator[None]:
    """Put back the attributes of ``estimator`` if the block fails or is interrupted."""
    before = dict(vars(estimator))
    try:
        yield
    except BaseException:
        estimator.__dict__ = before
        raise


def listed_attributes(estimator: BaseEstimator, unlisted: Collection[str]) -> list[str]:
    """Return the names for ``dir``, less those that are computed when they are read.

    scikit-learn's ``dir`` and its view in a notebook read every name that is listed.
    """
    names = object.__dir__(estimator)
    return [name for name in names if name not in unlisted and hasattr(estimator, name)]
