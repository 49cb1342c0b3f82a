"""Drawing the charts: distortion, distortion against the dimension, and recall."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, StepPatch
from matplotlib.text import Text
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from .._scene import (
    PALETTE,
    CurveScene,
    DistortionScene,
    Options,
    RecallScene,
    caption_lines,
    default_palette,
)
from .._stats import distortion_quantile
from .._utils import check_choice, format_count, jl_min_dim
from .caption import set_heading
from .drawing import Drawing, check_keywords, merged, new_figure
from .style import (
    font_size,
    ink,
    is_filled,
    literal,
    printable,
    round_numbers,
    style_chart,
)

BAND = {"facecolor": PALETTE[2], "alpha": 0.2, "linewidth": 0}

MARKERS = "osD^v<>ph*"


@dataclass(frozen=True)
class DistortionOptions(Options):
    """The keywords of ``DistortionDisplay.plot``, with their defaults."""

    kind: str = "histogram"
    hist_kwargs: dict | None = None
    scatter_kwargs: dict | None = None
    band_kwargs: dict | None = None

    def __post_init__(self) -> None:
        check_choice(self.kind, "kind", ("histogram", "shepard"))
        check_keywords("stairs", self.hist_kwargs)
        check_keywords("scatter", self.scatter_kwargs)
        check_keywords("axvspan", self.band_kwargs)


class DistortionArtists(NamedTuple):
    """What ``draw_distortion`` made; it has either a histogram or a scatter."""

    drawing: Drawing
    band: Patch
    histogram: StepPatch | None
    scatter: PathCollection | None
    legend: Legend
    caption: Text


def _draw_histogram(
    drawing: Drawing, scene: DistortionScene, options: DistortionOptions
) -> tuple[Patch, StepPatch]:
    """Draw the band and the share of pairs at each ratio, and return both."""
    ax, eps = drawing.ax, scene.report.eps
    band_style = merged(BAND, options.band_kwargs, Patch)
    band = drawing.add(ax.axvspan(1 - eps, 1 + eps, **band_style))
    shares, edges, is_log = scene.bars()
    style = merged(
        {"fill": True, "facecolor": PALETTE[0], "alpha": 0.85, "linewidth": 0},
        options.hist_kwargs,
        Patch,
    )
    histogram = drawing.add(ax.stairs(shares, edges, **style))
    margin = max(0.04 * (edges[-1] - edges[0]), eps / 2)
    limits = (
        (edges[0] / 1.2, edges[-1] * 1.2)
        if is_log
        else (edges[0] - margin, edges[-1] + margin)
    )
    style_chart(ax, "Squared distance after / before", "Share of pairs", limits, is_log)
    ax.set_aspect("auto")
    ax.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    ax.yaxis.set_major_formatter("{x:.1%}")
    ax.set_ylim(0, 1.15 * (shares.max() or 1))
    return band, histogram


def _draw_shepard(
    drawing: Drawing, scene: DistortionScene, options: DistortionOptions
) -> tuple[Patch, PathCollection]:
    """Draw the band and distance after against before, and return both."""
    distances = np.asarray(scene.distances)
    ax, eps = drawing.ax, scene.report.eps
    right = 1.04 * distances.max() if len(distances) else 1.0
    wedge = np.sqrt([0, 1 - eps, 1 + eps]) * right
    band_style = merged(BAND, options.band_kwargs, Patch)
    band = drawing.add(*ax.fill([0, right, right], wedge, **band_style))
    drawing.add(*ax.plot([0, right], [0, right], color=ink(ax, 0.6), linewidth=0.7))
    many = len(distances) > 1000
    defaults: dict[str, Any] = {
        "s": 4 if many else 14,
        "alpha": 0.35 if many else 0.8,
        "linewidth": 0
        if is_filled((options.scatter_kwargs or {}).get("marker"))
        else 1,
        "rasterized": many,
        "zorder": 1.5,
    }
    if "c" not in (options.scatter_kwargs or {}):
        defaults["facecolor"] = [PALETTE[0]]
    style = merged(defaults, options.scatter_kwargs, PathCollection)
    scatter = drawing.add(ax.scatter(*distances.T, **style))
    style_chart(ax, "Distance before", "Distance after", (0, right))
    ax.set(ylim=(0, right), aspect="equal")  # so that no distortion is the diagonal
    return band, scatter


def draw_distortion(
    scene: DistortionScene,
    ax: Axes | None,
    options: DistortionOptions,
    *,
    replacing: Drawing | None = None,
) -> DistortionArtists:
    """Draw ``scene`` on ``ax``, or in a new figure, and return the artists."""
    drawing = Drawing(ax or new_figure().add_subplot(), replacing)
    histogram = scatter = None
    if options.kind == "shepard":
        band, scatter = _draw_shepard(drawing, scene, options)
    else:
        band, histogram = _draw_histogram(drawing, scene, options)
    legend = drawing.ax.legend(
        [band],
        [f"within eps={scene.report.eps:g}"],
        loc="upper left" if options.kind == "shepard" else "upper right",
        fontsize=font_size("legend.fontsize", "small"),
        framealpha=0.9,
        edgecolor="none",
    )
    caption = set_heading(drawing.ax, scene.title, caption_lines(scene.caption()))
    return DistortionArtists(
        drawing, band, histogram, scatter, drawing.add(legend), drawing.add(caption)
    )


@dataclass(frozen=True)
class CurveOptions(Options):
    """The keywords of ``DistortionCurveDisplay.plot``, with their defaults."""

    worst_kwargs: dict | None = None
    percentile_kwargs: dict | None = None
    bound_kwargs: dict | None = None

    def __post_init__(self) -> None:
        for given in (self.worst_kwargs, self.percentile_kwargs, self.bound_kwargs):
            check_keywords("plot", given)


class CurveArtists(NamedTuple):
    """What ``draw_curve`` made."""

    drawing: Drawing
    worst_line: Line2D
    percentile_line: Line2D
    bound_line: Line2D
    eps_line: Line2D
    legend: Legend
    caption: Text


def draw_curve(
    scene: CurveScene,
    ax: Axes | None,
    options: CurveOptions,
    *,
    replacing: Drawing | None = None,
) -> CurveArtists:
    """Draw ``scene`` on ``ax``, or in a new figure, and return the artists."""
    drawing = Drawing(ax or new_figure().add_subplot(), replacing)
    ax, reports = drawing.ax, scene.reports

    def line(
        x: ArrayLike, y: ArrayLike, given: dict | None = None, **defaults: Any
    ) -> Line2D:
        return drawing.add(drawing.ax.plot(x, y, **merged(defaults, given, Line2D))[0])

    dimensions, eps = [report.n_components for report in reports], reports[0].eps
    worst = np.array([report.max_distortion for report in reports])
    typical = np.array(
        [
            distortion_quantile(r.histogram_counts, r.histogram_edges, 0.99)
            for r in reports
        ]
    )
    promised = np.geomspace(eps / 30, 0.999, 200)
    n_samples = max(reports[0].n_samples, 2)
    needed = [float(jl_min_dim(n_samples, each)) for each in promised]
    left = dimensions[0] / 1.25
    right = max(dimensions[-1], reports[0].jl_min_dim) * 1.25
    worst_line = line(
        dimensions,
        worst,
        options.worst_kwargs,
        color=PALETTE[3],
        marker="o",
        ms=4,
        label="worst pair",
    )
    percentile_line = line(
        dimensions,
        typical,
        options.percentile_kwargs,
        color=PALETTE[0],
        marker="s",
        ms=4,
        label="99th percentile",
    )
    bound_line = line(
        needed,
        promised,
        options.bound_kwargs,
        color=ink(ax, 0.75),
        ls="--",
        label="JL bound",
    )
    eps_line = line(
        [left, right],
        [eps, eps],
        color=PALETTE[2],
        lw=1,
        zorder=1,
        label=f"eps={eps:g}",
    )
    style_chart(ax, "Dimensions", "Distortion, |ratio − 1|", (left, right), True)
    # Linear near zero, which is where a lossless projection is.
    knee, top = round_numbers(eps / 5, eps)[0], 1.3 * np.nanmax([*worst, 1.0])
    ax.set_yscale("symlog", linthresh=knee, linscale=0.3)
    ax.set(yticks=[0, *round_numbers(knee, top)], ylim=(-0.1 * knee, top))
    ax.yaxis.set_major_formatter("{x:,g}")
    lines = worst_line, percentile_line, bound_line, eps_line
    legend = drawing.add(
        ax.legend(
            handles=lines, fontsize=font_size("legend.fontsize", "small"), frameon=False
        )
    )
    caption = drawing.add(set_heading(ax, scene.title, caption_lines(scene.caption())))
    return CurveArtists(drawing, *lines, legend, caption)


@dataclass(frozen=True)
class RecallOptions(Options):
    """The keywords of ``NeighborRecallDisplay.plot``, with their defaults."""

    line_kwargs: dict | None = None

    def __post_init__(self) -> None:
        check_keywords("plot", self.line_kwargs)


class RecallArtists(NamedTuple):
    """What ``draw_recall`` made."""

    drawing: Drawing
    lines: dict[str, Line2D]
    bands: dict[str, Artist]
    chance_line: Line2D | None
    legend: Legend
    caption: Text


def draw_recall(
    scene: RecallScene,
    ax: Axes | None,
    options: RecallOptions,
    *,
    replacing: Drawing | None = None,
) -> RecallArtists:
    """Draw ``scene`` on ``ax``, or in a new figure, and return the artists."""
    drawing = Drawing(ax or new_figure((7, 5)).add_subplot(), replacing)
    ax, lines, bands = drawing.ax, {}, dict[str, Artist]()
    colors = default_palette(len(scene.curves))
    for position, (name, (x, y)) in enumerate(scene.curves.items()):
        look = {"color": colors[position], "marker": MARKERS[position % 10], "ms": 3.5}
        (line,) = ax.plot(x, y, **merged(look, options.line_kwargs, Line2D))
        lines[name] = drawing.add(line)
        if name in scene.intervals:
            low, high = scene.intervals[name]
            band = ax.fill_between(
                x, low, high, color=line.get_color(), alpha=0.2, lw=0
            )
            bands[name] = drawing.add(band)
    every_x = np.concatenate([x for x, _ in scene.curves.values()])
    first, last = every_x.min(), every_x.max()
    handles, names, chance_line = list(lines.values()), scene.legend_names(), None
    if scene.n_neighbors is None:
        labels = "Neighbors of each row, k", "Share of the k neighbors kept"
        sizes = np.geomspace(first, last, 100)
        chance = sizes / (scene.n_samples - 1)
        chance_line = drawing.add(ax.plot(sizes, chance, "--", color=ink(ax, 0.55))[0])
        handles, names = [*handles, chance_line], [*names, "chance"]
    else:
        labels = (
            "Dimensions",
            f"Share of {format_count(scene.n_neighbors, 'neighbor')} kept",
        )
    style_chart(ax, *labels, (first / 1.15, last * 1.15), log_x=True)
    if scene.n_neighbors is not None and len(ticks := np.unique(every_x)) <= 10:
        ax.set_xticks(ticks)
        ax.set_xticks([], minor=True)
    ax.set_ylim(0, 1.02)
    ax.yaxis.set_major_formatter("{x:.0%}")
    ax.grid(axis="y", color=ink(ax, 0.1))
    # The names come later, for matplotlib drops those that start with "_".
    legend = ax.legend(
        handles,
        ["x"] * len(names),
        fontsize=font_size("legend.fontsize", "small"),
        frameon=False,
    )
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set(text=printable(name), **literal([name]))
    caption = drawing.add(set_heading(ax, scene.title, caption_lines(scene.caption())))
    return RecallArtists(
        drawing, lines, bands, chance_line, drawing.add(legend), caption
    )
