"""Numbers from a mixed table. Pickles name these functions, so they must stay here."""

import datetime
import re
from decimal import Decimal
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

from .._utils import (
    column_names,
    declared_classes,
    exact_array,
    is_list,
    plain_value,
    table_columns,
)

if TYPE_CHECKING:
    from pandas import DataFrame, Series

MAX_CATEGORIES = 30  # of a column, of which the last stands for all rare ones
MIN_ID_ROWS = 10  # among fewer, distinct values may be chance
ID_NAME = re.compile(
    r"(?i:(^|[\W_])(id|key|index|row|rownames|no|nr)$|^unnamed)|[a-z]I[dD]$"
)
MISSING = "missing"


def as_pandas(table: Any) -> "DataFrame":
    """Return any frame as pandas, with text for the names."""
    import pandas as pd

    if column_names(table) is None:
        table = pd.DataFrame(table).infer_objects()
    if column_names(table) == list(range(len(column_names(table) or []))):
        table = pd.DataFrame(table).add_prefix("x")  # as scikit-learn names them
    columns = {}
    for name, column in table_columns(table):
        values = pd.Series(exact_array(column))
        is_category = declared_classes(column) is not None
        columns[str(name)] = values.astype("category") if is_category else values
    if len(columns) < len(column_names(table) or []):
        raise ValueError("The table has several columns of one name.")
    return pd.DataFrame(columns)


def _is_id(name: str, numbers: "Series") -> bool:
    """Tell whether whole numbers only tell the rows apart."""
    values = numbers.astype(float)
    if len(values) < MIN_ID_ROWS or (values % 1).any():
        return False
    if ID_NAME.search(name):
        return values.nunique() > len(values) / 2
    return values.is_unique and np.ptp(values.to_numpy()) == len(values) - 1


def kind_of(name: str, column: "Series") -> str | None:
    """Return "number", "date" or "category"; None for a column that is left out."""
    known = column.dropna()
    if known.dtype == object and any(is_list(v) or isinstance(v, dict) for v in known):
        return None
    n_distinct = known.nunique()
    if n_distinct == 0 or (n_distinct == 1 and len(known) == len(column)):
        return None

    def holds(*types: type) -> bool:
        return known.dtype == object and all(isinstance(v, types) for v in known)

    if known.dtype.kind in "Mm" or holds(datetime.date, datetime.timedelta):
        return "date"
    if known.dtype.kind in "iuf" or (holds(Real, Decimal) and not holds(bool)):
        return None if _is_id(name, known) else "number"
    is_varied = n_distinct > min(MAX_CATEGORIES, max(len(known) - 1, MIN_ID_ROWS))
    return None if is_varied and n_distinct > len(known) / 4 else "category"


def _columns_of_kind(table: "DataFrame", kind: str) -> list[str]:
    return [name for name in table if kind_of(name, table[name]) == kind]


def number_columns(table: "DataFrame") -> list[str]:
    """Return the names of the columns of numbers, or raise if no column is of use."""
    if not any(kind_of(name, table[name]) for name in table):
        raise ValueError(
            "No column of the table can be encoded: each is an id, free text, a list "
            f"or constant. It has {list(table)[:20]}."
        )
    return _columns_of_kind(table, "number")


def date_columns(table: "DataFrame") -> list[str]:
    """Return the names of the columns of dates and durations."""
    return _columns_of_kind(table, "date")


def category_columns(table: "DataFrame") -> list[str]:
    """Return the names of the columns of categories."""
    return _columns_of_kind(table, "category")


def as_floats(table: "DataFrame") -> "DataFrame":
    """Return numbers as floats, with NaN for what is missing or infinite."""
    floats = table.where(table.notna(), np.nan).astype(float)
    return floats.where(np.isfinite(floats))


def as_days(table: "DataFrame") -> "DataFrame":
    """Return dates and durations as numbers of days."""
    import pandas as pd

    def days(column: "Series") -> "Series":
        if isinstance(next(iter(column.dropna()), None), datetime.timedelta):
            return pd.to_timedelta(column) / pd.Timedelta(days=1)
        since = pd.to_datetime(column, utc=True) - pd.Timestamp(0, tz="UTC")
        return since / pd.Timedelta(days=1)

    return pd.DataFrame({name: days(table[name]) for name in table})


def as_labels(table: "DataFrame") -> "DataFrame":
    """Return categories as text; a missing one is a category of its own."""
    cells = table.astype(object).where(table.notna(), MISSING)
    return cells.map(lambda value: str(plain_value(value)).strip() or MISSING)


def category_name(column: str, category: Any) -> str:
    """Return the name of the column that marks one category."""
    return f"{column}={category}"


def make_table_encoder() -> Pipeline:
    """Return an unfitted Pipeline that makes numbers of a mixed table. It needs pandas.

    Numbers, dates and durations get their median where they are missing, and are
    scaled to a standard deviation of 1. Categories are one-hot encoded: the 29 most
    frequent, and all others as one. A missing one counts as a category.

    Left out are constant columns, lists, and ids and free text: text with over 30
    values that on average repeat under four times, and whole numbers that count the
    rows, or that are mostly distinct under a name such as "user_id".

    Returns
    -------
    Pipeline
        It takes a pandas, polars or Arrow table. Once it is fitted, its last step's
        ``transformers_`` lists the columns of each kind.

    Examples
    --------
    >>> import pandas as pd
    >>> from skembedviz import make_table_encoder
    >>> table = pd.DataFrame({"age": [20, None, 40], "sex": ["f", "m", None]})
    >>> make_table_encoder().fit(table).get_feature_names_out().tolist()
    ['age', 'sex=f', 'sex=m', 'sex=missing']
    """

    def step(function: Any) -> FunctionTransformer:
        return FunctionTransformer(function, feature_names_out="one-to-one")

    def scaled(function: Any) -> Pipeline:
        imputer = SimpleImputer(strategy="median", keep_empty_features=True)
        return make_pipeline(step(function), imputer, StandardScaler())

    one_hot = OneHotEncoder(
        handle_unknown="infrequent_if_exist",
        max_categories=MAX_CATEGORIES,
        sparse_output=False,
        feature_name_combiner=category_name,
    )
    encoder = ColumnTransformer(
        [
            ("numbers", scaled(as_floats), number_columns),
            ("dates", scaled(as_days), date_columns),
            ("categories", make_pipeline(step(as_labels), one_hot), category_columns),
        ],
        verbose_feature_names_out=False,
    )
    return Pipeline([("table", step(as_pandas)), ("encoder", encoder)])
