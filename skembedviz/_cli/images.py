"""A folder of images as a table, and images as rows of pixels."""

import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from PIL import Image

from .._scene import decode_image
from .._utils import Array, progress
from .script import Script

if TYPE_CHECKING:
    from pandas import DataFrame, Series

SIDE = 24  # pixels that an image is shrunk to


def read_folder(folder: Path, variable: str, script: Script) -> "DataFrame":
    """Return the "image" path of each image, and as its "label" its subfolder."""
    import pandas as pd

    files = sorted(path for path in folder.rglob("*") if path.is_file())
    known = {
        s for s, kind in Image.registered_extensions().items() if kind in Image.OPEN
    }
    paths = [
        p for p in files if p.suffix.lower() in known and not p.name.startswith(".")
    ]
    if not paths:
        raise ValueError(f"The folder {folder} has no images.")
    if others := sorted({*files} - {*paths}):
        warnings.warn(
            f"{len(others):,} file(s) are no images, and are left out, such as "
            f"{others[0]}.",
            stacklevel=1,
        )
    suffixes = sorted({path.suffix for path in paths})
    script.add(f"folder = Path({str(folder)!r})", "from pathlib import Path")
    script.add(
        f'paths = sorted(p for p in folder.rglob("[!.]*") if p.suffix in {suffixes})'
    )
    script.add("labels = [p.parent.relative_to(folder).as_posix() for p in paths]")
    script.add(
        f'{variable} = pd.DataFrame({{"image": map(str, paths), "label": labels}})',
        "import pandas as pd",
    )
    labels = [path.parent.relative_to(folder).as_posix() for path in paths]
    return pd.DataFrame({"image": map(str, paths), "label": labels})


def _pixels(item: Any, row: int) -> Array:
    try:
        small = decode_image(item).convert("RGB").resize((SIDE, SIDE))
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        which = item if isinstance(item, str) else f"of row {row}"
        raise ValueError(f"The image {which} cannot be read: {error}") from None
    return np.asarray(small).ravel()


def pixels_of(images: "Series", source: str, script: Script) -> tuple[Array, str]:
    """Return a row of pixels for each image, and the Python that makes them."""
    rows = []
    with progress("Images", len(images), not script.is_quiet) as advance:
        for row, item in enumerate(images):
            rows.append(_pixels(item, row))
            advance()
    first, item = images.iloc[0], "item"
    if isinstance(first, Mapping):
        key = "bytes" if first.get("bytes") else "path"
        first, item = first[key], f"item[{key!r}]"
    if isinstance(first, bytes | bytearray):
        item = f"io.BytesIO({item})"
        script.imports.add("import io")
    script.imports |= {"import numpy as np", "from PIL import Image, ImageOps"}
    upright = f"ImageOps.exif_transpose(Image.open({item}))"
    pixels = f'np.ravel({upright}.convert("RGB").resize({SIDE, SIDE}))'
    return np.array(
        rows, np.float32
    ), f'np.array([{pixels} for item in {source}], "f4")'
