"""Regions, clusters and columns on a map, and what sets groups apart."""

import re

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.datasets import load_breast_cancer, load_wine
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from skembedviz import (
    EmbeddingComparisonDisplay,
    EmbeddingDisplay,
    FastTSNE,
    JLProjection,
)
from skembedviz.metrics import region_report
from tests.helpers import (
    NeverFitted,
    assert_apart_and_inside,
    drawn,
    move_mouse,
    names,
    rows_of,
)

show = EmbeddingDisplay.from_embedding


@pytest.fixture(scope="module")
def wine():
    return load_wine(as_frame=True)


@pytest.mark.slow
def test_regions_and_clusters_with_their_verdict(digits, digit_map):
    display = show(digit_map, X=digits.data)
    assert display.region_report_ is None and "region" not in display.to_frame()
    report = display.plot(color_by="cluster").region_report_
    assert report == region_report(digits.data, digit_map)
    n = report.n_clusters
    assert n >= len(set(digits.target)) == 7
    assert f"{report.n_regions} regions · {n} clusters" in display.caption_.get_text()
    assert len(names(drawn(display))) == n
    colors = display.scatter_.get_facecolors()
    pairs = np.c_[report.cluster_labels[rows_of(display)], colors]
    assert len(np.unique(pairs, axis=0)) == len(np.unique(colors, axis=0)) == n
    assert_array_equal(display.to_frame()["cluster"], report.cluster_labels)
    assert display.plot(n_regions=20).region_report_.n_regions == 20


def test_the_caption_claims_no_more_than_is_known():
    X = np.random.default_rng(0).random((600, 2))
    for rows, given, words in (
        (X, X, "1 cluster: no gap holds in the input$"),
        (X[:200], X[:200], "but the rows are few"),
        (X[:50], X[:50], "too few rows to judge"),
        (X, None, "not checked"),
    ):
        assert re.search(
            words, show(rows, X=given, color_by="region").caption_.get_text()
        )
    with pytest.raises(ValueError, match="too few rows"):
        show(X[:50], X=X[:50], color_by="cluster")
    with pytest.raises(ValueError, match="pass X"):
        show(X, color_by="cluster")


@pytest.mark.slow
def test_texts_make_regions_the_default_and_show_on_hover_and_on_sheets(G):
    texts = [f"$text$ {row} " + "long " * 99 for row in range(300)]
    display = drawn(show(G[:, :2], X=G, texts=texts))
    assert display.region_report_.n_regions == 12 == len(names(display))
    move_mouse(display.figure_, display.ax_.transData.transform(G[5, :2]))
    assert (
        display.tooltip_.text.startswith("$text$ 5 long")
        and len(display.tooltip_.text) < 400
    )
    sheet = display.plot_neighbors(5)
    sheet.canvas.draw()
    assert len(sheet.axes) == 21
    for ax in sheet.axes:
        assert ax.texts[0].get_text().startswith(f"$text$ {ax.get_gid()[4:]} ")
    assert show(G[:, :2], G[:, 0] > 0, X=G, texts=texts).region_report_ is None
    assert display.plot(color_by="y").legend_ is None


@pytest.mark.parametrize("table", [dict, pd.DataFrame, pl.DataFrame])
def test_any_column_with_no_refit_and_no_rescoring(wine, table):
    data = table({"batch": ["a", "b"] * 89, "recall": np.arange(178.0), "y": [0] * 178})
    colors = {0: "r", 1: "g", 2: "b"}
    display = EmbeddingDisplay.from_estimator(
        make_pipeline(StandardScaler(), PCA(2)),
        wine.data,
        wine.target,
        data=data,
        colors=colors,
    )
    report = display.report
    for key in ("proline", wine.data["proline"], wine.data["proline"].to_numpy()):
        values = display.plot(color_by=key).scatter_.get_array()
        assert_array_equal(values, wine.data["proline"][rows_of(display)])
    assert names(display.plot(color_by="batch")) == ["a", "b"]
    assert display.plot(color_by="map_recall").scatter_.get_array().max() <= 1
    assert display.report is report
    assert list(display.to_frame())[-3:] == ["batch", "recall", "y"]


@pytest.mark.parametrize(
    ("params", "words"),
    [
        ({"color_by": "prolin"}, "'prolin' is not a column.*Did you mean 'proline'"),
        ({"color_by": [1, 2]}, "color_by has 2 rows"),
        ({"texts": ["a"]}, "texts has 1 row"),
        ({"texts": "a" * 178}, "texts=.*is not a column"),
        ({"data": {"age": [1]}}, r"data\['age'\] has 1 row"),
        ({"data": np.zeros((178, 2))}, "data must be a frame"),
        ({"order": "up"}, "order"),
        ({"loadings": -1}, "loadings"),
        ({"color_by": "label_agreement"}, "needs the classes"),
    ],
)
def test_mistakes_are_named_before_the_fit(wine, params, words):
    with pytest.raises((ValueError, TypeError), match=words):
        EmbeddingDisplay.from_estimator(NeverFitted(), wine.data, **params)


@pytest.mark.parametrize(
    "change", [lambda X: X, lambda X: X + 1e9, lambda X: X.mask(X > 1400)]
)
def test_describe_gives_cohens_d_and_the_medoid(wine, change):
    X, y = change(wine.data), wine.target
    frame = show(
        wine.data.iloc[:, :2], y, X=wine.data.to_numpy()[:, :2], data=X
    ).describe()
    assert frame["size"].tolist() == [59, 71, 48]
    assert frame["sets_apart"][0].startswith("proline high (d=+3.")
    for label, line in frame.iterrows():
        a, b = X[y == label], X[y != label]
        pooled = ((a.count() - 1) * a.var() + (b.count() - 1) * b.var()) / (
            X.count() - 2
        )
        expected = (a.mean() - b.mean()) / np.sqrt(pooled)
        for name in line["effect_sizes"].keys() & set(X):
            assert line["effect_sizes"][name] == pytest.approx(expected[name], rel=1e-5)
        own = wine.data[y == label].iloc[:, :2]
        assert line["typical_row"] == own.index[cdist(own, own).sum(axis=1).argmin()]


def test_sparse_rows_are_described_as_dense_ones(digits, digit_map):
    dense, sparse = (
        show(digit_map, digits.target, X=form(digits.data), n_neighbors=None).describe()
        for form in (np.asarray, sp.csr_matrix)
    )
    assert dense["sets_apart"].tolist() == sparse["sets_apart"].tolist()


def test_loadings_point_as_the_components_do(wine):
    model = make_pipeline(StandardScaler(), PCA(3))
    display = drawn(
        EmbeddingDisplay.from_estimator(model, wine.data, loadings=6, components=(2, 0))
    )
    expected = display.estimator_[-1].components_[[2, 0]].T
    longest = np.argsort(-np.hypot(*expected.T))[:6]
    arrows = display.loadings_
    assert [t.get_text() for t in arrows.get_texts()] == list(
        wine.data.columns[longest]
    )
    assert_allclose(arrows.vectors, expected[longest], atol=1e-9)
    assert_apart_and_inside(arrows.bboxes, display.ax_.bbox)
    with pytest.raises(ValueError, match="needs a linear reducer"):
        EmbeddingDisplay.from_estimator(FastTSNE(max_iter=50), wine.data, loadings=2)


@pytest.mark.parametrize("components", [(0, 1), (1, 0)])
def test_no_name_covers_an_arrow_where_there_is_room(wine, components):
    model = make_pipeline(StandardScaler(), PCA(3))
    layer = drawn(
        EmbeddingDisplay.from_estimator(
            model, wine.data, loadings=6, components=components
        )
    ).loadings_
    for arrow in layer.arrows:
        for box in layer.bboxes:
            assert not arrow.get_path().intersects_bbox(box.padded(-2), filled=False)


def test_a_name_is_at_its_tip_or_joined_to_it():
    model = make_pipeline(StandardScaler(), PCA(2))
    X = load_breast_cancer(as_frame=True).data
    display = drawn(EmbeddingDisplay.from_estimator(model, X, loadings=10))
    layer, near = display.loadings_, 5 * display.figure_.dpi / 72
    joined = {
        tuple(line.get_xydata()[0]): line.get_xydata()[1] for line in layer.leaders
    }
    assert 0 < len(joined) < 10
    for tip, box in zip(layer.ends, layer.bboxes, strict=True):
        assert box.padded(near).contains(*joined.get(tuple(tip), tip))


def test_columns_that_drown_the_others_are_named():
    X = load_breast_cancer(as_frame=True).data

    def caption(X, model=None):
        return EmbeddingDisplay.from_estimator(model or PCA(2), X).caption_.get_text()

    share = X.var().nlargest(2).sum() / X.var().sum()
    assert f"worst area and mean area hold {share:.1%} of the variance" in caption(X)
    assert f"2 of 30 columns hold {share:.1%}" in caption(sp.csr_matrix(X))
    assert "variance" not in caption(X.iloc[:, :9])
    assert "variance" not in caption(X, make_pipeline(StandardScaler(), PCA(2)))


@pytest.mark.parametrize("kind", ["scatter", "density"])
def test_facets_have_their_own_scales_and_show_rare_values(kind):
    rng = np.random.default_rng(0)
    Z, counts = rng.random((5000, 2)), np.zeros((5000, 3), dtype=int)
    counts[:20] = rng.integers(1, 10, (20, 3)) * [1, 10, 100]
    display = show(Z, X=sp.csr_matrix(counts), n_neighbors=None, kind=kind)
    figure = display.plot_facets([0, 1, 2], order="high")
    figure.canvas.draw()
    image = np.array(figure.canvas.buffer_rgba())[::-1, :, :3].astype(int)
    for column, ax in enumerate(figure.axes):
        assert ax.get_title() == f"x{column}"
        assert ax.child_axes[0].get_ylim()[1] == counts[:, column].max()
        x, y = ax.transData.transform(Z[:20]).astype(int).T
        assert (np.ptp(image[y, x], axis=1) > 25).all()  # none is gray
    with pytest.raises(ValueError, match="columns='gene' is not a column"):
        display.plot_facets(["gene"])


def test_which_rows_are_on_top(G):
    display = show(G[:, :2], X=G, color_by=G[:, 2])
    assert not (np.diff(display.scatter_.get_array()) >= 0).all()
    assert (np.diff(display.plot(order="high").scatter_.get_array()) >= 0).all()
    assert (np.diff(display.plot(order="low").scatter_.get_array()) <= 0).all()
    display.plot(order="auto", color_by="trustworthiness")
    assert (np.diff(display.scatter_.get_array()) <= 0).all()


def test_a_comparison_takes_texts_and_data(G):
    methods = {"a": PCA(2), "b": JLProjection(2, random_state=0)}
    display = EmbeddingComparisonDisplay.from_estimators(
        methods, G, texts=["t"] * 300, data={"age": G[:, 0]}
    )
    assert len(names(display)) == 12
    assert display.plot(color_by="age").colorbar_.ax.get_ylabel() == "age"
