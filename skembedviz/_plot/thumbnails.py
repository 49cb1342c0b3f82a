"""Framed images on a map, laid out anew at every draw."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.colors import to_rgba
from matplotlib.path import Path
from matplotlib.transforms import Bbox, BboxTransformTo
from PIL import Image

from .colors import Coloring
from .images import ImageSource, draw_image
from .screen import Cloud, Layer, axes_side, clear_of
from .selection import choose_thumbnails
from .style import background, is_dark

IMAGE_OPTIONS = (
    "cmap",
    "norm",
    "vmin",
    "vmax",
    "interpolation",
    "alpha",
    "edgecolor",
    "linewidth",
)


def draw_framed(
    renderer: Any,
    image: Image.Image,
    box: Bbox,
    color: Any,
    ground: Any,
    style: Mapping,
) -> Bbox:
    """Draw ``image`` in the largest frame that fits in ``box``; return that frame."""
    auto = np.clip(box.width / renderer.points_to_pixels(19), 0.7, 1.4)
    edge = renderer.points_to_pixels(style.get("linewidth", auto))
    if edge and not renderer.option_scale_image():
        edge = max(round(edge), 1)
    room = max(box.width - 2 * edge, 1)
    margins = np.floor((room - np.multiply(image.size, room / max(image.size))) / 2)
    margins = np.minimum(margins, (room - 1) // 2)
    box = Bbox([box.p0 + margins, box.p1 - margins])
    inner = box.padded(-edge)
    gc = renderer.new_gc()
    gc.set_linewidth(0)
    gc.set_snap(False)
    for area, fill in ((box, style.get("edgecolor", color)), (inner, ground)):
        if to_rgba(fill)[3] and (area is inner or edge):
            renderer.draw_path(
                gc, Path.unit_rectangle(), BboxTransformTo(area), to_rgba(fill)
            )
    draw_image(renderer, gc, image, inner, style)
    gc.restore()
    return box


class Thumbnails(Layer):
    """The images of typical rows, clear of each other, of labels and of the edges.

    Attributes
    ----------
    indices : ndarray
        The positions of the rows shown in the last draw.
    bboxes : list of Bbox
        Their frames, in display coordinates.
    """

    def __init__(
        self,
        cloud: Cloud,
        source: ImageSource,
        coloring: Coloring,
        count: int | None,
        size: float | None,
        style: Mapping,
    ) -> None:
        super().__init__()
        self.set_zorder(11)
        self.cloud, self.source, self.coloring = cloud, source, coloring
        self.count, self.size, self.style = count, size, style
        self.indices = np.zeros(0, dtype=np.intp)

    def draw(self, renderer: Any) -> None:
        self.indices, self.bboxes = np.zeros(0, dtype=np.intp), []
        if not self.get_visible():
            return
        ax = self.axes
        rows, xy = self.cloud.in_view(ax)
        across = np.clip(1.5 * np.sqrt(len(rows)), 11, 21)  # larger when there are few
        points = self.size or max(axes_side(ax) / across, 14)
        size = max(round(renderer.points_to_pixels(points)), 3)
        # The margin covers the rounding to whole pixels, and leaves a gap.
        slot = size + 1 + max(renderer.points_to_pixels(1.5), 1)
        clear = clear_of(xy, slot / 2, ax.bbox, self.obstacles(renderer))
        chosen = choose_thumbnails(rows, xy, clear, self.cloud.target, slot, self.count)
        rows, corners = rows[chosen], np.round(xy[chosen] - size / 2)
        images = self.source.load(rows.tolist(), is_dark(ax), self.style)
        ground = background(ax)
        renderer.open_group("thumbnails", self.get_gid())
        for image, corner, color in zip(
            images, corners, self.coloring.rgba(rows), strict=True
        ):
            if image is not None:
                box = Bbox([corner, corner + size])
                self.bboxes.append(
                    draw_framed(renderer, image, box, color, ground, self.style)
                )
        renderer.close_group("thumbnails")
        self.indices = rows[[image is not None for image in images]]
        self.stale = False
