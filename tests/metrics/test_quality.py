import warnings

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from scipy.spatial.distance import cdist, pdist
from scipy.stats import spearmanr
from sklearn import manifold
from sklearn.decomposition import PCA
from sklearn.metrics import pairwise_distances
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.neighbors import kneighbors_graph
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from skembedviz import FastTSNE
from skembedviz._stats import score_new_rows
from skembedviz.metrics import (
    continuity,
    make_quality_scorer,
    quality_report,
    trustworthiness,
)
from tests.reference import assert_rows_match


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:10 of the 700 rows")  # the shortest are hubs
@pytest.mark.parametrize("container", [np.asarray, sp.csr_matrix])
@pytest.mark.parametrize("metric", ["euclidean", "cosine", "manhattan", "precomputed"])
def test_equals_scikit_learn(metric, container):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(700, 150)) * (rng.random((700, 150)) < 0.3)
    Z = X[:, :2] + rng.normal(size=(700, 2))
    if metric == "precomputed":
        X = cdist(X, X)
    expected = manifold.trustworthiness(X, Z, n_neighbors=7, metric=metric)
    actual = trustworthiness(container(X), Z, n_neighbors=7, metric=metric)
    assert actual == pytest.approx(expected, abs=1e-9)


def test_continuity_is_trustworthiness_reversed(B):
    expected = manifold.trustworthiness(B[:, :3], B)
    assert continuity(B, B[:, :3]) == pytest.approx(expected, abs=1e-12)


@given(
    n=st.integers(5, 600),
    levels=st.sampled_from([2, 5, 1000]),
    map_levels=st.sampled_from([1, 4, 1000]),
    share=st.floats(0, 0.999),
    container=st.sampled_from([np.asarray, sp.csr_array]),
    max_samples=st.sampled_from([None, 3]),
)
def test_equals_a_full_sort(n, levels, map_levels, share, container, max_samples):
    rng = np.random.default_rng(n)
    X, Z = rng.integers(levels, size=(n, 4)), rng.integers(map_levels, size=(n, 2))
    k = 1 + int(share**3 * ((n - 1) // 2))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Most neighbors on the map are tied")
        # Tenths are not exact in binary, so ties must survive rounding.
        report = quality_report(
            container(X / 10), Z / 10, n_neighbors=k, max_samples=max_samples
        )
    assert_rows_match(report, cdist(X, X, "sqeuclidean"), Z)


@pytest.mark.parametrize(
    "metric",
    [
        "chebyshev",
        "correlation",
        "seuclidean",
        "mahalanobis",
        lambda a, b: abs(a - b).sum(),
    ],
)
def test_other_metrics(metric):
    X = np.random.default_rng(0).normal(size=(300, 5)) * [1, 2, 3, 4, 5]
    report = quality_report(X, X[:, :2], metric=metric, max_samples=20)
    assert_rows_match(report, pairwise_distances(X, metric=metric), X[:, :2])


def test_boolean_metric_and_missing_values(B):
    report = quality_report(B > 0, B[:, :2], metric="jaccard")
    assert_rows_match(report, cdist(B > 0, B > 0, "jaccard"), B[:, :2])
    X = np.where(B > 2, np.nan, B)
    report = quality_report(X, B[:, :2], metric="nan_euclidean")
    assert_rows_match(report, pairwise_distances(X, metric="nan_euclidean"), B[:, :2])


def test_zero_rows_are_at_right_angles_in_cosine(B):
    X = B[:, :3] * (np.arange(100) % 5 > 0)[:, None]
    report = quality_report(X, B[:, :2], metric="cosine")
    assert_rows_match(report, pairwise_distances(X, metric="cosine"), B[:, :2])


def test_far_clusters(B):
    X = B + 1e8 * (np.arange(100) % 2)[:, None]
    assert_rows_match(quality_report(X, X[:, :2]), cdist(X, X), X[:, :2])


def test_ties_favor_no_map():
    rng = np.random.default_rng(0)
    one_hot = np.eye(8)[np.sort(rng.integers(8, size=600))]
    with pytest.warns(UserWarning, match="tied"):
        report = quality_report(one_hot, one_hot)
    assert report.trustworthiness == report.continuity == report.recall == 1
    assert trustworthiness(one_hot, rng.random((600, 2))) == pytest.approx(
        0.5, abs=0.03
    )
    ordered = np.sort(rng.normal(size=(600, 1)), axis=0)
    with pytest.warns(UserWarning, match="tied"):
        collapsed = trustworthiness(ordered, np.zeros((600, 2)))
    assert collapsed == pytest.approx(0.5, abs=0.06)


@pytest.mark.parametrize(("n", "tolerance"), [(200, 1e-12), (1264, 0.03)])
def test_distance_spearman(digits, n, tolerance):
    X = digits.data[:n]
    Z = PCA(2).fit_transform(X)
    expected = spearmanr(pdist(X), pdist(Z)).statistic
    assert quality_report(X, Z).distance_spearman == pytest.approx(
        expected, abs=tolerance
    )


@pytest.mark.slow
@pytest.mark.parametrize("size", [20, 200])
@pytest.mark.parametrize("n_misplaced", [0, 8])
def test_intervals_cover_the_exact_scores(size, n_misplaced):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(500, 4)) * [1, 1, 0.1, 0.1]
    Z = X[:, :2].copy()
    Z[:n_misplaced] *= -1  # a few bad rows make the scores very skewed
    exact = quality_report(X, Z)
    reports = [
        quality_report(X, Z, max_samples=size, random_state=s) for s in range(100)
    ]
    for name in ("trustworthiness", "continuity", "recall"):
        value = getattr(exact, name)
        assert getattr(exact, f"{name}_interval") == (value, value)
        low, high = np.transpose([getattr(r, f"{name}_interval") for r in reports])
        assert np.mean((low <= value) & (value <= high)) >= 0.9
        assert np.mean(high - low) < 1.2 / np.sqrt(size)
    assert "sampled" in str(reports[0]) and "exact" in exact._repr_html_()
    assert_array_equal(exact.sample_indices, np.arange(500))


@pytest.mark.parametrize(
    ("change", "params", "message"),
    [
        (lambda B: B, {"n_neighbors": 50}, "n_neighbors=50 must be less than half"),
        (lambda B: B, {"n_neighbors": 2.5}, "n_neighbors must be an integer"),
        (lambda B: B, {"metric": "euclid"}, "metric must be one of"),
        (lambda B: B * 0, {"metric": "correlation"}, "undefined"),
        (lambda B: B, {"metric": "precomputed"}, "not square"),
        (np.corrcoef, {"metric": "precomputed"}, "similarities"),
        (lambda B: abs(B @ B.T), {"metric": "precomputed"}, "similarities"),
        (lambda B: sp.eye(100, k=1), {"metric": "precomputed"}, "neighbor graph"),
    ],
)
def test_bad_input(B, change, params, message):
    with pytest.raises(ValueError, match=message):
        quality_report(change(B), B[:, :2], **params)


def test_scorer_tunes_a_pipeline_against_the_scaled_rows(digits):
    X = digits.data[:400]
    pipe = make_pipeline(StandardScaler(), PCA())
    grid = {"pca__n_components": [2, 20]}
    search = GridSearchCV(pipe, grid, scoring=make_quality_scorer(n_neighbors=7), cv=2)
    best = search.fit(X).best_estimator_
    assert best[-1].n_components == 20
    expected = trustworthiness(best[0].transform(X), best.transform(X), n_neighbors=7)
    assert search.score(X) == expected


def test_scorer_on_a_reducer_without_transform(digits):
    rows = np.arange(150)
    search = GridSearchCV(
        manifold.SpectralEmbedding(n_neighbors=60, random_state=0),
        {"n_components": [2, 6]},
        scoring=make_quality_scorer("recall"),
        cv=[(rows, rows)],
    )
    assert search.fit(digits.data[:150]).best_params_ == {"n_components": 6}


def test_scorer_refuses_a_misspelling_at_once():
    with pytest.raises(ValueError, match="name must be one of"):
        make_quality_scorer("trust")
    with pytest.raises(TypeError, match="n_neighbours"):
        make_quality_scorer(n_neighbours=3)


@pytest.mark.parametrize("metric", ["mahalanobis", "seuclidean"])
@pytest.mark.parametrize(
    "change",
    [lambda G: G * [1e8, 1, 1, 1, 1e-200], lambda G: np.c_[G, np.full(300, 1.7e18)]],
)
def test_metrics_that_allow_for_scale_do(G, metric, change):
    report = quality_report(change(G), G[:, :2], metric=metric)
    assert_rows_match(report, pairwise_distances(G, metric=metric), G[:, :2])


@pytest.mark.parametrize("metric", ["manhattan", "chebyshev", "nan_euclidean"])
def test_a_timestamp_changes_no_other_metric(G, metric):
    report = quality_report(np.c_[G, np.full(300, 1.7e18)], G[:, :2], metric=metric)
    assert report == quality_report(G, G[:, :2], metric=metric)


@pytest.mark.parametrize("container", [np.asarray, pd.DataFrame, np.ndarray.tolist])
def test_a_function_gets_boolean_rows_as_they_are(B, container):
    X = B[:40] > 0
    report = quality_report(container(X), B[:40, :2], metric=lambda a, b: (a ^ b).sum())
    assert_rows_match(report, cdist(X, X, "hamming"), B[:40, :2])


@pytest.mark.parametrize(
    "metric",
    [
        "jaccard",
        "hamming",
        "braycurtis",
        "correlation",
        "seuclidean",
        "mahalanobis",
        "hellinger",
    ],
)
def test_sparse_rows_under_a_metric_for_dense_ones(metric, monkeypatch):
    monkeypatch.setattr("skembedviz._neighbors.spaces.DENSE_VALUES", 2000)
    rng = np.random.default_rng(0)
    X, Z = rng.poisson(0.5, size=(150, 40)) * rng.random(40), rng.random((150, 2))
    report = quality_report(sp.csr_matrix(X), Z, metric=metric)
    assert report == quality_report(X, Z, metric=metric)
    if metric == "hellinger":
        roots = np.sqrt(X / X.sum(axis=1, keepdims=True))
        assert_rows_match(report, cdist(roots, roots).round(12), Z)


@pytest.mark.parametrize(
    "make",
    [
        lambda X: kneighbors_graph(X, 91, mode="distance"),
        lambda X: kneighbors_graph(X, 148, mode="distance"),
        lambda X: kneighbors_graph(X, 91, mode="distance").toarray(),
        lambda X: kneighbors_graph(X, 10).toarray(),
        lambda X: np.triu(cdist(X, X)),
    ],
)
def test_a_matrix_with_gaps_is_refused(G, make):
    with pytest.raises(ValueError, match="zeros in place of some"):
        quality_report(make(G[:150]), G[:150, :2], metric="precomputed")


@pytest.mark.parametrize("container", [np.asarray, sp.csr_array])
def test_true_zeros_are_no_gaps(G, container):
    X = np.vstack([G[:50], np.tile(G[0], (100, 1))])
    for D in (cdist(X, X), cdist(G[:150], G[:150]).round(1)):
        report = quality_report(container(D), G[150:, :2], metric="precomputed")
        assert_rows_match(report, D, G[150:, :2])


def test_a_function_may_be_negative(G):
    X = G[:120]
    report = quality_report(X, X[:, :2], metric=lambda a, b: -a @ b)
    assert_rows_match(report, -X @ X.T, X[:, :2])
    expected = manifold.trustworthiness(
        X, X[:, :2], n_neighbors=10, metric=lambda a, b: -a @ b
    )
    assert report.trustworthiness == pytest.approx(expected)


def test_held_out_distances_are_scored_against_the_training_rows(G):
    D = cdist(G, G)
    model = FastTSNE(metric="precomputed", max_iter=200, random_state=0)
    scores = cross_val_score(model, D, scoring=make_quality_scorer("recall"), cv=3)
    placed = model.fit(D[100:, 100:]).transform(D[:100, 100:])
    true, shown = (
        d.argsort()[:, :10] for d in (D[:100, 100:], cdist(placed, model.embedding_))
    )
    assert scores[0] == pytest.approx((true[:, :, None] == shown[:, None]).sum() / 1000)


def test_new_rows_are_ranked_among_the_fitted_rows(G):
    (new, X), k = np.split(G, [50]), 7
    fields = score_new_rows(X, X[:, :2], new, new[:, :2], n_neighbors=k)
    for row in range(0, 50, 7):  # as if it were one more row of the map
        both = np.vstack([new[row], X])
        expected = quality_report(both, both[:, :2], n_neighbors=k)
        for name in ("sample_trustworthiness", "sample_continuity", "sample_recall"):
            assert fields[name][row] == pytest.approx(getattr(expected, name)[0])
        assert_array_equal(
            fields["input_neighbors"][row], expected.input_neighbors[0] - 1
        )
