"""Each stage of the test of a gap against a slow, obvious version, and its level."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from scipy.sparse.csgraph import connected_components, minimum_spanning_tree
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans

from skembedviz._neighbors import NeighborGraph, NeighborSearch
from skembedviz._stats import saddles
from skembedviz._stats.dips import N_FOLDS, _along_the_axis, emptiest_windows
from skembedviz._stats.evidence import Evidence, chance_of_thinning
from skembedviz._stats.verdicts import adjusted_p_values
from skembedviz.metrics import gap_report, region_report


def evidence_of(X):
    """Return the evidence, and the distances between its rows."""
    search = NeighborSearch("euclidean", "auto", None, 0, False)
    evidence = Evidence.of(NeighborGraph.of(X, search, 15))
    distances = cdist(X[evidence.rows], X[evidence.rows])
    unit = evidence.lengths[0, 0] / distances[0, evidence.neighbors[0, 0]]
    return evidence, distances * unit


def two_blobs(seed, n, d, shift):
    X = np.random.default_rng(seed).normal(size=(n, d))
    X[::2, 0] += shift
    return X


@pytest.mark.parametrize(("k", "m", "d"), [(1, 8, 1), (4, 16, 2), (16, 4, 3)])
def test_the_statistic_is_uniform_at_one_place_in_even_data(k, m, d):
    rows = np.random.default_rng(0).random((600, 2, 1000, d)) - 0.5
    volumes = np.sort(np.linalg.norm(rows, axis=3)) ** d
    ratios = (volumes[:, 0, k - 1] / k) / (volumes[:, 1, m - 1] / m)
    assert stats.kstest(chance_of_thinning(ratios, k, m), "uniform").pvalue > 0.01


@settings(max_examples=10)
@given(st.integers(0, 99), st.integers(1, 5), st.sampled_from([0, 40]))
def test_radii_and_bridges_are_those_of_a_full_sort(seed, d, shift):
    evidence, D = evidence_of(two_blobs(seed, 200, d + 1, shift))
    assert_allclose(evidence.radii, np.sort(D)[:, evidence.ranks])
    n_parts, parts = connected_components(evidence.links)
    assert len(evidence.bridge_lengths) == n_parts - 1 == (shift > 0)
    if shift:
        assert_allclose(evidence.bridge_lengths, D[parts == 0][:, parts == 1].min())
        assert_allclose(evidence.bridge_lengths, D[tuple(evidence.bridges)])


def test_rows_that_are_no_centers_have_nearly_their_own_radii(monkeypatch):
    monkeypatch.setattr("skembedviz._stats.evidence.MAX_PAIRS", 200_000)
    evidence, D = evidence_of(two_blobs(0, 1000, 2, 40))
    errors = np.abs(evidence.radii / np.sort(D)[:, evidence.ranks] - 1)
    assert errors[:200].max() < 1e-9 and errors[:, evidence.ranks <= 15].max() < 1e-9
    assert 0 < np.median(errors[200:, evidence.ranks > 15], axis=0).max() < 0.1


@settings(max_examples=10)
@given(st.integers(0, 99), st.sampled_from([2, 4, 8]))
def test_a_saddle_is_that_of_the_full_spanning_tree(seed, k):
    evidence, D = evidence_of(two_blobs(seed, 128, 2, 5))
    n, cores = len(D), np.sort(D)[:, k]
    ends = np.transpose(np.triu_indices(n, 1))
    ends = ends[D[tuple(ends.T)].argsort()]
    tree = saddles._Tree(evidence, ends, D[tuple(ends.T)], k)
    reach = np.maximum(D, np.maximum.outer(cores, cores))
    slow = minimum_spanning_tree(np.triu(reach, 1))
    assert_allclose(tree.reach, np.sort(slow.data))

    link = tree.sizes[:, 1].argmax()  # between the largest two sides
    earlier = np.zeros((n, n))
    earlier[tuple(tree.ends[:link].T)] = 1
    sets = connected_components(earlier, directed=False)[1]
    counts = []
    for start, size in zip(tree.starts[link], tree.sizes[link], strict=True):
        side = tree.order[start : start + size]
        assert_array_equal(np.sort(side), np.flatnonzero(sets == sets[side[0]]))
        count = np.quantile((D[side] < tree.reach[link]).sum(axis=1) - 1, 0.75)
        counts.append(count - stats.norm.ppf(0.75) * np.sqrt(count))
    # Counts between two ranks are interpolated.
    assert_allclose(tree._peak_counts(np.array([link]))[0], counts, rtol=0.2, atol=1)


def slow_places(A, B):
    """Fit Fisher's axis anew for each row, on the rows of the other folds."""
    places = []
    for side in (A, B):
        for i, row in enumerate(side):
            a, b = (S[np.arange(len(S)) % N_FOLDS != i % N_FOLDS] for S in (A, B))
            centered = np.vstack([a - a.mean(axis=0), b - b.mean(axis=0)])
            n, d = centered.shape
            covariance, share = centered.T @ centered / n, d / (n + d)
            sphere = np.eye(d) * np.trace(covariance) / d
            gap = b.mean(axis=0) - a.mean(axis=0)
            axis = np.linalg.solve((1 - share) * covariance + share * sphere, gap)
            places.append((row - a.mean(axis=0)) @ axis / (gap @ axis))
    start, end = np.median(places[: len(A)]), np.median(places[len(A) :])
    return (np.array(places) - start) / (end - start)


@given(st.integers(0, 99), st.integers(5, 30), st.integers(5, 30), st.integers(1, 12))
def test_each_row_is_placed_on_an_axis_fitted_without_it(seed, n_first, n_second, d):
    rng = np.random.default_rng(seed)
    A, B = rng.normal(1000, size=(n_first, d)), rng.normal(1005, size=(n_second, d))
    assert_allclose(_along_the_axis(A, B), slow_places(A, B), atol=1e-9)


def test_sides_that_are_one_point_each_lie_at_the_ends_of_the_axis():
    A, B = np.tile([0.1, 0.7], (7, 1)), np.tile([0.3, 0.2], (9, 1))
    assert_allclose(_along_the_axis(A, B), [0] * 7 + [1] * 9, atol=1e-12)


@given(st.integers(0, 99), st.integers(5, 60), st.integers(5, 60))
def test_a_dip_is_the_emptiest_window_against_the_sparser_side(seed, n_first, n_second):
    rng = np.random.default_rng(seed)
    places = np.sort(rng.normal([0] * n_first + [1] * n_second, 0.25))
    halves = [s[len(s) // 4 : -(len(s) // 4)] for s in np.split(places, [n_first])]
    between = places[(places >= halves[0][-1]) & (places <= halves[1][0])]
    for k, _, ratio, p_value in zip(*emptiest_windows(places, n_first), strict=True):
        width = max(between[i + k] - between[i] for i in range(len(between) - k))
        sides = [(width / k / np.diff(h).mean(), len(h) - 1) for h in halves]
        assert ratio == pytest.approx(min(sides)[0])
        slow = max(stats.f.sf(r, 2 * k, 2 * m) for r, m in sides)
        assert p_value == pytest.approx(slow)


@given(st.integers(0, 99), st.integers(1, 30))
def test_p_values_are_adjusted_as_scipy_does(seed, n):
    by_chance = np.sort(np.random.default_rng(seed).random(n) ** 3)
    # So many are expected among 1,000 tests, of which the others found nothing.
    p_values = np.r_[by_chance / 1000, np.ones(1000 - n)]
    expected = stats.false_discovery_control(p_values)[:n]
    assert_allclose(adjusted_p_values(by_chance, by_chance), expected)
    assert adjusted_p_values(np.array([1.5, np.inf]), by_chance).tolist() == [1, 1]


NO_GAPS = {
    "line": lambda rng: rng.random((300, 1)),
    "square": lambda rng: rng.random((300, 2)),
    "gaussian": lambda rng: rng.normal(size=(300, 8)),
}


@pytest.mark.slow
@pytest.mark.parametrize("shape", NO_GAPS)
@pytest.mark.parametrize("groups", ["regions", "k-means"])
def test_data_without_a_gap_is_cut_no_more_often_than_the_level(shape, groups):
    least = []
    for seed in range(40):
        X = NO_GAPS[shape](np.random.default_rng(seed))
        if groups == "regions":
            report = region_report(X, X[:, :2])
        else:
            report = gap_report(X, KMeans(6, random_state=seed).fit_predict(X))
        least.append(report.gaps["p_value"].min(initial=1))
    for level in (0.05, 0.25, 0.5):
        assert np.mean(np.array(least) <= level) <= level


def test_more_rows_give_more_power():
    def p_value(n):
        return gap_report(two_blobs(0, n, 2, 3.5), np.arange(n) % 2).gaps["p_value"][0]

    assert p_value(200) > 0.05 > p_value(2000) > 1000 * p_value(8000)


def test_the_depth_is_the_fall_in_density():
    rng = np.random.default_rng(0)
    X = rng.random((6000, 2)) * [3, 1]
    X = X[(np.abs(X[:, 0] - 1.5) > 0.25) | (rng.random(6000) < 0.3)]
    gaps = gap_report(X, X[:, 0] > 1.5).gaps
    assert gaps["verdict"] == "apart" and gaps["depth"] == pytest.approx(0.7, abs=0.12)
