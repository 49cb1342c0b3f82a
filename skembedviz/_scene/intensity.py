"""How the values of an image become light and dark.

An 8-bit picture is finished, and looks as it does in a viewer. All else is measured
values, whatever holds them, and the images of a set share one ``IntensityScale``.
"""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import matplotlib as mpl
import numpy as np
from matplotlib.colors import Normalize
from PIL import Image

from .._utils import Array

NARROW = 0.25  # of their size; values that span less are shown from lowest to highest
_GRAYS = {name: mpl.colormaps[name] for name in ("gray", "gray_r")}


def _full_scale(high: float, dtype: np.dtype, is_color: bool) -> float | None:
    """Return the value that stands for white by convention, if the data follows one."""
    if dtype == np.uint16 and high >= 2**15:
        return 2**16 - 1
    if is_color and high <= 255:
        return 255 if high > 1 or dtype == np.uint8 else 1
    return None


@dataclass(frozen=True)
class IntensityScale:
    """What is known of the values of a set of images, each of shape (h, w[, 3 or 4]).

    The scale runs from zero to the largest value, so that a faint image stays faint.
    """

    lowest: float
    highest: float
    dtype: np.dtype
    is_color: bool
    corner: float  # three quarters of the images' corners are at most this

    @classmethod
    def of(cls, arrays: Sequence[Array]) -> Self:
        """Return the scale of these images."""
        values = np.concatenate([_without_alpha(array).ravel() for array in arrays])
        values = values[np.isfinite(values)]
        corners = [array[[0, 0, -1, -1], [0, -1, 0, -1]].ravel() for array in arrays]
        ordered = np.sort(np.concatenate(corners))
        return cls(
            lowest=float(values.min()) if len(values) else 0.0,
            highest=float(values.max()) if len(values) else 0.0,
            dtype=values.dtype,
            is_color=any(array.ndim == 3 for array in arrays),
            corner=float(ordered[3 * len(ordered) // 4]),
        )

    def widened(self, other: "IntensityScale") -> Self:
        """Return this scale, stretched over the values of other images too."""
        return dataclasses.replace(
            self,
            lowest=min(self.lowest, other.lowest),
            highest=max(self.highest, other.highest),
        )

    def limits(self) -> tuple[float, float]:
        """Return the values at the two ends of the scale."""
        low, high = self.lowest, self.highest
        white = _full_scale(high, self.dtype, self.is_color) if low >= 0 else None
        is_narrow = 0 < high - low < NARROW * max(abs(low), abs(high))
        if white and (self.dtype == np.uint8 or not 0 < high - low < white / 16):
            return 0.0, white
        if not is_narrow:
            low, high = min(low, 0.0), max(high, 0.0)
        return low, high if high > low else low + 1

    def is_marks(self) -> bool:
        """Tell whether the images are marks on a blank ground, as digits are."""
        low, high = self.limits()
        blank = max(low + 0.05 * (high - low), 0.0 if high >= 0 else low)
        return not self.is_color and self.corner <= blank

    def paint(self, array: Array, dark: bool, style: Mapping) -> Image.Image:
        """Return ``array`` in RGBA; marks are in ink on the background's color."""
        colormap = "gray_r" if self.is_marks() and not dark else "gray"
        return _paint(array, self.limits(), colormap, style)


def _without_alpha(array: Array) -> Array:
    return array if array.ndim == 2 else array[..., :3]


def _paint(
    array: Array, limits: tuple[float, float], colormap: str, style: Mapping
) -> Image.Image:
    """Return ``array`` in RGBA. The user's ``style`` wins over the other arguments."""
    low, high = style.get("vmin", limits[0]), style.get("vmax", limits[1])
    if array.ndim == 2:
        norm = style.get("norm") or Normalize(low, high)
        # A registry lookup copies the colormap, which costs more than painting does.
        name = style.get("cmap", colormap)
        is_gray = isinstance(name, str) and name in _GRAYS
        to_rgba = _GRAYS[name] if is_gray else mpl.colormaps.get_cmap(name)
        return Image.fromarray(to_rgba(norm(array.astype(float)), bytes=True))
    levels = (array.astype(float) - low) / (high - low)
    if array.shape[2] == 4:
        alpha = np.nan_to_num(array[..., 3].astype(float))
        opaque = _full_scale(max(alpha.max(), limits[1]), array.dtype, True)
        levels[..., 3] = alpha / (opaque or limits[1]) if alpha.max() > 1 else alpha
    levels = np.nan_to_num(levels).clip(0, 1)
    return Image.fromarray((255 * levels).round().astype(np.uint8)).convert("RGBA")


def paint_picture(picture: Image.Image, style: Mapping) -> Image.Image:
    """Return an 8-bit picture in RGBA: as a viewer shows it, unless styled."""
    if not {"cmap", "norm", "vmin", "vmax"} & style.keys():
        return picture.convert("RGBA")
    mode = "L" if picture.mode in ("1", "L") else "RGBA"
    return _paint(np.asarray(picture.convert(mode)), (0, 255), "gray", style)
