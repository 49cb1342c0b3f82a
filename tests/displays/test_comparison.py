import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.legend import Legend
from numpy.testing import assert_array_equal
from sklearn.cluster import DBSCAN
from sklearn.decomposition import PCA

from skembedviz import (
    EmbeddingComparisonDisplay,
    EmbeddingDisplay,
    FastTSNE,
    JLProjection,
)
from tests.helpers import (
    NeverFitted,
    assert_apart_and_inside,
    assert_inside,
    drawn,
    pixels,
)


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
        f"of distances {panels[4].report.distance_spearman:.2f}"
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


@pytest.mark.slow
@pytest.mark.parametrize(
    ("make", "n_keys"),
    [
        (lambda a: (a, a.copy()), 1),
        (lambda a: (a, 1000 * a), 2),
        (lambda a: (a > 0, a > 1), 1),
        (lambda a: (a > 0, np.where(a > 0, "up", "down")), 2),
        (lambda a: (a > 0, a), 2),
    ],
)
def test_panels_share_a_key_only_if_it_is_true_of_all(Z, make, n_keys):
    displays = {
        name: EmbeddingDisplay(Z, y=y)
        for name, y in zip("ab", make(Z[:, 0]), strict=True)
    }
    both = drawn(EmbeddingComparisonDisplay(displays).plot())
    keys = [panel.colorbar_ or panel.legend_ for panel in both.displays_.values()]
    assert sum(key is not None for key in keys) == n_keys
    for ax in both.axes_:
        assert_inside(ax.get_tightbbox(), both.figure_.bbox.padded(1))


def test_given_displays_get_titles_and_stay_as_they_were(Z):
    y = np.arange(60) % 2
    own = drawn(
        EmbeddingDisplay.from_embedding(Z, y, colors=["red", "blue"], legend="on_data")
    )
    before, image = dict(vars(own)), pixels(own)
    both = EmbeddingComparisonDisplay({"a": own, "b": EmbeddingDisplay(Z, y=y)}).plot(
        kind="text"
    )
    assert [ax.get_title() for ax in both.axes_] == ["a", "b"]
    assert both.displays_["a"].colors_ == own.colors_ != both.displays_["b"].colors_
    assert all(value is before[name] for name, value in vars(own).items())
    assert_array_equal(pixels(drawn(own.plot())), image)


@pytest.mark.parametrize("width", [None, 8])
def test_the_text_of_three_panels_is_legible(digits, width):
    methods = {k: PCA(2) for k in "abc"}
    display = EmbeddingComparisonDisplay.from_estimators(
        methods, digits.data, digits.target
    )
    figure = display.figure_
    figure.set_figwidth(width or figure.get_figwidth())
    figure.canvas.draw()
    assert figure.get_figwidth() < 11.5
    for panel in display.displays_.values():
        caption, title = (
            panel.caption_.get_window_extent(),
            panel.ax_.title.get_window_extent(),
        )
        assert (
            panel.caption_.get_fontsize() >= 8 and caption.width <= panel.ax_.bbox.width
        )
        assert_apart_and_inside([caption, title, panel.ax_.bbox], figure.bbox)
        assert title.y0 - caption.y1 < 12


@pytest.mark.parametrize("widths", [(1, 1, 1), (3, 1, 0.5)])
def test_captions_have_one_size_within_their_panels_and_titles_get_letters(G, widths):
    _, axes = plt.subplots(1, 3, figsize=(7, 4), width_ratios=widths)
    methods = {"A": PCA(2), "B": PCA(2, whiten=True), "C": FastTSNE(max_iter=9)}
    display = EmbeddingComparisonDisplay.from_estimators(
        methods, G, ax=axes, letters=True
    )
    panels = drawn(display).displays_.values()
    assert len({panel.caption_.get_fontsize() for panel in panels}) == 1
    for panel in panels:
        box = panel.caption_.get_window_extent()
        assert panel.ax_.bbox.x0 - 1 <= box.x0 < box.x1 <= panel.ax_.bbox.x1 + 1
    assert [ax.get_title() for ax in axes] == ["(a) A", "(b) B", "(c) C"]
    assert display.plot(letters=False).axes_[0].get_title() == "A"
