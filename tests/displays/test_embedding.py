import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

from skembedviz import EmbeddingDisplay
from skembedviz._scene.palettes import GRAY
from skembedviz.metrics import quality_report
from tests.helpers import (
    NeverFitted,
    assert_on_or_beside,
    drawn,
    names,
    rows_of,
)

show = EmbeddingDisplay.from_embedding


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
    monkeypatch.setattr("skembedviz._analysis.scoring.MAX_EXACT_REPORT", 50)
    monkeypatch.setattr("skembedviz._analysis.scoring.MIN_SAMPLED_ROWS", 5)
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
    places = display.ax_.transData.transform(Z[display.thumbnails_.indices])
    assert_on_or_beside(display.thumbnails_.bboxes, places)
    assert (
        display.plot_neighbors(1).axes[1].get_gid()
        == f"row {display.report.input_neighbors[0, 0]}"
    )
    with pytest.raises(ValueError, match="not on the map"):
        display.plot_neighbors(0)


@pytest.mark.parametrize("name", ["trustworthiness", "continuity", "recall"])
def test_scores_as_colors(B, name):
    display = drawn(show(B[:, :2], X=B, color_by=name, max_samples=30))
    scale, rows = display.colorbar_.mappable, rows_of(display)
    assert scale.get_clim() == (0, 1)
    labels = [text.get_text() for text in display.colorbar_.ax.get_yticklabels()]
    chance = display.colorbar_.get_ticks()[labels.index("chance")]
    assert chance == (10 / 99 if name == "recall" else 0.5)
    expected = np.tile(GRAY, (100, 1))
    report = display.report
    if name == "recall":  # which is cheap enough to be computed for every row
        report = quality_report(B, B[:, :2])
    else:
        assert names(display) == ["not scored (70)"]
    expected[report.sample_indices] = scale.to_rgba(getattr(report, f"sample_{name}"))
    assert_allclose(display.scatter_.get_facecolors()[:, :3], expected[rows, :3])
    assert display.plot(color_by="y").ax_.child_axes == []
    with pytest.raises(ValueError, match="needs scores"):
        show(B[:, :2], color_by=name)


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


def test_only_a_perfect_map_is_captioned_as_one():
    X = np.random.default_rng(0).normal(size=(400, 3)) * [1, 1, 0.05]
    good, perfect = (
        EmbeddingDisplay.from_embedding(X[:, :2], X=X[:, :d]) for d in (3, 2)
    )
    assert 0.9995 < good.report.trustworthiness < 1
    assert good.caption_.get_text().startswith("trustworthiness 0.999 ")
    assert perfect.caption_.get_text().startswith("trustworthiness 1.00 ")


def test_a_notebook_shows_the_neighbors_once(G, monkeypatch):
    figure = show(G[:, :2], X=G).plot_neighbors(0)
    assert figure._repr_html_() is None and plt.fignum_exists(figure.number)
    monkeypatch.setattr("matplotlib.get_backend", lambda: "inline")
    figure._repr_html_()  # as the value of a cell, which then shows all open figures
    assert not plt.fignum_exists(figure.number)
