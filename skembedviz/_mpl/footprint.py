"""The mark that a map leaves on its axes, by which later maps can join it.

The first map on the axes has the title and the frame. A later one is an overlay.
"""

from collections.abc import Iterable

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.layout_engine import TightLayoutEngine
from matplotlib.transforms import Bbox

from .._scene import Scene
from .._utils import Array
from .drawing import Drawing, root_figure
from .legends import SideKeys


class Footprint(Artist):
    """An invisible artist that holds the scene of one map, and the room it took."""

    axes: Axes

    def __init__(self, extent: Array, scene: Scene) -> None:
        super().__init__()
        self.extent = extent
        self.scene = scene
        self.n_footnote_lines = 0
        self.keys = SideKeys()
        self.set(in_layout=not scene.is_overlay, clip_on=False)

    def get_tightbbox(self, renderer: RendererBase | None = None) -> Bbox | None:
        """Return the room that the axes would need if they filled their cell.

        An equal aspect leaves slack, in which constrained layout believes the title
        and the keys to fit. It then takes the slack away, and they are cut off.
        """
        ax = self.axes
        engine, place = root_figure(ax).get_layout_engine(), ax.get_subplotspec()
        if engine is None or ax.name == "3d":
            return None
        cell = ax.get_position(original=True)
        if place and isinstance(engine, TightLayoutEngine):  # it ignores ``make_room``
            cell = place.get_position(root_figure(ax))
        cell = cell.transformed(ax.figure.transSubfigure)
        self.set_in_layout(False)
        for text in ax.texts:  # a caption may wrap now, and so move the title
            text.get_window_extent(renderer)
        needed = ax.get_tightbbox(renderer) or ax.bbox
        self.set_in_layout(True)
        return Bbox.from_extents(
            *(cell.extents + np.subtract(needed.extents, ax.bbox.extents))
        )


def other_maps(ax: Axes | None, own: Iterable[Drawing] = ()) -> list[Footprint]:
    """Return the footprints on ``ax`` that are not part of the drawings ``own``."""
    artists = [] if ax is None else list(ax.artists)
    ignored = [artist for drawing in own for artist in drawing.artists]
    return [a for a in artists if isinstance(a, Footprint) and a not in ignored]


def scenes_below(ax: Axes | None, own: Iterable[Drawing]) -> list[Scene]:
    """Return the other maps on ``ax`` unless all are overlays, and else none."""
    scenes = [footprint.scene for footprint in other_maps(ax, own)]
    return [] if all(scene.is_overlay for scene in scenes) else scenes


def linked_maps(ax: Axes) -> list[Footprint]:
    """Return the footprints on the other axes that share limits with ``ax``."""
    groups = ax.get_shared_x_axes(), ax.get_shared_y_axes()
    siblings = {other for group in groups for other in group.get_siblings(ax)} - {ax}
    return [footprint for other in siblings for footprint in other_maps(other)]
