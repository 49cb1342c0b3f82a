"""Drawing the distortion of one embedding."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.legend import Legend
from matplotlib.patches import Patch, StepPatch
from matplotlib.text import Text
from matplotlib.ticker import MaxNLocator

from .._scene import PALETTE, DistortionScene, Options
from .._utils import check_choice
from .caption import set_heading
from .drawing import Drawing, new_figure
from .keywords import check_keywords, merged
from .sizes import font_size
from .style import dress_chart, ink, is_filled

BAND = {"facecolor": PALETTE[2], "alpha": 0.2, "linewidth": 0}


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
    dress_chart(ax, "Squared distance after / before", "Share of pairs", limits, is_log)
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
    dress_chart(ax, "Distance before", "Distance after", (0, right))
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
    caption = set_heading(drawing.ax, scene.title, scene.caption())
    return DistortionArtists(
        drawing, band, histogram, scatter, drawing.add(legend), drawing.add(caption)
    )
