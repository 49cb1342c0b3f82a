"""The verdicts on the user's own groups."""

import pickle

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist, pdist
from sklearn.cluster import KMeans
from sklearn.datasets import load_breast_cancer, load_wine, make_blobs
from sklearn.preprocessing import normalize, scale

from skembedviz import make_table_encoder
from skembedviz._neighbors import NeighborGraph, NeighborSearch
from skembedviz._stats.evidence import Evidence
from skembedviz._stats.gaps import _column_behind
from skembedviz.metrics import gap_report
from tests.benchmarks import shapes

X, Y = make_blobs(
    [150, 100, 80], centers=[[9, 9, 9], [10, 9, 9], [9, 29, 9]], random_state=0
)


def normal(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape)


def counts(report):
    return report.n_clusters, report.max_clusters


@settings(max_examples=10)
@given(st.integers(0, 99), st.sampled_from([2, 5, 12]), st.sampled_from([2, 3, 10]))
def test_labels_that_were_fitted_to_the_rows_make_no_gap(seed, k, n_columns):
    cube = np.random.default_rng(seed).random((600, n_columns))
    report = gap_report(cube, KMeans(k, random_state=seed).fit_predict(cube))
    assert report.n_clusters == 1 and "apart" not in report.gaps["verdict"]
    assert len(report.gaps["verdict"]) == k * (k - 1) // 2


def test_random_labels_are_well_mixed():
    rng = np.random.default_rng(0)
    report = gap_report(rng.normal(size=(400, 300)), rng.integers(4, size=400))
    assert counts(report) == (1, 1) and report.gaps["links"].min() > 0.85


@pytest.mark.parametrize(
    "make", [shapes.spirals, shapes.crescents, shapes.core_and_shell]
)
def test_curved_groups_lie_apart(make):
    rows, labels = make(np.random.default_rng(3))
    assert_array_equal(gap_report(rows, labels).gaps["verdict"], "apart")


def test_want_of_rows_is_not_called_no_gap(B):
    rows, labels = load_wine(return_X_y=True)
    report = gap_report(scale(rows), labels)
    assert report.max_clusters == 3 and "undecided" in report.gaps["verdict"]
    assert "up to 3" in repr(report) and "no gap holds" not in repr(report)
    few = np.vstack([X[Y == 0], X[Y == 2][:4]])
    assert counts(gap_report(few, [0] * 150 + [1] * 4)) == (1, 2)
    with pytest.warns(UserWarning, match="too few rows"):
        report = gap_report(B[:50], np.arange(50) % 2)
    assert counts(report) == (None, None) and report.cluster_labels is None
    assert report.gaps["verdict"].tolist() == ["undecided"] and "few" in repr(report)


def test_a_few_wrong_labels_hide_no_gap():
    rng = np.random.default_rng(0)
    rows, labels = shapes.blobs(rng, 6 * np.eye(2, 12, 11), 200)
    labels[rng.choice(400, 24, replace=False)] ^= 1
    assert counts(gap_report(rows, labels)) == (2, 2)


@pytest.mark.parametrize(
    "form", [np.asarray, sp.csr_matrix, pd.DataFrame, "precomputed"]
)
@pytest.mark.parametrize("unit", [1, 1e-150])
def test_distances_spreads_and_links_are_what_they_say(form, unit):
    labels = np.array(["b", "a", "c"])[Y]
    if form == "precomputed":
        report = gap_report(cdist(X, X) * unit, labels, metric=form)
    else:
        report = gap_report(form(X * unit), labels)
    groups = [X[labels == name] for name in "abc"]
    assert report.groups.tolist() == ["a", "b", "c"]
    assert report.gaps["first"].tolist() == ["a", "a", "b"]
    assert report.gaps["verdict"].tolist() == ["joined", "apart", "apart"]
    assert_array_equal(report.cluster_labels, Y == 2)
    centers = [group.mean(axis=0) for group in groups]
    assert_allclose(report.gaps["distance"] / unit, pdist(centers))
    assert_allclose(
        report.spread / unit, [np.sqrt(g.var(axis=0).sum()) for g in groups]
    )
    nearest = np.argsort(cdist(X, X), axis=1)[Y < 2, 1:16]
    crossing = np.mean(Y[nearest] != Y[Y < 2, None])
    assert_allclose(
        report.gaps["links"], [crossing / (2 * 150 * 100 / 250 / 249), 0, 0]
    )
    assert report == pickle.loads(pickle.dumps(report)) != gap_report(X, Y)


def test_cosine_distances_are_in_its_own_units():
    centers = [normalize(X[Y == group]).mean(axis=0) for group in range(3)]
    found = gap_report(X, Y, metric="cosine", n_jobs=2).gaps["distance"]
    assert_allclose(found, pdist(centers, "sqeuclidean") / 2)


def test_a_large_input_is_judged_on_a_sample(monkeypatch):
    for module in ("evidence", "gaps"):
        monkeypatch.setattr(f"skembedviz._stats.{module}.MAX_EVIDENCE", 200)
    report = gap_report(X, Y)
    assert not report.exact and "sampled" in repr(report)
    assert_array_equal(report.cluster_labels, Y == 2)
    assert_allclose(report.gaps["distance"], [1, 20, 20], atol=0.4)


def test_missing_labels_copies_and_refusals():
    labels = pd.Categorical(
        [None if row % 9 == 0 else y for row, y in enumerate(Y)], [2, 1, 0, 7]
    )
    report = gap_report(np.tile(X, (3, 1)), np.tile(labels, 3))
    assert counts(report) == (2, 2) and report.n_groups == 3
    assert_array_equal(report.cluster_labels[:330] < 0, labels.isna())
    assert counts(gap_report(X, np.zeros(330))) == (1, 1)
    for bad, words in (
        (X[:, 0], "continuous"),
        (np.arange(330), "1 to 200 groups"),
        ([None] * 330, "1 to 200 groups"),
        (Y[1:], "labels has 329 rows"),
    ):
        with pytest.raises(ValueError, match=words):
            gap_report(X, bad)


@pytest.mark.parametrize("form", [pd.DataFrame, sp.csr_matrix])
def test_a_column_is_named_only_if_it_makes_the_gap_alone(form):
    rng = np.random.default_rng(0)
    flag = np.arange(400) % 2
    rows = np.c_[rng.normal(size=(400, 2)), 5 * flag]

    def column(rows):
        table = (
            pd.DataFrame(rows, columns=["a", "b", "flag"])
            if form is pd.DataFrame
            else form(rows)
        )
        return gap_report(table, flag).gaps["column"].tolist()

    assert column(rows) == ["flag" if form is pd.DataFrame else "x2"]
    assert column(rows + np.outer(flag, [9, 0, 0])) == [None]
    assert column(rows + 0.01 * rng.normal(size=(400, 3))) == [None]


def test_a_column_is_not_behind_sides_that_mix_with_it_too():
    flag = np.arange(400) % 2
    rows = np.c_[np.random.default_rng(0).normal(size=(400, 20)), flag]
    evidence = Evidence.of(
        NeighborGraph.of(rows, NeighborSearch("euclidean", "exact", 1, 0, False), 15)
    )
    sides = (np.flatnonzero(flag[evidence.rows] == side) for side in (0, 1))
    assert _column_behind(evidence, *sides) is None


def test_a_column_that_few_rows_have_is_not_one_of_few_values():
    rng = np.random.default_rng(0)
    has_word = np.arange(400) < 20
    rows = np.c_[rng.normal(size=(400, 2)), has_word * rng.uniform(8, 9, 400)]
    gaps = gap_report(rows, has_word).gaps
    assert gaps["verdict"].tolist() == ["apart"] and gaps["column"].tolist() == [None]


def test_small_far_groups_are_never_joined():
    y = np.repeat(range(12), 10)
    gaps = gap_report(100 * normal(12, 10)[y] + normal(120, 10, seed=1), y).gaps
    assert "joined" not in gaps["verdict"] and "apart" in gaps["verdict"]


def test_a_scattered_label_is_joined_to_each_group_and_joins_none_to_another():
    rows, labels = make_blobs(600, centers=[[0, 0], [20, 0], [0, 20]], random_state=0)
    labels[:60] = -1
    gaps = gap_report(rows, labels).gaps
    assert_array_equal(gaps["verdict"], np.where(gaps["first"] < 0, "joined", "apart"))


def test_groups_that_are_joined_only_through_others_are_not_direct():
    strip = np.random.default_rng(0).random((900, 2)) * [9, 1]
    gaps = gap_report(strip, (strip[:, 0] // 3).astype(int)).gaps
    assert gaps["verdict"].tolist() == ["joined"] * 3
    assert gaps["direct"].tolist() == [True, False, True]
    rows = scale(load_breast_cancer().data)
    gaps = gap_report(rows, KMeans(20, random_state=0).fit_predict(rows)).gaps
    is_joined = gaps["verdict"] == "joined"
    assert_array_equal(gaps["direct"][is_joined], gaps["links"][is_joined] > 0)


@pytest.mark.parametrize(("length", "verdict"), [(30, "apart"), (100, "undecided")])
def test_long_parallel_groups_are_not_joined(length, verdict):
    rows = normal(200, 5) * [length, 1, 1, 1, 1]
    rows[100:, 1] += 8
    assert gap_report(rows, np.arange(200) // 100).gaps["verdict"] == verdict


def test_the_coding_of_a_flag_does_not_change_the_verdict():
    flag = np.arange(600) % 2
    table = pd.DataFrame(normal(600, 8), columns=list("abcdefgh"))
    first, second = (
        gap_report(make_table_encoder().fit_transform(table.assign(flag=coded)), flag)
        for coded in (flag, np.array(["no", "yes"])[flag])
    )
    assert first.gaps["verdict"] == second.gaps["verdict"] == "undecided"


@settings(max_examples=10)
@given(st.integers(0, 99))
def test_verdicts_p_values_and_clusters_agree(seed):
    rows, labels = make_blobs(900, centers=18, center_box=(-16, 16), random_state=seed)
    report = gap_report(rows, labels)
    gaps, firsts = report.gaps, np.unique(labels, return_index=True)[1]
    for clusters, are_parted in (
        (report.cluster_labels[firsts], gaps["verdict"] == "apart"),
        (report.max_cluster_labels[firsts], gaps["verdict"] != "joined"),
    ):
        differ = clusters[gaps["first"]] != clusters[gaps["second"]]
        assert_array_equal(differ, are_parted)
    assert_array_equal(gaps["p_value"] <= 0.05, gaps["verdict"] == "apart")
