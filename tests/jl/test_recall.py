"""Checking and searching by the neighbors that are kept."""

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist
from sklearn.base import clone
from sklearn.datasets import load_digits
from sklearn.decomposition import PCA, TruncatedSVD
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from skembedviz import JLCheckTransformer, JLProjection
from skembedviz.exceptions import DistortionError, DistortionWarning
from skembedviz.metrics import make_quality_scorer


@pytest.fixture(scope="module")
def X():
    return (
        np.random.default_rng(0).normal(size=(500, 80)) / np.arange(1, 81) ** 0.6 + 0.02
    )


def brute_force(X, Z, metric, rows=slice(None)):
    true, found = (
        np.argsort(cdist(A[rows], A, metric), axis=1)[:, 1:11] for A in (X, Z)
    )
    return np.mean(
        [len(set(a) & set(b)) / 10 for a, b in zip(true, found, strict=True)]
    )


def search(estimator, **params):
    defaults = {"n_components": "search", "min_recall": 0.8, "random_state": 0}
    return JLCheckTransformer(estimator, **defaults | params)


@pytest.mark.slow
@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize("estimator", [TruncatedSVD(), PCA(), JLProjection()], ids=repr)
def test_the_fewest_dimensions(X, estimator, metric):
    check = search(estimator, metric=metric).fit(X)
    recall = brute_force(X, check.transform(X), metric)
    assert check.passed_ and recall >= 0.8
    assert check.quality_report_.recall == pytest.approx(recall) == check.score(X)
    assert check.report_.n_components == check.n_components_
    fewer = clone(check.estimator_).set_params(
        n_components=int(0.9 * check.n_components_)
    )
    assert brute_force(X, fewer.fit_transform(X), metric) < 0.8


@pytest.mark.parametrize("form", [np.asarray, sp.csr_matrix, pd.DataFrame])
@pytest.mark.parametrize("whiten", [False, True])
def test_the_pca_of_a_search_is_the_fit_at_that_dimension(X, form, whiten):
    estimator = make_pipeline(StandardScaler(with_mean=False), PCA(whiten=whiten))
    check = search(estimator, min_recall=0.1).fit(form(X))
    own = check.estimator_[-1]
    direct = clone(estimator).set_params(pca__n_components=own.n_components).fit(X)
    assert_allclose(check.transform(form(X)), direct.transform(X), atol=1e-6)
    for name in ("noise_variance_", "explained_variance_ratio_", "singular_values_"):
        assert_allclose(getattr(own, name), getattr(direct[-1], name), rtol=1e-6)
    assert len(check.get_feature_names_out()) == own.n_components_ < 80


def test_sampled_rows_are_queries_among_all_and_a_fresh_sample_confirms(X):
    check = search(TruncatedSVD(), max_samples=60).fit(X)
    report, results = check.quality_report_, check.search_results_
    assert results["fresh_sample"][-1] and results["recall"][-1] == report.recall >= 0.8
    rows = report.sample_indices
    assert len(rows) == 60 and not report.exact
    assert report.recall == pytest.approx(
        brute_force(X, check.transform(X), "euclidean", rows)
    )


def test_a_target_out_of_reach_gives_the_best_found(X):
    check = search(PCA(), metric="cosine", min_recall=0.999)
    with pytest.warns(DistortionWarning, match="best found.*TruncatedSVD") as caught:
        check.fit(X)
    best = check.search_results_["recall"].max()
    assert not check.passed_ and check.quality_report_.recall == best
    assert f"recall {best:.4f}" in str(caught[0].message)
    with pytest.raises(DistortionError, match="2 components keeps"):
        search(PCA(), n_components=2, on_violation="raise").fit(X)
    with pytest.warns(DistortionWarning, match="min_recall=1, so all 80"):
        search(None, min_recall=1).fit(X)


def test_a_reducer_that_refuses_many_components(X):
    y = np.arange(500) % 4
    check = search(LinearDiscriminantAnalysis(), on_violation="ignore").fit(X, y)
    assert not check.passed_ and check.n_components_ <= 3


def test_a_stream_says_that_it_searched_its_sample(X):
    check = search(None, n_components=70, max_samples=90, min_recall=0.3)
    for chunk in np.split(X, 5):
        check.partial_fit(chunk)
    report = check.quality_report_
    rows = X[report.sample_indices]
    assert (report.n_samples, report.n_searched, report.exact) == (500, 90, False)
    assert check.passed_ and "among the sample alone" in repr(report)
    assert report.recall == pytest.approx(
        brute_force(rows, check.transform(rows), "euclidean")
    )


@pytest.mark.parametrize(
    "params",
    [{"min_recall": v} for v in (0, 1.01, np.nan, "0.9", True)]
    + [{"metric": "l1"}, {"n_neighbors": 0}],
)
def test_bad_parameters(X, params):
    with pytest.raises(ValueError, match=next(iter(params))):
        search(None, **params).fit(X)


@pytest.mark.parametrize("kind", ["gaussian", "orthogonal", "sparse"])
@pytest.mark.parametrize("k", [9, 80])
def test_inverse_transform_is_the_pseudo_inverse(X, kind, k):
    projection = JLProjection(k, kind=kind, random_state=0).fit(X)
    Z, matrix = projection.transform(X), sp.csr_array(projection.components_).toarray()
    rows = projection.inverse_transform(Z)
    assert_allclose(rows, X if k == 80 else Z @ np.linalg.pinv(matrix).T, atol=1e-9)
    assert projection.inverse_transform(Z.astype("f4")).dtype == np.float32
    with pytest.raises(ValueError, match="components"):
        projection.inverse_transform(Z[:, 1:])


@pytest.mark.parametrize("rank", [3, 8, 21])
def test_a_search_finds_a_peak_of_recall(rank):
    rng = np.random.default_rng(0)
    axes = np.linalg.qr(rng.normal(size=(60, rank)))[0].T
    X = rng.normal(size=(400, rank)) @ axes + 0.01 * rng.normal(size=(400, 60))
    check = JLCheckTransformer(PCA(whiten=True), n_components="search", min_recall=0.8)
    assert check.fit(X).passed_ and check.n_components_ == rank


@pytest.mark.slow
@pytest.mark.parametrize(("min_recall", "holds"), [(0.9, False), (0.1, True)])
def test_a_check_judges_by_the_recall_that_was_asked_for(min_recall, holds):
    X = np.random.default_rng(0).normal(size=(300, 2000))
    model = JLCheckTransformer(
        n_components=800,
        eps=0.3,
        min_recall=min_recall,
        on_violation="ignore",
        random_state=0,
    ).fit(X)
    report = model.check(X)
    assert report.holds is holds and model.passed_ == holds
    assert_allclose(report.recall, brute_force(X, model.transform(X), "euclidean"))
    assert f"{report.recall:.4f} (min_recall={min_recall})" in repr(report)


def test_the_scorer_agrees_with_the_search():
    X = load_digits().data[:600]
    model = search(TruncatedSVD(random_state=0), min_recall=0.9, metric="cosine").fit(X)
    score = make_quality_scorer("recall", metric="cosine")(model, X)
    assert score >= 0.9
    assert_allclose(score, model.quality_report_.recall, atol=1e-3)
