"""A sparse projection whose entries are hashed on demand instead of stored.

This is the block construction of Kane and Nelson, "Sparser Johnson-Lindenstrauss
transforms" (2014): the components are cut into blocks, and each feature lands once
in each block, with a random sign. Pickled estimators hold only the seed, so what
these functions return for a seed must never change.
"""

import math

import numpy as np
import scipy.sparse as sp

from .._utils import Array, Matrix, is_sparse, slices

CHUNK = 2**16  # entries hashed at a time, so that they stay in cache


def hash_integers(values: Array, seed: int) -> Array:
    """Return 64 random bits for each integer: SplitMix64's output at that step."""
    bits = values.astype(np.uint64)
    bits *= np.uint64(0x9E3779B97F4A7C15)
    bits += np.uint64(seed)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        bits ^= bits >> np.uint64(shift)
        bits *= np.uint64(factor)
    bits ^= bits >> np.uint64(31)
    return bits


def entries_per_feature(n_components: int, n_features: int) -> int:
    """Return in how many components each feature lands.

    The ratio of two one-hot rows is off by their signed collisions over this
    number. From about ``0.85 * sqrt(n_components)`` on, the tail of that sum is
    below a Gaussian matrix's at the eps that the lemma gives for the dimension.
    """
    return 1 if n_components == n_features else math.ceil(math.sqrt(n_components))


def _entries(features: Array, shape: tuple[int, int], seed: int) -> tuple[Array, Array]:
    """Return the components in which each feature lands, and its weight in each."""
    n_components, n_features = shape
    s = entries_per_feature(n_components, n_features)
    bits = hash_integers(features[:, None].astype(np.int64) * s + np.arange(s), seed)
    weights = np.copysign(1 / math.sqrt(s), bits.view(np.float64))
    if n_components == n_features:  # room for all: nothing need collide
        return features[:, None], weights
    bounds = np.arange(s + 1, dtype=np.int64) * n_components // s
    # The sign took the top bit. The lower 32, as a fraction, choose within each block.
    components = (bits & np.uint64(2**32 - 1)).view(np.int64)
    components *= np.diff(bounds)
    components >>= 32
    components += bounds[:-1]
    return components, weights


def feature_rows(features: Array, shape: tuple[int, int], seed: int) -> Matrix:
    """Return the transposed projection matrix for these features."""
    components, weights = _entries(features, shape, seed)
    starts = np.arange(len(features) + 1, dtype=np.int64) * weights.shape[1]
    return sp.csr_array(
        (weights.ravel(), components.ravel(), starts), shape=(len(features), shape[0])
    )


def project(X: Matrix, shape: tuple[int, int], seed: int, dtype: type) -> Array:
    """Return ``X`` times the transposed matrix of this ``shape`` and ``seed``."""
    n_components, n_features = shape
    n, s = X.shape[0], entries_per_feature(n_components, n_features)
    out: Array = np.zeros((n, n_components), dtype=dtype)
    if not is_sparse(X):
        for columns in slices(n_features, 16 * CHUNK // s):
            matrix = feature_rows(np.arange(columns.start, columns.stop), shape, seed)
            for rows in slices(n, 4 * CHUNK // matrix.shape[0]):
                out[rows] += X[rows, columns] @ matrix
        return out
    row_starts = np.repeat(
        np.arange(n, dtype=np.int64) * n_components, np.diff(X.indptr)
    )
    for part in slices(X.nnz, CHUNK // s):
        components, weights = _entries(X.indices[part], shape, seed)
        weights *= X.data[part, None]
        at = (components + row_starts[part, None]).ravel()
        np.add.at(out.reshape(-1), at, weights.ravel().astype(dtype, copy=False))
    return out
