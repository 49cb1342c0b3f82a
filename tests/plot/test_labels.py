"""From ``y`` to colors, legends and labels."""

import datetime
import io

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.colors import to_rgba
from matplotlib.font_manager import get_font_names
from matplotlib.legend import Legend
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import pdist

from skembedviz import EmbeddingDisplay
from skembedviz._plot.colors import GRAY, PALETTE
from skembedviz._plot.style import CJK_FAMILIES
from skembedviz._plot.targets import read_target
from tests.plot.helpers import assert_apart_and_inside, assert_inside, drawn, names


def show(y, **params):
    """Draw row i at x = i."""
    Z = np.column_stack([np.arange(len(y)), np.arange(len(y)) % 2])
    return drawn(EmbeddingDisplay.from_embedding(Z, y, **{"legend": "side"} | params))


def row_colors(display):
    order = np.argsort(np.asarray(display.scatter_.get_offsets())[:, 0])
    return display.scatter_.get_facecolors()[order, :3]


@pytest.mark.parametrize(
    ("y", "expected"),
    [
        (["g", "b"], ["b", "g"]),
        (np.array([True, False]), ["False", "True"]),
        (np.array([1, -1]), ["-1", "1"]),
        (np.array([200, 1], dtype=np.uint8), ["1", "200"]),
        (np.array([10.0, 2.0]), ["2", "10"]),
        (np.array([[2], [1]]), ["1", "2"]),
        (pd.DataFrame({"y": ["b", "a"]}), ["a", "b"]),
        (pd.Series(["b", "a"], index=[1, 0]), ["a", "b"]),
        (pl.Series(["b", "a"], dtype=pl.Categorical), ["a", "b"]),
        (["1", 1], ["1", "'1'"]),
        (np.array([2**60 + 1, 2**60]), [str(2**60), str(2**60 + 1)]),
    ],
)
def test_classes(y, expected):
    display = show(y)
    assert names(display) == expected and display.colorbar_ is None
    assert_allclose(list(display.colors_.values()), PALETTE[:2])
    assert_allclose(row_colors(display), PALETTE[[1, 0], :3])


@pytest.mark.parametrize(
    "y",
    [
        ["a", None, np.nan],
        np.array([1, np.nan, np.nan]),
        np.ma.masked_array([1, 2, 3], mask=[0, 1, 1]),
        pd.Series([1, pd.NA, pd.NA], dtype="Int64"),
        pd.Series(["a", pd.NA, pd.NA], dtype="string"),
        pd.Series([True, pd.NA, pd.NA], dtype="boolean"),
        pd.Categorical(["a", None, None]),
        pd.Series(pd.to_datetime(["2020-01-01", None, None])),
        pd.Series(pd.to_datetime(["2020-01-01", None, None], utc=True)),
        pl.Series(["a", None, None]),
        pl.Series([1, None, None]),
        pl.Series([0.5, None, None]),
        pl.Series(["a", None, None], dtype=pl.Enum(["a"])),
        pl.Series([datetime.date(2020, 1, 1), None, None]),
    ],
)
def test_missing_is_gray_and_counted(y):
    display = show(y, legend="auto")
    assert names(display)[-1] == "missing (2)"
    assert [np.allclose(c, GRAY[:3]) for c in row_colors(display)] == [
        False,
        True,
        True,
    ]


@pytest.mark.parametrize("y", [[None] * 3, np.full(3, np.nan)])
def test_all_missing(y):
    assert names(show(y)) == ["missing (3)"]


@given(
    st.lists(
        st.one_of(st.none(), st.integers(-3, 3), st.text("ab1", max_size=2)), min_size=1
    )
)
def test_each_row_keeps_its_own_label(y):
    target = read_target(y, "auto", None)
    assert [[*target.classes, None][code] for code in target.codes] == y
    assert len(set(target.names)) == len(target.classes)


@pytest.mark.parametrize(
    "make",
    [
        lambda values, order: pd.Series(pd.Categorical(values, order, ordered=True)),
        lambda values, order: pl.Series(values, dtype=pl.Enum(order)),
    ],
)
def test_ordered_categories_keep_order_and_color(make):
    order = ["low", "mid", "high", "top"]
    whole, part = show(make(order[::-1], order)), show(make(["top", "mid"], order))
    assert names(whole) == order and names(part) == ["mid", "top"]
    assert whole.colors_ == part.colors_
    assert (
        np.diff(np.array(list(whole.colors_.values()))[:, :3] @ [0.3, 0.6, 0.1]) > 0
    ).all()


@pytest.mark.parametrize(
    "y", [np.linspace(0, 1, 40), np.arange(40), list(np.arange(40) * 3.0)]
)
def test_quantities_get_a_colorbar(y):
    display = show(y)
    assert display.colors_ is None and display.legend_ is None
    assert display.colorbar_.mappable.get_clim() == (min(y), max(y))
    assert_allclose(
        row_colors(display), display.colorbar_.mappable.to_rgba(np.array(y))[:, :3]
    )
    assert (
        len(display.plot(y_type="categorical").colors_) == 40
        and display.colorbar_ is None
    )


@pytest.mark.parametrize(
    "convert", [pd.Series, pl.Series, list, lambda d: d.tz_localize("UTC")]
)
def test_dates_are_shown_as_dates(convert):
    display = show(convert(pd.date_range("2001", periods=8, freq="YS")))
    assert "2004" in [
        text.get_text() for text in display.colorbar_.ax.get_yticklabels()
    ]


@pytest.mark.parametrize("params", [{}, {"legend": "on_data"}, {"kind": "text"}])
def test_text_is_shown_as_typed(params):
    y = ["$$", "$10_$20", "_bg", "", " ", "50%", "<b>", r"\$x"]
    with plt.rc_context({"svg.fonttype": "none"}):
        display, svg = show(y, name="$$", **params), io.StringIO()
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
    assert names(show(["狗", "猫"], name="动物", **params)) == ["狗", "猫"]


def test_a_thousand_classes():
    y = np.r_[np.arange(5000) % 1000, np.arange(500) % 10 + 990]
    display = show(y)
    assert names(display) == [*map(str, range(990, 1000)), "and 990 more"]
    assert len(set(display.colors_.values())) == 1000


@pytest.mark.parametrize("size", [(3, 3), (7, 7)])
@pytest.mark.parametrize("layout", [None, "constrained"])
def test_thirty_classes_fit_beside_any_axes(size, layout):
    _, ax = plt.subplots(figsize=size, layout=layout)
    display = drawn(show(np.arange(30), ax=ax).plot())
    assert len(names(display)) == 30
    assert_inside(display.legend_.get_window_extent(), display.figure_.bbox)


def test_the_first_ten_colors_survive_color_blindness():
    # Machado, Oliveira and Fernandes (2009), at full severity; distances in Oklab.
    visions = [
        np.eye(3),
        [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
        [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
        [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
    ]
    cones = [[0.412, 0.536, 0.051], [0.212, 0.681, 0.107], [0.088, 0.282, 0.630]]
    opponents = [[0.210, 0.794, -0.004], [1.978, -2.429, 0.451], [0.026, 0.783, -0.809]]
    linear = ((np.vstack([PALETTE[:10], GRAY])[:, :3].T + 0.055) / 1.055) ** 2.4
    for vision in visions:
        lab = opponents @ np.cbrt(cones @ np.clip(vision @ linear, 0, 1))
        assert pdist(lab.T).min() > 0.075


def test_names_and_colors_of_the_user():
    display = show([2, 1], display_labels=["one", "two"], colors=["red", "blue"])
    assert names(display) == ["one", "two"]
    assert display.colors_ == {1: to_rgba("red"), 2: to_rgba("blue")}
    assert names(display.plot(display_labels={2: "b", 3: "c"})) == ["1", "b"]
    assert display.plot(colors="Set1").colors_[2][:3] == plt.get_cmap("Set1")(1)[:3]
    assert display.plot(colors="magma").colors_[2] == plt.get_cmap("magma")(1.0)


@pytest.mark.parametrize(
    ("y", "params", "message"),
    [
        ([1, 2], {"display_labels": ["a"]}, "each of the 2 classes"),
        ([1, 2], {"display_labels": {"1": "a"}}, "No key"),
        ([1, 2], {"colors": ["red"]}, "1 color, but y has 2"),
        ([1, 2], {"colors": {1: "red"}}, r"no color for the classes \[2\]"),
        ([1, 2], {"colors": "red"}, "not a colormap"),
        ([0.5, 2], {"colors": {1: "red"}}, "continuous"),
        ([0.5, 2], {"kind": "text"}, "needs classes"),
        (["a", "b"], {"y_type": "continuous"}, "needs numbers or dates"),
        (np.eye(2), {}, "one-hot"),
    ],
)
def test_bad_input(y, params, message):
    with pytest.raises(ValueError, match=message):
        show(y, **params)


def test_no_class_is_painted_over_another(Z):
    display = EmbeddingDisplay.from_embedding(Z, np.arange(60) // 30)
    last = display.scatter_.get_facecolors()[-15:, :3]
    assert len(np.unique(last, axis=0)) == 2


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
