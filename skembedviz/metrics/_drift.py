"""The public test of drift, and its report."""

import warnings
from dataclasses import dataclass

from .._neighbors import (
    Metric,
    NeighborGraph,
    NeighborSearch,
    check_new_rows,
    check_rows,
)
from .._reducers import as_numbers, make_table_encoder
from .._stats import (
    DRIFT_NEEDS_ROWS,
    DRIFT_NEIGHBORS,
    TOO_FEW_FOR_DRIFT,
    DriftTest,
    columns_of_matrix,
    columns_of_table,
    missing_times,
    pooled_groups,
    read_groups,
    time_columns,
)
from .._utils import (
    Array,
    ColumnLike,
    MatrixLike,
    Seed,
    as_vectors,
    check_container,
    column_names,
    fixed_seed,
    format_count,
    format_share,
    matched_columns,
    n_rows,
    stack_rows,
    table_column,
    without_columns,
)
from ._reports import Report

N_SHOWN = 5  # changed columns, and floods


@dataclass(frozen=True, eq=False, repr=False)
class DriftReport(Report):
    """Whether new rows come from the distribution of old ones, and where they do not.

    Made by :func:`drift_report`.

    Parameters
    ----------
    n_samples, n_new : int
        Rows in the old set and in the new one.
    n_copies : int
        Rows that repeat another, in either set.
    p_value : float or None
        How often two random parts of the pooled rows differ as much; at least 0.002.
        None if the rows or the groups are too few to tell.
    new_share : float
        The share of new rows among the distinct ones, which is what a score is near
        without drift.
    exact : bool
        Whether the search found all true neighbors. The test is valid either way.
    neighbor_recall : float
        The share of them that it found.
    scores, new_scores : ndarray of shape (n_samples,) and (n_new,)
        For each old and each new row, the share of new rows around it. NaN for a row
        that is empty under the cosine.
    effect_size : float or None, default=None
        From 0 to 1: about the least share of the rows that would have to change to make
        the sets alike, as a lower bound on their total variation distance. It is 0 if
        the p-value is 0.05 or more.
    columns : dict of ndarray or None, default=None
        A line for each column, the most changed first; pass it to ``pandas.DataFrame``.

        - "column": its name.
        - "change": "same", "higher", "lower", "wider", "narrower", "missing",
          "categories", or "values" for a spike or a tail.
        - "effect_size": as above, by this column alone.
        - "q_value": its p-value, adjusted for all columns. That bounds the chance of
          any false discovery among them, and so their rate.
        - "text": the change in words, with its figures.
    floods : dict of ndarray or None, default=None
        A line for each row whose copies are five times the share of one set that they
        are of the other: its "row" among the old rows and then the new ones, the
        "n_old" and "n_new" copies, and their "q_value".
    n_shared : int or None, default=None
        New rows that repeat an old one.
    n_groups : int or None, default=None
        The ``groups`` in both sets, if any were given.
    left_out : tuple of str, default=()
        Columns that only tell the times of the two sets apart. Of those, only the
        missing values were tested.

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> from skembedviz.metrics import drift_report
    >>> X, y = load_digits(return_X_y=True)
    >>> report = drift_report(X[::2][y[::2] != 0], X[1::2])
    >>> report.p_value, bool(report.new_scores[y[1::2] == 0].min() > 0.7)
    (0.002, True)
    """

    n_samples: int
    n_new: int
    n_copies: int
    p_value: float | None
    new_share: float
    exact: bool
    neighbor_recall: float
    scores: Array
    new_scores: Array
    effect_size: float | None = None
    columns: dict[str, Array] | None = None
    floods: dict[str, Array] | None = None
    n_shared: int | None = None
    n_groups: int | None = None
    left_out: tuple[str, ...] = ()

    def _compared_arrays(self) -> dict[str, Array]:
        # A frame and its array have one result, whatever the columns are called.
        return {k: v for k, v in self._arrays().items() if k != "columns.column"}

    def _table(self) -> tuple[str, dict[str, str]]:
        rows = {"p_value": "too few rows or groups to tell"}
        if self.p_value is not None:
            rows["p_value"] = f"{self.p_value:.3f}"
        if self.effect_size:
            rows["effect_size"] = f"{self.effect_size:.3f}"
        if self.columns is not None:
            changed = self.columns["column"][self.columns["change"] != "same"]
            for name, text in zip(
                changed[:N_SHOWN], self.columns["text"], strict=False
            ):
                rows[f"column {name!r:.40}"] = text
            if len(changed) > N_SHOWN:
                rows["other columns"] = f"{len(changed) - N_SHOWN:,} changed"
        if self.floods is not None:
            for row, n_old, n_new, _ in list(zip(*self.floods.values(), strict=True))[
                :N_SHOWN
            ]:
                rows[f"row {row:,}"] = (
                    f"is {n_new:,} of the new rows, and {n_old:,} of the old"
                )
        if self.left_out:
            rows["times, left out"] = ", ".join(map(repr, self.left_out))
        rows["copies"] = f"{self.n_copies:,}"
        scope = "exact" if self.exact else f"{format_share(self.neighbor_recall)} found"
        sizes = f"{self.n_samples:,} old and {format_count(self.n_new, 'new row')}"
        return f"DriftReport ({scope}, {sizes})", rows


def drift_report(
    X: MatrixLike,
    X_new: MatrixLike,
    *,
    groups: tuple[ColumnLike, ColumnLike] | str | None = None,
    metric: Metric = "euclidean",
    n_jobs: int | None = None,
    random_state: Seed = 0,
    verbose: bool = False,
) -> DriftReport:
    """Test whether new rows come from the same distribution as old ones.

    Both sets are pooled, and their true split is compared with 499 random ones: by how
    evenly the sets mix among neighbors, by each column and its missing values, by how
    remote their rows are, and by how often rows repeat. One p-value allows for all.

    Pass the rows as they are, or through steps that were fitted on both sets. A PCA or
    a vocabulary that was fitted on the old rows alone itself sets the new ones apart.

    Parameters
    ----------
    X : {array-like, sparse matrix, frame} of shape (n_samples, n_features)
        The old rows. A frame may have categories, dates and missing values, and then
        goes through :func:`~skembedviz.make_table_encoder`. Its columns that only tell
        the times of the two sets apart are left out. Of a sparse matrix, the 500
        fullest columns are tested by themselves.
    X_new : {array-like, sparse matrix, frame} of shape (n_new, n_features)
        The new rows. The columns of a frame are matched by name.
    groups : pair of array-like, or str, default=None
        For the old and the new rows, which belong together, such as those of a patient
        or a day; or the name of such a column, which is then not tested. The splits
        move whole groups. Without it, rows that are alike within groups make drift.
    metric : str or callable, default="euclidean"
        As in :func:`quality_report`, but not "precomputed".
    n_jobs : int, default=None
        Number of threads; -1 is all cores. It does not change the result.
    random_state : int, RandomState instance or None, default=0
        Seeds the splits, and the search on over 15,000 dense rows.
    verbose : bool, default=False
        Whether to show a progress bar.

    Returns
    -------
    DriftReport
        The p-value, the size of the change, the columns, and the score of each row.

    Warns
    -----
    UserWarning
        If a set has fewer than 10 rows, or the groups are too few. ``p_value`` is then
        None.

    See Also
    --------
    skembedviz.DriftDisplay : Where on a map the rows grew and shrank.
    novelty_scores : Single rows that are unlike any old one.

    Examples
    --------
    >>> import numpy as np
    >>> from skembedviz.metrics import drift_report
    >>> old, new = np.random.default_rng(0).normal(size=(2, 500, 4))
    >>> drift_report(old, new).p_value > 0.05, drift_report(old, new + 0.4).p_value
    (True, 0.002)
    """
    if metric == "precomputed":
        raise ValueError(DRIFT_NEEDS_ROWS)
    if isinstance(groups, str):
        if groups not in (column_names(X) or []):
            raise ValueError(f"groups={groups!r} is not a column of X.")
        name, X_new = groups, matched_columns(X_new, X)
        groups = table_column(X, name), table_column(X_new, name)
        X, X_new = (without_columns(each, [name]) for each in (X, X_new))
    check_container(X, "X")
    X, X_new = as_vectors(X), as_vectors(X_new)
    n_old, times = n_rows(X), []
    if column_names(X) is not None and column_names(X_new) is not None:
        table = stack_rows(X, X_new)
        times = time_columns(table, n_old)
        columns = missing_times(table, times)
        table = without_columns(table, times)
        is_plain = as_numbers(table) is not None or metric == "nan_euclidean"
        rows = table if is_plain else make_table_encoder().fit_transform(table)
        pooled, columns = check_rows(rows, metric), columns_of_table(table) | columns
    else:
        old = check_rows(X, metric)
        pooled = stack_rows(old, check_new_rows(X_new, old, metric))
        columns = columns_of_matrix(pooled, None)
    codes = None
    if groups is not None:
        codes = read_groups(
            pooled_groups(groups, n_old, n_rows(X_new)), pooled.shape[0]
        )
    search = NeighborSearch(metric, "auto", n_jobs, fixed_seed(random_state), verbose)
    test = DriftTest(NeighborGraph.of(pooled, search, DRIFT_NEIGHBORS), n_old, codes)
    report = DriftReport(**test.measure(columns), left_out=tuple(map(str, times)))
    if report.p_value is None:
        warnings.warn(TOO_FEW_FOR_DRIFT, stacklevel=2)
    return report
