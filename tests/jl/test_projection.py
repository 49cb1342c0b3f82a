import pickle

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from skembedviz import JLProjection
from skembedviz._jl.hashing import hash_integers
from skembedviz._utils.rows import dense
from skembedviz.metrics import distortion_report
from tests.reference import ratios

KINDS = ["gaussian", "uniform", "orthogonal", "sparse"]


@given(
    kind=st.sampled_from(KINDS),
    k=st.integers(1, 60),
    extra=st.integers(0, 200),
    dtype=st.sampled_from(["f8", "f4", "u1", "?"]),
    container=st.sampled_from([np.asarray, sp.csr_matrix, sp.csc_array]),
)
def test_transform_is_the_matrix_product(kind, k, extra, dtype, container):
    X = np.random.default_rng(k).poisson(0.5, size=(20, k + extra)).astype(dtype)
    projection = JLProjection(k, kind=kind, random_state=0).fit(X)
    Z = projection.transform(container(X))
    assert type(Z) is np.ndarray
    assert Z.dtype == ("f4" if dtype == "f4" else "f8")
    expected = X @ dense(projection.components_).T
    assert_allclose(Z, expected, atol=1e-4 if dtype == "f4" else 1e-12)


def test_hashed_chunks_join_up(monkeypatch, B):
    monkeypatch.setattr("skembedviz._jl.hashing.CHUNK", 16)
    projection = JLProjection(20, kind="sparse").fit(B)
    for X in (B, sp.csr_array(B)):
        assert_allclose(
            projection.transform(X), B @ projection.components_.T, atol=1e-12
        )


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
def test_expected_ratio_is_one(kind):
    X = np.vstack([np.zeros(40), np.ones(40), np.eye(40)[0]])
    draws = [
        ratios(X, JLProjection(10, kind=kind, random_state=seed).fit_transform(X))
        for seed in range(400)
    ]
    assert_allclose(np.mean(draws, axis=0), 1, atol=0.07)


@pytest.mark.parametrize("kind", KINDS[:3])
def test_axes_have_unit_length(kind, B):
    axes = JLProjection(30, kind=kind).fit(B).components_ / np.sqrt(300 / 30)
    assert_allclose(np.linalg.norm(axes, axis=1), 1)
    assert np.allclose(axes @ axes.T, np.eye(30)) == (kind == "orthogonal")


@pytest.mark.parametrize("kind", ["auto", "orthogonal", "sparse"])
def test_auto_is_the_bound_and_lossless_at_the_cap(kind, B):
    assert JLProjection(kind=kind, eps=0.5).fit(B).n_components_ == 221
    assert_allclose(ratios(B, JLProjection(kind=kind).fit_transform(B)), 1)


def test_auto_kind_goes_by_shape(B, hashed):
    assert JLProjection(50).fit(sp.csr_array(B)).kind_ == "orthogonal"
    projection = JLProjection(844).fit(hashed)
    assert projection.kind_ == "sparse"
    assert len(pickle.dumps(projection)) < 2000


def test_every_feature_lands_equally_often(B):
    matrix = dense(JLProjection(50, kind="sparse").fit(B).components_)
    assert_array_equal(np.count_nonzero(matrix, axis=0), 8)
    assert_allclose(np.linalg.norm(matrix, axis=0), 1)


def test_hash_is_splitmix64():
    assert hash_integers(np.array([1, 2]), 0).tolist() == [
        0xE220A8397B1DCDAF,
        0x6E789E6AA1B965F4,
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("eps", "k"), [(0.1, 2500), (0.2, 640), (0.3, 300), (0.5, 120)]
)
@pytest.mark.parametrize("rows", ["one-hot", "text"])
def test_sparse_rows_fare_no_worse_than_under_a_gaussian(hashed, rows, eps, k):
    X = sp.eye(600, 3000) if rows == "one-hot" else hashed[:, np.unique(hashed.indices)]

    def mean_rate(kind):
        fits = (JLProjection(k, kind=kind, random_state=s).fit(X) for s in range(3))
        return np.mean(
            [distortion_report(X, p.transform(X), eps=eps).violation_rate for p in fits]
        )

    assert mean_rate("sparse") <= 1.3 * mean_rate("gaussian")


@pytest.mark.parametrize("make", [np.random.RandomState, np.random.default_rng])
def test_axes_are_independent_of_data_with_the_same_seed(make):
    X = make(0).normal(size=(2000, 100)).T
    Z = JLProjection(100, kind="gaussian", random_state=0).fit_transform(X)
    assert ratios(X, Z).mean() == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"n_components": 301, "kind": "orthogonal"}, "at most n_features=300"),
        ({"n_components": 2**24, "kind": "gaussian"}, '40 GB .* kind="sparse"'),
        ({"n_components": 0}, "n_components must be"),
        ({"kind": "dense"}, "kind must be one of"),
        ({"eps": 1}, "eps must be"),
    ],
)
def test_bad_parameters(B, params, message):
    with pytest.raises(ValueError, match=message):
        JLProjection(**params).fit(B)
