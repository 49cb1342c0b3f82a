"""Where things lie on a map: its extent, a sample of its rows, and its edges."""

from typing import NamedTuple

import numpy as np

from .._analysis import Classes, Target
from .._utils import Array, sample_groups
from ..metrics import GapReport

PAD = 0.055
FENCE = 2.0  # a far outlier is this many widths of the bulk outside the bulk

SAMPLE_SIZE = 6000
PER_CLASS = 40  # rows of each class that are always in the sample

ANCHOR_ROWS = 200  # of a group, among which its anchor is sought


def data_extent(points: Array, robust: bool) -> Array:
    """Return the lowest and highest coordinates, of shape (2, n_dimensions)."""
    if robust:
        probe = points[:: len(points) // 100_000 + 1]
        low = np.nanquantile(probe, 0.1, axis=0, method="higher")
        high = np.nanquantile(probe, 0.9, axis=0, method="lower")
        if (reach := FENCE * (high - low).max()) > 0:
            points = points[is_within(points, np.array([low - reach, high + reach]))]
    # Wide rows reduce many times faster than two or three columns do.
    d, whole = points.shape[1], len(points) - len(points) % 512
    wide = points[:whole].reshape(-1, 512 * d)
    ends = [f.reduce(wide, initial=np.nan).reshape(-1, d) for f in (np.fmin, np.fmax)]
    rest = np.vstack([*ends, points[whole:]])
    return np.array([np.fmin.reduce(rest), np.fmax.reduce(rest)], dtype=float)


def is_within(points: Array, extent: Array) -> Array:
    """Tell which points lie inside ``extent``."""
    inside = np.ones(len(points), dtype=bool)
    for column, (low, high) in zip(points.T, extent.T, strict=True):
        inside &= (column >= low) & (column <= high)
    return inside


def natural_shape(extent: Array) -> float:
    """Return a width over height that suits the data and a page."""
    width, height = np.diff(extent, axis=0)[0, :2]
    if extent.shape[1] == 3 or width == height:
        return 1.0
    return float(np.clip(width / max(height, width / 2), 0.8, 1.5))


def padded_limits(extent: Array, shape: float) -> Array:
    """Return limits around ``extent`` whose width over height is ``shape``."""
    center, half = extent.mean(axis=0), (extent[1] - extent[0]) / 2
    proportions = np.array([shape, 1.0]) if len(half) == 2 else np.ones(3)
    unit = (half / proportions).max() or max(np.abs(center).max() * 0.01, 1.0)
    half = unit * proportions * (1 + 2 * PAD)
    return np.array([center - half, center + half])


def representative_rows(
    target: Target, n_samples: int, rows: Array | None = None
) -> Array:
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


class Edges(NamedTuple):
    """A line for each two groups that input neighbors link, unless they are apart."""

    report: GapReport
    ends: Array  # of shape (n_edges, 2, n_components)
    links: Array
    verdicts: Array


def _anchor(points: Array) -> Array:
    """Return the point that is nearest to the others, and so lies on their bulk."""
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    return points[distances.sum(axis=1).argmin()]


def find_edges(report: GapReport, groups: Classes, points: Array) -> Edges:
    """Return the edges of a report on these ``groups``, the strongest last."""
    labels = np.where(np.isfinite(points[:, 0]), groups.labels, -1)
    rows = sample_groups(labels, ANCHOR_ROWS, np.random.default_rng(0))
    anchors = np.full((report.n_groups, points.shape[1]), np.nan)
    for group, code in enumerate(groups.present):
        if len(own := rows[labels[rows] == code]):
            anchors[group] = _anchor(points[own].astype(float))
    ends = anchors[np.transpose(np.triu_indices(report.n_groups, 1))]
    links = report.gaps["links"]
    is_linked = (links > 0) & (report.gaps["verdict"] != "apart")
    shown = np.flatnonzero(is_linked & np.isfinite(ends).all(axis=(1, 2)))
    shown = shown[np.argsort(links[shown], kind="stable")]
    return Edges(report, ends[shown], links[shown], report.gaps["verdict"][shown])
