"""A folder of images as a table, and images as vectors."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from .._scene import Images, ImageSource
from .._utils import Array, format_count, n_rows, progress
from .sheets import Sheet, warn
from .values import objects

SIDE = 24  # pixels that an image is shrunk to, without a model
MODEL_SIDE = 1024  # of the longer side; models take some 256 of the shorter
MODEL_BATCH = 16


def _files(folder: Path, above: frozenset[Path] = frozenset()) -> Iterator[Path]:
    """Yield the files that are not hidden, in order, and those behind links too."""
    if (real := folder.resolve()) in above:  # a link back up would never end
        return
    for path in sorted(folder.iterdir()):
        if not path.name.startswith((".", "__MACOSX")):
            yield from _files(path, above | {real}) if path.is_dir() else [path]


def read_folder(folder: Path) -> Sheet:
    """Return the "image" path of each image, and as its "label" its subfolder."""
    files = list(_files(folder))
    extensions = Image.registered_extensions()
    paths = [p for p in files if extensions.get(p.suffix.lower()) in Image.OPEN]
    if not paths:
        raise ValueError(f"The folder {folder} has no images.")
    if others := sorted({*files} - {*paths}):
        warn(
            f"Left out as no images: {format_count(len(others), 'file')}, such as "
            f"{others[0]}."
        )
    labels = [path.parent.relative_to(folder).as_posix() for path in paths]
    columns: Any = {"image": objects(map(os.fspath, paths))}
    roles = {"image": "image", "id": "image"}
    if len(set(labels)) > 1:
        columns["label"], roles["label"] = objects(labels), "label"
    return Sheet(folder, columns, len(paths), roles=roles)


def _on_white(image: Image.Image) -> Image.Image:
    white = Image.new("RGBA", image.size, "white")
    return Image.alpha_composite(white, image).convert("RGB")


def _pixels(images: list[Image.Image]) -> list[Array]:
    return [np.asarray(image.resize((SIDE, SIDE))).ravel() for image in images]


@contextmanager
def using_model(name: str, of: str) -> Iterator[None]:
    """Make one short error of the many kinds that a wrong model raises."""
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:
        cause = str(error).strip().partition("\n")[0]
        raise ValueError(
            f"The model {name!r} cannot embed {of}: {cause:.300}"
        ) from None


def _image_model(name: str) -> Callable[[list[Image.Image]], list[Array]]:
    """Return what makes the vectors of some images with a Hugging Face model."""
    from transformers import pipeline

    with using_model(name, "images"):
        extract = pipeline("image-feature-extraction", model=name)
    # A ViT's pooler is often untrained, and its class token is what it would pool.
    has_token = hasattr(getattr(extract.model, "embeddings", None), "cls_token")

    def vectors(images: list[Image.Image]) -> list[Array]:
        with using_model(name, "images"):
            found = extract(
                images, pool=not has_token, return_tensors=True, batch_size=MODEL_BATCH
            )
        states = (each[0, 0] if has_token else each for each in found)
        return [state.float().numpy().flatten() for state in states]

    return vectors


def embed_images(
    images: Images, model: str | None = None, *, verbose: bool = False
) -> Array:
    """Return a vector for each image: its pixels, or what a model sees in it.

    Each image is taken as a viewer shows it, and as its thumbnail is: upright, on white
    where it is transparent, and on one scale with the others if it has over 8 bits.

    Parameters
    ----------
    images : array-like or sequence
        Paths, the bytes of files, PIL images or arrays, as :class:`EmbeddingDisplay`
        takes them.
    model : str, default=None
        The name or folder of a Hugging Face image model, such as
        "facebook/dinov2-small". It needs the extra ``models``. None gives the colors of
        24 × 24 pixels, which say little of a photograph.
    verbose : bool, default=False
        Whether to show a progress bar.

    Returns
    -------
    ndarray of shape (n_images, n_features)
        The vectors, in float32.

    Examples
    --------
    >>> from PIL import Image
    >>> from skembedviz import embed_images
    >>> embed_images([Image.new("RGB", (640, 480), "red")]).shape
    (1, 1728)
    """
    n = n_rows(images, "images")
    embed = _pixels if model is None else _image_model(model)
    source = ImageSource(images, is_strict=True)
    if model is not None:
        source.max_side = MODEL_SIDE
    with progress("Images", n, verbose) as advance:

        def convert(batch: Sequence[Any]) -> list[Array]:
            vectors = embed([_on_white(image) for image in batch])
            advance(len(batch))
            return vectors

        # As on a dark figure, where light marks are not turned into ink.
        rows = source.load_batches(np.arange(n), True, {}, convert)
    return np.array(rows, np.float32)
