"""The colors themselves: ours, or those that the user asks for."""

from collections.abc import Collection, Mapping
from typing import Any, TypeAlias

import matplotlib as mpl
import numpy as np
from matplotlib import colors as mcolors
from matplotlib.colors import Colormap
from scipy.spatial.distance import cdist

from .._analysis import Classes
from .._utils import Array, format_count, sample_groups

Colors: TypeAlias = Any  # a colormap or its name, a list, a mapping by class, or None

# The first ten stay apart from each other and from gray under the three kinds of
# color blindness. The others fill the widest gaps that remain in normal vision, new
# hues before new shades.
PALETTE = mcolors.to_rgba_array(
    """#326cf8 #ff6c00 #00b05c #cb005d #753abf #5cc6f6 #cb70ca #7e4e00 #d4c930 #006c89
    #ffb4d2 #0000c3 #4bf0c3 #691e4b #b48700 #006900 #9696ff #b400a5 #5af02d #965a78
    #960000 #b44bff #2d3c87 #f06987 #ffb478 #00a5a5 #ff3cc3 #69875a #ff002d #0096e1
    """.split()  # noqa: SIM905
)
GRAY = (0.62, 0.62, 0.62, 1.0)
FAINT = (0.8, 0.8, 0.8, 1.0)
SHADES = (0, 0.5, -0.5, 0.27, -0.27, 0.66, -0.68)  # of the way to white, or to black
ALIKE = 0.5  # a distance in RGB, within which one color may be taken for another
# No ramp comes close to black or white, so all suit light and dark styles.
RAMP = mcolors.ListedColormap(mpl.colormaps["viridis"](np.linspace(0.12, 0.94, 256)))
SECOND_RAMP = mcolors.ListedColormap(mpl.colormaps["OrRd"](np.linspace(0.2, 0.9, 256)))
SCORE_RAMP = mcolors.LinearSegmentedColormap.from_list(
    "scores",
    list(
        zip(
            [0, 0.3, 0.52, 0.68, 0.84, 1],
            ["#8a0f55", "#d81e4a", "#ff8420", "#d9c62b", "#2fb9a5", "#2f62e0"],
            strict=True,
        )
    ),
)


def as_colormap(colors: Colors) -> Colormap | None:
    """Return the colormap that ``colors`` is or names, if it does."""
    if isinstance(colors, str) and colors not in mpl.colormaps:
        raise ValueError(
            f"colors={colors!r} is not a colormap. For single colors, pass a list."
        )
    if isinstance(colors, str):
        return mpl.colormaps[colors]
    return colors if isinstance(colors, Colormap) else None


def is_ramp(colormap: Colormap | None) -> bool:
    """Tell whether ``colormap`` is a gradient, and not a few distinct colors."""
    return colormap is not None and colormap.N > 32


def default_palette(n: int) -> Array:
    """Return our first ``n`` RGBA colors."""
    # Past the fixed colors, steps of irrational size never repeat one.
    steps = np.outer(np.arange(1, n - len(PALETTE) + 1), [0.618034, 0.754878, 0.56984])
    hsv = steps % 1 * [1, 0.45, 0.35] + [0, 0.45, 0.58]
    return np.vstack([PALETTE, mcolors.to_rgba_array(mcolors.hsv_to_rgb(hsv))])[:n]


def _from_mapping(target: Classes, colors: Mapping) -> Array:
    """Return the given color of each class, and ours for one that has none."""
    present = [target.classes[code] for code in target.present]
    given = {v: mcolors.to_rgba(colors[v]) for v in target.classes if v in colors}
    if present and not given:
        raise ValueError(
            f"colors has no color for the classes {present[:10]} of y, but for "
            f"{list(colors)[:10]}."
        )
    usual = dict(zip(target.classes, class_palette(target, None).tolist(), strict=True))
    kept = {
        value: tuple(usual[value])
        for value in present
        if value not in given
        and cdist([usual[value]], list(given.values())).min() > ALIKE / 3
    }
    colors = with_spare_colors(given | kept, present)
    return np.reshape([colors.get(v, GRAY) for v in target.classes], (-1, 4))


def class_palette(target: Classes, colors: Colors) -> Array:
    """Return the RGBA color of each class, of shape (n_classes, 4)."""
    n = len(target.classes)
    if isinstance(colors, Mapping):
        return _from_mapping(target, colors)
    colormap = RAMP if colors is None and target.ordered else as_colormap(colors)
    if colormap is not None and is_ramp(colormap):
        # Interpolated, so that classes outnumbering its entries still differ.
        table = colormap(np.arange(colormap.N))
        at = np.linspace(0, colormap.N - 1, n)
        return np.transpose([np.interp(at, np.arange(colormap.N), c) for c in table.T])
    if colors is None:
        palette = default_palette(n)
        if n > len(PALETTE) and not target.declared:  # the best colors for the largest
            palette[np.argsort(-target.counts[:-1], kind="stable")] = palette.copy()
        return palette
    palette = mcolors.to_rgba_array(
        colormap(np.arange(colormap.N)) if colormap else colors
    )
    if len(palette) < n:
        given = format_count(len(palette), "color")
        raise ValueError(f"colors has {given}, but y has {n} classes.")
    return palette[:n]


def contrasting_colors(points: Array, groups: Array, n_groups: int) -> Array:
    """Return an RGBA color for each group, unlike those of the groups near it."""
    palette = default_palette(max(n_groups, len(PALETTE)))
    if n_groups <= 10:
        return palette[:n_groups]
    rows = sample_groups(groups, 30, np.random.default_rng(0))
    own, places = groups[rows], points[rows] / (np.abs(points[rows]).max() or 1)
    gaps = np.full((n_groups, n_groups), np.inf)
    for group in np.unique(own):
        np.minimum.at(gaps[group], own, cdist(places[own == group], places).min(axis=0))
    # By rank, so that every group has neighbors however far apart they all are.
    ranks = np.argsort(np.argsort(gaps, axis=1), axis=1)
    nearness = 1 / (1 + (np.minimum(ranks, ranks.T) / 6) ** 3)
    red, green, blue = palette[:, :3].T
    opponents = np.c_[
        0.5 * (red + green + blue) / 3, red - green, (red + green) / 2 - blue
    ]
    clash = np.exp(-cdist(opponents, opponents) / 0.2)
    # Groups without rows hold the spare colors, so that every change is a swap.
    nearness = np.pad(nearness, (0, len(palette) - n_groups))
    np.fill_diagonal(nearness, 0)
    chosen = np.arange(len(palette))
    among = clash.copy()  # between the colors that the groups have now
    for group in [*range(n_groups)] * 4:
        now = np.einsum("ij,ij->i", nearness, among)
        # What this group would cost in each other's color, and each other in its own.
        change = nearness[group] @ among + nearness @ among[group] - now - now[group]
        change += 2 * nearness[group] * (among[group] - 1)  # their own clash stays
        other = change.argmin()
        chosen[[group, other]] = chosen[[other, group]]
        among[[group, other]] = among[[other, group]]
        among[:, [group, other]] = among[:, [other, group]]
    return palette[chosen[:n_groups]]


def with_spare_colors(
    known: dict[Any, tuple], classes: list[Any], taken: Collection[tuple] = ()
) -> dict[Any, tuple]:
    """Return the ``known`` colors, and for the other ``classes`` ones that are free."""
    used = {*known.values(), *taken}
    ours = list(map(tuple, default_palette(2 * len(used) + len(classes)).tolist()))
    spare = [color for color in ours if color not in used]
    if foreign := list(
        used.difference(ours)
    ):  # the user's "blue" is not ours, but alike
        is_alike = cdist(spare, foreign).min(axis=1) < ALIKE
        spare = [spare[i] for i in np.argsort(is_alike, kind="stable")]
    new = [value for value in classes if value not in known]
    return known | dict(zip(new, spare, strict=False))


def shaded(color: Array, turn: int) -> Array:
    """Return an RGBA color itself at turn 0, and then lighter and darker in turns."""
    share = SHADES[turn % len(SHADES)]
    rgb = color[:3] + share * (1 - color[:3] if share > 0 else color[:3])
    return np.append(rgb, color[3])
