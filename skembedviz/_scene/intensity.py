"""How the values of an image become light and dark."""

from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.colors import Normalize
from PIL import Image

from .._utils import Array


class IntensityScale:
    """The range of a set of arrays, and whether they are marks on a blank ground."""

    def __init__(self, arrays: Sequence[Array], is_sample: bool = False) -> None:
        values = np.concatenate([a.ravel() for a in arrays])
        values = values[np.isfinite(values)]
        low, high = float(values.min(initial=0)), float(values.max(initial=0))
        is_color = any(a.ndim == 3 for a in arrays)
        if low == 0 and (is_color or is_sample):  # by convention, not by content
            if values.dtype.kind == "u" and values.itemsize <= 2:
                high = np.iinfo(values.dtype).max
            elif high <= 1 or (is_color and high <= 255):
                high = 1 if high <= 1 else 255
        self.low, self.high = low, high if high > low else low + 1
        corners = np.concatenate(
            [a[[0, 0, -1, -1], [0, -1, 0, -1]].ravel() for a in arrays]
        )
        near_blank = max(self.low + 0.05 * (self.high - self.low), 0.0)
        self.is_marks = not is_color and np.mean(corners <= near_blank) > 0.75

    def paint(self, array: Array, dark: bool, style: Mapping) -> Image.Image:
        """Return ``array`` in RGBA; marks are in ink on the background's color."""
        low, high = style.get("vmin", self.low), style.get("vmax", self.high)
        if array.ndim == 2:
            name = style.get("cmap", "gray_r" if self.is_marks and not dark else "gray")
            norm = style.get("norm") or Normalize(low, high)
            return Image.fromarray(
                _colormap(name)(norm(array.astype(float)), bytes=True)
            )
        levels = np.nan_to_num((array.astype(float) - low) / (high - low)).clip(0, 1)
        return Image.fromarray((255 * levels).round().astype(np.uint8)).convert("RGBA")


_GRAYS = {name: mpl.colormaps[name] for name in ("gray", "gray_r")}


def _colormap(name: Any) -> Any:
    # A registry lookup copies the colormap, which costs more than painting does.
    is_gray = isinstance(name, str) and name in _GRAYS
    return _GRAYS[name] if is_gray else mpl.colormaps.get_cmap(name)
