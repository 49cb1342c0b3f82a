"""Scores of a map: trustworthiness, continuity, recall and global structure."""

import dataclasses
import warnings
from typing import Any

from .._neighbors import (
    EuclideanSpace,
    Metric,
    Space,
    check_metric_input,
    check_new_rows,
    check_rows,
    compare_neighborhoods,
    make_space,
)
from .._utils import (
    Array,
    MatrixLike,
    Seed,
    check_count,
    check_matrix,
    make_rng,
    sample_rows,
)
from ._hubs import warn_of_hubs
from ._intervals import mean_interval
from ._queries import Queries, check_embedded, check_neighborhood
from ._reports import QualityReport
from ._spearman import distance_spearman


def measure_quality(
    x: Space,
    y: Space,
    queries: Queries,
    k: int,
    *,
    new: tuple[Space, Space] | None = None,
    n_jobs: int | None,
    verbose: bool,
    warn: bool = True,
) -> QualityReport:
    """Score rows of the input ``x`` and its map ``y``, or ``new`` ones among those."""
    rows, n = (queries.places, len(x)) if new is None else (queries.rows, len(new[1]))
    found = compare_neighborhoods(
        x, y, rows, k, new=new, n_jobs=n_jobs, verbose=verbose
    )
    if warn and found.n_tied.mean() > k / 2:
        warnings.warn(
            "Most neighbors on the map are tied: many rows of X_embedded coincide or "
            "are equally far apart. Where X has the same ties, scores are inflated.",
            stacklevel=3,
        )
    elif warn and new is None:
        warn_of_hubs(found.input_neighbors[~found.are_copies], len(x))

    n_others = len(x) - (new is None)
    worst = k * (2 * n_others - 3 * k + 1) / 2
    per_row = {
        "trustworthiness": 1 - found.intrusion / worst,
        "continuity": 1 - found.extrusion / worst,
        "recall": found.n_shared / k,
    }
    scores: dict[str, Any] = {}
    for name, values in per_row.items():
        scores[name] = float(values.mean())
        scores[f"{name}_interval"] = mean_interval(values, n)
        scores[f"sample_{name}"] = values
    return QualityReport(
        **scores,
        distance_spearman=distance_spearman(x, y, new),
        n_neighbors=k,
        n_samples=n,
        exact=len(rows) == n,
        sample_indices=queries.rows,
        input_neighbors=queries.order[found.input_neighbors],
        n_components=y.X.shape[1],
    )


def extend_to_stream(
    report: QualityReport, positions: Array, n_seen: int
) -> QualityReport:
    """Return the report on the rows at ``positions``, as one on all of a stream."""
    if len(positions) == n_seen:
        return report
    intervals: dict[str, Any] = {
        f"{name}_interval": mean_interval(getattr(report, f"sample_{name}"), n_seen)
        for name in ("trustworthiness", "continuity", "recall")
    }
    return dataclasses.replace(
        report,
        **intervals,
        n_samples=n_seen,
        n_searched=len(positions),
        exact=False,
        sample_indices=positions[report.sample_indices],
        input_neighbors=positions[report.input_neighbors],
    )


def score_new_rows(
    X: Any,
    X_embedded: MatrixLike,
    X_new: MatrixLike,
    X_new_embedded: MatrixLike,
    *,
    n_neighbors: int = 10,
    metric: Metric = "euclidean",
    max_samples: int | None = None,
    n_jobs: int | None = None,
    random_state: Seed = 0,
    verbose: bool = False,
) -> QualityReport:
    """Score rows that were placed on a map, by their neighbors among its own rows.

    With "precomputed", ``X_new`` holds their distances to those, and ``X`` is not read.
    """
    X = None if metric == "precomputed" else check_rows(X, metric)
    X_embedded = check_matrix(X_embedded, "X_embedded")
    X_new = check_new_rows(X_new, X, metric)
    placed = check_matrix(X_new_embedded, "embedding")
    check_neighborhood(n_neighbors, X_embedded.shape[0])
    rng = make_rng(random_state)
    order = rng.permutation(X_embedded.shape[0])
    queries = Queries(order, sample_rows(placed.shape[0], max_samples, rng))
    x, y = make_space(X, order, metric), EuclideanSpace(X_embedded, order)
    new = x.with_rows(X_new), y.with_rows(placed)
    return measure_quality(
        x, y, queries, int(n_neighbors), new=new, n_jobs=n_jobs, verbose=verbose
    )


def quality_report(
    X: MatrixLike,
    X_embedded: MatrixLike,
    *,
    n_neighbors: int = 10,
    metric: Metric = "euclidean",
    embedding_metric: Metric = "euclidean",
    max_samples: int | None = None,
    n_jobs: int | None = None,
    random_state: Seed = 0,
    verbose: bool = False,
) -> QualityReport:
    """Score how well a map keeps the neighborhoods and the layout of its input.

    Distances that agree to 11 digits are tied. Ties are ranked by one random order
    of the rows, the same in both spaces, so a perfect map scores 1 and sorted
    input is not favored. Memory grows with the rows, not with the pairs.

    Parameters
    ----------
    X : {array-like, sparse matrix} of shape (n_samples, n_features)
        The input rows, or their distances if ``metric="precomputed"``.
    X_embedded : {array-like, sparse matrix} of shape (n_samples, n_components)
        The map, or any other reduction of ``X``.
    n_neighbors : int, default=10
        The size of a neighborhood; below ``n_samples / 2``.
    metric : str or callable, default="euclidean"
        The metric of ``X``: any of :func:`sklearn.metrics.pairwise_distances`,
        "hellinger" or "precomputed".
    embedding_metric : str or callable, default="euclidean"
        The metric of ``X_embedded``; "cosine" for vectors that will be searched so.
    max_samples : int, default=None
        Score this many random rows, each still ranked against all rows; None
        scores every row. A sample can miss rare rows.
    n_jobs : int, default=None
        Number of threads; None is 1 outside a :func:`joblib.parallel_config`
        context, and -1 is all cores. It does not change the result, unless many of a
        row's distances agree to 10 digits without being equal.
    random_state : int, RandomState instance or None, default=0
        Chooses the order that breaks ties, and the sampled rows and pairs.
    verbose : bool, default=False
        Whether to show a progress bar.

    Returns
    -------
    QualityReport
        The mean scores and those of each scored row.

    Warns
    -----
    UserWarning
        If most map neighbors are tied, as on a collapsed map.

    See Also
    --------
    distortion_report : How the distances themselves changed.

    References
    ----------
    J. Venna and S. Kaski, "Neighborhood preservation in nonlinear projection
    methods: an experimental study", ICANN 2001.

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> from sklearn.decomposition import PCA
    >>> from skembedviz.metrics import quality_report
    >>> X = load_digits().data
    >>> report = quality_report(X, PCA(2).fit_transform(X))
    >>> round(report.trustworthiness, 2), round(report.continuity, 2)
    (0.83, 0.95)
    """
    check_count(max_samples, "max_samples", also=(None,))
    X = check_metric_input(X, metric)
    X_embedded = check_embedded(X_embedded, embedding_metric, X.shape[0])
    check_neighborhood(n_neighbors, X.shape[0])
    queries = Queries.draw(X.shape[0], max_samples, random_state)
    x = make_space(X, queries.order, metric)
    y = make_space(X_embedded, queries.order, embedding_metric)
    return measure_quality(
        x, y, queries, int(n_neighbors), n_jobs=n_jobs, verbose=verbose
    )


def trustworthiness(
    X: MatrixLike,
    X_embedded: MatrixLike,
    *,
    n_neighbors: int = 5,
    metric: Metric = "euclidean",
    **params: Any,
) -> float:
    """Score how far neighbors on the map are neighbors in the input.

    It takes the place of :func:`sklearn.manifold.trustworthiness`, and equals it
    where no distances are tied.

    Parameters
    ----------
    X : {array-like, sparse matrix} of shape (n_samples, n_features)
        The input rows, or their distances if ``metric="precomputed"``.
    X_embedded : {array-like, sparse matrix} of shape (n_samples, n_components)
        The map.
    n_neighbors : int, default=5
        The size of a neighborhood; below ``n_samples / 2``.
    metric : str or callable, default="euclidean"
        The metric of ``X``.
    **params : dict
        ``max_samples``, ``n_jobs``, ``random_state`` and ``verbose``, as in
        :func:`quality_report`.

    Returns
    -------
    float
        1 for a map without false neighbors, about 0.5 for a random one.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from skembedviz.metrics import trustworthiness
    >>> X = load_wine().data
    >>> round(trustworthiness(X, X[:, :2]), 2)
    0.64
    """
    report = quality_report(
        X, X_embedded, n_neighbors=n_neighbors, metric=metric, **params
    )
    return report.trustworthiness


def continuity(
    X: MatrixLike,
    X_embedded: MatrixLike,
    *,
    n_neighbors: int = 5,
    metric: Metric = "euclidean",
    **params: Any,
) -> float:
    """Score how far neighbors in the input stay neighbors on the map.

    Parameters
    ----------
    X : {array-like, sparse matrix} of shape (n_samples, n_features)
        The input rows, or their distances if ``metric="precomputed"``.
    X_embedded : {array-like, sparse matrix} of shape (n_samples, n_components)
        The map.
    n_neighbors : int, default=5
        The size of a neighborhood; below ``n_samples / 2``.
    metric : str or callable, default="euclidean"
        The metric of ``X``.
    **params : dict
        ``max_samples``, ``n_jobs``, ``random_state`` and ``verbose``, as in
        :func:`quality_report`.

    Returns
    -------
    float
        1 for a map that tears no neighborhood, about 0.5 for a random one.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from skembedviz.metrics import continuity
    >>> X = load_wine().data
    >>> round(continuity(X, X[:, :2]), 2)
    0.61
    """
    report = quality_report(
        X, X_embedded, n_neighbors=n_neighbors, metric=metric, **params
    )
    return report.continuity
