"""Drawing distortion against the dimension."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.text import Text
from numpy.typing import ArrayLike

from .._scene import PALETTE, CurveScene, Options
from .._stats import distortion_quantile
from .._utils import jl_min_dim
from .caption import set_heading
from .drawing import Drawing, new_figure
from .keywords import check_keywords, merged
from .sizes import font_size
from .style import dress_chart, ink, round_numbers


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
    dress_chart(ax, "Dimensions", "Distortion, |ratio − 1|", (left, right), True)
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
    caption = drawing.add(set_heading(ax, scene.title, scene.caption()))
    return CurveArtists(drawing, *lines, legend, caption)
