"""The user's images, loaded only when shown and brought to one intensity scale."""

import math
import os
import warnings
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
import scipy.sparse as sp
from PIL import Image, ImageOps

from .._utils import Array, dense, n_rows
from .intensity import IntensityScale

Images: TypeAlias = Any  # an array, a sequence of images, or a function of the row

CHANNELS = (1, 3, 4)
MAX_SIDE = 256  # pixels kept of a loaded image
MAX_CACHED = 1024
PROBED_VALUES = 2**22  # read to find the intensity scale


def _upright(image: Any) -> Array:
    """Return one image with shape (h, w), (h, w, 3) or (h, w, 4)."""
    image = dense(image).ravel() if sp.issparse(image) else np.asarray(image)
    shape = image.shape
    if image.dtype.kind not in "biuf":
        raise ValueError(
            f"An image must be numbers, a PIL image or a path; got {image!r:.60}."
        )
    if len(shape) == 1 and math.isqrt(shape[0]) ** 2 == shape[0]:
        return image.reshape(math.isqrt(shape[0]), -1)
    if len(shape) == 2:
        return image
    if len(shape) == 3 and (shape[0] in CHANNELS) != (shape[2] in CHANNELS):
        image = np.moveaxis(image, 0, -1) if shape[0] in CHANNELS else image
        return image[..., 0] if image.shape[2] == 1 else image
    hint = (
        "Use images.reshape(n, height, width) or images.reshape(n, height, width, 3)."
    )
    if len(shape) == 3 and shape[0] in CHANNELS:
        hint = (
            "Its channels could be first or last: reshape gray images to (n, height, "
            "width), and pass color ones as a list of PIL images."
        )
    raise ValueError(
        f"images holds arrays of shape {shape}, which is ambiguous. {hint}"
    )


def _as_viewed(image: Image.Image) -> Image.Image:
    image = ImageOps.exif_transpose(image)
    if image.mode.startswith("I"):  # convert would clip 16 bits, not scale them
        image = Image.fromarray(
            (np.asarray(image) // 257).clip(0, 255).astype(np.uint8)
        )
    return image.convert("RGBA")


class ImageSource:
    """Arrays, PIL images, paths or a callable, as RGBA images by row position."""

    def __init__(self, images: Images) -> None:
        if isinstance(images, str | os.PathLike | Mapping):
            raise TypeError(
                "images must hold one image for each row: an array, a sequence of "
                f"arrays, PIL images or paths, or a callable; got {images!r:.60}."
            )
        self.given = images
        self.scale: IntensityScale | None = None
        self.cache: dict[int, Image.Image] = {}
        self.look: tuple = ()
        self.unreadable: set[Any] = set()
        if sp.issparse(images):
            images = sp.csr_matrix(images)
        elif not (callable(images) or isinstance(images, list | tuple)):
            images = np.asarray(images)
        self.items = images
        if callable(images) or n_rows(images) == 0:
            return
        n, first = n_rows(images), self._item(0)
        size = first.size if isinstance(first, np.ndarray) else 1
        step = math.ceil(n / max(min(PROBED_VALUES // size, 2048), 1))
        probe = map(self._item, range(0, n, step))
        if arrays := [item for item in probe if isinstance(item, np.ndarray)]:
            self.scale = IntensityScale(arrays)

    def _item(self, row: int) -> Any:
        item = self.items(row) if callable(self.items) else self.items[row]
        is_array = isinstance(item, list | tuple) or len(getattr(item, "shape", ())) > 0
        if not is_array and isinstance(item, int | float | np.number) and item == item:
            raise ValueError("images must hold an image for each row, not a number.")
        return _upright(item) if is_array else item

    def _open(self, item: Any, row: int) -> Image.Image | None:
        is_path = isinstance(item, str | os.PathLike)
        name = os.fspath(item) if is_path else f"of row {row}"
        if name in self.unreadable:
            return None
        try:
            if isinstance(item, Image.Image):
                return _as_viewed(item)
            if not is_path:
                raise ValueError(f"it is {item!r:.60}")
            with Image.open(item) as image:
                image.draft(None, (MAX_SIDE, MAX_SIDE))
                return _as_viewed(image)
        except (
            OSError,
            ValueError,
            SyntaxError,
            Image.DecompressionBombError,
        ) as error:
            self.unreadable.add(name)
            warnings.warn(f"The image {name} cannot be shown: {error}", stacklevel=2)
            return None

    def load(
        self, rows: Sequence[int], dark: bool, style: Mapping
    ) -> list[Image.Image | None]:
        """Return the image of each row, or None where it cannot be read."""
        look = (dark, *(style.get(key) for key in ("cmap", "norm", "vmin", "vmax")))
        if look != self.look or len(self.cache) > MAX_CACHED:
            self.look, self.cache = look, {}
        items = {row: self._item(row) for row in rows if row not in self.cache}
        arrays = [item for item in items.values() if isinstance(item, np.ndarray)]
        if arrays and self.scale is None:
            self.scale = IntensityScale(arrays, is_sample=True)
        for row, item in items.items():
            if self.scale and isinstance(item, np.ndarray):
                image: Any = self.scale.paint(item, dark, style)
            elif (image := self._open(item, row)) is None:
                continue
            image.thumbnail((MAX_SIDE, MAX_SIDE))
            self.cache[row] = image
        return [self.cache.get(row) for row in rows]
