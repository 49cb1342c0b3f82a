import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

from skembedviz._neighbors import EuclideanSpace, NeighborIndex
from skembedviz._neighbors.inverted_file import (
    InvertedFile,
    ProbeSearch,
    _least_columns,
)
from skembedviz._neighbors.kernels import STRIDE, extend_shortlists
from skembedviz._neighbors.ranks import Buffers


def inverted_file_of(X):
    space = EuclideanSpace(X, np.arange(len(X)))
    return space, InvertedFile(space, np.random.default_rng(0), 1)


@given(
    least=st.integers(1, 60),
    width=st.integers(1, 300),
    levels=st.sampled_from([1, 3, 50, 10**6]),
    lowest=st.sampled_from([0, -2, 1000]),
)
def test_a_shortlist_holds_all_that_is_below_its_limit(least, width, levels, lowest):
    rng, rows = np.random.default_rng(width), np.array([2, 0, 1])
    met = (rng.integers(levels, size=(3, 4 * width)) + lowest).astype(np.float32)
    values = np.empty((3, 2 * least + STRIDE), np.float32)
    places, counts = np.empty(values.shape, np.int32), np.zeros(3, np.intp)
    limits = np.full(3, np.inf, np.float32)
    blocks = np.array([[0, 3, at, at + width] for at in range(0, 4 * width, width)])
    extend_shortlists(
        (np.eye(3, dtype="f4"), met.T.copy()),  # whose product is ``met``
        blocks,
        (rows, np.arange(4 * width), np.full(3, -1)),
        least,
        tuple(np.empty(shape, "f4") for shape in [(3, 3), (width, 3), 3 * width]),
        (values, places, counts, limits),
    )
    for i, n in enumerate(counts):
        assert_array_equal(places[i, :n], np.flatnonzero(met[i] < limits[i]))
        assert_array_equal(values[i, :n], met[i, places[i, :n]])
        gave_up = limits[i] == -np.inf
        assert levels < 10**6 if gave_up else n >= min(least, 4 * width)


@given(
    n=st.integers(2, 900),
    k=st.integers(1, 40),
    levels=st.sampled_from([2, 5, 10**4]),
    apart=st.sampled_from([0, 10**8]),
    own=st.booleans(),
)
def test_probing_all_lists_equals_a_stable_sort(n, k, levels, apart, own):
    rng, k = np.random.default_rng(n), min(k, n - 1)
    X, new = (rng.integers(levels, size=(size, 3)) for size in (n, 50))
    X[::2, 0] += apart
    space, ivf = inverted_file_of(X.astype(float))
    source = None if own else space.with_rows(new.astype(float))
    own_lists = ivf.labels if own else ivf.locate(source, 1)
    D = cdist(X if own else new, X, "sqeuclidean")
    if own:
        np.fill_diagonal(D, np.inf)
    probe = ProbeSearch(space, ivf, np.arange(len(D)), own_lists, source, k, Buffers())
    found, distances = probe.nearest(len(ivf) - 1)
    expected = np.sort(D, axis=1)[:, :k]
    assert_allclose(distances / 4.0**space.exponent, expected, rtol=1e-9)
    is_small = expected[:, -1] < 10**10  # beyond that, unequal distances are tied
    ranking = np.argsort(D, axis=1, kind="stable")[:, :k]
    assert_array_equal(found[is_small], ranking[is_small])


@pytest.mark.slow
@given(n_probes=st.integers(0, 6), k=st.integers(1, 60))
def test_a_row_finds_the_nearest_in_the_nearest_lists(n_probes, k):
    X = np.random.default_rng(k).normal(size=(800, 5))
    space, ivf = inverted_file_of(X)
    probe = ProbeSearch(space, ivf, np.arange(800), ivf.labels, None, k, Buffers())
    found = probe.nearest(n_probes)[0]

    to_centers = cdist(space.factor32.matrix[:, :-2], ivf.centers)
    ranks = np.argsort(np.argsort(to_centers, axis=1), axis=1)
    is_met = (ranks <= n_probes)[:, ivf.labels] & ~np.eye(800, dtype=bool)
    expected = np.argsort(np.where(is_met, cdist(X, X), np.inf), axis=1)[:, :k]
    met_enough = is_met.sum(axis=1) >= k
    # Rounding may swap two centers, or make a row ambiguous.
    assert np.count_nonzero((found != expected).any(axis=1) & met_enough) <= 2
    for row in np.flatnonzero(~met_enough):
        assert len(set(found[row]) - {row, -1}) == k


def test_easy_rows_are_found_in_a_few_lists_with_near_numbers():
    X = np.random.default_rng(0).normal(size=(5000, 3))
    (space, ivf), rows = inverted_file_of(X), np.arange(500)
    true = np.argsort(cdist(X[rows], X), axis=1)[:, 1:21]
    needed = ivf.probes_to_find(space.factor32.matrix[rows], ivf.labels[rows], true)
    assert np.quantile(needed, 0.98) < len(ivf) / 10
    steps = abs(ivf.labels[true] - ivf.labels[rows, None])
    assert np.median(steps[steps > 0]) < len(ivf) / 10


@given(k=st.integers(1, 40), apart=st.sampled_from([0, 30, 10**4]))
def test_float32_distances_err_by_little_beside_the_gaps_between_them(k, apart):
    X = np.random.default_rng(k).normal(size=(400, 8))
    X[::2] += apart
    X[:5] = X[5:10]
    space, ivf = inverted_file_of(X)
    probe = ProbeSearch(space, ivf, np.arange(400), ivf.labels, None, k, Buffers())
    found, distances = probe.nearest(len(ivf) - 1, keep_float32=True)
    D = cdist(X, X, "sqeuclidean") + np.diag(np.full(400, np.inf))
    true = np.sort(D)[:, :k]
    allowed = 1e-3 * (true[:, -1:] - true[:, :1]) + 1e-9 * true
    assert (abs(distances / 4.0**space.exponent - true) <= allowed).all()
    assert (abs(np.take_along_axis(D, found, 1) - true) <= allowed).all()
    assert (distances[:10, 0] == 0).all()


@given(k=st.integers(1, 30), width=st.integers(30, 700), levels=st.integers(2, 9999))
def test_the_least_columns_with_any_ties(k, width, levels):
    D = np.random.default_rng(k).integers(-levels, levels, (9, width)).astype("f4")
    least = _least_columns(D, k)
    assert_array_equal(np.sort(np.take_along_axis(D, least, 1)), np.sort(D)[:, :k])
    assert (np.diff(np.sort(least)) > 0).all()


@pytest.mark.parametrize("method", ["exact", "approximate"])
def test_the_cosine_of_float32_rows_of_any_length(method):
    rng = np.random.default_rng(0)
    X = (rng.normal(size=(300, 3)) * 10.0 ** rng.integers(-30, 30, (300, 1))).astype(
        "f4"
    )
    X[0], X[1] = 0, X[2] * 4
    narrow, wide = (
        NeighborIndex(rows, np.arange(300), "cosine") for rows in (X, X.astype(float))
    )
    for search in (
        lambda index: index.graph(5, method=method, rng=np.random.default_rng(0)),
        lambda index: index.among(np.arange(1, 99)).query(X[1:], 5),
    ):
        ours, theirs = (
            search(index).distances / 4.0**index.space.exponent
            for index in (narrow, wide)
        )
        assert_allclose(ours, theirs, rtol=1e-9)
        assert ours[1, 0] == 0
