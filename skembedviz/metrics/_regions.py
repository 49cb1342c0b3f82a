"""The regions of a map, and which of the gaps between them the input has too."""

import warnings

import numpy as np

from .._neighbors import Metric, NeighborGraph, NeighborSearch, check_metric_input
from .._utils import (
    Array,
    MatrixLike,
    Seed,
    check_count,
    check_matrix,
    check_same_length,
    dense,
    fixed_seed,
    largest_first,
    make_rng,
    sample_groups,
    single_threaded_blas,
)
from ._clusters import N_LINKS, Evidence, gap_table, join_regions
from ._peaks import find_regions
from ._reports import RegionReport

MAX_EVIDENCE = 10_000  # rows on which the gaps are judged
MIN_EVIDENCE = 100  # distinct rows; among fewer, no dip can stand out from chance
COHESION_NEIGHBORS = 10
COHESION_ROWS = 100  # of each region, on a map of more than MAX_EVIDENCE rows


def region_labels(
    points: Array, n_regions: int | str, random_state: Seed, n_jobs: int | None
) -> Array:
    """Return the region of each row of a map; -1 for those without coordinates."""
    labels, is_drawn = np.full(len(points), -1), np.isfinite(points).all(axis=1)
    if not is_drawn.any():
        raise ValueError("Every row of X_embedded has NaN or infinity.")
    rng = make_rng(random_state)
    labels[is_drawn] = find_regions(points[is_drawn], n_regions, rng, n_jobs)
    return labels


def _cohesion(graph: NeighborGraph, labels: Array, rng: np.random.Generator) -> Array:
    """Return, by region, the share of its rows' input neighbors that lie in it."""
    regions = labels[graph.order]
    n_regions = labels.max() + 1
    k = min(COHESION_NEIGHBORS, graph.k)
    if k == 0:
        return np.full(n_regions, np.nan)
    is_large = len(graph) > MAX_EVIDENCE
    places = sample_groups(regions, COHESION_ROWS if is_large else len(graph), rng)
    if graph.has_record or not is_large:
        found = graph.found.indices[places, :k]
    else:
        found = graph.index.neighbors_of(places, k, graph.search.n_jobs).indices
    inside = (regions[found] == regions[places, None]).mean(axis=1)
    totals = np.bincount(regions[places], inside, n_regions)
    with np.errstate(invalid="ignore"):  # for a region of nothing but empty rows
        return totals / np.bincount(regions[places], minlength=n_regions)


def _clusters(
    graph: NeighborGraph, labels: Array, rng: np.random.Generator
) -> tuple[Array | None, dict[str, Array]]:
    """Return the cluster of each region, or None if the rows are too few; and gaps."""
    n_regions = labels.max() + 1
    if len(graph) > MAX_EVIDENCE:
        sizes = np.bincount(labels[graph.order])
        shares = np.ceil(sizes * MAX_EVIDENCE / sizes.sum())
        sample = graph.index.among(sample_groups(labels[graph.order], shares, rng))
        graph = NeighborGraph(sample, graph.search, N_LINKS)
    # Copies are no further evidence, and would use up all of a row's links.
    distinct, places = graph.distinct
    if len(distinct) < MIN_EVIDENCE:
        return None, gap_table(np.zeros((0, 2), int), np.zeros(0), np.zeros(0))
    regions = labels[distinct.order]
    clusters, gaps = join_regions(Evidence(distinct, regions, n_regions))
    # A region of nothing but copies belongs where the rows that it repeats are.
    own = labels[graph.order]
    is_copy = ~np.isin(own, regions)
    clusters[own[is_copy]] = clusters[regions[places[is_copy]]]
    return clusters, gaps


def judge_regions(graph: NeighborGraph, labels: Array) -> RegionReport:
    """Return the report on the ``region_labels`` of the rows of a graph."""
    rng = make_rng(graph.search.seed)
    drawn = np.flatnonzero(labels >= 0)
    cohesion = _cohesion(graph, labels, rng)
    with single_threaded_blas():
        clusters, gaps = _clusters(graph, labels, rng)
    cluster_labels = n_clusters = None
    if clusters is not None:
        cluster_labels = labels.copy()
        cluster_labels[drawn] = largest_first(clusters[labels[drawn]])
        n_clusters = int(cluster_labels.max()) + 1
    return RegionReport(
        n_samples=len(labels),
        n_regions=len(cohesion),
        n_clusters=n_clusters,
        exact=len(drawn) <= MAX_EVIDENCE,
        region_labels=labels,
        cluster_labels=cluster_labels,
        cohesion=cohesion,
        gaps=gaps,
    )


def check_n_regions(n_regions: int | str) -> None:
    """Raise unless ``n_regions`` is "auto" or a count that can be judged."""
    check_count(n_regions, "n_regions", also=("auto",))
    if not isinstance(n_regions, str) and n_regions > 200:
        raise ValueError(f"n_regions must be at most 200; got {n_regions}.")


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
    is a set of regions with no real gap between them in ``X``. A gap is real if the
    count of rows clearly dips along the axis that best parts its two sides. The
    verdict is evidence and not proof: small or overlapping groups can go unseen.

    Parameters
    ----------
    X : {array-like, sparse matrix} of shape (n_samples, n_features)
        The input rows, or their distances if ``metric="precomputed"``.
    X_embedded : array-like of shape (n_samples, n_components)
        The map, of at most three columns. Rows with NaN are in no region.
    n_regions : int or "auto", default="auto"
        "auto" follows the peaks of the map's density, up to 60. An integer, at most
        200, asks for about that many, and cuts the largest where it must.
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
        ``n_clusters`` and ``cluster_labels`` are then None.

    Examples
    --------
    >>> import numpy as np
    >>> from skembedviz import FastTSNE
    >>> from skembedviz.metrics import region_report
    >>> cube = np.random.default_rng(0).random((1000, 3))
    >>> report = region_report(cube, FastTSNE(random_state=0).fit_transform(cube))
    >>> report.n_regions > 5, report.n_clusters
    (True, 1)
    """
    check_n_regions(n_regions)
    X = check_metric_input(X, metric)
    points = dense(check_matrix(X_embedded, "X_embedded", finite=False))
    check_same_length(X.shape[0], "X", X_embedded=len(points))
    if points.shape[1] > 3:
        raise ValueError(
            f"X_embedded has {points.shape[1]} columns, but a map has at most three. "
            "Pass those that are drawn, such as X_embedded[:, :2]."
        )
    seed = fixed_seed(random_state)
    labels = region_labels(points, n_regions, seed, n_jobs)
    search = NeighborSearch(metric, "auto", n_jobs, seed, verbose)
    graph = NeighborGraph.of(X, search, N_LINKS, rows=np.flatnonzero(labels >= 0))
    report = judge_regions(graph, labels)
    if report.n_clusters is None:
        warnings.warn(
            f"X has fewer than {MIN_EVIDENCE} distinct rows on the map: too few rows "
            "to judge its gaps, so n_clusters is None.",
            stacklevel=2,
        )
    return report
