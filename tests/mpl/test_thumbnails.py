"""Thumbnails: which are shown, and where."""

import matplotlib.pyplot as plt
import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist
from sklearn.datasets import make_blobs

from skembedviz import EmbeddingDisplay
from tests.helpers import assert_apart_and_inside, assert_on_or_beside, color_at, drawn


@pytest.mark.slow
@settings(max_examples=15)
@given(
    width=st.floats(3, 12),
    height=st.floats(3, 12),
    dpi=st.sampled_from([40, 72, 100, 133, 220]),
    count=st.sampled_from(["auto", 300]),
)
def test_never_overlap_or_leave_the_axes(digits, digit_map, width, height, dpi, count):
    display = EmbeddingDisplay.from_embedding(
        digit_map, digits.target, images=digits.images, max_thumbnails=count
    )
    display.figure_.set(size_inches=(width, height), dpi=dpi)
    boxes = drawn(display).thumbnails_.bboxes
    assert len(boxes) >= 5
    assert_apart_and_inside(boxes + display.legend_.bboxes, display.ax_.bbox)
    centers = display.ax_.transData.transform(digit_map[display.thumbnails_.indices])
    assert_on_or_beside(boxes, centers)
    plt.close(display.figure_)


def test_default_choice_is_typical_complete_and_sparing(digits, digit_map):
    y = digits.target.copy()
    y[::25] = (y[::25] + 3) % 7  # strays, in the cluster of another class
    display = drawn(EmbeddingDisplay.from_embedding(digit_map, y, images=digits.images))
    shown, boxes = display.thumbnails_.indices, display.thumbnails_.bboxes
    assert set(y[shown]) == set(range(7)) and (shown % 25 > 0).all()
    xy = display.ax_.transData.transform(digit_map)
    assert sum(box.count_contains(xy) for box in boxes) < len(y) / 2
    for row, box in zip(shown, boxes, strict=True):
        frame = color_at(display, (box.x0, box.y0 + box.height / 2))
        assert_allclose(frame, display.colors_[y[row]][:3], atol=0.01)
    assert len(drawn(display.plot(max_thumbnails=9)).thumbnails_.indices) == 9
    assert drawn(display.plot(max_thumbnails=0)).thumbnails_.bboxes == []


@pytest.mark.parametrize("labeled", [False, True])
def test_each_island_has_one_and_keeps_two_thirds_of_its_rows(labeled):
    sizes, spreads = np.array([600, 300, 40, 25, 12]), [3, 1, 0.3, 0.02, 0.001]
    centers = [[0, 0], [20, 0], [40, 40], [0, 40], [20, 25]]
    Z, y = make_blobs(sizes, centers=centers, cluster_std=spreads, random_state=0)
    images = np.broadcast_to(np.eye(4), (len(Z), 4, 4))
    display = EmbeddingDisplay.from_embedding(Z, y if labeled else None, images=images)
    thumbnails, xy = drawn(display).thumbnails_, display.ax_.transData.transform(Z)
    assert set(y[thumbnails.indices]) == set(range(5))
    for island, size in enumerate(sizes):
        hidden = sum(box.count_contains(xy[y == island]) for box in thumbnails.bboxes)
        assert hidden <= size / 3
    # A dark dot ends the line from a thumbnail to its row.
    (row,) = thumbnails.indices[y[thumbnails.indices] == 4]
    assert np.ptp(color_at(display, xy[row])) < 0.2


def test_zoom_brings_up_new_ones(digits, digit_map):
    display = drawn(EmbeddingDisplay.from_embedding(digit_map, images=digits.images))
    before = set(display.thumbnails_.indices)
    x, y = digit_map[0]
    display.ax_.set(xlim=(x - 1, x + 1), ylim=(y - 1, y + 1))
    assert len(set(drawn(display).thumbnails_.indices) - before) > 10
    assert_apart_and_inside(display.thumbnails_.bboxes, display.ax_.bbox)
    display.ax_.set(xlim=(100, 101), ylim=(100, 101))
    assert len(drawn(display).thumbnails_.indices) == 0


def test_a_rare_class_and_an_island_among_many_rows_and_only_those_are_loaded():
    Z = np.random.default_rng(0).normal(size=(100_000, 2))
    y, loaded = np.zeros(len(Z), dtype=int), []
    Z[:3] += [0, 9]
    y[:3] = 1
    Z[3:200] = Z[3:200] / 4 + [10, 0]

    def image(row):
        loaded.append(row)
        return np.eye(4)

    display = drawn(
        drawn(EmbeddingDisplay.from_embedding(Z, y, images=image, legend=False))
    )
    shown = display.thumbnails_.indices
    assert (shown < 3).any() and ((shown >= 3) & (shown < 200)).any()
    assert sorted(loaded) == sorted(shown)


def test_thumbnails_follow_a_rotation(digits):
    Z = np.random.default_rng(0).normal(size=(1264, 3))
    display = EmbeddingDisplay.from_embedding(
        Z, images=digits.images, components=(0, 1, 2)
    )
    from mpl_toolkits.mplot3d.proj3d import proj_transform

    for azimuth in (10, 100):
        display.ax_.view_init(20, azimuth)
        thumbnails = drawn(display).thumbnails_
        assert len(thumbnails.bboxes) > 10
        assert_apart_and_inside(thumbnails.bboxes, display.ax_.bbox)
        x, y, _ = proj_transform(*Z[thumbnails.indices].T, display.ax_.get_proj())
        centers = display.ax_.transData.transform(np.column_stack([x, y]))
        assert_on_or_beside(thumbnails.bboxes, centers)


@pytest.mark.slow
@pytest.mark.parametrize("known", ["X", "sparse X", "array", "list"])
def test_thumbnails_show_usual_rows(digits, their_tsne, known):
    X, Z = digits.data, their_tsne.embedding_
    params = {
        "X": {"X": X, "images": lambda row: digits.images[row]},
        "sparse X": {"X": sp.csr_matrix(X), "metric": "cosine", "images": X},
        "array": {"images": X},
        "list": {"images": list(digits.images)},
    }[known]
    display = EmbeddingDisplay.from_embedding(
        Z, digits.target, n_neighbors=None, **params
    )
    shown = drawn(display).thumbnails_.indices
    oddness = np.sort(cdist(X, X), axis=1)[:, 1:11].mean(axis=1)
    around = np.argsort(cdist(Z[shown], Z), axis=1)[:, 1:51]
    assert len(shown) > 15 and (oddness[shown, None] > oddness[around]).mean() < 0.4
