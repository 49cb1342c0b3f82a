"""The ratios of all pairwise distances, tallied tile by tile."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from .._neighbors import EuclideanSpace
from .._utils import Array, jl_min_dim, run_blocks, slices
from .intervals import mean_margins
from .kernels import bin_tile, divide_tile

MAX_BINS = 4096


TILE = 1024  # rows and columns: large enough for BLAS, small enough for the cache
TILES_PER_TASK = 4


def _shift(low: int, high: int) -> int:
    shift = max((high - low).bit_length() - MAX_BINS.bit_length(), 0)
    while (high >> shift) - (low >> shift) >= MAX_BINS:
        shift += 1
    return shift


class Histogram(NamedTuple):
    """Counts of positive values, whose bits range from ``low`` to ``high``.

    It can be merged, and needs no range in advance. The bits of a positive float, read
    as an integer, grow like its logarithm. Bins are those integers shifted right by as
    little as keeps their number within ``MAX_BINS``.
    """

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


@dataclass
class _Tally:
    """Statistics of the ratios seen so far."""

    n_pairs: int = 0
    n_violations: int = 0
    mean: float = 0.0
    squares: float = 0.0  # about the mean
    lowest: tuple[float, int, int] = (math.inf, 0, 0)  # the ratio and its two rows
    highest: tuple[float, int, int] = (math.inf, 0, 0)  # negated, so min() merges
    histogram: Histogram | None = None  # of the ratios that are not zero

    def add(self, other: "_Tally") -> None:
        """Merge in other pairs; the variance follows Chan, Golub and LeVeque."""
        if other.n_pairs == 0:
            return
        share = other.n_pairs / (self.n_pairs + other.n_pairs)
        gap = other.mean - self.mean
        self.squares += other.squares + self.n_pairs * share * gap * gap
        self.mean += share * gap
        self.n_pairs += other.n_pairs
        self.n_violations += other.n_violations
        self.lowest = min(self.lowest, other.lowest)
        self.highest = min(self.highest, other.highest)
        if self.histogram and other.histogram:
            self.histogram = self.histogram.merged(other.histogram)
        else:
            self.histogram = self.histogram or other.histogram


def _tally_tile(
    before: Array,
    after: Array,
    rows: slice,
    columns: slice,
    eps: float,
    per_row: Array,
) -> _Tally:
    """Tally one tile, overwriting it. Add each row's violations to ``per_row``."""
    extremes = np.empty((3, len(before)), dtype=np.int64)
    violations = np.zeros(len(before), dtype=np.int64)
    diagonal = rows.start - columns.start
    n_pairs, total = divide_tile(
        before, after, diagonal, float(eps), extremes, violations, per_row[columns]
    )
    per_row[rows] += violations
    if n_pairs == 0:
        return _Tally()

    def located(i: int, bits: Array, sign: int) -> tuple[float, int, int]:
        j = int(np.argmax(after[i].view(np.int64) == bits[i]))
        return sign * float(after[i, j]), rows.start + i, columns.start + j

    lowest, lowest_positive, highest = extremes
    tally = _Tally(n_pairs, int(violations.sum()), total / n_pairs)
    tally.lowest = located(int(lowest.argmin()), lowest, 1)
    tally.highest = located(int(highest.argmax()), highest, -1)
    if highest.max() > 0:
        bins = Histogram.empty(int(lowest_positive.min()), int(highest.max()))
        first = bins.low >> bins.shift
        tally.squares = bin_tile(after, tally.mean, bins.shift, first, bins.counts)
        tally.histogram = bins
    return tally


def _strips(n: int) -> list[tuple[slice, slice]]:
    """Return the rows and columns of strips that cover all pairs above the diagonal.

    Those along it are thin, for what lies below it is computed in vain.
    """
    bands = slices(n, TILE)
    return [
        (rows, columns)
        for rows in bands
        for columns in slices(n, TILE * TILES_PER_TASK, rows.stop)
    ] + [
        (rows, slice(rows.start, band.stop))
        for band in bands
        for rows in slices(band.stop, TILE // 4, band.start)
    ]


def _tally_strip(
    strip: tuple[slice, slice],
    before: EuclideanSpace,
    after: EuclideanSpace,
    eps: float,
) -> tuple[_Tally, Array]:
    """Tally a run of tiles, and count the violations of each row."""
    rows, span = strip
    total, per_row = _Tally(), np.zeros(len(before), dtype=np.int64)
    positions = np.arange(rows.start, rows.stop)
    spans = slices(span.stop, TILE, span.start)
    tiles = before.tiles(positions, spans), after.tiles(positions, spans)
    for columns, first, second in zip(spans, *tiles, strict=True):
        total.add(_tally_tile(first, second, rows, columns, eps, per_row))
    return total, per_row


def _histogram_arrays(tally: _Tally) -> tuple[Array, Array]:
    counts, edges = np.zeros(0, dtype=np.int64), np.zeros(1)
    if tally.histogram:
        counts, edges = tally.histogram.counts, tally.histogram.edges()
    # Ratios of zero have no logarithm. They get a bin of no width, and an empty one
    # leads from there to the least of the others.
    if n_zeros := tally.n_pairs - counts.sum():
        return np.r_[n_zeros, 0, counts], np.r_[0.0, 0.0, edges]
    return counts, edges


def measure_distortion(
    before: EuclideanSpace,
    after: EuclideanSpace,
    positions: Array,
    n_samples: int,
    *,
    eps: float,
    n_jobs: int | None = None,
    verbose: bool = False,
) -> dict[str, Any]:
    """Return the fields of a ``DistortionReport`` on paired spaces.

    Their rows are at ``positions`` among ``n_samples``.
    """
    n = len(positions)
    exact = n == n_samples
    total = _Tally()
    per_row = np.zeros(n, dtype=np.int64)
    for tally, counts in run_blocks(
        _tally_strip,
        _strips(n),
        *(before, after, eps),
        n_jobs=n_jobs,
        verbose=verbose,
        label="Distortion",
    ):
        total.add(tally)
        per_row += counts

    low = high = mean = std = math.nan
    rate, worst_pair = 0.0, None
    if total.n_pairs:
        low, high, mean = total.lowest[0], -total.highest[0], total.mean
        std = math.sqrt(total.squares / total.n_pairs)
        rate = total.n_violations / total.n_pairs
        _, i, j = total.lowest if 1 - low > high - 1 else total.highest
        worst_pair = (int(positions[i]), int(positions[j]))
    n_all_pairs = n * (n - 1) // 2
    interval = (rate, rate) if exact else (0.0, 1.0)
    if total.n_pairs and not exact:
        # Each row is in n - 1 pairs and each pair has two rows, so the rate moves
        # twice as far as the mean of the rows' own rates (Hoeffding's projection).
        leverage = 2 * n_all_pairs / total.n_pairs
        below, above = mean_margins(per_row / (n - 1), n_samples)
        interval = (
            max(rate - leverage * below, 0.0),
            min(rate + leverage * above, 1.0),
        )
    counts, edges = _histogram_arrays(total)
    return {
        "eps": float(eps),
        "n_samples": int(n_samples),
        "n_samples_checked": n,
        "n_components": after.X.shape[1],
        "n_pairs": total.n_pairs,
        "n_duplicate_pairs": n_all_pairs - total.n_pairs,
        "exact": exact,
        "min_ratio": low,
        "max_ratio": high,
        "mean_ratio": mean,
        "std_ratio": std,
        "max_distortion": max(1 - low, high - 1),
        "worst_pair": worst_pair,
        "violation_rate": rate,
        "violation_rate_interval": interval,
        "holds": total.n_violations == 0,
        "jl_min_dim": jl_min_dim(n_samples, eps),
        "histogram_counts": counts,
        "histogram_edges": edges,
    }


def distortion_quantile(counts: Array, edges: Array, level: float) -> float:
    """Return the ``abs(ratio - 1)`` that this share of a histogram stays within."""
    if counts.sum() == 0:
        return math.nan
    if level == 1:
        return float(max(1 - edges[0], edges[-1] - 1))
    upto = np.append(0, np.cumsum(counts)) / counts.sum()
    reach = np.sort(np.append(abs(edges - 1), 0.0))
    within = np.interp(1 + reach, edges, upto) - np.interp(1 - reach, edges, upto, 0.0)
    return float(np.interp(level, within, reach))
