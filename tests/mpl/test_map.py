import io

import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.backends.backend_ps import RendererPS
from matplotlib.legend import Legend
from numpy.testing import assert_allclose, assert_array_equal

from skembedviz import DistortionDisplay, EmbeddingDisplay
from tests.helpers import assert_apart_and_inside, assert_inside, drawn, pixels, rows_of

show = EmbeddingDisplay.from_embedding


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
        assert_apart_and_inside(boxes, ax.bbox)
        footnote = second.caption_.get_window_extent()
        assert_apart_and_inside([footnote, ax.bbox], first.figure_.bbox)
        assert "scored among themselves" in second.caption_.get_text()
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


@pytest.mark.parametrize(
    "params", [{"kind": "density"}, {"images": np.zeros((60, 8, 8, 4))}]
)
def test_postscript_gets_the_background_where_an_image_is_clear(Z, params, monkeypatch):
    images = []
    monkeypatch.setattr(
        RendererPS, "draw_image", lambda *given: images.append(given[4])
    )
    with plt.rc_context({"axes.facecolor": "yellow"}):
        show(Z, scatter_kwargs={"alpha": 1}, **params).figure_.savefig(
            io.BytesIO(), format="eps"
        )
    assert images and all(
        image[0, 0].tolist() == [255, 255, 0, 255] for image in images
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    "y", [["a rather long name", "b"] * 30, np.linspace(0, 1e4, 60)]
)
@pytest.mark.parametrize("when", ["before", "after", "both"])
@pytest.mark.parametrize("n_axes", [1, 2])
def test_tight_layout_leaves_the_key_whole(Z, y, when, n_axes):
    figure, axes = plt.subplots(1, n_axes, squeeze=False)
    if when != "after":
        figure.tight_layout()
    display = show(Z, y, legend="side", ax=axes[0, -1])
    if when != "before":
        figure.tight_layout()
    key = drawn(display).legend_ or display.colorbar_.ax
    assert_inside(key.get_tightbbox(), figure.bbox)


@pytest.mark.parametrize("shared", [{"sharex": True, "sharey": True}, {"sharex": True}])
def test_maps_on_shared_axes_are_both_whole(Z, shared):
    _, axes = plt.subplots(1, 2, **shared)
    displays = [show(10 * Z, ax=axes[0]), show(Z + 50, ax=axes[1])]
    for display in map(drawn, displays):
        on_screen = display.ax_.transData.transform(display.embedding)
        assert display.ax_.bbox.count_contains(on_screen) == 60


def test_a_style_whose_marker_is_only_lines(Z):
    with plt.rc_context({"scatter.marker": "x"}):
        host = show(Z)
        shepard = DistortionDisplay.from_embedding(Z, X=Z, kind="shepard")
        for display in (host, show(Z + 1, ax=host.ax_), shepard):
            assert np.min(display.scatter_.get_linewidth()) > 0
