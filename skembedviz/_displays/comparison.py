"""Several embeddings of the same rows, side by side."""

import copy
from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from matplotlib.axes import Axes
from scipy.linalg import orthogonal_procrustes
from sklearn.base import BaseEstimator

from .._analysis import SCORES, Scoring, estimator_study
from .._mpl import Panel, check_panel_axes, new_panel_axes, top_right
from .._neighbors import Metric
from .._reducers import check_reducer
from .._scene import KEEP, Images, MapOptions
from .._utils import Array, ColumnLike, MatrixLike, Seed, check_choice
from .embedding import EmbeddingDisplay
from .face import display_of, state_of
from .inputs import check_before_fit
from .state import MapState


def _score_table(displays: Mapping[str, EmbeddingDisplay]) -> dict[str, Array]:
    reports = [display.report for display in displays.values()]
    table = {"name": np.array(list(displays))}
    for name in (*SCORES, "distance_spearman"):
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


class EmbeddingComparisonDisplay:
    """Maps of the same rows in panels with shared colors, scales and legend.

    Each panel shows local scores (neighbors kept) and a global one (the rank
    correlation of distances). Make one with :meth:`from_estimators`.

    Parameters
    ----------
    displays : dict of str to EmbeddingDisplay
        The maps by title. Each is drawn with its own options, and stays as it is.
    align : bool, default=False
        Whether each map is drawn turned and mirrored onto the first. That changes no
        distance and no score, nor any ``embedding``.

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
    _panels: Mapping[str, tuple[EmbeddingDisplay, EmbeddingDisplay]] = {}

    def __init__(
        self, displays: Mapping[str, EmbeddingDisplay], *, align: bool = False
    ) -> None:
        self.displays = displays
        self.align = align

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
        n_neighbors: int | None = 10,
        reference: str = "auto",
        metric: Metric = "auto",
        max_samples: int | str | None = "auto",
        n_jobs: int | None = None,
        random_state: Seed = 0,
        verbose: bool = False,
        align: bool = False,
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
        options = MapOptions().updated(**plot_params)
        scoring = Scoring(
            n_neighbors, metric, max_samples, n_jobs, random_state, verbose
        )
        check_choice(align, "align", (True, False))
        if ax is not None:
            check_panel_axes(ax, [options] * len(estimators))
        source = check_before_fit(
            X, y, options, n_neighbors, images=images, texts=texts, data=data
        )
        for estimator in estimators.values():
            check_reducer(estimator, max(options.components) + 1)
        panels = {}
        for name, estimator in estimators.items():
            study, result = estimator_study(
                estimator,
                X,
                y,
                texts=texts,
                data=data,
                reference=reference,
                components=options.components,
                scoring=scoring,
            )
            state = MapState(
                study, options, name=name, fit_time=result.fit_time, images=source
            )
            panels[name] = display_of(EmbeddingDisplay, state, result.estimator)
        display = cls(panels, align=align)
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
            state_of(panel).forget_drawing()
        return panel

    def plot(
        self,
        ax: Sequence[Axes] | Array | None = None,
        *,
        align: bool = KEEP,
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
        params = {**self._plot_params, **plot_params}
        named = {name: self._panel_of(name, d) for name, d in self.displays.items()}
        panels = list(named.values())
        states = [state_of(panel) for panel in panels]
        options = [state.options.updated(**params) for state in states]
        axes = None if ax is None else check_panel_axes(ax, options)
        # All scenes come first, so that a refusal leaves every panel as it was.
        scenes = [
            state.scene(own, is_panel=True)
            for state, own in zip(states, options, strict=True)
        ]
        turns: list[Array | None] = [None] * len(scenes)
        if align:
            turns[1:] = [_turn_onto(s.points, scenes[0].points) for s in scenes[1:]]
        key = scenes[0].coloring
        shares_key = all(scene.coloring.has_same_key(key) for scene in scenes)
        if axes is None:
            last = [own for state in states if (own := state.own_axes())]
            is_open = len(last) == len(panels)
            axes = last if is_open else new_panel_axes(scenes, shares_key)
        key_holder = top_right(axes)
        for i, state in enumerate(states):
            role = Panel(i == key_holder or not shares_key, turns[i])
            state.draw(scenes[i], axes[i], role)

        self._plot_params = params
        self.displays_ = named
        self.align = align
        self._panels = {name: (self.displays[name], named[name]) for name in named}
        self.axes_ = np.array([panel.ax_ for panel in panels])
        self.figure_ = panels[key_holder].figure_
        self.legend_ = panels[key_holder].legend_
        self.colorbar_ = panels[key_holder].colorbar_
        self.scores_ = _score_table(named)
        return self
