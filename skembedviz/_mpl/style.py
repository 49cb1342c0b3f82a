"""Ink and sizes that suit the user's style, and text that stays as typed."""

import re
from collections.abc import Iterable
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.colors import to_rgba
from matplotlib.font_manager import FontProperties
from matplotlib.markers import MarkerStyle
from matplotlib.patheffects import Stroke
from matplotlib.text import Text
from matplotlib.ticker import LogLocator, NullFormatter
from numpy.typing import ArrayLike

from .._utils import Array

CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
DEFAULT_FONT_SIZE = 10  # points, which all our other sizes are given for
LEAST_FONT_SIZE = 8

ALERT = (0.84, 0.1, 0.2, 1.0)
CJK_FAMILIES = (
    "Noto Sans CJK SC",
    "Noto Sans CJK JP",
    "PingFang SC",
    "Microsoft YaHei",
    "Arial Unicode MS",
    "WenQuanYi Zen Hei",
)


def scaled(size: float) -> float:
    """Return a size that grows with ``font.size``."""
    return size * mpl.rcParams["font.size"] / DEFAULT_FONT_SIZE


def setting(key: Any, ours: Any) -> Any:
    """Return one of the rcParams if the user has changed it, and else ``ours``."""
    return ours if mpl.rcParams[key] == mpl.rcParamsDefault[key] else mpl.rcParams[key]


def font_size(key: str, ours: str | float) -> float:
    """Return the points of a kind of text, such as "legend.fontsize"."""
    size = ours if isinstance(ours, str) else scaled(ours)
    return FontProperties(size=setting(key, size)).get_size_in_points()


def figure_size(width: float, height: float) -> tuple[float, float]:
    """Return the inches of a grid: as wide as ``figure.figsize``, if that was set."""
    own = setting("figure.figsize", (width, height))[0]
    return own, height * own / width


def background(ax: Axes) -> Array:
    """Return the RGB color that shows behind the points."""
    for color in (ax.get_facecolor(), ax.figure.get_facecolor()):
        if to_rgba(color)[3] > 0:
            return np.array(to_rgba(color)[:3])
    return np.ones(3)


def luminance(rgb: ArrayLike) -> float:
    """Return how light a color looks, from 0 to 1."""
    return float(np.dot(np.asarray(rgb)[:3], [0.299, 0.587, 0.114]))


def is_dark(ax: Axes) -> bool:
    """Tell whether the axes have a dark background."""
    return luminance(background(ax)) < 0.5


def ink(ax: Axes, strength: float = 1.0) -> tuple[float, float, float]:
    """Return a neutral color, from the background (0) to its opposite (1)."""
    return tuple(background(ax) * (1 - strength) + strength * is_dark(ax))


def legible(color: Array | tuple[float, ...], ax: Axes) -> tuple[float, float, float]:
    """Return ``color``, darkened or lightened until text in it is easy to read."""
    rgb, lightness = np.array(color[:3]), luminance(color)
    if is_dark(ax):
        return tuple(1 - (1 - rgb) * min(1, 0.34 / max(1 - lightness, 1e-9)))
    return tuple(rgb * min(1, 0.36 / max(lightness, 1e-9)))


def printable(text: str) -> str:
    """Return a text with its control characters escaped, for XML cannot hold them."""
    return CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def literal(texts: Iterable[str]) -> dict[str, Any]:
    """Return the properties under which a ``Text`` shows these strings as typed."""
    properties: dict[str, Any] = {"parse_math": False, "usetex": False}
    if any(max(text, default="") >= "\u2e80" for text in texts):
        from matplotlib.font_manager import get_font_names

        installed = [name for name in CJK_FAMILIES if name in get_font_names()]
        properties["fontfamily"] = [*mpl.rcParams["font.family"], *installed]
    return properties


def round_numbers(low: float, high: float) -> Array:
    """Return ticks for a logarithmic axis: 1, 2 and 5, or decades on a long one."""
    ticks = LogLocator(
        subs=(1, 2, 5) if high < 2000 * low else (1,), numticks=12
    ).tick_values(low, high)
    return np.array([tick for tick in ticks if low <= tick <= high])


def style_chart(
    ax: Axes, xlabel: str, ylabel: str, xlim: tuple[float, float], log_x: bool = False
) -> None:
    """Label and scale the axes of an ordinary chart, with plain numbers as ticks."""
    ax.set_xscale("log" if log_x else "linear")
    ax.set_yscale("linear")
    ax.set(xlabel=xlabel, ylabel=ylabel, xlim=xlim)
    if log_x:
        ax.set_xticks(round_numbers(*xlim))
        ax.xaxis.set_major_formatter("{x:,g}")
        ax.xaxis.set_minor_formatter(NullFormatter())
    ax.spines[["top", "right"]].set_visible(False)


def without_transparency(pixels: Array, ax: Axes) -> Array:
    """Return RGBA bytes as they are; for PostScript, blended into the background.

    PostScript has no transparency, and would show whatever color is under it.
    """
    if ax.figure.canvas.get_default_filetype() not in ("ps", "eps"):
        return pixels
    alpha = pixels[..., 3:] / 255
    blended = pixels * alpha + 255 * np.append(background(ax), 1) * (1 - alpha)
    blended[..., 3] = 255
    return blended.round().astype(np.uint8)


def is_filled(marker: Any) -> bool:
    """Tell whether a marker has a face; None is the default of a scatter."""
    marker = mpl.rcParams["scatter.marker"] if marker is None else marker
    return MarkerStyle(marker).is_filled()


def draw_with_halo(text: Text, color: Array, renderer: RendererBase) -> None:
    """Draw ``text`` on an outline of ``color``, unless it has a box or an effect."""
    # The halo is a pass of its own, or vector formats would lose the text.
    if not (text.get_path_effects() or text.get_bbox_patch()):
        width = 0.38 * float(text.get_fontsize())
        text.set_path_effects([Stroke(linewidth=width, foreground=color)])
        text.draw(renderer)
        text.set_path_effects([])
    text.draw(renderer)
