"""Whatever was done to a Display, it ends as a fresh one with its final inputs."""

import json
import tempfile
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule
from matplotlib.legend import Legend
from sklearn.datasets import make_blobs
from sklearn.decomposition import PCA

from skembedviz import EmbeddingDisplay

ROWS, GROUPS = make_blobs(150, n_features=5, centers=3, random_state=0)
X, Y, NEW = ROWS[:120], GROUPS[:120], ROWS[120:]
REDUCER = PCA(3).fit(X)
WORDS = np.array(["oak tree", "sail ship", "red wine"])
ATTRIBUTES = {
    "y": [Y, np.roll(Y, 1), np.array(list("abc"))[Y]],
    "metric": ["euclidean", "cosine", "manhattan"],
    "texts": [None, WORDS[Y], WORDS[::-1][Y]],
    "data": [{"size": X[:, 0]}, {"size": X[:, 1], "batch": Y % 2}],
    "name": ["one", "two"],
}
OPTIONS = {
    "components": [(0, 1), (1, 0), (2, 1)],
    "color_by": [
        "y",
        "region",
        "cluster",
        "recall",
        "novelty",
        "label_agreement",
        "size",
    ],
    "n_regions": ["auto", 5],
    "colors": [None, "viridis"],
    "legend": ["auto", "side"],
    "edges": [False, True],
}
ADDED = [(NEW[:9], None), (NEW[9:15], [0, 1, 7] * 2), (NEW[15:] + 5, ["new"] * 15)]
COLUMNS = ["y", "recall", "region_name", "cluster", "novelty", "suggested_y"]


def one_of(choices):
    return st.sampled_from([(k, v) for k, values in choices.items() for v in values])


def figure_of(display):
    """Return all that a reader sees of the figure."""
    ax = display.ax_
    legends = [text for each in ax.findobj(Legend) for text in each.get_texts()]
    names = display.legend_.get_texts() if display.legend_ else []
    return {
        "texts": [text.get_text() for text in (ax.title, *ax.texts, *legends, *names)],
        "labels": [ax.get_xlabel(), ax.get_ylabel(), len(ax.child_axes)],
        "places": [dots.get_offsets().tolist() for dots in ax.collections],
        "colors": [
            dots.update_scalarmappable()
            or [dots.get_facecolor().tolist(), dots.get_edgecolor().tolist()]
            for dots in ax.collections
        ],
    }


def page_of(display):
    with tempfile.TemporaryDirectory() as folder:
        display.save_html(path := Path(folder, "map.html"))
        page = path.read_text("utf-8")
    return json.JSONDecoder().raw_decode(page, page.index('{"maps": '))[0]


class Session(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.inputs = {name: values[0] for name, values in ATTRIBUTES.items()}
        self.options, self.added = {}, []
        self.display = self.fresh()
        self.layers = []

    def fresh(self):
        return EmbeddingDisplay.from_estimator(
            REDUCER, X, **self.inputs, **self.options
        )

    @rule(choice=one_of(OPTIONS))
    def plot(self, choice):
        self.options.update([choice])
        self.display.plot(**dict([choice]))

    @rule(choice=one_of(ATTRIBUTES))
    def set_an_attribute(self, choice):
        self.inputs.update([choice])
        setattr(self.display, *choice)

    @rule(row=st.integers(0, 119))
    def mend_a_label_in_place(self, row):
        self.display.y = self.inputs["y"] = y = self.inputs["y"].copy()
        self.display.to_frame(["suggested_y"])
        y[row] = y[row - 1]
        self.display.y = y

    @precondition(lambda self: len(self.added) < 2)
    @rule(rows=st.sampled_from(ADDED))
    def add(self, rows):
        self.added.append(rows)
        self.layers.append(self.display.add(*rows))

    @rule(by=st.sampled_from(["auto", "y", "region", "cluster"]))
    def describe(self, by):
        self.display.describe(by)

    @rule()
    def save_html(self):
        page_of(self.display)

    def teardown(self):
        used, fresh = self.display.plot(), self.fresh()
        layers = [fresh.add(*rows) for rows in self.added]
        assert figure_of(used) == figure_of(fresh)
        assert page_of(used) == page_of(fresh)
        pd.testing.assert_frame_equal(used.to_frame(COLUMNS), fresh.to_frame(COLUMNS))
        pd.testing.assert_frame_equal(used.describe(), fresh.describe())
        for own, expected in zip(self.layers, layers, strict=True):
            pd.testing.assert_frame_equal(own.to_frame(), expected.to_frame())
        plt.close("all")


Session.TestCase.settings = settings(max_examples=20, stateful_step_count=10)
TestAnySequence = pytest.mark.slow(Session.TestCase)
