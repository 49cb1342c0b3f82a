"""Where the descent starts."""

from typing import Any

import numpy as np
import scipy.sparse as sp
from sklearn import config_context
from sklearn.decomposition import PCA, TruncatedSVD
from sklearn.preprocessing import normalize

from .._utils import Array, Matrix, dense

SPREAD = 1e-4
MAX_WIDTH = 1000.0  # of a start that the user gives


@config_context(transform_output="default")
def principal_components(
    X: Matrix, n_components: int, unit_rows: bool, seed: int
) -> Array:
    """Return up to ``n_components`` leading components of ``X``, at any scale."""
    X = X.astype(np.float64)
    values = X.data if sp.issparse(X) else X
    np.nan_to_num(values, copy=False)  # which metric="nan_euclidean" allows
    np.ldexp(values, -np.frexp(max(values.max(), -values.min()))[1], out=values)
    X = normalize(X, copy=False) if unit_rows else X
    if sp.issparse(X):
        X = X[:, np.unique(X.indices)]
        if X.shape[1] > 10:
            X = TruncatedSVD(min(10, X.shape[0]), random_state=seed).fit_transform(X)
    X = dense(X)
    X -= X.mean(axis=0)
    with np.errstate(invalid="ignore"):  # its share of a variance of zero
        return PCA(min(n_components, *X.shape), random_state=seed).fit_transform(X)


def starting_map(
    given: Any, n: int, n_components: int, rng: np.random.Generator, rescale: bool
) -> Array:
    """Return a complex map from coordinates, or a random one if they are None."""
    start = SPREAD * rng.normal(size=(n, n_components))
    if given is not None:
        given = given - given.mean(axis=0)
        if rescale and given[:, 0].std() > 0:
            given *= SPREAD / given[:, 0].std()
        elif np.abs(given).max() > MAX_WIDTH:
            raise ValueError(
                f"init must lie within {MAX_WIDTH:g} of its mean; scale it down."
            )
        # The noise that is left parts rows that would otherwise move as one.
        start /= 100
        start[:, : given.shape[1]] += given
    return (start @ np.array([1, 1j])[:n_components]).astype(np.complex64)
