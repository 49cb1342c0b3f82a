"""The test of drift: what it finds, what it must not, and how large it says that is."""

import itertools

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats

from skembedviz._stats.drift_columns import LOCATION, MISSING, ColumnTests
from skembedviz._stats.splits import (
    Splits,
    adjusted_p_values,
    combined_p_value,
    log_likelihood_ratio,
)
from skembedviz.metrics import drift_report


def noise(*shapes, seed=0):
    rng = np.random.default_rng(seed)
    return [rng.normal(size=shape) for shape in shapes]


def tables(seed=0):
    return [
        pd.DataFrame(X, columns=[*"abcd"]) for X in noise(*[(300, 4)] * 2, seed=seed)
    ]


def changed(report):
    lines = pd.DataFrame(report.columns).set_index("column")
    return lines[lines["change"] != "same"]


@given(st.lists(st.integers(1, 30), min_size=4, max_size=4))
def test_the_log_likelihood_ratio_is_half_the_g_statistic(cells):
    a, b, c, d = cells
    G = stats.chi2_contingency([[a, b], [c, d]], False, "log-likelihood").statistic
    assert_allclose(log_likelihood_ratio(a, a + b, a + c, sum(cells)), G / 2, atol=1e-9)


def test_adjusted_p_values_are_those_of_the_step_down_rule():
    (T,) = noise((6, 200))
    T[:, 0] += np.arange(6)
    order, expected, last = np.argsort(-T[:, 0]), np.zeros(6), 0
    for step, line in enumerate(order):
        last = expected[line] = max(last, np.mean(T[order[step:]].max(0) >= T[line, 0]))
    assert_allclose(adjusted_p_values(T), expected)


def test_a_combined_p_value_is_exact_whichever_split_is_the_true_one():
    T = np.exp(noise((3, 100))[0] * [[0.1], [1], [3]])
    p = [combined_p_value(np.roll(T, -i, 1), np.array([3, 1, 0.5])) for i in range(100)]
    assert_allclose(np.sort(p), np.arange(1, 101) / 100)


def test_the_statistics_of_a_column_beside_a_plain_computation():
    values = np.arange(200) % 5 * 1.0
    values[::7] = np.nan
    splits = Splits(np.arange(200) >= 120, np.arange(200), 0)
    batch = splits.batch(0)
    found = ColumnTests({"a": values}, splits).measure(batch)[:, 0]
    known = ~np.isnan(values)
    scores = stats.norm.ppf((stats.rankdata(values[known]) - 0.5) / known.sum())
    r = np.array([np.corrcoef(scores, split[known])[0, 1] for split in batch.T])
    assert_allclose(found[LOCATION], (known.sum() - 1) * r**2 / 2, atol=1e-4)
    missing = log_likelihood_ratio(batch[~known].sum(axis=0), (~known).sum(), 80, 200)
    assert_allclose(found[MISSING], missing, atol=1e-4)


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 5)), min_size=2, max_size=40))
def test_a_split_moves_whole_groups(rows):
    is_new, groups = map(np.array, zip(*rows, strict=True))
    batch = Splits(is_new, groups, 0).batch(0)
    assert batch[:, 0].tolist() == is_new.tolist()
    for side, group in itertools.product((False, True), range(6)):
        assert len(np.unique(batch[(is_new == side) & (groups == group)], axis=0)) <= 1


@pytest.mark.parametrize("value", [-9, 0, "an old row"])
def test_a_flood(value):
    old, new = noise((1000, 10), (500, 10))
    new[:200] = old[0] if value == "an old row" else value
    report = drift_report(old, new)
    assert report.p_value == 0.002 and 0.33 < report.effect_size <= 0.4
    assert report.floods["n_new"].tolist() == [200] and "200 of the new" in repr(report)


def bursts(seed):
    rng = np.random.default_rng(seed)
    return [rng.normal(size=(n, 5)).repeat(rng.geometric(0.3, n), 0) for n in (150, 80)]


@pytest.mark.slow
def test_bursts_of_copies_in_both_sets_are_no_drift_but_a_flood_among_them_is():
    assert sum(drift_report(*bursts(seed)).p_value < 0.05 for seed in range(20)) <= 3
    old, new = bursts(0)
    report = drift_report(old, np.vstack([new, np.zeros((150, 5))]))
    assert report.floods["n_new"].tolist() == [150]


def test_rows_that_repeat_in_one_set_alone_are_drift():
    old, new = noise((300, 5), (150, 5))
    assert drift_report(old, new.repeat(2, axis=0)).p_value < 0.01


@pytest.mark.parametrize(("n_wild", "n_columns"), [(36, 20), (12, 1)])
def test_wild_rows(n_wild, n_columns):
    old, new = noise((1000, 20), (1000, 20))
    new[np.arange(n_wild), np.arange(n_wild) % n_columns] = 99999
    report = drift_report(old, new)
    assert report.p_value < 0.05 and 0 < report.effect_size <= n_wild / 1000


@pytest.mark.parametrize(
    ("change", "make"),
    [
        ("higher", lambda x: x + 0.5),
        ("lower", lambda x: x - 0.5),
        ("wider", lambda x: 1.6 * x),
        ("narrower", lambda x: x / 1.6),
        ("values", lambda x: np.where(np.abs(x) < 0.3, 0, x)),
    ],
)
def test_one_column_of_fifty(change, make):
    old, new = noise((500, 50), (500, 50))
    new[:, 7] = make(new[:, 7])
    assert changed(drift_report(old, new))["change"].to_dict() == {"x7": change}


def test_the_size_is_a_lower_bound_that_does_not_grow_with_the_rows():
    distance = 2 * stats.norm.cdf(0.5) - 1  # of two unit normals, 1 apart
    for n in (400, 4000):
        old, new = noise((n, 3), (n, 3))
        size = drift_report(old, new + np.array([1, 0, 0])).effect_size
        assert distance - 0.1 < size < distance + 0.01
        assert drift_report(old, new).effect_size == 0


def test_a_change_in_no_single_column_has_a_size():
    old, new = noise((500, 2), (500, 2))
    old[:, 1], new[:, 1] = old[:, 0] + old[:, 1] / 10, new[:, 1] / 10 - new[:, 0]
    report = drift_report(old, new)
    assert report.effect_size > 0.7 and changed(report).empty


def test_ten_rows_each_are_enough():
    old, new = noise((10, 5), (10, 5))
    assert drift_report(old, new + 100).p_value < 0.05
    with pytest.warns(UserWarning, match="cannot be told"):
        report = drift_report(old, new[:9])
    assert report.p_value is None and "too few" in repr(report)


@pytest.mark.parametrize("library", [pd.DataFrame, pl.from_pandas])
def test_a_missing_value_is_not_the_median(library):
    old, new = tables()
    new.loc[:59, "b"] = np.nan
    lines = changed(drift_report(library(old), library(new)))
    assert lines["text"].to_dict() == {
        "b": "is missing in 20.0% of the new rows, against 0.0%"
    }


@pytest.mark.parametrize(
    "values", [["x", "y"], [0.5, 1.5], pd.to_datetime(["2001", "2002"])]
)
def test_a_column_that_is_empty_in_one_set(values):
    old, new = tables()
    report = drift_report(old.assign(e=np.tile(values, 150)), new.assign(e=np.nan))
    assert changed(report)["change"].to_dict() == {"e": "missing"}


@pytest.mark.slow
def test_a_table_of_categories_alone():
    rng = np.random.default_rng(0)

    def table(free):
        return pd.DataFrame(
            {
                "plan": rng.choice(["free", "paid"], 300, p=[free, 1 - free]),
                "os": rng.choice([*"abc"], 300),
                "zone": rng.choice([*"wxyz"], 300),
            }
        )

    report = drift_report(table(0.8), table(0.2))
    assert report.columns["column"][0] == "plan" and 0.45 < report.effect_size < 0.62
    assert len(report.floods["row"]) == 0
    assert (
        sum(drift_report(table(0.8), table(0.8)).p_value < 0.05 for _ in range(10)) < 3
    )


def test_categories_that_were_all_replaced():
    old, new = (
        table.assign(postcode=[f"{letter}{i % 50}" for i in range(300)])
        for table, letter in zip(tables(), "NS", strict=True)
    )
    line = changed(drift_report(old, new)).loc["postcode"]
    assert line["effect_size"] > 0.9 and "no old row has in 100.0%" in line["text"]


@pytest.mark.parametrize(
    "form",
    [
        lambda t: t,
        lambda t: t.tz_localize("Asia/Tokyo"),
        lambda t: t.strftime("%Y-%m-%d"),
        lambda t: (t - pd.Timestamp(0)) // pd.Timedelta("1s"),
        lambda t: (t - pd.Timestamp(0)) / pd.Timedelta("1ms"),
    ],
)
@pytest.mark.parametrize("start", ["2024-02-01", "2024-01-07 00:30"])
def test_times_are_no_drift(form, start):
    times = [form(pd.date_range(s, periods=300, freq="h")) for s in ("2024", start)]
    old, new = (t.assign(at=own) for t, own in zip(tables(), times, strict=True))
    report = drift_report(old, new)
    assert report.left_out == ("at",) and report.p_value > 0.05


def test_a_time_that_goes_missing_is_drift():
    times = pd.Series(pd.date_range("2024", periods=600, freq="h"))
    old, new = tables()
    old["at"], new["at"] = np.split(times.where(times.index < 500).to_numpy(), 2)
    assert changed(drift_report(old, new))["change"].to_dict() == {"at": "missing"}


def test_a_running_number_and_a_month_are_no_drift():
    old, new = tables()
    old = old.assign(order=np.arange(300) * 3, month=12)
    report = drift_report(old, new.assign(order=old["order"] + 900, month=1))
    assert report.left_out == ("order", "month") and report.p_value > 0.05


def test_a_date_that_is_no_time_of_the_set_is_tested():
    born = pd.Timestamp("1950") + pd.to_timedelta(np.arange(300) * 60, "D")
    old, new = tables()
    report = drift_report(old.assign(born=born), new.assign(born=born[150:].repeat(2)))
    assert "median went from 1974.6 to 1986.9" in changed(report)["text"]["born"]


def test_a_flag_has_one_meaning_however_it_is_stored():
    old, new = tables()
    flags = np.arange(300) % 2
    assert drift_report(old.assign(e=flags > 0), new.assign(e=flags)).p_value > 0.05


@pytest.mark.slow
def test_rows_of_one_patient_are_one_observation():
    ids = np.split(np.arange(300) // 3, 2)
    alarms = np.zeros(2)
    for seed in range(20):
        centers, errors = noise((100, 10), (300, 10), seed=seed)
        sets = np.split(centers.repeat(3, axis=0) + errors / 10, 2)
        alarms += [drift_report(*sets, groups=g).p_value < 0.05 for g in (None, ids)]
    assert alarms[0] >= 18 and alarms[1] <= 3
    assert drift_report(sets[0], sets[1] + 1, groups=ids).p_value == 0.002


def test_mistakes_in_groups():
    old, new = tables()
    with pytest.warns(UserWarning, match="so few groups"):
        report = drift_report(old, new, groups=(np.arange(300) % 10, [0] * 300))
    assert report.p_value is None
    with pytest.raises(ValueError, match="'day' is not a column"):
        drift_report(old, new, groups="day")
    with pytest.raises(ValueError, match="groups has 299 rows"):
        drift_report(old, new, groups=(np.arange(300), np.arange(299)))
    with pytest.raises(TypeError, match="must be a pair"):
        drift_report(old, new, groups=np.arange(600))
