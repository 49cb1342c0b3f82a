import dataclasses
import json
from functools import partial

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.spatial.distance import pdist
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.random_projection import SparseRandomProjection

from skembedviz.metrics import distortion_report
from tests.reference import assert_matches_pdist, ratios

R = np.random.default_rng(1).normal(size=(300, 200)) / np.sqrt(200)


def test_random_projection_of_the_digits(digits):
    Z = SparseRandomProjection(2, random_state=42).fit_transform(digits.data)
    report = distortion_report(digits.data, Z)
    assert report.n_pairs == 798_216
    assert round(report.max_ratio, 4) == 5.6219
    assert "95.0%" in str(report)
    assert_matches_pdist(digits.data, Z, eps=0.1234)


@given(
    n=st.integers(3, 1200),
    d=st.integers(1, 20),
    k=st.integers(1, 5),
    offset=st.sampled_from([0, 1e3, 1e7]),
    seed=st.integers(0, 99),
)
def test_equals_pdist(n, d, k, offset, seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, d)) + offset * rng.integers(2, size=(n, 1))
    X[-1] = X[0]
    assert_matches_pdist(X, rng.normal(size=(n, k)))


@pytest.mark.parametrize("tile", [3, 9, 33])
def test_strips_of_several_tasks_add_up(monkeypatch, B, tile):
    monkeypatch.setattr("skembedviz._stats.distortion.TILE", tile)
    assert_matches_pdist(B, B @ R)


def test_duplicates_are_decided_on_the_input(B):
    Z = np.vstack([B @ R, B @ R + 0.01])
    assert assert_matches_pdist(np.vstack([B, B]), Z).n_duplicate_pairs == 100


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_rows_that_differ_by_rounding_are_duplicates(dtype):
    text = "one small step for a man and one giant leap for all of us "
    texts = [text, text * 3, "a small man", "giant steps for us", "leap of all"]
    X = TfidfVectorizer(dtype=dtype).fit_transform(texts)
    X.data[X.indptr[1]] = np.nextafter(X.data[X.indptr[1]], 1)
    rotation = np.linalg.qr(R[: X.shape[1], : X.shape[1]])[0]
    report = distortion_report(X, X @ rotation, eps=1e-4)
    assert report.n_duplicate_pairs == 1
    assert report.holds


@pytest.mark.parametrize(
    "change",
    [
        lambda B: np.vstack([B, B + 1e-9 * B[::-1]]),
        lambda B: B + 1e8,
        lambda B: B + 1e8 * (np.arange(100) % 2)[:, None],
        lambda B: np.vstack([B, B[:1] * 1e100]),
    ],
    ids=["close", "offset", "half moved", "outlier"],
)
def test_cancellation(B, change):
    X = change(B)
    assert assert_matches_pdist(X, X @ R).n_duplicate_pairs == 0


def test_no_pair_to_check(B):
    for X in (np.ones((20, 3)), B[:1]):
        for rescale in (False, True):
            report = distortion_report(X, X[:, :2], rescale=rescale)
            assert (report.n_pairs, report.holds, report.worst_pair) == (0, True, None)
            assert np.isnan([report.max_distortion, report.quantile(0.5)]).all()
            assert report.to_dict()["min_ratio"] is None
            assert "no pair to check" in str(report)


def test_one_row_reads_in_the_singular(B):
    assert "(exact, 1 row)" in str(distortion_report(B[:1], B[:1]))


def test_collapsed_embedding(B):
    report = distortion_report(B, np.zeros((100, 2)), rescale=True)
    assert (report.max_ratio, report.violation_rate, report.quantile(1)) == (0, 1, 0)


def test_rescale_matches_total_variance(B):
    Z = 1e150 * B[:, :50]
    scaled = Z / 1e150 * np.sqrt(B.var(axis=0).sum() / B[:, :50].var(axis=0).sum())
    report = distortion_report(B, Z, rescale=True)
    assert_allclose(report.max_ratio, ratios(B, scaled).max(), rtol=1e-10)
    with pytest.raises(ValueError, match="rescale=True"):
        distortion_report(B, Z)


@pytest.mark.parametrize(("k", "rtol"), [(2, 0.02), (200, 3e-4)])
def test_quantiles(digits, k, rtol):
    Z = digits.data @ R[:64, :k]
    report, levels = distortion_report(digits.data, Z), [0, 0.01, 0.5, 0.99, 1]
    assert_allclose(
        report.quantile(levels), np.quantile(ratios(digits.data, Z), levels), rtol
    )
    with pytest.raises(ValueError, match="q must be"):
        report.quantile(50)


def test_sample_names_rows_of_X(B):
    report = distortion_report(B, B @ R, max_samples=30)
    assert (report.exact, report.n_samples_checked, report.n_pairs) == (False, 30, 435)
    pair = list(report.worst_pair)
    assert_allclose(abs(ratios(B[pair], B[pair] @ R) - 1), report.max_distortion)
    assert "sampled" in str(report) and "sampled" in report._repr_html_()
    assert "at least" in str(report)


@pytest.mark.slow
@pytest.mark.parametrize(("eps", "size"), [(0.1, 50), (0.3, 100), (0.2, 400)])
def test_interval_covers_the_exact_rate(digits, eps, size):
    X = digits.data[:800]
    Z = X @ R[:64]
    exact = distortion_report(X, Z, eps=eps)
    assert exact.violation_rate_interval == (exact.violation_rate,) * 2
    assert exact.violation_rate > 0
    low, high = np.transpose(
        [
            distortion_report(
                X, Z, eps=eps, max_samples=size, random_state=seed
            ).violation_rate_interval
            for seed in range(100)
        ]
    )
    assert (
        np.mean((low <= exact.violation_rate) & (exact.violation_rate <= high)) >= 0.9
    )
    assert np.mean(high - low) < 12 / size


def test_report_is_frozen_and_ready_for_json(B):
    report = distortion_report(B, B @ R)
    assert json.loads(json.dumps(report.to_dict(), allow_nan=False)) == report.to_dict()
    assert "exact" in str(report) and "exact" in report._repr_html_()
    assert report.jl_min_dim == int(4 * np.log(100) / (0.1**2 / 2 - 0.1**3 / 3))
    assert report.max_distortion == pytest.approx(
        abs(pdist(B @ R) ** 2 / pdist(B) ** 2 - 1).max()
    )
    with pytest.raises(dataclasses.FrozenInstanceError):
        report.holds = True


@pytest.mark.parametrize("eps", [0, 1, -0.1, np.nan, "0.1"])
def test_bad_eps(B, eps):
    with pytest.raises(ValueError, match=r"eps must be a number in \(0, 1\)"):
        distortion_report(B, B, eps=eps)


@pytest.mark.parametrize(
    "change",
    [
        lambda B: np.c_[B, np.full(100, 1.7e9)].astype("f4"),
        lambda B: np.c_[B, 1.7e9 + 128 * (np.arange(100) % 2)].astype("f4"),
        lambda B: np.c_[B, 1.7e18 * (np.arange(100) % 2)],
        lambda B: (B + 1e7).astype("f4"),
    ],
)
@pytest.mark.parametrize("container", [np.asarray, sp.csr_array])
def test_a_large_column_makes_no_duplicates(B, change, container):
    X, Z = change(B), B @ R
    report = distortion_report(container(X), Z)
    assert report.n_duplicate_pairs == 0
    assert report.max_ratio == pytest.approx(ratios(X, Z).max())


def test_a_rescaled_sample_takes_its_scale_from_all_rows():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(600, 20)) * np.exp(0.7 * rng.normal(size=(600, 1)))
    measure = partial(distortion_report, X, np.tanh(X / 3), eps=0.5, rescale=True)
    rate = measure().violation_rate
    reports = [measure(max_samples=200, random_state=seed) for seed in range(100)]
    low, high = np.transpose([report.violation_rate_interval for report in reports])
    assert np.mean((low <= rate) & (rate <= high)) >= 0.93
