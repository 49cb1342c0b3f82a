"""Drift between two sets, and copies within or across them."""

import pickle

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist

from skembedviz._analysis.significance import q_values
from skembedviz.metrics import drift_report, duplicate_pairs

OLD, NEW = np.split(np.random.default_rng(0).normal(size=(500, 12)), [300])


@pytest.mark.slow
@pytest.mark.parametrize("metric", ["euclidean", "cosine", "manhattan"])
@pytest.mark.parametrize("form", [np.asarray, sp.csr_array])
def test_scores_are_the_smoothed_share_of_new_neighbors(metric, form):
    X = np.vstack([OLD, NEW])
    D = cdist(X, X, metric.replace("manhattan", "cityblock"))
    nearest, shares = D.argsort(axis=1)[:, 1:16], np.arange(500) >= 300
    for _ in range(3):
        shares = shares[nearest].mean(axis=1)
    report = drift_report(form(OLD), NEW, metric=metric)
    assert_allclose(np.r_[report.scores, report.new_scores], shares, atol=1e-6)
    assert report == pickle.loads(pickle.dumps(report))
    assert report == drift_report(form(OLD), NEW, metric=metric, n_jobs=2)


def test_a_small_new_group_is_found():
    report = drift_report(OLD, NEW + 3 * (np.arange(200) < 20)[:, None])
    assert report.p_value < 0.01 and f"{report.p_value:.3f}" in repr(report)
    assert report.new_scores[:20].min() > report.new_scores[20:].max()


@pytest.mark.slow
@pytest.mark.parametrize("repeats", [1, 6])
def test_p_is_uniform_without_drift_even_if_one_side_of_the_rows_repeats(repeats):
    X = OLD[:150].repeat(np.where(OLD[:150, 0] > 0, repeats, 1), axis=0)
    splits = [np.random.default_rng(seed).permutation(X) for seed in range(60)]
    p = [drift_report(*np.split(rows, [len(X) * 2 // 3])).p_value for rows in splits]
    assert stats.kstest(p, "uniform").pvalue > 0.01


def test_columns_are_matched_by_name_and_others_refused():
    old, new = (pd.DataFrame(X).add_prefix("c") for X in (OLD, NEW))
    assert drift_report(old, new.iloc[:, ::-1]) == drift_report(OLD, NEW)
    with pytest.raises(ValueError, match=r"lacks \['c0'\] and has \['z'\]"):
        drift_report(old, new.rename(columns={"c0": "z"}))
    with pytest.raises(ValueError, match="3 columns, but X has 12"):
        drift_report(OLD, NEW[:, :3])
    with pytest.raises(ValueError, match="rows themselves"):
        drift_report(cdist(OLD, OLD), cdist(NEW, OLD), metric="precomputed")


def test_q_values_of_two_values_are_those_of_fishers_test():
    groups = np.arange(300) % 4
    numbers = OLD[:, 0].round(1) + 0.5 * (groups == 0)
    tables = [pd.crosstab(groups == g, numbers > 1) for g in range(4)]
    sides = [
        [stats.fisher_exact(t, side)[1] for side in ("less", "greater")] for t in tables
    ]
    exact = stats.false_discovery_control(np.minimum(2 * np.min(sides, axis=1), 1))
    assert_allclose(q_values(1.0 * (numbers > 1), groups, 5), [*exact, np.nan])


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "cityblock", "sqeuclidean"])
def test_near_copies_are_found_closest_first_with_their_distances(metric):
    noisy = OLD[:5] + np.linspace(0.05, 0, 5)[:, None] * NEW[:5]
    expected = cdist(OLD[:5], noisy, metric).diagonal()
    order = np.argsort(expected)
    first, second, distance = duplicate_pairs(np.vstack([OLD, noisy]), metric=metric)
    assert_array_equal([first, second], [order, order + 300])
    assert_allclose(distance, expected[order], atol=1e-12)
    across = duplicate_pairs(OLD, np.vstack([noisy, NEW]), metric=metric)
    assert_allclose(across, [order, order, expected[order]], atol=1e-12)


@given(st.lists(st.integers(0, 40), min_size=1, max_size=60), st.integers(0, 3))
def test_pairs_join_what_lies_within_the_tolerance_and_no_more(values, tolerance):
    X = np.array(values, dtype=float)[:, None]
    first, second, distance = duplicate_pairs(X, tolerance=tolerance)
    assert len(first) == len(X) - connected_components(cdist(X, X) <= tolerance)[0]
    assert_allclose(distance, np.abs(X[first] - X[second]).ravel())
    assert (first < second).all() and (np.diff(distance) >= 0).all()


def test_rows_of_few_dimensions_are_no_copies_by_chance_nor_empty_ones_by_cosine():
    assert len(duplicate_pairs(np.random.default_rng(0).random((3000, 2)))[0]) <= 1
    assert len(duplicate_pairs(np.vstack([OLD, 0 * OLD[:3]]), metric="cosine")[0]) == 0
    X = np.vstack([OLD, OLD[:1]])
    assert duplicate_pairs(cdist(X, X), metric="precomputed")[1].tolist() == [300]
    with pytest.raises(ValueError, match="tolerance"):
        duplicate_pairs(OLD, tolerance=-1)


def test_an_approximate_search_says_how_much_it_found():
    X = np.random.default_rng(0).normal(size=(3000, 12))
    with pytest.warns(UserWarning, match=r"found 9\d(\.\d)?% of the nearest"):
        second = duplicate_pairs(np.vstack([X, X[:1]]), neighbors="approximate")[1]
    assert second.tolist() == [3000]
