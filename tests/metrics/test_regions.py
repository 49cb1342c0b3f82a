"""Regions, and which of their gaps are real."""

import json
import pickle
from functools import partial
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.datasets import (
    load_diabetes,
    load_digits,
    make_blobs,
    make_circles,
    make_moons,
    make_swiss_roll,
)
from sklearn.decomposition import PCA
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score
from sklearn.preprocessing import normalize

from skembedviz import FastTSNE
from skembedviz._stats.islands import are_adjacent
from skembedviz.metrics import region_report
from tests.benchmarks import shapes


def tsne(X, n_components=2):
    return FastTSNE(n_components, random_state=0).fit_transform(X)


@pytest.fixture(scope="module")
def blobs():
    X, y = make_blobs([250, 200, 150, 100], 8, random_state=0)
    return X, tsne(X), y


@pytest.mark.slow
@pytest.mark.parametrize("shape", ["square", "cube", "gaussian", "roll", "sphere"])
def test_the_islands_of_an_unbroken_shape_are_one_cluster(shape):
    rng = np.random.default_rng(1)
    X = {
        "square": rng.random((1200, 2)),
        "cube": rng.random((1200, 3)),
        "gaussian": rng.normal(size=(1200, 5)),
        "roll": make_swiss_roll(1200, random_state=1)[0],
        "sphere": normalize(rng.normal(size=(1200, 3))),
    }[shape]
    report = region_report(X, tsne(X), n_regions=15)
    assert report.n_regions == 15 and report.n_clusters == 1
    assert len(report.gaps["verdict"]) >= 14 and "apart" not in report.gaps["verdict"]
    assert "no gap holds" in repr(report)


@pytest.mark.slow
@pytest.mark.parametrize("make", [make_moons, partial(make_circles, factor=0.5)])
def test_curved_clusters(make):
    X, y = make(1500, noise=0.05, random_state=0)
    report = region_report(X, tsne(X))
    assert report.n_regions > 2 and adjusted_rand_score(y, report.cluster_labels) == 1


@pytest.mark.slow
def test_the_digits():
    X, y = load_digits(return_X_y=True)
    labels = region_report(X, tsne(X)).cluster_labels
    assert adjusted_mutual_info_score(y, labels) > 0.88


def test_islands_that_a_map_invents_are_joined():
    X = np.random.default_rng(0).random((800, 2))
    torn = X + np.c_[9 * (X[:, 0] > 0.5), 9 * (X[:, 1] > 0.5)]
    report = region_report(X, torn)
    assert report.n_regions >= 4 and report.n_clusters == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    "form", ["3-D", "1-D", "sparse", "frame", "precomputed", "cosine", "huge", "copies"]
)
def test_blobs_in_any_form(blobs, form):
    X, Z, y = blobs
    arguments, params = (X, Z), {}
    if form in ("3-D", "1-D"):
        arguments = X, tsne(X, int(form[0]))
    elif form in ("precomputed", "cosine"):
        arguments = cdist(X, X) if form == "precomputed" else X, Z
        params = {"metric": form}
    elif form == "copies":
        arguments, y = (X.repeat(20, axis=0), Z.repeat(20, axis=0)), y.repeat(20)
    else:
        change = {
            "sparse": sp.csr_matrix,
            "frame": pd.DataFrame,
            "huge": lambda A: A * 1e160,
        }
        arguments = change[form](X), change[form](Z)
    assert_array_equal(region_report(*arguments, **params).cluster_labels, y)


def test_cohesion_and_gaps_are_what_they_say(digits, digit_map):
    X = digits.data + np.random.default_rng(0).random(digits.data.shape)
    report = region_report(X, digit_map, n_regions=12)
    labels, nearest = report.region_labels, np.argsort(cdist(X, X), axis=1)
    inside = (labels[nearest[:, 1:11]] == labels[:, None]).mean(axis=1)
    assert_allclose(report.cohesion, [inside[labels == r].mean() for r in range(12)])
    assert (np.diff(np.bincount(labels)) <= 0).all()
    ends = np.c_[labels.repeat(15), labels[nearest[:, 1:16]].ravel()]
    linked = np.unique(np.sort(ends[ends[:, 0] != ends[:, 1]]), axis=0)
    assert_array_equal(np.c_[report.gaps["first"], report.gaps["second"]], linked)
    cluster_of = dict(zip(labels, report.cluster_labels, strict=True))
    parted = [cluster_of[a] != cluster_of[b] for a, b in linked]
    assert_array_equal(report.gaps["verdict"] == "apart", parted)
    assert_array_equal(report.gaps["p_value"] <= 0.05, parted)
    assert (report.gaps["depth"][parted] >= 0.4).all()


def test_rows_without_coordinates_and_the_report_as_a_value(blobs):
    X, Z, _ = blobs
    Z = np.where(np.arange(700)[:, None] % 50, Z, np.nan)
    report = region_report(X, Z)
    for labels in (report.region_labels, report.cluster_labels):
        assert_array_equal(labels < 0, np.isnan(Z[:, 0]))
    assert report == region_report(X, Z, n_jobs=2) == pickle.loads(pickle.dumps(report))
    assert report != region_report(X, Z, n_regions=9)
    assert json.loads(json.dumps(report.to_dict()))["n_clusters"] == 4


@given(
    n=st.integers(1, 99),
    copies=st.integers(1, 3),
    count=st.sampled_from(["auto", 1, 7]),
)
def test_too_few_rows_are_not_called_one_cluster(n, copies, count):
    X = np.random.default_rng(n).normal(size=(n, 2)).repeat(copies, axis=0)
    with pytest.warns(UserWarning, match="too few rows"):
        report = region_report(X, X, n_regions=count)
    assert report.n_clusters is None and report.cluster_labels is None
    assert "too few rows" in repr(report)
    assert set(report.region_labels) == set(range(report.n_regions))


def test_refusals(B):
    with pytest.raises(ValueError, match="at most three"):
        region_report(B, B)
    with pytest.raises(ValueError, match="X_embedded has 99 rows"):
        region_report(B, B[1:, :2])
    for count in (0, 201, 2.5):
        with pytest.raises(ValueError, match="n_regions"):
            region_report(B, B[:, :2], n_regions=count)


@pytest.mark.parametrize("sentinel", [99999, -1e30])
def test_one_wild_value_hides_no_cluster(sentinel):
    X, y = make_blobs(300, n_features=6, centers=4, random_state=0)
    X = (X - X.mean(axis=0)) / X.std(axis=0)
    Z = tsne(X)
    X[0, 0] = sentinel
    assert adjusted_rand_score(y[1:], region_report(X, Z).cluster_labels[1:]) == 1


@pytest.mark.slow
def test_clusters_do_not_depend_on_the_regions_and_all_nest():
    X = load_digits().data[:900]
    Z = tsne(X)
    counts = (3, 16, 30, 60, 100)
    reports = [region_report(X, Z, n_regions=count) for count in counts]
    assert [report.n_regions for report in reports] == list(counts)

    def is_within(fine, coarse):
        return len(np.unique(np.c_[fine, coarse], axis=0)) == fine.max() + 1

    auto = region_report(X, Z)
    assert 9 <= auto.n_clusters <= auto.max_clusters <= auto.n_regions
    assert is_within(auto.region_labels, auto.max_cluster_labels)
    assert is_within(auto.max_cluster_labels, auto.cluster_labels)
    assert is_within(auto.cluster_labels, reports[0].region_labels)
    assert is_within(reports[1].region_labels, auto.cluster_labels)
    for coarse, fine in pairwise(reports):
        assert is_within(fine.region_labels, coarse.region_labels)
        assert_array_equal(coarse.cluster_labels, auto.cluster_labels)
        assert_array_equal(coarse.max_cluster_labels, auto.max_cluster_labels)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "least"),
    [
        ("three thin spirals", 3),
        ("crescents of unequal density", 2),
        ("rings in 5% noise", 3),
        ("15 Gaussians that overlap", 13),
        ("31 small blobs", 26),
        ("wine", 3),
    ],
)
def test_hard_clusters_are_found_or_at_least_undecided(name, least):
    X, y = shapes.HARD_CLUSTERS[name](np.random.default_rng(0))
    report = region_report(X, tsne(X))
    assert least <= report.max_clusters <= y.max() + 2
    assert adjusted_mutual_info_score(y, report.max_cluster_labels) > 0.75


def test_regions_that_nothing_links_have_a_gap_that_names_its_column():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"a": rng.normal(size=400), "lot": 50.0 * (np.arange(400) % 4)})
    gaps = region_report(X, X, n_regions=4).gaps
    assert gaps["links"].tolist() == [0] * 3 and gaps["column"].tolist() == ["lot"] * 3


def test_merges_go_by_the_input():
    rng = np.random.default_rng(0)
    part = np.arange(600) % 3
    X = np.c_[np.array([0, 1, 5])[part] + rng.random(600) / 3, rng.random(600) / 3]
    Z = np.c_[np.array([0, 50, 3])[part], np.zeros(600)] + rng.random((600, 2))
    assert_array_equal(region_report(X, Z, n_regions=2).region_labels, part == 2)


def test_a_small_far_group_is_undecided_and_not_joined():
    X = make_blobs([400, 7], centers=[[0, 0], [15, 0]], random_state=0)[0]
    report = region_report(X, X)
    assert (report.n_clusters, report.max_clusters) == (1, 2)


@given(st.integers(0, 99), st.integers(1, 12), st.integers(1, 3))
def test_patches_are_adjacent_if_the_ball_between_them_is_empty(seed, n, d):
    centers = np.random.default_rng(seed).random((n, d))
    for (a, b), is_adjacent in np.ndenumerate(are_adjacent(centers)):
        others = np.delete(centers, [a, b], axis=0)
        offsets = np.linalg.norm(others - (centers[a] + centers[b]) / 2, axis=1)
        radius = np.linalg.norm(centers[a] - centers[b]) / 2
        assert is_adjacent == (offsets >= radius).all()


def test_a_region_is_in_one_piece_however_alike_far_rows_are():
    rng = np.random.default_rng(0)
    along = np.repeat(np.arange(12), 50) + rng.normal(0, 0.05, 600)
    X = rng.normal(size=(600, 10))
    report = region_report(X, along[:, None], n_regions=4)
    assert report.max_clusters == 1
    assert np.count_nonzero(np.diff(report.region_labels[along.argsort()])) == 3


def test_nondescript_rows_do_not_become_one_region_over_most_of_the_map():
    rng = np.random.default_rng(0)
    Z = rng.random((3000, 2))
    X = np.c_[0.01 * Z, np.maximum(Z[:, :1] - 0.8, 0) * np.c_[np.ones(3000), Z[:, 1]]]
    labels = region_report(X, Z, n_regions=12).region_labels
    assert np.bincount(labels).max() < 1000


@pytest.mark.parametrize("noise", [0, 1e-3])
def test_stacks_of_copies_or_near_copies_are_no_clusters(noise):
    X = np.random.default_rng(0).normal(size=(150, 10)).repeat(8, axis=0)
    X += noise * np.random.default_rng(1).normal(size=X.shape)
    report = region_report(X, PCA(2).fit_transform(X))
    assert (report.n_clusters, report.max_clusters) == (1, 1)


@pytest.mark.parametrize(("n", "center", "spread"), [(200, 50, 0), (40, 1000, 50)])
def test_a_far_stack_or_loose_group_is_not_joined(n, center, spread):
    far = center + spread * np.random.default_rng(1).normal(size=(n, 5))
    X = np.vstack([np.random.default_rng(0).normal(size=(500, 5)), far])
    report = region_report(X, PCA(2).fit_transform(X))
    assert_array_equal(report.max_cluster_labels, np.arange(len(X)) >= 500)


@pytest.mark.slow
def test_sparse_texts_whose_distances_cannot_tell_are_undecided():
    words = np.random.default_rng(0).zipf(1.2, (1000, 12)) % 3000
    X = TfidfVectorizer(analyzer=list).fit_transform(words.tolist())
    maps = (FastTSNE(random_state=seed).fit_transform(X) for seed in range(3))
    reports = [region_report(X, Z) for Z in maps]
    assert {report.n_clusters for report in reports} == {1}
    # The texts have no topics, so a map may also be found to have no gap at all.
    assert max(report.max_clusters for report in reports) > 1


def test_a_row_that_a_flat_map_lays_over_another_cluster_stays_in_its_own():
    X = load_diabetes().data
    labels = region_report(X, PCA(2).fit_transform(X)).cluster_labels
    errors = np.mean((labels == labels[0]) != (X[:, 1] == X[0, 1]))
    assert labels.max() == 1 and errors < 0.06  # of the patches alone, 0.1
