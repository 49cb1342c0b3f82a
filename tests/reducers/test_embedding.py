"""What ``from_estimator`` does with each kind of estimator."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.compose import make_column_transformer
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA, KernelPCA, TruncatedSVD
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis as LDA
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.feature_selection import SelectKBest, SelectPercentile
from sklearn.frozen import FrozenEstimator
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.manifold import (
    MDS,
    TSNE,
    Isomap,
    LocallyLinearEmbedding,
    SpectralEmbedding,
)
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsTransformer, NeighborhoodComponentsAnalysis
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import (
    FunctionTransformer,
    Normalizer,
    OneHotEncoder,
    StandardScaler,
)
from sklearn.random_projection import SparseRandomProjection

from skembedviz import EmbeddingComparisonDisplay, EmbeddingDisplay, FastTSNE
from skembedviz.metrics import make_quality_scorer, quality_report
from tests.helpers import NeverFitted, drawn

show = EmbeddingDisplay.from_estimator
rng = np.random.default_rng(0)
y = np.arange(120) % 3
X = rng.normal(size=(120, 6)) * [3, 3, 1, 1, 1, 0.1] + 2 * np.eye(6)[y]
X.flags.writeable = False


def tsne():
    return TSNE(max_iter=300, perplexity=15, random_state=0)


@pytest.mark.slow
def test_the_three_methods_on_the_digits(digits, their_tsne):
    methods = {
        "random": SparseRandomProjection(2, random_state=42),
        "SVD": TruncatedSVD(2),
        "t-SNE": their_tsne,
    }
    display = EmbeddingComparisonDisplay.from_estimators(
        methods, digits.data, digits.target
    )
    assert_allclose(display.scores_["trustworthiness"], [0.67, 0.75, 0.99], atol=0.007)
    assert (display.scores_["fit_time"][:2] > 0).all()


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::FutureWarning:sklearn.manifold")
@pytest.mark.parametrize(
    "estimator",
    [
        LDA(),
        NeighborhoodComponentsAnalysis(2),
        Isomap(n_neighbors=10),
        LocallyLinearEmbedding(n_neighbors=30),
        SpectralEmbedding(),
        MDS(n_init=1, random_state=0),
        GridSearchCV(LDA(), {"tol": [1e-4, 1e-3]}),
        GridSearchCV(PCA(), {"n_components": [2]}, scoring=make_quality_scorer()),
    ],
    ids=lambda estimator: type(estimator).__name__,
)
def test_unfitted_then_fitted_then_frozen(estimator):
    first = show(estimator, X, y)
    assert first.estimator_ is not estimator and first.fit_time > 0
    assert first.report == quality_report(X, first.embedding)
    for fitted in (first.estimator_, FrozenEstimator(first.estimator_)):
        again = show(fitted, X, y)
        assert again.estimator_ is fitted and "fit" not in again.caption_.get_text()
        assert_allclose(again.embedding, first.embedding, atol=0.02)


@pytest.mark.parametrize("labels", [y.tolist(), y[:, None], pd.DataFrame({"y": y})])
def test_a_supervised_step_takes_any_form_of_labels(labels):
    assert_allclose(show(LDA(), X, labels).embedding, LDA().fit_transform(X, y))


def test_a_fitted_estimator_places_other_rows():
    pca = PCA(2).fit(X[:50])
    assert_array_equal(show(pca, X[50:]).embedding, pca.transform(X[50:]))


def test_a_stored_embedding_needs_its_own_rows():
    fitted = make_pipeline(StandardScaler(), tsne()).fit(X)
    assert_array_equal(show(fitted, X).embedding, fitted[-1].embedding_)
    with pytest.raises(ValueError, match=r"fitted on 120 rows .* unfitted .* FastTSNE"):
        show(fitted, X[:100])
    with pytest.warns(UserWarning, match="close to chance"):
        show(fitted, X[::-1])


def test_a_frozen_step_is_not_refitted():
    scaler = StandardScaler().fit(X[:10])
    display = show(make_pipeline(FrozenEstimator(scaler), PCA(2)), X)
    assert_allclose(display.embedding, PCA(2).fit_transform(scaler.transform(X)))


@pytest.mark.parametrize(
    "last", [StandardScaler(), Normalizer(), FunctionTransformer()]
)
def test_every_reduction_counts(last):
    display = show(make_pipeline(PCA(2), "passthrough", last), X)
    assert display.X is X and display.report.recall < 0.9
    assert display.name == "PCA" and "against" not in display.caption_.get_text()


def test_references():
    pipe = make_pipeline(StandardScaler(), make_pipeline(PCA(4), PCA(2)))
    scaled = StandardScaler().fit_transform(X)
    expected = {"input": X, "auto": scaled, "last_step": PCA(4).fit_transform(scaled)}
    for reference, data in expected.items():
        display = show(pipe, X, reference=reference)
        assert_allclose(display.X, data)
        assert ("against PCA's input" in display.caption_.get_text()) == (data is not X)


@pytest.mark.parametrize("output", ["default", "pandas", "polars"])
def test_a_mixed_table_with_gaps(output):
    table = pd.DataFrame(
        np.where(X > 6, np.nan, X), index=np.arange(120)[::-1]
    ).add_prefix("x")
    table["kind"] = np.array(list("abc"))[y]
    columns = make_column_transformer(
        (SimpleImputer(), ["x0", "x1"]), (OneHotEncoder(sparse_output=False), ["kind"])
    )
    pipe = make_pipeline(columns, StandardScaler(), tsne()).set_output(transform=output)
    display = show(pipe, table, table["kind"])
    assert display.X.shape == (120, 5) and display.report.trustworthiness > 0.9
    assert_array_equal(display.to_frame().index, table.index)


def test_raw_text():
    texts = [" ".join(f"w{word}" for word in rng.integers(40, size=12)) for _ in y]
    pipe = make_pipeline(TfidfVectorizer(), TruncatedSVD(10), tsne())
    assert show(pipe, texts, y).X.shape == (120, 40)
    with pytest.warns(UserWarning, match="without scores"):
        assert show(pipe, texts, y, reference="input").report is None


@pytest.mark.parametrize(
    ("estimator", "data", "distances"),
    [
        (Isomap(metric="cosine"), X, cdist(X, X, "cosine")),
        (Isomap(p=3), X, cdist(X, X, "minkowski", p=3)),
        (Isomap(metric="precomputed"), cdist(X, X), cdist(X, X)),
    ],
)
def test_the_metric_is_the_steps_own(estimator, data, distances):
    display = show(estimator, data)
    expected = quality_report(distances, display.embedding, metric="precomputed")
    assert display.report.recall == expected.recall


def test_similarities_are_drawn_but_not_scored():
    with pytest.warns(UserWarning, match="without scores.*similarities"):
        assert show(KernelPCA(2, kernel="precomputed"), X @ X.T).report is None


def test_in_place_steps_leave_the_data_alone():
    data = X.copy()
    display = show(make_pipeline(StandardScaler(copy=False), PCA(2, copy=False)), data)
    assert_array_equal(data, X)
    assert_allclose(display.X, StandardScaler().fit_transform(X))


@pytest.mark.parametrize(
    ("estimator", "data", "message"),
    [
        (NeverFitted(), np.ones((120, 4)), "reaches NeverFitted is constant"),
        (
            make_pipeline(FunctionTransformer(np.zeros_like), tsne()),
            X,
            "reaches TSNE is constant",
        ),
        (NeverFitted(1), X, "Pass n_components=2"),
        (PCA(), X[:, :1], "1 column.* n_components=2"),
        (make_pipeline(NeverFitted(), LogisticRegression()), X, r"pipeline\[:-1\]"),
    ],
)
def test_no_map_can_be_had(estimator, data, message):
    with pytest.raises(ValueError, match=message):
        show(estimator, data, y)


@pytest.mark.parametrize("estimator", [PCA, X, "pca"])
def test_not_an_estimator(estimator):
    with pytest.raises(TypeError, match="from_embedding"):
        show(estimator, X)


def test_sparse_output_and_explained_variance():
    sparse = pytest.importorskip("scipy.sparse").csr_matrix(X)
    assert show(SparseRandomProjection(2, density=1), sparse).embedding.shape == (
        120,
        2,
    )
    display = drawn(show(PCA(3), X, components=(2, 0)))
    share = display.estimator_.explained_variance_ratio_[2]
    assert display.ax_.get_xlabel() == f"Component 3 ({share:.1%} of variance)"
    assert len(show(Isomap(), X).ax_.get_xticks()) == 0


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", ["openTSNE", "openTSNE.sklearn", "umap", "pacmap"])
@pytest.mark.integration
def test_other_libraries(name):
    module = pytest.importorskip(name)
    cls = getattr(module, {"umap": "UMAP", "pacmap": "PaCMAP"}.get(name, "TSNE"))
    if name.startswith("openTSNE"):  # whose steps are slow even on few rows
        cls = partial(cls, early_exaggeration_iter=100, n_iter=100)
    data = X.copy()  # their compiled code refuses read-only arrays
    display = show(cls(random_state=0), data, np.array(list("abc"))[y])
    assert (
        type(display.embedding) is np.ndarray and display.report.trustworthiness > 0.85
    )
    assert_allclose(display.embedding, show(cls(random_state=0), data).embedding)
    fitted = cls(random_state=0).fit(data)
    assert show(fitted, data).fit_time is None
    if name == "pacmap":  # refitted here, because the scaler is not fitted yet
        other = show(
            make_pipeline(StandardScaler(with_std=False), fitted), data[::-1].copy()
        )
        assert other.report.trustworthiness > 0.85


class NeedsLabels(TransformerMixin, BaseEstimator):
    def fit(self, X, y):
        self.means_ = np.array([X[y == label].mean(axis=0) for label in (0, 1)])
        return self

    def transform(self, X):
        return X @ self.means_.T


@pytest.mark.parametrize(
    "estimator",
    [
        make_pipeline(SelectKBest(k=5), PCA(2)),
        SelectPercentile(percentile=50),
        PLSRegression(2),
        NeedsLabels(),
    ],
    ids=lambda estimator: type(estimator).__name__,
)
def test_a_step_that_cannot_do_without_y_gets_it(estimator):
    expected = clone(estimator).fit(X, y).transform(X)
    assert_allclose(show(estimator, X, y).embedding, expected, atol=1e-9)


@pytest.mark.parametrize("reference", ["auto", "last_step"])
@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_a_graph_stands_for_the_rows_it_was_made_from(reference, metric):
    pipe = make_pipeline(
        StandardScaler(),
        KNeighborsTransformer(n_neighbors=91, metric=metric),
        FastTSNE(metric="precomputed", random_state=0),
    )
    display = show(pipe, X, reference=reference)
    scaled = StandardScaler().fit_transform(X)
    assert display.report == quality_report(scaled, display.embedding, metric=metric)
    assert "against KNeighborsTransformer's input" in display.caption_.get_text()
    assert show(display.estimator_, X[:60] + 0.1).report.trustworthiness > 0.8


def test_mahalanobis_with_a_given_covariance():
    covariance = np.cov(X.T) + np.eye(6)
    estimator = Isomap(
        n_neighbors=20,
        metric="mahalanobis",
        metric_params={"V": covariance},
        neighbors_algorithm="ball_tree",
    )
    display = show(estimator, X)
    D = cdist(X, X, "mahalanobis", VI=np.linalg.inv(covariance))
    assert display.report == quality_report(D, display.embedding, metric="precomputed")
