"""Added rows, doubtful labels, and sheets of single rows."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.decomposition import PCA, TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

from skembedviz import EmbeddingDisplay, FastTSNE
from skembedviz.metrics import label_agreement_scores, novelty_scores, quality_report
from tests.helpers import assert_inside, drawn, names, pixels, rows_of, stated


@pytest.fixture
def display(digits):
    model = make_pipeline(
        MinMaxScaler(), PCA(20), FastTSNE(max_iter=250, random_state=0)
    )
    names = list("abcdefg")
    return EmbeddingDisplay.from_estimator(
        model, digits.data[:1000:2], digits.target[:1000:2], display_labels=names
    )


def test_novel_rows_are_marked_and_counted(display, digits):
    noise = 16 + np.random.default_rng(0).random((30, 64))
    new = np.vstack([noise, digits.data[1:200:2]])
    before = display.caption_.get_text()
    added = drawn(display.add(new, ["noise"] * 30 + list(digits.target[1:200:2])))
    novelty = novelty_scores(display.X, display.estimator_[0].transform(new))
    assert_array_equal(added.novel_.indices, np.flatnonzero(novelty > 1))
    assert (novelty[:30] > 1).all() and (n := (novelty > 1).sum()) < 35
    assert f"{n} of 130 rows are unlike any fitted row" in added.caption_.get_text()
    assert "among the fitted rows" in added.methods_text()
    assert "×30" in [text.get_text() for text in added.novel_.get_texts()]
    assert_allclose(added.to_frame()["novelty"], novelty)
    assert added.ax_ is display.ax_ and display.caption_.get_text() == before
    assert added.colors_[3] == display.colors_[3] and "d" in names(added)
    assert added.colors_["noise"] not in display.colors_.values()
    assert_inside(added.caption_.get_window_extent(), added.figure_.bbox)


def test_added_rows_are_scored_against_the_fitted_ones(G):
    display = EmbeddingDisplay.from_estimator(PCA(3), G[:200])
    added = display.add(G[200:])
    for components in ([0, 1], [2, 1]):
        report = added.plot(components=components, color_by="recall").report
        true = np.argsort(cdist(G[200:], G[:200]), axis=1)[:, :10]
        on_map = cdist(added.embedding[:, components], display.embedding[:, components])
        kept = np.take_along_axis(on_map.argsort(axis=1).argsort(axis=1), true, 1) < 10
        assert_array_equal(report.input_neighbors, true)
        assert_allclose(report.sample_recall, kept.mean(axis=1))
    rows = [int(ax.get_gid()[4:]) for ax in added.plot_neighbors(7).axes]
    assert rows[:11] == [7, *true[7]]
    one = drawn(display.add(G[:1] + 50))
    assert "1 of 1 row is unlike" in one.caption_.get_text()


def test_raw_texts_and_distances_can_be_added(G):
    texts = [f"w{row % 7} v{row % 11} u{row % 13}" for row in range(200)]
    model = make_pipeline(TfidfVectorizer(), TruncatedSVD(2))
    added = EmbeddingDisplay.from_estimator(model, texts, texts=texts).add(
        [texts[0], "w1"]
    )
    assert drawn(added).report.n_samples == 2 and added.to_frame()["novelty"][0] < 1
    D = cdist(G, G[:200])
    model = FastTSNE(metric="precomputed", max_iter=50)
    added = drawn(EmbeddingDisplay.from_estimator(model, D[:200]).add(D[200:]))
    assert_allclose(added.to_frame()["novelty"], novelty_scores(G[:200], G[200:]))


@pytest.mark.slow
def test_add_refuses_what_it_cannot_place(their_tsne, digits, G):
    stored = EmbeddingDisplay.from_estimator(their_tsne, digits.data, n_neighbors=None)
    for display in (stored, EmbeddingDisplay.from_embedding(G[:, :2])):
        with pytest.raises(ValueError, match="FastTSNE"):
            display.add(digits.data)
    with pytest.raises(ValueError, match="y has 2 rows, but X_new has 300"):
        EmbeddingDisplay.from_estimator(PCA(2), G).add(G, [1, 2])


def test_a_doubtful_label_is_shown_with_the_one_that_neighbors_suggest(
    digits, digit_map
):
    y = digits.target.copy()
    y[[0, 1]] = 5
    display = EmbeddingDisplay.from_embedding(
        digit_map, y, X=digits.data, images=digits.images, color_by="label_agreement"
    )
    frame = display.to_frame()
    assert_array_equal(frame["label_agreement"], label_agreement_scores(digits.data, y))
    assert frame["suggested_y"][:2].tolist() == [0, 1]
    assert set(rows_of(display)[-2:]) == {0, 1}
    cells = display.plot_samples([1, 0, 3]).axes
    assert [ax.get_title() for ax in cells] == ["neighbors: 1", "neighbors: 0", ""]
    assert (
        cells[0].get_xlabel() == "5\nrow 1\nagreement: 0.00"
        and len(cells[0].images) == 1
    )


def test_rows_of_a_table_show_their_oddest_features(G):
    X = pd.DataFrame(G, columns=list("abcde"))
    X.loc[4, "c"] = 30
    display = EmbeddingDisplay.from_estimator(PCA(2), X, color_by="novelty")
    assert "3 of 300 rows are unlike any other row" in display.caption_.get_text()
    (cell,) = display.plot_samples(display.to_frame()["novelty"] > 3).axes
    score = (30 - X["c"].mean()) / X["c"].std(ddof=0)
    assert cell.texts[0].get_text().startswith(f"c +{score:.1f} SD\n")
    assert cell.get_xlabel().startswith("row 4\nnovelty: ")
    for rows in ([], range(201), [300], [0.5]):
        with pytest.raises((ValueError, IndexError), match="rows must"):
            display.plot_samples(rows)


def test_approximate_colors_say_so(monkeypatch):
    monkeypatch.setattr("skembedviz._neighbors.index.MAX_EXACT_SEARCH", 1000)
    X = np.random.default_rng(0).normal(size=(3000, 5))
    display = EmbeddingDisplay.from_embedding(
        X[:, :2], X=X, max_samples=50, color_by="recall"
    )
    assert "colors from approximate neighbors (9" in stated(display)
    assert "approximate search, which found 9" in display.methods_text()
    exact = quality_report(X, X[:, :2]).sample_recall
    assert np.mean(display.to_frame()["recall"] == exact) > 0.9


def test_names_keep_off_the_rings_of_novel_rows():
    centers = np.array([[0.0, 0, 0], [30, 0, 0], [0, 20, 0]])
    labels = np.arange(600) % 3
    noise = np.random.default_rng(0).normal(size=(600, 3)) * [2, 2, 0.1]
    display = EmbeddingDisplay.from_estimator(
        PCA(2), centers[labels] + noise, labels, reference="input"
    )
    added = display.add(np.add(centers, [0, 0, 50]))  # in the middle of each class
    drawn(display)
    assert names(display) == ["0", "1", "2"]
    rings = display.ax_.transData.transform(added.embedding)
    for box in display.legend_.bboxes:
        assert box.padded(5).count_contains(rings) == 0


def test_500_novel_rows_leave_the_map_readable(digits):
    X, y = digits.data, digits.target
    display = EmbeddingDisplay.from_estimator(
        FastTSNE(random_state=0), X[:700], y[:700]
    )
    before = pixels(drawn(display.plot(caption=False)))
    added = display.add(X[700:1200] + np.random.default_rng(0).normal(0, 5, (500, 64)))
    after = pixels(drawn(display))
    assert len(added.novel_.indices) == 500 and len(added.novel_.get_texts()) <= 8
    is_colored = np.ptp(before, axis=2) > 100
    # About half stays in sight on any map, and a fifth under rings of full size.
    assert (np.abs(after - before).max(axis=2) < 40)[is_colored].mean() > 0.4
