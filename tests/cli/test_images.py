"""Images are mapped as a viewer shows them."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from sklearn.datasets import load_sample_images

from skembedviz import embed_images, read_table

KINDS = ("cat", "oak", "sea")
rng = np.random.default_rng(0)
LEVELS = rng.integers(10, 40, (30, 12, 12), dtype=np.uint8)
for row, levels in enumerate(LEVELS):
    levels[4 * (row // 10) :][:4] += 170
PATHS = [Path("im", KINDS[row // 10], f"{row:03}.png") for row in range(30)]


def save(images, **options):
    for path, image in zip(PATHS, images, strict=True):
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(image).save(path, **options)


def as_alpha(levels):
    return np.dstack([0 * levels] * 3 + [255 - levels])


TURNED = Image.Exif()
TURNED[274] = 6  # to be shown turned a quarter clockwise


@pytest.mark.parametrize(
    ("convert", "options"),
    [
        (lambda levels: levels.astype(np.uint16) * 257, {}),
        (as_alpha, {}),
        (np.rot90, {"exif": TURNED}),
    ],
    ids=["16 bits", "alpha", "turned"],
)
def test_what_is_visible_is_mapped(mapped, convert, options):
    save(map(convert, LEVELS), **options)
    X, told = mapped("im")
    grays = [np.asarray(Image.fromarray(each).resize((24, 24))) for each in LEVELS]
    assert_allclose(X, np.reshape(grays, (30, -1)).repeat(3, axis=1), atol=2)
    assert "pixels" in told and "--model" in told


def test_links_are_followed_and_hidden_files_are_not(tmp_path):
    save(LEVELS)
    Path("im/cat").rename("elsewhere")
    Path("im/cat").symlink_to(tmp_path / "elsewhere")
    Path("im/sea/up").symlink_to(tmp_path / "im")
    Path("im/oak/.ipynb_checkpoints").mkdir()
    Image.fromarray(LEVELS[0]).save("im/oak/.ipynb_checkpoints/copy.png")
    table = read_table("im")
    assert table["image"].tolist() == list(map(str, PATHS))
    assert_array_equal(table["label"], np.repeat(KINDS, 10))


@pytest.mark.parametrize("line", ["im", "t.csv --image file"])
def test_no_image_is_overwritten_and_a_broken_one_is_named(run, line):
    save(LEVELS)
    pd.DataFrame({"file": PATHS}).to_csv("t.csv", index=False)
    before = PATHS[10].read_bytes()
    assert f"overwrite the input {PATHS[10]}" in run(f"{line} -o {PATHS[10]}", 1).err
    assert PATHS[10].read_bytes() == before
    PATHS[3].write_bytes(b"not an image")
    assert f"The image {PATHS[3]} cannot be read" in run(line, 1).err


@pytest.mark.integration
@pytest.mark.filterwarnings("ignore")
def test_a_model_maps_photographs_by_what_they_show(run):
    pytest.importorskip("transformers")
    rng = np.random.default_rng(0)
    for name, photo in zip(KINDS, load_sample_images().images, strict=False):
        Path("im", name).mkdir(parents=True)
        for row in range(12):
            top, left = rng.integers(120), rng.integers(100, 240)
            crop = Image.fromarray(photo[top : top + 300, left : left + 300])
            # In gray, dimmed and turned, so that the pixels do not give it away.
            crop = crop.convert("L").rotate(90 * row)
            crop.point(lambda v, row=row: v * (row + 4) // 16).save(
                f"im/{name}/{row}.jpg"
            )
    printed = run("im --model facebook/dinov2-small -o out.csv")
    rows = pd.read_csv("out.csv")
    assert (rows["suggested_y"] == rows["label"]).all()
    assert "Images: 100%" in printed.err and "\r" not in printed.err
    exec(printed.out.partition("The same in Python:")[2], names := {})
    assert names["X"].shape == (24, 384)
    assert_allclose(names["rows"]["component_0"], rows["component_0"], atol=1e-4)
    alone = embed_images([rows["image"][20]], "facebook/dinov2-small")
    assert_allclose(alone[0], names["X"][20], atol=1e-3)
    wrong = "im --model sentence-transformers/all-MiniLM-L6-v2"
    assert "cannot embed images" in run(wrong, status=1).err
