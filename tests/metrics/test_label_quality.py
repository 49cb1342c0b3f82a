"""The quality of labels: its discriminant against a refit, and what it finds."""

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits, make_blobs, make_moons
from sklearn.metrics import average_precision_score

from skembedviz._stats.label_quality import Discriminant
from skembedviz.metrics import label_agreement_scores, label_quality_scores

X, TRUTH = make_blobs(150, centers=8 * np.eye(3, 4) + 1, random_state=0)
Y = np.r_[(TRUTH[:3] + 1) % 3, TRUTH[3:]]


def lowest(scores, count=3):
    return sorted(np.argsort(scores)[:count])


def test_discriminant_equals_a_refit_without_each_row():
    rng = np.random.default_rng(0)
    y = np.r_[0, 0, rng.integers(1, 4, 38)]
    rows, new = rng.normal(size=(40, 5)) + y[:, None], rng.normal(size=(3, 5))

    def means_and_scatter(kept):
        means = np.array([rows[kept & (y == c)].mean(axis=0) for c in range(4)])
        residuals = (rows - means[y])[kept]
        return means, residuals.T @ residuals

    every = np.ones(40, dtype=bool)
    shrinkage = np.median(np.linalg.eigvalsh(means_and_scatter(every)[1]))

    def logits(row, kept):
        means, scatter = means_and_scatter(kept)
        precision = 40 * np.linalg.inv(scatter + shrinkage * np.eye(5))
        squares = cdist([row], means, "mahalanobis", VI=precision)[0] ** 2
        return (squares.min() - squares) / 2

    squares = cdist(rows, rows[:12], "sqeuclidean")
    model = Discriminant(squares, y, is_curved=False)
    left_out = [logits(rows[i], np.arange(40) != i) for i in range(40)]
    assert_allclose(model.of_fitted(np.arange(40)), left_out, atol=1e-8)
    found = model.of_others(cdist(new, rows[:12], "sqeuclidean"))
    assert_allclose(found, [logits(row, every) for row in new], atol=1e-8)


@pytest.mark.parametrize(
    "data", [load_digits(return_X_y=True), make_moons(1000, noise=0.2, random_state=0)]
)
def test_beats_label_agreement_where_borders_bend(data):
    X, y = data
    is_wrong = np.random.default_rng(0).random(len(y)) < 0.05
    y = np.where(is_wrong, (y + 1) % (y.max() + 1), y)
    ours, votes = (
        average_precision_score(is_wrong, -score(X, y))
        for score in (label_quality_scores, label_agreement_scores)
    )
    assert ours > votes


@pytest.mark.parametrize(
    ("rows", "metric"),
    [
        (sp.csr_array(X), "euclidean"),
        (sp.csr_array(X), "cosine"),
        (X.astype(np.float32), "cosine"),
        (X, "cityblock"),
        (X, "mahalanobis"),
        (X > 4, "jaccard"),
        (X * 1e150, "euclidean"),
        (X + 1e9, "euclidean"),
        (X, lambda a, b: abs(a - b).max()),
    ],
)
def test_any_input_finds_the_wrong_labels(rows, metric):
    assert lowest(label_quality_scores(rows, Y, metric=metric)) == [0, 1, 2]


def test_distances_give_what_their_rows_give():
    scores = label_quality_scores(cdist(X, X), Y, metric="precomputed")
    assert_allclose(scores, label_quality_scores(X, Y), atol=1e-3)


@pytest.mark.slow
def test_rows_outside_the_sample_are_scored_on_any_threads():
    X, y = make_blobs([13_000, 1000, 4], centers=12 * np.eye(3), random_state=0)
    wrong = np.flatnonzero(y == 0)[::260]
    y[wrong] = 1
    scores = label_quality_scores(X, y)
    assert_array_equal(np.flatnonzero(scores < 0.5), wrong)
    assert_array_equal(scores, label_quality_scores(X, y, n_jobs=2))


def test_missing_labels_and_small_classes():
    rows = np.r_[X, X[:2] / 100 - 20]
    y = np.r_[TRUTH, 7, 7].astype(float)
    y[:20], y[20] = np.nan, 9
    scores = label_quality_scores(rows, y)
    assert_array_equal(np.isnan(scores), np.isnan(y))
    assert np.flatnonzero(scores < 0.5).tolist() == [20]  # a typo, but not the pair
    with pytest.raises(ValueError, match="at least two rows"):
        label_quality_scores(X[:3], [0, None, None])


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 4)), min_size=2))
def test_scores_of_few_and_equal_rows_are_shares(rows):
    table = np.array(rows)
    scores = label_quality_scores(table[:, :1], table[:, 1])
    assert ((scores >= 0) & (scores <= 1)).all()


def test_probabilities_are_matched_to_their_classes():
    noise = np.random.default_rng(0).normal(size=X.shape)
    names = np.array(["10", "2", "3"])  # as np.unique sorts them
    sure = np.eye(3)[TRUTH]
    scores = label_quality_scores(noise, names[Y], probabilities=sure)
    assert lowest(scores) == [0, 1, 2]
    declared = pd.Categorical(names[Y], categories=["3", "unused", "10", "2"])
    table = pd.DataFrame(sure, columns=names).iloc[:, ::-1]
    for y, own in ((declared, sure), (names[Y], table)):
        found = label_quality_scores(noise, y, probabilities=own)
        assert_allclose(found, scores, atol=1e-6)
    with pytest.raises(ValueError, match=r"shape \(150, 3\); got \(150, 2\)"):
        label_quality_scores(X, Y, probabilities=sure[:, :2])
    with pytest.raises(ValueError, match="from 0 to 1"):
        label_quality_scores(X, Y, probabilities=sure - 1)
