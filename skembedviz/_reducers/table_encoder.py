"""Numbers from a mixed table. Pickles name all that is here, so it must stay here."""

from collections.abc import Callable, Collection, Hashable
from functools import partial
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.utils.validation import check_is_fitted, validate_data

from .._utils import Array, exact_array, feature_names
from .column_kinds import (
    CATEGORIES,
    DATES,
    MAX_CATEGORIES,
    NUMBERS,
    ORDERED,
    Column,
    ColumnKinds,
    category_name,
    columns_of_kind,
    missing_name,
    named_columns,
    to_durations,
    to_floats,
    to_labels,
)

if TYPE_CHECKING:
    from pandas import DataFrame

CATEGORY_DISTANCE = np.sqrt(2)  # between two one-hot rows


def _each_column(table: "DataFrame", convert: Callable[[Any], Any]) -> "DataFrame":
    import pandas as pd

    return pd.DataFrame({name: convert(table[name]) for name in table}, table.index)


def as_days(table: "DataFrame") -> "DataFrame":
    """Return dates and durations as numbers of days."""
    day = np.timedelta64(1, "D")
    return _each_column(table, lambda column: to_durations(exact_array(column)) / day)


def as_ranks(table: "DataFrame") -> "DataFrame":
    """Return the place of each ordered category, and NaN for a missing one."""
    return _each_column(table, lambda c: np.where(c.isna(), np.nan, c.cat.codes))


class DiscreteAndMissing(TransformerMixin, BaseEstimator):
    """Weigh discrete and missing values of scaled columns as categories are weighed.

    Scaling puts a flag that one row in 1,000 has at 32 standard deviations. So a column
    is shrunk until its two closest values lie at most as far apart as two categories.
    A missing value gets the median, and that same distance in a column of its own.
    """

    def fit(self, X: Any, y: Any = None) -> Self:
        """Find the factor, the fill value and the weight of each column's marker."""
        X = validate_data(self, X, ensure_all_finite="allow-nan")
        self.factors_, self.fill_values_, weights = np.ones((3, X.shape[1]))
        for i, column in enumerate(X.T):
            known = column[~np.isnan(column)]
            distinct = np.unique(known)
            if len(distinct) > 1:
                self.factors_[i] = min(CATEGORY_DISTANCE / np.diff(distinct).min(), 1)
            # Two values and the missing one lie as three categories do: on a triangle
            # with equal sides, whose apex is above the middle of its base.
            is_flag = len(distinct) == 2
            self.fill_values_[i] = np.median(distinct if is_flag else known)
            weights[i] = CATEGORY_DISTANCE * (np.sqrt(3) / 2 if is_flag else 1)
        self.marked_ = np.flatnonzero(np.isnan(X).any(axis=0))
        self.weights_ = weights[self.marked_]
        return self

    def transform(self, X: Any) -> Array:
        """Return the filled columns, and then the markers of the missing values."""
        check_is_fitted(self)
        X = validate_data(self, X, ensure_all_finite="allow-nan", reset=False)
        is_missing = np.isnan(X)
        filled = np.where(is_missing, self.fill_values_, X) * self.factors_
        return np.hstack([filled, is_missing[:, self.marked_] * self.weights_])

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """Return the names of the columns, and then "<column> missing"."""
        check_is_fitted(self)
        if input_features is None:
            unnamed = [f"x{i}" for i in range(self.n_features_in_)]
            input_features = getattr(self, "feature_names_in_", unnamed)
        names = list(input_features)
        return np.array(names + [missing_name(names[i]) for i in self.marked_], object)


class KindTransformer(ColumnTransformer):
    """A ``ColumnTransformer`` whose fit drops the branches that got no column.

    They would stay unfitted, and scikit-learn 1.9 then fails to draw its diagram.
    """

    def fit_transform(self, X: Any, y: Any = None, **params: Any) -> Any:
        """Fit each branch on its columns, and return their outputs side by side."""
        encoded = super().fit_transform(X, y, **params)
        self.transformers_: list[tuple[str, Any, Any]] = [
            (kind, branch if len(columns) else "drop", columns)
            for kind, branch, columns in self.transformers_
        ]
        return encoded


def make_table_encoder(*, keep: Collection[Hashable] = ()) -> Pipeline:
    """Return an unfitted Pipeline that makes numbers of a mixed table. It needs pandas.

    Numbers, dates, durations and the ranks of ordered categories are scaled to a
    standard deviation of 1. Other categories are one-hot encoded: the 29 most frequent,
    and all others as one. Two categories thus lie 1.41 apart, and the two closest
    values of any column lie at most that far apart. So a flag weighs the same as 0 and
    1 or as "no" and "yes", and a rare one makes no outliers.

    A missing category is a category. Any other missing value, and infinity, gets the
    median. If its column had one in the fit, it is also marked in "<column> missing",
    which puts it 1.41 from the median.

    Left out are columns that are empty, constant or hold lists, and these:

    - Free text and identifiers: labels with over 30 values, or all distinct, that occur
      at most twice on average; four times under a name such as "user_id". Whole numbers
      under such a name count as labels.
    - Whole numbers that count the rows from 0 or 1, or past 3,000; that are all
      distinct under a name such as "order_no"; or that count past 30 again and again
      under a name such as "sample number". A name such as "day" or "age" keeps them.

    Parameters
    ----------
    keep : collection of column names, default=()
        Columns that are never taken for identifiers or for free text.

    Returns
    -------
    Pipeline
        It takes a pandas, polars or Arrow table, and finds the columns by name. Once it
        is fitted, its first step's ``left_out_`` tells why each column was left out,
        and its last step's ``transformers_`` lists the columns of each kind.

    Examples
    --------
    >>> import pandas as pd
    >>> from skembedviz import make_table_encoder
    >>> table = pd.DataFrame({"age": [20, None, 40], "sex": ["f", "m", None], "n": 9})
    >>> encoder = make_table_encoder().fit(table)
    >>> encoder.get_feature_names_out().tolist()
    ['age', 'age missing', 'sex=f', 'sex=m', 'sex=missing']
    >>> encoder[0].left_out_
    {'n': 'constant'}
    """

    def scaled(*functions: Callable) -> Pipeline:
        first = [
            FunctionTransformer(f, feature_names_out="one-to-one") for f in functions
        ]
        return make_pipeline(*first, StandardScaler(), DiscreteAndMissing())

    one_hot = OneHotEncoder(
        handle_unknown="infrequent_if_exist",
        max_categories=MAX_CATEGORIES,
        sparse_output=False,
        feature_name_combiner=category_name,
    )
    branches = {
        NUMBERS: scaled(),
        DATES: scaled(as_days),
        CATEGORIES: one_hot,
        ORDERED: scaled(as_ranks),
    }
    encoder = KindTransformer(
        [
            (k, branch, partial(columns_of_kind, kind=k))
            for k, branch in branches.items()
        ],
        verbose_feature_names_out=False,
    )
    return Pipeline([("table", ColumnKinds(keep)), ("encoder", encoder)])


# Encoders that were pickled by 0.4 call the functions below, and ``as_days`` and
# ``category_name``. Nothing else does.


def as_pandas(table: Any) -> "DataFrame":
    """Return any frame as pandas, with text for the names."""
    import pandas as pd

    def series(column: Column) -> Any:
        values = pd.Series(column.values)
        return values if column.categories is None else values.astype("category")

    frame = pd.DataFrame({k: series(c) for k, c in named_columns(table).items()})
    return frame.add_prefix("x") if feature_names(table) is None else frame


def as_floats(table: "DataFrame") -> "DataFrame":
    """Return numbers as floats, with NaN for what is missing or infinite."""
    return _each_column(table, lambda column: to_floats(exact_array(column)))


def as_labels(table: "DataFrame") -> "DataFrame":
    """Return categories as text; a missing one is a category of its own."""
    return _each_column(table, lambda column: to_labels(exact_array(column)))


def _found(table: "DataFrame", kind: str) -> list[str]:
    return [name for name, k in ColumnKinds().fit(table).kinds_.items() if k == kind]


def number_columns(table: "DataFrame") -> list[str]:
    """Return the names of the columns of numbers."""
    return _found(table, NUMBERS)


def date_columns(table: "DataFrame") -> list[str]:
    """Return the names of the columns of dates and durations."""
    return _found(table, DATES)


def category_columns(table: "DataFrame") -> list[str]:
    """Return the names of the columns of categories."""
    return _found(table, CATEGORIES)
