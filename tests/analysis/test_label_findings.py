"""Wrong labels and classes that mix: found where planted, and nowhere else."""

import json

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.datasets import load_digits, make_moons

from skembedviz import EmbeddingDisplay
from skembedviz._analysis.label_findings import confusion, wrong_labels
from skembedviz.metrics import label_quality_scores


def study(X, y):
    return EmbeddingDisplay(np.zeros((len(y), 2)), y=y, X=X)._study


def gaussians(n, rng, centers, shares=None):
    y = rng.choice(len(centers), n, p=shares)
    X = rng.normal(size=(n, 4))
    X[:, 0] += np.take(centers, y)
    return X, y


def continuum(n, rng):
    X = rng.random((n, 3))
    return X, (3 * X[:, 0]).astype(int)


def planted(X, y, share, is_nearest):
    rng, n_classes = np.random.default_rng(0), y.max() + 1
    centers = np.array([X[y == c].mean(axis=0) for c in range(n_classes)])
    nearest = np.linalg.norm(centers[:, None] - centers, axis=2).argsort()[:, 1]
    wrong = rng.choice(len(y), round(share * len(y)), replace=False)
    random = (y[wrong] + rng.integers(1, n_classes, len(wrong))) % n_classes
    y = y.copy()
    y[wrong] = nearest[y[wrong]] if is_nearest else random
    return y, wrong


CLEAN = {
    "apart": lambda n, rng: gaussians(n, rng, [0, 12, 24]),
    "touching": lambda n, rng: gaussians(n, rng, [0, 5]),
    "continuum": continuum,
    "moons": lambda n, rng: make_moons(n, noise=0.15, random_state=rng.integers(99)),
    "overlap": lambda n, rng: gaussians(n, rng, [0, 3]),
    "mixed": lambda n, rng: gaussians(n, rng, [0, 1]),
    "imbalanced": lambda n, rng: gaussians(n, rng, [0, 3], [0.95, 0.05]),
    "unrelated": lambda n, rng: gaussians(n, rng, [0, 0], [0.9, 0.1]),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", CLEAN)
def test_clean_labels_are_not_called_wrong(name):
    for seed, n in enumerate([100, 100, 100, 300, 300, 1500]):
        clean = study(*CLEAN[name](n, np.random.default_rng(seed)))
        assert wrong_labels(clean) == []
        if name in ("apart", "touching", "continuum", "moons"):
            assert confusion(clean) == []


@pytest.mark.slow
@pytest.mark.parametrize("is_nearest", [False, True])
@pytest.mark.parametrize("share", [0.01, 0.03, 0.1])
@pytest.mark.parametrize("name", ["digits", "apart"])
def test_planted_labels_are_counted_and_are_no_confusion(name, share, is_nearest):
    X, y = load_digits(return_X_y=True)
    if name == "apart":
        X, y = CLEAN[name](1000, np.random.default_rng(0))
    noisy, wrong = planted(X, y, share, is_nearest)
    found = study(X, noisy)
    [finding] = wrong_labels(found)
    assert 0.5 <= finding.values["n_wrong"] / len(wrong) <= 2
    assert len(finding.rows) == finding.values["n_wrong"]
    assert np.isin(finding.rows, wrong).mean() > 0.75
    assert confusion(found) == []


def test_a_pair_is_named_only_if_it_stands_out():
    X, y = CLEAN["apart"](600, np.random.default_rng(0))
    names = np.array(["ash", "elm", "oak"])
    [even] = wrong_labels(study(X, names[planted(X, y, 0.03, False)[0]]))
    assert even.text == "About 18 labels look wrong."
    wrong = np.flatnonzero(y == 2)[:12]
    y[wrong] = 0
    [finding] = wrong_labels(study(X, names[y]))
    assert finding.text == (
        'About 12 labels look wrong. Most often, "ash" should be "oak".'
    )
    assert_array_equal(finding.rows, label_quality_scores(X, y).argsort()[:12])
    assert json.loads(json.dumps(finding.to_dict()))["values"]["n_of_pair"] == 12
    display = EmbeddingDisplay(X[:, :2], y=names[y], X=X)
    frame = display.to_frame(["label_quality", "suggested_y"])
    assert_array_equal(frame["label_quality"], label_quality_scores(X, y))
    assert set(frame["suggested_y"][wrong]) == {"oak"}


def test_an_outcome_of_few_distinct_rows_has_no_wrong_labels():
    rng = np.random.default_rng(0)
    X = rng.integers(2, size=(1000, 2))
    assert wrong_labels(study(X, X[:, 0] ^ (rng.random(1000) < 0.2))) == []


@pytest.mark.slow
def test_a_sample_is_stated():
    X, y = gaussians(13_000, np.random.default_rng(0), [0, 1.5, 20, 40])
    y[np.flatnonzero(y == 3)[:200]] = 2
    large = study(X, y)
    findings = wrong_labels(large) + confusion(large)
    assert [" sampled rows)" in finding.text for finding in findings] == [True, True]


def test_confusion_names_the_pairs_that_mix_most():
    centers = [0, 1, 20, 22, 40, 41.5, 60, 62.3, 80]
    X, y = gaussians(2700, np.random.default_rng(0), centers)
    findings = confusion(study(X, y))
    pairs = [sorted(map(int, each.values["classes"])) for each in findings]
    assert pairs == [[0, 1], [4, 5], [2, 3]]
    first = findings[0]
    a, b = map(int, first.values["classes"])
    shares = [(y[first.rows] == c).sum() / (y == c).sum() for c in (a, b)]
    assert first.values["shares"] == pytest.approx(shares)
    assert first.text.startswith(f'"{a}" mixes with "{b}": {shares[0]:.0%} of its')
    assert np.mean((X[first.rows, 0] > 0.5) != y[first.rows]) > 0.9


def test_unrelated_labels_are_said_once():
    [finding] = confusion(study(*gaussians(500, np.random.default_rng(0), [0] * 4)))
    assert "hardly any relation" in finding.text
    assert finding.values["chance"] == pytest.approx(0.25, abs=0.01)


@pytest.mark.parametrize("check", [wrong_labels, confusion])
def test_nothing_is_said_without_classes_or_an_input(check):
    X, y = gaussians(100, np.random.default_rng(0), [0, 0])
    for rows, labels in ((None, y), (X, X[:, 0]), (X, 0 * y), (X, X[:, 0].astype(str))):
        assert check(study(rows, labels)) == []
