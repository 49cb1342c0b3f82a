"""The Display of distortion against the dimension."""

from collections.abc import Sequence
from typing import Any, Self

from matplotlib.axes import Axes
from sklearn.base import BaseEstimator

from .._mpl import CurveOptions, draw_curve
from .._scene import KEEP, CurveScene
from .._utils import ColumnLike, MatrixLike, Seed, fixed_seed, progress
from ..metrics import DistortionReport, distortion_report
from .base import Display
from .dimensions import check_dimension_list, embed_at_each
from .inputs import check_measurement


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
    _notes: tuple[str, ...] = ()

    def __init__(
        self, reports: Sequence[DistortionReport], *, name: str | None = None
    ) -> None:
        self.reports = reports
        self.name = name

    def _summary(self) -> list[str]:
        scene = CurveScene(self.reports, None, self._notes)
        return scene.caption() if self.reports else ["no reports"]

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
            display._notes = (f"measured against {result.reference_name}",)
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
