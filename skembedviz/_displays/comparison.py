"""Several embeddings of the same rows, side by side."""

import copy
import dataclasses
import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Self, TypeAlias, cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.linalg import orthogonal_procrustes
from sklearn.base import BaseEstimator

from .._analysis import (
    N_SHARED,
    REGION,
    Comparison,
    Scoring,
    with_regions_of,
)
from .._mpl import (
    Panel,
    check_panel_axes,
    draw_strips,
    match_captions,
    new_panel_axes,
    top_right,
)
from .._neighbors import Metric
from .._reducers import check_reducer, fresh_clone
from .._scene import (
    KEEP,
    Images,
    MapOptions,
    PageScene,
    Scene,
    as_panel,
    check_page,
    comparison_page,
    lettered,
)
from .._utils import (
    Array,
    ColumnLike,
    MatrixLike,
    Seed,
    check_choice,
    check_count,
    fixed_seed,
    n_rows,
)
from .._web import save_page, show_page
from .cards import check_row, flagged, neighbor_cards
from .embedding import EmbeddingDisplay
from .inputs import Inputs, check_before_fit, look_up

PANEL_TOPICS = 12  # whose names fit in one key
ROWS_PER_TOPIC = 25  # at least, on average
Job: TypeAlias = tuple[BaseEstimator, Inputs, Scoring]


def _score_table(displays: Mapping[str, EmbeddingDisplay]) -> dict[str, Array]:
    reports = [display.report for display in displays.values()]
    table = {"name": np.array(list(displays))}
    for name in ("trustworthiness", "continuity", "recall", "distance_spearman"):
        table[name] = np.array([getattr(report, name, np.nan) for report in reports])
    table["fit_time"] = np.array([d.fit_time for d in displays.values()], dtype=float)
    table["exact"] = np.array([getattr(report, "exact", False) for report in reports])
    return table


def _turn_onto(points: Array, first: Array) -> Array:
    """Return the rotation or mirroring that brings ``points`` nearest to ``first``."""
    if points.shape != first.shape:
        raise ValueError(
            "align needs maps of the same rows and as many components; got the shapes "
            f"{first.shape} and {points.shape}."
        )
    both = np.isfinite(points[:, 0] + first[:, 0])
    centered = [p[both] - p[both].mean(axis=0, dtype=float) for p in (points, first)]
    return orthogonal_procrustes(*(p / (np.abs(p).max() or 1) for p in centered))[0]


def _turns(scenes: Sequence[Scene], align: bool) -> list[Array | None]:
    first, *others = scenes
    return [
        None,
        *(_turn_onto(s.points, first.points) if align else None for s in others),
    ]


def _comparison(
    named: Mapping[str, EmbeddingDisplay], options: Sequence[MapOptions]
) -> Comparison:
    pairs = zip(named.items(), options, strict=True)
    return Comparison({name: panel._view(own).study for (name, panel), own in pairs})


class EmbeddingComparisonDisplay:
    """Maps of the same rows in panels with shared colors, scales and legend.

    Each panel shows local scores (neighbors kept) and a global one (the rank
    correlation of distances). Make one with :meth:`from_estimators`, or from several
    inputs with :meth:`from_inputs`.

    Parameters
    ----------
    displays : dict of str to EmbeddingDisplay
        The maps by title. Each is drawn with its own options, and stays as it is.
    align : bool, default=False
        Whether each map is drawn turned and mirrored onto the first. That changes no
        distance and no score, nor any ``embedding``.
    letters : bool, default=False
        Whether the titles start with (a), (b), (c), as a journal has them.

    Attributes
    ----------
    displays_ : dict of str to EmbeddingDisplay
        The drawn panels by name.
    axes_ : ndarray of matplotlib Axes, shape (n_panels,)
        Their axes.
    figure_ : matplotlib Figure
        The figure.
    legend_ : matplotlib Artist or None
        The shared legend. Panels whose colors mean different things
        each have their own.
    colorbar_ : matplotlib Colorbar or None
        The shared colorbar.
    scores_ : dict of ndarray
        For each panel: "name", "trustworthiness", "continuity", "recall",
        "distance_spearman" and "fit_time" (NaN where unknown), and "exact".

    See Also
    --------
    EmbeddingDisplay : One map, and the options of every panel.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from sklearn.decomposition import PCA
    >>> from skembedviz import EmbeddingComparisonDisplay, JLProjection
    >>> X, y = load_wine(return_X_y=True)
    >>> methods = {"PCA": PCA(2), "Random": JLProjection(2, random_state=0)}
    >>> display = EmbeddingComparisonDisplay.from_estimators(methods, X, y)
    >>> display.scores_["name"].tolist()
    ['PCA', 'Random']
    """

    _plot_params: Mapping[str, Any] = {}  # those given so far, for every panel
    _shares_regions = False  # whether all panels show those of the first
    _panels: Mapping[str, tuple[EmbeddingDisplay, EmbeddingDisplay]] = {}

    def __init__(
        self,
        displays: Mapping[str, EmbeddingDisplay],
        *,
        align: bool = False,
        letters: bool = False,
    ) -> None:
        self.displays = displays
        self.align = align
        self.letters = letters

    def __repr__(self) -> str:
        names = ", ".join(repr(str(name)) for name in self.displays)
        return f"<{type(self).__name__} of {names}>"

    @classmethod
    def from_estimators(
        cls,
        estimators: Mapping[str, BaseEstimator],
        X: MatrixLike,
        y: ColumnLike | None = None,
        *,
        images: Images = None,
        texts: ColumnLike | None = None,
        data: Any = None,
        index: ColumnLike | None = None,
        n_neighbors: int | None = 10,
        reference: str = "auto",
        metric: Metric = "auto",
        max_samples: int | str | None = "auto",
        n_jobs: int | None = None,
        random_state: Seed = 0,
        verbose: bool = False,
        align: bool = False,
        letters: bool = False,
        ax: Sequence[Axes] | Array | None = None,
        **plot_params: Any,
    ) -> Self:
        """Embed ``X`` with each estimator, then score and draw the maps.

        The parameters are those of :meth:`EmbeddingDisplay.from_estimator`.

        Parameters
        ----------
        estimators : dict of str to estimator
            The reducers, by the title of their panel.
        X : array-like, sparse matrix or sequence
            Whatever the estimators take.
        y : array-like of shape (n_samples,), default=None
            Labels or values to color by.
        images : array-like, sequence or callable, default=None
            One image for each row.
        texts : sequence of str, default=None
            One text for each row, to name regions by and to show on hover.
        data : frame or dict of columns, default=None
            More facts about the rows, taken by position, to color or describe by.
        index : array-like or str, default=None
            Row labels; by default the index of ``X``, or else of ``data``.
        n_neighbors : int or None, default=10
            The size of a neighborhood. None skips scoring.
        reference : {"auto", "input", "last_step"}, default="auto"
            What each map is scored against.
        metric : str or callable, default="auto"
            The metric of the reference.
        max_samples : int, "auto" or None, default="auto"
            The rows to score.
        n_jobs : int, default=None
            Number of threads for scoring. The fits run one by one, to be timed.
        random_state : int, RandomState instance or None, default=0
            Seeds the scoring.
        verbose : bool, default=False
            Whether scoring shows a progress bar.
        align : bool, default=False
            Whether to turn and mirror each map onto the first, without scaling.
        letters : bool, default=False
            Whether the titles start with (a), (b), (c), as a journal has them.
        ax : array-like of matplotlib Axes, default=None
            One for each estimator; by default in a new figure.
        **plot_params : dict
            Options of :meth:`EmbeddingDisplay.plot`, for every panel.

        Returns
        -------
        EmbeddingComparisonDisplay
            The drawn Display.
        """
        if not isinstance(estimators, Mapping) or not estimators:
            raise TypeError(
                'estimators must be a dict such as {"PCA": PCA(2)}, and not empty.'
            )
        scoring = Scoring(
            n_neighbors, metric, max_samples, n_jobs, random_state, verbose
        )
        given = look_up(
            X, y, images, texts, data, index, estimators=estimators.values()
        )
        jobs = {name: (each, given, scoring) for name, each in estimators.items()}
        shares_regions = given.annotations.texts is not None
        return cls._fitted(
            jobs, reference, shares_regions, align, letters, ax, plot_params
        )

    @classmethod
    def from_inputs(
        cls,
        estimator: BaseEstimator,
        inputs: Mapping[str, MatrixLike],
        y: ColumnLike | None = None,
        *,
        images: Images = None,
        texts: ColumnLike | None = None,
        data: Any = None,
        index: ColumnLike | None = None,
        n_neighbors: int | None = 10,
        reference: str = "auto",
        metric: Metric | Mapping[str, Metric] = "auto",
        max_samples: int | str | None = "auto",
        n_jobs: int | None = None,
        random_state: Seed = 0,
        verbose: bool = False,
        align: bool = True,
        letters: bool = False,
        ax: Sequence[Axes] | Array | None = None,
        **plot_params: Any,
    ) -> Self:
        """Map several representations of the same rows, such as two models' vectors.

        Each caption leads with what compares: the input's label agreement, and the
        neighbors that it shares with the first. The other scores are of each map
        against its own input. All panels show the regions of the first.

        Parameters
        ----------
        estimator : estimator or Pipeline
            The reducer, of which a clone is fitted on each input.
        inputs : dict of str to array-like or sparse matrix
            The same rows in the same order, by the title of their panel.
        y : array-like or str, default=None
            Labels or values to color by.
        images : array-like, sequence, callable or str, default=None
            One image for each row.
        texts : sequence of str, or str, default=None
            One text for each row, to name regions by and to show on hover.
        data : frame or dict of columns, default=None
            More facts about the rows, taken by position, to color or describe by.
        index : array-like or str, default=None
            Row labels; by default the index of the first input, or else of ``data``.
        n_neighbors : int or None, default=10
            The size of a neighborhood for each map's scores. None skips those.
        reference : {"auto", "input", "last_step"}, default="auto"
            What each map is scored against, and what is compared.
        metric : str, callable or dict, default="auto"
            The metric of each reference. With a dict by title, an estimator that has
            a ``metric`` is given that of each input too.
        max_samples : int, "auto" or None, default="auto"
            The rows to score.
        n_jobs : int, default=None
            Number of threads for scoring. The fits run one by one, to be timed.
        random_state : int, RandomState instance or None, default=0
            Seeds the scoring.
        verbose : bool, default=False
            Whether scoring shows a progress bar.
        align : bool, default=True
            Whether to turn and mirror each map onto the first, without scaling.
        letters : bool, default=False
            Whether the titles start with (a), (b), (c), as a journal has them.
        ax : array-like of matplotlib Axes, default=None
            One for each input; by default in a new figure.
        **plot_params : dict
            Options of :meth:`EmbeddingDisplay.plot`, for every panel.

        Returns
        -------
        EmbeddingComparisonDisplay
            The drawn Display.
        """
        if not isinstance(inputs, Mapping) or not inputs:
            raise TypeError(
                'inputs must be a dict such as {"old": A, "new": B}, and not empty.'
            )
        if isinstance(metric, Mapping) and (unknown := set(metric) - set(inputs)):
            raise ValueError(
                f"metric has {list(unknown)}, but the inputs are {list(inputs)}."
            )
        if len({n_rows(X, f"inputs[{name!r}]") for name, X in inputs.items()}) > 1:
            sizes = {name: n_rows(X) for name, X in inputs.items()}
            raise ValueError(
                f"inputs must all be of the same rows, but they have {sizes}."
            )
        check_reducer(estimator, 1)
        jobs: dict[str, Job] = {}
        for name, X in inputs.items():
            given = look_up(X, y, images, texts, data, index, estimators=[estimator])
            if jobs:
                given = next(iter(jobs.values()))[1]._replace(X=given.X)
            own, reducer = metric, fresh_clone(estimator)
            if isinstance(metric, Mapping):
                own = metric.get(name, "auto")
                if own != "auto" and "metric" in reducer.get_params(deep=False):
                    reducer.set_params(metric=own)
            seed = random_state = fixed_seed(random_state)  # one order of ties for all
            scoring = Scoring(
                n_neighbors, cast(Metric, own), max_samples, n_jobs, seed, verbose
            )
            jobs[name] = reducer, given, scoring
        return cls._fitted(jobs, reference, True, align, letters, ax, plot_params)

    @classmethod
    def _fitted(
        cls,
        jobs: Mapping[str, Job],
        reference: str,
        shares_regions: bool,
        align: bool,
        letters: bool,
        ax: Sequence[Axes] | Array | None,
        plot_params: Mapping[str, Any],
    ) -> Self:
        """Check all, fit each panel's estimator on its rows, and draw."""
        options = MapOptions().updated(**plot_params)
        _, first, scoring = next(iter(jobs.values()))
        has_texts = first.annotations.texts is not None
        if shares_regions and has_texts and options.n_regions == "auto":
            count = min(PANEL_TOPICS, max(n_rows(first.X) // ROWS_PER_TOPIC, 1))
            options = options.updated(
                n_regions=count, region_names=options.region_names
            )
        check_choice(align, "align", (True, False))
        check_choice(letters, "letters", (True, False))
        if ax is not None:
            check_panel_axes(ax, [options] * len(jobs))
        images = check_before_fit(first, options, scoring.n_neighbors).images
        for estimator, _, _ in jobs.values():
            check_reducer(estimator, max(options.components) + 1)
        panels = {}
        for name, (estimator, given, scoring) in jobs.items():
            panels[name] = EmbeddingDisplay._fitted(
                estimator,
                given._replace(images=images),
                options,
                scoring,
                reference,
                name,
            )
        display = cls(panels, align=align, letters=letters)
        display._shares_regions = shares_regions
        display._panels = {name: (own, own) for name, own in display.displays.items()}
        return display.plot(ax)

    def _panel_of(self, name: str, display: EmbeddingDisplay) -> EmbeddingDisplay:
        """Return the Display that is drawn for one of ``displays``.

        One that the user made is left alone, so its panel is a copy. ``_panels``
        holds each with its panel, by name.
        """
        given, panel = self._panels.get(name, (None, display))
        if given is not display:
            panel = copy.copy(display)
            panel.name = name
            panel._drawing = panel._drawn = None
        return panel

    def _scenes(
        self, named: Mapping[str, EmbeddingDisplay], options: Sequence[MapOptions]
    ) -> list[Scene]:
        """Return the scene of each panel under its options."""
        first, *others = named.values()
        first._stored_study = with_regions_of(first._stored_study, None)
        shared = first._stored_study if self._shares_regions else None
        for panel in others:
            panel._stored_study = with_regions_of(panel._stored_study, shared)
        comparison = _comparison(named, options)
        scenes = []
        for (name, panel), own in zip(named.items(), options, strict=True):
            scene = as_panel(panel._scene(own, is_panel=True), comparison, name)
            is_shared = self._shares_regions and scene.column is REGION
            scenes.append(dataclasses.replace(scene, shares_regions=is_shared))
        return scenes

    def _current(self) -> tuple[dict[str, EmbeddingDisplay], list[MapOptions]]:
        """Return each panel by name, and its options, whether or not it is drawn."""
        if not self.displays:
            raise ValueError("displays is empty: there is no map.")
        named = {name: self._panel_of(name, d) for name, d in self.displays.items()}
        params = self._plot_params
        return named, [p._options.updated(**params) for p in named.values()]

    def plot(
        self,
        ax: Sequence[Axes] | Array | None = None,
        *,
        align: bool = KEEP,
        letters: bool = KEEP,
        **plot_params: Any,
    ) -> Self:
        """Draw the panels, in place of this Display's last drawing.

        Parameters
        ----------
        ax : array-like of matplotlib Axes, default=None
            One for each panel. By default the Display's own while their figure is
            open, else a new figure.
        align : bool, default=False
            Whether to turn and mirror each map onto the first, without scaling.
        letters : bool, default=False
            Whether the titles start with (a), (b), (c), as a journal has them.
        **plot_params : dict
            Options of :meth:`EmbeddingDisplay.plot`, for every panel. Those left
            out keep their last value.

        Returns
        -------
        self
            The Display, with its artists as attributes.
        """
        if not self.displays:
            raise ValueError("displays is empty: there is no map to draw.")
        align = self.align if align is KEEP else align
        check_choice(align, "align", (True, False))
        letters = self.letters if letters is KEEP else letters
        check_choice(letters, "letters", (True, False))
        params = {**self._plot_params, **plot_params}
        named = {name: self._panel_of(name, d) for name, d in self.displays.items()}
        panels = list(named.values())
        options = [panel._options.updated(**params) for panel in panels]
        axes = None if ax is None else check_panel_axes(ax, options)
        # All scenes come first, so that a refusal leaves every panel as it was.
        scenes = self._scenes(named, options)
        scenes = lettered(scenes) if letters else scenes
        turns = _turns(scenes, align)
        key = scenes[0].coloring
        shares_key = all(scene.coloring.has_same_key(key) for scene in scenes)
        if axes is None:
            last = [own for panel in panels if (own := panel._own_axes())]
            is_open = len(last) == len(panels)
            axes = last if is_open else new_panel_axes(scenes, shares_key)
        with_key = top_right(axes)
        for i, panel in enumerate(panels):
            role = Panel(i == with_key or not shares_key, turns[i])
            panel._draw(scenes[i], axes[i], role)
        match_captions([panel.caption_ for panel in panels])

        self._plot_params = params
        self.displays_ = named
        self.align, self.letters = align, letters
        self._panels = {name: (self.displays[name], named[name]) for name in named}
        self.axes_ = np.array([panel.ax_ for panel in panels])
        self.figure_ = panels[with_key].figure_
        self.legend_ = panels[with_key].legend_
        self.colorbar_ = panels[with_key].colorbar_
        self.scores_ = _score_table(named)
        return self

    def to_frame(self) -> Any:
        """Return, for each row, how its neighbors compare. It needs pandas.

        The neighbors are those in the inputs if any input differs from the first.
        Otherwise they are those on the maps, which tells if a map is stable.

        Returns
        -------
        pandas DataFrame
            With "y" and "text" as far as given; for each panel but the first,
            "shared_<name>", the share of its 10 neighbors that the first has too; and
            with classes, "label_agreement_<name>" for each. NaN for a row that has no
            neighbors there.
        """
        return _comparison(*self._current()).row_frame()

    def describe(self, by: Any = "auto") -> Any:
        """Return the means of :meth:`to_frame` for each class or region.

        Parameters
        ----------
        by : str or array-like, default="auto"
            The groups of the first panel, as in :meth:`EmbeddingDisplay.describe`.

        Returns
        -------
        pandas DataFrame
            A line for each group, with its "name" and "size".
        """
        named, options = self._current()
        comparison = _comparison(named, options)
        return comparison.group_frame(named[comparison.first_name]._grouping(by))

    def methods_text(self) -> str:
        """Return a paragraph for a paper on all the panels.

        Returns
        -------
        str
            For each panel what :meth:`EmbeddingDisplay.methods_text` says, and then the
            means of :meth:`to_frame` beside their levels by chance.
        """
        return " ".join(map(str, _comparison(*self._current()).methods(self.align)))

    def plot_neighbors(self, row: int, *, n_neighbors: int = N_SHARED) -> Figure:
        """Draw one row beside its neighbors in each input, or else on each map.

        Parameters
        ----------
        row : int
            Its position.
        n_neighbors : int, default=10
            How many to show.

        Returns
        -------
        matplotlib Figure
            A new figure. Neighbors that the first panel has not are marked as new.
        """
        named, options = self._current()
        comparison = _comparison(named, options)
        study = comparison.first
        check_count(n_neighbors, "n_neighbors")
        row = check_row(row, study.n_samples, "row")
        scene = named[comparison.first_name]._scene(options[0])
        found = comparison.neighbors(row, n_neighbors)
        first = found[comparison.first_name]
        where = "in" if comparison.is_of_inputs else "on"
        strips = {}
        for name, rows in found.items():
            cards = flagged(neighbor_cards(study, scene, rows), first, "new")
            title = f"Nearest {where} {name}"
            if not cards:
                title += ": none, for the row is empty or has no place"
            elif name != comparison.first_name:
                n_same = sum(not card.flag for card in cards)
                title += f": {n_same} of {len(cards)} as in the first"
            strips[title] = cards
        (sample,) = neighbor_cards(study, scene, np.array([row]))
        return draw_strips(sample, strips, options[0])

    def _page(self) -> Callable[[], PageScene]:
        """Check what a page would hold, and return the function that makes it."""
        named, options = self._current()
        _comparison(named, options).check()
        for panel, own in zip(named.values(), options, strict=True):
            check_page([panel._view(own)])

        def make() -> PageScene:
            scenes = self._scenes(named, options)
            turned = map(Scene.turned, scenes, _turns(scenes, self.align))
            views = {
                name: panel._view(own)
                for (name, panel), own in zip(named.items(), options, strict=True)
            }
            shown = dict(zip(named, turned, strict=True))
            return comparison_page(_comparison(named, options), views, shown)

        return make

    def save_html(self, path: str | os.PathLike) -> None:
        """Save one page that switches between the maps, and keeps its selection.

        It has the columns of :meth:`to_frame`, and the limits of
        :meth:`EmbeddingDisplay.save_html`.

        Parameters
        ----------
        path : str or path-like
            The file.
        """
        save_page(self._page(), path)

    def show(self) -> None:
        """Show the page of :meth:`save_html`: in a notebook, or else in a browser."""
        show_page(self._page())
