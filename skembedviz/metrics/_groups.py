"""Whether the user's own groups lie apart in the input."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._neighbors import (
    Metric,
    NeighborGraph,
    NeighborSearch,
    check_metric_input,
    in_own_units,
)
from .._utils import (
    Array,
    ColumnLike,
    MatrixLike,
    Seed,
    feature_names,
    fixed_seed,
    format_count,
    largest_first,
    make_rng,
    read_classes,
    run_blocks,
    sample_groups,
    single_threaded_blas,
    slices,
)
from ._clusters import Clusters, cluster_fields, find_clusters
from ._evidence import MAX_EVIDENCE, MIN_EVIDENCE, N_LINKS, Evidence
from ._gaps import gap_table
from ._reports import Report, verdict_lines

MAX_GROUPS = 200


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


def _squares_by_group(rows: slice, space: Any, starts: Array) -> Array:
    """Return the sum of the squared distances from each of some rows to each group."""
    own = np.arange(rows.start, rows.stop)
    values = space.block(own, slice(None))
    values[np.arange(len(own)), own] = 0
    return np.add.reduceat(values if space.is_squared else values**2, starts, axis=1)


def _distances_and_spreads(
    graph: NeighborGraph, codes: Array, n_groups: int
) -> tuple[Array, Array]:
    """Return those of the groups' centers, from the distances between their rows."""
    own = codes[graph.order]
    sizes = np.bincount(own, minlength=n_groups)
    most = len(own) if len(own) <= MAX_EVIDENCE else MAX_EVIDENCE // n_groups
    places = sample_groups(own, most, make_rng(graph.search.seed))
    places = places[np.argsort(own[places], kind="stable")]
    present, starts, counts = np.unique(
        own[places], return_index=True, return_counts=True
    )
    space = graph.index.space.among(places)
    space.prepare(may_be_coarse=False)
    blocks = slices(len(places), 256)
    n_jobs = graph.search.n_jobs
    sums = np.vstack(
        list(run_blocks(_squares_by_group, blocks, space, starts, n_jobs=n_jobs))
    )
    sums = np.add.reduceat(sums, starts, axis=0)
    # Half the mean over pairs of two rows, less what a finite group's own center takes.
    variances = sums.diagonal() / np.maximum(2 * counts * (counts - 1), 1)
    variances *= 1 - 1 / sizes[present]
    between = sums / np.outer(counts, counts) - variances - variances[:, None]
    distances = np.full((n_groups, n_groups), np.nan)
    spreads = np.full(n_groups, np.nan)
    metric = graph.search.metric
    distances[np.ix_(present, present)] = in_own_units(between.clip(0), space, metric)
    spreads[present] = in_own_units(variances, space, metric)
    return distances, spreads


def _clusters_of_rows(evidence: Evidence, codes: Array, n_groups: int) -> Clusters:
    own = codes[evidence.rows]
    found = find_clusters(evidence, own, n_groups, are_given=True)
    # A group that has no row in the evidence, such as one of copies, cannot be judged.
    is_unseen = np.bincount(own, minlength=n_groups) == 0
    found.sure[is_unseen] = found.sure[np.bincount(own).argmax()]
    of_rows = np.full((2, len(codes)), -1)
    for labels, clusters in zip(of_rows, found, strict=True):
        labels[codes >= 0] = largest_first(clusters[codes[codes >= 0]])
    return Clusters(*of_rows)


def judge_groups(
    graph: NeighborGraph,
    classes: Sequence[Any],
    codes: Array,
    names: Sequence[str] | None,
    clusters: Clusters | None = None,
) -> GapReport:
    """Return the report on some groups of a graph's rows; -1 in ``codes`` is none.

    ``names`` are those of the columns. The ``clusters`` of the rows may be known.
    """
    present, compact = np.unique(codes[codes >= 0], return_inverse=True)
    if not 0 < len(present) <= MAX_GROUPS:
        raise ValueError(
            f"The gaps of 1 to {MAX_GROUPS} groups can be judged, but the labels make "
            f"{len(present):,}. Keep the largest, and set the other labels to None."
        )
    codes = codes.copy()
    codes[codes >= 0] = compact
    groups = np.fromiter((classes[code] for code in present), object, len(present))
    labeled = np.flatnonzero(codes[graph.order] >= 0)
    if len(labeled) == 0:
        raise ValueError("Every row that has a label is empty.")
    graph = graph.among(labeled, N_LINKS)
    pairs = np.transpose(np.triu_indices(len(groups), 1))
    with single_threaded_blas():
        evidence = Evidence.of(graph)
        if evidence is not None and clusters is None:
            clusters = _clusters_of_rows(evidence, codes, len(groups))
        gaps = gap_table(evidence, codes, clusters, pairs, names)
    distances, spreads = _distances_and_spreads(graph, codes, len(groups))
    gaps["distance"] = distances[gaps["first"], gaps["second"]]
    if len({type(group) for group in groups}) == 1 and np.isscalar(groups[0]):
        groups = np.array(groups.tolist())
    gaps["first"] = groups[gaps["first"]]
    gaps["second"] = groups[gaps["second"]]
    return GapReport(
        n_samples=len(codes),
        n_groups=len(groups),
        exact=len(graph) <= MAX_EVIDENCE,
        groups=groups,
        spread=spreads,
        gaps=gaps,
        **cluster_fields(None if evidence is None else clusters),
    )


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
    the labels can be told apart. Groups that are joined through others are joined.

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
    report = judge_groups(NeighborGraph.of(X, search, N_LINKS), classes, codes, names)
    if report.n_clusters is None:
        warnings.warn(
            f"X has fewer than {MIN_EVIDENCE} distinct rows with a label: too few rows "
            "to judge its gaps, so n_clusters is None.",
            stacklevel=2,
        )
    return report
