"""How a map shows what is apart, joined and undecided."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import rgb_to_hsv
from matplotlib.legend import Legend
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import make_blobs
from sklearn.decomposition import PCA
from sklearn.preprocessing import scale

from skembedviz import EmbeddingComparisonDisplay, EmbeddingDisplay, FastTSNE
from skembedviz._scene import joined_colorings, page_scene
from skembedviz.metrics import gap_report
from tests.helpers import assert_apart_and_inside, drawn, rows_of

show = EmbeddingDisplay.from_embedding
X, Y = make_blobs(900, centers=[[0, 0, 0], [1.5, 0, 0], [7, 0, 0]], random_state=0)


def test_a_doubt_is_in_the_caption_and_in_shades_of_one_hue():
    rows = make_blobs([300, 200, 7], centers=[[0, 0], [30, 0], [0, 9]], random_state=0)[
        0
    ]
    display = show(rows, X=rows, color_by="cluster")
    report, caption = display.region_report_, display.caption_.get_text()
    assert report.n_clusters < report.max_clusters and "no gap holds" not in caption
    assert f"and up to {report.max_clusters} may" in caption and "shades" in caption
    rows, colors = rows_of(display), display.scatter_.get_facecolors()[:, :3]
    hues = rgb_to_hsv(colors)[:, 0].round(6)
    for labels, looks in (
        (report.cluster_labels, hues),
        (report.max_cluster_labels, colors),
    ):
        assert len(np.unique(np.c_[labels[rows], looks], axis=0)) == labels.max() + 1
        assert len(np.unique(looks, axis=0)) == labels.max() + 1


def test_the_shades_stay_on_a_page_with_added_rows():
    centers = [[0, 0], [30, 0], [0, 9]]
    rows = make_blobs([300, 200, 7], centers=centers, random_state=0)[0]
    display = EmbeddingDisplay.from_estimator(PCA(2), rows)
    display.add(rows + 1e-6)
    views = display._page_views()[0]
    alone, both = (joined_colorings(page_scene(v).sets) for v in (views[:1], views))
    shades = alone["cluster"].rgba(slice(None))
    assert len(np.unique(shades, axis=0)) > display.region_report_.n_clusters
    assert_allclose(both["cluster"].rgba(slice(None)), np.vstack([shades, shades]))


def test_the_caption_names_a_column_that_makes_the_gaps():
    rng = np.random.default_rng(0)
    rows = scale(np.c_[rng.normal(size=(1200, 2)), rng.integers(5, size=1200)])
    table = pd.DataFrame(rows, columns=["a", "b", "$level$"])
    display = EmbeddingDisplay.from_estimator(
        FastTSNE(random_state=0), table, color_by="cluster"
    )
    assert "column of few values: $level$" in drawn(display).caption_.get_text()
    assert "$level$" in display.region_report_.gaps["column"]


@pytest.mark.parametrize("legend", ["auto", "side"])
def test_edges_show_the_report_on_what_is_colored(legend):
    display = show(X[:, :2], Y, X=X, legend=legend)
    assert display.edges_ is display.gap_report_ is None
    report = drawn(display.plot(edges=True)).gap_report_
    assert report == gap_report(X, Y)
    assert "3 groups · 2 clusters" in display.caption_.get_text()
    links, is_apart = report.gaps["links"], report.gaps["verdict"] == "apart"
    assert links[is_apart].any()  # and such a pair gets no line all the same
    linked = [i for i in np.argsort(links) if links[i] and not is_apart[i]]
    centers = np.array([X[Y == group, :2].mean(axis=0) for group in range(3)])
    ends = centers[np.c_[report.gaps["first"], report.gaps["second"]][linked]]
    assert_allclose(display.edges_.get_segments(), ends, atol=0.4)
    is_solid = [dashes is None for _, dashes in display.edges_.get_linestyles()]
    assert_array_equal(is_solid, report.gaps["verdict"][linked] == "joined")
    keys = display.figure_.findobj(Legend)
    assert "undecided" in [text.get_text() for key in keys for text in key.get_texts()]
    assert_apart_and_inside(
        [key.get_window_extent() for key in keys], display.figure_.bbox
    )
    assert len(display.plot(edges=False).figure_.findobj(Legend)) == len(keys) - 1


@pytest.mark.parametrize("color_by", ["region", "cluster"])
def test_edges_between_our_own_groups_agree_with_the_caption(color_by):
    display = show(X[:, :2], X=X, color_by=color_by, n_regions=7, edges=True)
    groups, regions = display.gap_report_, display.region_report_
    assert groups.n_groups == (7 if color_by == "region" else 2)
    assert_array_equal(groups.cluster_labels, regions.cluster_labels)


def test_the_edges_of_a_branching_path_draw_its_tree():
    rng = np.random.default_rng(0)
    arm, along = np.arange(600) % 3, rng.random(600)
    rows = np.eye(3)[arm] * along[:, None] + 0.01 * rng.normal(size=(600, 3))
    stages = np.where(along < 0.3, 0, 1 + 2 * arm + (along > 0.65))
    display = EmbeddingDisplay.from_estimator(PCA(2), rows, stages, edges=True)
    gaps = display.gap_report_.gaps
    linked = np.c_[gaps["first"], gaps["second"]][gaps["links"] > 0]
    assert linked.tolist() == [[0, 1], [0, 3], [0, 5], [1, 2], [3, 4], [5, 6]]
    assert len(display.edges_.get_segments()) == 6
    assert (np.diff(display.edges_.get_linewidths()) >= 0).all()


@pytest.mark.slow
def test_edges_meet_the_other_features(tmp_path):
    display = EmbeddingDisplay.from_estimator(PCA(3), X, Y, edges=True)
    added = display.add(X[:5], ["new"] * 5)
    drawn(display.plot(color_by="recall", components=(0, 1, 2)))
    drawn(display.plot(components=(0, 1), kind="density")).save_html(
        tmp_path / "map.html"
    )
    keys = [key.get_window_extent() for key in display.figure_.findobj(Legend)]
    assert_apart_and_inside(keys, display.figure_.bbox)
    display.plot_facets([0, "cluster"], edges=False).canvas.draw()
    with pytest.raises(ValueError, match="edges need the fitted rows"):
        added.plot(edges=True)
    maps = {"a": show(X[:, :2], Y, X=X), "b": show(-X[:, :2], Y, X=X)}
    both = drawn(EmbeddingComparisonDisplay(maps).plot(edges=True, align=True))
    first, second = (np.array(p.edges_.get_segments()) for p in both.displays_.values())
    assert_allclose(np.diff(first, axis=1), np.diff(second, axis=1), atol=1e-9)
    far = show(X[:, :2], Y == 2, X=X + 99 * (Y == 2)[:, None], edges=True)
    assert len(drawn(far).edges_.get_segments()) == 0
    keys = far.figure_.findobj(Legend)
    assert "joined" not in [text.get_text() for key in keys for text in key.get_texts()]


def test_edges_need_groups_and_an_input():
    with pytest.raises(ValueError, match="edges=True needs classes"):
        show(X[:, :2], X=X, edges=True)
    with pytest.raises(ValueError, match="edges needs the input rows"):
        show(X[:, :2], Y, edges=True)
