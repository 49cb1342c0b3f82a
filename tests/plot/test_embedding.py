import io

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import polars as pl
import pytest
from matplotlib.legend import Legend
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.cluster import DBSCAN
from sklearn.decomposition import PCA

from skembedviz import EmbeddingComparisonDisplay, EmbeddingDisplay, JLProjection
from skembedviz._plot.colors import GRAY
from skembedviz.metrics import quality_report
from tests.plot.helpers import (
    NeverFitted,
    assert_apart_and_inside,
    color_at,
    drawn,
    names,
    pixels,
)

show = EmbeddingDisplay.from_embedding


def rows_of(display):
    """Return the row that each marker stands for."""
    return cdist(display.scatter_.get_offsets(), display.embedding[:, :2]).argmin(
        axis=1
    )


def test_caption_and_frame(B):
    report = quality_report(B, B[:, :2])
    display = drawn(
        EmbeddingDisplay(B[:, :2], name="Map", fit_time=1.26, report=report).plot()
    )
    assert display.ax_.get_title() == "Map" and display.ax_.get_aspect() == 1
    assert display.caption_.get_text() == (
        f"trustworthiness {report.trustworthiness:.2f} · "
        f"{report.recall:.0%} of 10 neighbors kept · fit 1.3 s"
    )
    assert display.legend_ is display.colorbar_ is display.thumbnails_ is None
    assert_array_equal(display.scatter_.get_offsets(), B[rows_of(display), :2])


def test_how_many_rows_are_scored(B, monkeypatch):
    assert show(B[:9, :2], X=B[:9]).report.n_neighbors == 4
    assert show(B[:2, :2], X=B[:2]).report is None
    assert show(B[:, :2], X=B, n_neighbors=None).report is None
    monkeypatch.setattr("skembedviz._plot.scoring.MAX_EXACT_ROWS", 50)
    monkeypatch.setattr("skembedviz._plot.scoring.MIN_SAMPLED_ROWS", 5)
    display = show(B[:, :2], X=B)
    assert (
        len(display.report.sample_indices) == 25 and "≈" in display.caption_.get_text()
    )


@pytest.mark.parametrize(
    "params",
    [
        {"kind": "scater"},
        {"color_by": "trust"},
        {"legend": "left"},
        {"limits": "tight"},
        {"components": (0, 0)},
        {"components": (0, 3)},
        {"max_thumbnails": -1},
        {"thumbnail_size": "big"},
        {"n_neighbors": 0},
        {"reference": "first"},
        {"metric": "euclid"},
        {"color_by": "recall", "n_neighbors": None},
    ],
    ids=str,
)
def test_bad_options_fail_before_the_fit(B, params):
    with pytest.raises(ValueError, match=next(iter(params))):
        EmbeddingDisplay.from_estimator(NeverFitted(), B, **params)


@pytest.mark.parametrize("kind", ["scatter", "text", "density"])
@pytest.mark.parametrize(
    "Z",
    [[[3, 4]], [[1, 5], [2, 5], [4, 5]], [[0, 0], [0, 0]], [[0, 0], [0, 1], [1e9, 0]]],
)
def test_degenerate_maps_are_drawn(Z, kind):
    display = drawn(show(Z, ["#"] * len(Z), kind=kind, legend=False))
    for x, y in display.ax_.transData.transform(Z).astype(int):
        assert display.ax_.bbox.padded(-5).contains(x, y)
        assert pixels(display)[y - 3 : y + 4, x - 3 : x + 4].min() < 200


def test_rows_without_coordinates(digits, digit_map):
    Z, gone = digit_map.copy(), np.arange(1264) % 4 == 0
    Z[gone, 1] = np.nan
    with pytest.warns(UserWarning, match="316 of 1,264"):
        display = drawn(show(Z, digits.target, X=digits.data, images=digits.images))
    expected = quality_report(digits.data[~gone], Z[~gone])
    frame = display.to_frame()
    assert_array_equal(frame["recall"][~gone], expected.sample_recall)
    assert frame["recall"][gone].isna().all()
    assert not gone[display.report.input_neighbors].any()
    assert len(display.scatter_.get_offsets()) == 948
    centers = [box.p0 + box.size / 2 for box in display.thumbnails_.bboxes]
    assert_allclose(
        centers, display.ax_.transData.transform(Z[display.thumbnails_.indices]), atol=1
    )
    assert (
        display.plot_neighbors(1).axes[1].get_gid()
        == f"row {display.report.input_neighbors[0, 0]}"
    )
    with pytest.raises(ValueError, match="not on the map"):
        display.plot_neighbors(0)


def test_robust_limits(Z):
    Z[:2] = [[1e6, 0], [0, -500]]
    display = show(Z, limits="robust")
    assert max(map(abs, display.ax_.axis())) < 5
    assert display.caption_.get_text() == "2 rows out of view"
    assert display.plot(limits="full").ax_.get_xlim()[1] > 1e6


def test_keywords_per_row_follow_the_rows(Z):
    sizes = np.arange(60.0) + 1
    display = show(
        Z, np.arange(60) % 2, scatter_kwargs={"s": sizes, "c": "red", "marker": "x"}
    )
    assert_array_equal(display.scatter_.get_sizes(), sizes[rows_of(display)])
    assert_allclose(display.scatter_.get_facecolors()[:, :3], [[1, 0, 0]])
    scaled = show(Z, sizes, scatter_kwargs={"vmax": 10, "cmap": "magma"})
    assert scaled.colorbar_.mappable.get_clim() == (1, 10)
    assert scaled.scatter_.get_cmap().name == "magma"


def test_each_glyph_is_its_rows_label_and_is_centered(Z):
    y = np.array(["i", "WWW"])[np.arange(60) % 2]
    display = drawn(show(Z, y, kind="text", text_kwargs={"size": 20}))
    boxes = [path.get_extents() for path in display.scatter_.get_paths()]
    assert_array_equal([box.width > 1 for box in boxes], y[rows_of(display)] == "WWW")
    assert_allclose([box.p0 + box.p1 for box in boxes], 0, atol=0.02)
    assert display.scatter_.get_sizes() == [400]


@pytest.mark.parametrize("name", ["trustworthiness", "continuity", "recall"])
def test_scores_as_colors(B, name):
    display = drawn(show(B[:, :2], X=B, color_by=name, max_samples=30))
    scale, rows = display.colorbar_.mappable, rows_of(display)
    assert scale.get_clim() == (0, 1) and names(display) == ["not scored (70)"]
    labels = [text.get_text() for text in display.colorbar_.ax.get_yticklabels()]
    chance = display.colorbar_.get_ticks()[labels.index("chance")]
    assert chance == (10 / 99 if name == "recall" else 0.5)
    expected = np.tile(GRAY, (100, 1))
    expected[display.report.sample_indices] = scale.to_rgba(
        getattr(display.report, f"sample_{name}")
    )
    assert_allclose(display.scatter_.get_facecolors()[:, :3], expected[rows, :3])
    assert display.plot(color_by="y").ax_.child_axes == []
    with pytest.raises(ValueError, match="needs scores"):
        show(B[:, :2], color_by=name)


@pytest.mark.parametrize("legend", ["on_data", "side"])
def test_two_sets_on_one_map(digits, digit_map, legend):
    y, X, images = digits.target, digits.data, digits.images
    first = show(digit_map, y, X=X, images=images, name="train", legend=legend)
    rows = np.flatnonzero(y > 3)[:90]
    second = show(
        digit_map[rows] * 1.6,
        y[rows],
        X=X[rows],
        images=images[rows],
        name="test",
        colors=first.colors_,
        ax=first.ax_,
    )
    for _ in range(2):
        ax = drawn(first).ax_
        assert second.legend_ is None and len(ax.findobj(Legend)) == (legend == "side")
        assert ax.get_title() == "train" and second.caption_.get_text().startswith(
            "test: "
        )
        assert second.colors_ == {k: first.colors_[k] for k in (4, 5, 6)}
        boxes = [*first.thumbnails_.bboxes, *second.thumbnails_.bboxes]
        assert_apart_and_inside([*boxes, second.caption_.get_window_extent()], ax.bbox)
        both = ax.transData.transform(np.vstack([digit_map, second.embedding]))
        assert ax.bbox.count_contains(both) == len(both)
        first.plot(), second.plot(colors=None)


def test_a_second_set_shares_a_continuous_scale(Z):
    first = show(Z, Z[:, 0])
    second = show(Z[:5], Z[:5, 0], ax=first.ax_)
    assert (
        second.colorbar_ is None
        and second.scatter_.get_clim() == first.scatter_.get_clim()
    )


@pytest.mark.parametrize("kind", ["scatter", "text", "density"])
def test_three_dimensions_and_back(B, kind):
    display = show(B[:, :4], np.arange(100) % 3, kind=kind)
    before = pixels(drawn(display.plot(components=(3, 0, 1))))
    assert display.figure_.axes == [display.ax_] and display.ax_.name == "3d"
    display.ax_.view_init(30, 30)
    colored = [np.ptp(image, axis=2) > 60 for image in (before, pixels(drawn(display)))]
    assert (colored[0] & ~colored[1]).sum() > 0.4 * colored[0].sum() > 100
    assert drawn(display.plot(components=(0, 1))).ax_.name == "rectilinear"
    with pytest.raises(ValueError, match='projection="3d"'):
        display.plot(plt.gca(), components=(0, 1, 2))


def test_density_counts_equal_a_histogram_at_any_zoom():
    Z = np.random.default_rng(0).normal(size=(150_000, 2))
    display = show(Z)
    assert display.scatter_ is None
    for _ in range(2):
        counts, ax = drawn(display).density_.counts, display.ax_
        x, y = (ax.transData.transform(Z) - np.floor(ax.bbox.p0)).T
        expected = np.histogram2d(y, x, [np.arange(n + 1) for n in counts.shape])[0]
        assert_array_equal(counts, expected)
        ax.set(xlim=(0, 0.05), ylim=(0, 0.05))
    assert counts.max() == 1


def test_density_mixes_classes_averages_values_and_keeps_outliers():
    Z = np.zeros((400_000, 2))
    Z[0], odd = (1, 1), np.arange(len(Z)) % 2
    display = drawn(show(Z, odd, colors=["red", "blue"]))
    crowd, lone = display.ax_.transData.transform([(0, 0), (1, 1)])
    assert_allclose(color_at(display, crowd), [0.5, 0, 0.5], atol=0.02)
    x, y = lone.astype(int)
    assert (pixels(display)[y - 3 : y + 4, x - 3 : x + 4, 1] < 130).sum() >= 5
    display = drawn(show(Z, np.where(np.arange(len(Z)) % 5, odd * 0.5, np.nan)))
    crowd = display.ax_.transData.transform((0, 0))
    assert_allclose(
        color_at(display, crowd),
        display.colorbar_.mappable.to_rgba(0.25)[:3],
        atol=0.02,
    )


@pytest.mark.parametrize("n", [50_000, 500_000])
@pytest.mark.parametrize("file_type", ["svg", "pdf"])
def test_vector_files_stay_small(n, file_type):
    Z, file = np.random.default_rng(0).normal(size=(n, 2)), io.BytesIO()
    show(Z, Z[:, 0] > 0).figure_.savefig(file, format=file_type)
    assert 10_000 < file.tell() < 1_000_000


def test_density_shows_the_scored_rows_on_top(B):
    display = drawn(
        show(B[:, :2], X=B, kind="density", color_by="recall", max_samples=9)
    )
    assert_array_equal(np.sort(rows_of(display)), display.report.sample_indices)
    assert display.density_.counts.sum() == 100


@pytest.mark.parametrize("series", [pd.Series, pl.Series, list, np.array])
def test_to_frame(B, series):
    X = pd.DataFrame(B, index=[f"s{i}" for i in range(100)])
    display = show(
        B[:, :3], series([5, 7] * 50), X=X, display_labels=["a", "b"], max_samples=40
    )
    frame = display.to_frame()
    assert list(frame.index) == list(X.index)
    assert_array_equal(frame.iloc[:, :3], B[:, :3])
    assert (
        frame["y"].tolist() == [5, 7] * 50
        and frame["label"].tolist() == ["a", "b"] * 50
    )
    assert_array_equal(frame["continuity"].dropna(), display.report.sample_continuity)


@pytest.mark.parametrize("with_images", [True, False])
def test_plot_neighbors_of_an_unscored_row(B, with_images):
    X, y = B[:, :4], np.array(["$$", "b"] * 50)
    display = show(X[:, :2], y, X=X, images=X if with_images else None, max_samples=1)
    figure = display.plot_neighbors(-1, n_neighbors=6)
    figure.canvas.draw()
    true, near = (cdist(A[-1:], A)[0].argsort()[1:7] for A in (X, X[:, :2]))
    assert [ax.get_gid() for ax in figure.axes] == [
        f"row {r}" for r in [99, *true, *near]
    ]
    assert [ax.get_title() == "false" for ax in figure.axes[7:]] == [
        r not in true for r in near
    ]
    shown = [len(ax.images) or ax.texts[0].get_text() for ax in figure.axes[1:7]]
    assert shown == ([1] * 6 if with_images else list(y[true]))
    with pytest.raises(IndexError, match="below 100"):
        display.plot_neighbors(100)
    with pytest.raises(ValueError, match="pass X"):
        show(X[:, :2]).plot_neighbors(0)


def test_comparison_shares_colors_and_one_key(digits):
    methods = {f"m{i}": JLProjection(2, random_state=i) for i in range(4)} | {
        "PCA": PCA(2)
    }
    X, y = digits.data[:200], digits.target[:200]
    display = drawn(EmbeddingComparisonDisplay.from_estimators(methods, X, y))
    panels = list(display.displays_.values())
    assert [ax.get_title() for ax in display.axes_] == list(methods)
    assert display.figure_.findobj(Legend) == [display.legend_]
    assert all(panel.colors_ == panels[0].colors_ for panel in panels)
    assert display.scores_["distance_spearman"].argmax() == 4
    assert (
        f"correlation {panels[4].report.distance_spearman:.2f}"
        in panels[4].caption_.get_text()
    )
    drawn(display.plot(color_by="recall"))
    assert [panel.scatter_.get_clim() for panel in panels] == [(0, 1)] * 5
    assert (
        sum(len(ax.child_axes) for ax in display.axes_) == 1 and display.legend_ is None
    )
    with pytest.raises(ValueError, match="yields no embedding"):
        EmbeddingComparisonDisplay.from_estimators(
            {"a": NeverFitted(), "b": DBSCAN()}, X
        )
    with pytest.raises(ValueError, match="5 axes"):
        display.plot(display.axes_[:2])


def test_only_a_perfect_map_is_captioned_as_one():
    X = np.random.default_rng(0).normal(size=(400, 3)) * [1, 1, 0.05]
    good, perfect = (
        EmbeddingDisplay.from_embedding(X[:, :2], X=X[:, :d]) for d in (3, 2)
    )
    assert 0.9995 < good.report.trustworthiness < 1
    assert good.caption_.get_text().startswith("trustworthiness 0.999 ")
    assert perfect.caption_.get_text().startswith("trustworthiness 1.00 ")
