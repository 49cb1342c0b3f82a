"""Several embeddings of the same rows, side by side."""

import math
from collections.abc import Mapping
from typing import Any, Self

import numpy as np

from .._utils.embedding import check_reducer
from .._utils.metric import Metric
from .._utils.validation import Array, Seed
from ..metrics._scorer import SCORES
from .base import new_figure
from .embedding import EmbeddingDisplay
from .frame import KEY_INCHES
from .inputs import check_before_fit, check_dimensions
from .options import MapOptions
from .scoring import Scoring

PANEL_INCHES = 4.2


def _given_axes(ax: Any, n_panels: int, options: MapOptions) -> Array | None:
    if ax is None:
        return None
    axes = np.ravel(ax)
    if len(axes) != n_panels:
        raise ValueError(
            f"ax must hold {n_panels} axes, one for each map; got {len(axes)}."
        )
    for panel in axes:
        check_dimensions(panel, options)
    return axes


def _new_axes(n_panels: int, options: MapOptions) -> Array:
    n_columns = 2 if n_panels == 4 else min(n_panels, 3)
    n_rows = math.ceil(n_panels / n_columns)
    figure = new_figure(
        (PANEL_INCHES * n_columns + KEY_INCHES / 2, (PANEL_INCHES + 0.6) * n_rows)
    )
    projection = "3d" if len(options.components) == 3 else None
    places = range(1, n_panels + 1)
    return np.array(
        [
            figure.add_subplot(n_rows, n_columns, i, projection=projection)
            for i in places
        ]
    )


def _score_table(displays: Mapping[str, EmbeddingDisplay]) -> dict[str, Array]:
    reports = [display.report for display in displays.values()]
    table = {"name": np.array(list(displays))}
    for name in SCORES:
        table[name] = np.array([getattr(report, name, np.nan) for report in reports])
    table["fit_time"] = np.array([d.fit_time for d in displays.values()], dtype=float)
    table["exact"] = np.array([getattr(report, "exact", False) for report in reports])
    return table


class EmbeddingComparisonDisplay:
    """Maps of the same rows in panels with shared colors, scales and legend.

    Each panel shows local scores (neighbors kept) and a global one (the rank
    correlation of distances). Make one with :meth:`from_estimators`.

    Parameters
    ----------
    displays : dict of str to EmbeddingDisplay
        The maps by name, all with the same ``y``.

    Attributes
    ----------
    displays_ : dict of str to EmbeddingDisplay
        The drawn panels by name.
    axes_ : ndarray of matplotlib Axes, shape (n_panels,)
        Their axes.
    figure_ : matplotlib Figure
        The figure.
    legend_ : matplotlib Artist or None
        The shared legend.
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

    _options = MapOptions()

    def __init__(self, displays: Mapping[str, EmbeddingDisplay]) -> None:
        self.displays = displays

    @classmethod
    def from_estimators(
        cls,
        estimators: Mapping[str, Any],
        X: Any,
        y: Any = None,
        *,
        images: Any = None,
        n_neighbors: int | None = 10,
        reference: str = "auto",
        metric: Metric = "auto",
        max_samples: int | str | None = "auto",
        n_jobs: int | None = None,
        random_state: Seed = 0,
        verbose: bool = False,
        ax: Any = None,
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
        _given_axes(ax, len(estimators), options)
        source = check_before_fit(X, y, images, options, n_neighbors)
        for estimator in estimators.values():
            check_reducer(estimator, max(options.components) + 1)
        display = cls(
            {
                name: EmbeddingDisplay._computed(
                    estimator, X, y, source, name, reference, scoring, options
                )
                for name, estimator in estimators.items()
            }
        )
        display._options = options
        return display.plot(ax)

    def plot(self, ax: Any = None, **plot_params: Any) -> Self:
        """Draw the panels, in place of this Display's last drawing.

        Parameters
        ----------
        ax : array-like of matplotlib Axes, default=None
            One for each panel. By default the Display's own while their figure is
            open, else a new figure.
        **plot_params : dict
            Options of :meth:`EmbeddingDisplay.plot`, for every panel. Those left
            out keep their last value.

        Returns
        -------
        self
            The Display, with its artists as attributes.
        """
        options = self._options.updated(**plot_params)
        panels = list(self.displays.values())
        axes = _given_axes(ax, len(panels), options)
        for panel in panels:  # so that a refusal leaves every panel as it was
            panel._scene(options)
        is_open = hasattr(self, "axes_") and all(p._own_axes(None) for p in panels)
        if axes is None and is_open:
            axes = np.full(len(panels), None)
        elif axes is None:
            axes = _new_axes(len(panels), options)
        boxes = [
            (a or p.ax_).get_position(original=True)
            for a, p in zip(axes, panels, strict=True)
        ]
        # The panel at the top right carries the key for all.
        keeper = panels[np.argmax([round(box.x0, 3) * 100 + box.y1 for box in boxes])]
        legend = "side" if options.legend == "auto" else options.legend
        for panel, panel_ax in zip(panels, axes, strict=True):
            panel._options = options.updated(legend=legend)
            panel._is_panel, panel._shows_side_key = True, panel is keeper
            panel.plot(panel_ax)
        self._options, self.displays_ = options, dict(self.displays)
        self.axes_ = np.array([panel.ax_ for panel in panels])
        self.figure_ = keeper.figure_
        self.legend_, self.colorbar_ = keeper.legend_, keeper.colorbar_
        self.scores_ = _score_table(self.displays)
        return self
