"""The study: a value that needs no figure, and that nothing can leave stale."""

import copy
import pickle

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.compose import make_column_transformer
from sklearn.datasets import make_blobs
from sklearn.decomposition import PCA, TruncatedSVD
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from skembedviz import EmbeddingDisplay, FastTSNE
from skembedviz._analysis import (
    Annotations,
    Scoring,
    estimator_study,
    group_frame,
    grouping_by,
)
from skembedviz._scene import MapOptions, View, page_scene
from skembedviz._web import save_page
from skembedviz.metrics import (
    label_agreement_scores,
    novelty_scores,
    quality_report,
    region_report,
)

X, Y = make_blobs(300, n_features=6, centers=4, random_state=0)
COMPUTED = ["recall", "region", "cluster", "novelty", "label_agreement", "suggested_y"]


@pytest.fixture
def display():
    return EmbeddingDisplay.from_estimator(PCA(4), X, Y.copy())


def test_a_study_is_made_described_and_saved_with_no_figure(tmp_path):
    texts = np.array(["oak tree", "sail ship", "red wine", "blue sky"])[Y]
    study = estimator_study(PCA(4), X, Annotations(texts=texts), scoring=Scoring(10))[0]
    options = MapOptions(n_regions=4)
    study = study.with_settings(options.settings)
    frame = group_frame(study, grouping_by(study, "region"))
    assert sorted(frame["typical_text"]) == sorted(set(texts))
    save_page(lambda: page_scene([View(study, options)]), tmp_path / "map.html")
    assert "neighbors kept" in (tmp_path / "map.html").read_text("utf-8")
    assert plt.get_fignums() == []


def test_a_change_searches_again_only_if_it_changes_the_input(capsys):
    display = EmbeddingDisplay.from_estimator(PCA(4), X, Y, verbose=True)

    def searches():
        capsys.readouterr()
        display.to_frame(["novelty", "label_agreement"])
        return "Neighbors" in capsys.readouterr().err

    assert searches()
    display.y, display.embedding = Y[::-1], X[:, :2]
    assert not searches()
    display.metric = "cosine"
    assert searches()


@pytest.mark.parametrize("reducer", [PCA(2), FastTSNE(max_iter=100, random_state=0)])
def test_one_search_serves_a_whole_job(reducer, tmp_path, capsys):
    display = EmbeddingDisplay.from_estimator(reducer, X, Y, verbose=True)
    frame = display.to_frame(COMPUTED)
    display.save_html(tmp_path / "map.html")
    n_bars = capsys.readouterr().err.count("Neighbors:   0%")
    assert n_bars == (0 if isinstance(reducer, FastTSNE) else 1)
    assert_array_equal(frame["novelty"], novelty_scores(X))
    assert_array_equal(frame["label_agreement"], label_agreement_scores(X, Y))
    assert display.region_report_ == region_report(X, display.embedding)


def test_a_mended_label_is_scored_anew(display):
    display.y[:5] = (display.y[:5] + 1) % 4
    assert (
        display.plot(color_by="label_agreement").to_frame()["label_agreement"][0] < 0.1
    )
    display.y[:5] = Y[:5]
    display.y = display.y
    frame = display.plot().to_frame()
    assert_array_equal(frame["label_agreement"], label_agreement_scores(X, Y))
    assert_array_equal(frame["suggested_y"][:5], Y[:5])


@pytest.mark.parametrize(
    ("name", "value"), [("embedding", X[:, 4:]), ("metric", "cosine"), ("X", X**3)]
)
def test_a_replaced_input_is_scored_anew(display, name, value):
    display.plot(color_by="novelty")
    setattr(display, name, value)
    expected = quality_report(
        display.X, display.embedding[:, :2], metric=display.metric
    )
    assert getattr(display, name) is value and display.report == expected
    assert f"{expected.recall:.0%} of 10" in display.plot().caption_.get_text()
    novelty = novelty_scores(display.X, metric=display.metric)
    assert_array_equal(display.to_frame()["novelty"], novelty)
    assert ("variance" in display.ax_.get_xlabel()) == (name == "metric")


def test_a_given_report_lasts_as_long_as_its_map():
    report = quality_report(X, X[:, :2], n_neighbors=7)
    with_rows = EmbeddingDisplay(X[:, :2], report=report, X=X).plot()
    without = EmbeddingDisplay(X[:, :2], report=report).plot()
    assert with_rows.report is without.report is report
    with_rows.embedding = without.embedding = X[:, 2:4]
    assert with_rows.report == quality_report(X, X[:, 2:4], n_neighbors=7)
    assert without.plot().caption_.get_text() == ""
    without.report, without.embedding = report, X[:, :2]
    assert without.plot().report is report


def test_scores_outlast_their_rows_and_can_be_dropped(display):
    report = display.report
    display.X = None
    assert (
        display.plot().report is report and "columns" not in display.caption_.get_text()
    )
    assert "of 2 of the 4" in display.plot(components=(2, 3)).caption_.get_text()
    display.report, display.X = None, X
    assert "trustworthiness" not in display.plot().caption_.get_text()


@pytest.mark.parametrize("clone", [copy.copy, lambda d: pickle.loads(pickle.dumps(d))])
def test_a_copy_changes_alone(display, clone):
    frame = display.to_frame(COMPUTED)
    other = clone(display)
    pd.testing.assert_frame_equal(other.to_frame(COMPUTED), frame)
    other.metric, other.name = "cosine", "other"
    assert (display.metric, display.name) == ("euclidean", "PCA")
    assert {"embedding", "scatter_", "plot"} <= set(dir(other))


def test_columns_by_name_do_not_depend_on_earlier_calls():
    table = pd.DataFrame(X, columns=list("abcdef"), index=np.arange(300)[::-1])
    data = {"region": ["north"] * 300, "label": Y}
    names = [*COMPUTED, "map_region", "label", "c", "component_1"]

    def make():
        return EmbeddingDisplay.from_estimator(
            PCA(3), table, Y, data=data, max_samples=9
        )

    frame = make().to_frame(names)
    used = make().plot(components=(2, 0), color_by="cluster").plot(components=(1, 0))
    pd.testing.assert_frame_equal(used.to_frame(names), frame)
    assert list(frame) == names and frame.index.equals(table.index)
    assert_allclose(
        frame["recall"], quality_report(X, used.embedding[:, :2]).sample_recall
    )
    assert_array_equal(frame[["label", "c"]], np.c_[Y, X[:, 2]])
    assert frame["region"].eq("north").all()
    assert list(make().to_frame("novelty")) == ["novelty"]


@pytest.mark.parametrize(
    ("columns", "words"),
    [
        (["noveltie"], "Did you mean 'novelty'"),
        (["recall"], "needs scores"),
        (["cluster"], "pass X"),
        (["suggested_y"], "needs the classes"),
        (["region", "region"], "twice"),
    ],
)
def test_columns_that_cannot_be_had(columns, words):
    with pytest.raises(ValueError, match=words):
        EmbeddingDisplay(X[:, :2]).to_frame(columns)


def test_two_reductions_tell_their_share_of_the_reference():
    scaled = StandardScaler().fit_transform(X)
    for model, rows in (
        (make_pipeline(PCA(2), PCA(2)), X),
        (make_pipeline(StandardScaler(), PCA(4), PCA(3)), scaled),
        (make_pipeline(TruncatedSVD(5), PCA(2)), sp.csr_matrix(X)),
    ):
        given = X if rows is scaled else rows
        label = EmbeddingDisplay.from_estimator(model, given).ax_.get_xlabel()
        ratio = PCA().fit(scaled if rows is scaled else X).explained_variance_ratio_[0]
        assert label == f"Component 1 ({ratio:.1%} of variance)"


def test_a_sparse_timestamp_and_many_classes_are_described_as_dense(monkeypatch):
    rows = np.c_[1.7e9 + 60 * Y + X[:, 0] / 9, X * (X > 0)]

    def effects(form):
        display = EmbeddingDisplay(X[:, :2], y=Y, X=form(rows))
        return display.describe("y")["effect_sizes"].tolist()

    expected = effects(np.asarray)
    monkeypatch.setattr("skembedviz._analysis.features.EFFECTS_AT_ONCE", 10)
    for found, wanted in zip(effects(sp.csr_matrix), expected, strict=True):
        assert found == pytest.approx(wanted)
    assert "x0" in expected[0]


def test_added_rows_are_matched_by_name_and_measured_against_the_fitted_ones():
    table = pd.DataFrame(X, columns=list("abcdef"))
    scaler = make_column_transformer((StandardScaler(), list("abcdef")))
    display = EmbeddingDisplay.from_estimator(
        make_pipeline(scaler, PCA(2)), table, reference="input"
    )
    assert len(display.add(table[list("fedcba")]).novel_.indices) == 0
    added = display.add(table[:20].assign(c=table["c"] + 100, extra=1.0))
    score = (table["c"][0] + 100 - table["c"].mean()) / table["c"].std(ddof=0)
    assert (
        added.plot_samples([0])
        .axes[0]
        .texts[0]
        .get_text()
        .startswith(f"c +{score:.1f}")
    )


def test_mostly_zero_labels_are_drawn_as_such_a_column_is():
    values = np.where(np.arange(300) < 20, np.abs(X[:, 0]), 0)
    as_y = EmbeddingDisplay(X[:, :2], y=values).plot().scatter_
    as_column = EmbeddingDisplay(X[:, :2]).plot(color_by=values).scatter_
    assert_array_equal(as_y.get_array(), as_column.get_array())
    assert (as_y.get_array()[-20:] > 0).all()
