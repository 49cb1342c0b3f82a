"""The Display of one distortion report."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from matplotlib.collections import PathCollection
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from .._jl import JLCheckTransformer
from .._utils.embedding import embed
from .._utils.rows import sample_rows
from .._utils.steps import flatten
from .._utils.text import format_count, format_share
from .._utils.validation import (
    Array,
    Seed,
    check_choice,
    check_matrix,
    make_rng,
)
from ..metrics import DistortionReport, distortion_report
from ..metrics._distortion import paired_spaces
from .base import KEEP, Display, Drawing, Options, merged, new_figure
from .caption import set_heading
from .colors import PALETTE
from .inputs import check_lengths, check_measurement
from .style import dress_chart, ink

SHEPARD_PAIRS = 10_000
N_BARS = 80
BAND = {"facecolor": PALETTE[2], "alpha": 0.2, "linewidth": 0}


@dataclass(frozen=True)
class DistortionOptions(Options):
    """The keywords of ``DistortionDisplay.plot``, with their defaults."""

    kind: str = "histogram"
    hist_kwargs: Any = None
    scatter_kwargs: Any = None
    band_kwargs: Any = None

    def __post_init__(self) -> None:
        check_choice(self.kind, "kind", ("histogram", "shepard"))
        self.check_artists(
            hist_kwargs="stairs", scatter_kwargs="scatter", band_kwargs="axvspan"
        )


def _sample_distances(
    X: Any, Z: Any, report: DistortionReport, rescale: bool, random_state: Seed
) -> Array:
    """Return the distances before and after of the worst pair and of random ones."""
    if report.worst_pair is None:
        return np.zeros((0, 2))
    rng = make_rng(random_state)
    size = report.n_samples_checked
    checked = sample_rows(X.shape[0], size, rng)  # as the report drew them
    rows = np.union1d(checked, report.worst_pair)
    before, after = paired_spaces(X[rows], Z[rows], rescale)
    n = len(rows)
    if n * (n - 1) // 2 <= SHEPARD_PAIRS:
        i, j = np.triu_indices(n, 1)
    else:
        worst = np.searchsorted(rows, report.worst_pair)[:, None]
        i, j = np.hstack([worst, rng.integers(n, size=(2, SHEPARD_PAIRS - 1))])
    squared = np.column_stack([before.pairs(i, j), after.pairs(i, j)])
    return np.ldexp(np.sqrt(squared[squared[:, 0] > 0]), -before.exponent)


def _bars(report: DistortionReport) -> tuple[Array, Array, bool]:
    """Return the share of pairs in each bar, the edges, and if they are logarithmic."""
    if not report.n_pairs:
        return np.zeros(1), np.array([0, 2.0]), False
    low, high, eps = report.min_ratio, report.max_ratio, report.eps
    is_log = high > 10
    if is_log:
        edges = np.geomspace(max(min(low, 1 - eps), high * 1e-9), high, N_BARS + 1)
    else:
        edges = np.linspace(min(low, 1 - eps), max(high, 1 + eps), N_BARS + 1)
    upto = np.append(0, np.cumsum(report.histogram_counts)) / report.n_pairs
    inner = np.interp(edges[1:-1], report.histogram_edges, upto, left=0)
    return np.diff(np.r_[0, inner, 1]), edges, is_log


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

    estimator_: Any
    _options = DistortionOptions()
    _notes: tuple[str, ...] = ()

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

    @classmethod
    def from_estimator(
        cls,
        estimator: Any,
        X: Any,
        y: Any = None,
        *,
        eps: float | None = None,
        rescale: bool = False,
        max_samples: int | None = 5000,
        reference: str = "auto",
        name: str | None = None,
        n_jobs: int | None = None,
        random_state: Seed = 0,
        verbose: bool = False,
        ax: Any = None,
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
            display._notes += (f"measured against {result.reference_name}",)
        return display.plot(ax, **plot_params)

    @classmethod
    def from_embedding(
        cls,
        embedding: Any,
        *,
        X: Any,
        eps: float | None = None,
        rescale: bool = False,
        max_samples: int | None = 5000,
        name: str | None = None,
        n_jobs: int | None = None,
        random_state: Seed = 0,
        verbose: bool = False,
        ax: Any = None,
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
    def _measured(cls, X: Any, Z: Any, name: str | None, **params: Any) -> Self:
        X, Z = check_matrix(X, "X"), check_matrix(Z, "embedding")
        check_lengths(X.shape[0], "X", embedding=Z)
        report = distortion_report(X, Z, **params)
        distances = _sample_distances(
            X, Z, report, params["rescale"], params["random_state"]
        )
        display = cls(report, distances=distances, name=name)
        display._notes = ("rescaled",) if params["rescale"] else ()
        return display

    def _caption_lines(self) -> list[str]:
        report = self.report
        parts = ["no pair to check"]
        if report.n_pairs:
            parts = [
                f"{'' if report.exact else '≈'}{format_share(report.violation_rate)} "
                "of pairs outside the band",
                f"ratios {report.min_ratio:.3g} to {report.max_ratio:.3g}",
            ]
        scope = "exact" if report.exact else f"sampled from {report.n_samples:,} rows"
        about = [
            format_count(report.n_components, "component"),
            f"{format_count(report.n_pairs, 'pair')}, {scope}",
            *self._notes,
        ]
        return [" · ".join(parts), " · ".join(about)]

    def _plot_histogram(self, drawing: Drawing, options: DistortionOptions) -> None:
        ax, eps = drawing.ax, self.report.eps
        band = merged(BAND, options.band_kwargs, Patch)
        self.band_ = drawing.add(ax.axvspan(1 - eps, 1 + eps, **band))
        shares, edges, is_log = _bars(self.report)
        style = merged(
            {"fill": True, "facecolor": PALETTE[0], "alpha": 0.85, "linewidth": 0},
            options.hist_kwargs,
            Patch,
        )
        self.histogram_ = drawing.add(ax.stairs(shares, edges, **style))
        margin = max(0.04 * (edges[-1] - edges[0]), eps / 2)
        limits = (
            (edges[0] / 1.2, edges[-1] * 1.2)
            if is_log
            else (edges[0] - margin, edges[-1] + margin)
        )
        dress_chart(
            ax, "Squared distance after / before", "Share of pairs", limits, is_log
        )
        ax.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
        ax.yaxis.set_major_formatter("{x:.1%}")
        ax.set_ylim(0, 1.15 * (shares.max() or 1))

    def _plot_shepard(
        self, drawing: Drawing, options: DistortionOptions, distances: Array
    ) -> None:
        ax, eps = drawing.ax, self.report.eps
        right, top = 1.04 * distances.max(axis=0) if len(distances) else (1.0, 1.0)
        wedge = np.sqrt([0, 1 - eps, 1 + eps]) * right
        band = merged(BAND, options.band_kwargs, Patch)
        self.band_ = drawing.add(*ax.fill([0, right, right], wedge, **band))
        drawing.add(*ax.plot([0, right], [0, right], color=ink(ax, 0.6), linewidth=0.7))
        many = len(distances) > 1000
        defaults: dict[str, Any] = {
            "s": 4 if many else 14,
            "alpha": 0.35 if many else 0.8,
            "linewidth": 0,
            "rasterized": many,
            "zorder": 1.5,
        }
        if "c" not in (options.scatter_kwargs or {}):
            defaults["facecolor"] = [PALETTE[0]]
        style = merged(defaults, options.scatter_kwargs, PathCollection)
        self.scatter_ = drawing.add(ax.scatter(*distances.T, **style))
        dress_chart(ax, "Distance before", "Distance after", (0, right))
        ax.set_ylim(0, max(top, wedge[2]))

    def plot(
        self,
        ax: Any = None,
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
        drawing = self._begin(self._own_axes(ax) or new_figure().add_subplot())
        self._options = options
        self.histogram_ = self.scatter_ = None
        if options.kind == "shepard":
            self._plot_shepard(drawing, options, np.asarray(self.distances))
        else:
            self._plot_histogram(drawing, options)

        self.legend_ = drawing.add(
            drawing.ax.legend(
                [self.band_],
                [f"within eps={self.report.eps:g}"],
                loc="upper left" if options.kind == "shepard" else "upper right",
                fontsize="small",
                framealpha=0.9,
                edgecolor="none",
            )
        )
        self.caption_ = drawing.add(
            set_heading(drawing.ax, self.name, self._caption_lines())
        )
        return self
