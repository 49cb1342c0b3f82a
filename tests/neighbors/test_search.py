import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from scipy.spatial.distance import cdist

from skembedviz._neighbors import search
from skembedviz._neighbors.spaces import make_space


@given(
    n=st.integers(2, 700),
    k=st.integers(1, 30),
    levels=st.sampled_from([2, 6, 1000]),
    metric=st.sampled_from(["sqeuclidean", "cityblock"]),
    container=st.sampled_from([np.asarray, sp.csr_array]),
    own=st.booleans(),
)
def test_equals_a_stable_sort(n, k, levels, metric, container, own):
    rng, k = np.random.default_rng(n), min(k, n - 1)
    X = rng.integers(levels, size=(n, 80)) * (
        rng.random((n, 80)) < np.geomspace(1, 1e-3, 80)
    )
    queries = X if own else rng.integers(levels, size=(9, 80))
    D = cdist(queries, X, metric)
    if own:
        np.fill_diagonal(D, np.inf)
    space = make_space(container(X / 10), np.arange(n), metric)
    source = None if own else space.with_rows(container(queries / 10))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(search, "FIRST_COLUMNS", 8)
        patch.setattr(search, "TILE_PAIRS", 2**14)
        found, _ = search.find_neighbors(space, k, np.arange(len(queries)), source)
    assert_array_equal(found, np.argsort(D, axis=1, kind="stable")[:, :k])
