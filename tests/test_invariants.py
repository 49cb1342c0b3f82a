"""What holds for every estimator, whatever is done to it."""

import contextlib
import pickle
from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.decomposition import PCA

from skembedviz import FastTSNE, JLCheckTransformer, JLProjection
from skembedviz.exceptions import DistortionError

X, NEW = np.random.default_rng(0).normal(size=(2, 60, 12))
MAKERS = {
    "projection": lambda: JLProjection(5, random_state=0).fit(X),
    "sparse": lambda: JLProjection(5, kind="sparse", random_state=0).fit(X),
    "check": lambda: JLCheckTransformer(
        n_components=12, on_violation="raise", random_state=0
    ).fit(X),
    "failing stream": lambda: JLCheckTransformer(
        n_components=2, max_samples=40, on_violation="raise", random_state=0
    ).partial_fit(X),
    "t-SNE": lambda: FastTSNE(perplexity=5, max_iter=50, random_state=0).fit(X),
}
each_estimator = pytest.mark.parametrize("name", MAKERS)


@cache
def stored(name):
    return pickle.dumps(MAKERS[name]())


@each_estimator
@settings(max_examples=10)
@given(
    n_features=st.integers(1, 9),
    fault=st.sampled_from(["nan", "text", "no rows", "parameter"]),
)
def test_a_refused_fit_leaves_the_last_good_one(name, n_features, fault):
    estimator = pickle.loads(stored(name))
    before, bad = (
        pickle.dumps(estimator),
        pd.DataFrame(X[:, :n_features]).add_prefix("x"),
    )
    bad = {"nan": bad * np.nan, "text": bad.assign(x0="a"), "no rows": bad[:0]}.get(
        fault, bad
    )
    params = estimator.get_params(deep=False)
    if fault == "parameter":  # each is found only once the rows have been read
        late = {
            "kind": "orthogonal",
            "n_components": 10,
            "init": X[:3, :2],
            "estimator": PCA(),
        }
        late = {key: late[key] for key in late.keys() & params}
        estimator.set_params(**{"init": late["init"]} if "init" in late else late)
    with pytest.raises(ValueError):
        estimator.fit(bad)
    assert pickle.dumps(estimator.set_params(**params)) == before


@each_estimator
@settings(max_examples=10)
@given(rows=st.lists(st.integers(0, 119), min_size=1, max_size=30))
def test_a_row_is_transformed_alike_in_any_batch(name, rows):
    estimator, both = pickle.loads(stored(name)), np.vstack([X, NEW])
    assert_allclose(
        estimator.transform(both[rows]), estimator.transform(both)[rows], atol=1e-5
    )


@each_estimator
@settings(max_examples=5)
@given(data=st.data())
def test_looking_changes_nothing(name, data):
    estimator = pickle.loads(stored(name))
    before = pickle.dumps(estimator)
    assert repr(estimator) and estimator._repr_html_()
    for attribute in data.draw(st.permutations(dir(estimator))):
        getattr(estimator, attribute)
    with contextlib.suppress(
        DistortionError
    ):  # which a failing stream is asked to raise
        getattr(estimator, "report_", None), getattr(estimator, "components_", None)
    assert pickle.dumps(estimator) == before
