"""The images of all rows, as tiles of a few large pictures."""

import io
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, islice
from typing import Any

import numpy as np
from PIL import Image

from .._scene import ImageSource, RowSet
from .._utils import Array, slices
from .packing import as_base64, packed

ACROSS = 16  # tiles along each side of a sheet
MAX_TILE = 64  # pixels
MAX_LOSSLESS = 2**24  # pixels in all, past which the sheets are JPEG


def _tile(image: Image.Image | None, side: int) -> Array | None:
    """Return the RGB pixels of an image in the middle of a white square."""
    if image is None:
        return None
    grows = max(image.size) < side
    resample = Image.Resampling.NEAREST if grows else Image.Resampling.LANCZOS
    size = [max(round(length * side / max(image.size)), 1) for length in image.size]
    image = image.resize((size[0], size[1]), resample)
    square = Image.new("RGB", (side, side), "white")
    square.paste(image, ((side - size[0]) // 2, (side - size[1]) // 2), image)
    return np.asarray(square)


def _tile_side(images: ImageSource, style: Mapping) -> int:
    """Return the size that the images of an array have, or else the largest."""
    if not images.is_one_array:
        return MAX_TILE
    return min(max(images.strip(slice(1), style).size), MAX_TILE)


def _tiles(
    images: ImageSource, n: int, side: int, style: Mapping
) -> Iterator[Array | None]:
    """Yield the tile of each row, or None where its image cannot be read."""
    if not (images.is_one_array and images.strip(slice(1), style).size == (side, side)):
        yield from images.load_all(np.arange(n), style, partial(_tile, side=side))
        return
    for part in slices(n, ACROSS**2):  # painted many at a time, which is far faster
        strip = images.strip(part, style)
        white = Image.new("RGB", strip.size, "white")
        white.paste(strip, mask=strip)
        yield from np.asarray(white).reshape(-1, side, side, 3)


def _encoded(tiles: Array, kind: str) -> str:
    """Return a file of ``ACROSS**2`` tiles, row by row."""
    side = tiles.shape[1]
    grid = tiles.reshape(ACROSS, ACROSS, side, side, 3).swapaxes(1, 2)
    sheet = Image.fromarray(grid.reshape(ACROSS * side, ACROSS * side, 3))
    red, green, blue = sheet.split()
    if red.tobytes() == green.tobytes() == blue.tobytes():
        sheet = red
    file = io.BytesIO()
    sheet.save(file, kind, quality=88)
    return as_base64(file.getvalue())


def image_sheets(sets: Sequence[RowSet]) -> dict[str, Any] | None:
    """Return the images of the manifest, if any set has some."""
    scenes = [each.scene for each in sets]
    sources = [(s.images, s.options.image_kwargs) for s in scenes if s.images]
    if not sources:
        return None
    side = max(_tile_side(*source) for source in sources)
    n = sum(len(each.scene.points) for each in sets)
    kind = "png" if n * side**2 <= MAX_LOSSLESS else "jpeg"
    stream = chain.from_iterable(
        _tiles(scene.images, len(scene.points), side, scene.options.image_kwargs)
        if scene.images
        else [None] * len(scene.points)
        for scene in scenes
    )
    has, sheets = np.zeros(n, dtype=np.uint8), []
    for part in slices(n, ACROSS**2):
        tiles = np.full((ACROSS**2, side, side, 3), 255, dtype=np.uint8)
        for place, tile in enumerate(islice(stream, len(tiles))):
            if tile is not None:
                tiles[place], has[part.start + place] = tile, 1
        sheets.append(_encoded(tiles, kind))
    return {"sheets": sheets, "has": packed(has), "side": side, "across": ACROSS}
