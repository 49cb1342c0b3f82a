"""The Display of one embedding."""

import copy
import dataclasses
import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Self, cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from sklearn.base import BaseEstimator

from .._mpl import (
    Panel,
    check_dimensions,
    check_map_keywords,
    draw_facets,
    draw_map,
    draw_neighbors,
    draw_samples,
)
from .._neighbors import Metric
from .._reducers import embed
from .._scene import (
    KEEP,
    MAX_DETAILED_ROWS,
    Colors,
    Images,
    ImageSource,
    MapOptions,
    PageScene,
    Scene,
    check_data,
    is_name,
    score_lines,
)
from .._utils import (
    ColumnLike,
    MatrixLike,
    Seed,
    as_supervision,
    check_count,
    format_count,
    n_rows,
)
from .._web import save_page, show_page
from ..metrics import QualityReport, RegionReport
from .base import Display
from .cards import check_positions, neighbor_cards, sample_cards
from .coordinates import check_embedding, drawn_points, warn_of_rows_left_out
from .frames import group_frame, row_frame
from .inputs import check_before_fit, check_lengths, index_of, options_for_added
from .pages import check_page_size, read_links, read_strings, row_set
from .rows import Origin
from .scoring import Scored, Scoring, both_neighbors, columns_note, neighbors_of_added
from .staging import facet_scene, make_scene
from .study import Study, View

MAX_FACETS = 60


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
    texts : sequence of str, default=None
        One text for each row, to name regions by and to show on hover.
    data : frame or dict of columns, default=None
        More facts about the rows, taken by position, to color or describe by.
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
        The markers or glyphs, in the order that they are drawn in.
    density_ : matplotlib Artist or None
        The raster; its ``counts`` are the rows per pixel in the last draw.
    thumbnails_ : matplotlib Artist or None
        Its ``indices`` (row positions) and ``bboxes`` (display coordinates)
        describe the last draw. None without images.
    legend_ : matplotlib Artist or None
        The labels on the data or else the side legend; either has ``get_texts()``.
    colorbar_ : matplotlib Colorbar or None
        The key to a continuous color.
    loadings_ : matplotlib Artist or None
        The arrows; ``get_texts()`` names their features, and ``vectors`` holds them.
    novel_ : matplotlib Artist or None
        After :meth:`add`, the marks on the rows ``indices``, which are unlike any
        fitted row; ``get_texts()`` has the counts of those that share a spot.
    caption_ : matplotlib Text
        The scores under the title.
    tooltip_ : matplotlib Artist or None
        The hover box; its ``index``, ``text`` and ``neighbors`` say what it shows.
    colors_ : dict or None
        The RGBA color of each class, in class order; None without classes.
    region_report_ : RegionReport or None
        The regions and clusters, once the Display has needed them and if it has ``X``.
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
    _origin: Origin | None = None
    _known: Study | None = None
    _base: View | None = None  # of the map that these rows were added to
    _added: tuple["EmbeddingDisplay", ...] = ()
    _panel: Panel | None = None  # its role, if it is drawn in a comparison

    def __init__(
        self,
        embedding: MatrixLike,
        *,
        y: ColumnLike = None,
        images: Images = None,
        texts: ColumnLike = None,
        data: Any = None,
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
        self.texts = texts
        self.data = data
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
        texts: ColumnLike = None,
        data: Any = None,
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
        texts : sequence of str, default=None
            One text for each row, to name regions by and to show on hover.
        data : frame or dict of columns, default=None
            More facts about the rows, taken by position, to color or describe by.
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
        source = check_before_fit(
            X, y, options, n_neighbors, images=images, texts=texts, data=data
        )
        display = cls._computed(
            estimator, X, y, source, name, reference, scoring, options
        )
        display.texts, display.data = texts, data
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
        display.estimator_ = result.estimator
        display._origin = Origin(result.chain, X, result.reference_name)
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
        texts: ColumnLike = None,
        data: Any = None,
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
        texts : sequence of str, default=None
            One text for each row, to name regions by and to show on hover.
        data : frame or dict of columns, default=None
            More facts about the rows, taken by position, to color or describe by.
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
            embedding,
            y=y,
            images=images,
            texts=texts,
            data=data,
            name=name,
            X=X,
            metric=metric,
            index=index,
        )
        display._options, display._scoring = options, scoring
        if X is not None:
            check_dimensions(ax, options)
            check_lengths(n_rows(embedding), "the embedding", X=X)
            display._source = check_before_fit(
                X, y, options, n_neighbors, images=images, texts=texts, data=data
            )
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

    def _study(self) -> Study:
        """Return what is known of the rows; a changed attribute resets it."""
        inputs = (
            *(self.embedding, self.y, self.X, self.metric, self.texts, self.data),
            *(self._origin, self._scoring, self._base.study if self._base else None),
        )
        if self._known is None or not self._known.is_of(*inputs):
            self._known = Study(*inputs)
        return self._known

    def _report_of(self, options: MapOptions) -> tuple[QualityReport | None, list[str]]:
        """Return the scores of the drawn columns, and what to say if they are not.

        Every score that a Display shows comes from here.
        """
        report, n_columns = self.report, np.shape(self.embedding)[1]
        components = options.components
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
        return self._study().report(scoring, options), []

    def _scene(self, options: MapOptions, is_panel: bool = False) -> Scene:
        """Return what these options would show, or raise if they cannot."""
        study, images, report = self._study(), self._image_source(), self.report
        points = study.points(options)
        n, n_left_out = len(points), np.count_nonzero(np.isnan(points[:, 0]))
        others = {"images": self.images, "texts": study.texts, "index": self.index}
        check_lengths(n, "the embedding", self.y, **others)
        check_data(self.data, n, "the embedding")
        if report is not None and report.n_samples not in (n, n - n_left_out):
            raise ValueError(
                f"report is of {report.n_samples:,} rows, but the embedding has {n:,}."
            )
        check_map_keywords(options, n)
        report, notes = self._report_of(options)
        return make_scene(
            study,
            options,
            report=report,
            scores=score_lines(report, self.fit_time, with_global=is_panel) + notes,
            images=images,
            index=self.index,
            title=self.name,
            base=self._base_scene(options),
        )

    def _view(self, options: MapOptions) -> View:
        scene = self._scene(options, is_panel=self._panel is not None)
        return View(self._study(), scene, options)

    def _base_scene(self, options: MapOptions) -> Scene | None:
        """Return the map that these rows were added to, in the same columns."""
        if self._base is None:
            return None
        study, scene, _ = self._base
        return dataclasses.replace(scene, points=study.points(options))

    @property
    def region_report_(self) -> RegionReport | None:
        """The regions and clusters of this view, if they have been needed."""
        study, options = self._known, self._options
        is_known = study is not None and study.has_regions(options)
        return study.regions(options).report if study and is_known else None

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
        self.loadings_, self.novel_ = artists.loadings, artists.novel
        self.caption_, self.colors_ = artists.caption, artists.class_colors

    def _undrawn_copy(self, name: str) -> Self:
        """Return a Display of the same data and options, under another title."""
        other = copy.copy(self)
        other.name, other._drawing = name, None
        return other

    def plot(
        self,
        ax: Axes | None = None,
        *,
        kind: str = KEEP,
        color_by: str | int | ColumnLike = KEEP,
        order: str = KEEP,
        n_regions: int | str = KEEP,
        loadings: int = KEEP,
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
        color_by : str, int or array-like, default="auto"
            What the colors show. These names win over those of columns:

            - "y": the labels.
            - "region", "cluster": the patches of the map, or the sets of them that
              lie apart in the input too, each under its name.
            - "trustworthiness", "continuity", "recall", "novelty" or
              "label_agreement": each row's own score, on a fixed scale.
            - "auto": "region" with ``texts`` and no ``y``, else "y".

            Anything else is a column of ``data`` or ``X`` (of an array, its
            position), or one value for each row.
        order : {"auto", "random", "high", "low"}, default="auto"
            Which values are drawn on top. "auto" is the worst of a score, the
            highest of a column that is mostly zero, and otherwise "random".
        n_regions : int or "auto", default="auto"
            About how many regions to find. With texts "auto" is 30, or one for each
            25 rows if that is fewer; otherwise it follows the map's density.
        loadings : int, default=0
            How many features get an arrow, those that move a row most. The reducer
            must be linear.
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
        study = self._study()
        X, scene = study.matrix_for("plot_neighbors"), self._scene(self._options)
        n = len(scene.points)
        check_count(n_neighbors, "n_neighbors", also=(None,))
        if not (isinstance(index, int | np.integer) and -n <= index < n):
            raise IndexError(
                f"index must be a row position below {n:,}; got {index!r}."
            )
        row, seed = int(index) % n, study.search.seed
        k = n_neighbors or (self.report.n_neighbors if self.report else 10)
        known, known_scene = study.base or study, scene.base or scene
        if study.base is None:
            found = both_neighbors(self.X, scene.points, self.metric, row, k, seed)
        else:
            fitted, new = (
                (known.matrix, known_scene.points),
                (X[[row]], scene.points[[row]]),
            )
            found = neighbors_of_added(*fitted, *new, self.metric, k, seed)
        in_input, on_map = (neighbor_cards(known, known_scene, rows) for rows in found)
        (sample,) = neighbor_cards(study, scene, np.array([row]))
        return draw_neighbors(sample, in_input, on_map, self._options)

    def plot_samples(self, rows: ColumnLike) -> Figure:
        """Draw some rows: their images, else their texts, else their oddest features.

        Each has its label and its score under it. Above it stands the label that its
        input neighbors suggest, where that is another.

        Parameters
        ----------
        rows : array-like of int or bool
            The positions of at most 200 rows, or a mask.

        Returns
        -------
        matplotlib Figure
            A new figure. The map stays as it is.
        """
        positions = check_positions(rows, n_rows(self.embedding))
        cards = sample_cards(self._study(), self._scene(self._options), positions)
        return draw_samples(cards, self._options)

    def plot_facets(self, columns: Sequence[str | int], **plot_params: Any) -> Figure:
        """Draw the map once for each of some columns, each with its own scale.

        Parameters
        ----------
        columns : sequence of str or int
            At most 60 names, as ``color_by`` takes them. Whole numbers count as
            quantities here, unless their dtype is categorical.
        **plot_params : dict
            Options of :meth:`plot`, such as ``order="high"``, for this figure only.

        Returns
        -------
        matplotlib Figure
            A new figure. The map stays as it is.
        """
        names = [columns] if is_name(columns) else list(columns)
        if not 0 < len(names) <= MAX_FACETS:
            raise ValueError(
                f"columns must name 1 to {MAX_FACETS} columns; got {len(names):,}."
            )
        own = self._options
        options = own.updated(
            kind="auto" if own.kind == "text" else own.kind, legend="auto", colors=None
        ).updated(**plot_params)
        study = self._study()
        check_data(self.data, study.n_samples, "the embedding")
        check_map_keywords(options, study.n_samples)
        report = self._report_of(options)[0]
        scenes = [
            facet_scene(study, report, options.updated(color_by=n)) for n in names
        ]
        return draw_facets(scenes, options)

    def add(
        self,
        X_new: MatrixLike,
        y: ColumnLike = None,
        *,
        images: Images = None,
        texts: ColumnLike = None,
        data: Any = None,
        name: str | None = "added",
    ) -> Self:
        """Place new rows with ``estimator_``, and draw them over this map.

        They are scored by their neighbors among the fitted rows. Those that are unlike
        any fitted row (see :func:`~skembedviz.metrics.novelty_scores`) get a ring and
        are counted in the caption, for a reducer places them among the others.

        Parameters
        ----------
        X_new : array-like, sparse matrix or sequence
            Whatever the estimator takes.
        y : array-like of shape (n_new,), default=None
            Their labels or values, drawn in the colors of this map.
        images : array-like, sequence or callable, default=None
            One image for each new row.
        texts : sequence of str, default=None
            One text for each new row.
        data : frame or dict of columns, default=None
            More facts about the new rows.
        name : str, default="added"
            What their caption starts with.

        Returns
        -------
        EmbeddingDisplay
            The Display of the new rows.
        """
        if self._origin is None:
            raise ValueError(
                "add needs the fitted reducer. Make the map with from_estimator, and a "
                "reducer that has transform, such as FastTSNE."
            )
        if self._panel is not None and self._panel.turn is not None:
            raise ValueError(
                "add cannot draw on a turned panel: plot with align=False."
            )
        base = self._base or self._view(self._options)
        options = options_for_added(self._options, base.scene.target, y)
        scoring = cast(Scoring, self._scoring)
        extras = {"images": images, "texts": texts, "data": data}
        source = check_before_fit(X_new, y, options, 1, of="X_new", **extras)
        reference, placed = self._origin.chain.place(X_new)
        added = type(self)(
            check_embedding(placed, options.components)[0],
            y=y,
            name=name,
            X=reference,
            metric=self.metric,
            index=index_of(X_new, y),
            **extras,
        )
        added.estimator_, added._origin = (
            self.estimator_,
            self._origin._replace(given=X_new),
        )
        added._options, added._source = options, source
        added._scoring, added._base = scoring, base
        if base.scene.report is not None:
            added.report = added._study().report(scoring, options)
            added._scored = Scored(added.report, frozenset(options.components))
        scene = added._scene(options)
        added._draw(scene, self._own_axes(None) or self.plot().ax_, options, None)
        self._added += (added,)
        return added

    def describe(self, by: str = "auto") -> Any:
        """Tell what sets each class, region or cluster apart. It needs pandas.

        Parameters
        ----------
        by : {"auto", "y", "region", "cluster"}, default="auto"
            The groups. "auto" takes those that are named on the map, else regions.

        Returns
        -------
        pandas DataFrame
            A line for each group, with its "name" and "size"; "sets_apart", its three
            most telling words or else features; "effect_sizes", a dict of five; and
            "typical_row", the position of the row nearest to the group's others
            (among 300 of a larger group). An effect size is Cohen's d against all
            other rows; for a word, that of having it. Texts add "typical_text", and
            regions their "cohesion" and "cluster".
        """
        return group_frame(self._study(), self._scene(self._options), by, self._options)

    def to_frame(self) -> Any:
        """Return the coordinates, labels and scores of each row. It needs pandas.

        Returns
        -------
        pandas DataFrame
            With the input's index, and the columns "component_0" and onward; "y";
            "label" if ``display_labels`` is set; "text"; "trustworthiness",
            "continuity" and "recall", NaN for rows that were not scored; whichever
            of "region", "region_name", "cluster", "novelty", "label_agreement" and
            "suggested_y" have been computed; and the columns of ``data``, with
            "_data" after a name that is taken.
        """
        frame = row_frame(self._study(), self._scene(self._options), self._options)
        return frame if self.index is None else frame.set_axis(self.index)

    def _page(
        self, hover_text: ColumnLike, links: ColumnLike
    ) -> Callable[[], PageScene]:
        """Check what a page would hold, and return the function that makes it."""
        components, displays = self._options.components, [self, *self._added]
        if len(components) == 3:
            raise ValueError(
                "A page shows two components: call plot(components=(0, 1)) first."
            )
        base = [] if self._base is None else [self._base]
        studies = [*(view.study for view in base), *(d._study() for d in displays)]
        images = [*(view.scene.images for view in base), *(d.images for d in displays)]
        check_page_size(studies, any(each is not None for each in images))
        n = n_rows(self.embedding)
        strings = read_strings(hover_text, "hover_text", n), read_links(links, n)

        def make() -> PageScene:
            views = [
                d._view(d._options.updated(components=components)) for d in displays
            ]
            if below := views[0].scene.base:
                views.insert(0, base[0]._replace(scene=below))
            is_small = sum(study.n_samples for study in studies) <= MAX_DETAILED_ROWS
            sets = [row_set(*view, is_small) for view in views]
            return PageScene(
                sets, self._options.limits == "robust", *strings, len(base)
            )

        return make

    def save_html(
        self,
        path: str | os.PathLike,
        *,
        hover_text: ColumnLike = None,
        links: ColumnLike = None,
    ) -> None:
        """Save the map as one interactive page that works offline.

        The page has names and thumbnails, search, a lasso, a card for each row with its
        true neighbors, a choice of colors, and any rows from :meth:`add`. It needs the
        extra ``html``, and shows two components. It takes 2,000,000 rows, or 100,000
        with images, and stores neighbors for up to 100,000.

        Parameters
        ----------
        path : str or path-like
            The file. One that is already there keeps its permissions, and stays intact
            if saving fails.
        hover_text : sequence of shape (n_samples,), default=None
            A further text for each row, shown as typed.
        links : sequence of shape (n_samples,), default=None
            An http or https address for each row's card; None for a row without.
        """
        save_page(self._page(hover_text, links), path)

    def show(self, *, hover_text: ColumnLike = None, links: ColumnLike = None) -> None:
        """Show the page of :meth:`save_html`: inline in a notebook, else in a browser.

        Parameters
        ----------
        hover_text : sequence of shape (n_samples,), default=None
            A further text for each row, shown as typed.
        links : sequence of shape (n_samples,), default=None
            An http or https address for each row's card.
        """
        show_page(self._page(hover_text, links))
