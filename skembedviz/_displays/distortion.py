"""The Displays of distortion: at one dimension, and against the dimension."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from matplotlib.axes import Axes
from sklearn.base import BaseEstimator

from .._analysis import Statement, check_lengths
from .._jl import JLCheckTransformer
from .._mpl import CurveOptions, DistortionOptions, draw_curve, draw_distortion
from .._neighbors import paired_spaces
from .._reducers import embed, flatten
from .._scene import KEEP, CurveScene, DistortionScene, caption_lines
from .._utils import (
    Array,
    ColumnLike,
    Matrix,
    MatrixLike,
    Seed,
    check_matrix,
    fixed_seed,
    make_rng,
    progress,
    sample_rows,
)
from ..metrics import DistortionReport, distortion_report
from .base import Display
from .dimensions import check_dimension_list, embed_at_each
from .inputs import check_measurement

SHEPARD_PAIRS = 10_000


def _measured_against(reference_name: str) -> Statement:
    return Statement("measured_against", f"measured against {reference_name}")


def _sample_distances(
    X: Matrix,
    Z: Matrix,
    report: DistortionReport,
    rescale: bool,
    random_state: Seed,
) -> Array:
    """Return the distances before and after of the worst pair and of random ones."""
    if report.worst_pair is None:
        return np.zeros((0, 2))
    rng = make_rng(random_state)
    size = report.n_samples_checked
    checked = sample_rows(X.shape[0], size, rng)  # as the report drew them
    rows = np.union1d(checked, report.worst_pair)
    before, after = paired_spaces(X, Z, rows, rescale)
    n = len(rows)
    if n * (n - 1) // 2 <= SHEPARD_PAIRS:
        i, j = np.triu_indices(n, 1)
    else:
        worst = np.searchsorted(rows, report.worst_pair)[:, None]
        i, j = np.hstack([worst, rng.integers(n, size=(2, SHEPARD_PAIRS - 1))])
    squared = np.column_stack(
        [space.pairs(np.arange(n), i, j) for space in (before, after)]
    )
    return np.ldexp(np.sqrt(squared[squared[:, 0] > 0]), -before.exponent)


class DistortionDisplay(Display):
    """How far pairwise distances moved, against the band that ``eps`` allows.

    Make one with :meth:`from_estimator` or :meth:`from_embedding`, or from a report
    such as a :class:`JLCheckTransformer`'s ``report_``.

    Parameters
    ----------
    report : DistortionReport
        The measurement.
    distances : ndarray of shape (n_pairs, 2), default=None
        Some pairs' distances before and after, for the Shepard diagram.
    name : str, default=None
        The title.

    Attributes
    ----------
    ax_ : matplotlib Axes
        The axes of the drawing.
    figure_ : matplotlib Figure
        Their figure.
    histogram_ : matplotlib StepPatch or None
        The share of all checked pairs at each ratio.
    scatter_ : matplotlib PathCollection or None
        The Shepard diagram: at most 10,000 pairs, the worst among them.
    band_ : matplotlib Patch
        Where a pair is no violation.
    legend_ : matplotlib Legend
        The key to the band.
    caption_ : matplotlib Text
        The figures under the title.
    estimator_ : estimator
        After :meth:`from_estimator`, the fitted estimator.

    See Also
    --------
    DistortionCurveDisplay : Distortion against the dimension.

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> from skembedviz import DistortionDisplay, JLProjection
    >>> X = load_digits().data
    >>> display = DistortionDisplay.from_estimator(JLProjection(32), X, eps=0.3)
    >>> display.plot(kind="shepard").report.n_pairs
    1613706
    """

    estimator_: BaseEstimator
    _options = DistortionOptions()
    _notes: tuple[Statement, ...] = ()

    def __init__(
        self,
        report: DistortionReport,
        *,
        distances: Array | None = None,
        name: str | None = None,
    ) -> None:
        self.report = report
        self.distances = distances
        self.name = name

    def _summary(self) -> list[str]:
        return caption_lines(
            DistortionScene(self.report, None, None, self._notes).caption()
        )

    @classmethod
    def from_estimator(
        cls,
        estimator: BaseEstimator,
        X: MatrixLike,
        y: ColumnLike | None = None,
        *,
        eps: float | None = None,
        rescale: bool = False,
        max_samples: int | None = 5000,
        reference: str = "auto",
        name: str | None = None,
        n_jobs: int | None = None,
        random_state: Seed = 0,
        verbose: bool = False,
        ax: Axes | None = None,
        **plot_params: Any,
    ) -> Self:
        """Embed ``X`` with an estimator, then measure and draw the distortion.

        Parameters
        ----------
        estimator : estimator or Pipeline
            Fitted or not, as in :meth:`EmbeddingDisplay.from_estimator`.
        X : array-like, sparse matrix or sequence
            Whatever the estimator takes.
        y : array-like of shape (n_samples,), default=None
            For the steps that require a target.
        eps : float, default=None
            The band; by default a :class:`JLCheckTransformer`'s own, else 0.1.
        rescale : bool, default=False
            Whether to first scale the embedding to the input's total variance.
        max_samples : int or None, default=5000
            All pairs among this many random rows are checked; None checks all.
        reference : {"auto", "input", "last_step"}, default="auto"
            What counts as before, as in :meth:`EmbeddingDisplay.from_estimator`.
        name : str, default=None
            The title; by default the class name of the reducer.
        n_jobs : int, default=None
            Number of threads; -1 is all cores.
        random_state : int, RandomState instance or None, default=0
            Chooses the sampled rows and pairs.
        verbose : bool, default=False
            Whether to show a progress bar.
        ax : matplotlib Axes, default=None
            Where to draw; by default in a new figure.
        **plot_params : dict
            Options of :meth:`plot`.

        Returns
        -------
        DistortionDisplay
            The drawn Display.
        """
        if eps is None:
            steps = [step for step, _ in flatten(estimator)]
            eps = next((s.eps for s in steps if isinstance(s, JLCheckTransformer)), 0.1)
        DistortionOptions().updated(**plot_params)
        check_measurement(X, y, eps, max_samples, ax)
        result = embed(estimator, X, y, reference=reference)
        display = cls._measured(
            result.reference,
            result.embedding,
            result.name if name is None else name,
            eps=eps,
            rescale=rescale,
            max_samples=max_samples,
            n_jobs=n_jobs,
            random_state=random_state,
            verbose=verbose,
        )
        display.estimator_ = result.estimator
        if result.reference_name:
            display._notes += (_measured_against(result.reference_name),)
        return display.plot(ax, **plot_params)

    @classmethod
    def from_embedding(
        cls,
        embedding: MatrixLike,
        *,
        X: MatrixLike,
        eps: float | None = None,
        rescale: bool = False,
        max_samples: int | None = 5000,
        name: str | None = None,
        n_jobs: int | None = None,
        random_state: Seed = 0,
        verbose: bool = False,
        ax: Axes | None = None,
        **plot_params: Any,
    ) -> Self:
        """Measure and draw the distortion of an embedding that is already computed.

        Parameters
        ----------
        embedding : {array-like, sparse matrix} of shape (n_samples, n_components)
            The rows after.
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The rows before.
        eps : float, default=None
            The band; None is 0.1.
        rescale : bool, default=False
            Whether to first scale the embedding to the input's total variance.
        max_samples : int or None, default=5000
            All pairs among this many random rows are checked; None checks all.
        name : str, default=None
            The title.
        n_jobs : int, default=None
            Number of threads; -1 is all cores.
        random_state : int, RandomState instance or None, default=0
            Chooses the sampled rows and pairs.
        verbose : bool, default=False
            Whether to show a progress bar.
        ax : matplotlib Axes, default=None
            Where to draw; by default in a new figure.
        **plot_params : dict
            Options of :meth:`plot`.

        Returns
        -------
        DistortionDisplay
            The drawn Display.
        """
        DistortionOptions().updated(**plot_params)
        display = cls._measured(
            X,
            embedding,
            name,
            eps=0.1 if eps is None else eps,
            rescale=rescale,
            max_samples=max_samples,
            n_jobs=n_jobs,
            random_state=random_state,
            verbose=verbose,
        )
        return display.plot(ax, **plot_params)

    @classmethod
    def _measured(
        cls, X: MatrixLike, Z: MatrixLike, name: str | None, **params: Any
    ) -> Self:
        X, Z = check_matrix(X, "X"), check_matrix(Z, "embedding")
        check_lengths(X.shape[0], "X", embedding=Z)
        params["random_state"] = fixed_seed(params["random_state"])
        report = distortion_report(X, Z, **params)
        distances = _sample_distances(
            X, Z, report, params["rescale"], params["random_state"]
        )
        display = cls(report, distances=distances, name=name)
        display._notes = (
            (Statement("rescaled", "rescaled"),) if params["rescale"] else ()
        )
        return display

    def plot(
        self,
        ax: Axes | None = None,
        *,
        kind: str = KEEP,
        hist_kwargs: dict | None = KEEP,
        scatter_kwargs: dict | None = KEEP,
        band_kwargs: dict | None = KEEP,
    ) -> Self:
        """Draw the distortion, in place of this Display's last drawing.

        An option that is left out keeps its last value.

        Parameters
        ----------
        ax : matplotlib Axes, default=None
            By default the Display's own axes while their figure is open, else a
            new figure.
        kind : {"histogram", "shepard"}, default="histogram"
            The ratios of all checked pairs, or distance after against before.
        hist_kwargs : dict, default=None
            Keywords of :meth:`matplotlib.axes.Axes.stairs`.
        scatter_kwargs : dict, default=None
            Keywords of :meth:`matplotlib.axes.Axes.scatter`.
        band_kwargs : dict, default=None
            Properties of the band, a :class:`matplotlib.patches.Patch`.

        Returns
        -------
        self
            The Display, with its artists as attributes.
        """
        options = self._options.updated(
            kind=kind,
            hist_kwargs=hist_kwargs,
            scatter_kwargs=scatter_kwargs,
            band_kwargs=band_kwargs,
        )
        if options.kind == "shepard" and self.distances is None:
            raise ValueError(
                'kind="shepard" needs distances: use from_estimator or from_embedding.'
            )
        scene = DistortionScene(self.report, self.distances, self.name, self._notes)
        artists = draw_distortion(
            scene, self._own_axes(ax), options, replacing=self._drawing
        )
        self._options = options
        self._keep(artists.drawing)
        self.histogram_, self.scatter_ = artists.histogram, artists.scatter
        self.band_, self.legend_ = artists.band, artists.legend
        self.caption_ = artists.caption
        return self


class DistortionCurveDisplay(Display):
    """Measured distortion against the dimension, beside the bound of the lemma.

    Make one with :meth:`from_estimator`.

    Parameters
    ----------
    reports : sequence of DistortionReport
        One for each dimension, all on the same rows and with the same ``eps``.
    name : str, default=None
        The title.

    Attributes
    ----------
    ax_ : matplotlib Axes
        The axes of the drawing.
    figure_ : matplotlib Figure
        Their figure.
    worst_line_ : matplotlib Line2D
        The largest ``abs(ratio - 1)`` at each dimension.
    percentile_line_ : matplotlib Line2D
        Its 99th percentile.
    bound_line_ : matplotlib Line2D
        The eps that the Johnson-Lindenstrauss lemma promises at each dimension.
    eps_line_ : matplotlib Line2D
        The eps asked for.
    legend_ : matplotlib Legend
        The key to the lines.
    caption_ : matplotlib Text
        The figures under the title.

    See Also
    --------
    JLCheckTransformer : Finds the fewest dimensions in a few checks.

    Examples
    --------
    >>> import numpy as np
    >>> from skembedviz import DistortionCurveDisplay, JLProjection
    >>> X = np.random.default_rng(0).normal(size=(100, 1000))
    >>> display = DistortionCurveDisplay.from_estimator(
    ...     JLProjection(random_state=0), X, n_components=[10, 100, 500], eps=0.3
    ... )
    >>> [report.holds for report in display.reports]
    [False, False, True]
    """

    _options = CurveOptions()
    _notes: tuple[Statement, ...] = ()

    def __init__(
        self, reports: Sequence[DistortionReport], *, name: str | None = None
    ) -> None:
        self.reports = reports
        self.name = name

    def _summary(self) -> list[str]:
        scene = CurveScene(self.reports, None, self._notes)
        return caption_lines(scene.caption()) if self.reports else ["no reports"]

    @classmethod
    def from_estimator(
        cls,
        estimator: BaseEstimator,
        X: MatrixLike,
        y: ColumnLike | None = None,
        *,
        n_components: Sequence[int],
        eps: float = 0.1,
        rescale: bool = False,
        max_samples: int | None = 5000,
        reference: str = "auto",
        name: str | None = None,
        n_jobs: int | None = None,
        random_state: Seed = 0,
        verbose: bool = False,
        ax: Axes | None = None,
        **plot_params: Any,
    ) -> Self:
        """Fit a clone of an estimator at each dimension, and draw its distortion.

        Parameters
        ----------
        estimator : estimator or Pipeline
            One with ``n_components``; in a Pipeline, the last step that has it.
        X : array-like, sparse matrix or sequence
            Whatever the estimator takes.
        y : array-like of shape (n_samples,), default=None
            For the steps that require a target.
        n_components : sequence of int
            The dimensions to measure.
        eps : float, default=0.1
            The distortion to mark.
        rescale : bool, default=False
            Whether to first scale each embedding to the input's total variance.
        max_samples : int or None, default=5000
            All pairs among this many random rows are checked, the same rows at
            every dimension; None checks all.
        reference : {"auto", "input", "last_step"}, default="auto"
            What counts as before, as in :meth:`EmbeddingDisplay.from_estimator`.
            It is the same at every dimension.
        name : str, default=None
            The title; by default the class name of the reducer.
        n_jobs : int, default=None
            Number of threads; -1 is all cores.
        random_state : int, RandomState instance or None, default=0
            Chooses the sampled rows.
        verbose : bool, default=False
            Whether to show a progress bar.
        ax : matplotlib Axes, default=None
            Where to draw; by default in a new figure.
        **plot_params : dict
            Options of :meth:`plot`.

        Returns
        -------
        DistortionCurveDisplay
            The drawn Display.
        """
        CurveOptions().updated(**plot_params)
        check_measurement(X, y, eps, max_samples, ax)
        dimensions, reports = check_dimension_list(n_components), []
        seed = fixed_seed(random_state)
        with progress("Dimensions", len(dimensions), verbose) as advance:
            for result in embed_at_each(estimator, X, y, dimensions, reference):
                reports.append(
                    distortion_report(
                        result.reference,
                        result.embedding,
                        eps=eps,
                        rescale=rescale,
                        max_samples=max_samples,
                        n_jobs=n_jobs,
                        random_state=seed,
                    )
                )
                advance()
        display = cls(reports[::-1], name=result.name if name is None else name)
        if result.reference_name:
            display._notes = (_measured_against(result.reference_name),)
        return display.plot(ax, **plot_params)

    def plot(
        self,
        ax: Axes | None = None,
        *,
        worst_kwargs: dict | None = KEEP,
        percentile_kwargs: dict | None = KEEP,
        bound_kwargs: dict | None = KEEP,
    ) -> Self:
        """Draw the curves, in place of this Display's last drawing.

        An option that is left out keeps its last value.

        Parameters
        ----------
        ax : matplotlib Axes, default=None
            By default the Display's own axes while their figure is open, else a
            new figure.
        worst_kwargs, percentile_kwargs, bound_kwargs : dict, default=None
            Properties of each line, a :class:`matplotlib.lines.Line2D`.

        Returns
        -------
        self
            The Display, with its artists as attributes.
        """
        options = self._options.updated(
            worst_kwargs=worst_kwargs,
            percentile_kwargs=percentile_kwargs,
            bound_kwargs=bound_kwargs,
        )
        reports = sorted(self.reports, key=lambda report: report.n_components)
        if not reports:
            raise ValueError("reports is empty: there is no curve to draw.")
        scene = CurveScene(reports, self.name, self._notes)
        artists = draw_curve(
            scene, self._own_axes(ax), options, replacing=self._drawing
        )
        self._options = options
        self._keep(artists.drawing)
        self.worst_line_, self.bound_line_ = artists.worst_line, artists.bound_line
        self.percentile_line_ = artists.percentile_line
        self.eps_line_ = artists.eps_line
        self.legend_, self.caption_ = artists.legend, artists.caption
        return self
