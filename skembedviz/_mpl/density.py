"""Rasters that are made anew at every draw: the density of the rows, and their tint."""

import numpy as np
from matplotlib.backend_bases import RendererBase
from PIL import Image
from scipy.ndimage import gaussian_filter

from .._scene import Coloring, Rows, Scene
from .._utils import Array, slices
from .screen import CHUNK, Layer, marker_diameter, rows_in_view, to_pixels, to_screen
from .style import without_transparency

LONE_DIAMETER = 2.4  # points; a row with nothing around it is never smaller
LONE_REACH = 4.0  # points around it that count as its surroundings

CELLS = 150  # along each side of the axes
STRENGTH = 0.2  # its opacity where the rows are at least usually dense


def _disc(diameter: float, stride: int) -> tuple[Array, Array]:
    """Return the pixel offsets of a disc, and how much of each pixel it covers."""
    reach = int(diameter / 2 + 0.5)
    dy, dx = np.mgrid[-reach : reach + 1, -reach : reach + 1].reshape(2, -1)
    cover = np.clip(diameter / 2 + 0.5 - np.hypot(dx, dy), 0, 1)
    return (dy * stride + dx)[cover > 0.1], cover[cover > 0.1]


def _lone(at: Array, width: int, cell: int) -> Array:
    """Tell which occupied pixels have hardly any others around them."""
    y, x = np.divmod(at.astype(np.int32), np.int32(width))
    across = width // cell + 3
    cells = (y // cell + 1) * across + x // cell + 1
    counts = np.bincount(cells, minlength=cells.max() + across + 2)
    around = np.add.outer([-across, 0, across], [-1, 0, 1]).ravel()
    few = np.flatnonzero(counts[cells] <= 2)
    return few[counts[cells[few, None] + around].sum(axis=1) <= 2]


class Density(Layer):
    """A raster with the mean color, or the mean value, of the rows in each pixel.

    Attributes
    ----------
    counts : ndarray of shape (height, width)
        The rows in each pixel in the last draw, from the bottom up.
    """

    def __init__(self, points: Array, coloring: Coloring) -> None:
        super().__init__()
        self.set_zorder(0.9)
        self.points, self.coloring = points, coloring
        self.counts = np.zeros((0, 0))

    def _bin(
        self, origin: Array, zoom: float, shape: tuple[int, int], pad: int
    ) -> Array:
        """Return the sums for each pixel, on a grid with ``pad`` more on each side."""
        height, width = shape
        stride = width + 2 * pad
        sums = np.zeros((2, (height + 2 * pad) * stride), dtype=complex)
        for part in slices(len(self.points), CHUNK):
            x, y = to_screen(self.axes, self.points[part])
            for values, start in ((x, origin[0]), (y, origin[1])):
                values -= start
                if zoom != 1:
                    values *= zoom
            inside = (x >= 0) & (x < width) & (y >= 0) & (y < height)
            rows: Rows = part
            if not inside.all():
                rows = np.flatnonzero(inside)
                x, y, rows = x[rows], y[rows], rows + part.start
            at = y.astype(np.intp)
            at *= stride
            at += x.astype(np.intp)
            for total, terms in zip(sums, self.coloring.summands(rows), strict=True):
                np.add.at(total[pad * stride + pad :], at, terms)
        return sums

    def _shade(self, sums: Array, floor: float) -> Array:
        """Return RGBA bytes for occupied pixels; the fuller, the more opaque."""
        rgba = np.empty((sums.shape[1], 4), dtype=np.float32)
        rgba[:, :3], count = self.coloring.mixture(sums)
        crowded = max(np.quantile(count[:: len(count) // 5000 + 1], 0.95), 3)
        fullness = np.minimum(
            np.log(np.maximum(count, 1), dtype="f4") / np.log(crowded), 1
        )
        rgba[:, 3] = (floor + (1 - floor) * fullness) * np.minimum(count, 1)
        return (rgba * 255 + 0.5).astype(np.uint8)

    def draw(self, renderer: RendererBase) -> None:
        if not self.get_visible():
            return
        ax, zoom = self.axes, renderer.get_image_magnification()
        per_point = to_pixels(renderer, 1) * zoom
        origin = np.floor(ax.bbox.p0)
        width, height = np.ceil((ax.bbox.p1 - origin) * zoom).astype(int)
        pad = int(4 * per_point) + 1
        stride = width + 2 * pad
        sums = self._bin(origin, zoom, (height, width), pad)
        inner = np.s_[pad : pad + height, pad : pad + width]
        self.counts = sums[1].imag.reshape(-1, stride)[inner].astype(np.int32)
        if not self.counts.any():
            return

        # The fewer rows are in view, the larger each gets, up to an ordinary marker.
        at = np.flatnonzero(sums[1].imag > 0)
        lone = at[_lone(at, stride, max(int(LONE_REACH * per_point), 1))]
        diameter = marker_diameter(ax, self.counts.sum()) * per_point
        if diameter > 1.3:
            held = sums.take(at, axis=1)
            for offset, cover in zip(*_disc(diameter, stride), strict=True):
                for total, terms in zip(sums, held, strict=True):
                    if offset:
                        np.add.at(total, at + offset, terms * cover)
            at = np.flatnonzero(sums[1].imag > 0)
        image = np.zeros((sums.shape[1], 4), dtype=np.uint8)
        shades = self._shade(sums.take(at, axis=1), 0.7 if diameter > 1.3 else 0.4)
        image.view(np.uint32)[at, 0] = shades.view(np.uint32)[:, 0]
        if diameter < LONE_DIAMETER * per_point:
            dots = image[lone]
            for offset, cover in zip(
                *_disc(LONE_DIAMETER * per_point, stride), strict=True
            ):
                dots[:, 3] = 255 * cover
                image[lone + offset] = dots
        pixels = image.reshape(-1, stride, 4)[inner]
        if (alpha := self.get_alpha()) is not None:
            pixels[..., 3] = pixels[..., 3] * alpha
        gc = renderer.new_gc()
        gc.set_clip_rectangle(ax.bbox)
        renderer.draw_image(
            gc,
            origin[0],
            origin[1],
            np.ascontiguousarray(without_transparency(pixels, ax)),
        )
        gc.restore()
        self.stale = False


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
