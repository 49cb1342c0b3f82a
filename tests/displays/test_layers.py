"""Added rows follow their map, and their colors keep one meaning."""

from itertools import combinations

import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.colors import to_rgba
from matplotlib.legend import Legend
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.datasets import make_blobs
from sklearn.decomposition import PCA

from skembedviz import EmbeddingComparisonDisplay, EmbeddingDisplay
from skembedviz.metrics import novelty_scores
from tests.helpers import assert_apart_and_inside, drawn, names

X, Y = make_blobs(340, n_features=6, centers=4, random_state=0)
X, NEW, Y, Y_NEW = X[:300], X[300:], Y[:300], Y[300:]


@pytest.fixture
def display():
    return EmbeddingDisplay.from_estimator(PCA(4), X, Y)


def places(display):
    return np.sort(display.scatter_.get_offsets(), axis=0)


def colors_on_show(display):
    return {tuple(color[:3]) for color in display.scatter_.get_facecolors()}


@pytest.mark.slow
@pytest.mark.parametrize("asked", ["map", "added"])
def test_added_rows_follow_the_components(display, asked):
    added = display.add(NEW, Y_NEW)
    (display if asked == "map" else added).plot(components=(2, 3))
    for each in (display, added):
        assert_allclose(places(each), np.sort(each.embedding[:, 2:], axis=0))
    assert len(display.ax_.collections) == 2
    fresh = EmbeddingDisplay.from_estimator(PCA(4), X, Y, components=(2, 3))
    assert added.caption_.get_text() == fresh.add(NEW, Y_NEW).caption_.get_text()
    drawn(display.plot(components=(0, 1, 2)))
    assert added.ax_ is display.ax_ and added.ax_.name == "3d"
    assert added.report.n_components == 3


def test_added_rows_follow_colors_names_and_metric(display):
    added = display.add(NEW, [*Y_NEW[:-2], 8, 9]).plot(scatter_kwargs={"marker": "s"})
    colors = {0: "blue", 1: "red", 2: "green", 3: "black", 8: "cyan"}
    display.metric = "cosine"
    display.plot(colors=colors, display_labels=list("abcd"))
    assert added.colors_.items() >= {k: to_rgba(c) for k, c in colors.items()}.items()
    assert cdist([added.colors_[9]], [to_rgba(c) for c in colors.values()]).min() > 0.5
    assert names(added) == [*"abcd89"]
    assert len(added.scatter_.get_paths()[0].vertices) == 5
    assert_allclose(
        added.to_frame()["novelty"], novelty_scores(X, NEW, metric="cosine")
    )
    with pytest.raises(ValueError, match="metric of their map"):
        added.metric = "euclidean"


def test_add_leaves_the_drawing_below_as_it_is(display):
    scatter = display.scatter_
    display.ax_.set_title("Mine")
    display.add(NEW).plot(kind="scatter")
    assert display.scatter_ is scatter and display.ax_.get_title() == "Mine"


@pytest.mark.slow
@pytest.mark.parametrize("color_by", ["y", "cluster", "batch", "recall", "size"])
@pytest.mark.parametrize("legend", ["auto", "side"])
def test_one_color_has_one_meaning_and_all_are_in_a_key(color_by, legend):
    data = {"batch": np.arange(300) % 3, "size": X[:, 0]}
    display = EmbeddingDisplay.from_estimator(
        PCA(4), X, Y, data=data, color_by=color_by, legend=legend
    )
    first = display.add(NEW[:3], [0, "cat", "cat"])
    second = display.add(NEW[3:6], ["dog", "cat", 1])
    for _ in range(2):
        meanings = first.colors_ | second.colors_
        assert len(set(meanings.values())) == 4
        assert first.colors_["cat"] == second.colors_["cat"]
        shared = {
            k for k, c in meanings.items() if c[:3] in colors_on_show(drawn(display))
        }
        assert shared == ({0, 1} if color_by == "y" else set())
        legends = display.figure_.findobj(Legend)
        listed = [text.get_text() for each in legends for text in each.get_texts()]
        assert listed.count("cat") == listed.count("dog") == 1
        boxes = [each.get_window_extent() for each in legends]
        boxes += [ax.get_tightbbox() for ax in display.ax_.child_axes]
        assert_apart_and_inside(boxes, display.figure_.bbox)
        display.plot()


def test_classes_over_a_plain_map_do_not_take_its_color():
    display = EmbeddingDisplay.from_estimator(PCA(2), X)
    assert not colors_on_show(display) & colors_on_show(display.add(NEW, Y_NEW))


def test_values_share_a_bar_only_with_their_like():
    display = EmbeddingDisplay.from_estimator(PCA(2), X, X[:, 0])
    added = display.add(NEW, NEW[:, 0])
    assert added.colorbar_ is None and added.scatter_.norm is display.scatter_.norm
    drawn(display.plot(color_by=1))
    assert added.scatter_.get_cmap()(0.5) != display.scatter_.get_cmap()(0.5)
    bars = [each.colorbar_.ax.get_tightbbox() for each in (display, added)]
    assert not any(a.overlaps(b) for a, b in combinations(bars, 2))


def test_added_rows_turn_with_their_panel():
    flipped = PCA(2).fit(X)
    flipped.components_ *= -1
    both = EmbeddingComparisonDisplay.from_estimators({"a": PCA(2), "b": flipped}, X)
    added = [panel.add(NEW) for panel in both.displays_.values()]
    both.plot(align=True)
    assert_allclose(places(added[1]), places(added[0]), atol=1e-9)


def test_rows_on_a_map_that_was_replaced_are_not_drawn(display):
    added = display.add(NEW)
    fitted = display.embedding
    display.embedding = -fitted
    with pytest.warns(UserWarning, match="Rows from add are left out"):
        assert len(display.plot().ax_.collections) == 1
    for call in (added.plot, added.to_frame, lambda: display.add(NEW)):
        with pytest.raises(ValueError, match="embedding"):
            call()
    display.embedding = fitted.copy()
    assert len(display.plot().ax_.collections) == 2


def test_a_refused_add_leaves_no_layer_and_other_axes_get_the_rows_alone(display):
    with pytest.raises(ValueError, match="features"):
        display.add(NEW[:, :3])
    added = display.add(NEW)
    ax = plt.subplots()[1]
    assert added.plot(ax).ax_ is ax and len(ax.collections) == 1
    plt.close("all")
    assert added.plot().ax_ is display.ax_ and len(display.ax_.collections) == 2
    assert_array_equal(places(added), np.sort(added.embedding[:, :2], axis=0))
