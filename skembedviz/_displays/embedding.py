"""The Display of one embedding."""

import copy
import os
from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from sklearn.base import BaseEstimator

from .._mpl import (
    Panel,
    check_dimensions,
    check_map_keywords,
    draw_contact_sheet,
    draw_map,
)
from .._neighbors import Metric
from .._reducers import embed
from .._scene import (
    KEEP,
    SCORES,
    Classes,
    Colors,
    Images,
    ImageSource,
    MapOptions,
    Scene,
    as_column,
    as_supervision,
    exact_array,
    read_colors,
    row_scores,
    score_colors,
    score_lines,
    variance_labels,
)
from .._utils import (
    Array,
    ColumnLike,
    MatrixLike,
    Seed,
    check_count,
    format_count,
    n_rows,
)
from .._web import check_page_size, save_page
from ..metrics import QualityReport
from .base import Display
from .coordinates import check_embedding, drawn_points, warn_of_rows_left_out
from .inputs import check_before_fit, check_lengths, index_of
from .scoring import Scored, Scoring, both_neighbors, columns_note


class EmbeddingDisplay(Display):
    """A map of the rows, with thumbnails and its own trust scores.

    Make one with :meth:`from_estimator` or :meth:`from_embedding`. The constructor
    only stores its parameters, as attributes.

    Parameters
    ----------
    embedding : array-like of shape (n_samples, n_components)
        The coordinates. Rows with NaN or infinity are left out, with a warning.
    y : array-like of shape (n_samples,), default=None
        Labels or values to color by, taken by position.
    images : array-like, sequence or callable, default=None
        One image for each row: an array of shape (n, h, w), (n, h, w, 1/3/4),
        (n, 1/3/4, h, w) or (n, h * h); a sequence of arrays, PIL images, paths
        or the bytes of files; or a function from a row position to one of these.
    name : str, default=None
        The title.
    fit_time : float, default=None
        Seconds that the fit took.
    report : QualityReport, default=None
        The scores. Where they may be of other columns than those drawn, ``plot``
        computes them anew from ``X``; without ``X`` the caption says so.
    X : {array-like, sparse matrix}, default=None
        What the map is scored against. Kept uncopied, for :meth:`plot_neighbors`.
    metric : str or callable, default="euclidean"
        The metric of ``X``.
    index : array-like of shape (n_samples,), default=None
        Row labels, for :meth:`to_frame` and hovering.

    Attributes
    ----------
    ax_ : matplotlib Axes
        The axes of the drawing.
    figure_ : matplotlib Figure
        Their figure.
    scatter_ : matplotlib PathCollection or None
        The markers or glyphs, in a shuffled order.
    density_ : matplotlib Artist or None
        The raster; its ``counts`` are the rows per pixel in the last draw.
    thumbnails_ : matplotlib Artist or None
        Its ``indices`` (row positions) and ``bboxes`` (display coordinates)
        describe the last draw. None without images.
    legend_ : matplotlib Artist or None
        The labels on the data or else the side legend; either has ``get_texts()``.
    colorbar_ : matplotlib Colorbar or None
        The key to a continuous color.
    caption_ : matplotlib Text
        The scores under the title.
    tooltip_ : matplotlib Artist or None
        The hover box; its ``index``, ``text`` and ``neighbors`` say what it shows.
    colors_ : dict or None
        The RGBA color of each class, in class order; None without classes.
    estimator_ : estimator
        After :meth:`from_estimator`, the fitted estimator.

    See Also
    --------
    EmbeddingComparisonDisplay : Several maps side by side.

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> from sklearn.decomposition import PCA
    >>> from skembedviz import EmbeddingDisplay
    >>> digits = load_digits()
    >>> display = EmbeddingDisplay.from_estimator(
    ...     PCA(2), digits.data, digits.target, images=digits.images
    ... )
    >>> round(display.report.trustworthiness, 2)
    0.83
    >>> display.plot(color_by="recall").colorbar_.ax.get_ylabel()
    'recall'
    """

    estimator_: BaseEstimator
    _options = MapOptions()
    _source: ImageSource | None = None
    _scoring: Scoring | None = None
    _scored: Scored | None = None
    _variance_ratios: Array | None = None
    _reference_name: str | None = None
    _panel: Panel | None = None  # its role, if it is drawn in a comparison

    def __init__(
        self,
        embedding: MatrixLike,
        *,
        y: ColumnLike = None,
        images: Images = None,
        name: str | None = None,
        fit_time: float | None = None,
        report: QualityReport | None = None,
        X: MatrixLike = None,
        metric: Metric = "euclidean",
        index: ColumnLike = None,
    ) -> None:
        self.embedding = embedding
        self.y = y
        self.images = images
        self.name = name
        self.fit_time = fit_time
        self.report = report
        self.X = X
        self.metric = metric
        self.index = index

    def _summary(self) -> list[str]:
        rows = format_count(n_rows(self.embedding), "row")
        return [rows, *score_lines(self.report, self.fit_time, with_global=False)]

    @classmethod
    def from_estimator(
        cls,
        estimator: BaseEstimator,
        X: MatrixLike,
        y: ColumnLike = None,
        *,
        images: Images = None,
        name: str | None = None,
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
        """Embed ``X`` with an estimator, then score and draw the map.

        Parameters
        ----------
        estimator : estimator or Pipeline
            If unfitted, a clone is fitted and timed. If fitted, it transforms
            ``X``; without ``transform``, its ``embedding_`` is drawn and ``X`` must
            be the rows it was fitted on.
        X : array-like, sparse matrix or sequence
            Whatever the estimator takes.
        y : array-like of shape (n_samples,), default=None
            Labels or values to color by. A step is fitted with them only if it
            cannot do without, so UMAP stays unsupervised.
        images : array-like, sequence or callable, default=None
            One image for each row, in any form that the class takes.
        name : str, default=None
            The title; by default the class name of the reducer.
        n_neighbors : int or None, default=10
            The size of a neighborhood, lowered on few rows. None skips scoring.
        reference : {"auto", "input", "last_step"}, default="auto"
            What the map is scored against: ``X``; what the last step received; or,
            for "auto", what was received by the first step that turns finite
            numbers into fewer columns, a ``ColumnTransformer`` aside.
        metric : str or callable, default="auto"
            The metric of the reference; "auto" is that of the step that received
            it, else Euclidean.
        max_samples : int, "auto" or None, default="auto"
            The rows to score; None is all. "auto" is all up to 10,000, and beyond
            that ``max(10**8 // n_samples, 100)`` random ones, shown with "≈".
        n_jobs : int, default=None
            Number of threads for scoring; -1 is all cores.
        random_state : int, RandomState instance or None, default=0
            Seeds the scoring, not the estimator.
        verbose : bool, default=False
            Whether scoring shows a progress bar.
        ax : matplotlib Axes, default=None
            Where to draw; by default in a new figure.
        **plot_params : dict
            Options of :meth:`plot`. They are checked before the fit.

        Returns
        -------
        EmbeddingDisplay
            The drawn Display.
        """
        options = MapOptions().updated(**plot_params)
        scoring = Scoring(
            n_neighbors, metric, max_samples, n_jobs, random_state, verbose
        )
        check_dimensions(ax, options)
        source = check_before_fit(X, y, images, options, n_neighbors)
        display = cls._computed(
            estimator, X, y, source, name, reference, scoring, options
        )
        return display.plot(ax)

    @classmethod
    def _computed(
        cls,
        estimator: BaseEstimator,
        X: MatrixLike,
        y: ColumnLike,
        source: ImageSource | None,
        name: str | None,
        reference: str,
        scoring: Scoring,
        options: MapOptions,
    ) -> Self:
        """Return the Display of an estimator, not yet drawn."""
        result = embed(
            estimator,
            X,
            None if y is None else as_supervision(y),
            reference=reference,
            metric=scoring.metric,
            min_components=max(options.components) + 1,
        )
        embedding = check_embedding(result.embedding, options.components)[0]
        points = drawn_points(embedding, options.components)
        report = scoring.report(result.reference, points, result.metric, strict=False)
        display = cls(
            embedding,
            y=y,
            images=source and source.given,
            name=result.name if name is None else name,
            fit_time=result.fit_time,
            report=report,
            X=result.reference,
            metric=result.metric,
            index=index_of(X, y),
        )
        if report is not None:
            result.warn_if_other_rows(report.trustworthiness)
            display._reference_name = result.reference_name
        display.estimator_ = result.estimator
        display._variance_ratios = getattr(
            result.last_step, "explained_variance_ratio_", None
        )
        display._options, display._source = options, source
        display._scoring = scoring
        display._scored = Scored(report, frozenset(options.components))
        return display

    @classmethod
    def from_embedding(
        cls,
        embedding: MatrixLike,
        y: ColumnLike = None,
        *,
        X: MatrixLike = None,
        metric: Metric = "euclidean",
        images: Images = None,
        name: str | None = None,
        n_neighbors: int | None = 10,
        max_samples: int | str | None = "auto",
        n_jobs: int | None = None,
        random_state: Seed = 0,
        verbose: bool = False,
        ax: Axes | None = None,
        **plot_params: Any,
    ) -> Self:
        """Draw coordinates that are already computed, scored if ``X`` is given.

        Parameters
        ----------
        embedding : array-like of shape (n_samples, n_components)
            The coordinates.
        y : array-like of shape (n_samples,), default=None
            Labels or values to color by.
        X : {array-like, sparse matrix}, default=None
            The rows that were embedded, or their distances if ``metric`` is
            "precomputed".
        metric : str or callable, default="euclidean"
            The metric of ``X``.
        images : array-like, sequence or callable, default=None
            One image for each row, in any form that the class takes.
        name : str, default=None
            The title.
        n_neighbors : int or None, default=10
            The size of a neighborhood, lowered on few rows. None skips scoring.
        max_samples : int, "auto" or None, default="auto"
            The rows to score, as in :meth:`from_estimator`.
        n_jobs : int, default=None
            Number of threads for scoring; -1 is all cores.
        random_state : int, RandomState instance or None, default=0
            Seeds the scoring.
        verbose : bool, default=False
            Whether scoring shows a progress bar.
        ax : matplotlib Axes, default=None
            Where to draw; by default in a new figure.
        **plot_params : dict
            Options of :meth:`plot`.

        Returns
        -------
        EmbeddingDisplay
            The drawn Display.
        """
        options = MapOptions().updated(**plot_params)
        scoring = Scoring(
            n_neighbors, metric, max_samples, n_jobs, random_state, verbose
        )
        index = index_of(X, embedding, y)
        display = cls(
            embedding, y=y, images=images, name=name, X=X, metric=metric, index=index
        )
        display._options, display._scoring = options, scoring
        if X is not None:
            check_dimensions(ax, options)
            check_lengths(n_rows(embedding), "the embedding", X=X)
            display._source = check_before_fit(X, y, images, options, n_neighbors)
            points = drawn_points(embedding, options.components)
            display.report = scoring.report(X, points, metric, strict=True)
            display._scored = Scored(display.report, frozenset(options.components))
        return display.plot(ax)

    def _image_source(self) -> ImageSource | None:
        """Return ``images``, ready to load; the same source keeps its cache."""
        if self.images is None:
            self._source = None
        elif self._source is None or self._source.given is not self.images:
            self._source = ImageSource(self.images)
        return self._source

    def _report_of(
        self, points: Array, components: Sequence[int]
    ) -> tuple[QualityReport | None, list[str]]:
        """Return the scores of the drawn columns, and what to say if they are not.

        Every score that a Display shows comes from here.
        """
        report, n_columns = self.report, np.shape(self.embedding)[1]
        if report is None:
            return None, []
        if self._scored and self._scored.report is report:
            is_of_these = self._scored.columns == frozenset(components)
        else:
            is_of_these = len(components) == n_columns
        if is_of_these:
            return report, []
        if self.X is None:
            return report, [columns_note(report, n_columns)]
        scoring = self._scoring or Scoring.like(report, self.metric)
        return scoring.report(self.X, points, self.metric, strict=True), []

    def _scene(self, options: MapOptions, is_panel: bool = False) -> Scene:
        """Return what these options would show, or raise if they cannot."""
        points = drawn_points(self.embedding, options.components)
        n, n_left_out = len(points), np.count_nonzero(np.isnan(points[:, 0]))
        images, report = self._image_source(), self.report
        check_lengths(n, "the embedding", self.y, images=self.images, index=self.index)
        if report is not None and report.n_samples not in (n, n - n_left_out):
            raise ValueError(
                f"report is of {report.n_samples:,} rows, but the embedding has {n:,}."
            )
        check_map_keywords(options, n)
        target, target_colors = read_colors(self.y, n, options)
        report, notes = self._report_of(points, options.components)
        colorings = {"y": target_colors}
        if options.color_by != "y":
            colorings[options.color_by] = score_colors(report, n, options)
        caption = score_lines(report, self.fit_time, with_global=is_panel) + notes
        if self._reference_name:
            caption.append(f"scored against {self._reference_name}")
        if n_left_out:
            left_out = format_count(n_left_out, "row")
            caption.append(f"{left_out} without coordinates left out")
        return Scene(
            points=points,
            target=target,
            colorings=colorings,
            color_by=options.color_by,
            images=images,
            report=report,
            index=None if self.index is None else np.asarray(self.index),
            title=None if self.name is None else str(self.name),
            caption=caption,
            axis_labels=variance_labels(self._variance_ratios, options.components),
        )

    def _draw(
        self, scene: Scene, ax: Axes | None, options: MapOptions, panel: Panel | None
    ) -> None:
        """Draw ``scene`` in place of the last drawing, and keep the artists."""
        if self._drawing is None:
            warn_of_rows_left_out(scene.points)
        artists = draw_map(scene, ax, options, replacing=self._drawing, panel=panel)
        self._options, self._panel = options, panel
        if scene.report is not self.report:
            self.report = scene.report
            self._scored = Scored(scene.report, frozenset(options.components))
        self._keep(artists.drawing)
        self.scatter_, self.density_ = artists.scatter, artists.density
        self.legend_, self.colorbar_ = artists.legend, artists.colorbar
        self.thumbnails_, self.tooltip_ = artists.thumbnails, artists.tooltip
        self.caption_, self.colors_ = artists.caption, artists.class_colors

    def _undrawn_copy(self, name: str) -> Self:
        """Return a Display of the same data and options, under another title."""
        other = copy.copy(self)
        other.name, other._drawing = name, None
        return other

    def _panel_options(self, changes: Mapping[str, Any]) -> MapOptions:
        """Return the options of this map as a panel, where "auto" is a side legend."""
        options = self._options.updated(**changes)
        return options.updated(legend="side") if options.legend == "auto" else options

    def plot(
        self,
        ax: Axes | None = None,
        *,
        kind: str = KEEP,
        color_by: str = KEEP,
        y_type: str = KEEP,
        display_labels: Mapping | Sequence | None = KEEP,
        colors: Colors = KEEP,
        legend: str | bool = KEEP,
        components: Sequence[int] = KEEP,
        limits: str = KEEP,
        max_thumbnails: int | str = KEEP,
        thumbnail_size: float | str = KEEP,
        hover: bool = KEEP,
        scatter_kwargs: dict | None = KEEP,
        image_kwargs: dict | None = KEEP,
        text_kwargs: dict | None = KEEP,
    ) -> Self:
        """Draw the map, in place of this Display's last drawing.

        An option that is left out keeps its last value. To reset one, pass the
        default given here.

        Parameters
        ----------
        ax : matplotlib Axes, default=None
            By default the Display's own axes while their figure is open, else a
            new figure. With other axes the old drawing stays. On axes that hold
            another Display's map, the rows are drawn over it, in its colors.
        kind : {"auto", "scatter", "text", "density"}, default="auto"
            Markers; each row as its label; or a raster that is binned at every
            draw. "auto" is "scatter" up to 50,000 rows, then "density".
        color_by : {"y", "trustworthiness", "continuity", "recall"}, default="y"
            The labels, or each row's own score on a fixed scale.
        y_type : {"auto", "categorical", "continuous"}, default="auto"
            "auto" takes as continuous fractions, dates, and over 30 distinct
            integers, unless those count up from -1, 0 or 1 without a gap and have
            five rows each on average.
        display_labels : mapping or sequence, default=None
            Class names: by class, or in class order.
        colors : colormap, list or mapping, default=None
            A mapping is by class, like another Display's ``colors_``.
        legend : {"auto", "on_data", "side", False}, default="auto"
            "auto" puts names on the data where the classes lie apart.
        components : sequence of int, default=(0, 1)
            The columns to draw and to score; three are drawn on 3-D axes.
        limits : {"full", "robust"}, default="full"
            "robust" ignores far outliers, and says how many are out of view.
        max_thumbnails : int or "auto", default="auto"
            At most this many; "auto" stops while most points are still visible.
        thumbnail_size : float or "auto", default="auto"
            Their side, in points.
        hover : bool, default=True
            Whether pointing at a sample shows it, in interactive backends.
        scatter_kwargs : dict, default=None
            Keywords of :meth:`matplotlib.axes.Axes.scatter`. Values given per row
            are in the order of the rows. A density takes "alpha", "zorder" and
            those of the color scale.
        image_kwargs : dict, default=None
            For the thumbnails: "cmap", "norm", "vmin", "vmax", "interpolation",
            "alpha", and the frame's "edgecolor" and "linewidth".
        text_kwargs : dict, default=None
            Properties of :class:`matplotlib.text.Text`, for labels and glyphs.

        Returns
        -------
        self
            The Display, with its artists as attributes.
        """
        changes = {k: v for k, v in locals().items() if k not in ("self", "ax")}
        options = self._options.updated(**changes)
        check_dimensions(ax, options)
        scene = self._scene(options, is_panel=self._panel is not None)
        self._draw(scene, self._own_axes(ax), options, self._panel)
        return self

    def plot_neighbors(self, index: int, *, n_neighbors: int | None = None) -> Figure:
        """Draw one sample beside its nearest rows in the input and on the map.

        Map neighbors that are not input neighbors are marked as false. They are
        found on demand, so the row need not be one that was scored.

        Parameters
        ----------
        index : int
            The position of the row.
        n_neighbors : int, default=None
            How many to show; by default as in the report, else 10.

        Returns
        -------
        matplotlib Figure
            A new figure. The map stays as it is.
        """
        if self.X is None:
            raise ValueError(
                "plot_neighbors needs the input rows: pass X to the Display."
            )
        scene = self._scene(self._options)
        n = len(scene.points)
        check_lengths(n, "the embedding", X=self.X)
        check_count(n_neighbors, "n_neighbors", also=(None,))
        if not (isinstance(index, int | np.integer) and -n <= index < n):
            raise IndexError(
                f"index must be a row position below {n:,}; got {index!r}."
            )
        row = int(index) % n
        k = n_neighbors or (self.report.n_neighbors if self.report else 10)
        seed = self._scoring.random_state if self._scoring else 0
        found = both_neighbors(self.X, scene.points, self.metric, row, k, seed)
        return draw_contact_sheet(scene, self._options, row, *found)

    def to_frame(self) -> Any:
        """Return the coordinates, labels and scores of each row. It needs pandas.

        Returns
        -------
        pandas DataFrame
            With the input's index, and the columns "component_0" and onward; "y";
            "label" if ``display_labels`` is set; and "trustworthiness",
            "continuity" and "recall", NaN for rows that were not scored.
        """
        import pandas as pd

        scene = self._scene(self._options)
        target = scene.target
        embedding = check_embedding(self.embedding)[0]
        frame = pd.DataFrame(embedding, copy=True).add_prefix("component_")
        if target is not None:
            y = as_column(self.y)
            by_position = exact_array(y) if index_of(y) is None else y.array
            frame["y"] = pd.Series(by_position).infer_objects()
        if isinstance(target, Classes) and self._options.display_labels is not None:
            frame["label"] = np.array([*target.names, None])[target.codes]
        if scene.report is not None:
            for name in SCORES:
                frame[name] = row_scores(scene.report, name, len(frame))
        return frame if self.index is None else frame.set_axis(self.index)

    def save_html(
        self, path: str | os.PathLike, *, hover_text: ColumnLike = None
    ) -> None:
        """Save the map as one interactive page that works offline.

        The page has pan and zoom, a legend that hides classes, a switch between
        class and score colors, and each row's image and text on hover. It needs
        the extra ``html``, shows two components, and takes at most 100,000 rows.

        Parameters
        ----------
        path : str or path-like
            The file. If saving fails, one that is already there stays intact.
        hover_text : sequence of shape (n_samples,), default=None
            A text for each row, shown as typed.
        """
        check_page_size(n_rows(self.embedding))
        if len(self._options.components) == 3:
            raise ValueError(
                "save_html shows two components: call plot(components=(0, 1)) first."
            )
        scene = self._scene(self._options, is_panel=self._panel is not None)
        save_page(scene, self._options, path, hover_text)
