"""A few odd rows among the others hardly change the score of any other row."""

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.decomposition import TruncatedSVD
from sklearn.metrics import adjusted_rand_score, pairwise_distances
from sklearn.preprocessing import normalize

from skembedviz import EmbeddingDisplay
from skembedviz.metrics import label_agreement_scores, novelty_scores, quality_report

N = 400
SCORES = ["trustworthiness", "continuity", "recall", "novelty", "label_agreement"]


def texts_of_four_topics(rng):
    """Return unit rows that share few columns, as TF-IDF does; and their topics."""
    y = np.arange(N) % 4
    chances = np.where(np.arange(120) // 30 == y[:, None], 0.3, 0.01)
    return normalize((rng.random((N, 120)) < chances) * (1 + rng.random((N, 120)))), y


def intruders(kind, X, rng):
    copies = X[rng.integers(N, size=6)]
    sentinel = X[:1].copy()
    sentinel[0, 3] = 99999
    return {
        "empty": np.zeros((6, X.shape[1])),
        "copies": copies,
        "rounded": copies.astype(np.float32).astype(float),
        "sentinel": sentinel,
    }[kind]


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["empty", "copies", "rounded", "sentinel"])
@settings(max_examples=4)
@given(seed=st.integers(0, 999), is_text=st.booleans())
def test_every_score_of_a_row(kind, seed, is_text):
    rng = np.random.default_rng(seed)
    X, y = texts_of_four_topics(rng)
    if not is_text:
        X = rng.normal(size=(N, 6)) + 9 * np.eye(4, 6)[y]
    more = np.vstack([X, intruders(kind, X, rng)])
    reducer = TruncatedSVD(3, random_state=0).fit(X)
    metric = "cosine" if is_text and kind == "sentinel" else "auto"

    def frame(rows):
        labels = np.resize(y, len(rows))
        display = EmbeddingDisplay.from_estimator(
            reducer, rows, labels, metric=metric, components=(1, 2)
        )
        return display.to_frame([*SCORES, "cluster"])[:N]

    before, after = frame(X), frame(more)
    change = (after[SCORES] - before[SCORES]).abs()
    assert (change.mean() < 0.04).all(), change.mean()
    assert adjusted_rand_score(before["cluster"], after["cluster"]) > 0.95


@pytest.mark.parametrize("form", [np.asarray, sp.csr_matrix])
def test_empty_rows_change_no_cosine_novelty_and_have_no_vote(form):
    rng = np.random.default_rng(0)
    X, new = rng.poisson(5, (300, 20)), rng.poisson(5, (50, 20)) * (np.arange(20) < 5)
    more = np.vstack([X, np.zeros((5, 20))])
    expected = novelty_scores(X, new, metric="cosine")
    assert (expected > 1).all()
    assert_allclose(novelty_scores(form(more), new, metric="cosine"), expected)
    own = novelty_scores(form(more), metric="cosine")
    assert_allclose(own[:300], novelty_scores(X, metric="cosine"))
    assert (own[300:] > 1).all()
    scores = label_agreement_scores(form(more), np.arange(305) % 2, metric="cosine")
    assert np.isnan(scores).tolist() == [False] * 300 + [True] * 5


@pytest.mark.parametrize(
    "metric", ["euclidean", "cosine", "correlation", "nan_euclidean", "precomputed"]
)
@pytest.mark.parametrize("rounding", [0, 1e-7])
def test_copies_count_once_under_any_metric(G, metric, rounding):
    X, new = G[:150], G[150:]
    noise = np.random.default_rng(0).normal(size=(600, 5))
    copies = np.tile(X, (4, 1)) * (1 + rounding * noise)

    def scores(rows):
        if metric != "precomputed":
            return novelty_scores(rows, new, metric=metric)
        D, D_new = pairwise_distances(rows), pairwise_distances(new, rows)
        return novelty_scores(D, D_new, metric=metric)

    assert_allclose(scores(copies), scores(X), rtol=1e-4)


@pytest.mark.parametrize("form", [np.asarray, sp.csr_matrix])
def test_new_distances_must_be_whole_and_not_negative(G, form):
    D, new = pairwise_distances(G[:200]), pairwise_distances(G[200:], G[:200])
    graph = new * (new < np.sort(new, axis=1)[:, [150]])
    for bad, words in (
        (graph, "neighbor graph"),
        (-new, "negative"),
        (0 * new, "zeros"),
    ):
        with pytest.raises(ValueError, match=f"X_new must hold.*{words}"):
            novelty_scores(D, form(bad), metric="precomputed")
    assert novelty_scores(D, form(D[:9]), metric="precomputed").max() < 1


@pytest.mark.parametrize(
    "score",
    [
        lambda X, y: quality_report(X, np.random.default_rng(0).random((len(X), 2))),
        label_agreement_scores,
        lambda X, y: novelty_scores(X),
    ],
)
def test_rows_that_are_near_to_all_others_are_warned_of(score):
    rng = np.random.default_rng(0)
    X = normalize(rng.normal(size=(400, 200)))
    score(X, np.arange(400) % 2)
    X[:12] *= 0.01
    with pytest.warns(
        UserWarning, match=r"of the 400 rows of X are \d+% of all nearest"
    ):
        score(X, np.arange(400) % 2)
