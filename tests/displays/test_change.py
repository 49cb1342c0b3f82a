"""Maps of two sets, added rows as a set, and comparisons of inputs."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.decomposition import PCA, TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline

from skembedviz import (
    DriftDisplay,
    EmbeddingComparisonDisplay,
    EmbeddingDisplay,
    FastTSNE,
)
from skembedviz.metrics import drift_report, duplicate_pairs, label_agreement_scores
from tests.helpers import drawn, names

WORDS = np.array(["oak", "ship", "cat", "law", "rain"])
CENTERS = 30 * np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [1, 1, 0], [2, 0, 0]])
a, b = (
    np.arange(5).repeat(n) for n in ([100, 50, 150, 100, 0], [100, 150, 50, 0, 100])
)
rng = np.random.default_rng(0)
OLD, NEW = (CENTERS[topic] + rng.normal(size=(400, 3)) for topic in (a, b))


def drift(old=OLD, new=NEW, **params):
    params = {"texts": (WORDS[a], WORDS[b]), "n_regions": 5} | params
    return DriftDisplay.from_estimator(PCA(2), old, new, **params)


def test_each_region_has_its_counts_and_its_change():
    display = pickle.loads(pickle.dumps(drift()))
    lines = display.describe().set_index("name").loc[WORDS]
    assert lines["change"].tolist() == ["same", "grew", "shrank", "gone", "new"]
    assert_array_equal(
        lines[["n_old", "n_new"]].T, [np.bincount(t, minlength=5) for t in (a, b)]
    )
    assert_allclose(lines["ratio"], [1, 3, 1 / 3, 0, np.inf])
    assert display.report == drift_report(OLD, NEW)
    rows = display.to_frame()
    assert rows["change"].tolist() == lines["change"][WORDS[np.r_[a, b]]].tolist()
    assert rows["set"].tolist() == ["old"] * 400 + ["new"] * 400
    assert_allclose(rows["new_share"][400:], display.report.new_scores)


def test_the_figure_names_regions_and_explains_its_colors():
    display = drift()
    assert display.caption_.get_text().startswith(
        "the sets differ (p = 0.002) · regions: 1 new, 1 grew, 1 shrank, 1 gone"
    )
    assert sorted(names(display)) == sorted(WORDS)
    key = [text.get_text() for text in display.ax_.get_legend().get_texts()]
    assert key == ["new", "grew", "same", "shrank", "gone"]
    assert (
        display.plot(color_by="new_share").colorbar_.ax.get_ylabel()
        == "share of new rows"
    )
    display.plot(color_by="set", region_names={"ship": "cat"})
    assert display.describe().set_index("name")["change"]["cat"] == "same"


def test_copies_change_the_counts_but_no_verdict():
    new = np.vstack([OLD[1::2], OLD[1:2].repeat(300, axis=0)])
    display = drift(OLD[::2], new, texts=None, n_regions=4)
    lines = display.describe()
    assert set(lines["change"]) == {"same"} and lines["n_copies"].sum() == 300
    assert "no difference found" in repr(display)
    with pytest.warns(UserWarning, match="cannot be told"):
        display = drift(OLD, OLD[:50], texts=None, n_neighbors=None)
    assert set(display.describe()["change"]) == {"cannot tell"}


@pytest.mark.parametrize("library", [pd, pl])
def test_two_frames_with_named_columns_and_images(library, tmp_path):
    old, new = (
        library.DataFrame(
            {**dict(zip("xyz", X.T, strict=True)), "body": WORDS[t], "id": ids}
        )
        for X, t, ids in ((OLD, a, np.arange(400)), (NEW, b, np.arange(400) + 1000))
    )
    images = np.zeros((400, 4, 4)), [np.ones((5, 5))] * 400
    display = drift(
        old, new[new.columns[::-1]], texts="body", index="id", images=images
    )
    assert display.report == drift_report(OLD, NEW)
    assert display.to_frame().index[400] == 1000
    display.save_html(tmp_path / "map.html")


@pytest.mark.parametrize(
    ("params", "words"),
    [
        ({"new": NEW[:, :2]}, "columns of X"),
        ({"new": NEW[:0], "texts": None}, "X_new has no rows"),
        ({"texts": WORDS[a]}, "must be a pair"),
        ({"texts": (WORDS[a], None)}, "both sets"),
        ({"texts": (WORDS[a][1:], [*WORDS[b], "x"])}, "texts has 399 rows"),
        ({"data": ({"u": a}, {"v": b})}, r"lacks \['u'\]"),
    ],
)
def test_mistakes(params, words):
    with pytest.raises((ValueError, TypeError), match=words):
        drift(**params)


def test_added_rows_are_judged_as_a_set_and_take_the_regions_of_their_map():
    display = EmbeddingDisplay.from_estimator(
        PCA(2), OLD[::2], texts=WORDS[a[::2]], n_regions=4
    )
    alike = display.add(np.vstack([OLD[1::2], OLD[:6:2]]))
    assert "differ" not in alike.caption_.get_text()
    assert "3 are copies of fitted rows" in alike.caption_.get_text()
    added = display.add(NEW[:300])
    assert "as a set they differ from the fitted rows" in added.caption_.get_text()
    display.plot(region_names={"oak": "Trees"})
    sizes = added.describe().set_index("name")["size"].to_dict()
    assert sizes == {"Trees": 100, "ship": 150, "cat": 50}
    assert added.to_frame(["region_name"])["region_name"][0] == "Trees"
    colors = [
        {tuple(c) for c in drawn(each).scatter_.get_facecolors()[:, :3]}
        for each in (added.plot(color_by="region"), display)
    ]
    assert len(colors[0]) == 3 and colors[0] < colors[1]


def test_a_vocabulary_of_the_old_texts_makes_no_drift_and_no_copies():
    words = np.minimum(np.random.default_rng(0).zipf(1.2, (900, 8)), 10**6)
    texts = [" ".join(f"w{word}" for word in row) for row in words]
    model = make_pipeline(TfidfVectorizer(), TruncatedSVD(2, random_state=0))
    display = EmbeddingDisplay.from_estimator(model, texts[:600], n_neighbors=None)
    caption = display.add(
        [*texts[600:], texts[0], texts[0] + " unheard"]
    ).caption_.get_text()
    assert "differ" not in caption and "1 is a copy" in caption


def test_describe_by_a_column_tells_where_a_model_fails():
    errors = np.where(a == 2, np.arange(400) % 2, np.arange(400) % 20 == 0).astype(bool)
    loss = np.where(np.arange(400) % 7, OLD[:, 2], np.nan)
    data = {"topic": WORDS[a], "error": errors, "loss": loss}
    display = EmbeddingDisplay.from_estimator(PCA(2), OLD, data=data)
    lines = display.describe(by="topic", columns=["error", "loss", "recall"])
    expected = pd.DataFrame(data).groupby("topic").mean()
    assert_allclose(lines[["error_mean", "loss_mean"]], expected)
    assert (
        lines["error_q_value"].idxmin() == "cat" and lines["loss_q_value"].min() > 0.05
    )
    with pytest.raises(ValueError, match="needs classes: bin"):
        display.describe(by="loss")
    with pytest.raises(ValueError, match="'topic', which holds no numbers"):
        display.describe(columns="topic")


def rows_shown(figure):
    return [int(ax.get_gid().split()[1]) for ax in figure.axes]


def test_pairs_stand_side_by_side():
    display = EmbeddingDisplay.from_estimator(PCA(2), OLD, a)
    figure = display.plot_samples([[1, 2], [3, 399]])
    figure.canvas.draw()
    assert rows_shown(figure) == [1, 2, 3, 399]
    assert [ax.get_title() for ax in figure.axes] == ["", "", "", "other label"]
    new = np.vstack([NEW[:3], OLD[390]])
    figure = display.add(new).plot_samples(duplicate_pairs(OLD, new))
    assert (
        rows_shown(figure) == [390, 3] and "distance 0" in figure.axes[1].get_xlabel()
    )


def shared(A, B, metric="euclidean"):
    first, second = (
        cdist(X, X, m).argsort(axis=1)[:, 1:11]
        for X, m in ((A, "euclidean"), (B, metric))
    )
    return [len({*p} & {*q}) / 10 for p, q in zip(first, second, strict=True)]


def test_inputs_are_compared_where_they_differ():
    inputs = {"a": OLD, "b": OLD + 9 * rng.normal(size=OLD.shape)}
    display = EmbeddingComparisonDisplay.from_inputs(
        PCA(2), inputs, a, metric={"b": "cityblock"}
    )
    rows = display.to_frame()
    assert list(rows) == ["y", "shared_b", "label_agreement_a", "label_agreement_b"]
    assert_allclose(rows["shared_b"], shared(*inputs.values(), "cityblock"))
    agreement = label_agreement_scores(inputs["b"], a, metric="cityblock")
    assert_allclose(rows["label_agreement_b"], agreement)
    assert_allclose(display.describe().iloc[:, 2:], rows.groupby("y").mean())
    caption = display.displays_["b"].caption_.get_text()
    assert caption.startswith(f"input: label agreement {agreement.mean():.2f}")
    assert f"{rows['shared_b'].mean():.0%} of neighbors as in the first" in caption
    figure = display.plot_neighbors(5)
    assert rows_shown(figure)[1:11] == cdist(OLD, OLD)[5].argsort()[1:11].tolist()
    n_new = [ax.get_title() for ax in figure.axes].count("new")
    assert n_new == round(10 - 10 * rows["shared_b"][5])


def test_maps_are_compared_where_the_input_is_one():
    methods = {"a": PCA(2), "b": TruncatedSVD(2, random_state=0)}
    display = EmbeddingComparisonDisplay.from_estimators(methods, OLD)
    maps = [panel.embedding for panel in display.displays_.values()]
    assert_allclose(display.to_frame()["shared_b"], shared(*maps))
    assert display.displays_["b"].caption_.get_text().startswith("local:")


def test_a_topic_has_one_name_and_one_color_in_all_panels():
    inputs = {"a": OLD, "b": rng.normal(size=(400, 4))}
    display = EmbeddingComparisonDisplay.from_inputs(
        PCA(2), inputs, texts=WORDS[a], n_regions=4
    )
    first, second = (drawn(panel) for panel in display.displays_.values())
    assert sorted(names(display)) == sorted(WORDS[:4]) and first.legend_ is None
    assert_allclose(first.scatter_.get_facecolors(), second.scatter_.get_facecolors())
    assert set(display.describe()["name"]) == set(second.describe()["name"])


@pytest.mark.parametrize(
    ("inputs", "params", "words"),
    [
        ([OLD], {}, "must be a dict"),
        ({"a": OLD, "b": OLD[1:]}, {}, "same rows"),
        ({"a": OLD}, {"metric": {"c": "cosine"}}, r"metric has \['c'\]"),
    ],
)
def test_mistakes_in_inputs(inputs, params, words):
    with pytest.raises((ValueError, TypeError), match=words):
        EmbeddingComparisonDisplay.from_inputs(PCA(2), inputs, **params)


@pytest.mark.parametrize(
    ("first", "second", "differ"),
    [
        ("euclidean", "minkowski", False),
        ("l1", "manhattan", False),
        ("euclidean", "manhattan", True),
    ],
)
def test_another_name_for_a_metric_is_not_another_input(first, second, differ):
    methods = {m: FastTSNE(metric=m, max_iter=9) for m in (first, second)}
    display = EmbeddingComparisonDisplay.from_estimators(methods, OLD[:100])
    caption = display.displays_[second].caption_.get_text()
    assert caption.startswith("input:") == differ
