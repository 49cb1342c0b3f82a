"""Framed images on a map, chosen and laid out anew at every draw."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import GraphicsContextBase, RendererBase
from matplotlib.colors import to_rgba
from matplotlib.lines import Line2D
from matplotlib.path import Path
from matplotlib.transforms import Affine2D, Bbox, BboxTransformTo, IdentityTransform
from matplotlib.typing import ColorType
from PIL import Image

from .._scene import ImageSource, MapOptions, Scene
from .._utils import Array
from .screen import Layer, axes_side, rows_in_view, to_pixels
from .style import background, ink, is_dark, scaled, without_transparency
from .thumbnail_layout import Layout


def _draw_image(
    renderer: RendererBase,
    gc: GraphicsContextBase,
    ax: Axes,
    image: Image.Image,
    box: Bbox,
    style: Mapping,
) -> None:
    """Draw ``image`` so that it fills ``box``, in display coordinates."""
    # Vector formats scale an image themselves, so they get enough pixels for print.
    is_vector = renderer.option_scale_image()
    zoom = 4 if is_vector else renderer.get_image_magnification()
    size = max(round(box.width * zoom), 1), max(round(box.height * zoom), 1)
    interpolation = style.get("interpolation", "auto")
    crisp = interpolation in ("nearest", "none")
    if interpolation == "auto":
        crisp = size[0] >= 2 * image.width
    resample = Image.Resampling.NEAREST if crisp else Image.Resampling.LANCZOS
    pixels = np.array(image.resize(size, resample))[::-1]
    pixels[..., 3] = pixels[..., 3] * style.get("alpha", 1)
    pixels = without_transparency(pixels, ax)
    scale = (Affine2D().scale(box.width, box.height),) if is_vector else ()
    renderer.draw_image(gc, box.x0, box.y0, np.ascontiguousarray(pixels), *scale)


def draw_framed(
    renderer: RendererBase,
    image: Image.Image,
    box: Bbox,
    color: ColorType,
    ax: Axes,
    style: Mapping,
) -> Bbox:
    """Draw ``image`` in the largest frame that fits in ``box``; return that frame."""
    auto = np.clip(box.width / to_pixels(renderer, 19), 0.7, 1.4)
    edge = to_pixels(renderer, style.get("linewidth", auto))
    if edge and not renderer.option_scale_image():
        edge = max(round(edge), 1)
    side = max(box.width - 2 * edge, 1)
    margins = np.floor((side - np.multiply(image.size, side / max(image.size))) / 2)
    margins = np.minimum(margins, (side - 1) // 2)
    box = Bbox([box.p0 + margins, box.p1 - margins])
    inner, ground = box.padded(-edge), tuple(background(ax))
    gc = renderer.new_gc()
    gc.set_linewidth(0)
    gc.set_snap(False)
    for area, fill in ((box, style.get("edgecolor", color)), (inner, ground)):
        if to_rgba(fill)[3] and (area is inner or edge):
            renderer.draw_path(
                gc, Path.unit_rectangle(), BboxTransformTo(area), to_rgba(fill)
            )
    _draw_image(renderer, gc, ax, image, inner, style)
    gc.restore()
    return box


class Thumbnails(Layer):
    """The images of usual rows, clear of each other, of labels and of the edges.

    One that would hide much of its island stands beside it, on a line to its row.

    Attributes
    ----------
    indices : ndarray
        The positions of the rows shown in the last draw.
    bboxes : list of Bbox
        Their frames, in display coordinates.
    """

    def __init__(self, scene: Scene, images: ImageSource, options: MapOptions) -> None:
        super().__init__()
        self.set_zorder(11)
        self.scene, self.images, self.style = scene, images, options.image_kwargs
        count, size = options.max_thumbnails, options.thumbnail_size
        self.count = None if count == "auto" else int(count)
        self.size = None if size == "auto" else float(size)
        self.indices = np.zeros(0, dtype=np.intp)

    def _draw_line(self, center: Array, row: Array, renderer: RendererBase) -> None:
        """Join a thumbnail to its row, which gets a dot."""
        line = Line2D(*np.transpose([center, row]), color=ink(self.axes, 0.85))
        line.set(linewidth=scaled(0.7), marker="o", markersize=scaled(2), markevery=[1])
        line.set(markeredgewidth=0, figure=self.figure, transform=IdentityTransform())
        line.draw(renderer)

    def draw(self, renderer: RendererBase) -> None:
        self.indices, self.bboxes = np.zeros(0, dtype=np.intp), []
        if not self.get_visible() or self.count == 0:
            return
        ax = self.axes
        rows, xy = rows_in_view(ax, self.scene)
        if len(rows) == 0:
            return
        across = np.clip(1.5 * np.sqrt(len(rows)), 11, 21)  # larger when there are few
        points = self.size or max(axes_side(ax) / across, 14)
        size = max(round(to_pixels(renderer, points)), 3)
        # The margin covers the rounding to whole pixels, and leaves a gap.
        slot = size + 1 + max(to_pixels(renderer, 1.5), 1)
        layout = Layout(self.scene, rows, xy, slot, ax.bbox, self.obstacles(renderer))
        layout.fill(self.count)
        rows, corners = rows[layout.chosen], np.round(layout.centers - size / 2)
        images = self.images.load(rows.tolist(), is_dark(ax), self.style)
        renderer.open_group("thumbnails", self.get_gid())
        # All lines first, so that none runs over another thumbnail.
        for image, center, own in zip(
            images, layout.centers, xy[layout.chosen], strict=True
        ):
            if image is not None and (center != own).any():
                self._draw_line(center, own, renderer)
        colors = np.array(self.scene.coloring.rgba(rows), dtype=float)
        # A hollow marker's color would make a frame that cannot be seen.
        is_hollow = (np.abs(colors[:, :3] - background(ax)).max(axis=1) < 0.02) | (
            colors[:, 3] == 0
        )
        colors[is_hollow] = to_rgba(ink(ax, 0.75))
        for image, corner, color in zip(images, corners, colors, strict=True):
            if image is not None:
                box = Bbox([corner, corner + size])
                self.bboxes.append(
                    draw_framed(renderer, image, box, color, ax, self.style)
                )
        renderer.close_group("thumbnails")
        self.indices = rows[[image is not None for image in images]]
        self.stale = False
