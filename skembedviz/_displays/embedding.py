"""The Display of one embedding."""

import dataclasses
import os
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import partial
from typing import Any, Self, cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from sklearn.base import BaseEstimator

from .._analysis import (
    Annotations,
    CellAnnotations,
    Findings,
    Scoring,
    Statement,
    StopWords,
    Study,
    added_study,
    as_names,
    check_lengths,
    embedding_study,
    estimator_study,
    findings_of,
    group_frame,
    index_of,
    methods_statements,
    row_frame,
    score_statements,
)
from .._mpl import (
    check_dimensions,
    check_map_keywords,
    draw_facets,
    draw_pairs,
    draw_samples,
    draw_strips,
)
from .._neighbors import Metric
from .._scene import (
    KEEP,
    Colors,
    FindingsChoice,
    Images,
    ImageSource,
    MapOptions,
    PageScene,
    caption_lines,
    check_findings,
    check_page,
    column_facets,
    options_over,
    page_scene,
    read_links,
    read_strings,
    split_facets,
)
from .._tsne import FastTSNE
from .._utils import (
    ColumnLike,
    MatrixLike,
    Seed,
    Table,
    as_vectors,
    check_count,
    format_count,
    n_rows,
)
from .._web import make_widget, save_page, show_page
from ..metrics import QualityReport, RegionReport
from .anndata import check_anndata, genes_of, input_rows, representation
from .base import summary
from .cards import (
    check_card_rows,
    check_row,
    flagged,
    neighbor_cards,
    pair_cards,
    pair_positions,
    sample_cards,
)
from .inputs import Inputs, check_before_fit, look_up
from .map_display import AddedRows, MapDisplay


class EmbeddingDisplay(MapDisplay):
    """A map of the rows, with thumbnails and its own trust scores.

    Make one with :meth:`from_estimator` or :meth:`from_embedding`. The constructor
    only stores its parameters, as attributes. Set one, and whatever rested on its old
    value is computed anew.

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
    edges_ : matplotlib LineCollection or None
        With ``edges=True``, the lines, the strongest last.
    gap_report_ : GapReport or None
        With ``edges=True``, the verdicts on the groups that they join.
    novel_ : matplotlib Artist or None
        After :meth:`add`, the marks on the rows ``indices``, which are unlike any
        fitted row; ``get_texts()`` has the counts of those that share a spot.
    caption_ : matplotlib Text
        The scores under the title.
    statements_ : list
        What the caption says, and the details that it leaves out, as records. Each has
        a ``kind``, its ``text``, an ``explanation``, its figures as ``values``, the
        ``rows`` that it is about (None for all), and ``to_dict()``.
    tooltip_ : matplotlib Artist or None
        The hover box; its ``index``, ``text`` and ``neighbors`` say what it shows.
    colors_ : dict or None
        The RGBA color of each class, in class order: those of ``y``, or else those of
        the column on show. None without classes.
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

    def __init__(
        self,
        embedding: MatrixLike,
        *,
        y: ColumnLike | None = None,
        images: Images = None,
        texts: ColumnLike | None = None,
        data: Table | None = None,
        name: str | None = None,
        fit_time: float | None = None,
        report: QualityReport | None = None,
        X: MatrixLike | None = None,
        metric: Metric = "euclidean",
        index: ColumnLike | None = None,
    ) -> None:
        annotations = Annotations(y, texts, data, index)
        study = embedding_study(embedding, X, metric, annotations, Scoring())
        study = study.with_map(study.map.with_report(report))
        super().__init__(study, images, name, fit_time)

    @classmethod
    def _of(
        cls,
        study: Study,
        options: MapOptions,
        images: Images | ImageSource,
        name: str | None,
    ) -> Self:
        """Return the undrawn Display of a study."""
        display = cls(study.map.embedding, name=name)
        display._stored_study, display._stored_options = study, options
        display._images = images
        return display

    @classmethod
    def _fitted(
        cls,
        estimator: BaseEstimator,
        inputs: Inputs,
        options: MapOptions,
        scoring: Scoring,
        reference: str,
        name: str | None,
    ) -> Self:
        """Embed and score inputs that have been checked, and return them undrawn."""
        study, result = estimator_study(
            estimator,
            inputs.X,
            inputs.annotations,
            reference=reference,
            components=options.components,
            scoring=scoring,
        )
        name = result.name if name is None else name
        display = cls._of(study, options, inputs.images, name)
        display.fit_time, display.estimator_ = result.fit_time, result.estimator
        return display

    def __repr__(self) -> str:
        rows = format_count(n_rows(self.embedding), "row")
        study = self._study
        scores = caption_lines(
            score_statements(self.report, study.chance_recall, self.fit_time)
        )
        return summary("EmbeddingDisplay", self.name, [rows, *scores])

    @classmethod
    def from_estimator(
        cls,
        estimator: BaseEstimator,
        X: MatrixLike,
        y: ColumnLike | None = None,
        *,
        images: Images = None,
        texts: ColumnLike | None = None,
        data: Table | None = None,
        index: ColumnLike | None = None,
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

        ``y``, ``images``, ``texts`` and ``index`` may each be the name of a column of
        ``data`` or of a frame ``X``. The estimator does not get such a column, unless
        it asks for it by name.

        Parameters
        ----------
        estimator : estimator or Pipeline
            If unfitted, a clone is fitted and timed. If fitted, it transforms
            ``X``; without ``transform``, its ``embedding_`` is drawn and ``X`` must
            be the rows it was fitted on.
        X : array-like, sparse matrix or sequence
            Whatever the estimator takes, or a column of vectors.
        y : array-like of shape (n_samples,), default=None
            Labels or values to color by. A step is fitted with them only if it
            cannot do without, so UMAP stays unsupervised.
        images : array-like, sequence or callable, default=None
            One image for each row, in any form that the class takes.
        texts : sequence of str, default=None
            One text for each row, to name regions by and to show on hover.
        data : frame or dict of columns, default=None
            More facts about the rows, taken by position, to color or describe by.
        index : array-like or str, default=None
            Row labels; by default the index of ``X``, or else of ``data``.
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
            it. In place of a Euclidean one it is the cosine, if a later step measures
            by that, or if all rows but empty ones have length one.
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
        inputs = look_up(X, y, images, texts, data, index, estimators=[estimator])
        inputs = check_before_fit(inputs, options, n_neighbors)
        return cls._fitted(estimator, inputs, options, scoring, reference, name).plot(
            ax
        )

    @classmethod
    def from_embedding(
        cls,
        embedding: MatrixLike,
        y: ColumnLike | None = None,
        *,
        X: MatrixLike | None = None,
        metric: Metric = "euclidean",
        images: Images = None,
        texts: ColumnLike | None = None,
        data: Table | None = None,
        index: ColumnLike | None = None,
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
        index : array-like or str, default=None
            Row labels; by default the index of ``X``, or else of ``data``.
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
        index = index_of(X, embedding) if index is None else index
        inputs = look_up(X, y, images, texts, data, index)
        embedding = as_vectors(embedding)
        if X is not None:
            check_dimensions(ax, options)
            check_lengths(n_rows(embedding), "the embedding", X=X)
            inputs = check_before_fit(inputs, options, n_neighbors)
        study = embedding_study(
            embedding, inputs.X, metric, inputs.annotations, scoring
        )
        return cls._of(study, options, inputs.images, name).plot(ax)

    @classmethod
    def from_anndata(
        cls,
        adata: Any,
        *,
        basis: str | None = None,
        use_rep: str | None = None,
        y: str | ColumnLike | None = None,
        layer: str | None = None,
        use_raw: bool | None = None,
        metric: Metric = "auto",
        index: ColumnLike | None = None,
        name: str | None = None,
        n_neighbors: int | None = 10,
        max_samples: int | str | None = "auto",
        n_jobs: int | None = None,
        random_state: Seed = 0,
        verbose: bool = False,
        ax: Axes | None = None,
        **plot_params: Any,
    ) -> Self:
        """Score and draw a map of the cells of an AnnData, which is left as it is.

        ``obs`` is the ``data``. A gene's name serves as that of a column, and
        regions are named and described by their marker genes.

        Parameters
        ----------
        adata : AnnData
            The cells.
        basis : str, default=None
            The map in ``obsm``, such as "X_umap" or "umap". By default
            :class:`FastTSNE` makes one.
        use_rep : str, default=None
            What the map is of, and is scored against: a key of ``obsm``, or "X". By
            default, for a ``basis``, the entry and the ``n_pcs`` that scanpy recorded
            in ``uns``; else "X_pca" if there is one, else "X". The caption names it.
        y : str or array-like, default=None
            A column of ``obs``, or labels or values to color by.
        layer : str, default=None
            The layer that holds the expression of the genes.
        use_raw : bool, default=None
            Whether ``adata.raw`` holds it; by default if there is one and no layer.
        metric : str or callable, default="auto"
            The metric of ``use_rep``: the one that scanpy recorded, else Euclidean.
        index : array-like or str, default=None
            Row labels, or a column of ``obs``; by default ``obs_names``.
        name : str, default=None
            The title; by default ``basis``.
        n_neighbors : int or None, default=10
            The size of a neighborhood. None skips scoring.
        max_samples : int, "auto" or None, default="auto"
            The rows to score, as in :meth:`from_estimator`.
        n_jobs : int, default=None
            Number of threads; -1 is all cores.
        random_state : int, RandomState instance or None, default=0
            Seeds the scoring, and the map if one is made.
        verbose : bool, default=False
            Whether to show progress bars.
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
        check_dimensions(ax, options)
        check_anndata(adata)
        genes = genes_of(adata, layer, use_raw)
        index = adata.obs.index if index is None else index
        rows, rows_name, recorded_metric = input_rows(adata, use_rep, basis)
        metric = recorded_metric if metric == "auto" else metric
        scoring = dataclasses.replace(scoring, metric=metric)
        inputs = look_up(rows, y, None, None, adata.obs, index)
        if genes is not None:
            of_cells = CellAnnotations(**vars(inputs.annotations), genes=genes)
            inputs = inputs._replace(annotations=of_cells)
        check_before_fit(inputs, options, n_neighbors)
        if basis is None:
            tsne = FastTSNE(
                max(*options.components, 1) + 1,
                metric=cast(str, metric),
                n_jobs=n_jobs,
                random_state=scoring.random_state,
                verbose=verbose,
            )
            display = cls._fitted(tsne, inputs, options, scoring, "auto", name)
        else:
            embedding = representation(adata, basis, "basis")
            study = embedding_study(
                embedding, inputs.X, metric, inputs.annotations, scoring
            )
            display = cls._of(study, options, None, name or basis)
        study = display._study
        display._stored_study = study.with_map(study.map.with_reference_name(rows_name))
        return display.plot(ax)

    @property
    def region_report_(self) -> RegionReport | None:
        """The regions and clusters of this view, if they have been needed."""
        study = self._study
        return study.regions().report if study.has_regions() else None

    def plot(
        self,
        ax: Axes | None = None,
        *,
        kind: str = KEEP,
        color_by: str | int | ColumnLike | None = KEEP,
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
        edges: bool = KEEP,
        highlight: Any = KEEP,
        caption: bool = KEEP,
        region_names: Mapping | Callable | None = KEEP,
        stop_words: StopWords = KEEP,
        scatter_kwargs: dict | None = KEEP,
        image_kwargs: dict | None = KEEP,
        text_kwargs: dict | None = KEEP,
    ) -> Self:
        """Draw the map, in place of this Display's last drawing.

        An option that is left out keeps its last value. To reset one, pass the
        default given here. Rows from :meth:`add` are redrawn with their map.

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
            What the colors show: a column of ``data`` or ``X`` (of an array, its
            position), one value for each row, or one of our columns. Where a column of
            yours has one of these names, ours is "map_<name>".

            - "y": the labels.
            - "region", "cluster": the patches of the map, or the parts of it that lie
              apart in the input too, each under its name. The undecided parts of a
              cluster are shades of its color.
            - "parent_region": a coarser cut, in which the regions lie.
            - "trustworthiness", "continuity", "recall", "novelty", "label_agreement"
              or "label_quality": each row's own score, on a fixed scale.
            - "suggested_y": the likeliest label, by the model behind "label_quality".
            - "input_density": how many times nearer a row's 10 input neighbors are
              than is usual. t-SNE draws tight and loose groups alike.
            - "auto" or None: "region" with ``texts`` and no ``y``, else "y".
        order : {"auto", "random", "high", "low"}, default="auto"
            Which values are drawn on top. "auto" is the worst of a score, the
            highest of a column that is mostly zero, and otherwise "random".
        n_regions : int or "auto", default="auto"
            How many regions to find; "auto" lets the data choose. Of over 40 topics
            that it chose, the figure names the parents, and the regions on a zoom. The
            clusters do not depend on it.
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
            A mapping is by class, like another Display's ``colors_``. It may hold only
            some, as ``{-1: "lightgray"}`` does.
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
        edges : bool, default=False
            Whether to draw a line between each two classes, regions or clusters that
            input neighbors link, unless they are apart. Its width shows their "links",
            and it is dashed if undecided: see :func:`~skembedviz.metrics.gap_report`.
        highlight : class, list of classes, mask or finding, default=None
            The rows to draw in color, over the rest in gray: those of some classes or
            regions, by value or by name, or those of a mask. A page ignores it.
        caption : bool, default=True
            False leaves out the lines under the title, and their room.
        region_names : dict or callable, default=None
            Your own names for regions: a dict by a region's number or by our name for
            it, or a function that is given each region's line of :meth:`describe`
            once. None keeps our name. Regions of one name become one, under the lowest
            of their numbers; ``region_report_`` keeps them as they were found. A dict
            is dropped, with a warning, when the regions change.
        stop_words : list of str or callable, default=None
            Words to keep out of names, beside the English ones that always are. Or a
            function from a text to its words, which are then taken as they come.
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
        self._plot(ax, changes)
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
        study = self._study
        study.map.matrix_for("plot_neighbors")
        check_count(n_neighbors, "n_neighbors", also=(None,))
        row = check_row(index, study.n_samples, "index")
        scene = self._scene()
        k = n_neighbors or (scene.report.n_neighbors if scene.report else 10)
        true, shown = study.map.both_neighbors(row, k, scene.options.components)
        cards = partial(neighbor_cards, study.fitted, scene.base or scene)
        on_map = flagged(cards(shown), true, "false")
        n_false = sum(bool(card.flag) for card in on_map)
        strips = {
            "Nearest in the input": cards(true),
            f"Nearest on the map: {n_false} of {len(on_map)} are false": on_map,
        }
        (sample,) = neighbor_cards(study, scene, np.array([row]))
        return draw_strips(sample, strips, scene.options)

    def plot_samples(self, rows: ColumnLike | Statement) -> Figure:
        """Draw some rows: their images, else their texts, else their oddest features.

        Each has its label and its score under it. Above it stands the label that its
        input neighbors suggest, where that is another; or, for a finding or under the
        colors of "label_quality", the likeliest label.

        Parameters
        ----------
        rows : array-like of int or bool, or a finding
            The positions of at most 200 rows, or a mask. Of one of :meth:`findings`,
            the 24 clearest are drawn. Pairs are drawn side by side:
            an array of shape (n_pairs, 2), or what
            :func:`~skembedviz.metrics.duplicate_pairs` returns. For rows from
            :meth:`add`, the first of each pair is a row of their map.

        Returns
        -------
        matplotlib Figure
            A new figure. The map stays as it is.
        """
        study = self._study
        if pairs := pair_positions(rows):
            return draw_pairs(pair_cards(study, self._scene(), *pairs), self._options)
        positions = check_card_rows(rows, study.n_samples)
        return draw_samples(
            sample_cards(study, self._scene(), positions, isinstance(rows, Statement)),
            self._options,
        )

    def plot_facets(
        self,
        columns: Sequence[str | int] | None = None,
        *,
        split: Any = None,
        ncols: int | None = None,
        figsize: tuple[float, float] | None = None,
        **plot_params: Any,
    ) -> Figure:
        """Draw the map once for each of some columns, or for each value of one.

        Parameters
        ----------
        columns : sequence of str or int, default=None
            Names, as ``color_by`` takes them; each has its own scale. Whole numbers
            count as quantities here, unless their dtype is categorical. With ``split``,
            None keeps the colors of the map.
        split : str or array-like, default=None
            A column of classes, or "y", "region" or "cluster". Each value gets a panel,
            with the other rows in gray. There may be 60 panels in all.
        ncols : int, default=None
            Panels in a line; by default up to 4, or 6 if there are over 16.
        figsize : tuple of float, default=None
            Width and height in inches. By default 3.2 a panel, or as wide as
            ``figure.figsize`` if you have set that.
        **plot_params : dict
            Options of :meth:`plot`, such as ``order="high"``, for this figure only.

        Returns
        -------
        matplotlib Figure
            A new figure. The map stays as it is.
        """
        if columns is None and split is None:
            raise ValueError("plot_facets needs columns, split, or both.")
        check_count(ncols, "ncols", also=(None,))
        own = self._options
        options = own.updated(
            kind="auto" if own.kind == "text" else own.kind,
            legend="auto",
            colors=own.colors if columns is None else None,
            edges=False,
        ).updated(**plot_params)
        study = self._view(options).study
        study.check()
        check_map_keywords(options, study.n_samples)
        names = [options.color_by] if columns is None else as_names(columns)
        if split is None:
            facets = column_facets(study, options, names)
        else:
            facets = split_facets(study, options, names, split, columns is not None)
            ncols = ncols or (len(facets) // len(names) if len(names) > 1 else None)
        return draw_facets(facets, ncols, figsize)

    def findings(self, y_pred: ColumnLike | str | None = None) -> Findings:
        """Run every check that the inputs allow, and tell what deserves attention.

        It seeks wrong labels, copies, outliers, classes that mix, columns that the
        groups follow, clusters, and what the map distorts. Rows from :meth:`add` are
        checked against the fitted ones, for drift and leaks. :doc:`/guide/findings`
        has each kind.

        Parameters
        ----------
        y_pred : array-like or str, default=None
            A model's predictions of ``y``, or the name of such a column of ``data``.
            The findings then start with the classes and regions where it fails most.

        Returns
        -------
        sequence of findings
            The most important first. It prints, and has ``to_frame()``, ``to_dict()``
            and ``nothing_found``, the checks that found nothing. Each finding has a
            ``kind``, a ``text``, an ``explanation``, its figures in ``values``, and
            ``rows``: their positions, the clearest first. Pass one to
            :meth:`plot_samples`, or as ``highlight`` to :meth:`plot`.

        Examples
        --------
        >>> import numpy as np
        >>> from sklearn.decomposition import PCA
        >>> from skembedviz import EmbeddingDisplay
        >>> X = np.random.default_rng(0).normal(size=(300, 5))
        >>> X[7, 2] = 999
        >>> finding = EmbeddingDisplay.from_estimator(PCA(2), X).findings()[0]
        >>> finding.kind, finding.rows.tolist(), finding.values["column"]
        ('outliers', [7], 'x2')
        """
        study = self._view().study
        study.check()
        if y_pred is not None:
            given, n = study.annotations, study.n_samples
            y_pred = given.column(y_pred, study.raw_X, n, "y_pred", []).values
        return findings_of(study, y_pred)

    def methods_text(self) -> str:
        """Return a paragraph for a paper on how this map was made.

        Returns
        -------
        str
            The steps with the parameters and seeds that they used, whether labels
            shaped the map, the scores beside those of a random map, the verdict on the
            gaps, what the map cannot tell, and the versions of the libraries. With
            ``X`` the gaps are tested now if they have not been, so the text does not
            depend on earlier calls.
        """
        view = self._view()
        edges = self._scene().edges if view.options.edges else None
        is_users = edges is not None and not self._grouping("auto").classes.is_generated
        groups = edges.report if edges is not None and is_users else None
        return " ".join(map(str, methods_statements(view.study, groups)))

    def add(
        self,
        X_new: MatrixLike,
        y: ColumnLike | None = None,
        *,
        images: Images = None,
        texts: ColumnLike | None = None,
        data: Table | None = None,
        index: ColumnLike | None = None,
        name: str | None = "added",
    ) -> "EmbeddingDisplay":
        """Place new rows with ``estimator_``, and draw them over this map.

        They are scored by their neighbors among the fitted rows. Those that are unlike
        any fitted row (see :func:`~skembedviz.metrics.novelty_scores`) get a ring and
        are counted in the caption, for a reducer places them among the others. The
        caption also counts copies of fitted rows, and says so if the new ones differ as
        a set (see :func:`~skembedviz.metrics.drift_report`). From then on they follow
        this map: its components, colors and metric, and the regions where they lie.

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
        index : array-like or str, default=None
            Their labels; by default the index of ``X_new``, or else of ``data``.
        name : str, default="added"
            What their caption starts with.

        Returns
        -------
        EmbeddingDisplay
            The Display of the new rows.
        """
        base = self._base if isinstance(self, AddedRows) else self
        fitted = [self.estimator_] if hasattr(self, "estimator_") else []
        inputs = look_up(X_new, y, images, texts, data, index, estimators=fitted)
        options = options_over(base._options, base._study.target, inputs.annotations.y)
        inputs = check_before_fit(inputs, options, 1, of="X_new")
        study = added_study(base._study, inputs.X, inputs.annotations)
        added = AddedRowsDisplay._of(study, options, inputs.images, name)
        added._base, added.estimator_ = base, self.estimator_
        base._add(added)
        return added

    def describe(
        self, by: Any = "auto", columns: Sequence[Hashable] | None = None
    ) -> Any:
        """Tell what sets each class, region or cluster apart. It needs pandas.

        Parameters
        ----------
        by : str or array-like, default="auto"
            The groups: "y", "region", "cluster", or a column as ``color_by`` takes it.
            "auto" takes those that are named on the map, else regions.
        columns : sequence of str, default=None
            Numbers to compare, named as in :meth:`to_frame`, such as a model's errors.
            Each gets "<name>_mean"; "<name>_effect_size", Cohen's d against the rows of
            all other groups; and "<name>_q_value", the false discovery rate over the
            groups of a test of that difference in means: Fisher's for two values, and
            else a permutation test. It takes the rows to be independent. A column that
            shaped the groups has no q-value, and a "<name>_note" that says so. Of
            groups that you computed from a column yourself, that cannot be known.

        Returns
        -------
        pandas DataFrame
            A line for each group, with its "name" and "size"; "sets_apart", its three
            most telling words or else features, with categories and genes as the share
            of rows that have them; "effect_sizes", a dict of five; and
            "typical_row", the position of the row nearest to the group's others
            (among 300 of a larger group). An effect size is Cohen's d against all
            other rows; for a word, that of having it. Texts add "typical_text", and
            regions their "cohesion" and the "cluster" of that row. Our own names add
            "coverage", the share of the rows that the name is true of. A region's
            "parent_region" holds it in a coarser cut, and "parent" is the name of that.
        """
        names = [] if columns is None else as_names(columns)
        return group_frame(self._view().study, self._grouping(by), names)

    def to_frame(
        self, columns: Sequence[Hashable] | None = None, *, complete: bool = False
    ) -> Any:
        """Return the coordinates, labels and scores of each row. It needs pandas.

        Parameters
        ----------
        columns : sequence of str, default=None
            The columns to return, each computed if it has not been, so that the
            result does not depend on earlier calls. They are those below, or of a
            frame ``X``, or "input_density"; "recall" is then of every row.
            None gives all that are at hand.
        complete : bool, default=False
            Whether to first compute all the columns below that the inputs allow.

        Returns
        -------
        pandas DataFrame
            With the input's index, and the columns "component_0" and onward; "y";
            "label" if ``display_labels`` is set; "text"; "trustworthiness",
            "continuity" and "recall", NaN for rows that were not scored; whichever
            of "region", "region_name", "cluster", "novelty", "label_agreement",
            "label_quality", "copy_of" (the position of the row that it repeats) and
            "suggested_y" have been computed, and with texts "parent_region" and
            "parent_name"; and the columns of ``data``. Where
            ``data`` or ``X`` has one of those names, ours is "map_<name>".
        """
        names = None if columns is None else as_names(columns)
        return row_frame(self._view().study, names, complete)

    def _page(
        self,
        hover_text: ColumnLike | None,
        links: ColumnLike | None,
        findings: FindingsChoice,
    ) -> Callable[[], PageScene]:
        """Check what a page would hold, and return the function that makes it."""
        views, own = self._page_views()
        check_page(views)
        n = views[own].study.n_samples
        check_findings(findings, n)
        strings = read_strings(hover_text, "hover_text", n), read_links(links, n)
        return partial(page_scene, views, *strings, own, findings)

    def save_html(
        self,
        path: str | os.PathLike,
        *,
        hover_text: ColumnLike | None = None,
        links: ColumnLike | None = None,
        findings: FindingsChoice = "auto",
    ) -> None:
        """Save the map as one interactive page that works offline.

        The page has the findings, names and thumbnails, filters that combine, a summary
        of the selected rows, a table, a card for each row with its true neighbors, and
        any rows from :meth:`add`. Its address holds the view. It shows two components,
        and takes 2,000,000 rows, or 100,000 with images. See :doc:`/guide/pages`.

        Parameters
        ----------
        path : str or path-like
            The file. One that is already there keeps its permissions, and stays intact
            if saving fails.
        hover_text : sequence of shape (n_samples,), default=None
            A further text for each row, shown as typed.
        links : sequence of shape (n_samples,), default=None
            An http or https address for each row's card; None for a row without.
        findings : "auto", None or result of :meth:`findings`, default="auto"
            The findings that the page opens with. "auto" runs :meth:`findings` on up to
            100,000 rows, and None leaves them out.
        """
        save_page(self._page(hover_text, links, findings), path)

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
        hover_text : sequence of shape (n_samples,), default=None
            A further text for each row, shown as typed.
        links : sequence of shape (n_samples,), default=None
            An http or https address for each row's card.
        findings : "auto", None or result of :meth:`findings`, default="auto"
            The findings that the page opens with.

        Warns
        -----
        UserWarning
            If the page is too large for a cell: over 20 MB, or 8 MB in marimo. In Colab
            and Databricks, which cannot take it, it is then not shown.
        """
        show_page(self._page(hover_text, links, findings))

    def widget(
        self,
        *,
        hover_text: ColumnLike | None = None,
        links: ColumnLike | None = None,
        findings: FindingsChoice = "auto",
    ) -> Any:
        """Return the page as a notebook's widget, whose selection Python can read.

        It needs the extra ``notebook``, and takes 1,000,000 rows.

        Parameters
        ----------
        hover_text : sequence of shape (n_samples,), default=None
            A further text for each row, shown as typed.
        links : sequence of shape (n_samples,), default=None
            An http or https address for each row's card.
        findings : "auto", None or result of :meth:`findings`, default="auto"
            The findings that the page opens with.

        Returns
        -------
        anywidget.AnyWidget
            Its ``selection`` is the sorted list of the positions of this Display's rows
            that pass the page's filters, and is empty while there is no filter. Set it
            to positions or a mask, and the page selects those rows instead. For rows
            from :meth:`add`, take the widget of the Display that ``add`` returned.
        """
        return make_widget(
            self._page(hover_text, links, findings), n_rows(self.embedding)
        )


class AddedRowsDisplay(AddedRows, EmbeddingDisplay):
    """The Display that :meth:`EmbeddingDisplay.add` returns."""
