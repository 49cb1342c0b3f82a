"""What an image looks like, in each form that it can come in."""

import io

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose
from PIL import Image

from skembedviz import EmbeddingDisplay
from skembedviz._scene.images import ImageSource
from tests.helpers import NeverFitted, color_at, drawn

TWO = np.array([[0, 0], [1, 1]])
TOP_LEFT = np.kron([[1, 0], [0, 0]], np.ones((4, 4)))


def show(images, **params):
    display = EmbeddingDisplay.from_embedding(
        TWO, images=images, thumbnail_size=30, **params
    )
    return drawn(display)


def quarters(display, row):
    """Return the colors of a thumbnail's quarters, in reading order."""
    box = display.thumbnails_.bboxes[list(display.thumbnails_.indices).index(row)]
    places = [(0.27, 0.73), (0.73, 0.73), (0.27, 0.27), (0.73, 0.27)]
    return np.array([color_at(display, box.p0 + box.size * place) for place in places])


PAIR = np.stack([TOP_LEFT, TOP_LEFT])


@pytest.mark.parametrize(
    "images",
    [
        PAIR,
        PAIR > 0,
        (PAIR * 255).astype(np.uint8),
        (PAIR * 4000).astype(np.uint16),
        PAIR * 5 - 2,
        PAIR[..., None],
        PAIR[:, None],
        PAIR[..., None].repeat(3, 3),
        (255.0 * PAIR)[:, None].repeat(3, 1),
        np.stack([PAIR, PAIR, PAIR, 0 * PAIR + 1], axis=3),
        PAIR.reshape(2, 64),
        PAIR.reshape(2, 64).tolist(),
        pd.DataFrame(PAIR.reshape(2, 64), index=[7, 3]),
        sp.csr_array(PAIR.reshape(2, 64)),
        [TOP_LEFT, TOP_LEFT[::2, ::2]],
        [Image.fromarray(TOP_LEFT > 0)] * 2,
        lambda row: TOP_LEFT,
    ],
)
def test_every_form_is_upright(images):
    shades = quarters(show(images, image_kwargs={"cmap": "gray"}), 1)
    assert_allclose(shades, [[1] * 3, [0] * 3, [0] * 3, [0] * 3], atol=0.01)


def test_marks_are_ink_but_photos_are_not_inverted():
    mark = np.pad(np.ones((6, 6)), 1)
    display = show([mark, mark / 4])
    assert_allclose(
        [quarters(display, 0)[0], quarters(display, 1)[0]],
        [[0] * 3, [0.75] * 3],
        atol=0.01,
    )
    with plt.style.context("dark_background"):
        assert_allclose(quarters(show([mark, mark]), 0), 1, atol=0.01)
    assert_allclose(quarters(show([mark / 2 + 0.5] * 2), 0), 1, atol=0.01)


@pytest.mark.parametrize(("value", "shade"), [(0, 1), (7, 1), (-7, 1), (np.nan, 0.6)])
def test_constant_images(value, shade):
    # On a gray ground, which shows wherever nothing is painted.
    with plt.rc_context({"axes.facecolor": "0.6"}):
        display = show(np.full((2, 5, 5), value))
    assert_allclose(quarters(display, 0), shade, atol=0.01)


def test_aspect_is_kept():
    boxes = show([np.ones((300, 600))] * 2).thumbnails_.bboxes
    assert boxes[0].width / boxes[0].height == pytest.approx(2, rel=0.15)


def test_files_look_as_in_a_viewer(tmp_path):
    corner = Image.fromarray(
        (255 * np.kron(TOP_LEFT, np.ones((8, 8)))).astype(np.uint8)
    )
    turned = Image.Exif()
    turned[274] = 6  # to be shown turned a quarter clockwise
    clear = Image.new("RGBA", (8, 8), (0, 0, 0, 0))
    cases = {
        "turned.jpg": (corner, {"exif": turned}, [0, 1, 0, 0]),
        "palette.png": (corner.convert("P"), {}, [1, 0, 0, 0]),
        "cmyk.jpg": (corner.convert("CMYK"), {}, [1, 0, 0, 0]),
        "deep.png": (
            Image.fromarray((TOP_LEFT * 2**15).astype(np.uint16)),
            {},
            [0.5, 0, 0, 0],
        ),
        "clear.png": (clear, {}, [1, 1, 1, 1]),
    }
    for name, (image, options, expected) in cases.items():
        image.save(tmp_path / name, **options)
        paths = pd.Series([tmp_path / name, str(tmp_path / name)], index=[5, 3])
        assert_allclose(quarters(show(paths), 1)[:, 1], expected, atol=0.03)


@pytest.mark.parametrize("content", [None, b"not an image"])
def test_a_bad_file_warns_once(tmp_path, content):
    Image.new("L", (4, 4)).save(tmp_path / "good.png")
    if content:
        (tmp_path / "bad.png").write_bytes(content)
    with pytest.warns(UserWarning, match="bad.png") as caught:
        display = show([tmp_path / "bad.png", tmp_path / "good.png"])
        drawn(display.plot()).figure_.savefig(io.BytesIO())
    assert len(caught) == 1 and list(display.thumbnails_.indices) == [1]


@pytest.mark.parametrize(
    ("images", "params", "message"),
    [
        (np.ones((2, 3072)), {}, "reshape"),
        (np.ones((2, 3, 8, 3)), {}, "first or last"),
        (np.ones((2, 5, 5, 5)), {}, "reshape"),
        (np.ones(2), {}, "not a number"),
        (np.ones((3, 4)), {}, "images has 3 rows, but X has 2"),
        ("folder", {}, "one value for each row"),
        (PAIR, {"image_kwargs": {"cmpa": "gray"}}, "image_kwargs"),
    ],
)
def test_bad_images_fail_before_the_fit(images, params, message):
    with pytest.raises((ValueError, TypeError), match=message):
        EmbeddingDisplay.from_estimator(NeverFitted(), TWO, images=images, **params)


def as_file(array):
    file = io.BytesIO()
    Image.fromarray(array).save(file, "tiff")
    return file.getvalue()


def as_paths(arrays, folder):
    for row, array in enumerate(arrays):
        (folder / f"{row}.tiff").write_bytes(as_file(array))
    return sorted(folder.iterdir())


CONTAINERS = {
    "array": lambda arrays, _: arrays,
    "function": lambda arrays, _: arrays.__getitem__,
    "PIL": lambda arrays, _: [Image.fromarray(array) for array in arrays],
    "paths": as_paths,
    "bytes": lambda arrays, _: pl.Series([as_file(array) for array in arrays]),
    "records": lambda arrays, _: pd.Series(
        [{"bytes": as_file(array), "path": None} for array in arrays]
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("container", CONTAINERS.values(), ids=CONTAINERS)
@pytest.mark.parametrize(
    ("low", "high", "dtype"),
    [(0, 4000, "u2"), (0, 10**5, "i4"), (0, 0.5, "f4"), (1000, 1001, "f4")],
)
def test_one_intensity_scale_whatever_the_container(
    container, low, high, dtype, tmp_path
):
    arrays = (low + (high - low) * PAIR * [[[0.5]], [[1]]]).astype(dtype)
    images = container(arrays, tmp_path)
    display = show(images, image_kwargs={"cmap": "gray"})
    shades = [quarters(display, row)[:2, 0] for row in (0, 1)]
    assert_allclose(shades, [[0.5, 0], [1, 0]], atol=0.01)
    drawn(display.plot(image_kwargs={"cmap": "gray", "vmax": (low + high) / 2}))
    assert_allclose(quarters(display, 0)[:2, 0], [1, 0], atol=0.01)


def test_twelve_bit_color():
    display = show((PAIR[..., None] * [4000, 2000, 0]).astype(np.uint16))
    assert_allclose(quarters(display, 0)[0], [1, 0.5, 0], atol=0.01)


def test_an_eight_bit_file_is_as_it_is_unless_a_range_is_given():
    files = [as_file((50 * TOP_LEFT).astype(np.uint8))] * 2
    assert_allclose(quarters(show(files), 0)[0], 50 / 255, atol=0.01)
    assert_allclose(
        quarters(show(files, image_kwargs={"vmax": 100}), 0)[0], 0.5, atol=0.01
    )


def test_images_that_come_one_by_one_end_on_one_scale():
    source = ImageSource(lambda row: np.full((4, 4), row + 1.0))
    shades = source.load_all(
        np.arange(200), {}, lambda image: image.getpixel((0, 0))[0]
    )
    assert_allclose(shades, np.arange(1, 201) * 255 / 200, atol=2)


def test_the_frame_takes_matplotlibs_aliases():
    display = show(PAIR, image_kwargs={"ec": "red", "lw": 4})
    box = display.thumbnails_.bboxes[0]
    assert_allclose(color_at(display, (box.x0 + 4, box.y0 + 20)), [1, 0, 0])
