"""The public scores of a whole embedding: its neighborhoods and its distances."""

from typing import Any

from numpy.typing import ArrayLike

from .._neighbors import Metric, check_metric_input, make_space, paired_spaces
from .._stats import (
    InputNeighbors,
    Queries,
    check_embedded,
    check_neighborhood,
    measure_distortion,
    measure_quality,
    neighborhood_sizes,
)
from .._utils import (
    Array,
    MatrixLike,
    Seed,
    check_count,
    check_fraction,
    check_matrix,
    check_same_length,
    make_rng,
    sample_rows,
)
from ._reports import DistortionReport, QualityReport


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
    return QualityReport(
        **measure_quality(
            x, y, queries, int(n_neighbors), n_jobs=n_jobs, verbose=verbose
        )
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


def neighbor_recall_curve(
    X: MatrixLike,
    X_embedded: MatrixLike,
    *,
    n_neighbors: str | ArrayLike = "auto",
    metric: Metric = "euclidean",
    embedding_metric: Metric = "euclidean",
    max_samples: int | None = None,
    n_jobs: int | None = None,
    random_state: Seed = 0,
    verbose: bool = False,
) -> tuple[Array, Array]:
    """Compute the share of k neighbors that a map keeps, for small and large k.

    At each k it equals the recall of :func:`quality_report`, ties and sampled rows
    included. Memory grows with the rows, not with the pairs.

    Parameters
    ----------
    X : {array-like, sparse matrix} of shape (n_samples, n_features)
        The input rows, or their distances if ``metric="precomputed"``.
    X_embedded : {array-like, sparse matrix} of shape (n_samples, n_components)
        The map.
    n_neighbors : "auto" or array-like of int, default="auto"
        The values of k, each below ``n_samples / 2``. "auto" is 1, 2, 3, 5, 7, 10, 15
        and so on, up to that.
    metric : str or callable, default="euclidean"
        The metric of ``X``.
    embedding_metric : str or callable, default="euclidean"
        The metric of ``X_embedded``.
    max_samples : int, default=None
        Score this many random rows, each still ranked against all rows; None scores
        every row.
    n_jobs : int, default=None
        Number of threads; -1 is all cores. It does not change the result.
    random_state : int, RandomState instance or None, default=0
        Chooses the order that breaks ties, and the sampled rows.
    verbose : bool, default=False
        Whether to show a progress bar.

    Returns
    -------
    n_neighbors : ndarray of int
        The values of k, rising.
    recall : ndarray of float
        The mean recall at each. A random map has ``k / (n_samples - 1)``.

    See Also
    --------
    skembedviz.NeighborRecallDisplay : Draws the curves of several maps.

    References
    ----------
    J. A. Lee and M. Verleysen, "Quality assessment of dimensionality reduction:
    rank-based criteria", Neurocomputing 72, 2009.

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> from sklearn.decomposition import PCA
    >>> from skembedviz.metrics import neighbor_recall_curve
    >>> X = load_digits().data
    >>> Z = PCA(2).fit_transform(X)
    >>> neighbor_recall_curve(X, Z, n_neighbors=[10, 100])[1].round(2).tolist()
    [0.12, 0.4]
    """
    check_count(max_samples, "max_samples", also=(None,))
    X = check_metric_input(X, metric)
    X_embedded = check_embedded(X_embedded, embedding_metric, X.shape[0])
    sizes = neighborhood_sizes(n_neighbors, X.shape[0])
    queries = Queries.draw(X.shape[0], max_samples, random_state)
    known = InputNeighbors(X, metric, queries, n_jobs)
    curves = known.recall_curves([X_embedded], embedding_metric, sizes, verbose)
    return sizes, curves[0].mean(axis=1)


def distortion_report(
    X: MatrixLike,
    X_embedded: MatrixLike,
    *,
    eps: float = 0.1,
    rescale: bool = False,
    max_samples: int | None = None,
    n_jobs: int | None = None,
    random_state: Seed = 0,
    verbose: bool = False,
) -> DistortionReport:
    """Measure how an embedding changed the distance of every pair of rows.

    A pair's ratio is its *squared* Euclidean distance after over its squared
    distance before, as in the Johnson-Lindenstrauss lemma. Duplicate input rows
    (each coordinate equal to within 4 machine epsilons of their dtype) have no
    ratio and are counted apart. Memory grows with the rows, not with the pairs.

    Parameters
    ----------
    X : {array-like, sparse matrix} of shape (n_samples, n_features)
        The input rows.
    X_embedded : {array-like, sparse matrix} of shape (n_samples, n_components)
        The same rows after the embedding.
    eps : float, default=0.1
        A pair is a violation when ``abs(ratio - 1) > eps``. In (0, 1).
    rescale : bool, default=False
        Whether to first scale the embedding to the total variance of the input,
        both taken over all rows. For methods whose scale is arbitrary.
    max_samples : int, default=None
        Check all pairs among this many random rows; None checks every row. A
        sample can miss rare rows, and so the worst pair.
    n_jobs : int, default=None
        Number of threads; None is 1 outside a :func:`joblib.parallel_config`
        context, and -1 is all cores. It does not change the result.
    random_state : int, RandomState instance or None, default=0
        Chooses the sampled rows.
    verbose : bool, default=False
        Whether to show a progress bar.

    Returns
    -------
    DistortionReport
        The statistics of the ratios.

    See Also
    --------
    quality_report : Scores for a map that is meant to be looked at.

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> from sklearn.decomposition import PCA
    >>> from skembedviz.metrics import distortion_report
    >>> X = load_digits().data
    >>> report = distortion_report(X, PCA(50).fit_transform(X), eps=0.2)
    >>> report.n_pairs, report.holds
    (1613706, True)
    """
    check_fraction(eps, "eps")
    check_count(max_samples, "max_samples", least=2, also=(None,))
    X, X_embedded = check_matrix(X, "X"), check_matrix(X_embedded, "X_embedded")
    n = X.shape[0]
    check_same_length(n, "X", X_embedded=X_embedded.shape[0])
    rows = sample_rows(n, max_samples, make_rng(random_state))
    spaces = paired_spaces(X, X_embedded, rows, rescale)
    return DistortionReport(
        **measure_distortion(*spaces, rows, n, eps=eps, n_jobs=n_jobs, verbose=verbose)
    )
