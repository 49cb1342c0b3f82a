"""The user's images: loaded only when shown, on one intensity scale, and compared.

An 8-bit picture is finished, and looks as it does in a viewer. All else is measured
values, whatever holds them, and the images of a set share one ``IntensityScale``.
"""

import dataclasses
import io
import math
import os
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Self, TypeAlias, TypeVar, cast

import matplotlib as mpl
import narwhals.stable.v2 as nw
import numpy as np
import scipy.sparse as sp
from matplotlib.colors import Normalize
from PIL import Image, ImageOps

from .._neighbors import EUCLIDEAN_METRICS, Metric, make_space
from .._utils import Array, Matrix, dense, is_sparse, n_rows, slices

NARROW = 0.25  # of their size; values that span less are shown from lowest to highest
_GRAYS = {name: mpl.colormaps[name] for name in ("gray", "gray_r")}

Images: TypeAlias = Any  # an array, a sequence of images, or a function of the row

T = TypeVar("T")
BATCH = 64  # images loaded at a time, of many
CHANNELS = (1, 3, 4)
MAX_SIDE = 256  # pixels kept of a loaded image
MAX_CACHED = 1024
PROBED_VALUES = 2**22  # read to find the intensity scale

MAX_VALUES = 1024  # compared of each image
GRID = 16  # pixels along each side, where images differ in size

# From the positions of some rows to the square matrix of their distances.
Distances: TypeAlias = Callable[[Array], Array]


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


def _upright(image: Any) -> Array:
    """Return one image with shape (h, w), (h, w, 3) or (h, w, 4)."""
    image = dense(image).ravel() if is_sparse(image) else np.asarray(image)
    shape = image.shape
    if image.dtype.kind not in "biuf":
        raise ValueError(
            f"An image must be numbers, a PIL image or a file; got {image!r:.60}."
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


def _as_sequence(images: Images) -> Any:
    """Return ``images`` in a form that is indexed by position, or called."""
    if is_sparse(images):
        return sp.csr_matrix(images)
    if nw.dependencies.is_into_series(images):
        return nw.from_native(images, series_only=True).to_list()
    is_list_like = hasattr(images, "__getitem__") and not hasattr(images, "__array__")
    return images if callable(images) or is_list_like else np.asarray(images)


def _has_deep_values(item: Any) -> bool:
    """Tell whether ``item`` is a PIL image of more than 8 bits, or of floats."""
    return isinstance(item, Image.Image) and item.mode[0] in "IF"


def _decode(item: Any, least_side: int) -> Image.Image:
    """Return a PIL image, a path or the bytes of a file as an upright PIL image.

    A JPEG may be decoded as small as ``least_side``, which is faster.
    """
    if isinstance(item, Mapping):  # as Hugging Face and Parquet hold images
        item = item.get("bytes") or item.get("path")
    if isinstance(item, Image.Image):
        return ImageOps.exif_transpose(item)
    if isinstance(item, bytes | bytearray):
        item = io.BytesIO(item)
    elif not isinstance(item, str | os.PathLike):
        raise ValueError(f"it is {item!r:.60}")
    with Image.open(item) as image:
        image.draft(None, (least_side, least_side))
        return ImageOps.exif_transpose(image)


def _nth_image(first: Any, second: Any, n_first: int, row: int) -> Any:
    images, at = (first, row) if row < n_first else (second, row - n_first)
    return images(at) if callable(images) else images[at]


def joined_images(first: Images, second: Images, n_first: int) -> Images:
    """Return two sets of images as one; arrays stay so, for their one scale."""
    a, b = (_as_sequence(ImageSource(each).given) for each in (first, second))
    are_arrays = isinstance(a, np.ndarray) and isinstance(b, np.ndarray)
    if are_arrays and (a.shape[1:], a.dtype) == (b.shape[1:], b.dtype):
        return np.concatenate([a, b])
    if any(callable(each) or is_sparse(each) for each in (a, b)):
        return partial(_nth_image, a, b, n_first)
    return [*a, *b]


class ImageSource:
    """Arrays, PIL images, files or a callable, as RGBA images by row position.

    The scale of images in memory is read from an even sample of them. That of the
    others grows with those that have been shown, for no more may be loaded. An image
    that cannot be read gets a warning, or with ``is_strict`` an error.
    """

    max_side = MAX_SIDE

    def __init__(self, images: Images, is_strict: bool = False) -> None:
        if isinstance(images, str | bytes | os.PathLike | Mapping):
            raise TypeError(
                "images must hold one image for each row: an array, a sequence of "
                f"arrays, PIL images or paths, or a callable; got {images!r:.60}."
            )
        self.given, self.is_strict = images, is_strict
        self.scale: IntensityScale | None = None
        self.cache: dict[int, Image.Image] = {}
        self.look: tuple = ()
        self.unreadable: set[Any] = set()
        self.items = images = _as_sequence(images)
        self.is_scale_fixed = False
        if callable(images) or n_rows(images) == 0:
            return
        n, first = n_rows(images), self._item(0)
        is_image = isinstance(first, np.ndarray | Image.Image)
        size = math.prod(np.atleast_1d(first.size).tolist()) if is_image else 1
        step = math.ceil(n / max(min(PROBED_VALUES // size, 2048), 1))
        probe = [self._item(row) for row in range(0, n, step)]
        arrays = [
            np.asarray(item)
            for item in probe
            if isinstance(item, np.ndarray) or _has_deep_values(item)
        ]
        if arrays:
            self.scale, self.is_scale_fixed = IntensityScale.of(arrays), True

    def _item(self, row: int) -> Any:
        item = self.items(row) if callable(self.items) else self.items[row]
        is_array = isinstance(item, list | tuple) or len(getattr(item, "shape", ())) > 0
        if not is_array and isinstance(item, int | float | np.number) and item == item:
            raise ValueError("images must hold an image for each row, not a number.")
        return _upright(item) if is_array else item

    def in_memory(self, row: int) -> Array | Image.Image | None:
        """Return a row's image if that needs no file to be read and no call."""
        item = None if callable(self.items) else self._item(row)
        if isinstance(item, Image.Image):
            return None if getattr(item, "fp", None) else item
        return item if isinstance(item, np.ndarray) else None

    @property
    def is_one_array(self) -> bool:
        """Whether all images are numbers in one array, and so of one size."""
        return isinstance(self.items, np.ndarray) and self.items.dtype.kind in "biuf"

    def strip(self, rows: slice, style: Mapping) -> Image.Image:
        """Return these images of one array as one, each below the last."""
        pixels = np.concatenate([_upright(image) for image in self.items[rows]])
        return cast(IntensityScale, self.scale).paint(pixels, False, style)

    def _read(self, row: int) -> Array | Image.Image | None:
        """Return a row's measured values or its 8-bit picture; None if unreadable."""
        item = self._item(row)
        if isinstance(item, np.ndarray):
            return item
        is_path = isinstance(item, str | os.PathLike)
        name = os.fspath(item) if is_path else f"of row {row}"
        if name in self.unreadable:
            return None
        try:
            image = _decode(item, self.max_side)
        except (
            OSError,
            ValueError,
            SyntaxError,
            Image.DecompressionBombError,
        ) as error:
            if self.is_strict:
                raise ValueError(f"The image {name} cannot be read: {error}") from None
            self.unreadable.add(name)
            warnings.warn(f"The image {name} cannot be shown: {error}", stacklevel=2)
            return None
        if _has_deep_values(image):
            values = np.asarray(image)
            return values.astype(values.dtype.newbyteorder("="))
        image.thumbnail((self.max_side, self.max_side))
        return image

    def _widen_scale(self, arrays: list[Array]) -> None:
        """Let the scale cover these values, and forget what it painted otherwise."""
        if self.is_scale_fixed or not arrays:
            return
        seen = IntensityScale.of(arrays)
        widened = seen if self.scale is None else self.scale.widened(seen)
        if self.scale is not None and widened.limits() != self.scale.limits():
            self.cache = {}
        self.scale = widened

    def load(
        self, rows: Sequence[int], dark: bool, style: Mapping
    ) -> list[Image.Image | None]:
        """Return the image of each row, or None where it cannot be read."""
        look = (dark, *(style.get(key) for key in ("cmap", "norm", "vmin", "vmax")))
        is_full = len(self.cache) * self.max_side**2 > MAX_CACHED * MAX_SIDE**2
        if look != self.look or is_full:
            self.look, self.cache = look, {}
        items = {row: self._read(row) for row in rows if row not in self.cache}
        self._widen_scale([i for i in items.values() if isinstance(i, np.ndarray)])
        for row in rows:
            if row in self.cache:
                continue
            item = items[row] if row in items else self._read(row)
            if isinstance(item, Image.Image):
                self.cache[row] = paint_picture(item, style)
            elif item is not None and self.scale is not None:
                self.cache[row] = self.scale.paint(item, dark, style)
                self.cache[row].thumbnail((self.max_side, self.max_side))
        return [self.cache.get(row) for row in rows]

    def load_all(
        self, rows: Array, style: Mapping, convert: Callable[[Image.Image | None], T]
    ) -> list[T]:
        """Return ``convert`` of each of many images, all painted on one scale."""
        return self.load_batches(rows, False, style, lambda some: [*map(convert, some)])

    def load_batches(
        self,
        rows: Array,
        dark: bool,
        style: Mapping,
        convert: Callable[[list[Image.Image | None]], list[T]],
    ) -> list[T]:
        """Do as ``load_all``, with a ``convert`` that takes several images at once."""
        converted: list[T] = []
        n_stale = 0  # painted before the scale last grew

        def one_batch(part: slice) -> list[T]:
            return convert(self.load(rows[part].tolist(), dark, style))

        for part in slices(len(rows), BATCH):
            before = self.scale and self.scale.limits()
            converted += one_batch(part)
            if before != (self.scale and self.scale.limits()):
                n_stale = part.start
        for part in slices(n_stale, BATCH):
            converted[part] = one_batch(part)
        return converted


def _euclidean(rows: Array) -> Array:
    """Return the distances between these rows, in any one unit."""
    if rows.dtype == np.uint8:  # as most images are; float32 holds them exactly
        rows = np.subtract(rows, rows[0], dtype=np.float32)
    else:
        rows = np.subtract(rows, rows[0], dtype=float)
        rows[~np.isfinite(rows)] = 0
        rows /= max(rows.max(), -rows.min()) or 1
    products = rows @ rows.T
    norms = products.diagonal()
    return np.sqrt(np.maximum(norms[:, None] + norms - 2 * products, 0))


def input_distances(X: Matrix, metric: Metric, rows: Array) -> Array:
    """Return the distances between these rows of ``X``."""
    if metric in EUCLIDEAN_METRICS and not is_sparse(X):
        return _euclidean(X[rows])
    if metric == "precomputed":
        return dense(X[rows][:, rows]).astype(float)
    each = np.arange(len(rows))
    return make_space(X[rows], each, metric).block(each, slice(None))


def _coarse(image: Any) -> Array:
    """Return a few pixels of an image of any size, in gray."""
    pixels = np.atleast_3d(np.asarray(image))
    y, x = (np.arange(GRID) * side // GRID for side in pixels.shape[:2])
    return pixels[y][:, x, :3].mean(axis=2).ravel()


def pixel_distances(images: ImageSource, rows: Array) -> Array:
    """Return the distances between these images; all 0 unless they are in memory."""
    if images.is_one_array:
        flat = images.items[rows].reshape(len(rows), -1)
        # A step that shares no factor with the channels or a width of 2**n.
        step = flat.shape[1] // MAX_VALUES
        return _euclidean(flat[:, :: 1 if step < 2 else step // 6 * 6 + 5])
    found = [images.in_memory(row) for row in rows.tolist()]
    if any(image is None for image in found):
        return np.zeros((len(rows), len(rows)))
    return _euclidean(np.array([_coarse(image) for image in found]))
