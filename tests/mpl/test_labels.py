"""Names on the data and beside it."""

import io
from itertools import combinations

import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.font_manager import get_font_names
from matplotlib.legend import Legend
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.neighbors import NearestNeighbors

from skembedviz import EmbeddingDisplay
from skembedviz._mpl.style import CJK_FAMILIES
from tests.helpers import (
    assert_apart_and_inside,
    assert_inside,
    drawn,
    names,
    show_labels,
)


@pytest.mark.parametrize("params", [{}, {"legend": "on_data"}, {"kind": "text"}])
def test_text_is_shown_as_typed(params):
    y = ["$$", "$10_$20", "_bg", "", " ", "50%", "<b>", r"\$x"]
    with plt.rc_context({"svg.fonttype": "none"}):
        display, svg = show_labels(y, name="$$", **params), io.StringIO()
        display.figure_.savefig(svg, format="svg")
    assert names(display) == sorted(y)
    assert all(f">{text}<" in svg.getvalue() for text in ["$10_$20", "_bg", r"\$x"])
    if "kind" in params:
        widths = [path.get_extents().width for path in display.scatter_.get_paths()]
        assert min(widths) > 0 and max(widths) > 4  # seven characters, not a formula


@pytest.mark.skipif(
    not set(CJK_FAMILIES) & set(get_font_names()), reason="no Chinese font"
)
@pytest.mark.parametrize("params", [{}, {"legend": "on_data"}, {"kind": "text"}])
def test_chinese_finds_a_font(params):
    # A missing glyph is a warning, and so an error here.
    assert names(show_labels(["狗", "猫"], name="动物", **params)) == ["狗", "猫"]


@pytest.mark.slow
@pytest.mark.parametrize("size", [(3, 3), (7, 7)])
@pytest.mark.parametrize("layout", [None, "constrained"])
def test_thirty_classes_fit_beside_any_axes(size, layout):
    _, ax = plt.subplots(figsize=size, layout=layout)
    display = drawn(show_labels(np.arange(30), ax=ax).plot())
    assert len(names(display)) == 30
    assert_inside(display.legend_.get_window_extent(), display.figure_.bbox)


def test_labels_are_on_the_data_only_where_classes_lie_apart(digits, digit_map):
    display = drawn(EmbeddingDisplay.from_embedding(digit_map, digits.target))
    assert_array_equal(names(display), list("0123456"))
    assert_apart_and_inside(display.legend_.bboxes, display.ax_.bbox)
    mixed = EmbeddingDisplay.from_embedding(digit_map, np.arange(1264) % 7)
    assert isinstance(mixed.legend_, Legend)
    boxes = drawn(mixed.plot(legend="on_data")).legend_.bboxes
    assert len(boxes) == 7
    assert_apart_and_inside(boxes, mixed.ax_.bbox)


def test_a_label_sits_on_its_class_and_not_at_its_mean():
    rng = np.random.default_rng(0)
    x = np.repeat([-10, 10, 0], [200, 100, 300])
    Z = rng.normal(size=(600, 2)) + np.column_stack([x, 0 * x])
    display = drawn(EmbeddingDisplay.from_embedding(Z, np.where(x, "outer", "inner")))
    to_data = display.ax_.transData.inverted().transform
    places = [to_data(text.get_position()) for text in display.legend_.get_texts()]
    assert_allclose(places, [[0, 0], [-10, 0]], atol=1)
    display.ax_.set_xlim(6, 14)
    assert [text.get_visible() for text in drawn(display).legend_.get_texts()] == [
        False,
        True,
    ]


def test_a_label_does_not_hide_a_tight_class():
    y = np.arange(300) % 3
    Z = 100 * np.eye(3)[y, :2] + 0.3 * np.random.default_rng(0).normal(size=(300, 2))
    display = drawn(
        EmbeddingDisplay.from_embedding(Z, y, display_labels=["one", "two", "three"])
    )
    on_screen = display.ax_.transData.transform(Z)
    for code, text in enumerate(display.legend_.get_texts()):
        box, own = text.get_window_extent(), on_screen[y == code]
        assert box.count_contains(own) < 10
        assert box.padded(25).count_contains(own) == 100


@pytest.mark.parametrize("seed", range(4))
def test_a_small_class_is_named_at_its_island_and_not_at_its_strays(seed):
    rng = np.random.default_rng(seed)
    centers = np.array([[0, 0], [20, 0], [0, 20]])
    y = np.r_[np.arange(600) % 3, [3] * 8]
    island = [20, 20] + 0.2 * rng.normal(size=(5, 2))
    Z = np.vstack(
        [centers[y[:600]] + 2 * rng.normal(size=(600, 2)), island, centers + 3]
    )
    display = drawn(
        EmbeddingDisplay.from_embedding(
            Z, y, legend="on_data", display_labels=["one", "two", "three", "small"]
        )
    )
    box = display.legend_.get_texts()[3].get_window_extent()
    assert box.padded(25).count_contains(display.ax_.transData.transform(island)) == 5


@pytest.mark.slow
def test_sixty_classes_are_named_on_their_rows_or_on_lines_to_them():
    rng, y = np.random.default_rng(0), np.arange(3000) % 60
    Z = (
        rng.random((60, 2))[y]
        + rng.normal(size=(3000, 2)) * np.where(y % 2, 0.02, 0.004)[:, None]
    )
    display = drawn(EmbeddingDisplay.from_embedding(Z, [f"class {code}" for code in y]))
    labels, xy = display.legend_, display.ax_.transData.transform(Z)
    assert all(
        text.get_visible() and text.get_fontsize() >= 8 for text in labels.get_texts()
    )
    assert len(labels.bboxes) == 60
    assert_apart_and_inside(labels.bboxes, display.ax_.bbox)
    lines = [line.get_xydata() for line in labels.leaders]
    for code, text in enumerate(labels.get_texts()):
        box, own = text.get_window_extent().padded(5), xy[y == code]
        ends = [end for start, end in lines if box.contains(*start)]
        assert box.count_contains(own) or cdist(ends, own).min() < 1e-6
    paths = [line.get_path() for line in labels.leaders]
    assert not any(
        a.intersects_path(b, filled=False) for a, b in combinations(paths, 2)
    )

    display.figure_.set_size_inches(3, 3)
    hidden = [
        i
        for i, t in enumerate(drawn(display).legend_.get_texts())
        if not t.get_visible()
    ]
    assert_apart_and_inside(labels.bboxes, display.ax_.bbox)
    x0, y0 = Z[hidden[0]]
    display.ax_.set(xlim=(x0 - 0.1, x0 + 0.1), ylim=(y0 - 0.1, y0 + 0.1))
    assert drawn(display).legend_.get_texts()[hidden[0]].get_visible()


def test_neighboring_regions_differ_in_color():
    Z = np.random.default_rng(0).random((4000, 2))
    display = drawn(EmbeddingDisplay.from_embedding(Z, color_by="region", n_regions=40))
    colors = display.scatter_.get_facecolors()[:, :3]
    nearest = NearestNeighbors().fit(display.scatter_.get_offsets()).kneighbors()[1]
    differences = np.linalg.norm(colors[nearest] - colors[:, None], axis=2)
    assert (
        len(np.unique(colors, axis=0)) == 40
        and differences[differences > 0].min() > 0.25
    )
