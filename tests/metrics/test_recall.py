"""Recall at many sizes of a neighborhood."""

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist
from sklearn.decomposition import PCA

from skembedviz.metrics import neighbor_recall_curve, quality_report
from tests.reference import rank_matrix


def obvious(Dx, Dy, sizes):
    outer = np.maximum(rank_matrix(Dx), rank_matrix(Dy))
    return [(outer <= k).sum(axis=1).mean() / k for k in sizes]


@given(
    n=st.integers(3, 300),
    digits=st.sampled_from([0, 1, 9]),
    metric=st.sampled_from(["sqeuclidean", "cityblock"]),
    outlier=st.sampled_from([0, 10**5]),
    every=st.booleans(),
)
def test_equals_a_full_sort(n, digits, metric, outlier, every):
    rng = np.random.default_rng(n)
    X, Z = (np.round(rng.normal(size=(n, d)) * 10**digits) for d in (4, 2))
    X[0] += outlier
    wanted = np.arange(1, (n + 1) // 2) if every else "auto"
    sizes, recall = neighbor_recall_curve(X, Z, metric=metric, n_neighbors=wanted)
    assert sizes[0] == 1 and sizes[-1] == (n - 1) // 2
    assert_allclose(
        recall, obvious(cdist(X, X, metric), cdist(Z, Z, "sqeuclidean"), sizes)
    )


@pytest.mark.parametrize("form", [np.asarray, sp.csr_matrix])
@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_equals_the_report_on_the_same_sample(digits, form, metric):
    X, Z = form(digits.data), PCA(5).fit_transform(digits.data)
    params = {
        "metric": metric,
        "embedding_metric": metric,
        "max_samples": 60,
        "random_state": 3,
    }
    sizes, recall = neighbor_recall_curve(
        X, Z, n_neighbors=[300, 1, 10], n_jobs=2, **params
    )
    expected = [
        quality_report(X, Z, n_neighbors=k, **params).recall for k in (1, 10, 300)
    ]
    assert sizes.tolist() == [1, 10, 300] and recall.tolist() == expected


def test_a_map_read_by_its_angles(B):
    Z = B * np.random.default_rng(1).lognormal(size=(100, 1))
    assert quality_report(B, Z, metric="cosine", embedding_metric="cosine").recall == 1
    assert quality_report(B, Z, metric="cosine").recall < 0.3
    with pytest.raises(ValueError, match="embedding_metric"):
        quality_report(B, Z, embedding_metric="precomputed")


def test_a_metric_with_values_below_zero(G):
    X = G[:40]
    sizes, recall = neighbor_recall_curve(X, X[:, :2], metric=lambda a, b: -a @ b)
    assert_allclose(recall, obvious(-X @ X.T, cdist(X[:, :2], X[:, :2]), sizes))


@pytest.mark.parametrize("sizes", [[0], [50], [], [1.5], "all"])
def test_bad_sizes(B, sizes):
    with pytest.raises(ValueError, match="n_neighbors"):
        neighbor_recall_curve(B, B, n_neighbors=sizes)


@pytest.mark.parametrize("spread", [0, 1, 100])
def test_distances_of_any_sign_and_size_with_masses_of_ties(spread):
    rng = np.random.default_rng(0)
    table = rng.integers(-3, 4, (80, 80)) * 2.0 ** (spread * rng.integers(-9, 11, 80))
    rows, Z = np.arange(80.0)[:, None], rng.integers(3, size=(80, 2))
    sizes, recall = neighbor_recall_curve(
        rows, Z, metric=lambda a, b: table[int(a[0]), int(b[0])]
    )
    assert_allclose(recall, obvious(table, cdist(Z, Z, "sqeuclidean"), sizes))
