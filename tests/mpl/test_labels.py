"""Names on the data and beside it."""

import io

import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.font_manager import get_font_names
from matplotlib.legend import Legend
from numpy.testing import assert_allclose, assert_array_equal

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
