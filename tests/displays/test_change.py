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
    make_table_encoder,
)
from skembedviz.metrics import drift_report, duplicate_pairs, label_agreement_scores
from tests.helpers import drawn, names, stated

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
        "the sets differ (p = 0.002) · regions: 1 appeared, 1 grew, 1 shrank, 1 gone"
    )
    assert sorted(names(display)) == sorted(WORDS)
    key = [text.get_text() for text in display.ax_.get_legend().get_texts()]
    assert key == ["appeared", "grew", "same", "shrank", "gone"]
    assert (
        display.plot(color_by="new_share").colorbar_.ax.get_ylabel()
        == "share of new rows"
    )
    display.plot(color_by="set", region_names={"ship": "cat"})
    assert display.describe().set_index("name")["change"]["cat"] == "same"


def test_a_flood_is_told_once_and_explains_its_region_and_its_columns():
    new = np.vstack([OLD[1::2], OLD[1:2].repeat(300, axis=0)])
    texts = WORDS[a[::2]], [*WORDS[a[1::2]], *["App is down"] * 300]
    display = drift(OLD[::2], new, texts=texts, n_regions=4)
    assert display.describe()["n_copies"].sum() == 300
    assert "one row is 301 of the new rows and 0 of" in stated(display)
    verdict, flood = display._study.change_findings()
    assert (verdict.kind, flood.kind) == ("drift", "flood")
    assert flood.text.startswith("One vector, of texts such as")
    assert "is 301 of the new rows (60.2%). It was 0 of the old." in flood.text
    assert flood.rows.tolist() == [200, *range(400, 700)]


def test_too_few_rows_and_two_copies_of_one_set():
    with pytest.warns(UserWarning, match="cannot be told"):
        display = drift(OLD, NEW[:9], texts=None, n_neighbors=None)
    assert set(display.describe()["change"]) == {"cannot tell"}
    caption = drift(OLD, OLD, texts=None).caption_.get_text()
    assert "no difference found" in caption and "new rows are the old ones" in caption
    caption = drift(OLD, OLD[::4], texts=None).caption_.get_text()
    assert "no difference found" in caption and "every new row repeats" in caption


def test_a_region_that_grew_is_named_by_its_new_rows():
    r = np.random.default_rng(1)
    words = np.array(["refund invoice", "login password", "parcel courier", "outage"])
    before, now = r.integers(3, size=1200), np.r_[r.integers(3, size=300), [3] * 100]
    old, new = (
        9 * np.eye(3, 5)[t % 3] + r.normal(size=(len(t), 5)) for t in (before, now)
    )
    lines = drift(old, new, texts=(words[before], words[now]), n_regions=3).describe()
    grew = lines.set_index("change").loc["grew"]
    assert "outage" in grew["name"] and grew["typical_old_text"] == words[0]
    assert grew["typical_old_row"] < 1200 <= grew["typical_new_row"]
    lines = drift().describe().set_index("change")
    assert pd.isna(
        [lines["typical_old_row"]["new"], lines["typical_new_row"]["gone"]]
    ).all()


@pytest.mark.slow
def test_a_table_is_tested_by_its_own_columns_but_for_its_times():
    old, new = (
        pd.DataFrame(rng.normal(size=(300, 3)), columns=["a", "b", "income"]).assign(
            at=pd.date_range(start, periods=300, freq="h"), plan=["free", "paid"] * 150
        )
        for start in ("2024-01-01", "2024-02-01")
    )
    new.loc[:59, "income"] = np.nan
    model = make_pipeline(make_table_encoder(), PCA(2))
    data = {"site": ["x"] * 300}, {"site": ["x", "y"] * 150}
    display = DriftDisplay.from_estimator(model, old, new, data=data)
    assert display.report == drift_report(old, new)
    assert sorted(display.report.columns["column"]) == ["a", "b", "income", "plan"]
    for words in ("columns: income\n", "left out as times or counters: at"):
        assert words in stated(display)
    assert (
        "at" in display.to_frame()
        and "as times or counters: at." in display.methods_text()
    )
    told = [f.text for f in display._study.change_findings() if f.kind == "column"]
    assert told[0] == "`income` is missing in 20.0% of the new rows, against 0.0%."
    assert told[1].startswith("`site` is") and len(told) == 2
    kept = make_pipeline(make_table_encoder(keep=["at"]), PCA(2))
    report = DriftDisplay.from_estimator(kept, old, new).report
    assert report.columns["column"][0] == "at" and not report.left_out


@pytest.mark.slow
def test_groups_by_name_by_pair_and_for_a_map():
    X = rng.normal(size=(100, 5)).repeat(6, axis=0) + 0.1 * rng.normal(size=(600, 5))
    table = pd.DataFrame(X).add_prefix("c").assign(patient=np.arange(600) // 6)
    by_name = drift(table[:300], table[300:], texts=None, groups="patient")
    pair = np.split(table["patient"].to_numpy(), 2)
    assert by_name.report == drift_report(X[:300], X[300:], groups=pair)
    assert by_name.report == drift(X[:300], X[300:], texts=None, groups=pair).report
    assert set(by_name.describe()["change"]) == {"same"}
    assert "in 100 groups" in stated(by_name)
    assert DriftDisplay(by_name.map).report == by_name.report
    plain = EmbeddingDisplay.from_estimator(PCA(2), X)
    assert DriftDisplay(plain, n_old=300).report.p_value < 0.05
    grouped = DriftDisplay(plain, n_old=300, groups=table["patient"])
    assert grouped.report == by_name.report
    pair = np.arange(400) // 4, np.arange(400) // 4
    lines = drift(groups=pair).describe().set_index("name").loc[WORDS]
    assert lines["change"].tolist() == ["same", "grew", "shrank", "gone", "new"]


@pytest.mark.slow
def test_steps_that_were_fitted_on_the_old_rows_make_no_drift():
    r = np.random.default_rng(0)
    weights = 1 / np.arange(1, 5001)
    words = r.choice(5000, (600, 12), p=weights / weights.sum())
    texts = [" ".join(f"w{word}" for word in row) for row in words]
    model = make_pipeline(TfidfVectorizer(), TruncatedSVD(2)).fit(texts[:300])
    n_words = len(model[0].vocabulary_)
    display = DriftDisplay.from_estimator(model, texts[:300], texts[300:])
    assert display.report.p_value > 0.05 and len(model[0].vocabulary_) == n_words
    old, new = r.normal(size=(2, 300, 200))
    model = make_pipeline(PCA(20, random_state=0), PCA(2)).fit(old)
    display = DriftDisplay.from_estimator(model, old, new, reference="last_step")
    assert display.report.p_value > 0.05


@pytest.mark.slow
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


@pytest.mark.slow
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
