"""Framed images on a map, chosen and laid out anew at every draw."""

from collections.abc import Mapping
from typing import cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import GraphicsContextBase, RendererBase
from matplotlib.colors import to_rgba
from matplotlib.path import Path
from matplotlib.transforms import Affine2D, Bbox, BboxTransformTo
from matplotlib.typing import ColorType
from PIL import Image
from scipy.spatial import KDTree

from .._analysis import Classes, Target
from .._scene import ImageSource, MapOptions, Scene
from .._utils import Array
from .screen import Layer, axes_side, clear_of, rows_in_view, to_pixels
from .style import background, is_dark, without_transparency

CANDIDATES = 1500
SPACING = 1.6  # between thumbnails, in their own size, when their number is free
MAX_HIDDEN = 0.4  # share of the points that thumbnails may then cover
POOL = 50  # rows around a spot, among which the usual ones are sought
USUAL = 0.4  # the share of them that count as usual


def _typicality(target: Target, rows: Array, neighbors: Array) -> Array:
    """Return, from 0 to 1, how much each row is like its neighbors on the screen."""
    if target is None:
        return np.ones(len(rows))
    if isinstance(target, Classes):
        return (target.codes[neighbors] == target.codes[rows, None]).mean(axis=1)
    values = np.nan_to_num(target.values[neighbors], posinf=0, neginf=0)
    gap = np.abs(target.values[rows] - np.median(values, axis=1))
    return np.nan_to_num(1 / (1 + 4 * gap / (values.std() or 1)))


def _covered(xy: Array, centers: Array, size: float) -> Array:
    """Return about how many points a thumbnail at each center would cover."""
    cell = ((np.vstack([centers, xy]) - xy.min(axis=0)) * 3 / size).astype(int) + 1
    width = cell[:, 1].max() + 2
    flat = cell[:, 0] * width + cell[:, 1]
    counts = np.bincount(flat[len(centers) :], minlength=flat.max() + width + 2)
    around = np.add.outer([-width, 0, width], [-1, 0, 1]).ravel()
    return counts[flat[: len(centers), None] + around].sum(axis=1)


class _Choice:
    """The thumbnails so far, and how much room they leave each row."""

    def __init__(
        self,
        scene: Scene,
        rows: Array,
        xy: Array,
        clear: Array,
        size: float,
    ) -> None:
        self.distances, self.rows, self.xy, self.size = scene.distances, rows, xy, size
        groups = scene.groups
        is_classes = isinstance(groups, Classes)
        self.codes = cast(Classes, groups).codes[rows] if is_classes else 0 * rows
        self.tree = KDTree(xy, balanced_tree=False, compact_nodes=False)
        self.covered = _covered(xy, xy, size)
        self.gap = np.where(clear, np.inf, 0)  # to the nearest chosen, in sizes
        self.in_sizes = np.ascontiguousarray(xy.T / size)
        self.chosen: list[int] = []
        self.n_hidden = 0

    def steps_from(self, row: int) -> Array:
        """Return how far each row is from this one, in thumbnails along either axis."""
        x, y = self.in_sizes
        return np.maximum(np.abs(x - x[row]), np.abs(y - y[row]))

    def _usual_near(self, spot: int) -> tuple[int, bool]:
        """Return the row to show for a spot, and whether it is a usual one.

        That is the nearest row of its class that has room, and whose input is closer
        to the rows around it than theirs mostly is.
        """
        if self.distances is None or len(self.rows) < 8:
            return spot, True
        reach, pool = self.tree.query(self.xy[spot], min(POOL, len(self.rows)))
        is_near = reach <= max(3 * self.size, reach[7])  # and not on another island
        reach, pool = reach[is_near], pool[is_near]
        distances = np.sort(self.distances(self.rows[pool]), axis=1)
        oddness = distances[:, 1:8].mean(axis=1)
        share_below = np.searchsorted(np.sort(oddness), oddness) / len(pool)
        costs = share_below + 0.12 * reach / self.size
        is_eligible = (self.gap[pool] >= 1) & (self.codes[pool] == self.codes[spot])
        is_eligible &= reach <= 2 * self.size
        if not is_eligible.any():
            return spot, False
        best = np.where(is_eligible, costs, np.inf).argmin()
        return int(pool[best]), bool(share_below[best] <= USUAL)

    def take(self, spot: int, at_any_rate: bool) -> None:
        """Show a usual row at or near ``spot``; any row if it must have one."""
        row, is_usual = self._usual_near(spot)
        if is_usual or at_any_rate:
            self.chosen.append(row)
            self.n_hidden += self.covered[row] - 1
            np.minimum(self.gap, self.steps_from(row), out=self.gap)


def _spots(xy: Array, clear: Array, codes: Array, size: float) -> Array:
    """Return the rows that are clear; of many, one of each class in each small cell."""
    spots = np.flatnonzero(clear)
    if len(spots) <= CANDIDATES:
        return spots
    cell = (xy[spots] * 2.5 / size).astype(np.int64)
    keys = (cell[:, 0] * 2**16 + cell[:, 1]) * 2**24 + codes[spots]
    return spots[np.sort(np.unique(keys, return_index=True)[1])]


def choose_thumbnails(
    scene: Scene, rows: Array, xy: Array, clear: Array, size: float, count: int | None
) -> list[int]:
    """Return positions in ``rows`` whose boxes of this ``size`` do not overlap.

    Only rows that are ``clear`` qualify. Each class gets one where it is most at home.
    Then the widest gaps are filled, which reaches every island, until there are
    ``count`` or, without a count, until the map would look crowded.
    """
    if not clear.any() or count == 0:
        return []
    choice = _Choice(scene, rows, xy, clear, size)
    spots = _spots(xy, clear, choice.codes, size)
    codes, covered = choice.codes[spots], choice.covered[spots]
    neighbors = choice.tree.query(xy[spots], range(1, min(len(rows), 9) + 1))[1]
    typical = _typicality(scene.groups, rows[spots], rows[neighbors])
    # A lone point is not typical of anything, and a crowd should stay visible.
    merit = (0.05 + typical**2) * np.minimum(covered / 6, 1)
    merit /= 1 + 4 * covered / len(rows)
    allowed = MAX_HIDDEN * len(rows)

    sizes = np.bincount(codes)
    largest = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
    for code in largest[: count or 40]:
        gap = choice.gap[spots]
        worth = merit * np.minimum(gap, SPACING) * ((codes == code) & (gap >= 1))
        if worth.any() and (count or choice.n_hidden <= 1.5 * allowed):
            choice.take(spots[worth.argmax()], at_any_rate=True)
    is_untried = np.ones(len(spots), dtype=bool)
    while count is None or len(choice.chosen) < count:
        gap = choice.gap[spots]
        fits = (gap >= 1) & is_untried
        if count is None:
            fits &= gap >= SPACING * np.minimum(0.4 + covered / 5, 1)
            fits &= covered <= allowed - choice.n_hidden + 1
            fits &= typical >= 0.4 * np.median(typical)
        worth = merit * np.minimum(gap, 3 * SPACING) * fits
        if not worth.any():
            break
        best = worth.argmax()
        choice.take(spots[best], at_any_rate=bool(count) or gap[best] > 2 * SPACING)
        if count is None:
            is_untried &= choice.steps_from(spots[best])[spots] > 0.5
    return choice.chosen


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

    def draw(self, renderer: RendererBase) -> None:
        self.indices, self.bboxes = np.zeros(0, dtype=np.intp), []
        if not self.get_visible():
            return
        ax = self.axes
        rows, xy = rows_in_view(ax, self.scene)
        across = np.clip(1.5 * np.sqrt(len(rows)), 11, 21)  # larger when there are few
        points = self.size or max(axes_side(ax) / across, 14)
        size = max(round(to_pixels(renderer, points)), 3)
        # The margin covers the rounding to whole pixels, and leaves a gap.
        slot = size + 1 + max(to_pixels(renderer, 1.5), 1)
        clear = clear_of(xy, slot / 2, ax.bbox, self.obstacles(renderer))
        chosen = choose_thumbnails(self.scene, rows, xy, clear, slot, self.count)
        rows, corners = rows[chosen], np.round(xy[chosen] - size / 2)
        images = self.images.load(rows.tolist(), is_dark(ax), self.style)
        renderer.open_group("thumbnails", self.get_gid())
        for image, corner, color in zip(
            images, corners, self.scene.coloring.rgba(rows), strict=True
        ):
            if image is not None:
                box = Bbox([corner, corner + size])
                self.bboxes.append(
                    draw_framed(renderer, image, box, color, ax, self.style)
                )
        renderer.close_group("thumbnails")
        self.indices = rows[[image is not None for image in images]]
        self.stale = False
