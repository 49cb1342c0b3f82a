"""The Display of what changed between two sets of rows."""

import copy
import dataclasses
import os
import warnings
from collections.abc import Hashable, Sequence
from typing import Any, Self, cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from sklearn.base import BaseEstimator

from .._analysis import (
    REGION,
    Annotations,
    DriftStudy,
    Findings,
    Scoring,
    Statement,
    check_lengths,
)
from .._mpl import check_dimensions
from .._neighbors import Metric
from .._reducers import flatten, fresh_clone, needs_column, needs_fit
from .._scene import FindingsChoice, MapOptions, caption_lines, joined_images
from .._stats import (
    DRIFT_NEEDS_ROWS,
    TOO_FEW_FOR_DRIFT,
    pooled_groups,
    read_groups,
    time_columns,
)
from .._utils import (
    ColumnLike,
    MatrixLike,
    Seed,
    check_count,
    n_rows,
    stack_columns,
    stack_rows,
    stack_tables,
    table_columns,
    without_columns,
)
from ..metrics import DriftReport
from .base import summary
from .embedding import EmbeddingDisplay
from .inputs import Inputs, check_before_fit, look_up


def _pair(value: Any, name: str) -> Sequence[Any]:
    """Return what is given for each of the two sets. A column's name serves both."""
    if value is None or (isinstance(value, str) and name != "data"):
        return value, value
    if not (isinstance(value, tuple | list) and len(value) == 2):
        raise TypeError(
            f"{name} must be a pair, such as {name}=(old, new); got {value!r:.60}."
        )
    if (value[0] is None) != (value[1] is None) and name != "y":
        raise ValueError(f"{name} must be given for both sets, or for neither.")
    return value


def _pooled(old: Inputs, new: Inputs) -> Inputs:
    """Return the old rows and then the new ones as one set."""
    sizes = n_rows(old.X), n_rows(new.X, "X_new")
    for each, size, name in zip((old, new), sizes, ("X", "X_new"), strict=True):
        if size == 0:
            raise ValueError(f"{name} has no rows.")
        check_lengths(size, name, images=each.images)
        each.annotations.check(size, name)

    def column(first: Any, second: Any, fill: Any) -> Any:
        if first is None and second is None:
            return None
        pairs = zip((first, second), sizes, strict=True)
        return stack_columns(*(fill(n) if own is None else own for own, n in pairs))

    a, b = old.annotations, new.annotations
    return Inputs(
        stack_rows(old.X, new.X),
        None if old.images is None else joined_images(old.images, new.images, sizes[0]),
        Annotations(
            y=column(a.y, b.y, lambda n: [None] * n),
            texts=column(a.texts, b.texts, None),
            data=None
            if a.data is None
            else stack_tables(a.data, b.data, "The new data"),
            index=column(a.index, b.index, np.arange),
        ),
    )


def _moved_to_data(inputs: Inputs, names: Sequence[Any]) -> Inputs:
    """Return the inputs with some columns of ``X`` in ``data`` instead."""
    moved = {name: c for name, c in table_columns(inputs.X) if name in names}
    if not moved:
        return inputs
    data = moved | dict(table_columns(inputs.annotations.data))
    return inputs._replace(
        X=without_columns(inputs.X, names),
        annotations=dataclasses.replace(inputs.annotations, data=data),
    )


def _of_two_sets(map: EmbeddingDisplay, n_old: int, groups: Any) -> EmbeddingDisplay:
    """Return an undrawn copy of a Display, whose first rows are the old set."""
    study = map._study
    check_count(n_old, "n_old")
    if n_old >= study.n_samples:
        raise ValueError(
            f"n_old={n_old} leaves no new rows, for map has {study.n_samples:,}."
        )
    if study.fitted is not study:
        raise ValueError("map must hold both sets, but it holds rows from add.")
    fields: dict[str, Any] = {"n_old": n_old}
    if isinstance(study, DriftStudy):
        fields |= {"groups": study.groups, "times": study.times}
    if groups is not None:
        n = study.n_samples
        column = study.annotations.column(groups, study.raw_X, n, "groups", [])
        fields["groups"] = read_groups(column.values, n)
    other = copy.copy(map)
    other._stored_study = study.as_kind(DriftStudy, **fields)
    other._drawing = other._drawn = other._panel = None
    return other


class DriftDisplay:
    """One map of an old and a new set of rows, colored where they grew and shrank.

    Make one with :meth:`from_estimator`, or from any map of both sets.

    Parameters
    ----------
    map : EmbeddingDisplay
        A map of the old rows and then the new ones, with their ``X``. It stays as it
        is: the attribute ``map`` is a copy, which has the scores and all other methods.
    n_old : int, default=None
        How many of its rows are old. The ``map`` of another DriftDisplay knows that.
    groups : array-like or str, default=None
        For all its rows, which belong together; or the name of such a column.

    Attributes
    ----------
    ax_ : matplotlib Axes
        The axes of the drawing.
    figure_ : matplotlib Figure
        Their figure.
    legend_ : matplotlib Artist or None
        The names on the map.
    colorbar_ : matplotlib Colorbar or None
        The key to a continuous color.
    caption_ : matplotlib Text
        The verdict and the scores under the title.
    statements_ : list
        What the caption says, as in :class:`EmbeddingDisplay`.
    estimator_ : estimator
        After :meth:`from_estimator`, the estimator, fitted on both sets.

    See Also
    --------
    skembedviz.metrics.drift_report : The same test, with no map.

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> from skembedviz import DriftDisplay, FastTSNE
    >>> X, y = load_digits(n_class=5, return_X_y=True)
    >>> old, new = y[::2] != 0, y[1::2] != 4
    >>> display = DriftDisplay.from_estimator(
    ...     FastTSNE(random_state=0), X[::2][old], X[1::2][new],
    ...     y=(y[::2][old], y[1::2][new]),
    ... )
    >>> rows = display.to_frame()
    >>> rows.groupby("y")["change"].first()[[0, 4]].tolist()
    ['new', 'gone']
    """

    estimator_: BaseEstimator

    def __init__(
        self, map: EmbeddingDisplay, *, n_old: int | None = None, groups: Any = None
    ) -> None:
        if n_old is None and isinstance(map._study, DriftStudy):
            n_old = map._study.n_old
        self.map = _of_two_sets(map, cast(int, n_old), groups)
        self.n_old, self.groups = n_old, groups

    def __repr__(self) -> str:
        verdict = caption_lines(self._study.change_statements())[:1]
        return summary(type(self).__name__, self.map.name, verdict)

    @property
    def _study(self) -> DriftStudy:
        return cast(DriftStudy, self.map._study)

    @property
    def report(self) -> DriftReport:
        """The test, and the score of each row."""
        return self._study.drift()

    @classmethod
    def from_estimator(
        cls,
        estimator: BaseEstimator,
        X: MatrixLike,
        X_new: MatrixLike,
        *,
        y: Any = None,
        images: Any = None,
        texts: Any = None,
        data: Any = None,
        index: Any = None,
        groups: Any = None,
        name: str | None = "What changed",
        n_neighbors: int | None = 10,
        reference: str = "auto",
        metric: Metric = "auto",
        max_samples: int | str | None = "auto",
        n_jobs: int | None = None,
        random_state: Seed = 0,
        verbose: bool = False,
        ax: Axes | None = None,
        **plot_params: Any,
    ) -> Self:
        """Test both sets on one map, where a new topic gets its own place.

        What goes with the rows is a pair, old and new, of what
        :meth:`EmbeddingDisplay.from_estimator` takes; or the name of a column of both.

        Parameters
        ----------
        estimator : estimator or Pipeline
            A clone is fitted on both sets, for steps that were fitted on one would
            themselves set the other apart. A single fitted reducer is used as it is.
        X : array-like, sparse matrix or sequence
            The old rows, as the estimator takes them. Columns of a frame that only tell
            the times of the two sets apart are left out, unless a step asks for them.
        X_new : array-like, sparse matrix or sequence
            The new rows. The columns of a frame are matched by name.
        y : pair of array-like, or str, default=None
            Labels, to name regions by. One of the two may be None.
        images : pair, or str, default=None
            One image for each row.
        texts : pair of sequence of str, or str, default=None
            One text for each row, to name regions by.
        data : pair of frame or dict of columns, default=None
            More facts about the rows.
        index : pair of array-like, or str, default=None
            Row labels; by default those of pandas.
        groups : pair of array-like, or str, default=None
            Which rows belong together, such as those of a patient or a day. The test
            keeps them together. A column that is named here is not mapped.
        name : str, default="What changed"
            The title.
        n_neighbors : int or None, default=10
            The size of a neighborhood for the map's scores. None skips those.
        reference : {"auto", "input", "last_step"}, default="auto"
            What is tested, and what the map is scored against.
        metric : str or callable, default="auto"
            The metric of the reference.
        max_samples : int, "auto" or None, default="auto"
            The rows of the map to score. The test takes all.
        n_jobs : int, default=None
            Number of threads for the test and the scores.
        random_state : int, RandomState instance or None, default=0
            Seeds the test and the scores.
        verbose : bool, default=False
            Whether to show progress bars.
        ax : matplotlib Axes, default=None
            Where to draw; by default in a new figure.
        **plot_params : dict
            Options of :meth:`plot`.

        Returns
        -------
        DriftDisplay
            The drawn Display.
        """
        options = MapOptions().updated(**plot_params)
        scoring = Scoring(
            n_neighbors, metric, max_samples, n_jobs, random_state, verbose
        )
        check_dimensions(ax, options)
        if len(flatten(estimator)) > 1 and not needs_fit(estimator):
            estimator = fresh_clone(estimator)
        passed = {
            "y": y,
            "images": images,
            "texts": texts,
            "data": data,
            "index": index,
        }
        pairs = [_pair(value, key) for key, value in passed.items()]
        sets = zip((X, X_new), *pairs, strict=True)
        old, new = (look_up(*each, estimators=[estimator]) for each in sets)
        if "precomputed" in (metric, getattr(estimator, "metric", None)):
            raise ValueError(DRIFT_NEEDS_ROWS)
        inputs, n_old = _pooled(old, new), n_rows(old.X)
        unmapped = []
        if isinstance(groups, str):
            n = n_rows(inputs.X)
            column = inputs.annotations.column(groups, inputs.X, n, "groups", [])
            unmapped, groups = [groups], column.values
        elif groups is not None:
            groups = pooled_groups(groups, n_old, n_rows(new.X))
        times = time_columns(without_columns(inputs.X, unmapped), n_old)
        times, unmapped = (
            [name for name in names if not needs_column(estimator, name)]
            for names in (times, unmapped)
        )
        inputs = _moved_to_data(inputs, [*unmapped, *times])
        inputs = check_before_fit(inputs, options, n_neighbors, study_class=DriftStudy)
        map = EmbeddingDisplay._fitted(
            estimator, inputs, options, scoring, reference, name
        )
        map._stored_study = map._study.as_kind(
            DriftStudy, n_old=n_old, times=tuple(str(name) for name in times)
        )
        display = cls(map, groups=groups)
        display.estimator_ = map.estimator_
        if display.report.p_value is None:
            warnings.warn(TOO_FEW_FOR_DRIFT, stacklevel=2)
        return display.plot(ax)

    def plot(self, ax: Axes | None = None, **plot_params: Any) -> Self:
        """Draw the map, in place of this Display's last drawing.

        Parameters
        ----------
        ax : matplotlib Axes, default=None
            By default the Display's own axes while their figure is open.
        **plot_params : dict
            Options of :meth:`EmbeddingDisplay.plot`. ``color_by`` is "change" by
            default, and may also be "set" or "new_share", each row's score.
            ``n_regions="auto"`` is 30, or one for each 50 rows if that is fewer.

        Returns
        -------
        self
            The Display.
        """
        map = self.map.plot(ax, **plot_params)
        self.ax_, self.figure_ = map.ax_, map.figure_
        self.legend_, self.colorbar_ = map.legend_, map.colorbar_
        self.caption_, self.statements_ = map.caption_, map.statements_
        return self

    def describe(self) -> Any:
        """Tell how each region changed. It needs pandas.

        Returns
        -------
        pandas DataFrame
            The lines of :meth:`EmbeddingDisplay.describe`, with "n_old" and "n_new";
            "ratio", the region's share of the new rows over its share of the old;
            "q_value", the false discovery rate; and "change". Under a q of 0.05 that
            is "grew" or "shrank" by a factor of 1.25, and "new" or "gone" by one of 5.
            Otherwise it is "same", which for a small region says little. "n_copies"
            rows repeat others, or are empty. "typical_old_row" and "typical_new_row"
            are positions among the old rows and then the new ones, and texts add
            "typical_old_text" and "typical_new_text". A region that grew is named by
            its new rows, and one that shrank by its old ones.
        """
        import pandas as pd

        frame, study = self.map.describe(REGION), self._study
        changes = study.region_changes()
        for place, (name, values) in enumerate(changes._asdict().items(), start=1):
            frame.insert(place, name, values[frame.index])
        for name, rows in zip(("old", "new"), study.typical_rows_by_set(), strict=True):
            frame[f"typical_{name}_row"] = pd.Series(rows, dtype="Int64")
            if study.texts is not None:
                texts = {region: study.texts[row] for region, row in rows.items()}
                frame[f"typical_{name}_text"] = pd.Series(texts, dtype=object)
        return frame

    def to_frame(
        self, columns: Sequence[Hashable] | None = None, *, complete: bool = False
    ) -> Any:
        """Return the old rows and then the new ones. It needs pandas.

        Parameters
        ----------
        columns : sequence of str, default=None
            As in :meth:`EmbeddingDisplay.to_frame`.
        complete : bool, default=False
            Whether to first compute all the columns that the inputs allow.

        Returns
        -------
        pandas DataFrame
            The columns of a map, and "set", "change" and "new_share".
        """
        return self.map.to_frame(columns, complete=complete)

    def findings(self, y_pred: ColumnLike | str | None = None) -> Findings:
        """Tell what changed, and what else deserves attention in the two sets.

        Parameters
        ----------
        y_pred : array-like or str, default=None
            A model's predictions for the old rows and then the new ones.

        Returns
        -------
        sequence of findings
            As of :meth:`EmbeddingDisplay.findings`, after those of the kinds "drift",
            "flood", "topic", "column" and "leaks". Their ``rows`` are positions among
            the old rows and then the new ones.
        """
        return self.map.findings(y_pred)

    def plot_samples(self, rows: ColumnLike | Statement) -> Figure:
        """Draw some rows, as :meth:`EmbeddingDisplay.plot_samples` does.

        Parameters
        ----------
        rows : array-like of int or bool, or a finding
            Positions among the old rows and then the new ones, or a mask.

        Returns
        -------
        matplotlib Figure
            A new figure. The map stays as it is.
        """
        return self.map.plot_samples(rows)

    def methods_text(self) -> str:
        """Return a paragraph for a paper on the map and on the test.

        Returns
        -------
        str
            That of :meth:`EmbeddingDisplay.methods_text`, with how the two sets and
            their regions were compared, and what that found.
        """
        return self.map.methods_text()

    def save_html(
        self,
        path: str | os.PathLike,
        *,
        hover_text: ColumnLike | None = None,
        links: ColumnLike | None = None,
        findings: FindingsChoice = "auto",
    ) -> None:
        """Save the map as one interactive page, as :meth:`EmbeddingDisplay.save_html`.

        Parameters
        ----------
        path : str or path-like
            The file.
        hover_text : sequence, default=None
            A further text for each old row and then each new one.
        links : sequence, default=None
            An http or https address for each of those.
        findings : "auto", None or result of :meth:`findings`, default="auto"
            The findings that the page opens with.
        """
        self.map.save_html(path, hover_text=hover_text, links=links, findings=findings)

    def show(
        self,
        *,
        hover_text: ColumnLike | None = None,
        links: ColumnLike | None = None,
        findings: FindingsChoice = "auto",
    ) -> None:
        """Show the page of :meth:`save_html`: inline in a notebook, else in a browser.

        Parameters
        ----------
        hover_text : sequence, default=None
            A further text for each old row and then each new one.
        links : sequence, default=None
            An http or https address for each of those.
        findings : "auto", None or result of :meth:`findings`, default="auto"
            The findings that the page opens with.
        """
        self.map.show(hover_text=hover_text, links=links, findings=findings)
