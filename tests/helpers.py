"""Looking at a figure as it is drawn."""

import json
from itertools import combinations

import numpy as np
from matplotlib.backend_bases import MouseEvent
from scipy.spatial.distance import cdist
from sklearn.base import BaseEstimator, TransformerMixin

from skembedviz import EmbeddingDisplay


class NeverFitted(TransformerMixin, BaseEstimator):
    def __init__(self, n_components=3):
        self.n_components = n_components

    def fit(self, X, y=None):
        raise AssertionError("The estimator was fitted.")

    def transform(self, X):
        raise AssertionError("The estimator was used.")


def drawn(display):
    display.figure_.canvas.draw()
    return display


def pixels(display):
    return np.array(display.figure_.canvas.buffer_rgba())[::-1, :, :3].astype(int)


def color_at(display, xy):
    x, y = np.floor(xy).astype(int)
    return pixels(display)[y, x] / 255


def stated(display):
    """Return all that a Display states, the details that its caption lacks included."""
    return "\n".join(map(str, display.statements_))


def names(display):
    return [text.get_text() for text in display.legend_.get_texts()]


def assert_inside(box, outer):
    assert (box.min >= outer.min - 1e-6).all() and (box.max <= outer.max + 1e-6).all()


def assert_apart_and_inside(boxes, outer):
    for box in boxes:
        assert_inside(box, outer)
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))


def assert_on_or_beside(boxes, rows):
    for box, row in zip(boxes, rows, strict=True):
        offset = np.abs(box.p0 + box.size / 2 - row).max()
        assert offset <= 1 or box.width / 2 < offset < 3.2 * box.width + 6


def move_mouse(figure, xy):
    event = MouseEvent("motion_notify_event", figure.canvas, *xy)
    figure.canvas.callbacks.process(event.name, event)


def rows_of(display):
    """Return the row that each marker stands for."""
    return cdist(display.scatter_.get_offsets(), display.embedding[:, :2]).argmin(
        axis=1
    )


def show_labels(y, **params):
    """Draw row i at x = i."""
    Z = np.column_stack([np.arange(len(y)), np.arange(len(y)) % 2])
    return drawn(EmbeddingDisplay.from_embedding(Z, y, **{"legend": "side"} | params))


def row_colors(display):
    order = np.argsort(np.asarray(display.scatter_.get_offsets())[:, 0])
    return display.scatter_.get_facecolors()[order, :3]


def topic_map(**params):
    """Return a map of four fields of texts, each of which has three kinds."""
    from skembedviz import EmbeddingDisplay

    kinds = np.arange(12).repeat(40)
    fields = kinds // 3
    Z = 40.0 * np.column_stack(np.divmod(fields, 2)) + 8 * np.eye(3)[kinds % 3, :2]
    Z += np.random.default_rng(0).normal(size=Z.shape)
    words = np.array(["oak", "ship", "cat", "law"])[fields]
    texts = [
        f"{word}, kind{kind}" if row % 2 else word
        for row, (word, kind) in enumerate(zip(words, kinds, strict=True))
    ]
    params = {"n_regions": 4} | params
    return EmbeddingDisplay.from_embedding(Z, X=Z, texts=texts, **params)


def manifest_of(display, folder):
    """Return all that the script of a Display's page is told."""
    display.save_html(folder / "page.html")
    page = (folder / "page.html").read_text("utf-8")
    return json.JSONDecoder().raw_decode(page[page.index('{"maps"') :])[0]
