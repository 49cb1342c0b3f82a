import pickle

import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist, pdist
from sklearn.datasets import load_breast_cancer, make_swiss_roll
from sklearn.decomposition import PCA
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import (
    KNeighborsClassifier,
    KNeighborsTransformer,
    radius_neighbors_graph,
)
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


@pytest.mark.slow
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


@pytest.mark.slow
def test_the_lag_of_the_weak_edges_costs_no_quality(monkeypatch):
    data = make_swiss_roll(4000, random_state=0)[0]
    lagging = make(perplexity=8, max_iter=750).fit(data)
    monkeypatch.setattr("skembedviz._tsne.optimizer.WEAK_TURNS", 1)
    fresh = make(perplexity=8, max_iter=750).fit(data)
    assert lagging.kl_divergence_ < 1.015 * fresh.kl_divergence_


@pytest.mark.parametrize("n_components", [1, 2, 3])
def test_a_seed_gives_one_map_for_any_n_jobs(n_components, capsys):
    labels = np.arange(3100) % 3
    data = X[labels] + np.random.default_rng(1).normal(size=(3100, 12))
    params = {"n_components": n_components, "max_iter": 90, "neighbors": "approximate"}
    model = make(**params)
    Z = model.fit_transform(data)
    assert Z.shape == (3100, n_components) and separates(Z, labels)
    assert 0.95 <= model.neighbor_recall_ < 1 and capsys.readouterr().err == ""
    assert_array_equal(make(**params, n_jobs=3, verbose=True).fit_transform(data), Z)
    assert_array_equal(model.transform(data[::7]), Z[::7])
    shown = capsys.readouterr().err
    assert "Neighbors: 100%" in shown and "90/90" in shown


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
        np.c_[X, np.full(300, 1.7e18)],
        np.c_[X, np.full(300, 1e300)],
        np.vstack([X[1:], [X[0] * 1e40]])[np.r_[-1, :299]],
    ],
    ids=["huge", "tiny", "float32", "offset", "timestamp", "constant", "outlier"],
)
def test_extreme_values(data):
    Z = make().fit_transform(data)
    assert Z.dtype == data.dtype and abs(Z).max() < 100
    assert trustworthiness(X, Z) > 0.9 and len(np.unique(Z, axis=0)) == 300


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
        ({"n_components": 4}, X, "sklearn.manifold.TSNE"),
        ({}, np.ones((300, 4)), "constant"),
        ({"perplexity": -1}, X, "perplexity must be"),
        ({"init": "spectral"}, X, "init must be"),
        ({"init": X[:9, :2]}, X, "init must have shape"),
        ({"learning_rate": 1e39}, X, "learning_rate must be at most"),
        ({"early_exaggeration": 1e39}, X, "early_exaggeration must be at most"),
        ({"neighbors": "fast"}, X, "neighbors must be"),
        ({"neighbors": "approximate", "metric": "manhattan"}, X, "needs metric="),
        ({"metric": lambda a, b: -a @ b}, X[:99], "negative distance"),
        (
            {"metric": "precomputed"},
            sp.csr_array(
                np.pad(cdist(X, X), (0, 2))[1:, 1:] * np.r_[np.ones(299), 0, 0]
            ),
            "no neighbor for 2 rows",
        ),
        ({"metric": "precomputed"}, abs(X @ X.T), "similarities"),
    ],
)
def test_bad_input(params, data, message):
    with pytest.raises(ValueError, match=message):
        make(**params).fit(data)


def test_values_far_beyond_the_training_scale_are_refused(fitted):
    with pytest.raises(ValueError, match="times those seen in fit"):
        fitted.transform(X * 1e200)


@pytest.mark.parametrize("n_components", [1, 2, 3])
def test_a_placed_row_equals_the_plain_iteration(n_components):
    rng = np.random.default_rng(0)
    embedding = 5 * rng.normal(size=(200, n_components))
    neighbors = rng.integers(200, size=(2100, 24))
    squared = np.sort(rng.random((2100, 24)), axis=1)
    unit = np.sqrt(2) if n_components == 3 else 1  # the width of Student's t
    placed = placement.place(embedding * unit, neighbors, squared, 2) / unit
    weights = conditional_probabilities(squared, placement.PERPLEXITY)
    for row in (0, 1, 2047, 2048, 2099):
        around, p = embedding[neighbors[row]], weights[row]
        cost = np.log1p(cdist(around[: placement.N_STARTS], around, "sqeuclidean")) @ p
        y = around[cost.argmin()]
        for _ in range(placement.N_STEPS):
            y = np.average(around, 0, p / (1 + np.square(y - around).sum(axis=1)))
        assert_allclose(placed[row], y, atol=1e-6)


def test_three_components_keep_more_than_two(digits):
    data = digits.data[:600]
    flat, solid = (make(n_components=d, max_iter=500).fit(data) for d in (2, 3))
    assert solid.kl_divergence_ < 0.95 * flat.kl_divergence_
    assert solid.kl_divergence_ == pytest.approx(
        divergences(data, [solid.embedding_])[0], rel=1e-3
    )
    assert solid.transform(digits.data[600:]).shape == (664, 3)


def test_metric_params_reach_the_metric():
    tuned = make(metric="minkowski", metric_params={"p": 1}).fit(X[:200])
    plain = make(metric="manhattan").fit(X[:200])
    assert_allclose(tuned.transform(X), plain.transform(X), atol=1e-4)


def test_each_row_of_a_graph_uses_its_own_neighbors(digits):
    data = digits.data[:500]
    finder = KNeighborsTransformer(n_neighbors=91).fit(data)
    short = finder.transform(data).tolil()
    short.rows[0], short.data[0] = short.rows[0][-1:], short.data[0][-1:]
    for graph in (short.tocsr(), radius_neighbors_graph(data, 42, mode="distance")):
        model = make(metric="precomputed", max_iter=750).fit(graph)
        assert trustworthiness(data, model.embedding_) > 0.985
    new = finder.transform(digits.data[500:600]).tolil()
    new.rows[0], new.data[0] = new.rows[0][:2], new.data[0][:2]
    assert_allclose(
        model.transform(new.tocsr())[1:], model.transform(new.tocsr()[1:]), atol=1e-5
    )


def test_a_graph_of_rows_with_many_copies():
    data = np.vstack([X, X[:2].repeat(100, axis=0)])
    pipe = make_pipeline(
        KNeighborsTransformer(n_neighbors=91), make(metric="precomputed")
    )
    Z = pipe.fit_transform(data)
    assert_array_equal(Z[300:], Z[:2].repeat(100, axis=0))
    assert_array_equal(pipe.transform(data), Z)
    assert separates(Z[:300]) and (Z[0] != Z[1]).all()


@pytest.mark.filterwarnings("ignore:perplexity=30 needs")
@pytest.mark.parametrize(
    "places",
    [
        [[0, 0], [1, 0], [3, 1], [4, 1]],
        [[0, 0], [1, 0], [5, 0]],
        [[0, 0], [1, 0], [0, 3], [1, 3], [9, 9], [9, 8]],
    ],
)
@pytest.mark.parametrize("seed", range(3))
def test_a_few_distinct_rows_get_a_place_each(places, seed):
    Z = make(random_state=seed, max_iter=750).fit_transform(
        np.repeat(places, 50, axis=0)
    )
    gaps = pdist(Z[::50])
    assert gaps.min() > 0.01 * gaps.max()


@pytest.mark.slow
@pytest.mark.parametrize("shrink", [1, 5, 25])
def test_a_wide_start_is_as_good_as_any(shrink):
    data = load_breast_cancer().data
    start = PCA(2).fit_transform(data) / shrink
    given, usual = (make(init=init, max_iter=750).fit(data) for init in (start, "pca"))
    assert given.kl_divergence_ < 1.1 * usual.kl_divergence_


@pytest.mark.parametrize("n_components", [1, 2, 3])
@pytest.mark.parametrize("n_copies", [1, 50])
def test_few_distinct_rows_each_get_a_spot(n_components, n_copies):
    blocks = np.arange(4).repeat(n_copies)
    D = np.array([[0, 5, 10, 10], [5, 0, 10, 10], [10, 10, 0, 5], [10, 10, 5, 0]])
    model = FastTSNE(n_components, metric="precomputed", random_state=0)
    with pytest.warns(UserWarning, match="perplexity"):
        spots = model.fit_transform(D[blocks][:, blocks])[::n_copies]
    gaps = pdist(spots)
    assert gaps.min() > 0.05 * gaps.max() and gaps[[0, 5]].mean() < gaps[1:5].mean()


@pytest.mark.parametrize(
    "params",
    [{"metric": "cosine"}, {"metric": "precomputed"}, {"metric_params": {"p": 3}}],
)
def test_rows_are_placed_by_the_metric_of_the_fit(params, digits):
    tsne = FastTSNE(max_iter=100, random_state=0).fit(digits.data[:200])
    places = tsne.transform(digits.data[200:250])
    for later in (tsne.set_params(**params), pickle.loads(pickle.dumps(tsne))):
        assert np.array_equal(later.transform(digits.data[200:250]), places)
