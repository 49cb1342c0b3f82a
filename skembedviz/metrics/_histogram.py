"""A mergeable histogram of ratios whose range is not known in advance.

The bits of a positive float, read as an integer, grow like its logarithm. Bins are
those integers shifted right by as little as keeps their number within ``MAX_BINS``.
"""

from typing import NamedTuple

import numpy as np

from .._utils import Array

MAX_BINS = 4096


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
    def empty(cls, low: int, high: int) -> "Histogram":
        """Return bins for values with bits in this range, with nothing in them."""
        shift = _shift(low, high)
        n_bins = (high >> shift) - (low >> shift) + 1
        return cls(low, high, np.zeros(n_bins, dtype=np.int64))

    @property
    def shift(self) -> int:
        """How many of a value's last bits do not matter to its bin."""
        return _shift(self.low, self.high)

    def merged(self, other: "Histogram") -> "Histogram":
        """Return the histogram of both sets of values."""
        both = Histogram.empty(min(self.low, other.low), max(self.high, other.high))
        for part in (self, other):
            bins = (part._lower_bits() >> both.shift) - (both.low >> both.shift)
            np.add.at(both.counts, bins, part.counts)
        return both

    def _lower_bits(self) -> Array:
        return ((self.low >> self.shift) + np.arange(len(self.counts))) << self.shift

    def edges(self) -> Array:
        """Return the bin edges, from the smallest value to the largest."""
        bits = np.append(np.maximum(self._lower_bits(), self.low), self.high)
        return bits.view(np.float64)
