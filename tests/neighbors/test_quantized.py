"""Rows on levels get the distances of ``cdist``; other rows have no levels."""

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

from skembedviz._neighbors.paired import (
    EXACT_TERMS,
    MIN_QUANTIZED_COLUMNS,
    QuantizedSpace,
)
from skembedviz._utils import slices
from skembedviz.metrics import distortion_report
from tests.reference import assert_matches_pdist

PIXELS = np.random.default_rng(0).integers(256, size=(200, 300))


def space_of(X):
    return QuantizedSpace(X, np.arange(X.shape[0]))


def distances(space):
    tiles = space.tiles(np.arange(len(space)), slices(len(space), 17))
    return np.ldexp(np.hstack([tile.copy() for tile in tiles]), -2 * space.exponent)


def with_value(value):
    """Return pixels of which one, in a row that no guess looks at, has this value."""
    X = PIXELS.astype(float)
    X[1, 5] = value
    return X


@given(
    width=st.integers(MIN_QUANTIZED_COLUMNS, 3 * EXACT_TERMS),
    n_levels=st.sampled_from([2, 17, 256]),
    step=st.sampled_from([1, 1 / 255, 1e-90, 3e90]),
    is_centered=st.booleans(),
    seed=st.integers(0, 99),
)
def test_equals_cdist(width, n_levels, step, is_centered, seed):
    X = step * np.random.default_rng(seed).integers(n_levels, size=(40, width))
    space = space_of(X - X.mean(axis=0) if is_centered else X)
    assert space.levels is not None
    assert_allclose(distances(space), cdist(X, X, "sqeuclidean"), rtol=1e-12)


@pytest.mark.parametrize("width", [EXACT_TERMS, EXACT_TERMS + 1, 5 * EXACT_TERMS])
def test_the_largest_sums_lose_no_digit(width):
    rng = np.random.default_rng(0)
    X = np.vstack([rng.integers(2, size=(30, width)), np.full((5, width), 255)])
    X[0] = 0
    space = space_of(X.astype(np.uint8))
    assert space.levels is not None
    assert_array_equal(distances(space), cdist(X, X, "sqeuclidean"))


@pytest.mark.parametrize(
    "X",
    [
        with_value(7 + 1e-10),
        with_value(300),
        with_value(1e200),
        (PIXELS / 255).astype(np.float32),
        PIXELS / PIXELS.std(axis=0),
        np.ones_like(PIXELS),
        sp.csr_array(PIXELS),
    ],
    ids=["off", "too many", "outlier", "rounded", "standardized", "constant", "sparse"],
)
def test_other_rows_have_no_levels(X):
    assert space_of(X).levels is None


def test_rows_on_the_same_levels_are_told_from_copies():
    X = np.vstack([PIXELS, PIXELS[:2]]) / 255
    X[-1, np.argmin(X[-1])] += 1e-16
    assert space_of(X).levels is not None
    assert assert_matches_pdist(X, X[:, :150] * 2**0.5).n_duplicate_pairs == 1


def test_levels_a_rounding_apart_are_still_copies():
    X = (2**24 + 2 * (PIXELS[:30] // 2)).astype(np.float32)  # steps of the last digit
    X[1] = X[0] + 2
    assert distortion_report(X, X[:, :9]).n_duplicate_pairs == 1


@pytest.mark.parametrize("dtype", [np.uint8, np.float32, np.float64, bool])
def test_a_report_on_images(dtype):
    X = (PIXELS > 99 if dtype is bool else PIXELS).astype(dtype)
    Z = X @ np.random.default_rng(1).normal(size=(300, 100)) / 10
    assert_matches_pdist(X, Z)
