"""Novelty and label agreement."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits

from skembedviz.metrics import label_agreement_scores, novelty_scores


def obvious_novelty(X, new, metric):
    known = np.unique(X, axis=0)

    def distance(rows, skipped):
        nearest = np.sort(cdist(rows, known, metric), axis=1)
        return nearest[:, skipped : min(skipped + 3, skipped + len(known) - 1)].mean(
            axis=1
        )

    scale = np.quantile(distance(known, 1), 0.99)
    return distance(X, 1) / scale, distance(new, 0) / scale


@pytest.mark.slow
@given(
    n=st.integers(2, 80),
    n_copies=st.integers(0, 100),
    metric=st.sampled_from(["euclidean", "cosine", "cityblock", "sqeuclidean"]),
    form=st.sampled_from([np.asarray, sp.csr_matrix]),
)
def test_novelty_equals_a_full_sort(n, n_copies, metric, form):
    rng = np.random.default_rng(n)
    X, new = rng.normal(size=(n, 4)), 2 * rng.normal(size=(9, 4))
    X = rng.permutation(np.vstack([X, X[rng.integers(2, size=n_copies)]]))
    own, of_new = obvious_novelty(X, new, metric)
    assert_allclose(novelty_scores(form(X), metric=metric), own, rtol=1e-7)
    assert_allclose(
        novelty_scores(form(X), form(new), metric=metric), of_new, rtol=1e-7
    )


def test_novelty_from_distances(G):
    expected = novelty_scores(G[:200], G[200:])
    D = cdist(G, G[:200])
    assert_allclose(novelty_scores(D[:200], D[200:], metric="precomputed"), expected)


def test_an_approximate_search_changes_few_scores():
    X, new = np.random.default_rng(0).normal(size=(2, 3000, 4))
    exact, found = (
        novelty_scores(X, new, neighbors=n) for n in ("exact", "approximate")
    )
    ratios = found / exact
    assert 0.9 < np.isclose(ratios, np.median(ratios)).mean() < 1
    assert np.median(ratios) == pytest.approx(1, abs=0.03)


def test_novelty_refusals(G):
    with pytest.raises(ValueError, match="two distinct rows"):
        novelty_scores(np.ones((9, 3)))
    with pytest.raises(ValueError, match="X_new has 4 columns, but X has 5"):
        novelty_scores(G, G[:, 1:])
    frame = pd.DataFrame(G, columns=list("abcde"))
    with pytest.raises(ValueError, match="same order"):
        novelty_scores(frame, frame[list("bacde")])


@given(n=st.integers(2, 120), n_classes=st.integers(1, 40))
def test_agreement_equals_a_plain_vote(n, n_classes):
    rng = np.random.default_rng(n)
    X, y = rng.normal(size=(n, 3)), rng.integers(n_classes, size=n)
    nearest = np.argsort(cdist(X, X), axis=1)[:, 1:31]
    weights = 1 / np.sqrt(np.arange(1, nearest.shape[1] + 1))
    scores = label_agreement_scores(X, y)
    votes = (y[nearest] == y[:, None]) @ weights
    for row in np.flatnonzero(votes):
        most = weights[: np.count_nonzero(y == y[row]) - 1].sum()
        assert scores[row] == pytest.approx(min(votes[row] / most, 1))
    rivals = np.array([np.bincount(y[row], weights).max() for row in nearest])
    unloved = np.flatnonzero(votes == 0)
    assert (np.diff(scores[unloved[np.argsort(rivals[unloved])]]) < 1e-12).all()
    assert scores[unloved].max(initial=0) < scores[votes > 0].min(initial=1)
    assert scores.min() >= 0


def test_flipped_digits_come_first():
    X, y = load_digits(return_X_y=True)
    rng = np.random.default_rng(0)
    flipped = rng.choice(len(y), 36, replace=False)
    y[flipped] = (y[flipped] + rng.integers(1, 10, 36)) % 10
    lowest = np.argsort(label_agreement_scores(X, y))[:36]
    assert np.isin(lowest, flipped).mean() >= 0.9


@pytest.mark.parametrize("column", [list, pd.Series, pd.Categorical, pl.Series])
def test_a_small_class_and_missing_labels(G, column):
    X = np.vstack([G, G[:4] + 50])
    y = column([None] * 20 + ["large"] * 280 + ["small"] * 4)
    scores = label_agreement_scores(sp.csr_matrix(X), y)
    assert np.isnan(scores[:20]).all()
    assert_allclose(scores[20:], 1)
    with pytest.raises(ValueError, match="continuous"):
        label_agreement_scores(X, X[:, 0])


def test_continuous_labels_are_refused_however_many_are_missing(G):
    with pytest.raises(ValueError, match="continuous"):
        label_agreement_scores(G, np.where(np.arange(300) % 3, np.nan, G[:, 0]))


def test_near_copies_of_the_known_rows_make_no_row_novel():
    X, new = np.random.default_rng(0).normal(size=(2, 300, 10))
    assert (novelty_scores(np.r_[X, X.astype("float16")], new) > 1).mean() < 0.05
