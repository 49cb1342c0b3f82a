import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.special import xlogy

from skembedviz._tsne import attraction, repulsion
from skembedviz._tsne.affinities import conditional_probabilities
from skembedviz._tsne.optimizer import Objective
from tests.tsne.common import affinities


def all_pairs(y):
    gaps = np.subtract.outer(*[y.astype(complex)] * 2)
    return gaps, 1 / (1 + abs(gaps) ** 2) - np.eye(len(y))


def obvious_push(y):
    gaps, w = all_pairs(y)
    return (w * w * gaps).sum(axis=1), w.sum()


def obvious(P, y, exaggeration=1):
    """Return the divergence and its gradient from full matrices."""
    P = (P + P.T).toarray().astype(float)
    gaps, w = all_pairs(y)
    Q = w / w.sum()
    divergence = (xlogy(P, P) - xlogy(P, Q)).sum()
    return divergence, 4 * ((exaggeration * P - Q) * w * gaps).sum(axis=1)


def clustered(n, scale):
    rng = np.random.default_rng(0)
    points = rng.normal(size=(n, 2)) / 6 + rng.normal(size=(8, 2))[np.arange(n) % 8]
    return ((points - points.mean(axis=0)) @ [1, 1j] * scale).astype(np.complex64)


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


@pytest.mark.parametrize("scale", [1e-4, 1, 30, 500])
@pytest.mark.parametrize("exaggeration", [1, 12])
def test_gradient_and_divergence_of_few_rows(B, scale, exaggeration, monkeypatch):
    monkeypatch.setattr(attraction, "CHUNK", 100)
    monkeypatch.setattr(attraction, "MIN_PART", 500)
    monkeypatch.setattr(attraction, "MIN_SPLIT", 500)
    P, y = affinities(B.reshape(300, 100)), clustered(300, scale)
    assert 2 * P.sum() == pytest.approx(1)
    divergence, gradient = obvious(P, y, exaggeration)
    assert_allclose(
        Objective(P).gradient(y, exaggeration),
        gradient,
        atol=2e-3 * abs(gradient).max(),
    )
    assert Objective(P).divergence(y) == pytest.approx(divergence, abs=2e-3)


@pytest.mark.parametrize("scale", [1e-4, 0.3, 3, 25])
@pytest.mark.parametrize("flat", [False, True])
def test_mesh_agrees_with_all_pairs(scale, flat):
    y = clustered(2100, scale)
    y = y.real.astype(np.complex64) if flat else y
    P = affinities(np.column_stack([y.real, y.imag]))
    objective = Objective(P)
    assert objective.repulsion.exact is None
    divergence, push = obvious(P, y, exaggeration=0)
    assert np.linalg.norm(objective.gradient(y, 0) - push) < 0.03 * np.linalg.norm(push)
    assert objective.divergence(y) == pytest.approx(divergence, abs=2e-3)


@given(n=st.integers(2, 300))
def test_exact_sum_with_any_padding_and_after_any_map(n):
    exact = repulsion.ExactRepulsion(n)
    for scale in (1, 500, 1e-4):  # float32, float64 and float32 share one buffer
        y = clustered(n, scale)
        (force, normalizer), (push, total) = exact(y), obvious_push(y)
        assert_allclose(force, push, atol=1e-4 * abs(push).max())
        assert normalizer == pytest.approx(total, rel=1e-4)


@pytest.mark.parametrize(
    "n, scale, on_mesh, error",
    [(999, 1, False, 1e-4), (1200, 1, True, 1e-3), (1200, 20, False, 2e-3)],
)
def test_few_rows_take_the_mesh_only_on_a_narrow_map(n, scale, on_mesh, error):
    y, either = clustered(n, scale), repulsion.Repulsion(n)
    (force, normalizer), (push, total) = either(y), obvious_push(y)
    assert bool(either.mesh.key) == on_mesh
    assert np.linalg.norm(force - push) < error * np.linalg.norm(push)
    assert normalizer == pytest.approx(total, rel=error)


def test_the_grid_is_bounded():
    y = clustered(50, 1e6)
    mesh = repulsion.MeshRepulsion(50)
    force, normalizer = mesh(y)
    assert max(mesh.key[0]) <= 2.2 * repulsion.MAX_CELLS
    assert np.isfinite(force).all() and normalizer > 0


def test_weak_edges_catch_up_within_one_round(B, monkeypatch):
    monkeypatch.setattr(attraction, "MIN_SPLIT", 500)
    P, before, after = (
        affinities(B.reshape(300, 100)),
        clustered(300, 1),
        clustered(300, 9),
    )
    objective, expected = Objective(P), obvious(P, after, 12)[1]
    objective.gradient(before, 12)
    errors = [
        abs(objective.gradient(after, 12) - expected).max() / abs(expected).max()
        for _ in range(attraction.WEAK_PARTS)
    ]
    assert errors[-1] < 2e-3 < min(errors[:-1])
