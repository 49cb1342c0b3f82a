"""A few thousand rows that stand for a map, when labels and thumbnails are placed."""

import numpy as np

from .._analysis import Classes, Target
from .._utils import Array

SAMPLE_SIZE = 6000
PER_CLASS = 40  # rows of each class that are always in the sample


def thinned(target: Target, n_samples: int, rows: Array | None = None) -> Array:
    """Return about ``SAMPLE_SIZE`` of ``rows`` (None is all), losing no small class."""
    n = n_samples if rows is None else len(rows)
    keep = np.random.default_rng(0).choice(n, min(n, SAMPLE_SIZE), replace=False)
    if n > SAMPLE_SIZE and isinstance(target, Classes):
        codes = target.codes if rows is None else target.codes[rows]
        counts = target.counts if rows is None else np.bincount(codes)
        is_rare = (counts > 0) & (counts * SAMPLE_SIZE < PER_CLASS * n)
        if 0 < is_rare.sum() <= SAMPLE_SIZE // PER_CLASS:
            rare = np.flatnonzero(is_rare[codes])
            draws = np.random.default_rng(0).random(len(rare))
            keep = np.union1d(keep, rare[draws * counts[codes[rare]] < PER_CLASS])
    return keep if rows is None else rows[keep]
