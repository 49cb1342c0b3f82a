"""Large distances, warm starts, approximate searches and rows on disk."""

import pickle

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial import procrustes
from scipy.spatial.distance import cdist, pdist
from sklearn.datasets import make_blobs
from sklearn.decomposition import PCA
from sklearn.metrics import silhouette_score
from sklearn.preprocessing import normalize

from skembedviz import EmbeddingDisplay, FastTSNE
from skembedviz._neighbors import NeighborIndex
from skembedviz._tsne import estimator, initialization
from skembedviz._tsne.fingerprints import draw_distinct, fingerprint_rows
from skembedviz._tsne.schedule import Unfolding
from skembedviz.metrics import quality_report

y = np.arange(450) % 3
X = np.random.default_rng(0).normal(size=(450, 10)) * np.array([0.1, 1, 3])[y, None]
X[:, 0] += np.array([0, 15, 400])[y]


def make(**params):
    return FastTSNE(**{"random_state": 0} | params)


@pytest.mark.slow
@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "precomputed"])
@pytest.mark.parametrize("params", [{}, {"init": "random"}, {"n_components": 3}])
def test_with_global_weight_the_far_blob_lands_far(metric, params):
    rows = cdist(X, X) if metric == "precomputed" else X
    Z = make(global_weight=0.5, metric=metric, **params).fit_transform(rows)
    near, _, far = pdist([Z[y == blob].mean(axis=0) for blob in range(3)])
    assert far > 4 * near
    assert silhouette_score(Z, y) > 0.4


@pytest.mark.parametrize("n_components", [1, 2, 3])
def test_a_weight_of_one_is_the_linear_map(n_components):
    model = make(n_components=n_components, global_weight=1).fit(X[:200])
    expected = PCA(n_components).fit_transform(X[:200])
    assert procrustes(expected, model.embedding_)[2] < 1e-9 and model.n_iter_ == 0


def test_more_weight_trades_neighbors_for_distances(digits):
    reports = [
        quality_report(
            digits.data[:400], make(global_weight=w).fit_transform(digits.data[:400])
        )
        for w in (0, 0.6, 0.8, 0.99)
    ]
    assert (np.diff([report.recall for report in reports]) < 0).all()
    assert reports[0].distance_spearman < reports[2].distance_spearman


def test_exaggeration_draws_groups_tighter(digits):
    rows, labels = digits.data[:400], digits.target[:400]
    plain, tight = (make(exaggeration=e).fit_transform(rows) for e in (1, 4))
    assert silhouette_score(tight, labels) > silhouette_score(plain, labels)


@pytest.mark.slow
def test_long_steps_reach_the_divergence_of_plain_ones(monkeypatch):
    rows = make_blobs(5200, n_features=8, centers=9, random_state=0)[0]
    quick = make().fit(rows)
    monkeypatch.setattr(estimator, "MAX_PLAIN_ROWS", len(rows))
    plain = make().fit(rows)
    assert quick.n_iter_ < plain.n_iter_ / 3 == 250
    assert quick.kl_divergence_ < 1.02 * plain.kl_divergence_


@pytest.mark.slow
def test_long_steps_leave_no_row_far_from_its_blob():
    rows, blobs = make_blobs(10_000, n_features=30, centers=260, random_state=0)
    Z = make().fit_transform(rows)
    centers = np.array([np.median(Z[blobs == blob], axis=0) for blob in range(260)])
    distances = np.linalg.norm(Z - centers[blobs], axis=1)
    assert distances.max() < 8 * np.median(distances)


def exaggerations_while_growing(spreads, is_random=False):
    """Return the early exaggerations of a map that has these spreads at each look."""
    y = spreads[0] * np.array([[-1.0, 0], [1, 0]])
    taken = []
    for step, value in enumerate(Unfolding(y, 750, 12, 1, is_random), start=1):
        taken.append(value)
        y[:, 0] = np.array([-1, 1]) * spreads[min(step // 5, len(spreads) - 1)]
    return taken


def test_the_exaggeration_ends_once_the_map_stops_growing():
    spreads = [1e-4, 1e-2, 1, 2, 2.1]
    assert exaggerations_while_growing(spreads) == [12] * 20
    assert exaggerations_while_growing(spreads, is_random=True) == [12] * 250


def test_the_exaggeration_falls_while_the_map_shrinks():
    taken = exaggerations_while_growing([1e-4, 1e-5, 1e-6, 1e-7, 1e-3, 1, 1])
    assert taken[::5] == pytest.approx([12, 12, 8.4, 5.88, 5.88, 5.88])


@pytest.mark.slow
@pytest.mark.parametrize("params", [{}, {"global_weight": 0.5}, {"max_samples": 450}])
def test_a_warm_start_keeps_the_old_rows_in_place(digits, params):
    model = make(warm_start=True, **params)
    old = model.fit_transform(digits.data[:500])
    order = np.random.default_rng(0).permutation(550)
    new = model.fit_transform(digits.data[order])[np.argsort(order)]
    assert procrustes(old, new[:500])[2] < 0.02
    assert np.corrcoef(old.ravel(), new[:500].ravel())[0, 1] > 0.98  # it did not turn
    fresh = make(**params).fit_transform(digits.data[:550])
    ours, theirs = (quality_report(digits.data[:550], Z).recall for Z in (new, fresh))
    assert ours > theirs - 0.02


@pytest.mark.parametrize(
    ("params", "rows", "words"),
    [
        ({}, X[:, :4], "warm_start needs the columns"),
        ({"n_components": 3}, X, "n_components of the last fit"),
        ({"global_weight": 1.5}, X, "from 0 to 1"),
        ({"exaggeration": 0}, X, "exaggeration"),
    ],
)
def test_a_refused_fit_leaves_the_last_map(params, rows, words):
    model = make(warm_start=True, max_iter=30).fit(X)
    with pytest.raises(ValueError, match=words):
        model.set_params(**params).fit(rows)
    assert_array_equal(model.transform(X), model.embedding_)


def test_global_weight_refuses_a_graph():
    with pytest.raises(ValueError, match="sparse graph"):
        make(global_weight=0.5, metric="precomputed").fit(sp.csr_array(cdist(X, X)))


def texts_like(n, seed):
    rng = np.random.default_rng(seed)
    words = np.minimum(rng.zipf(1.3, (n, 12)), 3000).ravel()
    rows = np.arange(n).repeat(12)
    weights = np.log1p(words) * (rows % 97 > 0)  # with some empty rows
    return sp.csr_array((weights, (rows, words)), shape=(n, 3001))


@pytest.mark.slow
@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize("is_signed", [False, True])
def test_the_search_of_sparse_rows_finds_what_it_says(metric, is_signed):
    rows = texts_like(5000, 0)
    if is_signed:
        rows.data *= np.where(rows.indices % 2, 1, -1)
    index = NeighborIndex(rows, np.arange(5000), metric, may_prune=True)
    rough, true = (
        index.graph(30, method=method, rng=np.random.default_rng(0))
        for method in ("approximate", "exact")
    )
    share = np.mean(rough.distances <= true.distances[:, -1:] * (1 + 1e-9))
    assert share > 0.95 and rough.recall == pytest.approx(share, abs=0.015)
    assert (rough.indices != np.arange(5000)[:, None]).all()
    assert (np.diff(np.sort(rough.indices)) > 0).all()


@pytest.mark.parametrize("is_sparse", [False, True])
def test_an_approximate_transform_does_not_depend_on_the_batch(is_sparse):
    rows = (
        texts_like(1200, 0) if is_sparse else np.random.default_rng(0).random((1200, 6))
    )
    model = make(neighbors="approximate", max_iter=60).fit(rows[:1000])
    placed = model.transform(rows[1000:])
    assert_allclose(model.transform(rows[1100:1103]), placed[100:103])
    assert_array_equal(pickle.loads(pickle.dumps(model)).transform(rows[1000:]), placed)


@given(st.lists(st.integers(0, 30), min_size=1, max_size=80), st.integers(1, 40))
def test_a_sample_has_as_many_distinct_rows_as_there_can_be(values, size):
    rows = np.array(values, dtype=float)[:, None]
    sample = draw_distinct(rows.__getitem__, len(rows), size, np.random.default_rng(0))
    assert (
        len(np.unique(sample.rows)) == len(sample.rows) == min(size, len(set(values)))
    )
    assert_array_equal(sample.rows, rows[np.sort(sample.positions)])


def test_a_memmap_gives_the_map_of_its_rows_block_by_block(tmp_path, monkeypatch):
    expected = make(max_samples=200).fit_transform(X)
    np.save(tmp_path / "X.npy", X)
    monkeypatch.setattr(estimator, "BLOCK_VALUES", 1000)
    on_disk = np.load(tmp_path / "X.npy", mmap_mode="r+")
    assert_allclose(make(max_samples=200).fit_transform(on_disk), expected)
    on_disk[-1] = np.nan
    with pytest.raises(ValueError, match="NaN"):
        make(max_samples=200).fit(on_disk)


@pytest.mark.integration
def test_dask_gives_the_same_map_on_a_cluster_and_transforms_lazily(client):
    import dask.array as da

    lazy = da.from_array(X, chunks=(100, 4))
    model = make(max_samples=200).fit(lazy)
    assert_allclose(model.embedding_, make(max_samples=200).fit_transform(X))
    placed, expected = model.transform(lazy + 0.5), model.transform(X + 0.5)
    model.fit(X[::-1])
    assert isinstance(placed, da.Array)
    assert_allclose(placed.compute(), expected)
    with pytest.raises(ValueError, match="features"):
        model.transform(lazy[:, :3])


@pytest.mark.integration
def test_a_large_dask_array_is_scored_within_a_sample_and_never_read_whole(monkeypatch):
    import dask.array as da

    monkeypatch.setattr("skembedviz._utils.rows.MAX_LOADED", 100)
    monkeypatch.setattr("skembedviz._analysis.scoring.STREAM_ROWS", 150)
    convert = da.Array.__array__

    def refuse_the_input(array, *arguments, **params):
        assert array.shape != X.shape
        return convert(array, *arguments, **params)

    monkeypatch.setattr(da.Array, "__array__", refuse_the_input)
    display = EmbeddingDisplay.from_estimator(
        make(max_samples=200), da.from_array(X, 100)
    )
    assert "scored among 150 random rows" in display.caption_.get_text()
    rows = display.report.sample_indices
    expected = quality_report(X[rows], display.embedding[rows])
    assert_allclose(display.report.sample_recall, expected.sample_recall)


def test_input_density_tells_tight_groups_from_loose_ones():
    rows = np.vstack([X, X[:50]])  # copies add nothing
    display = EmbeddingDisplay.from_estimator(PCA(2), rows, color_by="input_density")
    radii = np.sort(cdist(X, X))[:, 1:11].mean(axis=1)
    found = display.to_frame(["input_density"])["input_density"]
    assert_allclose(found, (np.median(radii) / radii)[np.r_[:450, :50]])
    assert display.colorbar_.ax.get_ylabel() == "input density"
    display.data = {"input_density": ["mine"] * 500}
    assert display.plot().colorbar_ is None


def kept_neighbors(model):
    neighbors, order = model._graph[:2]
    return order[neighbors][np.argsort(order)]


@given(
    seed=st.integers(0, 99),
    n_added=st.integers(0, 40),
    metric=st.sampled_from(["euclidean", "cosine"]),
    form=st.sampled_from([np.float64, np.float32, sp.csr_array]),
)
def test_a_grown_graph_has_the_true_neighbors(seed, n_added, metric, form):
    rng = np.random.default_rng(seed)
    rows = rng.normal(size=(100 + n_added, 6)).astype(np.float32).astype(float)
    rows[100::2] = rows[100::2] / 64 + 0.5  # a crowd, of which some rows gain many
    rows = form(rows)
    model = make(perplexity=9, metric=metric, warm_start=True, max_iter=1)
    model.fit(rows[:100])
    rows = rows[rng.permutation(100 + n_added)]
    with pytest.MonkeyPatch.context() as patch:
        patch.delattr(NeighborIndex, "graph")  # no search of all rows
        found = kept_neighbors(model.fit(rows))
    rows = sp.csr_array(rows).toarray().astype(float)
    D = cdist(rows, rows, metric) + np.diag(np.full(len(rows), np.inf))
    assert_allclose(np.take_along_axis(D, found, 1), np.sort(D)[:, :27], atol=1e-12)


@pytest.mark.parametrize(
    ("rows", "params"),
    [
        (slice(20, 320), {}),
        (slice(320), {"perplexity": 20}),
        (slice(320), {"metric": "cosine"}),
        (slice(320), {"metric": "minkowski", "metric_params": {"w": np.ones(10)}}),
    ],
)
def test_a_kept_graph_is_not_used_for_other_rows_or_settings(rows, params):
    model = make(warm_start=True, max_iter=1).fit(X[:300]).set_params(**params)
    fresh = make(warm_start=True, max_iter=1, **params).fit(X[rows])
    for _ in range(2):
        model = pickle.loads(pickle.dumps(model)).fit(X[rows])
        assert_array_equal(kept_neighbors(model), kept_neighbors(fresh))


def test_a_graph_that_was_approximate_says_what_it_has_found():
    rows = np.random.default_rng(0).normal(size=(2200, 20))
    model = make(warm_start=True, neighbors="approximate", perplexity=5, max_iter=1)
    found = kept_neighbors(model.fit(rows[:2000]).fit(rows))
    true = np.argsort(cdist(rows, rows))[:, 1:16]
    share = (found[:, :, None] == true[:, None]).any(axis=2).mean()
    assert 0.95 < share < 1 and model.neighbor_recall_ == pytest.approx(share, abs=0.01)
    model.set_params(neighbors="exact").fit(rows)
    assert_array_equal(kept_neighbors(model), true)


def test_added_rows_start_where_transform_puts_them(digits):
    rows = digits.data[:560] + np.random.default_rng(0).random((560, 64))
    model = make(warm_start=True).fit(rows[:500])
    expected = model.transform(rows)
    start = model.set_params(max_iter=1, learning_rate=1e-9).fit_transform(rows)
    assert_allclose(start, expected - expected.mean(axis=0), atol=0.01)


def test_a_large_map_takes_more_steps_after_more_change(monkeypatch):
    monkeypatch.setattr(estimator, "MAX_PLAIN_ROWS", 100)
    model = make(warm_start=True).fit(X[:200])
    assert model.fit(X[:220]).n_iter_ == 20
    assert model.fit(X[:275]).n_iter_ == 60
    assert model.set_params(exaggeration=2).fit(X[:275]).n_iter_ == 180


@given(st.lists(st.sampled_from([0.0, -0.0, 1, -1, 2, 0.5]), min_size=3, max_size=90))
def test_only_equal_rows_share_a_fingerprint_in_any_format(values):
    rows = np.reshape(values[: len(values) // 3 * 3], (-1, 3)).astype(float)
    fingerprints = fingerprint_rows(rows)
    assert_array_equal(fingerprints[:, None] == fingerprints, cdist(rows, rows) == 0)
    for form in (np.float32, np.asfortranarray, sp.csr_array):
        assert_array_equal(fingerprint_rows(form(rows)), fingerprints)


@pytest.mark.parametrize("unit_rows", [False, True])
def test_the_start_of_many_rows_is_close_to_their_pca(monkeypatch, unit_rows):
    monkeypatch.setattr(initialization, "FITTED_ROWS", 1000)
    rows = np.random.default_rng(0).normal(size=(3000, 5)) * [9, 3, 1, 1, 1] + 1
    found = initialization.principal_components(rows * 1e200, 2, unit_rows, 0)
    expected = PCA(2).fit_transform(normalize(rows) if unit_rows else rows)
    assert procrustes(expected, found)[2] < 0.01


def test_rows_are_copied_unless_they_cannot_change():
    rows = X[:100].copy()
    view = rows.view()
    view.flags.writeable = False
    assert not np.shares_memory(make(max_iter=1).fit(view)._train, rows)
    rows.flags.writeable = False
    assert make(max_iter=1).fit(rows)._train is rows
