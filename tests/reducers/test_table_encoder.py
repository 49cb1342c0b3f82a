"""``make_table_encoder`` as a scikit-learn transformer, and the distances it makes."""

import datetime
import pickle
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.spatial.distance import pdist, squareform
from sklearn import config_context
from sklearn.base import clone
from sklearn.decomposition import PCA
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import scale
from sklearn.utils import estimator_html_repr

from skembedviz import EmbeddingDisplay, make_table_encoder
from skembedviz.metrics import gap_report

N = 50
rng = np.random.default_rng(0)
row = np.arange(N)
TABLE = pd.DataFrame({"age": rng.normal(40, 9, N), "income": rng.normal(5e4, 9e3, N)})
SIZES = pd.CategoricalDtype(["S", "M", "L", "XL"], ordered=True)
MIXED = TABLE.assign(
    income=TABLE["income"].where(row % 7 > 0),
    day=pd.date_range("2024", periods=N).where(row > 0),
    sex=["f", "m"] * 25,
    size=pd.Series(SIZES.categories[row % 4], dtype=SIZES),
    user_id=row * 3,
).set_axis(row + 100)


def encoded(table):
    return make_table_encoder().fit_transform(table)


def distances(column):
    return pdist(encoded(pd.DataFrame({"a": column})))


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.from_pandas, pa.table])
def test_columns_are_found_by_name(frame):
    table = MIXED.reset_index(drop=True)
    encoder = make_table_encoder().fit(frame(table))
    expected = encoder.transform(frame(table))
    others = table.iloc[:, ::-1].drop(columns="user_id").assign(note="more")
    assert_allclose(encoder.transform(frame(others)), expected)
    with pytest.raises(ValueError, match=r"lacks .*'income'"):
        encoder.transform(frame(table.drop(columns="income")))


@pytest.mark.parametrize(
    "names", [[2019, 2020], [0, 1], ["a", 1], [("a", "x"), ("a", "y")], ["", None]]
)
def test_any_column_names(names):
    table = TABLE.set_axis(names, axis=1)
    encoder = make_table_encoder().fit(table)
    assert_allclose(encoder.transform(table.iloc[:, ::-1]), scale(TABLE))
    assert_allclose(encoder.transform(TABLE.to_numpy()), scale(TABLE))
    assert len(set(encoder.get_feature_names_out())) == 2


def test_the_names_that_come_out_are_distinct():
    table = MIXED.assign(**{"day missing": row % 2, "sex=f": row % 3})
    names = make_table_encoder().fit(table).get_feature_names_out().tolist()
    assert len(set(names)) == len(names) and {"day missing", "sex=f_"} < set(names)
    with pytest.raises(ValueError, match="several columns named 'a'"):
        encoded(TABLE.set_axis(["a", "a"], axis=1))


@pytest.mark.parametrize("output", ["pandas", "polars"])
def test_frames_come_out_with_the_names_and_the_index(output):
    names = ["age", "income", "income missing", "day", "day missing", "sex=f", "sex=m"]
    frames = [make_table_encoder().set_output(transform=output).fit_transform(MIXED)]
    with config_context(transform_output=output):
        frames.append(make_table_encoder().fit(MIXED).transform(MIXED))
    for frame in frames:
        assert list(frame.columns) == [*names, "size"]
        assert_allclose(frame.to_numpy(), encoded(MIXED))
        assert output == "polars" or frame.index.equals(MIXED.index)


@pytest.mark.slow
@pytest.mark.parametrize("table", [TABLE, MIXED, MIXED[["sex"]]])
def test_it_shows_in_a_notebook_and_pickles_and_clones(table):
    model = make_pipeline(make_table_encoder(), PCA(1))
    assert "OneHotEncoder" in estimator_html_repr(model)
    with pytest.raises(NotFittedError):
        model[0].transform(table)
    expected = model.fit(table).transform(table)
    assert (
        "PCA" in estimator_html_repr(model) and "categories" in model[0]._repr_html_()
    )
    assert_allclose(pickle.loads(pickle.dumps(model)).transform(table), expected)
    assert_allclose(clone(model).fit_transform(table), expected, atol=1e-12)


def test_it_tells_the_columns_of_each_kind_and_why_it_left_out_the_others():
    table = MIXED.assign(
        none=None,
        ship="one",
        tags=[["a"], ["b", "c"]] * 25,
        blob=[bytearray([each]) for each in row],
        note=[f"note number {each}" for each in row],
    )
    encoder = make_table_encoder().fit(table)
    assert {kind: list(names) for kind, _, names in encoder[-1].transformers_[:4]} == {
        "numbers": ["age", "income"],
        "dates": ["day"],
        "categories": ["sex"],
        "ordered categories": ["size"],
    }
    assert encoder[0].left_out_ == {
        "user_id": "identifier",
        "none": "empty",
        "ship": "constant",
        "tags": "lists, records or bytes",
        "blob": "lists, records or bytes",
        "note": "free text",
    }


@pytest.mark.parametrize(
    ("name", "values", "kind"),
    [
        ("year", row + 1970, "numbers"),
        ("age", row + 18, "numbers"),
        ("price_index", row * 7, "numbers"),
        ("index", row % 12, "numbers"),
        ("paid", row * 7, "numbers"),
        ("store_id", row % 5, "categories"),
        ("city", [f"c{each % 40}" for each in range(120)], "categories"),
        ("line", row[::-1], None),
        ("ticket", row + 70_000, None),
        ("order_no", row * 7, None),
        ("userId", 2**60 + row * 3, None),
        ("id", [Decimal(10**18 + 2 * each) for each in range(N)], None),
        ("id", np.r_[row, row] * 3, None),
        ("Sample Number", np.r_[row, row, row[:9]] + 1, None),
        ("email", [f"u{each}@example.org" for each in row], None),
    ],
)
def test_only_identifiers_are_left_out(name, values, kind):
    table = pd.DataFrame({name: values}).assign(x=lambda t: rng.normal(size=len(t)))
    assert make_table_encoder().fit(table)[0].kinds_.get(name) == kind
    assert name in make_table_encoder(keep=[name]).fit(table)[0].kinds_


@pytest.mark.slow
@given(st.lists(st.sampled_from([0, 1, None]), max_size=30))
def test_two_values_weigh_the_same_however_they_are_spelled(more):
    codes = [0, 1, *more]
    expected = np.sqrt(2) * (pdist([[-1 if c is None else c] for c in codes]) > 0)
    days = datetime.date(2020, 1, 1), datetime.date(9999, 12, 31)
    for pair in ((0, 1), (1, 2), (-0.5, 1e3), ("no", "yes"), (False, True), days):
        values = [None if code is None else pair[code] for code in codes]
        assert_allclose(distances(values), expected, atol=1e-9)
    for is_ordered in (False, True):
        values = pd.Categorical(codes, ordered=is_ordered)
        assert_allclose(distances(values), expected, atol=1e-9)


def test_the_verdict_on_a_flag_does_not_depend_on_its_spelling():
    table, flag = pd.DataFrame(rng.normal(size=(600, 8))), np.arange(600) % 2
    first, second = (
        gap_report(encoded(table.assign(flag=values)), flag).gaps["verdict"].tolist()
        for values in (flag, np.array(["no", "yes"])[flag])
    )
    assert first == second


def test_a_missing_value_is_not_the_median():
    assert_allclose(distances([1, np.nan] * 25), distances([True, None] * 25))
    found = squareform(distances([1, 2, 4, 8, 16, np.nan, np.inf]))
    assert_allclose(found[5, [2, 6]], [np.sqrt(2), 0])


@pytest.mark.parametrize(
    "column",
    [
        np.r_[1, np.zeros(999)],
        np.r_[2, 1, np.zeros(998)],
        np.r_[np.nan, np.linspace(0, 1, 999) ** 3],
        ["rare", *["usual"] * 999],
        pd.Series(["L", "M", *["S"] * 998], dtype=SIZES),
    ],
)
def test_what_is_rare_is_no_outlier(column):
    rows = encoded(pd.DataFrame({"a": column}))
    assert np.linalg.norm(rows[0] - rows[1:], axis=1).min() == pytest.approx(2**0.5)


@pytest.mark.parametrize("frame", [pd.DataFrame, pa.table])
def test_ordered_categories_lie_in_order(frame):
    table = MIXED[["size"]][:4].reset_index(drop=True)
    encoder = make_table_encoder().fit(frame(table))
    assert_allclose(encoder.transform(frame(table)).ravel(), scale([0, 1, 2, 3]))
    as_text = pd.DataFrame({"size": ["XL", "S"]})
    assert_allclose(encoder.transform(as_text).ravel(), scale([0, 1, 2, 3])[[3, 0]])


def test_dates_in_any_form():
    days = np.array([0, 1, 3, 7, 8])
    moments = pd.Timestamp("2024") + pd.to_timedelta(days, "D")
    zoned = moments.tz_localize("Asia/Tokyo")
    for column in (moments, moments.date, zoned, moments - moments[0]):
        assert_allclose(distances(column), pdist(scale(days)[:, None]), atol=1e-9)


@pytest.mark.parametrize("changed", [{"age": "old"}, {"day": 3.5}, {"day": "soon"}])
def test_a_column_that_changed_its_kind_is_named(changed):
    with pytest.raises(ValueError, match=f"column '{next(iter(changed))}' held"):
        make_table_encoder().fit(MIXED).transform(MIXED.assign(**changed))


def test_a_map_is_scored_against_the_encoded_rows_though_an_id_is_left_out():
    model = make_pipeline(make_table_encoder(), PCA(2))
    table = TABLE.assign(id=row, height=rng.normal(size=N))
    display = EmbeddingDisplay.from_estimator(model, table)
    assert_allclose(display.X, scale(table.drop(columns="id")))
