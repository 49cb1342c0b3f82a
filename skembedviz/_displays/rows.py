"""The input of a Display in the forms that it is used in: numbers, texts, tables."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, cast

from .._neighbors import EUCLIDEAN_METRICS, Metric, check_metric_input
from .._reducers import Chain, Vectorizer
from .._scene import (
    Contents,
    Features,
    Target,
    is_raw_text,
    numeric_columns,
    read_texts,
    variance_note,
)
from .._utils import ColumnLike, Matrix, MatrixLike, column_names, n_rows
from .inputs import check_lengths


class Origin(NamedTuple):
    """The fitted estimator behind a map, and what it was given."""

    chain: Chain
    given: Any  # X as the user passed it
    reference_name: str | None


@dataclass(eq=False)
class GivenRows:
    """What the user gave, each form of which is read when it is first needed."""

    embedding: MatrixLike
    y: ColumnLike
    X: MatrixLike
    metric: Metric
    given_texts: ColumnLike
    data: Any
    origin: Origin | None

    @property
    def n_samples(self) -> int:
        """The number of rows."""
        return n_rows(self.embedding)

    def _check(self, X: MatrixLike) -> Matrix:
        return check_metric_input(X, self.metric)

    def __getstate__(self) -> dict[str, Any]:
        # A vectorizer's analyzer may be a closure, which cannot be pickled.
        return {k: v for k, v in vars(self).items() if k != "vectorizer"}

    @property
    def given(self) -> Any:
        """``X`` as the user passed it, before any step of a Pipeline."""
        return self.X if self.origin is None else self.origin.given

    @cached_property
    def _checked_input(self) -> Matrix | Exception | None:
        if self.X is None:
            return None
        check_lengths(self.n_samples, "the embedding", X=self.X)
        try:
            return self._check(self.X)
        except (ValueError, TypeError) as error:
            return error

    @property
    def matrix(self) -> Matrix | None:
        """``X`` as valid input for the metric; None if there is none, or it is not."""
        found = self._checked_input
        return None if isinstance(found, Exception) else found

    def matrix_for(self, purpose: str) -> Matrix:
        """Return ``matrix``, or raise that ``purpose`` cannot do without it."""
        if self.X is None:
            raise ValueError(f"{purpose} needs the input rows: pass X to the Display.")
        if self.matrix is None:
            raise ValueError(f"{purpose} needs the input rows. {self._checked_input}")
        return self.matrix

    @cached_property
    def vectorizer(self) -> Vectorizer | None:
        """The Pipeline's reader of raw text, if it starts with one."""
        return None if self.origin is None else self.origin.chain.vectorizer(self.given)

    @cached_property
    def texts(self) -> list[str] | None:
        """The text of each row: as given, or else the raw text that was embedded."""
        if self.given_texts is not None:
            return read_texts(self.given_texts)
        if self.vectorizer is not None:
            return read_texts(self.vectorizer.texts)
        return read_texts(self.given) if is_raw_text(self.given) else None

    @cached_property
    def reference(self) -> Features | None:
        """The columns that the map is scored against."""
        if self.matrix is None or self.metric == "precomputed":
            return None
        names: Any = column_names(self.X)
        if names is None and self.origin is not None:
            names = self.origin.chain.reference_names(column_names(self.given))
        is_named = names is not None and not all(
            re.fullmatch(r"x?\d+", str(n)) for n in names
        )
        return Features(self.matrix, [str(n) for n in names] if is_named else None)

    @cached_property
    def tables(self) -> list[Features]:
        """The numeric columns of the input, as the user knows them, and of ``data``."""
        own = self.reference
        if self.given is not self.X or own is None:
            is_distances = self.metric == "precomputed" and self.given is self.X
            own = (None if is_distances else numeric_columns(self.given)) or own
        return [table for table in (own, numeric_columns(self.data)) if table]

    def contents(self, target: Target) -> Contents:
        """Return all that the groups of these rows can be told by."""
        is_its_text = self.vectorizer is not None and self.given_texts is None
        analyzer = cast(Vectorizer, self.vectorizer).analyzer if is_its_text else None
        return Contents(self.texts, analyzer, target, self.tables)

    @cached_property
    def variance_note(self) -> str | None:
        """What the caption says of columns that drown the others."""
        if self.reference is None or self.metric not in (*EUCLIDEAN_METRICS, "cosine"):
            return None
        return variance_note(self.reference)
