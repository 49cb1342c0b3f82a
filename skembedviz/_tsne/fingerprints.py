"""Telling which rows are the very same, and drawing a sample of distinct ones.

Pickles hold fingerprints, so those of a row must never change.
"""

import hashlib
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from .._utils import Array, Matrix, is_sparse, row_blocks, run_blocks, slices

CACHED_VALUES = 2**16
GOLDEN = np.uint64(0x9E3779B97F4A7C15)  # this and the factors below are SplitMix64's

MAX_GROWTH = 8  # of a draw, where most rows are copies


def _mixed(bits: Array) -> Array:
    """Scramble uint64 in place, one to one. Zero stays zero."""
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        bits ^= bits >> np.uint64(shift)
        bits *= np.uint64(factor)
    bits ^= bits >> np.uint64(31)
    return bits


def _terms(values: Array, columns: Array) -> Array:
    """Return what each value adds to the fingerprint of its row; a zero adds none."""
    bits = np.add(values, 0.0, dtype=np.float64).view(np.uint64)  # -0.0 becomes 0.0
    # An odd key multiplies one to one, so two values of a column never collide.
    keys = _mixed((columns.astype(np.uint64) + np.uint64(1)) * GOLDEN) | np.uint64(1)
    return _mixed(_mixed(bits) * keys)


def _of_block(rows: slice, X: Matrix) -> Array:
    block = X[rows]
    if not is_sparse(block):
        return _terms(block, np.arange(X.shape[1])).sum(axis=1)
    # The sums wrap around, and so do their differences.
    sums = np.append(np.uint64(0), np.cumsum(_terms(block.data, block.indices)))
    return np.diff(sums[block.indptr])


def fingerprint_rows(X: Matrix, n_jobs: int | None = 1) -> Array:
    """Return 64 bits for each row that equal rows share, whatever their format.

    That any two of a million different rows share them has a chance of 3e-8.
    """
    parts = slices(X.shape[0], CACHED_VALUES // (X.size // X.shape[0] + 1))
    return np.concatenate(list(run_blocks(_of_block, parts, X, n_jobs=n_jobs)))


def blake2_fingerprints(X: Matrix) -> Array:
    """Return the slower fingerprints, of 16 bytes, that pickles up to 0.4.0 hold."""
    found = []
    for block in row_blocks(X):
        if is_sparse(block):
            is_kept = block.data != 0
            columns, values = block.indices[is_kept], block.data[is_kept]
            ends = np.append(0, np.cumsum(is_kept))[block.indptr]
        else:
            is_kept = block != 0
            columns = np.broadcast_to(np.arange(X.shape[1]), block.shape)[is_kept]
            values, ends = block[is_kept], np.append(0, np.cumsum(is_kept.sum(axis=1)))
        where, what = columns.astype("<i8").tobytes(), values.astype("<f8").tobytes()
        found += [
            hashlib.blake2b(where[a:b] + what[a:b], digest_size=16).digest()
            for a, b in pairwise((8 * ends).tolist())
        ]
    return np.array(found, dtype="S16")


class Sample(NamedTuple):
    """Distinct rows, with their rising positions in ``X`` and their fingerprints."""

    positions: Array
    rows: Matrix
    fingerprints: Array


def first_of_each(fingerprints: Array) -> Array:
    """Return the rising positions of the first row with each fingerprint."""
    return np.sort(np.unique(fingerprints, return_index=True)[1])


def draw_distinct(
    read: Callable[[Array], Matrix], n_rows: int, size: int, rng: np.random.Generator
) -> Sample:
    """Return ``size`` random distinct rows, or all. ``read`` takes rising positions."""
    order = rng.permutation(n_rows)
    found: Sample | None = None
    start, step = 0, size
    while start < n_rows and (found is None or len(found.fingerprints) < size):
        drawn = order[start : start + step]
        positions = np.sort(drawn)
        rows = read(positions)[positions.searchsorted(drawn)]
        fingerprints = fingerprint_rows(rows)
        if found is not None:
            both: list = [found.rows, rows]
            rows = sp.vstack(both, format="csr") if is_sparse(rows) else np.vstack(both)
            drawn, fingerprints = (
                np.r_[found.positions, drawn],
                np.r_[found.fingerprints, fingerprints],
            )
        kept = first_of_each(fingerprints)[:size]
        kept = kept[np.argsort(drawn[kept])]
        found = Sample(drawn[kept], rows[kept], fingerprints[kept])
        start, step = start + step, min(2 * step, MAX_GROWTH * size)
    assert found is not None
    return found
