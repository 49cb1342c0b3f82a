"""The table of computed columns, the rule for their names, and statements."""

import json
import re
import textwrap
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.datasets import make_blobs
from sklearn.decomposition import PCA

from skembedviz import DriftDisplay, EmbeddingDisplay
from skembedviz._analysis import columns
from tests.helpers import manifest_of

X, Y = make_blobs(200, n_features=4, centers=3, random_state=0)
NAMES = [column.name for column in columns.COLUMNS]


def drift(**params):
    display = EmbeddingDisplay.from_estimator(PCA(2), X, Y, **params)
    return DriftDisplay(display, n_old=120).plot()


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
def test_a_users_column_keeps_its_name_and_ours_takes_a_prefix(name, tmp_path):
    theirs = np.array(["north", "south"] * 100)
    display, plain = drift(data={name: theirs}).map, drift().map
    for _ in range(2):  # before and after a page has computed all that it can
        assert_array_equal(display.to_frame()[name], theirs)
        frame = display.to_frame([name, f"map_{name}"])
        assert_array_equal(frame[name], theirs)
        assert_array_equal(frame[f"map_{name}"], plain.to_frame([name])[name])
        assert list(display.describe(name).index) == ["north", "south"]
        page = manifest_of(display, tmp_path)
    assert f"map_{name}" in display.to_frame() or "parent" in name  # of topics alone
    (own,) = [column for column in page["columns"] if column["name"] == name]
    assert "came with the data" in own["source"]
    assert f"colored by {name}" in display.plot(color_by=name).caption_.get_text()
    assert_array_equal(
        display.plot(color_by=f"map_{name}").scatter_.get_facecolors(),
        plain.plot(color_by=name).scatter_.get_facecolors(),
    )


def test_the_prefix_grows_until_the_name_is_free():
    data = {"recall": np.zeros(200), "map_recall": np.ones(200)}
    display = EmbeddingDisplay.from_estimator(PCA(2), X, data=data)
    frame = display.to_frame()
    assert (frame["recall"] == 0).all() and (frame["map_recall"] == 1).all()
    assert_array_equal(frame["map_map_recall"], display.report.sample_recall)


@pytest.mark.slow
@pytest.mark.parametrize("table", [dict, pd.DataFrame])
@pytest.mark.parametrize("name", ["y", "label", "kind"])
def test_labels_that_are_a_column_are_on_the_page_once(table, name, tmp_path):
    data = table({name: Y.tolist()})
    display = EmbeddingDisplay.from_estimator(PCA(2), X, name, data=data)
    page = manifest_of(display, tmp_path)
    titles = [column["name"] for column in page["columns"]]
    assert titles[page["roles"]["label"]] == name and titles[1] == "region"
    assert titles[-1] == "suggested label" and "map_y" not in display.to_frame()


def test_the_pages_own_columns_give_way_too(tmp_path):
    data = {"text": Y + 1, "index": Y + 2, "label": Y[::-1]}
    display = EmbeddingDisplay(
        X[:, :2], y=Y, texts=[f"a b{row}" for row in range(200)], data=data
    )
    page = manifest_of(display, tmp_path)
    assert (page["indexName"], page["texts"][0]["name"]) == ("map_index", "map_text")
    assert [c["name"] for c in page["columns"]] == [
        "y",
        "region",
        "subtopic",
        "subtopic 2",
        *data,
    ]


def test_the_column_of_the_contributing_guide_works_everywhere(monkeypatch, tmp_path):
    guide = (Path(__file__).parents[2] / "doc" / "contributing.rst").read_text("utf-8")
    code = textwrap.dedent(re.search(r"(?s)   def _mutual.*?\n   \)\n", guide)[0])
    scope = dict(vars(columns))
    exec(code.replace("ComputedColumn(", "new = ComputedColumn("), scope)
    monkeypatch.setattr(columns, "COLUMNS", (*columns.COLUMNS, scope["new"]))
    is_near = cdist(X, X).argsort().argsort() <= 10
    expected = ((is_near & is_near.T).sum(axis=1) - 1) / 10

    display = EmbeddingDisplay.from_estimator(PCA(2), X, Y)
    assert "mutual" not in display.to_frame()
    assert_allclose(display.to_frame(complete=True)["mutual"], expected)
    assert display.plot(color_by="mutual").colorbar_.ax.get_ylabel() == "mutual"
    means = display.describe("y", ["mutual"])["mutual_mean"]
    assert_allclose(means, pd.Series(expected).groupby(Y).mean())
    assert f"mutual {expected[0]:.2f}" in display._scene().describe(0)
    assert "mutual" in [c["name"] for c in manifest_of(display, tmp_path)["columns"]]


def test_a_complete_frame_has_what_the_inputs_allow():
    bare = EmbeddingDisplay(X[:, :2]).to_frame(complete=True)
    assert list(bare)[2:] == ["region", "region_name"]
    whole = EmbeddingDisplay.from_estimator(PCA(2), X, Y).to_frame(complete=True)
    assert list(whole)[2:] == [
        n for n in NAMES[: NAMES.index("input_density")] if "parent" not in n
    ]


def test_statements_are_the_caption_with_its_figures(tmp_path):
    Z = X[:, :2].copy()
    Z[7] = np.nan
    with pytest.warns(UserWarning, match="left out"):
        display = EmbeddingDisplay.from_embedding(Z, X=X, color_by="cluster")
    said = {each.kind: each for each in display.statements_}
    assert said["recall"].values["recall"] == display.report.recall
    assert said["clusters"].values["n_clusters"] == display.region_report_.n_clusters
    assert json.loads(json.dumps(said["left_out"].to_dict()))["rows"] == [7]
    parts = re.split(r"\n| · ", display.caption_.get_text())
    assert parts == [each.text for each in display.statements_]
    about = dict(manifest_of(display, tmp_path)["maps"][0]["about"])
    assert about[said["recall"].text] == said["recall"].explanation


def test_a_users_words_do_not_change_an_explanation(tmp_path):
    table = pd.DataFrame(np.tile(X, 3)).rename(columns={0: "a · 3 regions"})
    table["a · 3 regions"] *= 1000
    display = EmbeddingDisplay.from_estimator(PCA(2), table.rename(columns=str))
    about = dict(manifest_of(display, tmp_path)["maps"][0]["about"])
    (meaning,) = [about[text] for text in about if "a · 3 regions holds" in text]
    assert "hardly any say" in meaning


def test_drift_of_a_map_that_the_user_made():
    display = EmbeddingDisplay.from_estimator(PCA(2), X, Y)
    caption = display.caption_.get_text()
    own = DriftDisplay(display, n_old=120).plot()
    fitted = DriftDisplay.from_estimator(PCA(2), X[:120], X[120:], y=(Y[:120], Y[120:]))
    assert own.report == fitted.report == DriftDisplay(fitted.map).report
    pd.testing.assert_frame_equal(own.describe(), fitted.describe())
    assert own.ax_ is not display.ax_ and display.plot().caption_.get_text() == caption
    for n_old in (None, 0, 200):
        with pytest.raises((ValueError, TypeError), match="n_old"):
            DriftDisplay(display, n_old=n_old)
