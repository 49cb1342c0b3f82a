"""The public reports on gaps: between the user's groups, or the regions of a map."""

import warnings
from dataclasses import dataclass

import numpy as np

from .._neighbors import Metric, NeighborGraph, NeighborSearch, check_metric_input
from .._stats import (
    GAP_NEIGHBORS,
    MIN_GAP_ROWS,
    RegionTree,
    check_n_regions,
    measure_gaps,
)
from .._utils import (
    Array,
    ColumnLike,
    MatrixLike,
    Seed,
    check_matrix,
    check_same_length,
    dense,
    feature_names,
    fixed_seed,
    format_count,
    read_classes,
)
from ._reports import RegionReport, Report, verdict_lines


@dataclass(frozen=True, eq=False, repr=False)
class GapReport(Report):
    """Some groups of rows, and the clusters that they form in the input.

    Made by :func:`gap_report`.

    Parameters
    ----------
    n_samples : int
        Rows in the data.
    n_groups : int
        Distinct labels.
    n_clusters, max_clusters : int or None
        Sets of groups that lie apart; and the same, were every undecided gap real.
        None if the rows are too few to judge.
    exact : bool
        Whether every row was used. Past 10,000, about that many are.
    groups : ndarray of shape (n_groups,)
        The labels, in order.
    cluster_labels, max_cluster_labels : ndarray of shape (n_samples,) or None
        The cluster of each row, from 0 and largest first; -1 without a label.
    spread : ndarray of shape (n_groups,)
        The root mean square distance of each group's rows from its center.
    gaps : dict of ndarray
        For each two groups, what :class:`RegionReport` has for two regions, with their
        labels as "first" and "second"; and the "distance" between their centers. Under
        another metric than the Euclidean, centers and spreads follow from the distances
        between rows as if it were that.

    Examples
    --------
    >>> from sklearn.datasets import make_blobs
    >>> from skembedviz.metrics import gap_report
    >>> X, y = make_blobs(600, centers=[[0, 0], [1, 0], [12, 0]], random_state=0)
    >>> report = gap_report(X, y)
    >>> report.gaps["verdict"].tolist(), report.gaps["distance"].round().tolist()
    (['joined', 'apart', 'apart'], [1.0, 12.0, 11.0])
    """

    n_samples: int
    n_groups: int
    n_clusters: int | None
    max_clusters: int | None
    exact: bool
    groups: Array
    cluster_labels: Array | None
    max_cluster_labels: Array | None
    spread: Array
    gaps: dict[str, Array]

    def _table(self) -> tuple[str, dict[str, str]]:
        rows = {"groups": f"{self.n_groups}"}
        rows |= verdict_lines(self.n_clusters, self.max_clusters, self.gaps)
        rows["spread"] = f"{np.nanmin(self.spread):.3g} to {np.nanmax(self.spread):.3g}"
        scope = "exact" if self.exact else "sampled"
        return f"GapReport ({scope}, {format_count(self.n_samples, 'row')})", rows


def gap_report(
    X: MatrixLike,
    labels: ColumnLike,
    *,
    metric: Metric = "euclidean",
    n_jobs: int | None = None,
    random_state: Seed = 0,
    verbose: bool = False,
) -> GapReport:
    """Judge which of your own groups lie apart in the input. It needs no map.

    The groups may be classes, or come from k-means or Leiden. That they were fitted to
    ``X`` makes no gap: the verdicts rest on where the rows thin out, not on how well
    the labels can be told apart.

    Two groups are "apart" if the rows are significantly sparser between them than
    within either, at a false discovery rate of 5%. They are "joined" if they touch and
    a fall in density of 75% is ruled out, or if such groups lead from one to the other.
    All else is "undecided". A label that lies scattered among other groups is joined
    to each of those, and does not join them to each other.

    Parameters
    ----------
    X : {array-like, sparse matrix} of shape (n_samples, n_features)
        The input rows, or their distances if ``metric="precomputed"``.
    labels : array-like of shape (n_samples,)
        The group of each row, taken by position; at most 200. Rows whose label is
        missing are left out, so they cannot fill a gap.
    metric : str or callable, default="euclidean"
        The metric of ``X``, as in :func:`quality_report`.
    n_jobs : int, default=None
        Number of threads; -1 is all cores. It does not change the result.
    random_state : int, RandomState instance or None, default=0
        Chooses the order of the rows, and the 10,000 that stand for more.
    verbose : bool, default=False
        Whether to show a progress bar.

    Returns
    -------
    GapReport
        The verdict on each two groups, and the clusters that they form.

    Warns
    -----
    UserWarning
        With fewer than 100 distinct rows. Every gap is then undecided, and the counts
        and the labels of clusters are None.

    See Also
    --------
    region_report : The same verdicts on the regions of a map.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn.cluster import KMeans
    >>> from skembedviz.metrics import gap_report
    >>> cube = np.random.default_rng(0).random((1000, 3))
    >>> report = gap_report(cube, KMeans(5, random_state=0).fit_predict(cube))
    >>> report.n_groups, report.n_clusters, report.max_clusters
    (5, 1, 1)
    """
    names = feature_names(X)
    X = check_metric_input(X, metric)
    classes, codes = read_classes(labels, "labels", X.shape[0])
    search = NeighborSearch(metric, "auto", n_jobs, fixed_seed(random_state), verbose)
    graph = NeighborGraph.of(X, search, GAP_NEIGHBORS)
    report = GapReport(**measure_gaps(graph, classes, codes, names))
    if report.n_clusters is None:
        warnings.warn(
            f"X has fewer than {MIN_GAP_ROWS} distinct rows with a label: too few rows "
            "to judge its gaps, so n_clusters is None.",
            stacklevel=2,
        )
    return report


def region_report(
    X: MatrixLike,
    X_embedded: MatrixLike,
    *,
    n_regions: int | str = "auto",
    metric: Metric = "euclidean",
    n_jobs: int | None = None,
    random_state: Seed = 0,
    verbose: bool = False,
) -> RegionReport:
    """Find the regions of a map, and join those that the input does not part.

    A *region* is a patch of the map that a reader would see as one thing. A *cluster*
    is a part of the map that lies apart from the rest in ``X``: the rows are
    significantly sparser between the two than within either, at a false discovery rate
    of 5%. A gap that the test can neither show nor rule out is undecided, and counts
    only in ``max_clusters``. Regions and clusters are cuts of one tree, so they nest,
    and the clusters do not depend on ``n_regions``.

    Parameters
    ----------
    X : {array-like, sparse matrix} of shape (n_samples, n_features)
        The input rows, or their distances if ``metric="precomputed"``.
    X_embedded : array-like of shape (n_samples, n_components)
        The map, of at most three columns. Rows with NaN are in no region.
    n_regions : int or "auto", default="auto"
        "auto" follows up to 60 peaks of the map's density, and cuts them at every gap
        that is not joined. An integer, at most 200, asks for so many: real gaps are
        cut first, and then what differs most in ``X``.
    metric : str or callable, default="euclidean"
        The metric of ``X``, as in :func:`quality_report`.
    n_jobs : int, default=None
        Number of threads; -1 is all cores. It does not change the result.
    random_state : int, RandomState instance or None, default=0
        Chooses the order of the rows, and the 10,000 that stand for a larger map.
    verbose : bool, default=False
        Whether to show a progress bar.

    Returns
    -------
    RegionReport
        The region and the cluster of each row, and the gaps.

    Warns
    -----
    UserWarning
        With fewer than 100 distinct rows, which are too few to judge a gap.
        The counts and the labels of clusters are then None.

    See Also
    --------
    gap_report : The same verdicts on groups of your own, with no map.

    Examples
    --------
    >>> import numpy as np
    >>> from skembedviz import FastTSNE
    >>> from skembedviz.metrics import region_report
    >>> cube = np.random.default_rng(0).random((1000, 3))
    >>> report = region_report(cube, FastTSNE(random_state=0).fit_transform(cube))
    >>> report.n_regions > 5, report.n_clusters, report.max_clusters
    (True, 1, 1)
    """
    check_n_regions(n_regions)
    names = feature_names(X)
    X = check_metric_input(X, metric)
    points = dense(check_matrix(X_embedded, "X_embedded", finite=False))
    check_same_length(X.shape[0], "X", X_embedded=len(points))
    if points.shape[1] > 3:
        raise ValueError(
            f"X_embedded has {points.shape[1]} columns, but a map has at most three. "
            "Pass those that are drawn, such as X_embedded[:, :2]."
        )
    drawn = np.flatnonzero(np.isfinite(points).all(axis=1))
    if len(drawn) == 0:
        raise ValueError("Every row of X_embedded has NaN or infinity.")
    search = NeighborSearch(metric, "auto", n_jobs, fixed_seed(random_state), verbose)
    tree = RegionTree(
        points, NeighborGraph.of(X, search, GAP_NEIGHBORS, rows=drawn), search
    )
    report = RegionReport(**tree.measure(tree.labels(n_regions), names))
    if report.n_clusters is None:
        warnings.warn(
            f"X has fewer than {MIN_GAP_ROWS} distinct rows on the map: too few rows "
            "to judge its gaps, so n_clusters is None.",
            stacklevel=2,
        )
    return report
