"""The public scores of single rows: of their labels, novelty and duplicates."""

from numbers import Real
from typing import Any

import numpy as np

from .._neighbors import (
    Metric,
    NeighborGraph,
    NeighborSearch,
    check_metric_input,
    check_new_rows,
)
from .._stats import (
    AGREEMENT_NEIGHBORS,
    DUPLICATE_NEIGHBORS,
    Novelty,
    find_duplicates,
    label_agreement,
    label_quality,
    warn_of_hubs_in,
)
from .._utils import (
    Array,
    ColumnLike,
    MatrixLike,
    Seed,
    check_matrix,
    check_same_columns,
    column_names,
    dense,
    fixed_seed,
    matched_columns,
    read_classes,
)


def label_agreement_scores(
    X: MatrixLike,
    y: ColumnLike,
    *,
    metric: Metric = "euclidean",
    neighbors: str = "auto",
    n_jobs: int | None = None,
    random_state: Seed = 0,
    verbose: bool = False,
) -> Array:
    """Score how far each row's input neighbors share its class.

    The 30 nearest rows that have a label vote, each with the weight ``1 / √rank``. The
    score is the weight of the row's own class, over the most that a class of its size
    could get. Rows that get no vote come last, those whose neighbors agree most on
    another class the very last. Low scores point to wrong labels.

    Parameters
    ----------
    X : {array-like, sparse matrix} of shape (n_samples, n_features)
        The input rows, or their distances if ``metric="precomputed"``.
    y : array-like of shape (n_samples,)
        The class of each row, taken by position.
    metric : str or callable, default="euclidean"
        The metric of ``X``, as in :func:`quality_report`.
    neighbors : {"auto", "exact", "approximate"}, default="auto"
        How neighbors are found, as in :class:`~skembedviz.FastTSNE`. Past 15,000
        dense rows "auto" is approximate, and finds at least 95% of them.
    n_jobs : int, default=None
        Number of threads; -1 is all cores. It does not change the result.
    random_state : int, RandomState instance or None, default=0
        Chooses the order that breaks ties, and seeds an approximate search.
    verbose : bool, default=False
        Whether to show a progress bar.

    Returns
    -------
    ndarray of shape (n_samples,)
        From 0 to 1; NaN where the label is missing, and under the cosine for a row
        that is all zero. Those rows have no vote either.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from skembedviz.metrics import label_agreement_scores
    >>> X, y = load_iris(return_X_y=True)
    >>> y[7] = 2
    >>> int(label_agreement_scores(X, y).argmin())
    7
    """
    search = NeighborSearch(
        metric, neighbors, n_jobs, fixed_seed(random_state), verbose
    )
    X = check_metric_input(X, metric)
    codes = read_classes(y, "y", X.shape[0])[1]
    graph = NeighborGraph.of(X, search, AGREEMENT_NEIGHBORS)
    scores = label_agreement(graph, codes).scores.values
    if graph.is_searched:
        warn_of_hubs_in(graph)
    return scores


def _check_probabilities(given: MatrixLike, classes: list[Any], n_rows: int) -> Array:
    """Return the probabilities, with their columns in the order of ``classes``."""
    matrix = dense(check_matrix(given, "probabilities"))
    if matrix.shape != (n_rows, len(classes)):
        raise ValueError(
            "probabilities must have a row for each row of X and a column for each "
            f"class of y, so shape {(n_rows, len(classes))}; got {matrix.shape}."
        )
    if matrix.min() < 0 or matrix.max() > 1 + 1e-6:
        raise ValueError("probabilities must be from 0 to 1, as from predict_proba.")
    names = column_names(given) or []
    if set(names) != set(classes):
        # The order of scikit-learn, in which "10" is before "2" whatever a dtype says.
        names = sorted(classes, key=lambda label: (isinstance(label, str), label))
    position = {name: column for column, name in enumerate(names)}
    return np.take(matrix, [position[label] for label in classes], axis=1)


def label_quality_scores(
    X: MatrixLike,
    y: ColumnLike,
    *,
    probabilities: MatrixLike | None = None,
    metric: Metric = "euclidean",
    neighbors: str = "auto",
    n_jobs: int | None = None,
    random_state: Seed = 0,
    verbose: bool = False,
) -> Array:
    """Score how likely each row's label is to be right.

    A model that has not seen the row's label gives each class a probability. It weighs
    the votes of the 30 nearest rows and two discriminant analyses, one linear and one
    curved, by how well each predicts the labels. A score is low where the row's own
    class is unlikely, and lower if other rows show the same swap of two classes. Past
    12,000 rows the discriminants are fitted on a sample; every row is still scored.

    Parameters
    ----------
    X : {array-like, sparse matrix} of shape (n_samples, n_features)
        The input rows, or their distances if ``metric="precomputed"``.
    y : array-like of shape (n_samples,)
        The class of each row, taken by position.
    probabilities : array-like of shape (n_samples, n_classes), default=None
        Held-out probabilities of your own model, in place of the discriminants, as from
        ``cross_val_predict(model, X, y, method="predict_proba")``. The columns are in
        the order of ``np.unique(y)``, unless a table names them by their classes.
    metric : str or callable, default="euclidean"
        The metric of ``X``, as in :func:`quality_report`.
    neighbors : {"auto", "exact", "approximate"}, default="auto"
        How neighbors are found, as in :class:`~skembedviz.FastTSNE`. Past 15,000
        dense rows "auto" is approximate, and finds at least 95% of them.
    n_jobs : int, default=None
        Number of threads; -1 is all cores. It does not change the result.
    random_state : int, RandomState instance or None, default=0
        Chooses the sample and the order that breaks ties, and seeds an approximate
        search.
    verbose : bool, default=False
        Whether to show a progress bar.

    Returns
    -------
    ndarray of shape (n_samples,)
        From 0 to 1, and low where the label is likely wrong. NaN where the label is
        missing, and under the cosine for a row that is all zero.

    See Also
    --------
    label_agreement_scores : The votes of the neighbors alone.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from skembedviz.metrics import label_quality_scores
    >>> X, y = load_iris(return_X_y=True)
    >>> y[7] = 2
    >>> int(label_quality_scores(X, y).argmin())
    7
    """
    search = NeighborSearch(
        metric, neighbors, n_jobs, fixed_seed(random_state), verbose
    )
    X = check_metric_input(X, metric)
    classes, codes = read_classes(y, "y", X.shape[0])
    given = None
    if probabilities is not None:
        # A dtype may declare classes that no row has, and a model knows none of those.
        present = np.unique(codes[codes >= 0])
        codes = np.where(codes >= 0, np.searchsorted(present, codes), -1)
        classes = [classes[code] for code in present]
        given = _check_probabilities(probabilities, classes, len(codes))
    graph = NeighborGraph.of(X, search, AGREEMENT_NEIGHBORS)
    scores = label_quality(graph, codes, given).scores.values
    if graph.is_searched:
        warn_of_hubs_in(graph)
    return scores


def novelty_scores(
    X: MatrixLike,
    X_new: MatrixLike | None = None,
    *,
    metric: Metric = "euclidean",
    neighbors: str = "auto",
    n_jobs: int | None = None,
    random_state: Seed = 0,
    verbose: bool = False,
) -> Array:
    """Score how unlike the rows of ``X`` each row is.

    A row's novelty is its mean distance to the 3 nearest rows of ``X``, over the 99th
    percentile of the same among the rows of ``X``, each left out. Above 1 it is unlike
    any of them, as 1% of ordinary rows are. Copies and near copies in ``X`` count once.
    Under the cosine, rows of ``X`` that are all zero do not count.

    Parameters
    ----------
    X : {array-like, sparse matrix} of shape (n_samples, n_features)
        The known rows, or their distances if ``metric="precomputed"``.
    X_new : {array-like, sparse matrix} of shape (n_new, n_features), default=None
        The rows to score, or their distances to those of ``X``. None scores ``X``
        itself, to find its outliers.
    metric : str or callable, default="euclidean"
        The metric of ``X``, as in :func:`quality_report`.
    neighbors : {"auto", "exact", "approximate"}, default="auto"
        How neighbors are found, as in :class:`~skembedviz.FastTSNE`. Past 15,000
        dense rows "auto" is approximate, and finds at least 95% of them.
    n_jobs : int, default=None
        Number of threads; -1 is all cores. It does not change the result.
    random_state : int, RandomState instance or None, default=0
        Chooses the order that breaks ties, and seeds an approximate search.
    verbose : bool, default=False
        Whether to show a progress bar.

    Returns
    -------
    ndarray of shape (n_new,) or (n_samples,)
        The novelty of each row, from 0 up.

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> from skembedviz.metrics import novelty_scores
    >>> X = load_digits().data
    >>> (novelty_scores(X[1:], [X[0], 16 - X[0]]) > 1).tolist()
    [False, True]
    """
    search = NeighborSearch(
        metric, neighbors, n_jobs, fixed_seed(random_state), verbose
    )
    if metric != "precomputed":
        check_same_columns(X, X_new)
    X = check_metric_input(X, metric)
    new = None if X_new is None else check_new_rows(X_new, X, metric)
    novelty = Novelty(NeighborGraph.of(X, search, DUPLICATE_NEIGHBORS))
    warn_of_hubs_in(novelty.graph.distinct.graph)
    return (novelty.of_own_rows() if new is None else novelty.of(new)).values


def duplicate_pairs(
    X: MatrixLike,
    X_other: MatrixLike | None = None,
    *,
    tolerance: float | str = "auto",
    metric: Metric = "euclidean",
    neighbors: str = "auto",
    n_jobs: int | None = None,
    random_state: Seed = 0,
    verbose: bool = False,
) -> tuple[Array, Array, Array]:
    """Find the rows that are copies, or nearly, within a set or across two.

    A stack of m copies gives m - 1 pairs, the shortest that join it. Under the cosine,
    rows that are all zero are in no pair.

    Parameters
    ----------
    X : {array-like, sparse matrix} of shape (n_samples, n_features)
        The rows, or their distances if ``metric="precomputed"``.
    X_other : {array-like, sparse matrix} of shape (n_other, n_features), default=None
        Other rows, such as a test set. Each is then paired with its nearest in ``X``,
        and pairs within a set are left out.
    tolerance : float or "auto", default="auto"
        The largest distance of a pair. "auto" is a fifth of the usual distance to the
        fifth neighbor in ``X``, with each stack of near copies counted once. It is less
        within a tight cluster, and where rows come that close by chance.
    metric : str or callable, default="euclidean"
        The metric of ``X``, as in :func:`quality_report`.
    neighbors : {"auto", "exact", "approximate"}, default="auto"
        How neighbors are found. Past 15,000 dense rows "auto" is approximate.
    n_jobs : int, default=None
        Number of threads; -1 is all cores. It does not change the result.
    random_state : int, RandomState instance or None, default=0
        Chooses the order that breaks ties, and seeds an approximate search.
    verbose : bool, default=False
        Whether to show a progress bar.

    Returns
    -------
    first : ndarray of shape (n_pairs,)
        A row of ``X``, by position. The closest pairs come first.
    second : ndarray of shape (n_pairs,)
        A later row of ``X``, or a row of ``X_other``.
    distance : ndarray of shape (n_pairs,)
        How far apart they are.

    Warns
    -----
    UserWarning
        If an approximate search missed neighbors; it says how many it found. And if
        the rows hold integers too large for a distance to keep their last digits.

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> from skembedviz.metrics import duplicate_pairs
    >>> X = load_digits().data
    >>> first, second, distance = duplicate_pairs(X[:1000], [X[1500], X[7] + 0.25])
    >>> first.tolist(), second.tolist(), distance.round(3).tolist()
    ([7], [1], [2.0])
    """
    is_automatic = isinstance(tolerance, str) and tolerance == "auto"
    if not (is_automatic or (isinstance(tolerance, Real) and tolerance >= 0)):
        raise ValueError(
            f'tolerance must be "auto" or a distance of 0 or more; got {tolerance!r}.'
        )
    search = NeighborSearch(
        metric, neighbors, n_jobs, fixed_seed(random_state), verbose
    )
    if X_other is not None and metric != "precomputed":
        X_other = matched_columns(X_other, X, "X_other")
    rows = check_metric_input(X, metric)
    others = (
        None if X_other is None else check_new_rows(X_other, rows, metric, "X_other")
    )
    graph = NeighborGraph.of(rows, search, DUPLICATE_NEIGHBORS)
    return find_duplicates(graph, others, None if is_automatic else float(tolerance))
