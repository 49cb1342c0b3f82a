"""Captions, names and ``methods_text`` say what was done, and no more."""

import io
from types import SimpleNamespace
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine, make_blobs
from sklearn.decomposition import PCA, TruncatedSVD
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.neighbors import NeighborhoodComponentsAnalysis
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from skembedviz import (
    DriftDisplay,
    EmbeddingComparisonDisplay,
    EmbeddingDisplay,
    FastTSNE,
    make_table_encoder,
)
from skembedviz.metrics import label_agreement_scores, quality_report
from tests.helpers import manifest_of

TWO, SIDE = make_blobs(
    [200, 200], centers=[[0, 0], [20, 0]], shuffle=False, random_state=0
)
LDA = LinearDiscriminantAnalysis(n_components=2)


def noise(n, d):
    return np.random.default_rng(0).normal(size=(n, d))


@pytest.mark.slow
def test_the_verdict_does_not_depend_on_earlier_calls(tmp_path):
    X, y = make_blobs(300, n_features=5, random_state=0)
    display = EmbeddingDisplay.from_estimator(PCA(2), X, y)
    text = display.methods_text()
    assert "3 clusters" in text and "not tested" not in text
    display.plot(color_by="cluster").save_html(tmp_path / "map.html")
    assert display.methods_text() == display.plot(color_by="y").methods_text() == text
    with_edges = display.plot(edges=True).methods_text()
    assert "between the 3 groups" in with_edges and "not tested" not in with_edges


@pytest.mark.slow
@pytest.mark.parametrize("given", [{}, {"X": TWO[::7]}])
def test_gaps_that_were_not_tested(given):
    display = EmbeddingDisplay.from_embedding(TWO[::7], color_by="region", **given)
    assert "in the input was not tested" in display.methods_text()
    assert "were tested" not in display.methods_text()


@pytest.mark.slow
def test_parameters_are_those_that_the_fit_used():
    with pytest.warns(UserWarning, match="lowered"):
        display = EmbeddingDisplay.from_estimator(FastTSNE(), noise(40, 5))
    display.estimator_.set_params(metric="cosine", random_state=3)
    text = display.methods_text()
    assert "perplexity=13.0," in text and "metric='euclidean'" in text
    assert "No seed was fixed for FastTSNE" in text
    again = EmbeddingDisplay.from_estimator(display.estimator_, noise(40, 5))
    assert "metric='euclidean'" in again.methods_text()
    assert "fitted beforehand" in again.methods_text()
    by_share = EmbeddingDisplay.from_estimator(PCA(0.99), noise(40, 5))
    assert "PCA(iterated_power='auto', n_components=5," in by_share.methods_text()


def test_the_variance_of_discriminants_is_that_of_the_input():
    X, y = load_wine(return_X_y=True)
    display = EmbeddingDisplay.from_estimator(
        make_pipeline(StandardScaler(), LDA), X, y
    )
    assert display.ax_.get_xlabel() == "Component 1 (32.7% of variance)"
    assert "17.9% of variance" in display.methods_text()


@pytest.mark.slow
@pytest.mark.parametrize("model", [PCA(2), PCA(2, whiten=True), TruncatedSVD(2)])
def test_the_variance_is_of_the_rows_that_are_shown(model):
    X = noise(260, 50)
    fitted = EmbeddingDisplay.from_estimator(model, X[:60])
    axis = fitted.estimator_.components_[0]
    label = (
        f"Component 1 ({(X[60:] @ axis).var() / X[60:].var(0).sum():.1%} of variance)"
    )
    other = EmbeddingDisplay.from_estimator(fitted.estimator_, X[60:])
    assert (
        other.ax_.get_xlabel() == label and label in fitted.add(X[60:]).methods_text()
    )
    same = EmbeddingDisplay.from_estimator(fitted.estimator_, X[:60])
    assert same.ax_.get_xlabel() == fitted.ax_.get_xlabel() != label


@pytest.mark.slow
@pytest.mark.parametrize(
    "model",
    [
        LDA,
        NeighborhoodComponentsAnalysis(2, max_iter=3),
        make_pipeline(SelectKBest(k=5), PCA(2)),
        make_pipeline(SelectKBest(k=5), PCA(2)).fit(noise(90, 60), np.arange(90) % 3),
    ],
)
def test_a_supervised_map_says_so(model, tmp_path):
    display = EmbeddingDisplay.from_estimator(model, noise(90, 60), np.arange(90) % 3)
    assert "the labels shaped the map" in display.caption_.get_text()
    assert "the labels shaped it" in display.methods_text()
    assert "the labels shaped" in manifest_of(display, tmp_path)["maps"][0]["caption"]


@pytest.mark.integration
@pytest.mark.filterwarnings("ignore")
def test_umap_is_supervised_only_if_it_was_fitted_with_labels():
    UMAP = pytest.importorskip("umap").UMAP
    X, y = noise(90, 6), np.arange(90) % 3
    for model, is_supervised in ((UMAP(), False), (UMAP().fit(X, y), True)):
        caption = EmbeddingDisplay.from_estimator(model, X, y).caption_.get_text()
        assert ("supervised" in caption) == is_supervised


def test_labels_that_are_left_in_the_input_shape_the_map_too():
    table = pd.DataFrame(noise(90, 3)).add_prefix("v").assign(kind=np.arange(90) % 3)
    leaked = EmbeddingDisplay.from_estimator(PCA(2), table, table["kind"])
    assert "through the column kind of X" in leaked.caption_.get_text()
    by_name = EmbeddingDisplay.from_estimator(PCA(2), table, "kind")
    assert "supervised" not in by_name.caption_.get_text() + by_name.methods_text()


def test_the_levels_of_chance_are_those_of_a_random_map():
    X, y = noise(1500, 6), np.random.default_rng(1).choice(3, 1500, p=[0.7, 0.2, 0.1])
    display = EmbeddingComparisonDisplay.from_inputs(
        PCA(2), {"a": X[:, :3], "b": X[:, 3:]}, y
    )
    said = {each.kind: each.values for each in display.displays_["b"].statements_}
    random = quality_report(X[:, :3], X[:, 3:5])
    for kind, measured, within in (
        ("trustworthiness", random.trustworthiness, 0.02),
        ("recall", random.recall, 0.003),
        ("distance_spearman", random.distance_spearman, 0.05),
        ("shared_neighbors", said["shared_neighbors"]["shared"], 0.003),
        ("label_agreement", label_agreement_scores(X, y).mean(), 0.02),
    ):
        assert said[kind]["chance"] == pytest.approx(measured, abs=within)


def test_the_methods_of_a_comparison():
    X, y = make_blobs(200, n_features=5, random_state=0)
    display = EmbeddingComparisonDisplay.from_estimators(
        {"PCA": PCA(2), "LDA": LDA}, X, y, align=True
    )
    caption = display.displays_["PCA"].caption_.get_text()
    assert "rank correlation of distances" in caption
    first, second = display.methods_text().split("Panel LDA:")
    assert "supervised" in second and "supervised" not in first
    assert "of variance" in first and "of variance" not in second  # which is turned
    assert f"{display.to_frame()['shared_LDA'].mean():.0%} with LDA" in second
    assert second.count("Software") == 1 and "Software" not in first


def test_the_methods_of_a_drift():
    display = DriftDisplay.from_estimator(PCA(2), TWO[:150], TWO[150:])
    text = display.methods_text()
    assert "150 rows (old) and the other 250 (new)" in text
    assert f"the sets differ (p = {display.report.p_value:.3f})" in text
    assert f'{(display.describe()["change"] == "new").sum()} "appeared"' in text


@pytest.mark.parametrize(
    ("counts", "name"),
    [
        ({"a": 160, "b": 40}, "a"),
        ({"a": 159, "b": 41}, "mixed: a, b"),
        ({"b": 105, "a": 95}, "mixed: b, a"),
        ({"a": 20, None: 180}, "a or unlabeled"),
    ],
)
def test_one_class_names_only_a_group_that_it_nearly_is(counts, name):
    y = [label for label, n in counts.items() for _ in range(n)] + ["c"] * 200
    X = pd.DataFrame(TWO, columns=["size", "weight"])
    lines = EmbeddingDisplay(TWO, y=y, X=X).describe("cluster")
    assert sorted(lines["name"]) == sorted([name, "c"])


@pytest.mark.slow
@pytest.mark.parametrize("where", ["data", "X"])
@pytest.mark.parametrize(
    "column",
    [
        {"id": np.arange(400)},
        {"rownames": np.arange(400) * 3 + 1.0},
        {"Sample Number": np.r_[1:51, 1:351]},
        {"customer_id": np.arange(400) // 3},
        {"tag": [f"N{row // 2}" for row in range(400)]},
    ],
    ids=lambda column: next(iter(column)),
)
def test_an_id_names_and_describes_nothing(column, where):
    table = pd.DataFrame(TWO, columns=["size", "weight"])
    if where == "data":
        display = EmbeddingDisplay(TWO, X=table, data=column)
    else:
        model = make_pipeline(make_table_encoder(), PCA(2))
        display = EmbeddingDisplay.from_estimator(model, table.assign(**column))
    lines = display.describe("region")
    told = " ".join([*lines["name"], *lines["sets_apart"]])
    assert "size" in told and next(iter(column)) not in told


def test_a_year_is_no_id():
    display = EmbeddingDisplay(TWO, X=TWO, data={"year": np.arange(1600, 2000)})
    assert set(display.describe("cluster")["name"]) == {"year low", "year high"}


def test_a_missing_value_names_and_describes():
    table = pd.DataFrame(
        noise(400, 3) + np.array([0, 0, 50]), columns=["age", "height", "income"]
    )
    table.loc[:119, "income"] = np.nan
    model = make_pipeline(SimpleImputer(strategy="constant"), PCA(2))
    line = EmbeddingDisplay.from_estimator(model, table).describe("cluster").iloc[1]
    assert (line["size"], line["name"]) == (120, "income missing")
    assert line["sets_apart"] == "income missing 100%, 0% elsewhere"


@pytest.mark.parametrize("params", [{}, {"legend": "side"}, {"color_by": "a\x00"}])
def test_control_characters_leave_an_svg_well_formed(params):
    y = np.where(SIDE, "oak\x0btree", "sea")
    display = EmbeddingDisplay.from_embedding(
        TWO, y, data={"a\x00": TWO[:, 0]}, name="\x1b[31m", **params
    )
    for figure in (display.plot_samples([0, 399]), display.figure_):
        figure.savefig(file := io.BytesIO(), format="svg")
        assert ElementTree.fromstring(file.getvalue()).tag.endswith("svg")
    assert rb"oak\x0btree" in file.getvalue()


def cells(**params):
    rng = np.random.default_rng(0)
    harmony = rng.normal(size=(200, 2))
    pca = np.c_[harmony, harmony[:, 0], 9 * rng.normal(size=(200, 9))]
    return SimpleNamespace(
        obs=pd.DataFrame(index=range(200)),
        obsm={"X_umap": harmony, "X_tsne": harmony, "X_harmony": harmony, "X_pca": pca},
        uns={"neighbors": {"params": params}},
        X=rng.random((200, 60)),
        shape=(200, 60),
        var_names=[f"g{i}" for i in range(60)],
        raw=None,
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("recorded", "given", "against", "key", "width", "metric"),
    [
        ({"use_rep": "X_harmony"}, {}, "X_harmony", "X_harmony", None, "euclidean"),
        (
            {"n_pcs": 3, "metric": "cosine"},
            {},
            "the first 3 columns of X_pca",
            "X_pca",
            3,
            "cosine",
        ),
        ({"n_pcs": 0}, {}, "adata.X", "X", None, "euclidean"),
        (
            {"use_rep": "X_harmony"},
            {"use_rep": "pca"},
            "pca",
            "X_pca",
            None,
            "euclidean",
        ),
        ({"n_pcs": 3}, {"basis": "tsne"}, "X_pca", "X_pca", None, "euclidean"),
    ],
)
def test_cells_are_scored_against_what_their_map_was_made_from(
    recorded, given, against, key, width, metric
):
    adata = cells(**recorded)
    display = EmbeddingDisplay.from_anndata(adata, **{"basis": "umap"} | given)
    rows = adata.obsm.get(key, adata.X)[:, :width]
    assert display.report == quality_report(rows, display.embedding, metric=metric)
    assert f"against {against}" in display.caption_.get_text()
    assert f"Against {against} (metric: {metric})" in display.methods_text()
