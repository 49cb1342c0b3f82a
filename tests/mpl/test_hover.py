import io
import pickle

import numpy as np
import pytest
from mpl_toolkits.mplot3d.proj3d import proj_transform
from numpy.testing import assert_array_equal
from sklearn.decomposition import PCA

from skembedviz import EmbeddingComparisonDisplay, EmbeddingDisplay
from tests.helpers import drawn, move_mouse, pixels


def point_at(display, row):
    move_mouse(display.figure_, display.ax_.transData.transform(display.embedding[row]))
    return display.tooltip_


def n_handlers(display):
    return len(
        display.figure_.canvas.callbacks.callbacks.get("motion_notify_event", ())
    )


@pytest.fixture
def display(B):
    X = B[:30, :4]
    return drawn(
        EmbeddingDisplay.from_embedding(
            X[:, :2], ["$$", "<b>"] * 15, X=X, images=X, max_thumbnails=0
        )
    )


@pytest.mark.parametrize("blit", [True, False])
def test_hover_shows_the_sample_and_leaves_no_trace(display, blit):
    display.figure_.canvas.supports_blit = blit
    before, report = pixels(drawn(display)), display.report
    tooltip = point_at(display, 4)
    assert tooltip.text.splitlines() == [
        "$$",
        "row 4",
        f"trustworthiness {report.sample_trustworthiness[4]:.2f}",
        f"continuity {report.sample_continuity[4]:.2f}",
        f"recall {report.sample_recall[4]:.2f}",
    ]
    assert_array_equal(tooltip.neighbors, report.input_neighbors[4])
    changed = abs(pixels(display) - before).max(axis=2) > 60
    for x, y in display.ax_.transData.transform(
        display.embedding[tooltip.neighbors]
    ).astype(int):
        assert changed[y - 7 : y + 8, x - 7 : x + 8].any()
    move_mouse(display.figure_, (1, 1))
    assert tooltip.index is None
    assert np.mean(abs(pixels(display) - before) > 60) < 1e-3


def test_hover_follows_zoom_and_stays_out_of_saved_files(display):
    x, y = display.embedding[9]
    display.ax_.set(xlim=(x - 0.1, x + 0.3), ylim=(y - 0.2, y + 0.2))
    assert point_at(drawn(display), 9).index == 9
    display.figure_.savefig(io.BytesIO(), dpi=30)
    assert display.tooltip_.index is None
    assert point_at(display, 9).index == 9 and pixels(display)[0, 0].min() == 255


def test_a_thumbnail_stands_for_its_row(display):
    thumbnails = drawn(display.plot(max_thumbnails=3)).thumbnails_
    move_mouse(display.figure_, thumbnails.bboxes[1].p0 + 2)
    assert display.tooltip_.index == thumbnails.indices[1]


def test_no_stale_handler(display):
    n = n_handlers(display)
    assert n_handlers(drawn(display.plot().plot())) == n
    assert n_handlers(drawn(display.plot(hover=False))) == n - 1
    assert display.tooltip_ is None


def test_hover_survives_a_pickle(display):
    point_at(display, 4)
    assert point_at(drawn(pickle.loads(pickle.dumps(display))), 7).index == 7


def test_panels_share_one_tooltip_and_unscored_rows_say_so(B):
    methods = {"a": PCA(2), "b": PCA(2, whiten=True)}
    both = drawn(EmbeddingComparisonDisplay.from_estimators(methods, B, max_samples=1))
    first, second = both.displays_.values()
    assert point_at(first, 3).text == "row 3\nnot scored"
    assert point_at(second, 5) is first.tooltip_ and first.tooltip_.index == 5


def test_hover_in_three_dimensions(B):
    display = drawn(EmbeddingDisplay.from_embedding(B[:20, :3], components=(0, 1, 2)))
    place = proj_transform(*B[6, :3], display.ax_.get_proj())[:2]
    move_mouse(display.figure_, display.ax_.transData.transform(place))
    assert display.tooltip_.index == 6
