import pickle

import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier, KNeighborsTransformer
from sklearn.pipeline import make_pipeline

from skembedviz import FastTSNE
from skembedviz._tsne import placement
from skembedviz._tsne.affinities import conditional_probabilities
from skembedviz.metrics import quality_report, trustworthiness
from tests.tsne.common import divergences

rng = np.random.default_rng(0)
y = np.arange(300) % 3
X = rng.normal(size=(300, 12)) + 8 * np.eye(12)[y]
X.flags.writeable = False


def make(**params):
    return FastTSNE(**{"random_state": 0, "max_iter": 300} | params)


def separates(Z, labels=y):
    return cross_val_score(KNeighborsClassifier(), Z, labels).mean() > 0.97


@pytest.fixture(scope="module")
def fitted():
    return make().fit(X[:200])


def test_as_good_as_scikit_learn(digits, their_tsne):
    data = digits.data
    ours, theirs = FastTSNE(random_state=0).fit(data), their_tsne
    assert ours.n_iter_ == 750
    # One routine judges both maps, for scikit-learn only approximates its own KL.
    maps = ours.embedding_, theirs.embedding_
    kl = divergences(data, maps)
    recall = [quality_report(data, Z).recall for Z in maps]
    assert kl[0] < 1.01 * kl[1] and recall[0] > recall[1] - 0.01
    assert ours.kl_divergence_ == pytest.approx(kl[0], rel=1e-3)


@pytest.mark.parametrize("n_components", [1, 2])
def test_a_seed_gives_one_map_for_any_n_jobs(n_components, capsys, monkeypatch):
    monkeypatch.setattr("skembedviz._tsne.attraction.MIN_PART", 10_000)
    labels = np.arange(2100) % 3
    data = X[labels] + np.random.default_rng(1).normal(size=(2100, 12))
    Z = make(n_components=n_components, max_iter=90).fit_transform(data)
    assert Z.shape == (2100, n_components) and separates(Z, labels)
    assert capsys.readouterr().err == ""
    again = make(n_components=n_components, max_iter=90, n_jobs=3, verbose=True)
    assert_array_equal(again.fit_transform(data), Z)
    assert "90/90" in capsys.readouterr().err


def test_rows_are_placed_independently(fitted):
    batch = fitted.transform(np.vstack([X[200:], 1e30 * X[:1]]))[:-1]
    assert_allclose(
        np.vstack([fitted.transform(X[[i]]) for i in range(200, 300)]), batch, atol=1e-5
    )
    assert_allclose(
        pickle.loads(pickle.dumps(fitted)).transform(sp.csr_array(X[200:])),
        batch,
        atol=1e-5,
    )
    assert (
        KNeighborsClassifier().fit(fitted.embedding_, y[:200]).score(batch, y[200:])
        == 1
    )


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "correlation"])
@pytest.mark.parametrize("max_samples", [None, 150])
def test_training_rows_return_and_identical_rows_share(metric, max_samples):
    data = np.vstack([X, X[:5], np.tile(X[7], (400, 1))]) + 100
    model = make(metric=metric, max_samples=max_samples).fit(data)
    Z = model.embedding_
    assert_array_equal(Z[300:], Z[[*range(5), *[7] * 400]])
    assert_allclose(model.transform(data[::-3]), Z[::-3], atol=1e-5)
    assert separates(Z[:300])


def test_rows_at_distance_zero_share_a_place():
    data = np.vstack([X, 3 * X[:5], np.zeros((2, 12))])
    model = make(metric="cosine").fit(data)
    assert_array_equal(model.embedding_[300:305], model.embedding_[:5])
    assert_array_equal(model.transform(7 * data[[9, -1]]), model.embedding_[[9, -1]])


def test_a_row_between_clusters_joins_one(fitted):
    middles = (X[y == 0][:60] + X[y == 1][:60]) / 2
    to_map = cdist(fitted.transform(middles), fitted.embedding_).min(axis=1)
    gap = cdist(fitted.embedding_[y[:200] == 0], fitted.embedding_[y[:200] == 1]).min()
    assert to_map.max() < gap / 8


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "manhattan"])
def test_sparse_input(metric):
    data = sp.csr_array(X * (abs(X) > 1))
    model = make(metric=metric).fit(data[:200])
    assert separates(model.transform(data)) and separates(
        model.transform(data.toarray())
    )


def test_precomputed_distances_and_graphs():
    D = cdist(X, X)
    pipe = make_pipeline(make(metric="precomputed"), KNeighborsClassifier())
    assert cross_val_score(pipe, D, y, cv=2).min() == 1
    assert separates(make(metric="precomputed", max_samples=150).fit_transform(D))
    graph = make_pipeline(
        KNeighborsTransformer(n_neighbors=90), make(metric="precomputed")
    )
    Z = graph.fit_transform(X[:200])
    assert_array_equal(graph.transform(X)[:200], Z)
    assert separates(graph.transform(X))


@pytest.mark.parametrize(
    "data",
    [
        X * 1e300,
        X * 1e-300,
        (X * 1e30).astype("f4"),
        X + 1e9,
        np.vstack([X[1:], [X[0] * 1e40]])[np.r_[-1, :299]],
    ],
    ids=["huge", "tiny", "float32", "offset", "outlier"],
)
def test_extreme_values(data):
    Z = make().fit_transform(data)
    assert Z.dtype == data.dtype and abs(Z).max() < 100
    assert trustworthiness(X, Z) > 0.9


@pytest.mark.parametrize(
    "data", [X[:2], X[:20], np.eye(20), X[:20, :1], np.tile(X[:3], (99, 1))]
)
def test_few_rows_lower_the_perplexity(data):
    with pytest.warns(UserWarning, match="lowered"):
        model = make().fit(data)
    assert model.perplexity_ < 7 and model.perplexity == 30
    assert (
        np.isfinite(model.embedding_).all()
        and np.isfinite(model.transform(data + 0.1)).all()
    )


def test_init_and_learning_rate_are_used():
    start = X[:, :2] * 10
    Z = make(init=start, max_iter=1, learning_rate=1e-9).fit_transform(X)
    assert_allclose(Z, start - start.mean(axis=0), atol=1e-3)
    assert separates(make(init="random", learning_rate=50).fit_transform(X))


@pytest.mark.parametrize(
    ("params", "data", "message"),
    [
        ({"n_components": 3}, X, "sklearn.manifold.TSNE"),
        ({}, np.ones((300, 4)), "constant"),
        ({"perplexity": -1}, X, "perplexity must be"),
        ({"init": "spectral"}, X, "init must be"),
        ({"init": X[:9, :2]}, X, "init must have shape"),
        ({"init": X[:, :2] * 1e6}, X, "scale it down"),
        ({"metric": "precomputed"}, abs(X @ X.T), "similarities"),
    ],
)
def test_bad_input(params, data, message):
    with pytest.raises(ValueError, match=message):
        make(**params).fit(data)


def test_values_far_beyond_the_training_scale_are_refused(fitted):
    with pytest.raises(ValueError, match="times those seen in fit"):
        fitted.transform(X * 1e200)


@pytest.mark.parametrize("n_components", [1, 2])
def test_a_placed_row_equals_the_plain_iteration(n_components):
    rng = np.random.default_rng(0)
    embedding = 5 * rng.normal(size=(200, n_components))
    neighbors = rng.integers(200, size=(2100, 24))
    squared = np.sort(rng.random((2100, 24)), axis=1)
    placed = placement.place(embedding, neighbors, squared, 2)
    weights = conditional_probabilities(squared, placement.PERPLEXITY)
    for row in (0, 1, 2047, 2048, 2099):
        around, p = embedding[neighbors[row]], weights[row]
        cost = np.log1p(cdist(around[: placement.N_STARTS], around, "sqeuclidean")) @ p
        y = around[cost.argmin()]
        for _ in range(placement.N_STEPS):
            y = np.average(around, 0, p / (1 + np.square(y - around).sum(axis=1)))
        assert_allclose(placed[row], y, atol=1e-6)
