"""Where the descent starts."""

import math

import numpy as np
from sklearn import config_context
from sklearn.decomposition import PCA, TruncatedSVD
from sklearn.preprocessing import normalize

from .._utils import Array, Constants, Matrix, dense, is_sparse

SPREAD = 1e-4
MAX_WIDTH = 200.0  # from its mean, up to which the user's start is taken as it is


@config_context(transform_output="default")
def principal_components(
    X: Matrix, n_components: int, unit_rows: bool, seed: int
) -> Array:
    """Return up to ``n_components`` leading components of ``X``, at any scale."""
    X = (X if unit_rows else Constants.of(X).subtracted_from(X)).astype(np.float64)
    values = X.data if is_sparse(X) else X
    np.nan_to_num(values, copy=False)  # which metric="nan_euclidean" allows
    np.ldexp(values, -np.frexp(max(values.max(), -values.min()))[1], out=values)
    X = normalize(X, copy=False) if unit_rows else X
    if is_sparse(X):
        X = X[:, np.unique(X.indices)]
        if X.shape[1] > 10:
            X = TruncatedSVD(min(10, X.shape[0]), random_state=seed).fit_transform(X)
    X = dense(X)
    X -= X.mean(axis=0)
    with np.errstate(invalid="ignore"):  # its share of a variance of zero
        return PCA(min(n_components, *X.shape), random_state=seed).fit_transform(X)


def starting_map(
    given: Array | None,
    n: int,
    n_components: int,
    rng: np.random.Generator,
    rescale: bool,
) -> Array:
    """Return a float32 map from coordinates, or a random one if they are None.

    It has two columns at least; the second of a line is zero.
    """
    start = SPREAD * rng.normal(size=(n, n_components))
    if given is not None:
        given = given - given.mean(axis=0)
        # Rows that start farther apart than on any finished map would never meet.
        largest = np.abs(given).max()
        if largest > max(MAX_WIDTH, math.sqrt(n)) or (rescale and largest > 0):
            given /= largest
            given *= SPREAD / given.std(axis=0).max()
        # The noise that is left parts rows that would otherwise move as one.
        start /= 100
        start[:, : given.shape[1]] += given
    return np.pad(start, ((0, 0), (0, max(2 - n_components, 0)))).astype(np.float32)
