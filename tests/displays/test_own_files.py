"""Tables, columns of vectors and AnnData, as users hold them."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler, scale

from skembedviz import EmbeddingDisplay, FastTSNE, make_table_encoder
from skembedviz.metrics import quality_report

N = 240
rng = np.random.default_rng(0)
row = np.arange(N)
VECTORS = rng.normal(size=(N, 5))
TABLE = pd.DataFrame(
    {
        "PassengerId": row * 7,
        "line": row[::-1],
        "name": [f"person {each}" for each in row],
        "sex": np.array(["female", "male"])[row % 2],
        "class": pd.Categorical(row % 3 + 1),
        "age": np.where(row % 10, rng.normal(40, 9, N), np.nan),
        "day": pd.Timestamp("2024", tz="UTC")
        + pd.to_timedelta(rng.integers(99, size=N), "D"),
        "ship": "one",
        "tags": [["a"], ["b", "c"]] * (N // 2),
    }
)
LIBRARIES = {"pandas": pd.DataFrame, "polars": pl.DataFrame, "arrow": pa.table}


def in_library(name, frame):
    table = pa.table(frame)
    return {"pandas": frame, "polars": pl.from_arrow(table), "arrow": table}[name]


@pytest.mark.parametrize("library", LIBRARIES)
def test_the_encoder_takes_each_kind_of_column(library):
    table = in_library(library, TABLE.astype({"class": str}))
    encoder = pickle.loads(pickle.dumps(make_table_encoder().fit(table)))
    names = ["age", "age missing", "day", "sex=female", "sex=male"]
    names += ["class=1", "class=2", "class=3"]
    assert encoder.get_feature_names_out().tolist() == names
    days = (TABLE["day"] - TABLE["day"][0]).dt.days
    age = (TABLE["age"] - TABLE["age"].mean()) / TABLE["age"].std(ddof=0)
    numbers = np.c_[age.fillna(age.median()), np.sqrt(2) * age.isna(), scale(days)]
    expected = np.c_[numbers, np.eye(2)[row % 2], np.eye(3)[row % 3]]
    assert_allclose(encoder.transform(table), expected, atol=1e-9)


def test_the_encoder_takes_new_rows_with_gaps_and_unseen_categories():
    encoder = make_table_encoder().fit(TABLE)
    new = TABLE[:2].assign(age=None, day=None, sex=["other", None])
    encoded = encoder.transform(new)
    assert np.isfinite(encoded).all() and not encoded[:, 3:5].any()
    assert make_table_encoder().fit_transform(VECTORS).shape == VECTORS.shape
    with pytest.raises(ValueError, match="No column of the table"):
        make_table_encoder().fit(TABLE[["name", "line"]])


@pytest.mark.parametrize(
    "reducer", [PCA(2), FastTSNE(), make_pipeline(StandardScaler(), PCA(2))]
)
@pytest.mark.parametrize("columns", [["line", "sex"], ["line", "age"], ["line", "day"]])
def test_the_error_for_a_mixed_table_names_the_encoder(reducer, columns):
    with pytest.raises(ValueError, match="make_table_encoder"):
        EmbeddingDisplay.from_estimator(reducer, TABLE[columns])


@pytest.mark.parametrize("is_ours", [True, False])
def test_groups_are_told_in_the_tables_own_columns(is_ours):
    table = TABLE[["sex", "class"]].assign(age=VECTORS[:, 0], is_male=row % 2 == 1)
    steps = (OneHotEncoder(), ["sex", "class"]), (StandardScaler(), ["age"])
    encoder = make_table_encoder() if is_ours else make_column_transformer(*steps)
    model = make_pipeline(encoder, FastTSNE(random_state=0))
    display = EmbeddingDisplay.from_estimator(
        model, table, color_by="region", n_regions=6
    )
    names = display.to_frame()["region_name"]
    assert names.nunique() == 6
    for name, rows in table.astype(str).groupby(names):
        claims = dict(part.split("=") for part in name.split(", "))
        assert "class" in claims and len(claims) == 2
        assert all(
            (rows[column] == value).mean() > 0.9 for column, value in claims.items()
        )
    told = display.describe("sex")["sets_apart"]["male"]
    assert told.startswith("is_male=True 100%, 0% elsewhere") and "sex=" not in told


@pytest.mark.parametrize("library", LIBRARIES)
def test_columns_by_name_and_a_column_of_vectors(library):
    frame = TABLE[["name", "sex", "line"]].assign(
        vector=list(VECTORS), image=list(VECTORS[:, :4])
    )
    table = in_library(library, frame)
    named = {"texts": "name", "index": "line", "images": "image"}
    expected = PCA(2).fit_transform(VECTORS)
    for X, data in ((table, None), (table["vector"], table)):
        display = EmbeddingDisplay.from_estimator(PCA(2), X, "sex", data=data, **named)
        assert_allclose(display.embedding, expected)
        rows = display.to_frame(["y", "text"])
        assert rows.index.tolist() == frame["line"].tolist()
        assert rows.values.tolist() == frame[["sex", "name"]].values.tolist()
        added = display.add(
            X[:5], "sex", data=None if data is None else data[:5], **named
        )
        assert_allclose(added.embedding, expected[:5])
    assert quality_report(table["vector"], expected) == display.report


def test_a_step_that_asks_for_a_named_column_gets_it_and_the_index_is_of_data():
    reader = make_column_transformer(
        (CountVectorizer(), "sex"), ("passthrough", ["line"])
    )
    model = make_pipeline(reader, PCA(2))
    display = EmbeddingDisplay.from_estimator(
        model, TABLE, texts="sex", n_neighbors=None
    )
    assert display.X.shape[1] == 3
    display = EmbeddingDisplay.from_embedding(VECTORS, data=TABLE.set_index("name"))
    assert display.to_frame().index[3] == "person 3"


def test_mistakes_in_names_and_in_vectors():
    with pytest.raises(ValueError, match=r"Did you mean 'sex'.*There are"):
        EmbeddingDisplay.from_embedding(VECTORS, "sx", data=TABLE)
    for odd, words in ((None, "row 2 has None"), ([1.0], "row 2 has 1 numbers")):
        with pytest.raises(ValueError, match=words):
            EmbeddingDisplay.from_estimator(PCA(2), pd.Series([[1.0, 2], [3, 4], odd]))


@pytest.fixture
def cells():
    anndata = pytest.importorskip("anndata")
    kind = row % 3
    counts = rng.poisson(0.1 + 3 * (np.arange(30) // 10 == kind[:, None])).astype("f4")
    obs = pd.DataFrame(
        {"kind": pd.Categorical(kind)}, index=[f"cell{each}" for each in row]
    )
    var = pd.DataFrame(index=[f"G{gene}" for gene in range(30)])
    obsm = {
        "X_pca": PCA(5).fit_transform(counts),
        "X_umap": PCA(2).fit_transform(counts),
    }
    return anndata.AnnData(sp.csr_matrix(counts), obs, var, obsm=obsm)


@pytest.mark.integration
def test_an_anndata_is_scored_colored_and_described_by_its_genes(cells):
    counts = cells.X.toarray()
    cells.raw = cells.copy()
    cells.X = scale(counts.astype(float))
    display = EmbeddingDisplay.from_anndata(
        cells, basis="umap", y="kind", color_by="G12"
    )
    assert display.report == quality_report(cells.obsm["X_pca"], cells.obsm["X_umap"])
    assert display.colorbar_.ax.get_ylabel() == "G12"
    line = display.describe().loc[1]
    gene = int(next(iter(line["effect_sizes"]))[1:])
    own, others = (
        (counts[rows, gene] > 0).mean() for rows in (row % 3 == 1, row % 3 != 1)
    )
    assert 10 <= gene < 20
    assert line["sets_apart"].startswith(f"G{gene} {own:.0%}, {others:.0%} elsewhere; ")
    joined = cells.obs.join(display.to_frame(["recall", "G12"]))
    assert_allclose(joined["G12"], counts[:, 12])
    scaled = EmbeddingDisplay.from_anndata(cells, use_raw=False, use_rep="X", y="kind")
    assert "%" not in scaled.describe()["sets_apart"][1] and scaled.name == "FastTSNE"


@pytest.mark.integration
@pytest.mark.parametrize("basis", ["umap", None])
def test_cells_take_another_index(cells, basis):
    cells.obs["barcode"] = barcodes = [f"B{each}" for each in row]
    for index in ("barcode", barcodes):
        display = EmbeddingDisplay.from_anndata(cells, basis=basis, index=index)
        assert display.to_frame().index.tolist() == barcodes
    assert "barcode" in cells.obs


@pytest.mark.integration
@pytest.mark.parametrize(
    ("params", "words"),
    [
        ({"basis": "tsne"}, "has .*X_umap"),
        ({"color_by": "G300"}, "Did you mean 'G"),
        ({"layer": "counts"}, "adata.layers"),
        ({"y": "knd"}, "Did you mean 'kind'"),
    ],
)
def test_mistakes_with_an_anndata(cells, params, words):
    with pytest.raises(ValueError, match=words):
        EmbeddingDisplay.from_anndata(cells, **params)
