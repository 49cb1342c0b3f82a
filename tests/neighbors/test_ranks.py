"""Every way to a rank gives that of a full sort."""

from functools import cache

import numpy as np
import pytest
import scipy.sparse as sp
from scipy.spatial.distance import cdist

from skembedviz.metrics import quality_report
from tests.reference import assert_rows_match

KINDS = {
    "plain": lambda rng, n: rng.normal(size=(n, 5)),
    "far clusters": lambda rng, n: (
        rng.normal(size=(n, 5)) + 300 * rng.normal(size=(3, 5)).repeat(n // 3, 0)
    ),
    "pixels": lambda rng, n: rng.integers(256, size=(n, 800)),
    "near ties": lambda rng, n: (
        rng.normal(size=(n // 2, 5)).repeat(2, 0) + 1e-5 * rng.random((n, 5))
    ),
    "constant terms": lambda rng, n: (
        0.1 * (rng.random((n, 1)) > rng.random(1500)) + 1e-4 * rng.random((n, 1500))
    ),
    "few levels": lambda rng, n: rng.integers(4, size=(n, 4)),
    "many levels": lambda rng, n: rng.integers(300, size=(n, 3)),
    "copies": lambda rng, n: rng.normal(size=(n // 2, 5))[
        np.minimum(np.arange(n), n // 2 - 1)
    ],
    "one large column": lambda rng, n: (
        rng.integers(40, size=(n, 5))
        + np.eye(5)[0] * 3e4 * rng.integers(3, size=(n, 1))
    ),
}


@cache
def case(kind):
    rng = np.random.default_rng(0)
    X = KINDS[kind](rng, 600)
    Z = (10 * X[:, -2:] / X[:, -1].std() + 30 * rng.normal(size=(600, 2))).round()
    return X, Z, cdist(X, X, "sqeuclidean")


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    "setting",
    [
        {},
        {"MAX_AMBIGUOUS": 1e9},
        {"MAX_AMBIGUOUS": -1e9, "MIN_AMBIGUOUS": -1},
        {"MAX_COUNTED": 0},
    ],
    ids=["default", "float32", "float64", "sorted"],
)
def test_dense_rows(kind, setting, monkeypatch):
    for name, value in setting.items():
        monkeypatch.setattr(f"skembedviz._neighbors.ranks.{name}", value)
    X, Z, D = case(kind)
    assert_rows_match(quality_report(X, Z), D, Z)


@pytest.mark.parametrize(
    "kind", ["few levels", "copies", "one large column", "near ties"]
)
def test_sparse_rows(kind):
    X, Z, _ = case(kind)
    rng = np.random.default_rng(1)
    rare = rng.integers(1, 3, size=(300, 90)) * (rng.random((300, 90)) < 0.03)
    X = np.hstack([X, rare[np.minimum(np.arange(600), 299)]])
    assert_rows_match(quality_report(sp.csr_array(X), Z), cdist(X, X, "sqeuclidean"), Z)


@pytest.mark.slow
def test_rows_of_many_columns():
    rng = np.random.default_rng(0)
    X = rng.integers(300, size=(2600, 3))
    report = quality_report(X / 10, X[:, :2] / 10, max_samples=600)
    assert_rows_match(report, cdist(X, X, "sqeuclidean"), X[:, :2])


@pytest.mark.parametrize("copies", [1, 2, 7])
@pytest.mark.parametrize("n_columns", [1, 2, 3])
def test_a_map_with_copies_far_from_the_origin(n_columns, copies):
    rng = np.random.default_rng(0)
    Z = 1e9 + rng.normal(size=(420 // copies, n_columns)).repeat(copies, axis=0)
    X = rng.normal(size=(420, 5))
    assert_rows_match(quality_report(X, Z, n_neighbors=20), cdist(X, X), Z)
