"""Every p-value and q-value holds its level, and is of the mean that is shown."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from skembedviz import DriftDisplay, EmbeddingDisplay
from skembedviz._analysis import significance
from skembedviz._analysis.significance import p_values, q_values

NULLS = {
    "skewed": lambda r, n: r.lognormal(0, 2, n),
    "mostly zero": lambda r, n: (r.random(n) < 0.02) * r.exponential(size=n),
    "tied": lambda r, n: r.choice([0.1, 0.2, 0.7], n, p=[0.8, 0.15, 0.05]),
    "heavy-tailed": lambda r, n: r.standard_cauchy(n),
    "partly missing": lambda r, n: np.where(
        r.random(n) < 0.4, np.nan, r.gamma(1, 1, n)
    ),
    "rare flag": lambda r, n: (r.random(n) < 0.03).astype(float),
}


def at_most(n_trials, level):
    """Return the count that chance exceeds once in a thousand times."""
    return stats.binom(n_trials, level).ppf(0.999)


@pytest.mark.slow
@pytest.mark.parametrize("null", NULLS)
@pytest.mark.parametrize(
    "sizes", [[5] * 40, [5, 20, 100, 400], [5, 50, 500, 5000]], ids=lambda s: str(s[-1])
)
def test_the_level_holds_without_a_difference(null, sizes, monkeypatch):
    monkeypatch.setattr(significance, "N_DRAWS", 400)  # which must not be needed for it
    monkeypatch.setattr(significance, "MAX_SHUFFLED", 10**5)
    rng, groups = np.random.default_rng(0), np.repeat(range(len(sizes)), sizes)
    p = [
        p_values(NULLS[null](rng, len(groups)), groups, len(sizes)) for _ in range(100)
    ]
    p = np.nan_to_num(p, nan=1)
    for level in (0.05, 0.01):
        assert np.sum(p < level) <= at_most(p.size, level)
    has_discovery = stats.false_discovery_control(p, axis=1).min(axis=1) < 0.05
    assert has_discovery.sum() <= at_most(100, 0.05)


def test_a_larger_spread_is_no_difference_in_means():
    rng, groups = np.random.default_rng(0), np.repeat([0, 1], [10, 300])
    scales = np.where(groups, 1, 8)
    p = [p_values(scales * rng.normal(size=310), groups, 2)[0] for _ in range(100)]
    assert np.sum(np.less(p, 0.05)) <= at_most(100, 0.05)


@given(st.lists(st.integers(0, 9), min_size=9, max_size=9), st.integers(2, 7))
def test_against_every_split(cells, size):
    values, groups = np.array(cells) ** 2 / 10, (np.arange(9) >= size).astype(int)
    sums = np.array([sum(some) for some in combinations(values, size)]).round(6)
    own = values[:size].sum().round(6)
    expected = min(2 * min(np.mean(sums >= own), np.mean(sums <= own)), 1)
    if len(set(cells)) > 2:
        a, b = values[:size], values[size:]
        moments = [(each.mean(), each.std(ddof=1), len(each)) for each in (a, b)]
        welch = stats.ttest_ind_from_stats(*moments[0], *moments[1], equal_var=False)
        expected = max(expected, welch.pvalue)
    assert_allclose(p_values(values, groups, 2), expected, atol=0.04)


def test_a_real_difference_is_found_beyond_what_the_draws_resolve():
    rng, groups = np.random.default_rng(0), np.arange(3000) % 30
    values = rng.exponential(size=3000) + (groups == 7)
    for scaled in (values, 1e200 * values, 1e9 - values):
        q = q_values(scaled, groups, 30)
        assert q[7] < 1e-6 and np.sum(q < 0.05) == 1


def test_the_test_is_of_the_mean_that_is_shown():
    errors = np.r_[np.ones(500), 10.0 * (np.arange(500) % 10 == 0)]
    errors += np.random.default_rng(0).random(1000) / 10
    display = EmbeddingDisplay(
        np.zeros((1000, 2)), y=np.repeat([0, 1], 500), data={"error": errors}
    )
    lines = display.describe("y", columns=["error"])
    assert_allclose(lines["error_mean"], 1.05, atol=0.01)
    assert (lines["error_q_value"] > 0.9).all()


@pytest.mark.slow
@pytest.mark.parametrize("null", NULLS)
def test_drift_holds_its_level(null):
    rng, n_trials, alarms = np.random.default_rng(1), 20, np.zeros(2)
    for _ in range(n_trials):
        X = np.nan_to_num(NULLS[null](rng, 600).reshape(-1, 4)) + rng.random((150, 4))
        display = DriftDisplay(EmbeddingDisplay(X[:, :2], X=X), n_old=120)
        q = display._study.region_changes().q_value
        alarms += [display.report.p_value < 0.05, (q < 0.05).any()]
    assert (alarms <= at_most(n_trials, 0.05)).all()


TABLE = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 5))).add_prefix("v")
LABELS = np.arange(300) % 3


@pytest.mark.slow
@pytest.mark.parametrize(
    ("by", "column", "is_tested"),
    [
        ("region", "v0", False),
        ("region", "in_other_units", False),
        ("region", "recall", False),
        ("region", "component_0", False),
        ("region", "noise", True),
        ("region", "y", True),
        ("y", "v0", True),
        ("y", "novelty", True),
        ("y", "label_agreement", False),
        ("y", "y", False),
        ("flag", "flag", False),
        ("flag", "v0", True),
    ],
)
def test_a_column_that_shaped_the_groups_has_no_q_value(by, column, is_tested):
    data = {"in_other_units": 3 - 2 * TABLE["v1"], "flag": np.arange(300) % 2}
    data["noise"] = np.random.default_rng(1).normal(size=300)
    display = EmbeddingDisplay.from_estimator(
        make_pipeline(StandardScaler(), PCA(2)), TABLE, LABELS, data=data, n_regions=6
    )
    lines = display.describe(by, columns=[column])
    assert lines[f"{column}_q_value"].notna().all() == is_tested
    assert (f"{column}_note" in lines) != is_tested
    frame = display.to_frame(list({by, column}))
    is_own = frame[by] == lines.index[0]
    a, b = frame[column][is_own], frame[column][~is_own]
    pooled = np.sqrt((a.var(ddof=0) * len(a) + b.var(ddof=0) * len(b)) / 298)
    if pooled > 0:
        size = lines[f"{column}_effect_size"].iloc[0]
        assert size == pytest.approx((a.mean() - b.mean()) / pooled)


def test_labels_that_shaped_the_map_are_not_tested_on_it():
    model = LinearDiscriminantAnalysis(n_components=2)
    display = EmbeddingDisplay.from_estimator(model, TABLE, LABELS, n_regions=3)
    assert display.describe("region", ["y"])["y_q_value"].isna().all()
    assert display.describe("y", ["component_0"])["component_0_q_value"].isna().all()


def test_two_sets_are_compared_in_the_columns_of_their_input():
    display = DriftDisplay.from_estimator(PCA(2), TABLE[:150], TABLE[150:] + 1)
    assert (display.map.describe("set", ["v0"])["v0_q_value"] < 1e-4).all()
