"""A mergeable histogram of ratios whose range is not known in advance.

The bits of a positive float, read as an integer, grow like its logarithm. Bins are
those integers shifted right by as little as keeps their number within ``MAX_BINS``.
"""

from typing import NamedTuple

import numpy as np

from .._utils import Array

MAX_BINS = 4096


def _bits(value: float) -> int:
    return int(np.float64(value).view(np.int64))


def _shift(low: int, high: int) -> int:
    shift = max((high - low).bit_length() - MAX_BINS.bit_length(), 0)
    while (high >> shift) - (low >> shift) >= MAX_BINS:
        shift += 1
    return shift


class Histogram(NamedTuple):
    """Counts of positive values, whose bits range from ``low`` to ``high``."""

    low: int
    high: int
    counts: Array

    @classmethod
    def of(cls, values: Array, smallest: float, largest: float) -> "Histogram":
        """Count ``values``, which are positive and span the given range."""
        low, high = _bits(smallest), _bits(largest)
        shift = _shift(low, high)
        bins = values.view(np.int64) >> shift
        bins -= low >> shift
        return cls(low, high, np.bincount(bins))

    def merged(self, other: "Histogram") -> "Histogram":
        """Return the histogram of both sets of values."""
        low, high = min(self.low, other.low), max(self.high, other.high)
        shift = _shift(low, high)
        counts = np.zeros((high >> shift) - (low >> shift) + 1, dtype=np.int64)
        for part in (self, other):
            bins = (part._lower_bits() >> shift) - (low >> shift)
            np.add.at(counts, bins, part.counts)
        return Histogram(low, high, counts)

    def _lower_bits(self) -> Array:
        shift = _shift(self.low, self.high)
        return ((self.low >> shift) + np.arange(len(self.counts))) << shift

    def edges(self) -> Array:
        """Return the bin edges, from the smallest value to the largest."""
        bits = np.append(np.maximum(self._lower_bits(), self.low), self.high)
        return bits.view(np.float64)
