"""Distances kept for later blocks are those that the blocks would compute."""

import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from scipy.spatial.distance import cdist

from skembedviz._neighbors import EuclideanSpace
from skembedviz._neighbors.ranks import MIN_MIRRORED_COLUMNS, Mirror
from skembedviz.metrics import quality_report
from tests.reference import assert_rows_match

N_ROWS = 40
# Small whole numbers, whose float32 products are exact.
SPACE = EuclideanSpace(
    np.random.default_rng(0).integers(9, size=(N_ROWS, 6)), np.arange(N_ROWS)
)


def computed(mirror, rows):
    return mirror.block(SPACE, rows, np.full((len(rows), N_ROWS), np.nan, "f4"))


def n_kept(mirror):
    return sum(t.size for tiles in mirror.waiting.values() for t in tiles.values())


@given(order=st.integers(1, 9).flatmap(lambda n: st.permutations(range(n))))
def test_blocks_in_any_order(order):
    blocks = np.array_split(np.arange(N_ROWS), len(order))
    mirror = Mirror(blocks)
    whole = SPACE.float32_block(np.arange(N_ROWS), slice(None), None, SPACE)
    for at in order:
        assert_array_equal(computed(mirror, blocks[at]), whole[blocks[at]])
    assert n_kept(mirror) == 0


def test_what_is_kept_is_bounded_by_the_reach(monkeypatch):
    monkeypatch.setattr("skembedviz._neighbors.ranks.MIRROR_REACH", 12)
    blocks = np.split(np.arange(N_ROWS), 10)
    mirror = Mirror(blocks)
    for rows in blocks:
        computed(mirror, rows)
        assert n_kept(mirror) <= 12**2 / 2


def test_a_worker_keeps_nothing():
    blocks = np.split(np.arange(N_ROWS), 4)
    mirror = Mirror(blocks)
    computed(mirror, blocks[0])
    sent = pickle.loads(pickle.dumps(mirror))
    assert_array_equal(computed(sent, blocks[1]), computed(mirror, blocks[1]))
    assert n_kept(sent) == 0 < n_kept(mirror)


@pytest.mark.slow
@pytest.mark.parametrize("metric", ["sqeuclidean", "cosine"])
@pytest.mark.parametrize("n_jobs", [1, 3])
def test_scores_of_wide_rows(metric, n_jobs):
    rng, n = np.random.default_rng(0), 900  # which makes four blocks
    X, Z = rng.normal(size=(n, MIN_MIRRORED_COLUMNS)), rng.normal(size=(n, 2))
    report = quality_report(X, Z, metric=metric, n_jobs=n_jobs)
    assert_rows_match(report, cdist(X, X, metric), Z)
