"""A wash of each region's color under its points, which makes it read as one."""

import numpy as np
from matplotlib.backend_bases import RendererBase
from PIL import Image
from scipy.ndimage import gaussian_filter

from .._scene import Scene
from .screen import Layer, rows_in_view
from .style import without_transparency

CELLS = 150  # along each side of the axes
STRENGTH = 0.2  # its opacity where the rows are at least usually dense


class Tint(Layer):
    """The colors of the rows in view, blurred anew at every draw."""

    def __init__(self, scene: Scene) -> None:
        super().__init__()
        self.set_zorder(0.5)
        self.scene = scene

    def draw(self, renderer: RendererBase) -> None:
        ax, box = self.axes, self.axes.bbox
        rows, xy = rows_in_view(ax, self.scene)
        if not self.get_visible() or len(rows) == 0:
            return
        x, y = np.minimum((xy - box.p0) / box.size * CELLS, CELLS - 1).astype(int).T
        sums = np.zeros((CELLS, CELLS, 4))
        np.add.at(
            sums, (y, x), np.c_[self.scene.coloring.rgba(rows)[:, :3], np.ones(len(x))]
        )
        blur = 1.7 * np.sqrt(box.width * box.height) / box.size[::-1]
        sums = gaussian_filter(sums, (*blur, 0), mode="constant")
        density = sums[..., 3].copy()
        sums /= np.maximum(density, 1e-12)[..., None]
        sums[..., 3] = STRENGTH * np.tanh(3 * density / np.median(density[y, x]))
        zoom = renderer.get_image_magnification()
        size = max(round(box.width * zoom), 1), max(round(box.height * zoom), 1)
        coarse = Image.fromarray((255 * sums).round().astype(np.uint8))
        pixels = np.array(coarse.resize(size, Image.Resampling.BILINEAR))
        gc = renderer.new_gc()
        gc.set_clip_rectangle(box)
        renderer.draw_image(gc, box.x0, box.y0, without_transparency(pixels, ax))
        gc.restore()
        self.stale = False
