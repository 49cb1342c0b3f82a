import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA, TruncatedSVD
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import RidgeClassifier
from sklearn.manifold import TSNE
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer, StandardScaler
from sklearn.random_projection import GaussianRandomProjection, SparseRandomProjection

from skembedviz import JLCheckTransformer, JLProjection
from skembedviz.exceptions import DistortionError, DistortionWarning
from skembedviz.metrics import distortion_report
from tests.reference import ratios


def test_it_transforms_as_the_projection_that_it_checked(wide):
    given = GaussianRandomProjection(200)
    check = JLCheckTransformer(given, eps=0.7, random_state=3).fit(wide)
    assert given.random_state is None and not hasattr(given, "components_")
    assert (check.estimator_.eps, check.estimator_.random_state) == (0.1, 3)
    assert_array_equal(check.transform(wide), check.estimator_.transform(wide))
    assert check.report_ == distortion_report(wide, check.transform(wide), eps=0.7)
    assert pickle.loads(pickle.dumps(check)).report_ == check.report_


def test_own_seed_and_dimension_rule(wide):
    given = JLProjection(7, random_state=5)
    check = JLCheckTransformer(given, on_violation="ignore", random_state=3).fit(wide)
    assert (check.n_components_, check.estimator_.random_state) == (7, 5)
    assert check.set_params(n_components=9).fit(wide).n_components_ == 9


def test_y_reaches_the_estimator(digits):
    check = JLCheckTransformer(LinearDiscriminantAnalysis(), on_violation="ignore")
    assert check.fit(digits.data, digits.target).n_components_ == 6


def test_check_and_score_use_the_rows_given(wide):
    check = JLCheckTransformer(n_components=100, eps=0.2, max_violation_rate=0.5)
    new = wide[300:]
    expected = np.mean(
        abs(ratios(new, check.fit(wide[:300]).transform(new)) - 1) <= 0.2
    )
    assert check.passed_ and not check.report_.holds
    assert check.score(new) == pytest.approx(expected)
    assert check.check(new).n_samples == 100


def test_failure_warns_raises_or_is_ignored(wide):
    check = JLCheckTransformer(n_components=10)
    with pytest.warns(DistortionWarning, match="79,800 pairs .* too few components"):
        report = check.fit(wide).report_
    assert not check.passed_
    with pytest.raises(DistortionError, match='n_components="search"'):
        check.set_params(on_violation="raise").fit(wide[:, :50])
    assert (check.report_, check.n_features_in_) == (report, 600)
    assert not check.set_params(on_violation="ignore").fit(wide).passed_


@pytest.mark.parametrize(
    ("estimator", "cause"),
    [
        (SparseRandomProjection(800), "density .* too low for sparse rows"),
        (TruncatedSVD(20), "only shrinks"),
        (GaussianRandomProjection(20), "too few components"),
        (make_pipeline(TruncatedSVD(20), StandardScaler()), "changes the scale"),
    ],
)
def test_warning_names_the_cause(hashed, estimator, cause):
    X = hashed[:, np.unique(hashed.indices)]
    with pytest.warns(DistortionWarning, match=cause):
        JLCheckTransformer(estimator, eps=0.3, random_state=0).fit(X)


@pytest.mark.parametrize("rate", [0, 0.01])
@pytest.mark.parametrize("seed", range(4))
def test_search_is_confirmed_by_pdist_and_is_short(wide, rate, seed):
    check = JLCheckTransformer(eps=0.3, max_violation_rate=rate, random_state=seed)
    assert np.mean(abs(ratios(wide, check.fit_transform(wide)) - 1) > 0.3) <= rate
    results = check.search_results_
    assert check.n_components_ == results["n_components"][results["passed"]].min()
    assert check.n_components_ < (150 if rate else 290)
    assert len(results["passed"]) <= 5


def test_search_follows_data_of_low_rank(wide):
    X = wide[:, :2] @ wide[:2]
    assert JLCheckTransformer(eps=0.3, random_state=0).fit(X).n_components_ < 120


def test_search_on_hashed_text(hashed):
    check = JLCheckTransformer(eps=0.3, random_state=0).fit(hashed)
    assert check.passed_ and check.n_components_ < check.report_.jl_min_dim
    assert len(pickle.dumps(check)) < 100_000


@pytest.mark.parametrize("wrap", [lambda e: e, make_pipeline])
def test_search_finds_the_very_smallest_pca(digits, wrap):
    X = digits.data[:300]
    check = JLCheckTransformer(wrap(PCA()), n_components="search", eps=0.3).fit(X)
    passing = [
        k for k in range(1, 65) if ratios(X, PCA(k).fit_transform(X)).min() >= 0.7
    ]
    assert check.n_components_ == passing[0]


def test_search_stays_within_what_the_estimator_accepts(wide):
    check = JLCheckTransformer(PCA(), n_components="search", eps=0.01)
    assert check.fit(wide[:30]).n_components_ == 29


@pytest.mark.slow
@pytest.mark.parametrize("max_samples", [60, 300])
def test_sampled_search_ends_on_a_fresh_sample(wide, max_samples):
    n_retries = 0
    for seed in range(8):
        check = JLCheckTransformer(eps=0.3, max_samples=max_samples, random_state=seed)
        results, report = check.fit(wide).search_results_, check.report_
        assert results["fresh_sample"][-1] and results["passed"][-1]
        assert report.max_distortion == results["max_distortion"][-1]
        assert (report.exact, report.n_samples_checked) == (False, max_samples)
        pair = wide[list(report.worst_pair)]
        assert_allclose(
            abs(ratios(pair, check.transform(pair)) - 1), report.max_distortion
        )
        n_retries += results["fresh_sample"].sum() - 1
    assert n_retries > 0


def test_it_says_when_no_reduction_passes(wide):
    X = wide[:, :10]
    with pytest.warns(DistortionWarning, match="No reduction passes.* all 10 dim"):
        assert JLCheckTransformer(on_violation="raise").fit(X).passed_
    check = JLCheckTransformer(JLProjection(kind="gaussian"), n_components="search")
    with pytest.warns(DistortionWarning, match="No reduction passes.* 10 components"):
        assert not check.fit(X).passed_


def test_the_bound_of_a_given_estimator_is_for_all_rows(wide):
    for cls in (JLProjection, GaussianRandomProjection):
        check = JLCheckTransformer(cls(eps=0.5), max_samples=10, on_violation="ignore")
        assert check.fit(wide).n_components_ == cls(eps=0.5).fit(wide).n_components_
    with pytest.raises(ValueError, match="only 600 features"):
        JLCheckTransformer(GaussianRandomProjection(), max_samples=10).fit(wide)


@pytest.mark.parametrize("cls", [JLProjection, JLCheckTransformer])
def test_in_a_column_transformer_in_a_grid_search(digits, cls):
    X = pd.DataFrame(digits.data, index=np.arange(1264)[::-1]).add_prefix("p")[:300]
    step = cls(random_state=0)
    if cls is JLCheckTransformer:
        step.set_params(on_violation="ignore")
    columns = make_column_transformer((step, list(X)[1:]), remainder="passthrough")
    pipe = make_pipeline(columns, RidgeClassifier()).set_output(transform="pandas")
    name = f"columntransformer__{cls.__name__.lower()}__n_components"
    search = GridSearchCV(clone(pipe), {name: [2, 40]}, cv=2).fit(
        X, digits.target[:300]
    )
    output = search.best_estimator_[0].transform(X)
    assert output.shape == (300, 41)
    assert_array_equal(output.index, X.index)


@pytest.mark.parametrize("table", [pd.DataFrame, pl.DataFrame])
@pytest.mark.parametrize("method", ["fit", "partial_fit"])
def test_an_estimator_may_pick_columns_by_name(wide, table, method):
    X = table({"a": wide[:, 0], "b": np.zeros(400)})
    check = JLCheckTransformer(
        make_column_transformer(("passthrough", ["a"])), max_samples=50
    )
    assert getattr(check, method)(X).passed_
    assert check.transform(X).shape == (400, 1)


def test_an_in_place_estimator_changes_neither_data_nor_report(B):
    X = B.copy()
    check = JLCheckTransformer(Normalizer(copy=False), on_violation="ignore").fit(X)
    check.transform(X)
    assert_array_equal(X, B)
    assert check.report_.mean_ratio == pytest.approx(1 / 300, rel=0.05)


@pytest.mark.parametrize(
    ("params", "error", "message"),
    [
        ({"n_components": "serach"}, ValueError, "n_components must be"),
        ({"on_violation": "warning"}, ValueError, "on_violation must be"),
        ({"max_violation_rate": 2}, ValueError, "max_violation_rate must be"),
        ({"max_samples": 1}, ValueError, "max_samples must be"),
        ({"estimator": Normalizer(), "n_components": 3}, ValueError, "no n_components"),
        ({"estimator": TSNE()}, TypeError, "fit and transform"),
    ],
)
def test_bad_parameters(B, params, error, message):
    with pytest.raises(error, match=message):
        JLCheckTransformer(**params).fit(B)


def test_it_tries_one_dimension_fewer_before_it_keeps_them_all(digits):
    check = JLCheckTransformer(eps=0.3, random_state=0).fit(digits.data)
    assert check.passed_ and check.n_components_ == 63


@pytest.mark.parametrize(
    ("dtype", "value", "advice"),
    [("f4", 1.7e9, "use float64"), ("f8", 1.7e18, r"Center the columns\.")],
)
def test_a_timestamp_gets_the_verdict_of_pdist(wide, dtype, value, advice):
    X = np.c_[wide[:100, :400], np.full(100, value)].astype(dtype)
    with pytest.warns(DistortionWarning, match=advice):
        check = JLCheckTransformer(eps=0.4, random_state=0).fit(X)
    outside = np.mean(abs(ratios(X, check.transform(X)) - 1) > 0.4)
    assert (check.passed_, check.report_.n_pairs) == (False, 4950)
    assert check.report_.violation_rate == pytest.approx(outside)


@pytest.mark.parametrize("eps", [1e-9, 1e-11])
def test_a_tiny_eps_asks_for_the_lossless_dimension(B, eps):
    X = B[:, :150]
    assert JLProjection(eps=eps).fit(X).n_components_ == 150
    with pytest.warns(DistortionWarning, match="all 150 dimensions"):
        check = JLCheckTransformer(eps=eps, random_state=0).fit(X)
    assert check.passed_
    assert check.report_.jl_min_dim == pytest.approx(8 * np.log(100) / eps**2)


def test_advice_on_a_pca_says_which_goal_it_serves(wide):
    with pytest.warns(
        DistortionWarning, match="every distance .* JLProjection.* neighbors"
    ):
        JLCheckTransformer(PCA(200)).fit(wide)


def test_a_search_shows_one_bar(wide, capsys):
    JLCheckTransformer(eps=0.3, verbose=True, random_state=0).fit(wide)
    shown = capsys.readouterr().err
    assert "Search" in shown and shown.count("\n") == 1 and "\x1b" not in shown
