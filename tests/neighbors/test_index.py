import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

from skembedviz._neighbors import are_among
from skembedviz._neighbors.index import NeighborIndex
from skembedviz._neighbors.inverted_file import InvertedFile


@given(
    n=st.integers(2, 700),
    k=st.integers(1, 30),
    levels=st.sampled_from([2, 6, 1000]),
    metric=st.sampled_from(["sqeuclidean", "cityblock"]),
    container=st.sampled_from([np.asarray, sp.csr_array]),
    own=st.booleans(),
)
def test_an_exact_search_equals_a_stable_sort(n, k, levels, metric, container, own):
    rng, k = np.random.default_rng(n), min(k, n - 1)
    X = rng.integers(levels, size=(n, 80)) * (
        rng.random((n, 80)) < np.geomspace(1, 1e-3, 80)
    )
    queries = X if own else rng.integers(levels, size=(9, 80))
    D = cdist(queries, X, metric)
    index = NeighborIndex(container(X / 10), np.arange(n), metric)
    if own:
        np.fill_diagonal(D, np.inf)
        found = index.graph(k, method="exact", rng=rng)
    else:
        found = index.query(container(queries / 10), k)
    assert_array_equal(found.indices, np.argsort(D, axis=1, kind="stable")[:, :k])
    expected = np.take_along_axis(D, found.indices, axis=1)
    assert_allclose(
        found.distances * expected.max(), expected * found.distances.max(), rtol=1e-9
    )


@pytest.mark.slow
@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize(
    "make",
    [
        lambda rng: rng.normal(size=(3000, 4)) + 3,
        lambda rng: rng.normal(size=(3000, 60)),
        lambda rng: (
            rng.normal(size=(3000, 8)) + 300 * rng.normal(size=(50, 8)).repeat(60, 0)
        ),
        lambda rng: (
            rng.normal(size=(3000, 8)) + 1e6 * rng.normal(size=(3, 8)).repeat(1000, 0)
        ),
        lambda rng: np.vstack([rng.normal(size=(2999, 5)), [1e30] * 5]),
        lambda rng: rng.integers(1, 4, size=(3000, 7)),
    ],
    ids=["easy", "no structure", "tight clusters", "beyond float32", "outlier", "ties"],
)
def test_an_approximate_search_has_the_recall_that_it_reports(make, metric):
    X = make(np.random.default_rng(0))
    index = NeighborIndex(X, np.arange(3000), metric)

    def search(method, n_jobs=1):
        return index.graph(
            30, method=method, rng=np.random.default_rng(0), n_jobs=n_jobs
        )

    found, true = search("approximate"), search("exact")
    recall = (
        found.indices[:, :, None] == true.indices[:, None]
    ).sum() / true.indices.size
    assert recall >= 0.95 and found.recall == pytest.approx(recall, abs=0.01)
    assert (found.distances >= (1 - 1e-9) * true.distances).all()
    assert_array_equal(np.sort(found.by_locality), np.arange(3000))
    assert_array_equal(search("approximate", n_jobs=3).indices, found.indices)


def test_rounding_that_hides_the_nearest_lists_makes_the_search_look_further(
    monkeypatch,
):
    monkeypatch.setattr(InvertedFile, "probes_to_find", lambda *_: np.zeros(1))
    X = np.random.default_rng(0).normal(size=(2000, 6))
    index = NeighborIndex(X, np.arange(2000), "euclidean")
    found = index.graph(10, method="approximate", rng=np.random.default_rng(0))
    true = index.neighbors_of(np.arange(2000), 10).indices
    assert 0.95 <= found.recall < 1
    assert found.recall == pytest.approx(
        are_among(true, found.indices).mean(), abs=0.01
    )


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_the_recall_of_a_graph_is_measured_part_by_part(monkeypatch, metric):
    monkeypatch.setattr("skembedviz._neighbors.index.CHECKED_AT_ONCE", 7)
    X = np.random.default_rng(0).normal(size=(100, 4)).astype("f4")
    ranking = np.argsort(cdist(X, X, metric), axis=1)
    index, rng = NeighborIndex(X, np.arange(100), metric), np.random.default_rng(0)
    assert index.recall_of(ranking[:, 1:11], rng, 1) == 1
    assert index.recall_of(ranking[:, 4:14], rng, 1) == pytest.approx(0.7)
