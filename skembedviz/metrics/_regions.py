"""The regions of a map, and which of the gaps between them the input has too."""

import warnings
from collections.abc import Sequence

import numpy as np
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from .._neighbors import Metric, NeighborGraph, NeighborSearch, check_metric_input
from .._utils import (
    Array,
    Constants,
    MatrixLike,
    Seed,
    check_count,
    check_matrix,
    check_same_length,
    count_threads,
    dense,
    feature_names,
    fixed_seed,
    largest_first,
    magnitude,
    make_rng,
    most_common,
    sample_groups,
    single_threaded_blas,
    times_power_of_two,
)
from ._clusters import Clusters, cluster_fields, find_clusters
from ._evidence import MAX_EVIDENCE, MIN_EVIDENCE, N_LINKS, Evidence
from ._gaps import gap_table
from ._islands import find_islands
from ._patches import find_patches, halve_largest
from ._reports import RegionReport
from ._tree import cut_at_islands, cut_into, grow_tree

MAX_REGIONS = 200
COHESION_NEIGHBORS = 10
COHESION_ROWS = 100  # of each region, on a map of more than MAX_EVIDENCE rows


def _means(points: Array, groups: Array, n_groups: int) -> Array:
    """Return the mean of each group; zeros for one without rows."""
    sums = np.transpose([np.bincount(groups, axis, n_groups) for axis in points.T])
    return sums / np.maximum(np.bincount(groups, minlength=n_groups), 1)[:, None]


def _cohesion(graph: NeighborGraph, labels: Array) -> Array:
    """Return, by region, the share of its rows' input neighbors that lie in it."""
    regions = labels[graph.order]
    n_regions = labels.max() + 1
    k = min(COHESION_NEIGHBORS, graph.k)
    if k == 0:
        return np.full(n_regions, np.nan)
    is_large = len(graph) > MAX_EVIDENCE
    size = COHESION_ROWS if is_large else len(graph)
    places = sample_groups(regions, size, make_rng(graph.search.seed))
    found = graph.nearest_to(places, k) if is_large else graph.found.indices[places, :k]
    inside = (regions[found] == regions[places, None]).mean(axis=1)
    totals = np.bincount(regions[places], inside, n_regions)
    with np.errstate(invalid="ignore"):  # for a region of nothing but empty rows
        return totals / np.bincount(regions[places], minlength=n_regions)


def _touching(evidence: Evidence, labels: Array) -> Array:
    """Return the pairs of regions that are linked, and the nearest where none is."""
    regions = labels[evidence.rows]
    n_regions = labels.max() + 1
    is_linked = evidence.count_links(regions, n_regions) > 0
    centers = _means(evidence.points, regions, n_regions)
    distances = cdist(centers, centers)
    lengths = np.where(is_linked, 1, 2 + distances / (distances.max() or 1))
    is_judged = np.bincount(regions, minlength=n_regions) > 0
    tree = minimum_spanning_tree(lengths * np.outer(is_judged, is_judged)).toarray()
    return np.argwhere(np.triu(is_linked | (tree + tree.T > 0), 1))


class RegionTree:
    """The patches of a map, their clusters in the input, and the tree over them.

    ``graph`` is of the input rows that are on the map. Without it, or with too few rows
    in it, no gap is judged and the patches merge by their places.

    Attributes
    ----------
    clusters : Clusters or None
        Those of each row, largest first; -1 without coordinates.
    """

    def __init__(
        self, points: Array, graph: NeighborGraph | None, search: NeighborSearch
    ) -> None:
        self.graph = graph
        self.n_samples = len(points)
        self.drawn = np.flatnonzero(np.isfinite(points).all(axis=1))
        self.n_threads = count_threads(search.n_jobs)
        points = points[self.drawn]
        exponent = -magnitude(points, Constants.of(points)) - 1
        self.points = dense(times_power_of_two(points, exponent))
        self.points -= np.median(self.points, axis=0)
        # These stand for a large map. They are the first rows of the graph, too.
        self.landmarks = np.sort(search.shuffled(np.arange(len(points)))[:MAX_EVIDENCE])
        self.nearest = np.arange(len(points))  # landmark, to each row
        if len(self.landmarks) < len(points):
            self.nearest = self._nearest_of(self.points[self.landmarks], self.points)
        self.patches = find_patches(self.points[self.landmarks], self.n_threads)
        with single_threaded_blas():
            self.evidence = None if graph is None else Evidence.of(graph)
            self._grow()

    def _nearest_of(self, known: Array, points: Array) -> Array:
        return KDTree(known).query(points, workers=self.n_threads)[1]

    def _of_rows(self, labels: Array) -> Array:
        """Return the labels of the landmarks for all rows, largest first."""
        of_rows = np.full(self.n_samples, -1)
        of_rows[self.drawn] = largest_first(labels[self.nearest])
        return of_rows

    def _grow(self) -> None:
        patches = self.patches
        n = patches.max() + 1
        places = self.points[self.landmarks]
        centers = spots = _means(places, patches, n)
        clusters = Clusters(np.zeros(n, dtype=int), np.zeros(n, dtype=int))
        self.clusters = None
        if (evidence := self.evidence) is not None:
            on_map = self.drawn.searchsorted(evidence.rows)
            own = patches[self.nearest[on_map]]
            # A patch of nothing but copies or empty rows goes with the nearest other.
            stand_ins = own[self._nearest_of(self.points[on_map], spots)]
            stand_ins[own] = own
            clusters = Clusters(
                *(c[stand_ins] for c in find_clusters(evidence, own, n))
            )
            centers = _means(evidence.points, own, n)[stand_ins]
            self.clusters = Clusters(*(self._of_rows(c[patches]) for c in clusters))
        islands = most_common(patches, find_islands(places, self.n_threads))
        self.root = grow_tree(centers, spots, np.bincount(patches), islands, clusters)

    def labels(self, n_regions: int | str) -> Array:
        """Return the region of each row, largest first; -1 without coordinates."""
        if isinstance(n_regions, str):
            return self._of_rows(cut_at_islands(self.root)[self.patches])
        regions = cut_into(self.root, n_regions)[self.patches]
        places = self.points[self.landmarks]
        return self._of_rows(halve_largest(places, regions, n_regions))

    def cohesion(self, labels: Array) -> Array:
        """Return, by region, the share of its rows' input neighbors that lie in it."""
        assert self.graph is not None
        return _cohesion(self.graph, labels)

    def report(self, labels: Array, names: Sequence[str] | None) -> RegionReport:
        """Return the report on some of its ``labels``; ``names`` are of the columns."""
        assert self.graph is not None
        evidence = self.evidence
        pairs = (
            np.zeros((0, 2), int) if evidence is None else _touching(evidence, labels)
        )
        with single_threaded_blas():
            gaps = gap_table(evidence, labels, self.clusters, pairs, names)
        return RegionReport(
            n_samples=self.n_samples,
            n_regions=int(labels.max()) + 1,
            exact=len(self.drawn) <= MAX_EVIDENCE,
            region_labels=labels,
            cohesion=self.cohesion(labels),
            gaps=gaps,
            **cluster_fields(self.clusters),
        )


def check_n_regions(n_regions: int | str) -> None:
    """Raise unless ``n_regions`` is "auto" or a count that can be judged."""
    check_count(n_regions, "n_regions", also=("auto",))
    if not isinstance(n_regions, str) and n_regions > MAX_REGIONS:
        raise ValueError(f"n_regions must be at most {MAX_REGIONS}; got {n_regions}.")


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
    is a part of the map that lies apart from the rest in ``X``: nothing links the two,
    or the rows clearly thin out between them. A gap that looks real but could be chance
    is undecided, and counts only in ``max_clusters``. Regions and clusters are cuts of
    one tree, so they nest, and the clusters do not depend on ``n_regions``.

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
    tree = RegionTree(points, NeighborGraph.of(X, search, N_LINKS, rows=drawn), search)
    report = tree.report(tree.labels(n_regions), names)
    if report.n_clusters is None:
        warnings.warn(
            f"X has fewer than {MIN_EVIDENCE} distinct rows on the map: too few rows "
            "to judge its gaps, so n_clusters is None.",
            stacklevel=2,
        )
    return report
