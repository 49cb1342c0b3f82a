"""Scores of a map: trustworthiness, continuity, recall and global structure."""

import warnings
from typing import Any

import numpy as np

from .._neighbors import (
    EuclideanSpace,
    Metric,
    check_metric_input,
    check_rows,
    compare_neighborhoods,
    make_space,
)
from .._utils import (
    Matrix,
    MatrixLike,
    Seed,
    check_count,
    check_matrix,
    check_same_length,
    make_rng,
    sample_rows,
)
from ._intervals import mean_interval
from ._reports import QualityReport
from ._spearman import distance_spearman


def _score(
    X: Matrix,
    X_embedded: Matrix,
    new: tuple[Matrix, Matrix] | None,
    k: int,
    metric: Metric,
    max_samples: int | None,
    n_jobs: int | None,
    random_state: Seed,
    verbose: bool,
) -> QualityReport:
    """Score the rows of ``X``, or else ``new`` ones by their neighbors among those."""
    rng, n_columns = make_rng(random_state), X_embedded.shape[0]
    order = rng.permutation(n_columns)
    x, y = make_space(X, order, metric), EuclideanSpace(X_embedded, order)
    n = n_columns if new is None else new[1].shape[0]
    rows = scored = sample_rows(n, max_samples, rng)
    sources = None
    if new is None:
        place = np.empty(n, dtype=np.intp)
        place[order] = np.arange(n)
        rows = place[scored]
    else:
        sources = x.with_rows(new[0]), y.with_rows(new[1])
    found = compare_neighborhoods(
        x, y, rows, k, new=sources, n_jobs=n_jobs, verbose=verbose
    )
    if found.n_tied.mean() > k / 2:
        warnings.warn(
            "Most neighbors on the map are tied: many rows of X_embedded coincide or "
            "are equally far apart. Where X has the same ties, scores are inflated.",
            stacklevel=3,
        )

    n_others = n_columns - (new is None)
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
        distance_spearman=distance_spearman(x, y, sources),
        n_neighbors=k,
        n_samples=n,
        exact=len(scored) == n,
        sample_indices=scored,
        input_neighbors=order[found.input_neighbors],
        n_components=X_embedded.shape[1],
    )


def score_new_rows(
    X: MatrixLike,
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
    new = check_rows(X_new, metric, "X_new"), check_matrix(X_new_embedded, "embedding")
    _check_neighborhood(n_neighbors, X_embedded.shape[0])
    return _score(
        X,
        X_embedded,
        new,
        int(n_neighbors),
        metric,
        max_samples,
        n_jobs,
        random_state,
        verbose,
    )


def _check_neighborhood(n_neighbors: int, n_samples: int) -> None:
    check_count(n_neighbors, "n_neighbors")
    if n_neighbors >= n_samples / 2:
        raise ValueError(
            f"n_neighbors={n_neighbors} must be less than half of the "
            f"{n_samples} rows of X."
        )


def quality_report(
    X: MatrixLike,
    X_embedded: MatrixLike,
    *,
    n_neighbors: int = 10,
    metric: Metric = "euclidean",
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
        The map. Distances on it are Euclidean.
    n_neighbors : int, default=10
        The size of a neighborhood; below ``n_samples / 2``.
    metric : str or callable, default="euclidean"
        The metric of ``X``: any of :func:`sklearn.metrics.pairwise_distances`,
        "hellinger" or "precomputed".
    max_samples : int, default=None
        Score this many random rows, each still ranked against all rows; None
        scores every row. A sample can miss rare rows.
    n_jobs : int, default=None
        Number of threads; None is 1 outside a :func:`joblib.parallel_config`
        context, and -1 is all cores. It does not change the result.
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
    X_embedded = check_matrix(X_embedded, "X_embedded")
    check_same_length(X.shape[0], "X", X_embedded=X_embedded.shape[0])
    _check_neighborhood(n_neighbors, X.shape[0])
    return _score(
        X,
        X_embedded,
        None,
        int(n_neighbors),
        metric,
        max_samples,
        n_jobs,
        random_state,
        verbose,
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
