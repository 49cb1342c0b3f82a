"""Linear maps: where the descent starts, and what ``global_weight`` pulls it toward."""

import math
from functools import partial
from typing import NamedTuple, Self

import numpy as np
import scipy.sparse as sp
from sklearn import config_context
from sklearn.decomposition import PCA, TruncatedSVD
from sklearn.preprocessing import normalize

from .._neighbors import NeighborIndex, landmark_axes
from .._utils import (
    Array,
    ConstantColumns,
    Matrix,
    dense,
    is_sparse,
    magnitude,
    row_blocks,
    sample_rows,
    times_power_of_two,
)

SPREAD = 1e-4  # the standard deviation of a starting map, as in scikit-learn
FITTED_ROWS = 10_000
MAX_WIDTH = 200.0  # from its mean, up to which the user's start is taken as it is

N_LANDMARKS = 256
SPARE_AXES = 3  # among which a warm start finds its own again, if they have swapped
LINEAR_SPREAD = 10.0  # from its middle, of a map that is all linear
STIFFNESS = 0.01  # at a weight of 0.5, which keeps nearly all neighbors


def _scaled(
    X: Matrix, constants: ConstantColumns, exponent: int, unit_rows: bool
) -> Matrix:
    X = times_power_of_two(constants.subtracted_from(X), -exponent)
    return normalize(X, copy=False) if unit_rows else X


@config_context(transform_output="default")
def principal_components(
    X: Matrix, n_components: int, unit_rows: bool, seed: int
) -> Array:
    """Return up to ``n_components`` leading components of ``X``, at any scale.

    The axes of many dense rows come from a sample, so that they are never all copied.
    """
    constants = ConstantColumns.none() if unit_rows else ConstantColumns.of(X)
    if np.isnan(X.min()):  # which metric="nan_euclidean" allows
        X = np.nan_to_num(dense(X))
    scale = partial(
        _scaled,
        constants=constants,
        exponent=magnitude(X, constants),
        unit_rows=unit_rows,
    )
    if is_sparse(X):
        scaled = sp.csr_array(scale(X))
        X = scaled[:, np.unique(scaled.indices)]
        if X.shape[1] > 10:
            X = TruncatedSVD(min(10, X.shape[0]), random_state=seed).fit_transform(X)
        return principal_components(dense(X), n_components, False, seed)
    sample = scale(X[sample_rows(len(X), FITTED_ROWS, np.random.default_rng(seed))])
    mean = sample.mean(axis=0)
    sample -= mean
    with np.errstate(invalid="ignore"):  # its share of a variance of zero
        pca = PCA(min(n_components, *sample.shape), random_state=seed).fit(sample)
    return np.vstack(
        [(scale(rows) - mean) @ pca.components_.T for rows in row_blocks(X)]
    )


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


def linear_map(
    index: NeighborIndex, n_components: int, rng: np.random.Generator
) -> Array:
    """Return the rows of an index by landmark MDS, in the shape of a starting map."""
    space = index.space
    landmarks = sample_rows(len(space), N_LANDMARKS, rng)
    # Between rows of 0 and 1, Hamming's distance grows as the squared Euclidean one.
    is_squared = space.is_squared or index.metric == "hamming"
    axes = landmark_axes(space, is_squared, landmarks, n_components)[:, ::-1]
    axes = np.pad(axes, ((0, 0), (0, max(n_components, 2) - axes.shape[1])))
    return axes - axes.mean(axis=0)


class Anchor(NamedTuple):
    """A centered map of length one, and how hard rows are pulled to their places.

    The pull keeps the large distances of the input. See Kury, Kobak and Damrich,
    "DREAMS: preserving both local and global structure in dimensionality reduction"
    (2025).
    """

    places: Array
    stiffness: float

    @classmethod
    def of(cls, places: Array, weight: float, start: Array) -> Self:
        """Return the anchor of this weight, turned to lie as the ``start`` does."""
        # Orthogonal Procrustes. An axis that the start does not use stays at zero.
        left, _, right = np.linalg.svd(places.T @ start, full_matrices=False)
        places = places @ left @ right * start.any(axis=0)
        places /= np.linalg.norm(places) or 1
        stiffness = STIFFNESS * (weight / (1 - weight + 1e-6)) ** 2 / len(places)
        return cls(places.astype(np.float32), stiffness)
