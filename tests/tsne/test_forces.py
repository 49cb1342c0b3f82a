import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.special import xlogy

from skembedviz._tsne.affinities import conditional_probabilities, joint_probabilities
from skembedviz._tsne.optimizer import ANGLE, WEAK_TURNS, Objective
from skembedviz._tsne.repulsion import MAX_CELLS, MeshRepulsion, TreeRepulsion
from tests.tsne.common import affinities


def all_pairs(y):
    """Return the gaps, each times v, and Student's t with scikit-learn's freedom."""
    gaps, freedom = y[:, None].astype(float) - y, y.shape[1] - 1
    v = 1 / (1 + np.square(gaps).sum(axis=2) / freedom)
    return gaps * v[..., None], v ** ((freedom + 1) / 2) - np.eye(len(y))


def gradient_of(objective, y, exaggeration):
    pull, push = objective.update_forces(y, exaggeration)
    return pull * (objective.strong + objective.weak) - push * objective.push


def as_matrix(P):
    n = P.n_rows
    lists = sp.csr_array((P.weights, P.columns.astype(int), P.starts), shape=(2 * n, n))
    return (lists[:n] + lists[n:]).toarray().astype(float)


def obvious(P, y, exaggeration=1):
    """Return the divergence and its gradient from full matrices."""
    P, (gaps, w) = as_matrix(P), all_pairs(y)
    Q = w / w.sum()
    divergence = (xlogy(P, P) - xlogy(P, Q)).sum()
    factor = {2: 4, 3: 3}[y.shape[1]]
    return divergence, factor * np.einsum("ij,ijc->ic", exaggeration * P - Q, gaps)


def clustered(n, scale, d=2):
    rng = np.random.default_rng(0)
    points = rng.normal(size=(n, d)) / 6 + rng.normal(size=(8, d))[np.arange(n) % 8]
    return ((points - points.mean(axis=0)) * scale).astype(np.float32)


def relative_error(actual, expected):
    return np.linalg.norm(actual - expected) / np.linalg.norm(expected)


def on_mesh(mesh, y, push):
    total = mesh.solve(y, np.array([y.min(axis=0), y.max(axis=0)]))
    for rows in (slice(0, 7), slice(7, len(y))):
        mesh.read(rows, push)
    return total


@given(
    perplexity=st.floats(1.5, 25),
    power=st.integers(-200, 200),
    offset=st.sampled_from([0, 1e4]),
)
def test_perplexity_is_reached(perplexity, power, offset):
    squared = (
        np.sort(np.random.default_rng(0).lognormal(size=(20, 30)), axis=1) + offset
    )
    squared[0, -1] *= 1e60
    p = conditional_probabilities(squared * 10.0**power, perplexity).astype(float)
    assert_allclose(p.sum(axis=1), 1, rtol=1e-5)
    assert_allclose(np.exp(-xlogy(p, p).sum(axis=1)), perplexity, rtol=1e-3)
    slopes = np.log(p[:, :1] / p[:, 1:3]) / (squared[:, 1:3] - squared[:, :1])
    gaussian = p[:, 2] > 1e-15
    assert_allclose(slopes[gaussian, 0], slopes[gaussian, 1], rtol=0.01)


@given(n=st.integers(3, 60), k=st.integers(1, 20), split=st.sampled_from([0, 10**9]))
def test_joint_probabilities_are_the_mean_of_both_directions(n, k, split):
    rng, k = np.random.default_rng(n), min(k, n - 1)
    neighbors = np.argsort(rng.random((n, n)) + np.eye(n), axis=1)[:, :k].astype(
        np.int32
    )
    neighbors[:, 1:][rng.random((n, k - 1)) < 0.2] = -1
    p = (rng.random((n, k)) * (neighbors >= 0)).astype(np.float32)
    conditional = np.zeros((n, n + 1))
    np.put_along_axis(conditional, neighbors, p, axis=1)
    expected = (conditional[:, :n] + conditional[:, :n].T) / (2 * n)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("skembedviz._tsne.affinities.MIN_SPLIT", split)
        assert_allclose(
            as_matrix(joint_probabilities(neighbors, p, 2)), expected, rtol=1e-5
        )


@pytest.mark.parametrize("scale", [1e-4, 1, 30, 100])
@pytest.mark.parametrize("exaggeration", [1, 12])
@pytest.mark.parametrize("d", [2, 3])
def test_gradient_and_divergence_of_few_rows(B, scale, exaggeration, d, monkeypatch):
    monkeypatch.setattr("skembedviz._tsne.affinities.MIN_SPLIT", 500)
    P, y = affinities(B.reshape(300, 100)), clustered(300, scale, d)
    assert P.weights.sum() == pytest.approx(1)
    divergence, gradient = obvious(P, y, exaggeration)
    assert (
        relative_error(gradient_of(Objective(P, d), y, exaggeration), gradient) < 1e-4
    )
    assert Objective(P, d).divergence(y) == pytest.approx(divergence, abs=1e-4)


@pytest.mark.parametrize("scale", [1e-4, 0.3, 3, 25])
@pytest.mark.parametrize("shape", ["line", "plane", "space"])
def test_mesh_and_tree_agree_with_all_pairs(scale, shape):
    y = clustered(1100, scale, 3 if shape == "space" else 2)
    y[:, 1] *= shape != "line"
    gaps, w = all_pairs(y)
    expected, push = np.einsum("ij,ijc->ic", w, gaps), np.zeros_like(y)
    tree = TreeRepulsion(len(y))
    for angle, error in ((0, 1e-4), (ANGLE, 0.06)):
        for job in tree.jobs(y, angle, push, 3):
            job()
        assert relative_error(push, expected) < error
        assert tree.total() == pytest.approx(w.sum(), rel=error)
    if shape != "space":
        total = on_mesh(MeshRepulsion(len(y)), y, push)
        assert relative_error(push, expected) < (0.04 if shape == "line" else 0.03)
        assert total == pytest.approx(w.sum(), rel=2e-3)


@pytest.mark.slow
@pytest.mark.parametrize(("scale", "d"), [(1, 2), (25, 2), (25, 3)])
def test_the_divergence_of_many_rows(scale, d):
    y = clustered(2100, scale, d)
    P = affinities(y)
    assert Objective(P, d).divergence(y) == pytest.approx(obvious(P, y)[0], abs=2e-3)


@given(n=st.integers(2, 200), d=st.sampled_from([2, 3]))
def test_a_tree_of_any_size_and_of_an_earlier_map(n, d):
    tree, push = TreeRepulsion(n), np.zeros((n, d), np.float32)
    for y in (clustered(n, 1, d), clustered(n, 9, d)[::-1].copy()):
        tree.jobs(y, 0.0, push, 1)[0]()
        gaps, w = all_pairs(y)
        assert relative_error(push, np.einsum("ij,ijc->ic", w, gaps)) < 1e-4
        assert tree.total() == pytest.approx(w.sum(), rel=1e-3)


def test_the_grid_is_bounded():
    y, mesh = clustered(50, 1e6), MeshRepulsion(50)
    push = np.zeros_like(y)
    assert on_mesh(mesh, y, push) > 0
    assert max(mesh.cells) <= 1.1 * MAX_CELLS and np.isfinite(push).all()


def test_weak_edges_catch_up_within_one_round(B, monkeypatch):
    monkeypatch.setattr("skembedviz._tsne.affinities.MIN_SPLIT", 500)
    P, after = affinities(B.reshape(300, 100)), clustered(300, 9)
    objective, expected = Objective(P, 2), obvious(P, after, 12)[1]
    gradient_of(objective, clustered(300, 1), 12)
    errors = [
        relative_error(gradient_of(objective, after, 12), expected)
        for _ in range(WEAK_TURNS)
    ]
    assert errors[-1] < 1e-4 < min(errors[:-1])
