"""What the fitted steps of an estimator can tell of the map that they made."""

import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp
from sklearn.base import BaseEstimator, clone
from sklearn.compose import ColumnTransformer
from sklearn.decomposition import PCA, IncrementalPCA, TruncatedSVD
from sklearn.feature_extraction.text import (
    ENGLISH_STOP_WORDS,
    CountVectorizer,
    HashingVectorizer,
)

from .._neighbors import Metric
from .._utils import (
    Array,
    ColumnLike,
    Matrix,
    as_frame,
    column_names,
    dense,
    is_sparse,
    slices,
)
from .adapters import adapt
from .column_kinds import ColumnKinds
from .running import run_steps
from .steps import flatten, protected

PROBED_ROWS = 16
PROBED_VALUES = 2**22  # in one call of ``transform``


def _dropped_columns(step: ColumnTransformer) -> set[Any]:
    """Return the names of the columns that a fitted ColumnTransformer drops."""
    names = np.array(getattr(step, "feature_names_in_", ()), dtype=object)
    if len(names) == 0:
        return set()
    dropped = set()
    for _, part, columns in step.transformers_:
        if not (isinstance(part, str) and part == "drop") or isinstance(columns, slice):
            continue
        with warnings.catch_warnings():
            # scikit-learn 1.6 warns that positions will become names; both serve here.
            warnings.filterwarnings("ignore", "(?s).*'remainder'", FutureWarning)
            keys = np.ravel(columns)
        dropped.update((names[keys] if keys.dtype.kind in "ib" else keys).tolist())
    return dropped


class Vectorizer(NamedTuple):
    """The raw texts that a Pipeline reads, and how it cuts them into words."""

    texts: ColumnLike
    analyzer: Callable[[str], list[str]] | None  # None unless the user made one
    stop_words: frozenset[str]


def _as_vectorizer(step: BaseEstimator, X: Any) -> Vectorizer | None:
    """Return the text vectorizer that ``step`` is or starts with, if it gets ``X``."""
    parts = step.transformers_ if isinstance(step, ColumnTransformer) else ()
    for _, part, columns in parts:
        if isinstance(columns, str) and not isinstance(part, str):
            found = _as_vectorizer(flatten(part)[0].estimator, X[columns])
            if found is not None:
                return found
    is_vectorizer = isinstance(step, CountVectorizer | HashingVectorizer)
    if not is_vectorizer or step.input != "content":
        return None
    counts_words = step.analyzer not in ("char", "char_wb")
    is_custom = (
        callable(step.analyzer)
        or step.tokenizer is not None
        or step.preprocessor is not None
        or step.token_pattern != CountVectorizer().token_pattern
    )
    analyzer = step.build_analyzer() if counts_words and is_custom else None
    return Vectorizer(
        X, analyzer, ENGLISH_STOP_WORDS | (step.get_stop_words() or set())
    )


class Chain:
    """A fitted estimator, whose step at ``position`` receives the reference."""

    def __init__(self, estimator: BaseEstimator, position: int) -> None:
        self.estimator, self.position = estimator, position
        self.steps = [step.estimator for step in flatten(estimator)]

    def place(self, X: Any) -> tuple[Any, Any]:
        """Return other rows as the reference holds them, and as the map does."""
        for step in self.steps:
            if not adapt(step).can_transform():
                raise ValueError(
                    f"{type(step).__name__} has no transform, so it cannot place new "
                    "rows. Make the map with one that does, such as FastTSNE."
                )
        for position, run in enumerate(run_steps(self.estimator, X, None, fit=False)):
            if position == self.position:
                reference = run.received
        return reference, run.output

    def vectorizer(self, X: Any) -> Vectorizer | None:
        """Return the first step as a reader of the texts in ``X``, if it is one."""
        return _as_vectorizer(self.steps[0], X)

    def refitted_reference(self, X: Any) -> Any:
        """Return what clones of the steps before the reducer make of other rows."""
        for step in self.steps[: self.position]:
            X = clone(step).fit_transform(X)
        return X

    def reference_names(self, names: list[Any] | None) -> list[str] | None:
        """Return the names of the reference's columns, from those of the input."""
        known: Any = (
            None if names is None else np.array(names, dtype=str).astype(object)
        )
        for step in self.steps[: self.position]:
            if not hasattr(step, "get_feature_names_out"):
                return None
            try:
                known = step.get_feature_names_out(known)
            except AttributeError:  # an estimator inside the step has no names
                return None
        return None if known is None else [str(name) for name in known]

    def output_metric(self) -> Metric:
        """Return the metric in which the map is meant to be compared."""
        return adapt(self.steps[-1]).output_metric()

    def supervised_steps(self) -> list[str]:
        """Return the names of the steps that were fitted with labels."""
        return [type(s).__name__ for s in self.steps if adapt(s).is_supervised()]

    def unread_columns(self) -> set[Any]:
        """Return the columns of a frame that the steps drop before they read any."""
        for step in self.steps:
            if isinstance(step, ColumnKinds):
                return set(step.left_out_)
            if isinstance(step, ColumnTransformer):
                return _dropped_columns(step)
        return set()

    def variance_ratios(self) -> Array | None:
        """Return the last step's own shares of a variance, if it has any."""
        return getattr(self.steps[-1], "explained_variance_ratio_", None)

    def projection_scales(self) -> Array | None:
        """Return the factors that make the map an orthogonal projection, if any do.

        That is of the reference, and so the last step must have received it.
        """
        step = self.steps[-1]
        is_principal = isinstance(step, PCA | IncrementalPCA | TruncatedSVD)
        if not is_principal or self.position < len(self.steps) - 1:
            return None
        variances = step.explained_variance_
        is_white = getattr(step, "whiten", False)
        return np.sqrt(variances) if is_white else np.ones(len(variances))

    def _reduce(self, rows: Matrix) -> Array:
        """Return the map of rows that are given as the reference holds them."""
        for step in self.steps[self.position :]:
            if hasattr(step, "feature_names_in_") and column_names(rows) is None:
                rows = as_frame(rows, step.feature_names_in_)
            rows = step.transform(protected(step, rows))
        return dense(rows).astype(float)

    def _is_linear(self, reference: Matrix) -> bool:
        """Tell whether a mixture of two rows lands where it should, between them."""
        if not all(adapt(step).can_transform() for step in self.steps):
            return False
        rows = reference[:: reference.shape[0] // PROBED_ROWS + 1].astype(float)
        ends = self._reduce(rows)
        # Weights that sum to one, so that centering does not count against it.
        mixed = self._reduce(0.3 * rows[1:] + 0.7 * rows[:-1])
        error = mixed - (0.3 * ends[1:] + 0.7 * ends[:-1])
        return bool(np.abs(error).max() <= 1e-3 * np.ptp(ends, axis=0).max())

    def shifts(self, reference: Matrix, deviations: Array) -> Array:
        """Return how far a row moves on the map as each column grows by so much.

        The result has a row for each column of the reference. It is measured through
        ``transform``, which takes in whitening, later steps and any library.
        """
        if not self._is_linear(reference):
            raise ValueError(
                "loadings needs a linear reducer, such as PCA, TruncatedSVD or LDA, "
                f"and {type(self.steps[-1]).__name__} is not one. describe() tells "
                "which features set the parts of any map apart."
            )
        first, width = sp.csr_array(reference[:1], dtype=float), reference.shape[1]
        convert = (lambda rows: rows) if is_sparse(reference) else dense
        start = self._reduce(convert(first))
        shifts, varying = np.zeros((width, start.shape[1])), np.flatnonzero(deviations)
        size = 4096 if is_sparse(reference) else PROBED_VALUES // width
        for part in slices(len(varying), size):
            columns, each = varying[part], np.arange(part.stop - part.start)
            steps = sp.csr_array(
                (deviations[columns], (each, columns)), (len(each), width)
            )
            shifts[columns] = self._reduce(convert(first[0 * each] + steps)) - start
        return shifts
