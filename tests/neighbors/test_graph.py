"""The one graph: however it comes about, it is that of a full sort."""

import pickle

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

from skembedviz import FastTSNE
from skembedviz._neighbors import (
    NeighborGraph,
    NeighborIndex,
    NeighborSearch,
)
from skembedviz._neighbors.postings import Postings
from skembedviz._reducers import embed


def search(metric="euclidean"):
    return NeighborSearch(metric, "auto", None, 0, False)


def sorted_neighbors(X, order, k, metric="euclidean", new=None):
    """Return places in ``order``; a tie goes to the earlier."""
    D = cdist(X[order] if new is None else new, X[order], metric).round(10)
    if new is None:
        np.fill_diagonal(D, np.inf)
    return np.argsort(D, axis=1, kind="stable")[:, :k]


def rows_with_ties_and_copies(seed, n_levels):
    rng = np.random.default_rng(seed)
    X = rng.integers(1, n_levels, (150, 5)).astype(float)
    return rng.permutation(np.vstack([X, X[rng.integers(4, size=seed % 90)]]))


@pytest.mark.slow
@settings(max_examples=25)
@given(
    seed=st.integers(0, 999),
    n_levels=st.sampled_from([4, 1000]),
    metric=st.sampled_from(["euclidean", "cosine", "cityblock"]),
    form=st.sampled_from([np.asarray, sp.csr_array]),
)
def test_a_graph_from_the_search_of_a_fit(seed, n_levels, metric, form):
    X = rows_with_ties_and_copies(seed, n_levels)
    fitted = embed(
        FastTSNE(perplexity=15, metric=metric, max_iter=1), form(X)
    ).neighbors
    graph = NeighborGraph.of(form(X), search(metric), 30, fitted=fitted)
    assert graph.starts_from_fit and graph.found.recall == 1
    some = np.arange(0, len(graph), 7)
    assert_array_equal(graph.nearest_to(some, 5), graph.found.indices[some, :5])
    assert_array_equal(
        graph.found.indices, sorted_neighbors(X, graph.order, 30, metric)
    )


def test_an_approximate_fit_says_how_many_it_found(monkeypatch):
    X = np.random.default_rng(0).normal(size=(1500, 12))
    fitted = embed(
        FastTSNE(perplexity=12, neighbors="approximate", max_iter=1), X
    ).neighbors
    assert not NeighborGraph.of(X, search(), 30, fitted=fitted).starts_from_fit
    monkeypatch.setattr("skembedviz._neighbors.index.MAX_EXACT_SEARCH", 1000)
    graph = NeighborGraph.of(X, search(), 30, fitted=fitted)
    true = sorted_neighbors(X, graph.order, 30)
    found = (graph.found.indices[:, :, None] == true[:, None]).mean() * 30
    assert graph.starts_from_fit and found < 1
    assert graph.found.recall == pytest.approx(found, abs=0.01)


def test_a_fit_of_a_sample_hands_over_no_neighbors(G):
    fitted = embed(FastTSNE(max_samples=200, max_iter=1), G).neighbors
    assert fitted is None


@pytest.mark.parametrize("output", ["default", "pandas"])
def test_a_fit_that_hands_over_its_neighbors_is_an_ordinary_fit(G, output):
    table = pd.DataFrame(G, index=np.arange(300) + 7, columns=list("abcde"))
    tsne = FastTSNE(max_iter=5, random_state=0).set_output(transform=output)
    result = embed(tsne, table)
    expected = tsne.fit_transform(table)
    assert result.neighbors is not None and type(result.embedding) is type(expected)
    assert pd.DataFrame(result.embedding).equals(pd.DataFrame(expected))
    assert len(pickle.dumps(result.estimator)) == len(pickle.dumps(tsne))


def test_a_subclass_of_the_tsne_is_fitted_by_its_own_methods(G):
    class Mirrored(FastTSNE):
        def fit_transform(self, X, y=None):
            return -super().fit_transform(X)

    result = embed(Mirrored(max_iter=5), G)
    assert_array_equal(result.embedding, -result.estimator.embedding_)


@given(
    seed=st.integers(0, 999),
    share=st.sampled_from([0.1, 0.6, 0.98]),
    k=st.sampled_from([3, 15, 30, 40]),
    metric=st.sampled_from(["euclidean", "cosine", "cityblock"]),
)
def test_a_graph_of_some_of_the_rows(seed, share, k, metric):
    X = rows_with_ties_and_copies(seed, 5)
    graph = NeighborGraph.of(X, search(metric), 30)
    part = graph.among(np.arange(int(share * len(X))), k)
    expected = sorted_neighbors(X, part.order, min(k, len(part) - 1), metric)
    assert_array_equal(part.found.indices, expected)


@pytest.mark.parametrize(
    "change",
    [
        lambda X: X,
        lambda X: X + 1e8,
        lambda X: X + 1e8 * (np.arange(300) % 2)[:, None],
        lambda X: np.c_[X, 1e9 * (np.arange(300) % 20)],
        lambda X: np.vstack([X[1:], np.full(5, 1e20)]),
        lambda X: X * 1e-170,
    ],
)
def test_rows_that_differ_are_no_copies_at_any_scale(G, change):
    assert len(NeighborGraph.of(change(G), search(), 30).distinct.graph) == 300


@pytest.mark.parametrize("form", [np.asarray, sp.csr_array])
@pytest.mark.parametrize("k", [3, 30])
def test_a_mass_of_rounded_copies_counts_once(G, form, k):
    originals = np.r_[np.arange(300), np.zeros(200, int), np.arange(50)]
    noise = np.random.default_rng(0).normal(size=(550, 5))
    X = (G[originals] * (1 + 1e-7 * noise)).astype(np.float32)
    graph = NeighborGraph.of(form(X), search(), k)
    distinct, places = graph.distinct
    assert len(distinct) == 300
    assert_array_equal(originals[distinct.order[places]], originals[graph.order])


@pytest.mark.slow
@settings(max_examples=12)
@given(
    seed=st.integers(0, 999),
    metric=st.sampled_from(["euclidean", "cosine"]),
    is_binary=st.booleans(),
    frequent=st.sampled_from([0, 0.2, 0.7]),
)
def test_the_search_through_postings(seed, metric, is_binary, frequent):
    rng = np.random.default_rng(seed)
    X = (rng.random((1560, 400)) < 0.003) * rng.random((1560, 400))
    X[:, 0] = (rng.random(1560) < frequent) * rng.random(1560)
    X = np.ceil(X) if is_binary else X
    X[~X.any(axis=1), 1 + seed % 5] = metric == "cosine"
    X[:, 1:6] *= np.cumsum(X[:, 1:6] > 0, axis=0) < 100  # these stay rare
    X = X[X.any(axis=1)] if metric == "cosine" else X
    X, new = X[:-60], X[-60:]
    index = NeighborIndex(sp.csr_array(X), rng.permutation(len(X)), metric)
    postings = Postings(index.space, 12)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Postings, "of", lambda *arguments: postings)
        own = index.neighbors_of(np.arange(200), 12)
        other = index.query(sp.csr_array(new), 12)
    assert_array_equal(own.indices, sorted_neighbors(X, index.order, 12, metric)[:200])
    assert_array_equal(other.indices, sorted_neighbors(X, index.order, 12, metric, new))


def test_postings_are_for_rows_that_share_little_and_are_not_negative():
    def is_used(X):
        index = NeighborIndex(sp.csr_array(X), np.arange(X.shape[0]), "euclidean")
        return Postings.of(index.space, None, 10) is not None

    rare = sp.random(3000, 2000, 0.002, random_state=0)
    assert is_used(rare) and not is_used(-rare)
    assert not is_used(sp.random(3000, 200, 0.1, random_state=0))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_a_rounded_training_row_is_recognized_and_no_other(G, dtype, metric):
    X = G.astype(dtype)
    rounded = np.nextafter(X, dtype(9))
    copies = NeighborIndex(X, np.arange(300), metric).copies
    negligible = 1000 * float(np.finfo(dtype).eps)
    assert_array_equal(copies.originals(rounded, negligible), np.arange(300))
    assert (copies.originals(X + dtype(0.01), negligible) == -1).all()
    fitted = FastTSNE(metric=metric, max_iter=50).fit(X)
    mixed = fitted.transform(np.vstack([rounded, X[:5] + dtype(0.3)]))
    assert_array_equal(mixed[:300], fitted.embedding_)
    assert_allclose(mixed[300:], fitted.transform(X[:5] + dtype(0.3)))
