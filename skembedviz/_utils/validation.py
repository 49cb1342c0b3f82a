"""Checks of arguments, with errors that name the argument."""

import re
from collections.abc import (
    Callable,
    Collection,
    Iterator,
    Mapping,
    Sequence,
    Sized,
    ValuesView,
)
from contextlib import contextmanager
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

import numpy as np
import scipy.sparse as sp
from narwhals.stable.v2.dependencies import is_into_dataframe
from numpy.typing import NDArray
from sklearn.utils import check_array, check_random_state

from .text import format_count

if TYPE_CHECKING:
    from typing_extensions import TypeIs

Array: TypeAlias = NDArray[Any]
MIXED_TABLE = re.compile(
    r"could not convert|contains NaN|float\(\) arg|DType|Cannot cast|as numeric"
)


class Sparse(Protocol):
    """A SciPy CSR matrix, which has no static type of its own."""

    data: Array
    indices: Array
    indptr: Array
    nnz: int
    shape: tuple[int, int]
    size: int
    dtype: np.dtype
    has_canonical_format: bool
    T: Any

    def __getitem__(self, key: Any) -> Any: ...
    def __abs__(self) -> Any: ...
    def __sub__(self, other: Any) -> Any: ...
    def __matmul__(self, other: Any) -> Any: ...
    def __ne__(self, other: Any) -> Any: ...
    def __getattr__(self, method: str) -> Callable[..., Any]: ...


class Shaped(Protocol):
    """An array of any library, a sparse matrix, a frame or a Series."""

    @property
    def shape(self) -> tuple: ...


Matrix: TypeAlias = Array | Sparse  # once it is validated
MatrixLike: TypeAlias = Shaped | Sequence[Any]  # one row for each sample
ColumnLike: TypeAlias = Shaped | Sized  # one value for each row
Table: TypeAlias = Shaped | Mapping[Any, ColumnLike]  # a frame, or a dict of columns
Seed: TypeAlias = int | np.random.RandomState | None


def is_sparse(X: object) -> "TypeIs[Sparse]":
    """Tell whether ``X`` is sparse, in a way that a type checker follows."""
    return sp.issparse(X)


def check_container(X: object, name: str) -> None:
    """Raise unless ``X`` is an array, a table or a sequence of rows.

    NumPy would walk any other object item by item, which for some has no end.
    """
    is_array = hasattr(X, "__array__") or hasattr(X, "__array_interface__")
    is_rows = isinstance(X, Sequence | ValuesView) and not isinstance(X, str | bytes)
    # Such as the column of a Hugging Face data set, which declares itself as nothing.
    is_list_like = not isinstance(X, str | bytes | Mapping) and not hasattr(X, "shape")
    has_items = hasattr(X, "__len__") and hasattr(X, "__getitem__")
    if is_array or is_sparse(X) or is_rows or (is_list_like and has_items):
        return
    hint = ""
    if hasattr(X, "obsm"):
        hint = ' Of an AnnData, pass adata.X or adata.obsm["X_pca"]'
        hint += ", or use EmbeddingDisplay.from_anndata."
    elif hasattr(X, "collect"):
        hint = " Of a lazy frame, pass what its collect() returns."
    raise TypeError(
        f"{name} must be an array, a sparse matrix, a frame or a list of rows; got "
        f"{type(X).__name__}.{hint}"
    )


@contextmanager
def suggest_table_encoder(X: object) -> Iterator[None]:
    """Say what to do if a frame is refused for its text or its missing values."""
    try:
        yield
    except (ValueError, TypeError) as error:
        cause = str(error)
        is_mixed = MIXED_TABLE.search(cause) and "make_table_encoder" not in cause
        if not (is_mixed and is_into_dataframe(X)):
            raise
        raise ValueError(
            f"{cause.splitlines()[0]:.200}\nFor a table with text, dates or missing "
            "values, start with skembedviz.make_table_encoder(), as in "
            "make_pipeline(make_table_encoder(), FastTSNE())."
        ) from None


def check_matrix(X: Any, name: str, *, finite: bool | str = True) -> Matrix:
    """Return ``X`` as a numeric array or as CSR without repeated entries.

    A numeric array is neither copied nor converted, so that a memmap stays on disk.
    """
    check_container(X, name)
    is_numeric = isinstance(X, np.ndarray) and X.dtype.kind in "biuf"
    try:
        # The finiteness check starts with a sum, which valid data may overflow.
        with np.errstate(over="ignore", invalid="ignore"), suggest_table_encoder(X):
            X = check_array(
                np.asarray(X) if is_numeric else X,
                accept_sparse="csr",
                dtype=None if is_numeric else [np.float64, np.float32],
                ensure_all_finite=finite,
                input_name=name,
            )
    except (ValueError, TypeError) as error:
        kind = TypeError if isinstance(error, TypeError) else ValueError
        raise kind(f"{name} is not a valid table of numbers: {error}") from None
    if is_sparse(X) and not X.has_canonical_format:
        X = X.copy()
        X.sum_duplicates()
    return X


def check_same_length(n_samples: int, of: str, **lengths: int) -> None:
    """Raise unless each of ``lengths`` is ``n_samples``, the length of ``of``."""
    for name, length in lengths.items():
        if length != n_samples:
            raise ValueError(
                f"{name} has {format_count(length, 'row')}, but {of} has "
                f"{n_samples:,}. They must describe the same samples, "
                "in the same order."
            )


def check_count(value: Any, name: str, *, least: int = 1, also: tuple = ()) -> None:
    """Raise unless ``value`` is an integer from ``least`` up, or is among ``also``."""
    if (value is None or isinstance(value, str)) and value in also:
        return
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        others = "".join(f" or {option!r}" for option in also)
        raise ValueError(
            f"{name} must be an integer of at least {least}{others}; got {value!r}."
        )


def check_positive(value: Any, name: str, *, also: tuple = ()) -> None:
    """Raise unless ``value`` is a finite positive number, or is among ``also``."""
    if isinstance(value, str) and value in also:
        return
    if not (isinstance(value, Real) and 0 < float(value) < np.inf):
        others = "".join(f" or {option!r}" for option in also)
        raise ValueError(f"{name} must be a positive number{others}; got {value!r}.")


def check_fraction(value: Any, name: str, *, closed: bool = False) -> None:
    """Raise unless ``value`` is in (0, 1), or in [0, 1] if ``closed``."""
    if isinstance(value, Real) and (
        0 < float(value) < 1 or (closed and value in (0, 1))
    ):
        return
    interval = "[0, 1]" if closed else "(0, 1)"
    raise ValueError(f"{name} must be a number in {interval}; got {value!r}.")


def check_share(value: Any, name: str) -> None:
    """Raise unless ``value`` is a number above 0 and at most 1."""
    if isinstance(value, bool) or not (
        isinstance(value, Real) and 0 < float(value) <= 1
    ):
        raise ValueError(f"{name} must be a number in (0, 1]; got {value!r}.")


def check_choice(value: Any, name: str, options: Collection[Any]) -> None:
    """Raise unless ``value`` is one of ``options``."""
    if not isinstance(value, str | bool | None) or value not in options:
        listed = ", ".join(map(repr, options))
        raise ValueError(f"{name} must be one of {listed}; got {value!r}.")


def draw_seed(random_state: Seed) -> int:
    """Return an integer drawn from scikit-learn's kind of ``random_state``."""
    return int(check_random_state(random_state).randint(2**31 - 1))


def fixed_seed(random_state: Seed) -> int:
    """Return ``random_state`` if it is an integer, else one drawn from it."""
    if isinstance(random_state, int | np.integer):
        return int(random_state)
    return draw_seed(random_state)


def make_rng(random_state: Seed) -> np.random.Generator:
    """Return a generator unrelated to any that users seed with the same number.

    A projection drawn from the stream that also made the data is not independent
    of that data, and breaks the Johnson-Lindenstrauss lemma.
    """
    return np.random.default_rng(draw_seed(random_state))
