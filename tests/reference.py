"""Slow, obvious versions of what the package computes."""

import numpy as np
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist, pdist

from skembedviz._utils import make_rng
from skembedviz.metrics import distortion_report


def ratios(X, Z):
    """Return the ratio of each pair of rows that differ."""
    before, after = pdist(X, "sqeuclidean"), pdist(Z, "sqeuclidean")
    return after[before > 0] / before[before > 0]


def assert_matches_pdist(X, Z, eps=0.1, rtol=1e-9):
    report, expected = distortion_report(X, Z, eps=eps), ratios(X, Z)
    assert report.n_pairs == len(expected) == report.histogram_counts.sum()
    assert report.n_pairs + report.n_duplicate_pairs == len(X) * (len(X) - 1) // 2
    assert_allclose(
        [report.min_ratio, report.max_ratio, report.mean_ratio, report.std_ratio],
        [expected.min(), expected.max(), expected.mean(), expected.std()],
        rtol=rtol,
        atol=1e-14,
    )
    assert report.violation_rate == np.mean(abs(expected - 1) > eps)
    worst = list(report.worst_pair)
    assert_allclose(abs(ratios(X[worst], Z[worst]) - 1), abs(expected - 1).max(), rtol)
    return report


def rank_matrix(D, random_state=0):
    """Return each column's rank in each row, ties going by the reports' order."""
    n = len(D)
    priority = np.argsort(make_rng(random_state).permutation(n))
    D = np.where(np.eye(n, dtype=bool), np.inf, D)
    by_distance = np.lexsort((np.broadcast_to(priority, D.shape), D))
    return np.argsort(by_distance, axis=1) + 1


def row_scores(Dx, Dy, k):
    """Return trustworthiness, continuity, recall and input neighbors of each row."""
    n = len(Dx)
    rx, ry = rank_matrix(Dx), rank_matrix(Dy)
    scale = 2 / (k * (2 * n - 3 * k - 1))
    return (
        1 - scale * (np.maximum(rx - k, 0) * (ry <= k)).sum(axis=1),
        1 - scale * (np.maximum(ry - k, 0) * (rx <= k)).sum(axis=1),
        ((rx <= k) & (ry <= k)).sum(axis=1) / k,
        np.argsort(rx, axis=1)[:, :k],
    )


def assert_rows_match(report, Dx, Z):
    expected = row_scores(Dx, cdist(Z, Z, "sqeuclidean"), report.n_neighbors)
    names = ["sample_trustworthiness", "sample_continuity", "sample_recall"]
    for name, values in zip([*names, "input_neighbors"], expected, strict=True):
        assert_allclose(
            getattr(report, name), values[report.sample_indices], atol=1e-12
        )
