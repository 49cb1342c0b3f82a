"""A block that sees only windows of a map answers as one that sees all of it."""

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from scipy.spatial.distance import cdist

from skembedviz._neighbors import EuclideanSpace, make_space
from skembedviz._neighbors.ranks import MAX_COUNTED, Block, SortedMap
from skembedviz.metrics import quality_report
from tests.reference import assert_rows_match

MAPS = {
    "plain": lambda rng, shape: rng.normal(size=shape),
    "grid": lambda rng, shape: rng.integers(30, size=shape),
    "two lines": lambda rng, shape: np.column_stack(
        [9 * rng.integers(2, size=shape[0]), rng.random(shape)[:, 1:]]
    ),
    "far islands": lambda rng, shape: (
        rng.normal(size=shape) + 1e5 * rng.integers(3, size=(shape[0], 1))
    ),
    "near copies": lambda rng, shape: (
        rng.integers(99, size=shape) + 1e-6 * rng.random(shape)
    ),
    "collapsed": lambda rng, shape: np.ones(shape),
}


def unwritten(shape, dtype):
    """Return memory that would spoil the answer if it were read outside a window."""
    return np.full(shape, -1, dtype)


@pytest.mark.parametrize("kind", MAPS)
@given(
    n=st.integers(21, 500),
    n_axes=st.integers(1, 3),
    k=st.integers(1, 10),
    slack=st.sampled_from([1, 2, 20]),
    is_new=st.booleans(),
    seed=st.integers(0, 99),
)
def test_equals_a_full_sort(kind, n, n_axes, k, slack, is_new, seed):
    rng, rows = np.random.default_rng(seed), np.arange(20)
    new, Z = np.split(MAPS[kind](rng, (20 + n, n_axes)).astype(float), [20])
    space = EuclideanSpace(Z, np.arange(n))
    D = cdist(new if is_new else Z[rows], Z, "sqeuclidean")
    if not is_new:
        D[rows, rows] = np.inf
    order = np.argsort(D, axis=1, kind="stable")
    places = rng.choice(min(slack * k, n - 1), k, replace=False)
    neighbors, source = order[:, places], space.with_rows(new) if is_new else None
    block = Block(
        space, rows, source, unwritten, sorted_map=SortedMap(space), neighbors=neighbors
    )

    found, distances = block.nearest(k + 1)
    assert_array_equal(found[:, :k], order[:, :k])
    last, following = np.sort(D, axis=1)[:, k - 1 : k + 1].T
    assert_array_equal(distances[:, k] == distances[:, k - 1], following == last)
    ranks = block.ranks(neighbors, np.ones(neighbors.shape, bool))
    assert_array_equal(ranks, np.tile(places + 1, (20, 1)))


def test_windows_are_narrow_and_cross_the_widest_axis():
    Z = np.random.default_rng(0).random((2000, 2)) * [1, 100]
    space, rows = EuclideanSpace(Z, np.arange(2000)), np.arange(50)
    neighbors = cdist(Z[rows], Z).argsort(axis=1)[:, 1:11]
    spans = SortedMap(space).block(space, rows, neighbors, unwritten((50, 2000), "f4"))
    assert np.diff(spans).max() < 50


def test_only_plain_maps_are_sorted():
    Z, order = np.random.default_rng(0).random((200, 4)), np.arange(200)
    assert SortedMap.of(make_space(Z[:, :3], order, "euclidean"))
    assert not SortedMap.of(make_space(Z, order, "euclidean"))
    assert not SortedMap.of(make_space(sp.csr_array(Z[:, :2]), order, "euclidean"))
    for metric in ("cosine", "manhattan"):
        assert not SortedMap.of(make_space(Z[:, :2], order, metric))


@pytest.mark.slow
@pytest.mark.parametrize("k", [1, 10, MAX_COUNTED, MAX_COUNTED + 1])
def test_scores_of_a_good_map(k):
    X = np.random.default_rng(0).normal(size=(1500, 4)) * [1, 1, 0.05, 0.05]
    Z = X[:, :2]
    assert_rows_match(quality_report(X, Z, n_neighbors=k), cdist(X, X), Z)
