"""Thumbnails: which are shown, where, and what they look like."""

import io

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from PIL import Image

from skembedviz import EmbeddingDisplay
from tests.plot.helpers import NeverFitted, assert_apart_and_inside, color_at, drawn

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


@settings(max_examples=15)
@given(
    width=st.floats(3, 12),
    height=st.floats(3, 12),
    dpi=st.sampled_from([40, 72, 100, 133, 220]),
    count=st.sampled_from(["auto", 300]),
)
def test_never_overlap_or_leave_the_axes(digits, digit_map, width, height, dpi, count):
    display = EmbeddingDisplay.from_embedding(
        digit_map, digits.target, images=digits.images, max_thumbnails=count
    )
    display.figure_.set(size_inches=(width, height), dpi=dpi)
    boxes = drawn(display).thumbnails_.bboxes
    assert len(boxes) >= 5
    assert_apart_and_inside(boxes + display.legend_.bboxes, display.ax_.bbox)
    centers = display.ax_.transData.transform(digit_map[display.thumbnails_.indices])
    assert_allclose([box.p0 + box.size / 2 for box in boxes], centers, atol=1)
    plt.close(display.figure_)


def test_default_choice_is_typical_complete_and_sparing(digits, digit_map):
    y = digits.target.copy()
    y[::25] = (y[::25] + 3) % 7  # strays, in the cluster of another class
    display = drawn(EmbeddingDisplay.from_embedding(digit_map, y, images=digits.images))
    shown, boxes = display.thumbnails_.indices, display.thumbnails_.bboxes
    assert set(y[shown]) == set(range(7)) and (shown % 25 > 0).all()
    xy = display.ax_.transData.transform(digit_map)
    assert sum(box.count_contains(xy) for box in boxes) < len(y) / 2
    for row, box in zip(shown, boxes, strict=True):
        frame = color_at(display, (box.x0, box.y0 + box.height / 2))
        assert_allclose(frame, display.colors_[y[row]][:3], atol=0.01)
    assert len(drawn(display.plot(max_thumbnails=9)).thumbnails_.indices) == 9
    assert drawn(display.plot(max_thumbnails=0)).thumbnails_.bboxes == []


def test_zoom_brings_up_new_ones(digits, digit_map):
    display = drawn(EmbeddingDisplay.from_embedding(digit_map, images=digits.images))
    before = set(display.thumbnails_.indices)
    x, y = digit_map[0]
    display.ax_.set(xlim=(x - 1, x + 1), ylim=(y - 1, y + 1))
    assert len(set(drawn(display).thumbnails_.indices) - before) > 10
    assert_apart_and_inside(display.thumbnails_.bboxes, display.ax_.bbox)
    display.ax_.set(xlim=(100, 101), ylim=(100, 101))
    assert len(drawn(display).thumbnails_.indices) == 0


def test_a_rare_class_and_an_island_among_many_rows_and_only_those_are_loaded():
    Z = np.random.default_rng(0).normal(size=(100_000, 2))
    y, loaded = np.zeros(len(Z), dtype=int), []
    Z[:3] += [0, 9]
    y[:3] = 1
    Z[3:200] = Z[3:200] / 4 + [10, 0]

    def image(row):
        loaded.append(row)
        return TOP_LEFT

    display = drawn(
        drawn(EmbeddingDisplay.from_embedding(Z, y, images=image, legend=False))
    )
    shown = display.thumbnails_.indices
    assert (shown < 3).any() and ((shown >= 3) & (shown < 200)).any()
    assert sorted(loaded) == sorted(shown)


def test_thumbnails_follow_a_rotation(digits):
    Z = np.random.default_rng(0).normal(size=(1264, 3))
    display = EmbeddingDisplay.from_embedding(
        Z, images=digits.images, components=(0, 1, 2)
    )
    from mpl_toolkits.mplot3d.proj3d import proj_transform

    for azimuth in (10, 100):
        display.ax_.view_init(20, azimuth)
        thumbnails = drawn(display).thumbnails_
        assert len(thumbnails.bboxes) > 10
        assert_apart_and_inside(thumbnails.bboxes, display.ax_.bbox)
        x, y, _ = proj_transform(*Z[thumbnails.indices].T, display.ax_.get_proj())
        centers = display.ax_.transData.transform(np.column_stack([x, y]))
        assert_allclose([b.p0 + b.size / 2 for b in thumbnails.bboxes], centers, atol=1)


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


@pytest.mark.parametrize("value", [0, 7, np.nan])
def test_constant_images(value):
    assert np.ptp(quarters(show(np.full((2, 5, 5), value)), 0)) == 0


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
        ("folder", {}, "one image for each row"),
        (PAIR, {"image_kwargs": {"cmpa": "gray"}}, "image_kwargs"),
    ],
)
def test_bad_images_fail_before_the_fit(images, params, message):
    with pytest.raises((ValueError, TypeError), match=message):
        EmbeddingDisplay.from_estimator(NeverFitted(), TWO, images=images, **params)
