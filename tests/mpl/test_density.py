import io

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from skembedviz import EmbeddingDisplay
from tests.helpers import color_at, drawn, pixels, rows_of

show = EmbeddingDisplay.from_embedding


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


@pytest.mark.slow
@pytest.mark.parametrize("n", [50_000, 500_000])
@pytest.mark.parametrize("file_type", ["svg", "pdf"])
def test_vector_files_stay_small(n, file_type):
    Z, file = np.random.default_rng(0).normal(size=(n, 2)), io.BytesIO()
    show(Z, Z[:, 0] > 0).figure_.savefig(file, format=file_type)
    assert 10_000 < file.tell() < 1_000_000


def test_density_shows_the_scored_rows_on_top(B):
    display = drawn(
        show(B[:, :2], X=B, kind="density", color_by="continuity", max_samples=9)
    )
    assert_array_equal(np.sort(rows_of(display)), display.report.sample_indices)
    assert display.density_.counts.sum() == 100
