"""From ``y``, in any container, to classes or values."""

import datetime
from decimal import Decimal
from functools import partial
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from skembedviz._analysis.targets import read_target
from skembedviz._scene.palettes import GRAY, PALETTE
from tests.helpers import (
    names,
    row_colors,
    show_labels,
)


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
    display = show_labels(y)
    assert names(display) == expected and display.colorbar_ is None
    assert_allclose(list(display.colors_.values()), PALETTE[:2])
    assert_allclose(row_colors(display), PALETTE[[1, 0], :3])


@pytest.mark.slow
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
    display = show_labels(y, legend="auto")
    assert names(display)[-1] == "missing (2)"
    assert [np.allclose(c, GRAY[:3]) for c in row_colors(display)] == [
        False,
        True,
        True,
    ]


@pytest.mark.parametrize("y", [[None] * 3, np.full(3, np.nan)])
def test_all_missing(y):
    assert names(show_labels(y)) == ["missing (3)"]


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
    whole, part = (
        show_labels(make(order[::-1], order)),
        show_labels(make(["top", "mid"], order)),
    )
    assert names(whole) == order and names(part) == ["mid", "top"]
    assert whole.colors_ == part.colors_
    assert (
        np.diff(np.array(list(whole.colors_.values()))[:, :3] @ [0.3, 0.6, 0.1]) > 0
    ).all()


@pytest.mark.parametrize(
    "y", [np.linspace(0, 1, 40), np.arange(40), list(np.arange(40) * 3.0)]
)
def test_quantities_get_a_colorbar(y):
    display = show_labels(y)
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
    display = show_labels(convert(pd.date_range("2001", periods=8, freq="YS")))
    assert "2004" in [
        text.get_text() for text in display.colorbar_.ax.get_yticklabels()
    ]


@pytest.mark.parametrize(
    ("y", "params", "message"),
    [
        ([1, 2], {"display_labels": ["a"]}, "each of the 2 classes"),
        ([1, 2], {"display_labels": {"1": "a"}}, "No key"),
        ([1, 2], {"colors": ["red"]}, "1 color, but y has 2"),
        ([1, 2], {"colors": {3: "red"}}, r"no color for the classes \[1, 2\]"),
        ([1, 2], {"colors": "red"}, "not a colormap"),
        ([0.5, 2], {"colors": {1: "red"}}, "continuous"),
        ([0.5, 2], {"kind": "text"}, "needs classes"),
        (["a", "b"], {"y_type": "continuous"}, "needs numbers or dates"),
        (np.eye(2), {}, "one-hot"),
    ],
)
def test_bad_input(y, params, message):
    with pytest.raises(ValueError, match=message):
        show_labels(y, **params)


@pytest.mark.parametrize(
    "expected",
    [
        [str(i) for i in range(13)],
        [f"c{i}" for i in range(13)],
        ["-10", "-2", "0.25", "0.5", "3"],
        ["a2b9", "a2b10", "a10", "b"],
    ],
)
@pytest.mark.parametrize("container", [list, np.array, pd.Categorical, pl.Series])
def test_numbers_in_labels_are_in_numeric_order(expected, container):
    target = read_target(container(expected[::-1]), "auto", None)
    assert target.names == expected
    assert target.codes.tolist() == list(range(len(expected)))[::-1]


@pytest.mark.parametrize(
    "series",
    [partial(pd.Series, dtype="Int64"), partial(pd.array, dtype="Int64"), pl.Series],
)
def test_large_nullable_integers_stay_apart(series):
    display = show_labels(series([2**60 + 1, None, 2**60]))
    assert names(display) == [str(2**60), str(2**60 + 1), "missing (1)"]
    assert display.to_frame()["y"][0] == 2**60 + 1


def test_decimals_are_numbers():
    assert show_labels([Decimal(i) / 7 for i in range(9)]).colorbar_ is not None
    assert names(show_labels([Decimal(10), Decimal("2.0"), Decimal("NaN")])) == [
        "2",
        "10",
        "missing (1)",
    ]


def test_a_multiindex_is_classes():
    y = pd.MultiIndex.from_product([["a"], [10, 2]])
    assert names(show_labels(y)) == ["('a', 2)", "('a', 10)"]


@pytest.mark.parametrize(
    "container",
    [pd.Series, pd.Index, list, lambda d: pl.Series(list(d.to_pydatetime()))],
)
def test_dates_are_shown_in_their_own_zone(container):
    moments = pd.date_range("2024-03-01 09:00", periods=3, freq="h").tz_localize(
        ZoneInfo("Asia/Tokyo")
    )
    target = read_target(container(moments), "auto", None)
    assert target.describe(0) == "2024-03-01 09:00:00"


def test_only_names_that_clash_are_quoted():
    target = read_target([*range(30_000), "1", "b"], "categorical", None)
    assert target.names[:3] + target.names[-2:] == ["0", "1", "2", "'1'", "b"]
