"""Every score that a Display shows is of the columns that it draws."""

import matplotlib.pyplot as plt
import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits
from sklearn.decomposition import PCA

from skembedviz import EmbeddingComparisonDisplay, EmbeddingDisplay
from skembedviz.metrics import quality_report
from tests.helpers import drawn, move_mouse, rows_of


@settings(max_examples=12)
@given(
    first=st.permutations(range(5)),
    later=st.permutations(range(5)),
    n_drawn=st.sampled_from([2, 3]),
    max_samples=st.sampled_from([None, 20]),
)
def test_the_caption_is_the_report_of_the_drawn_columns(
    first, later, n_drawn, max_samples
):
    X = np.random.default_rng(0).normal(size=(60, 5))
    display = EmbeddingDisplay.from_embedding(
        X, X=X, components=first[:2], max_samples=max_samples
    )
    for columns in (first[:2], later[:n_drawn]):
        display.plot(components=columns)
        expected = quality_report(X, X[:, columns], max_samples=max_samples)
        assert_array_equal(
            display.report.sample_trustworthiness, expected.sample_trustworthiness
        )
        assert f"{expected.recall:.0%} of 10" in display.caption_.get_text()
        assert_array_equal(
            display.to_frame()["recall"].dropna(), expected.sample_recall
        )
    plt.close(display.figure_)


def test_a_full_pca_scores_as_its_picture():
    X = load_digits().data[:300]
    display = drawn(EmbeddingDisplay.from_estimator(PCA(), X, color_by="recall"))
    assert display.caption_.get_text().startswith("trustworthiness 0.87 · 38% of")
    assert_array_equal(
        display.scatter_.get_array(), display.report.sample_recall[rows_of(display)]
    )
    Z = display.embedding[:, :2]
    move_mouse(display.figure_, display.ax_.transData.transform(Z[7]))
    assert f"recall {display.report.sample_recall[7]:.2f}" in display.tooltip_.text
    on_map = [ax.get_gid() for ax in display.plot_neighbors(7).axes[11:]]
    assert on_map == [f"row {row}" for row in cdist(Z[7:8], Z)[0].argsort()[1:11]]


def test_panels_and_the_page_follow(G, tmp_path):
    both = EmbeddingComparisonDisplay.from_estimators({"all": PCA()}, G)
    expected = quality_report(G, PCA().fit_transform(G)[:, 2:4])
    assert both.plot(components=(2, 3)).scores_["recall"] == [expected.recall]
    both.displays_["all"].save_html(tmp_path / "map.html")
    assert f"{expected.recall:.0%} of 10 neighbors" in (
        tmp_path / "map.html"
    ).read_text("utf-8")


def test_a_given_report_is_recomputed_or_says_what_it_is_of(G):
    of_all, of_two = quality_report(G, G, n_neighbors=7), quality_report(G, G[:, :2])
    display = EmbeddingDisplay(G, report=of_all, X=G).plot()
    assert display.report == quality_report(G, G[:, :2], n_neighbors=7)
    for report, note in (
        (of_all, "of all 5 columns"),
        (of_two, "of 2 of the 5 columns"),
    ):
        assert note in EmbeddingDisplay(G, report=report).plot().caption_.get_text()
