"""The lines between the linked groups of a map."""

from typing import NamedTuple

import numpy as np

from .._analysis import Classes
from .._utils import Array, sample_groups
from ..metrics import GapReport

ANCHOR_ROWS = 200  # of a group, among which its anchor is sought


class Edges(NamedTuple):
    """A line for each two groups that input neighbors link."""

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
    shown = np.flatnonzero((links > 0) & np.isfinite(ends).all(axis=(1, 2)))
    shown = shown[np.argsort(links[shown], kind="stable")]
    return Edges(report, ends[shown], links[shown], report.gaps["verdict"][shown])
