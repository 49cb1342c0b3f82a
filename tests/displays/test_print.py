"""Figures as an author needs them."""

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_rgba
from matplotlib.text import Text
from numpy.testing import assert_allclose
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline

import skembedviz
from skembedviz import EmbeddingDisplay, FastTSNE, make_table_encoder
from tests.helpers import assert_apart_and_inside, drawn, names, rows_of

JOURNAL = {"font.size": 7, "figure.figsize": (3.5, 3.5)}
WORDS = (
    "trouser pullover sneaker sandal handbag raincoat cardigan slipper blouse mitten"
)
codes = np.arange(500) % 10
y = np.array(WORDS.split())[codes]
rng = np.random.default_rng(0)
Z = 12 * np.column_stack(np.divmod(codes, 4)) + rng.normal(size=(500, 2))
DATA = {"site": np.array(["a", "b", None])[np.arange(500) % 3], "age": rng.random(500)}


def show(**params):
    return EmbeddingDisplay.from_embedding(Z, **{"y": y, "X": Z, "data": DATA} | params)


def texts_of(figure):
    figure.canvas.draw()
    return [t for t in figure.findobj(Text) if t.get_visible() and t.get_text()]


def colored_rows(display):
    colors = drawn(display).scatter_.get_facecolors()[:, :3]
    return sorted(rows_of(display)[np.ptp(colors, axis=1) > 0.01].tolist())


@pytest.mark.slow
@pytest.mark.parametrize(
    "draw",
    [
        lambda: show(name="Title").figure_,
        lambda: show(legend="side").figure_,
        lambda: show(color_by="cluster", edges=True).figure_,
        lambda: show(color_by="recall").figure_,
        lambda: show().plot_facets(["age", "recall"]),
    ],
)
def test_sizes_follow_the_rcparams_even_if_drawn_after_their_context(draw):
    with mpl.rc_context(JOURNAL):
        figure = draw()
    assert figure.get_figwidth() == 3.5
    sizes = [text.get_fontsize() for text in texts_of(figure)]
    assert 5.5 <= min(sizes) and max(sizes) <= 8.8


def test_a_side_legend_has_the_size_of_the_rcparams():
    with mpl.rc_context({"legend.fontsize": 6}):
        assert {t.get_fontsize() for t in show(legend="side").legend_.get_texts()} == {
            6
        }


@pytest.mark.parametrize("legend", ["auto", "on_data"])
@pytest.mark.parametrize("shrinks_later", [False, True])
def test_every_class_is_named_on_the_map_or_in_a_key(legend, shrinks_later):
    with mpl.rc_context(JOURNAL):
        figure, axes = plt.subplots(
            2, 2, figsize=(9, 9) if shrinks_later else (3.5, 3.5)
        )
        show(ax=axes[0, 0], legend=legend, caption=False)
    figure.set_size_inches(2.5, 2.5)
    assert set(y) <= {text.get_text() for text in texts_of(figure)}


def test_without_its_caption_a_map_takes_that_room():
    with_it, without = (drawn(show(name="Title", caption=c)) for c in (True, False))
    assert without.caption_.get_text() == "" and without.report == with_it.report
    gaps = [
        d.ax_.title.get_window_extent().y0 - d.ax_.bbox.y1 for d in (with_it, without)
    ]
    assert gaps[1] < gaps[0] - 12


@pytest.mark.slow
@pytest.mark.parametrize("color_by", ["y", "age", "region", "cluster", "recall"])
def test_highlight_colors_only_some_rows(color_by):
    mask = np.isin(y, ["sandal", "mitten"])
    for given in (mask, ["sandal", "mitten"]):
        display = show(color_by=color_by, highlight=given)
        assert colored_rows(display) == np.flatnonzero(mask).tolist()
        assert mask[rows_of(display)[-100:]].all()  # which are on top


def test_highlight_keeps_the_colors_and_changes_no_table():
    plain, display = show(), show(highlight="sandal")
    assert names(display) == ["sandal", "other rows (450)"]
    assert display.colors_ == plain.colors_ and display.describe().equals(
        plain.describe()
    )
    assert colored_rows(display.plot(highlight=None)) == list(range(500))
    for bad, words in (
        ("sock", "classes of this map"),
        ([True] * 9, "highlight has 9"),
    ):
        with pytest.raises(ValueError, match=words):
            display.plot(highlight=bad)


def test_colors_may_be_of_some_classes():
    usual = show(y=codes - 1).colors_
    colors = show(y=codes - 1, colors={-1: "lightgray", 0: usual[5]}).colors_
    assert colors[-1] == to_rgba("lightgray") and colors[3] == usual[3]
    assert len(set(colors.values())) == 10


def test_colors_of_a_column_of_classes_and_none_for_auto():
    display = show(y=None, color_by="site")
    assert list(display.colors_) == ["a", "b"]
    assert display.plot(color_by=None).colors_ is None


def test_a_panel_for_each_value_under_one_key():
    figure = show().plot_facets(split="site", ncols=2, figsize=(5, 4))
    figure.canvas.draw()
    assert [ax.get_title() for ax in figure.axes] == [
        "site = a",
        "site = b",
        "site = missing",
    ]
    assert_allclose(figure.get_size_inches(), (5, 4))
    assert figure.axes[0].get_gridspec().get_geometry() == (2, 2)
    for start, ax in enumerate(figure.axes):
        (points,) = ax.collections
        is_colored = np.ptp(points.get_facecolors()[:, :3], axis=1) > 0.01
        assert_allclose(
            np.sort(points.get_offsets()[is_colored, 0]), np.sort(Z[start::3, 0])
        )
    assert [ax.get_legend() is not None for ax in figure.axes] == [False, False, True]
    both = show().plot_facets(["age", "y"], split="site")
    assert both.axes[0].get_gridspec().get_geometry() == (2, 3)
    for params, words in (({}, "needs columns"), ({"split": "age"}, "needs classes")):
        with pytest.raises(ValueError, match=words):
            show().plot_facets(**params)


@pytest.mark.slow
@pytest.mark.parametrize("size", [7, 10, 14])
def test_no_text_of_a_sheet_overlaps_another_or_the_edge(size):
    with mpl.rc_context({"font.size": size}):
        display = show(
            y=rng.permutation(y), images=rng.random((500, 8, 8)), color_by="age"
        )
        figure = display.plot_samples(range(23))
    boxes = [text.get_window_extent() for text in texts_of(figure)]
    assert_apart_and_inside(boxes + [ax.bbox for ax in figure.axes], figure.bbox)


@pytest.mark.slow
def test_the_methods_text_has_the_steps_the_scores_and_the_limits():
    model = make_pipeline(make_table_encoder(), FastTSNE(perplexity=20, max_iter=300))
    display = EmbeddingDisplay.from_estimator(
        model, pd.DataFrame(DATA).assign(x=Z[:, 0])
    )
    text = display.methods_text()
    for part in (
        "500 rows were mapped by",
        "make_table_encoder(), then FastTSNE(",
        "perplexity=20",
        "No seed was fixed for FastTSNE",
        f"trustworthiness of {display.report.trustworthiness:.3f}",
        "gaps were tested",
        f"skembedviz {skembedviz.__version__}, scikit-learn",
    ):
        assert part in text
    assert " at 0x" not in text
    linear = EmbeddingDisplay.from_estimator(
        PCA(2, random_state=0), Z, color_by="cluster"
    )
    assert (
        "10 clusters" in linear.methods_text()
        and "of variance" in linear.methods_text()
    )
    assert "was not scored" in EmbeddingDisplay(Z).methods_text()
